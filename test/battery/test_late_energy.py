"""Energy that is reported late, while a dock carries the load."""

import random

import pytest
from pytest import approx

from support.packs import SLOPED, imbalance, pack
from support.systems import bank

BATTERIES = {
    'open_circuit': lambda: pack(SLOPED),
    'energy': lambda: pack({'mode': 'energy'}),
    'parallel': lambda: bank(SLOPED, SLOPED),
    'priority': lambda: bank(SLOPED, SLOPED, policy='priority'),
}


@pytest.fixture(params=BATTERIES)
def battery(request):
    battery = BATTERIES[request.param]()
    battery.docked = True
    return battery


def test_a_source_that_reports_late_to_a_full_pack_is_turned_away(battery):
    battery.step(1, -50, supply=-50)
    battery.settle(-20, regenerating=True)
    totals = battery.energy_totals
    assert (totals.charger, totals.unserved, totals.turned_away) == approx((0, -70, 70))


def test_a_refund_comes_off_what_the_dock_gives_next(battery):
    battery.step(1, 100)
    battery.settle(-30)
    assert battery.energy_totals.charger == approx(100)
    battery.step(1, 100)
    totals = battery.energy_totals
    assert (totals.charger, totals.unserved, totals.turned_away) == approx((170, 0, 0))


def test_the_chargers_energy_never_falls_and_the_totals_add_up(battery):
    rng, given = random.Random(0), 0.0
    for _ in range(200):
        battery.docked, watts = rng.random() < 0.9, rng.uniform(-80, 60)
        battery.step(0.1, watts, supply=min(watts, 0))
        assert battery.energy_totals.charger >= given
        given = battery.energy_totals.charger
        battery.settle(rng.uniform(-20, 20), regenerating=watts < 0)
        assert battery.energy_totals.charger >= given
        given = battery.energy_totals.charger
        assert imbalance(battery.energy_totals) < 1e-9
