"""Fits to measured cells, judged on logs that they have not seen."""

import functools
import runpy
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import pytest
from pytest import approx

from sim_power.battery.settings import BatterySettings
from sim_power.fit.cells.fitting import fit_battery

judge, presets = (
    SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / 'benchmarks' / name)))
    for name in ('accuracy.py', 'preset_accuracy.py')
)
WARM, BOTH, LFP = judge.TRIALS.values()
PANASONICS = [(WARM, 'fit'), (BOTH, 'fit'), (BOTH, 'preset')]
LFPS = [(LFP, 'fit'), (LFP, 'preset')]


@functools.cache
def model(data, trial, origin):
    return (
        trial.fit(data) if origin == 'fit' else BatterySettings.from_values({'preset': trial.cell})
    )


@pytest.mark.parametrize(('trial', 'origin'), PANASONICS)
def test_panasonic_voltage_and_run_time_at_25_degrees(data, trial, origin):
    settings = model(data, trial, origin)
    logs = [trial.log(data, name) for name in WARM.judged]
    errors = [judge.voltage_error(settings, log) for log in logs]
    assert mean(errors) <= 0.020
    assert max(errors) <= 0.035
    for log in logs:
        for measured_heat in (True, False):
            assert abs(judge.run_time_error(settings, log, measured_heat)) <= 0.07
    assert (settings.capacity, settings.cutoff_voltage) == (approx(3.0, abs=0.01), 2.5)


@pytest.mark.parametrize('origin', ['fit', 'preset'])
def test_panasonic_in_the_cold(data, origin):
    settings, log = model(data, BOTH, origin), BOTH.log(data, '0c_us06')
    assert judge.voltage_error(settings, log) <= 0.075
    assert abs(judge.run_time_error(settings, log, measured_heat=False)) <= 0.07


@pytest.mark.parametrize(('trial', 'origin'), LFPS)
def test_lfp_voltage(data, trial, origin):
    assert judge.voltage_error(model(data, trial, origin), trial.log(data, '25c_udds')) <= 0.020


@pytest.mark.parametrize(('trial', 'origin'), PANASONICS + LFPS)
def test_the_measured_charge(data, trial, origin):
    log = trial.log(data, '25c_charge_cccv_1c')
    ours, measured = judge.charge_times(model(data, trial, origin), log)
    assert ours == approx(measured, rel=0.1)


def test_the_panasonic_preset_holds_from_25_to_minus_20_degrees(data):
    names = ('25c_cycle2', '10c_cycle1', '0c_us06', 'n10c_cycle1', 'n20c_cycle1')
    logs = [presets.cell_log(data, presets.PANASONIC, name) for name in names]
    errors = [presets.millivolts({'preset': presets.PANASONIC}, log) for log in logs]
    assert mean(errors) <= 24
    assert errors[-1] <= 37


# In mV RMS: 2 over what a fit to warm logs alone reaches.
@pytest.mark.parametrize(
    ('cell', 'limits'),
    [
        (
            presets.PANASONIC,
            {'cycle1': 12.4, 'cycle2': 15.6, 'us06': 20.7, 'discharge_1c': 29.1, 'hppc': 19.0},
        ),
        (presets.A123, {'dyn50': 4.9, 'udds': 19.3, 'fsae_cell4': 95.8}),
    ],
)
def test_a_preset_that_is_fitted_to_cold_logs_too_still_holds_at_25_degrees(data, cell, limits):
    for name, limit in limits.items():
        log = presets.cell_log(data, cell, f'25c_{name}')
        assert presets.millivolts({'preset': cell}, log) <= limit, name


def test_a_fit_to_cold_logs_takes_both_new_terms_and_predicts_the_others(data):
    fitted = ('25c_mixed1', '0c_mixed1', 'n20c_mixed1', 'n20c_us06')
    judged = ('25c_us06', '10c_mixed1', 'n10c_mixed1', 'n20c_cap1c')
    log = functools.partial(presets.cell_log, data, presets.HG2)
    values = fit_battery([log(name) for name in fitted], log('25c_c20disch'), 'end').values
    assert {'butler_volmer_voltage', 'diffusion_gains'} <= set(values)
    assert values['fitted_temperature_range'] == [-20, 26]
    for each in (values, {'preset': presets.HG2}):
        assert mean(presets.millivolts(each, log(name)) for name in judged) <= 22


@pytest.mark.parametrize('name', ['25c_cycle1', '25c_cycle2', '25c_us06'])
def test_a_cycle_from_80_percent_to_empty_predicts_whole_ones(data, name):
    assert presets.partial_error(data, presets.PANASONIC, name, 0.8, 0.0) <= 40
