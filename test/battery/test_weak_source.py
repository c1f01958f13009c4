"""A flat battery whose source is weaker than its load."""

import pytest
from pytest import approx

from sim_power.battery.settings import make_battery
from support.packs import SLOPED, imbalance, pack
from support.systems import bank_settings

SMALL = SLOPED | {'capacity': 1.0}
SAGGING = SMALL | {'cutoff_voltage': 20.7, 'rc_resistances': [0.05], 'rc_time_constants': [10.0]}
ENERGY = {'mode': 'energy', 'total_capacity': 8e4}


def build(values, policy):
    return make_battery(bank_settings(values, values, policy=policy)) if policy else pack(values)


def solves(battery, seconds, **load):
    """Run it at the rate of a node, and return how often its packs' current was worked out."""
    calls = []
    for each in battery.packs.values() or [battery]:
        each._operate = lambda *args, solve=each._operate: calls.append(1) or solve(*args)
    for _ in range(10 * seconds):
        battery.step(0.1, **load)
    return len(calls)


@pytest.mark.parametrize('is_dock', [False, True], ids=['source', 'dock'])
@pytest.mark.parametrize(
    ('values', 'policy'),
    [
        *((values, each) for values in (SMALL, SAGGING) for each in (None, 'parallel', 'priority')),
        (ENERGY, None),
        (ENERGY, 'priority'),
    ],
)
def test_with_no_recovery_percentage_it_costs_about_the_usual(values, policy, is_dock):
    values = values | {'recovery_percentage': 0.0, 'charger_power': 40.0}
    usual, flat = (build(values | {'initial_percentage': share}, policy) for share in (0.5, 0.0))
    usual.docked = flat.docked = is_dock
    load = {'watts': 150} if is_dock else {'watts': 150 - 40, 'supply': -40}
    assert solves(flat, 80, **load) < 3 * solves(usual, 80, **load)
    assert flat.energy_totals.unserved < 150 * 80 - 500  # it did come back on
    assert imbalance(flat.energy_totals) < 1e-9


@pytest.mark.parametrize('values', [SMALL, ENERGY])
@pytest.mark.parametrize('policy', [None, 'priority'])
@pytest.mark.parametrize(('watts', 'charge'), [(100, 0.01), (10, 0.0)])
def test_it_waits_for_a_hundredth_of_its_charge_only_if_the_load_would_drain_it(
    values, policy, watts, charge
):
    battery = build(values | {'recovery_percentage': 0.0, 'initial_percentage': 0.0}, policy)
    while battery.cutoff:
        battery.step(0.2, watts - 40, supply=-40)
    assert battery.packs.get('a', battery).percentage == approx(charge, abs=2e-4)
