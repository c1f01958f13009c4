"""The voltage ramp, as config/mower.yaml sets it up."""

import pytest
from pytest import approx

from sim_power.battery.settings import make_battery
from sim_power.config.configuration import read_system
from sim_power.core.files import shipped_file
from support.packs import pack


def mower(**values):
    (battery,) = read_system(shipped_file('config/mower.yaml')).of_kind('battery')
    return make_battery(battery.settings.changed(values))


def run(battery, seconds, step):
    for _ in range(round(seconds / step)):
        battery.step(step, 0.0)


@pytest.mark.parametrize('step', [0.02, 1, 100])
@pytest.mark.parametrize('make', [mower, lambda: pack({}, mode='voltage_ramp')])
def test_the_voltage_falls_off_the_dock_and_rises_on_it(make, step):
    battery = make()
    run(battery, 700, step)
    assert (battery.voltage, battery.percentage) == approx((25.2, 0.5))
    assert (battery.status, battery.health) == ('DISCHARGING', 'GOOD')
    battery.docked = True
    run(battery, 100, step)
    assert (battery.voltage, battery.status) == (approx(26.2), 'CHARGING')
    run(battery, 1000, step)
    assert (battery.voltage, battery.percentage, battery.current) == (28.7, 1, 0)
    assert (battery.status, battery.health) == ('FULL', 'GOOD')


def test_from_29_volts_it_is_overvoltage_until_it_falls():
    battery = mower(initial_voltage=29)
    battery.step(59, 0)
    assert (battery.voltage, battery.percentage) == (approx(28.705), 1)
    assert battery.health == 'OVERVOLTAGE'
    battery.step(2, 0)
    assert (battery.voltage, battery.health) == (approx(28.695), 'GOOD')


def test_it_is_dead_at_the_minimum_until_it_is_charged():
    battery = mower()
    battery.step(1399, 0)
    assert battery.health == 'GOOD'
    battery.step(1000, 0)
    assert (battery.voltage, battery.percentage, battery.health) == (21.7, 0, 'DEAD')
    battery.docked = True
    battery.step(10, 0)
    assert (battery.voltage, battery.health) == (approx(21.8), 'GOOD')


def test_the_current_accounts_for_the_charge_and_consumers_do_not_move_it():
    battery = mower()
    battery.step(700, 500.0)
    assert battery.current * 700 / 3600 == approx(-1)
    assert battery.time_remaining(500.0) == approx(700)
    battery.docked = True
    battery.step(175, 500.0)
    assert (battery.current * 175 / 3600, battery.percentage) == approx((0.5, 0.75))
