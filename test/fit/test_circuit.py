"""The fit's own equations are the battery's, and it takes a term only where the logs show it."""

import dataclasses

import numpy as np
import pytest
from pytest import approx

from sim_power.fit.cells import selection
from sim_power.fit.cells.chemistry import Clues
from sim_power.fit.cells.circuit import Response
from sim_power.fit.cells.fitting import fit_battery
from sim_power.fit.cells.layout import lay_out
from sim_power.fit.cells.parameters import circuit_values
from sim_power.fit.cells.regression import Regression
from sim_power.fit.cells.result import replay
from sim_power.fit.cells.runs import make_run
from support.cell_logs import drive, recorded, slow_discharge, varied_amps
from support.notices import only

NEW = {'butler_volmer_voltage', 'diffusion_gains'}
COLD = {'resistance_activation': 1500, 'rc_activations': [5000]}


@pytest.fixture(scope='module')
def every_term():
    """A run that warms up, and a circuit with all terms at uneven values."""
    log = drive(length=600)
    run = make_run(dataclasses.replace(log, temperature_c=log.time_s / 120), 'start')
    layout = lay_out([run], make_run(slow_discharge(noise=0), 'end'), (0.2,), None)
    x = selection.with_tables(selection.plain_circuit(Regression([run], layout), 2))
    x = selection.with_diffusion(selection.with_kinetics(x))._replace(log_packs=np.zeros(1))
    uneven = np.random.default_rng(0).normal(0, 0.2, x.log_ohms.shape)
    return run, layout, x._replace(log_ohms=x.log_ohms + uneven)


def test_the_written_parameters_give_the_voltage_that_was_fitted(every_term):
    run, layout, x = every_term
    fitted = Response(run, 0, layout, x)
    stepped = replay(circuit_values(layout, x), run, fitted.shares[0])
    assert stepped.volts == approx(fitted.volts, abs=0.002)


def test_every_slope_is_that_of_the_voltage(every_term):
    run, layout, x = every_term
    here = Response(run, 0, layout, x)
    slopes = here.slopes(np.arange(len(run.volts)))
    for column, nudge in zip(slopes.T, 1e-8 * np.eye(len(x.flat())), strict=True):
        moved = Response(run, 0, layout, x.filled(x.flat() + nudge)).volts
        expected = (moved - here.volts) / 1e-8
        assert (np.abs(column - expected) <= np.maximum(1e-3 * np.abs(expected), 1e-5)).all()


def test_a_linear_cell_gets_neither_kinetics_nor_diffusion():
    logs = [drive(seed, temperature=t, **COLD) for seed, t in ((1, 25), (2, 0))]
    assert not NEW & set(fit_battery(logs, slow_discharge()).values)


def test_kinetics_are_found_again():
    cell = {'rc_resistances': [0.06], 'rc_time_constants': [3.0], 'butler_volmer_voltage': 0.1}
    values = fit_battery([drive(**cell)], slow_discharge(**cell)).values
    assert values['butler_volmer_voltage'] == approx(0.1, rel=0.2)
    assert values['rc_time_constants'][0] == approx(3.0, rel=0.2)
    assert 'diffusion_gains' not in values


def test_diffusion_is_found_again_from_a_light_and_a_heavy_load_in_the_cold():
    cell = {'diffusion_gains': [0.06], 'diffusion_time_constants': [400.0]}
    cell |= COLD | {'diffusion_activation': 4000}
    # On a straight curve, a slow pair would do as well.
    cell |= {'ocv_percentages': [0, 0.1, 0.5, 0.6, 1], 'ocv_voltages': [2.9, 3.5, 3.6, 4.0, 4.2]}
    logs = [
        recorded(varied_amps(1, 4000, amps), temperature=celsius, **cell)
        for amps, celsius in ((1.0, 25), (3.0, 25), (1.5, 5))
    ]
    values = fit_battery(logs, slow_discharge(**cell)).values
    assert sum(values['diffusion_gains']) == approx(0.06, rel=0.3)
    unseen = make_run(drive(3, noise=0, temperature=15, **cell), 'start')
    assert replay(values, unseen, 1.0).rmse < 0.006


def test_a_log_at_20_hertz_gives_the_same_circuit():
    log = recorded(np.repeat(varied_amps(1, 300), 40), dt=0.05)
    values = fit_battery([log], clues=Clues(2.0, 'li_ion', 1)).values
    assert values['rc_time_constants'] == approx([25], rel=0.05)
    assert values['rc_resistances'] == approx([0.03], rel=0.05)


def test_glitches_in_the_voltage_hardly_move_the_fit():
    log = drive()
    log.voltage_v[50::97] -= 1.0
    fit = fit_battery([log])
    assert f' {len(log.time_s[50::97])} ' in only(fit.notices, 'voltage_glitches')
    assert replay(fit.values, make_run(drive(2, 1500, noise=0), 'start'), 1.0).rmse < 0.003
