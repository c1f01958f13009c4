"""The battery's simple_discharge and energy modes."""

import math

import pytest
from pytest import approx

from support.packs import imbalance, pack

STORE = {'total_capacity': 36000, 'capacity_on_start': 30000}
SIMPLE = STORE | {'mode': 'simple_discharge', 'drain_rate': 4}
ENERGY = STORE | {'mode': 'energy'}


def level(battery):
    return battery.level(battery.percentage)


@pytest.mark.parametrize('values', [SIMPLE, ENERGY], ids=['simple_discharge', 'energy'])
def test_a_discharge_passes_through_every_level(values):
    battery = pack(values)
    assert battery.percentage == approx(0.8333, abs=5e-5)
    assert (battery.time_remaining(4), level(battery)) == (approx(7500), 'OK')
    for seconds, expected in [(5699, 'OK'), (2, 'LOW'), (1348, 'LOW'), (2, 'CRITICAL')]:
        battery.step(seconds, 4)
        assert level(battery) == expected
    assert battery.time_remaining(4) == approx(449)
    battery.step(1000, 4)
    assert (battery.percentage, battery.time_remaining(4), battery.current) == (0, 0, 0)
    assert (level(battery), battery.health) == ('CRITICAL', 'DEAD')
    assert battery.energy_totals.pack == approx(30000)
    assert imbalance(battery.energy_totals) < 1e-9


@pytest.mark.parametrize('dt', [0.1, 7.0, 1e5])
def test_it_empties_on_time_at_any_step(dt):
    battery, time = pack(ENERGY), 0.0
    while not battery.cutoff:
        time += battery.advance(dt, 200)
    assert time == approx(150)


def test_simple_discharge_ignores_the_consumers():
    battery = pack(SIMPLE)
    battery.step(100, 500)
    battery.settle(1000)
    assert battery.percentage == approx(29600 / 36000)
    assert battery.time_remaining(500) == approx(7400)


def test_with_no_drain_it_lasts_for_ever():
    assert pack(SIMPLE, drain_rate=0).time_remaining(500) == math.inf
    assert pack(ENERGY).time_remaining(0) == math.inf


def test_the_nominal_voltage_gives_amps_and_amp_hours():
    battery = pack(mode='energy', base={}, total_capacity=14.8 * 5 * 3600, nominal_voltage=14.8)
    battery.step(900, 148)
    assert (battery.voltage, battery.current, battery.spec.capacity) == approx((14.8, -10, 5))
    assert (battery.percentage, battery.energy_wh) == approx((0.5, 37))


@pytest.mark.parametrize('values', [SIMPLE, ENERGY], ids=['simple_discharge', 'energy'])
def test_a_dock_fills_it_at_the_charge_rate(values):
    battery = pack(values, charge_rate=60)
    battery.docked = True
    battery.step(50, 4)
    assert (battery.percentage, battery.status) == (approx(33000 / 36000), 'CHARGING')
    battery.step(100, 4)
    assert (battery.percentage, battery.status) == (1, 'FULL')
