"""Each limit trips at its closed-form moment, reports its health, and recovers as documented."""

import math

import pytest
from pytest import approx

from support.packs import SLOPED, pack

HOT = {'resistance': 0.1, 'compute_temperature': True, 'max_temperature': 30}


def test_the_cutoff_voltage_trips_on_time_and_the_rebound_does_not_release_it():
    battery = pack(SLOPED, cutoff_voltage=21.5, protection_retry_delay=1)
    assert battery.advance(1e5, 0, amps=10) == approx((25.2 - 0.5 - 21.5) / 4.2 * 3600)
    battery.step(1000, 1)
    assert (battery.cutoff, battery.health, battery.current) == ('cutoff_voltage', 'DEAD', 0)
    assert battery.voltage == approx(22)


def test_a_charger_releases_it_only_once_the_pack_could_carry_the_load():
    battery = pack(SLOPED, cutoff_voltage=21.5, charge_current=1)
    battery.step(1e4, 0, amps=10)
    battery.docked = True
    battery.step(4200, 0, amps=20)  # which needs 0.5 V more, or 4286 s of charge
    assert battery.cutoff == 'cutoff_voltage'
    battery.step(100, 0, amps=20)
    assert (battery.cutoff, battery.health) == (None, 'GOOD')


def test_over_current_trips_at_once_and_latches():
    battery = pack(max_discharge_current=10)
    battery.step(1, 239)
    assert battery.advance(1, 241) == 0
    battery.step(1000, 24)
    assert (battery.cutoff, battery.health) == ('over_current', 'UNSPEC_FAILURE')
    assert battery.level(battery.percentage) == 'UNHEALTHY'
    battery.set_percentage(0.5)
    battery.step(1, 24)
    assert (battery.cutoff, battery.current) == (None, -1)


def test_a_steady_power_trips_over_current_as_the_voltage_falls():
    battery = pack(SLOPED, resistance=0, max_discharge_current=10)
    battery.advance(1e5, 230)
    assert (battery.cutoff, battery.voltage) == ('over_current', approx(23))


def test_over_current_retries_after_its_delay_once_the_load_has_dropped():
    battery = pack(max_discharge_current=10, protection_retry_delay=5)
    battery.step(4, 500)
    battery.step(0.9, 24)
    assert battery.cutoff == 'over_current'
    battery.step(10, 500)
    assert battery.cutoff == 'over_current'
    battery.step(0, 24)
    assert (battery.cutoff, battery.current) == (None, -1)


@pytest.mark.parametrize('dt', [1, 1e4])
def test_overheating_trips_on_time_and_recovers_after_cooling_by_the_hysteresis(dt):
    battery = pack(**HOT, temperature_hysteresis=2, protection_retry_delay=1)
    time = 0
    while not battery.cutoff:
        time += battery.advance(dt, 0, amps=10)
    assert (time, battery.health) == (approx(1000 * math.log(2)), 'OVERHEAT')
    battery.step(1000 * math.log(5 / 3) - 1, 0, amps=10)
    assert battery.cutoff == 'over_temperature'
    battery.step(2, 0, amps=10)
    assert (battery.health, battery.current) == ('GOOD', -10)


def test_a_cold_pack_neither_gives_nor_takes_charge_until_it_has_warmed():
    battery = pack(min_temperature=0, ambient_temperature=-5, initial_percentage=0.5)
    battery.step(10, 24)
    assert (battery.cutoff, battery.health) == ('under_temperature', 'COLD')
    battery.docked, battery.ambient = True, 4
    battery.step(10, 24)
    assert (battery.status, battery.percentage) == ('NOT_CHARGING', 0.5)
    battery.ambient = 6
    battery.step(10, 24)
    assert (battery.status, battery.health) == ('CHARGING', 'GOOD')


def test_a_charger_that_overheats_the_pack_pauses_and_still_fills_it():
    battery = pack(**HOT, temperature_hysteresis=2, initial_percentage=0.1)
    battery.docked = True
    seen = set()
    for _ in range(1000):
        battery.step(10, 0)
        seen.add((battery.status, battery.health))
        assert battery.temperature <= 30 + 1e-6
    assert seen >= {('CHARGING', 'GOOD'), ('NOT_CHARGING', 'OVERHEAT'), ('FULL', 'GOOD')}


@pytest.mark.parametrize('mode', ['open_circuit', 'energy'])
def test_all_that_a_weak_panel_gives_a_flat_pack_reaches_the_load(mode):
    battery = pack(mode=mode, initial_percentage=0, recovery_percentage=0)
    seconds = sum(battery.advance(1e4, 100 - 20, supply=-20) for _ in range(3))  # until flat again
    served = 100 * seconds - battery.energy_totals.unserved
    assert served == approx(20 * seconds, abs=2.1)  # all that the panel gave


@pytest.mark.parametrize('mode', ['open_circuit', 'energy'])
def test_a_panel_ends_the_cutoff_on_time_within_a_long_step(mode):
    battery = pack(mode=mode, total_capacity=24 * 36000, initial_percentage=0)
    battery.step(1800 + 300, 96 - 24, supply=-24)
    assert (battery.cutoff, battery.percentage) == (None, approx(0.025))


def test_a_panel_does_not_make_the_cutoff_voltage_chatter():
    battery = pack(SLOPED, cutoff_voltage=22, rc_resistances=[0.05], rc_time_constants=[10])
    battery.advance(1e5, 200)
    off = 0
    while battery.cutoff:
        battery.step(1, 200, supply=-23)
        off += 1
    assert off == approx(0.01 * 36000, rel=0.02)  # a hundredth of the charge, at about 1 A
