"""Logs of a battery whose parameters are known, with a sensor's noise."""

import dataclasses

import numpy as np

from sim_power.battery.settings import BatterySettings
from sim_power.logs.profile import Profile
from sim_power.planning.simulation import run_profile

KNOWN = {
    'capacity': 2.0,
    'ocv_percentages': [0.0, 0.05, 0.1, 0.5, 1.0],
    'ocv_voltages': [2.9, 3.3, 3.45, 3.7, 4.2],
    'resistance': 0.04,
    'rc_resistances': [0.03],
    'rc_time_constants': [25.0],
    'cutoff_voltage': 3.0,
}


def varied_amps(seed, rows, mean=2.0):
    rng = np.random.default_rng(seed)
    levels = rng.choice([0.0, 0.0, -0.5, 1.0, 2.0, 3.5], rows) * mean
    return np.r_[0.0, 0.0, np.repeat(np.r_[mean, mean, levels], rng.integers(3, 30, rows + 2))][
        :rows
    ]


def recorded(amps, dt=2.0, noise=0.001, rows='start', **values):
    """Return what a logger sees of the known battery, up to its cut-off."""
    settings = BatterySettings.from_values(KNOWN | values)
    load = Profile(np.arange(len(amps)) * dt, current_a=-amps, rows=rows)
    result = run_profile(settings, load)
    count = len(result.time_s) - 1
    volts = result.voltage_v[:count] + np.random.default_rng(0).normal(0, noise, count)
    celsius = result.temperature_c[:count].round(1)
    return dataclasses.replace(
        load,
        time_s=load.time_s[:count],
        current_a=load.current_a[:count],
        voltage_v=volts,
        temperature_c=None if np.isnan(celsius).all() else celsius,
    )


def drive(seed=1, length=3000, **values):
    return recorded(varied_amps(seed, length, 2.0 * values.get('parallel', 1)), **values)


def slow_discharge(**values):
    return recorded(np.r_[0.0, np.full(1300, 0.1)], dt=60.0, rows='end', **values)


def save(log, path):
    columns = {'time_s': log.time_s, 'current_a': log.current_a, 'voltage_v': log.voltage_v}
    np.savetxt(
        path, np.c_[tuple(columns.values())], '%.6f', ',', header=','.join(columns), comments=''
    )
    return str(path)
