"""The most that a load could draw at this instant."""

import math

import pytest
from pytest import approx

from support.packs import P, pack
from support.systems import bank

SAGGING = P | {'resistance': 0.1}
NONLINEAR = {'preset': 'panasonic_18650pf', 'series': 7, 'initial_percentage': 0.4}
LIMITS = {
    'brownout': {'cutoff_voltage': 0.0, 'max_discharge_current': 1e4},
    'cutoff_voltage': {'max_discharge_current': 1e4},
    'over_current': {'max_discharge_current': 9.0},
}


def trips(battery, share):
    """Return the cut-offs that begin under a share of its max_power."""
    trial = battery.copy()
    trial.advance(0.0, share * battery.max_power)
    pairs = zip(*(each.packs.values() or [each] for each in (battery, trial)), strict=True)
    return {after.cutoff for before, after in pairs if not before.cutoff} - {None}


@pytest.mark.parametrize('docked', [False, True])
@pytest.mark.parametrize('policy', [None, 'parallel', 'priority'])
@pytest.mark.parametrize('cell', [SAGGING | {'cutoff_voltage': 20.0}, NONLINEAR])
@pytest.mark.parametrize('limit', LIMITS)
def test_a_little_less_is_carried_and_a_little_more_trips(limit, cell, policy, docked):
    values = cell | LIMITS[limit] | {'charger_power': 30.0}
    battery = bank(values, values | {'parallel': 2}, policy=policy) if policy else pack(values)
    battery.step(20, 60)
    battery.docked = docked
    assert (trips(battery, 0.99), trips(battery, 1.01)) == (set(), {limit})


def test_a_flat_pack_that_the_others_charge_takes_its_share():
    flat = SAGGING | {'linear_coef': -8.0, 'initial_percentage': 0.0}
    battery = bank(SAGGING | {'max_discharge_current': 60.0}, flat)
    assert battery.max_power == approx(18 * (60 - 20))
    assert (trips(battery, 0.99), trips(battery, 1.01)) == (set(), {'over_current'})


def test_by_priority_it_is_that_of_the_pack_that_carries():
    limited = (P | {'max_discharge_current': amps} for amps in (1.0, 5.0))
    battery = bank(*limited, policy='priority')
    assert battery.max_power == approx(24)
    battery.step(1, 48)
    assert battery.max_power == approx(120)


@pytest.mark.parametrize('values', [P, {'mode': 'energy'}, {'mode': 'voltage_ramp'}])
def test_it_is_infinite_where_nothing_limits_it(values):
    assert pack(values).max_power == math.inf


@pytest.mark.parametrize('policy', [None, 'parallel', 'priority'])
@pytest.mark.parametrize('off', [{'initial_percentage': 0.0}, {'present': False}])
def test_a_battery_that_is_off_has_only_what_its_dock_gives(off, policy):
    values = SAGGING | off | {'charger_power': 30.0}
    battery = bank(values, values, policy=policy) if policy else pack(values)
    assert battery.max_power == 0
    battery.docked = True
    assert battery.max_power == 30
