"""The dock's supply, the charge limit, the floor, the voltage gauge, and a pack that is out."""

import math
from dataclasses import replace

import pytest
from pytest import approx

from sim_power import InputError
from sim_power.battery.settings import BatterySettings
from support.packs import LI_ION, SLOPED, P, imbalance, pack

ENERGY = {'mode': 'energy', 'total_capacity': 864_000, 'nominal_voltage': 24}  # as large as P
both_models = pytest.mark.parametrize('base', [P, ENERGY], ids=['open_circuit', 'energy'])


def docked(base, **values):
    battery = pack(base, **values)
    battery.docked = True
    return battery


@both_models
@pytest.mark.parametrize(('watts', 'percentage'), [(30, 0.55), (390, 0.40)])
def test_the_loads_come_first_on_a_dock_of_150_watts(base, watts, percentage):
    battery = docked(base, initial_percentage=0.5, charger_power=150)
    battery.step(360, watts)
    assert battery.percentage == approx(percentage)
    assert battery.energy_totals.charger == approx(150 * 360)
    assert battery.status == ('CHARGING' if watts < 150 else 'DISCHARGING')


def test_charger_power_is_not_scaled_with_the_cells():
    battery = docked(P, series=2, parallel=3, initial_percentage=0.5, charger_power=96)
    battery.step(1, 0)
    assert battery.current == approx(2)


@both_models
def test_a_dock_that_is_too_weak_only_delays_the_cut_off(base):
    battery = docked(base, charger_power=150)
    assert battery.time_remaining(100) == math.inf
    assert battery.time_remaining(390) == approx(3600, rel=1e-3)
    assert battery.advance(1e4, 390) == approx(3600, abs=0.01)


def test_a_weak_dock_does_not_make_the_cutoff_voltage_chatter():
    battery = docked(SLOPED, charger_power=11.25, cutoff_voltage=22)
    battery.advance(1e5, 200)
    off = 0
    while battery.cutoff:
        battery.step(1, 200)
        off += 1
    assert off == approx(720, rel=0.01)  # a hundredth of the charge, at about 0.5 A


def test_a_weak_dock_gives_no_more_than_it_has_to_end_a_taper():
    battery = docked(LI_ION, initial_percentage=0.97, charger_power=10)
    for second in range(1, 4000):
        battery.step(1, 8)
        assert battery.energy_totals.charger <= 10 * second + 1e-6
    assert battery.status == 'CHARGING' or battery.percentage == 1


@both_models
def test_it_stays_at_its_charge_limit(base):
    battery = docked(base, initial_percentage=0.7, charge_limit_percentage=0.8)
    battery.step(7200, 30)
    assert (battery.percentage, battery.status) == (approx(0.8), 'NOT_CHARGING')
    battery.docked = False
    battery.step(100, -50)
    assert (battery.percentage, battery.energy_totals.turned_away) == approx((0.8, 5000))


@both_models
def test_it_charges_again_only_under_the_resume_level(base):
    limits = {'charge_limit_percentage': 0.8, 'charge_resume_percentage': 0.7}
    battery = pack(base, initial_percentage=0.8, **limits)
    for reached in (0.74, 0.8):
        battery.docked = False
        battery.step(216, 240)
        battery.docked = True
        battery.step(3600, 0)
        assert battery.percentage == approx(reached)


@both_models
def test_the_charge_stops_falling_at_the_floor(base):
    battery = pack(base, floor_percentage=0.4)
    battery.step(7200, 240)
    assert (battery.percentage, battery.cutoff) == (approx(0.4), None)
    assert (battery.energy_totals.pack, battery.energy_totals.floor) == approx(
        (480 * 3600, 336 * 3600)
    )
    assert imbalance(battery.energy_totals) < 1e-12
    assert battery.time_remaining(240) == math.inf


@pytest.mark.parametrize('dt', [0.1, 10, 600])
def test_a_negative_load_stays_under_the_charge_voltage(dt):
    battery, highest = pack(LI_ION, initial_percentage=0.7), 0
    for _ in range(round(600 / dt)):
        battery.step(dt, -600)
        highest = max(highest, battery.voltage)
    totals = battery.energy_totals
    assert highest == approx(29.4, abs=1e-4)
    assert totals.turned_away > 0.5 * 600 * 600
    assert totals.turned_away - totals.pack == approx(600 * 600)


def test_a_measured_current_is_replayed_as_it_is():
    battery = pack(LI_ION, initial_percentage=0.7, max_charge_current=1)
    battery.step(10, 0, amps=-17)
    assert battery.current == approx(17)
    assert battery.voltage > 29.4


def test_a_source_that_has_filled_the_pack_stops_charging_it():
    battery = pack(SLOPED, initial_percentage=0.9)
    battery.step(1e5, -100)
    assert (battery.percentage, battery.status) == (approx(1), 'NOT_CHARGING')


def test_max_charge_current_grows_with_parallel_and_leaves_the_dock_alone():
    battery = pack(initial_percentage=0.5, parallel=2, max_charge_current=1)
    battery.step(100, -240)
    assert (battery.current, battery.energy_totals.turned_away) == approx((2, 192 * 100))
    battery.docked = True
    battery.step(1, 0)
    assert battery.current == approx(20)


def test_a_voltage_gauge_reads_low_under_load():
    battery = pack(SLOPED, initial_percentage=0.5, gauge='voltage')
    assert battery.percentage_by_voltage == approx(0.5)
    battery.step(0, 0, amps=8.4)
    assert battery.percentage_by_voltage == approx(0.4)


@both_models
def test_a_pack_that_is_out_keeps_its_charge_and_powers_again_when_it_is_back(base):
    battery = pack(base, initial_percentage=0.5)
    battery.configure(replace(battery.spec, present=False))
    battery.step(100, 240, supply=-50)
    assert (battery.cutoff, battery.percentage, battery.current) == ('absent', 0.5, 0)
    battery.configure(replace(battery.spec, present=True))
    battery.step(360, 240)
    assert (battery.cutoff, battery.percentage) == (None, approx(0.4))


@pytest.mark.parametrize(
    ('values', 'reason'),
    [
        ({'charge_limit_percentage': 0.8, 'charge_resume_percentage': 0.8}, 'is not under'),
        ({'charge_limit_percentage': 0.4, 'floor_percentage': 0.5}, 'would never charge again'),
        ({'charge_limit_percentage': 0.04}, 'a cut-off would never end'),
        ({'mode': 'voltage_ramp', 'charger_power': 100}, 'needs the load'),
        ({'mode': 'energy', 'gauge': 'voltage'}, 'same voltage at any charge'),
        ({'charge_limit_percentage': 80}, '80% is 0.8'),
    ],
)
def test_limits_that_contradict_each_other_are_refused(values, reason):
    with pytest.raises(InputError, match=reason):
        BatterySettings.from_values(values)
