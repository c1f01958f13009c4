"""The fit finds a known battery again, and says what its logs leave open."""

import dataclasses
import functools

import numpy as np
import pytest
from pytest import approx

from sim_power.battery.settings import BatterySettings
from sim_power.core.errors import InputError
from sim_power.fit.cells.chemistry import Clues
from sim_power.fit.cells.fitting import fit_battery
from sim_power.logs.profile import Profile
from sim_power.planning.simulation import run_profile
from support.cell_logs import KNOWN, drive, recorded, slow_discharge
from support.notices import only
from support.packs import pack

UNSEEN = drive(seed=2, noise=0)


@functools.cache
def fit_of_one_log(noise):
    return fit_battery([drive(noise=noise)])


def error_on(log, fit, **values):
    settings = BatterySettings.from_values(fit.values | values)
    return run_profile(settings, log).summary['voltage_rmse_v']


def left_open(fit):
    return {text.partition(':')[0] for text in fit.undetermined}


@pytest.mark.parametrize('noise', [0.0, 0.001, 0.01])
def test_one_log_gives_the_circuit_back_and_no_more_of_it(noise):
    fit = fit_of_one_log(noise)
    assert fit.values['resistance'] == approx(0.04, rel=0.03)
    assert fit.values['rc_resistances'] == approx([0.03], rel=0.1)
    assert fit.values['rc_time_constants'] == approx([25], rel=0.15)
    assert 'resistance_factors' not in fit.values
    assert fit.values['cutoff_voltage'] == approx(3.0, abs=0.05)
    assert fit.replays[0].rmse == approx(noise, abs=0.002)
    assert error_on(UNSEEN, fit) < 0.004
    assert (fit.rows, fit.notices) == ('start', [])


def test_a_plain_resistor_gets_no_pairs():
    fit = fit_battery([drive(capacity=0.5, rc_resistances=[], rc_time_constants=[])])
    assert 'rc_resistances' not in fit.values


def test_two_pairs_and_a_rise_towards_empty_are_found_where_they_exist():
    rich = {
        'rc_resistances': [0.03, 0.04],
        'rc_time_constants': [6, 150],
        'resistance_percentages': [0, 0.5],
        'resistance_factors': [2, 1],
    }
    fit = fit_battery([drive(**rich)], slow_discharge(**rich))
    assert fit.values['rc_time_constants'] == approx([6, 150], rel=0.2)
    assert fit.values['capacity'] == approx(1.97, abs=0.01)
    assert error_on(drive(seed=2, noise=0, **rich), fit) < 0.006


def test_a_whole_packs_log_is_fitted_as_well_as_a_cells():
    size = {'series': 13, 'parallel': 40}
    cell, whole = fit_of_one_log(0.001), fit_battery([drive(noise=0.013, **size)])
    assert whole.values['capacity'] == approx(40 * cell.values['capacity'], rel=1e-3)
    assert whole.values['resistance'] == approx(13 / 40 * cell.values['resistance'], rel=1e-2)
    assert error_on(drive(seed=2, noise=0, **size), cell, **size) < 13 * 0.004


def test_two_temperatures_predict_a_third():
    law = {'resistance_activation': 2500, 'rc_activations': [5000]}
    fit = fit_battery([drive(seed, temperature=t, **law) for seed, t in ((1, 25), (2, 5))])
    assert fit.values['resistance_activation'] == approx(2500, rel=0.05)
    assert error_on(drive(3, noise=0, temperature=15, **law), fit) < 0.005
    assert 'Outside 5 to 25 °C' in left_open(fit)


@pytest.mark.parametrize('logged_at', [None, 25, 5])
def test_logs_at_one_temperature_or_none_give_the_chemistrys_law(logged_at):
    law = {'resistance_activation': 2000, 'rc_activations': [4000]}
    log = drive(length=600, **law, **({'temperature': logged_at} if logged_at else {}))
    fit = fit_battery([log], clues=Clues(2.0))
    assert {name: fit.values[name] for name in law} == law
    assert fit.values['fitted_temperature_range'] == [logged_at or 25] * 2
    ours, true = (pack(values).spec.circuit for values in (fit.values, KNOWN | law))
    assert ours.steady_resistance(0.8, -20) == approx(true.steady_resistance(0.8, -20), rel=0.05)


def test_heating_is_found_though_the_surroundings_were_not_logged():
    heat = {'compute_temperature': True, 'heat_capacity': 60, 'heat_dissipation_rate': 0.08}
    fit = fit_battery([drive(temperature=18, ambient_temperature=22, **heat)])
    assert {name: fit.values[name] for name in heat} == approx(heat, rel=0.05)


def test_a_temperature_that_only_drifts_is_not_taken_for_heating():
    log = drive(length=900)
    drifting = dataclasses.replace(log, temperature_c=20 + 2 * np.sin(log.time_s / 300))
    assert 'Self-heating' in left_open(fit_battery([drifting], clues=Clues(2.0)))


def test_a_log_that_starts_part_way_is_placed_on_the_slow_discharge():
    fit = fit_battery([drive(length=600, initial_percentage=0.7)], slow_discharge())
    assert fit.replays[0].initial_percentage == approx(0.7, abs=0.02)
    assert error_on(UNSEEN, fit) < 0.012


def test_a_log_that_starts_part_way_is_placed_on_one_that_it_overlaps():
    fit = fit_battery([drive(2, initial_percentage=0.6), drive(length=1000)], clues=Clues(2.0))
    assert [each.initial_percentage for each in fit.replays] == approx([0.6, 1.0], abs=0.02)


def test_a_log_that_does_not_end_empty_gives_no_cutoff_and_says_so():
    told = fit_battery([drive(length=900)], clues=Clues(2.0))
    assert 'cutoff_voltage' not in told.values
    assert left_open(told) >= {'Cut-off voltage', 'Full charge'}
    assert told.values['capacity'] == 2.0
    assert told.replays[0].rmse < 0.002


def test_a_steady_discharge_gives_the_resistance_only_beside_a_slow_one():
    steady = recorded(np.full(2000, 2.0))
    assert 'Resistance' in left_open(fit_battery([steady]))
    fit = fit_battery([steady], slow_discharge())
    found = pack(fit.values).spec.circuit.steady_resistance(0.5, 25)
    assert found == approx(0.07, rel=0.2)


@pytest.mark.parametrize(
    ('amps', 'rows', 'start', 'words'),
    [(1.0, 200, 1.0, 'under 5 h'), (0.1, 700, 1.0, 'full to empty'), (0.1, 1300, 0.7, 'full to')],
)
def test_a_slow_discharge_that_is_fast_or_partial_is_refused(amps, rows, start, words):
    load = np.r_[0.0, np.full(rows, amps)]
    slow = recorded(load, dt=60.0, rows='end', initial_percentage=start)
    with pytest.raises(InputError, match=words):
        fit_battery([drive(length=100)], slow)


def test_rows_that_are_ends_are_recognised_and_a_wrong_flag_is_refused():
    amps = np.tile([0.0] * 6 + [6.0] * 10 + [0.0] * 10 + [1.0], 20)
    spans = np.tile([100.0] * 6 + [1.0] * 20 + [250.0], 20)
    load = Profile(np.cumsum(spans), current_a=-amps, rows='end')
    volts = run_profile(BatterySettings.from_values(KNOWN), load, past_cutoff=True).voltage_v
    log = dataclasses.replace(load, voltage_v=volts, rows='start')
    fit = fit_battery([log], clues=Clues(2.0))
    assert fit.rows == 'end' and '--rows end' in only(fit.notices, 'rows_fit_as_ends')
    with pytest.raises(InputError, match='give --rows end'):
        fit_battery([log], rows='start')


def test_a_logged_charge_gives_the_charger():
    battery = pack(
        KNOWN, initial_percentage=0.2, charge_current=1.5, charge_termination_current=0.2
    )
    battery.docked, rows = True, []
    while battery.status != 'FULL':
        battery.step(10, 0)
        rows.append((10.0 * len(rows), battery.current, battery.voltage))
    time, amps, volts = np.array(rows[:-1]).T
    fit = fit_battery([drive(), Profile(time, current_a=amps, voltage_v=volts)])
    charger = pack(fit.values).spec.charger
    assert (charger.max_current, charger.voltage) == approx((1.5, 4.2), abs=0.005)
    assert charger.termination_current == approx(0.2, abs=0.011)


def test_missing_and_zero_voltages_are_skipped():
    log = drive(capacity=0.5)
    log.voltage_v[:3], log.voltage_v[200:220] = 0.0, np.nan
    assert fit_battery([log]).replays[0].rmse < 0.003


@pytest.mark.parametrize('seed', range(25))
def test_any_short_odd_log_is_refused_or_gives_a_battery_that_loads(seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([12, 40, 300])
    time = np.cumsum(rng.choice([0.01, 1, 1000]) * rng.uniform(0.1, 2, rows))
    amps = 10 ** rng.uniform(-3, 3) * (rng.uniform(0, 1, rows) if seed % 3 else np.ones(rows))
    wobble = rng.choice([0, 0.001, 0.2]) * rng.uniform(-1, 1, rows)
    volts = 10 ** rng.uniform(0, 3) * (1 + wobble - rng.choice([0, 0.3]) * time / time[-1])
    log = Profile(time, current_a=-amps, voltage_v=volts)
    capacity = 1.1 * amps[:-1] @ np.diff(time) / 3600
    try:
        fit = fit_battery([log], log if seed % 2 else None, 'start', Clues(capacity))
    except InputError as error:
        assert '; ' in str(error)
        return
    assert pack(fit.values).voltage > 0.9 * volts.min()
    assert np.isfinite(fit.replays[0].rmse)
