"""Fits to measured cells, judged on logs that they have not seen."""

import functools
import runpy
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import pytest
from pytest import approx

from sim_power.battery.settings import BatterySettings

judge = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / 'benchmarks/accuracy.py')))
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
