"""Packs in parallel and by priority."""

import math
from dataclasses import replace

import pytest
from pytest import approx

from sim_power import InputError
from sim_power.battery.settings import battery_spec, make_battery
from support.packs import LI_ION, SLOPED, P, imbalance, pack
from support.systems import bank, bank_settings

both_policies = pytest.mark.parametrize('policy', ['parallel', 'priority'])


def of_packs(battery, name):
    return [getattr(each, name) for each in battery.packs.values()]


def seat(battery, settings, *present):
    packs = (
        replace(p, present=bool(is_in)) for p, is_in in zip(settings.packs, present, strict=True)
    )
    battery.configure(battery_spec(replace(settings, packs=tuple(packs))))


def test_packs_in_parallel_share_a_load_by_their_resistances():
    battery = bank(P | {'resistance': 0.1}, P | {'resistance': 0.3})
    battery.step(1, 187.2)
    assert (battery.voltage, battery.current) == approx((23.4, -8))
    assert of_packs(battery, 'current') == approx([-6, -2])
    assert of_packs(battery, 'voltage') == approx([23.4, 23.4])


@pytest.mark.parametrize('dt', [1, 400])
def test_packs_at_different_voltages_level_with_their_time_constant(dt):
    battery = bank(SLOPED | {'initial_percentage': 0.9}, SLOPED | {'initial_percentage': 0.3})
    assert of_packs(battery, 'current') == approx([-25.2, 25.2])  # 2.52 V over 0.1 Ω
    for _ in range(400 // dt):
        battery.step(dt, 0)
    half = 0.3 * math.exp(-400 / (0.05 * 36000 / 4.2))
    assert of_packs(battery, 'percentage') == approx([0.6 + half, 0.6 - half], abs=1e-5)
    assert (battery.current, battery.status) == (0, 'NOT_CHARGING')


@pytest.mark.parametrize('base', [LI_ION, {'preset': 'panasonic_18650pf', 'series': 7}])
def test_two_like_packs_in_parallel_are_one_of_twice_the_size(base):
    two, one = bank(base, base), pack(base, parallel=2)
    assert two.time_remaining(100) == approx(one.time_remaining(100), rel=1e-3)
    assert two.advance(1e5, 100) == approx(one.advance(1e5, 100), rel=1e-3)
    assert (two.cutoff, two.as_it_tripped()) == (one.cutoff, approx(one.as_it_tripped(), rel=1e-2))
    for seconds in (1800, 20_000):
        for battery in (two, one):
            battery.docked = True
            battery.step(seconds, 20)
        assert (two.percentage, two.status) == (approx(one.percentage, abs=1e-3), one.status)
    assert (two.percentage, two.cutoff) == (1, None)
    assert two.energy_totals.charger == approx(one.energy_totals.charger, rel=1e-3)


@both_policies
def test_time_remaining_is_that_of_unequal_packs_together(policy):
    battery = bank(LI_ION | {'parallel': 3}, LI_ION | {'initial_percentage': 0.6}, policy=policy)
    assert battery.percentage == approx(0.9)
    assert battery.time_remaining(80) == approx(battery.advance(1e6, 80), rel=0.01)


def test_a_pack_that_trips_leaves_the_load_to_the_other():
    battery = bank(SLOPED | {'max_discharge_current': 3}, SLOPED)
    battery.step(10, 0, amps=8)
    assert (battery.cutoff, of_packs(battery, 'cutoff')) == (None, ['over_current', None])
    assert of_packs(battery, 'current') == approx([0, -8])


def test_a_load_beyond_both_packs_is_a_brownout():
    battery = bank(P | {'resistance': 1}, P | {'resistance': 1})
    battery.step(1, 287)
    assert battery.cutoff is None
    battery.step(1, 289)
    assert (battery.cutoff, battery.energy_totals.unserved) == ('brownout', approx(289))


def test_no_pack_in_parallel_is_charged_past_its_own_current():
    small = SLOPED | {'initial_percentage': 0.5, 'max_charge_current': 1}
    battery = bank(small, SLOPED | {'initial_percentage': 0.5})
    battery.step(100, -500)
    assert of_packs(battery, 'current') == approx([1, 1], rel=1e-3)
    assert battery.energy_totals.turned_away - battery.energy_totals.pack == approx(500 * 100)


def test_by_priority_the_packs_empty_in_turn():
    battery = bank(P, P, policy='priority')
    battery.step(3599.9, 240)
    assert of_packs(battery, 'cutoff') == [None, None]
    battery.step(0.2, 240)
    assert (battery.cutoff, of_packs(battery, 'cutoff')) == (None, ['empty', None])
    assert 3600.1 + battery.advance(1e4, 240) == approx(7200, abs=1e-3)
    assert (battery.cutoff, battery.energy_totals.unserved) == ('empty', approx(0, abs=0.01))


def test_by_priority_a_dock_charges_the_packs_in_turn():
    battery = bank(P, P, policy='priority', initial_percentage=0.5)
    battery.docked = True
    battery.step(2160, 24)
    assert of_packs(battery, 'percentage') == approx([1, 0.6])
    battery.step(2000, 24)
    assert (battery.status, of_packs(battery, 'status')) == ('FULL', ['FULL', 'FULL'])


def test_by_priority_what_the_first_cannot_take_goes_to_the_second():
    battery = bank(P | {'max_charge_current': 2}, P, policy='priority', initial_percentage=0.5)
    battery.step(3600, -120)
    assert of_packs(battery, 'percentage') == approx([0.7, 0.8])
    assert battery.energy_totals.turned_away == approx(0, abs=1e-3)


@both_policies
def test_a_hot_swap_keeps_the_power_on_until_both_packs_are_out(policy):
    settings = bank_settings(SLOPED, SLOPED | {'initial_percentage': 0.5}, policy=policy)
    battery = make_battery(settings)
    seat(battery, settings, 0, 1)
    battery.step(360, 0, amps=10)
    assert (battery.cutoff, of_packs(battery, 'percentage')) == (None, approx([1, 0.4]))
    assert (battery.percentage, battery.spec.capacity) == approx((0.4, 10))
    seat(battery, settings, 0, 0)
    battery.step(10, 240)
    assert (battery.cutoff, battery.energy_totals.unserved) == ('absent', approx(2400))
    seat(battery, settings, 1, 0)
    battery.step(0, 0, amps=10)
    assert (battery.cutoff, battery.current) == (None, approx(-10))


@both_policies
def test_a_banks_floor_limit_and_dock_hold_for_all_its_packs(policy):
    limits = {'floor_percentage': 0.4, 'charge_limit_percentage': 0.8, 'charger_power': 100}
    battery = bank(SLOPED, SLOPED | {'capacity': 5}, policy=policy, **limits)
    battery.step(2e4, 240)
    assert (battery.cutoff, of_packs(battery, 'percentage')) == (None, approx([0.4, 0.4]))
    battery.docked = True
    battery.step(100, 40)
    assert battery.energy_totals.charger == approx(100 * 100, rel=1e-4)
    battery.step(2e4, 40)
    assert (battery.status, of_packs(battery, 'percentage')) == ('NOT_CHARGING', approx([0.8, 0.8]))
    assert imbalance(battery.energy_totals) < 1e-12


@both_policies
def test_late_energy_comes_out_of_the_packs(policy):
    battery = bank(P | {'resistance': 0.01}, P | {'resistance': 0.01}, policy=policy)
    battery.settle(0.1 * 24 * 72000)
    assert (battery.percentage, battery.energy_totals.unserved) == (
        approx(0.9),
        approx(0, abs=1e-6),
    )


@pytest.mark.parametrize(
    ('packs', 'reason'),
    [
        ((P, SLOPED), 'a has no series resistance.*policy: priority'),
        ((SLOPED, {'mode': 'energy'}), 'b has no series resistance'),
        ((SLOPED, {'mode': 'voltage_ramp'}), 'ignores the load'),
        ((SLOPED, SLOPED | {'time_scale': 2}), 'time_scale: differs'),
        ((SLOPED, SLOPED | {'charger_power': 2}), 'share one dock'),
        ((SLOPED, SLOPED | {'smooth_current_tau': 2}), 'remove its smooth_current_tau'),
        ((), 'must name 1 to 32'),
    ],
)
def test_packs_that_make_no_bank_are_refused(packs, reason):
    with pytest.raises(InputError, match=reason):
        bank(*packs)
