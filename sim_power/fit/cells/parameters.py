"""A battery's parameters: its fitted circuit, and what logs show of its heat and its charger."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim_power.battery.charger import Charger
from sim_power.core.rounding import rounded
from sim_power.fit.cells.circuit import ACTIVATION_UNIT, RESISTANCE_KNOTS, Unknowns, lagged
from sim_power.fit.cells.layout import Layout, cutoff_voltage
from sim_power.fit.cells.runs import Run
from sim_power.logs.profile import Floats

LEAST_WARMING = 1.0  # K that the load must be seen to cause
LEAST_EXPLAINED = 0.7  # of the variance that the surroundings alone leave
THERMAL_TIME_CONSTANTS = np.geomspace(20.0, 50_000.0, 160)

HELD_VOLTAGE = 0.002  # within this share of its highest, a charger is holding the voltage
HYSTERESIS = 0.01  # of the voltage, at most
SHORTEST_TAPER = 120.0  # seconds


def circuit_values(layout: Layout, x: Unknowns) -> dict[str, Any]:
    """State each resistance at half charge, and list the pairs and the modes fastest first."""
    pairs, modes = 1 + x.log_taus.argsort(), x.log_gain_taus.argsort()
    tables = np.exp(x.log_ohms + (np.median(x.log_packs) if x.log_packs.size else 0.0))
    knots = RESISTANCE_KNOTS[: tables.shape[1]]
    ohms = np.array([np.interp(0.5, knots, table) for table in tables])
    values = {
        'capacity': rounded(layout.capacity),
        'ocv_percentages': rounded(layout.knots),
        'ocv_voltages': rounded(np.maximum(x.ocv, layout.guess[0] / 100.0), 5),
        'resistance': rounded(ohms[0]),
        'rc_resistances': rounded(ohms[pairs]),
        'rc_time_constants': rounded(np.exp(x.log_taus[pairs - 1])),
    }
    if x.has_tables:
        factors = tables / ohms[:, None]
        values['resistance_percentages'] = knots.tolist()
        values['resistance_factors'] = rounded(factors[0])
        values['rc_resistance_factors'] = rounded(factors[pairs].ravel())
    if x.activations.size:
        values['resistance_activation'] = _kelvin(x.activations)[0]
        values['rc_activations'] = _kelvin(x.activations[pairs])
    if x.log_kinetic.size:
        values['butler_volmer_voltage'] = rounded(np.exp(x.log_kinetic[0]))
    values['diffusion_gains'] = rounded(np.exp(x.log_gains[modes]))
    values['diffusion_time_constants'] = rounded(np.exp(x.log_gain_taus[modes]))
    if x.gain_activation.size:
        values['diffusion_activation'] = _kelvin(x.gain_activation)[0]
    return {name: value for name, value in values.items() if value != []}


def range_values(runs: list[Run], shares: list[Floats]) -> dict[str, Any]:
    """Return the lowest and highest charge, current and temperature that the runs are fitted at."""
    columns = {
        'fitted_percentage_range': [np.clip(share, 0.0, 1.0).round(2) for share in shares],
        'fitted_current_range': [0.0 - run.amps for run in runs],
        'fitted_temperature_range': [run.celsius.round() + 0.0 for run in runs],
    }
    return {
        name: rounded([min(map(np.min, parts)), max(map(np.max, parts))], 3)
        for name, parts in columns.items()
    }


def _kelvin(activations: Floats) -> list[float]:
    return [float(round(each * ACTIVATION_UNIT, -1)) for each in activations]


def thermal_values(runs: list[Run], open_circuit_volts: list[Floats]) -> dict[str, float]:
    """Fit one lump to the measured temperatures, if its heating stands out in them.

    A log with no `ambient_c` is taken to have steady surroundings, whose temperature is fitted.
    """
    heats = [
        (run, run.held * np.nan_to_num(ocv - run.volts))
        for run, ocv in zip(runs, open_circuit_volts, strict=True)
        if run.has_temperature
    ]
    if not heats:
        return {}
    trials = []
    for tau in THERMAL_TIME_CONSTANTS:
        watts, kelvin = np.hstack([_unexplained(run, heat, tau) for run, heat in heats])
        per_watt = watts @ kelvin / (watts @ watts) if watts.any() else 0.0
        trials.append((np.sum((kelvin - per_watt * watts) ** 2), kelvin @ kelvin, per_watt, tau))
    left, _, per_watt, tau = min(trials)
    warming = per_watt * max(lagged(run.dt, tau, heat[:, None]).max() for run, heat in heats)
    stands_out = left < (1.0 - LEAST_EXPLAINED) * min(trial[1] for trial in trials)
    if not stands_out or warming < LEAST_WARMING or tau in THERMAL_TIME_CONSTANTS[[0, -1]]:
        return {}
    return {
        'compute_temperature': True,
        'heat_capacity': rounded(tau / per_watt, 3),
        'heat_dissipation_rate': rounded(1.0 / per_watt, 3),
    }


def _unexplained(run: Run, heat: Floats, tau: float) -> Floats:
    """Return weighted rows of lagged heat and of warming, less what the surroundings explain."""
    ambient = run.log.filled(run.log.ambient_c)
    known = ambient is not None
    outside = np.ones_like(heat) if ambient is None else ambient - run.celsius[0]
    watts, drift = lagged(run.dt, tau, np.c_[heat, outside]).T
    warming = run.celsius - run.celsius[0] - drift * known
    rows: Floats = np.stack([watts, warming]) * np.sqrt(run.weights)
    if not known:
        drift = drift * np.sqrt(run.weights)
        rows -= np.outer(rows @ drift / (drift @ drift), drift)
    return rows


def charger_values(runs: list[Run], layout: Layout, full: float) -> dict[str, float]:
    """Return what the logs show of the charger, for a table that ends at `full` volts."""
    values = {}
    if charger := _logged_charger(runs):
        volts = rounded(charger.voltage)
        values['charge_current'] = rounded(charger.max_current, 3)
        values['charge_termination_current'] = rounded(charger.termination_current, 2)
    else:
        # Braking into a full pack is held to the charger's voltage.
        volts = rounded(max(r.volts[r.measured & (r.amps < 0.0)].max(initial=0) for r in runs), 3)
        if cutoff_voltage(runs):
            # Makers rate 1C by what a load gets out, which is less than a slow discharge does.
            values['charge_current'] = rounded(layout.capacity * (1.0 - layout.lowest), 2)
    if 0.0 < volts / full - 1.0 < HYSTERESIS:
        # On charge a cell sits higher than the table, which is from discharges.
        values |= {'charge_voltage': volts, 'charge_voltage_drop': round(volts - full, 10)}
    elif charger and abs(volts / full - 1.0) >= HYSTERESIS:
        values['charge_voltage'] = volts
    return values


def _logged_charger(runs: list[Run]) -> Charger | None:
    """Return the charger of the first run with a constant-current, constant-voltage charge."""
    for run in runs:
        charging = run.measured & (run.amps < 0.0)
        if not charging.any():
            continue
        top = charging & (run.volts > (1.0 - HELD_VOLTAGE) * run.volts[charging].max())
        # Braking also reaches the top voltage, but never stays there.
        stretches = np.cumsum(~top)
        seconds = np.bincount(stretches, run.dt * top)
        taper = top & (stretches == seconds.argmax())
        amps = -run.amps[taper]
        if seconds.max() >= SHORTEST_TAPER and amps[-1] < amps.max() / 2.0:
            before = slice(0, int(taper.argmax()) + 1)
            bulk = -run.amps[before][-run.amps[before] > 0.9 * amps[0]][-100:]
            return Charger(float(np.median(bulk)), float(np.median(run.volts[taper])), amps[-1])
    return None
