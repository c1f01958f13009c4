"""Readings that are late, lost or restarted change when energy is booked, never how much."""

import random

import pytest
from pytest import approx

from sim_power.devices.meter import Reading
from support.packs import SLOPED, imbalance, system_part


def report(part, stamp, watts, joules, meter=1.0, started=None, name='/load'):
    part.ledger.record(Reading(name, stamp, watts, joules, meter, started))
    part.update(max(stamp, part.bus.time))


@pytest.mark.parametrize('seed', range(5))
def test_late_and_lost_readings_total_the_same_energy_and_never_trip_the_pack(seed):
    rng = random.Random(seed)
    part = system_part(SLOPED, max_discharge_current=4.5)  # 100 W takes 4 A
    readings, joules = [], 0.0
    for i in range(2000):
        watts = rng.choice([0.0, 100.0]) * (i < 1990)
        readings.append(Reading('/load', i / 10, watts, joules, 1.0, 0.0))
        joules += watts / 10
    lag = 0
    for i in range(2040):
        while lag <= min(i - rng.randrange(20), 1999):
            if rng.random() > 0.2 or lag == 1999:
                part.ledger.record(readings[lag])
            lag += 1
        part.update(i / 10)
        assert part.bus.battery.current <= 0
    assert part.bus.battery.cutoff is None
    assert part.bus.battery.energy_totals.pack == approx(joules, rel=1e-9)
    assert imbalance(part.bus.battery.energy_totals) < 1e-9


def test_a_silent_consumer_stops_drawing_and_is_settled_if_it_returns():
    part = system_part()
    report(part, 0, 10, 0)
    part.update(100)
    assert (part.bus.battery.energy_totals.pack, part.bus.battery.current) == (approx(50), 0)
    report(part, 200, 10, 2000)
    assert part.bus.battery.energy_totals.pack == approx(2000)


@pytest.mark.parametrize('started', [2.0, None])
def test_a_restart_is_neither_billed_twice_nor_refunded(started):
    part = system_part()
    report(part, 0, 10, 0)
    part.update(3)  # it died at some time, and its successor started at 2 s
    report(part, 3, 10, 10, meter=2.0, started=started)
    assert part.bus.battery.energy_totals.pack == approx(30)
    report(part, 10, 10, 80, meter=2.0, started=started)
    assert part.bus.battery.energy_totals.pack == approx(100)
    assert not part.ledger.shared_names


@pytest.mark.parametrize('started', [0.0, None])
def test_a_battery_that_starts_last_counts_from_its_own_start(started):
    part = system_part(start=100.0)
    report(part, 101, 10, 1010, started=started)
    assert part.bus.battery.energy_totals.pack == approx(10)


def test_a_late_consumer_is_billed_for_what_it_drew_before_it_was_heard():
    part = system_part()
    part.update(60)
    report(part, 60, 0, 500, started=50.0)
    assert part.bus.battery.energy_totals.pack == approx(500)


def test_two_meters_of_one_name_are_both_billed():
    part = system_part()
    for time in range(1, 11):
        report(part, time, 10, 10 * time, meter=1.0, started=0.0)
        report(part, time, 20, 20 * time, meter=2.0, started=0.0)
    assert (part.bus.battery.energy_totals.pack, part.bus.watts['/load']) == approx((300, 30))
    assert part.ledger.shared_names == {'/load'}


def test_a_refund_is_made_even_where_charging_is_not_allowed():
    part = system_part(allow_charging=False)
    report(part, 0, 100, 0)
    part.update(2)
    report(part, 1, 0, 100)
    assert part.bus.battery.percentage == approx(1 - 100 / 864000, abs=1e-12)


def test_docking_in_the_middle_of_a_long_step_splits_the_bill():
    part = system_part()
    report(part, 0, 24, 0)
    part.hear_charger(True, 900)
    report(part, 1000, 24, 24000)
    assert part.bus.battery.percentage == 1
    assert part.bus.battery.energy_totals.charger == approx(24000, rel=1e-6)


def test_a_detector_that_falls_silent_stops_the_charge_but_a_lone_message_holds():
    streamed, lone = system_part(initial_percentage=0.5), system_part(initial_percentage=0.5)
    for time in range(36):
        streamed.hear_charger(True, time)
    lone.hear_charger(True, 0)
    for part in (streamed, lone):
        part.update(360)
    assert (streamed.bus.battery.percentage, lone.bus.battery.percentage) == approx((0.51, 0.6))


def test_the_recent_load_forgets_what_is_older_than_its_window():
    part = system_part(time_remaining_window=10.0)
    for time in range(41):
        report(part, time, 10 if time < 20 else 30, 10 * time + 20 * max(time - 20, 0))
        if time == 25:
            assert part.time_remaining.recent_watts == approx(20)
    assert part.time_remaining.recent_watts == approx(30)


def test_energy_that_lands_between_two_close_readings_is_no_surge():
    part = system_part(resistance=0.1)
    report(part, 1, 100, 100)
    report(part, 1.0001, 100, 110)
    assert (part.bus.battery.cutoff, part.bus.battery.energy_totals.pack) == (None, approx(110))
