"""Readings that are late, lost or restarted change when energy is booked, never how much."""

import random

import pytest
from pytest import approx

from sim_power.devices.meter import Reading
from sim_power.system.bus import Bus
from support.packs import SLOPED, imbalance, pack


def make_bus(start=0.0, **battery):
    bus = Bus(pack(**battery), start)
    bus.ledger.timeout, bus.charger_timeout = 5.0, 1.0
    return bus


def report(bus, stamp, watts, joules, meter=1.0, started=None, name='/load'):
    bus.ledger.record(Reading(name, stamp, watts, joules, meter, started))
    bus.advance(max(stamp, bus.time))


@pytest.mark.parametrize('seed', range(5))
def test_late_and_lost_readings_total_the_same_energy_and_never_trip_the_pack(seed):
    rng = random.Random(seed)
    bus = make_bus(**SLOPED, max_discharge_current=4.5)  # 100 W takes 4 A
    readings, joules = [], 0.0
    for i in range(2000):
        watts = rng.choice([0.0, 100.0]) * (i < 1990)
        readings.append(Reading('/load', i / 10, watts, joules, 1.0, 0.0))
        joules += watts / 10
    lag = 0
    for i in range(2040):
        while lag <= min(i - rng.randrange(20), 1999):
            if rng.random() > 0.2 or lag == 1999:
                bus.ledger.record(readings[lag])
            lag += 1
        bus.advance(i / 10)
        assert bus.battery.current <= 0
    assert bus.battery.cutoff is None
    assert bus.battery.energy_totals.pack == approx(joules, rel=1e-9)
    assert imbalance(bus.battery.energy_totals) < 1e-9


def test_a_silent_consumer_stops_drawing_and_is_settled_if_it_returns():
    bus = make_bus()
    report(bus, 0, 10, 0)
    bus.advance(100)
    assert (bus.battery.energy_totals.pack, bus.battery.current) == (approx(50), 0)
    report(bus, 200, 10, 2000)
    assert bus.battery.energy_totals.pack == approx(2000)


@pytest.mark.parametrize('started', [2.0, None])
def test_a_restart_is_neither_billed_twice_nor_refunded(started):
    bus = make_bus()
    report(bus, 0, 10, 0)
    bus.advance(3)  # it died at some time, and its successor started at 2 s
    report(bus, 3, 10, 10, meter=2.0, started=started)
    assert bus.battery.energy_totals.pack == approx(30)
    report(bus, 10, 10, 80, meter=2.0, started=started)
    assert bus.battery.energy_totals.pack == approx(100)
    assert not bus.ledger.shared_names


@pytest.mark.parametrize('started', [0.0, None])
def test_a_battery_that_starts_last_counts_from_its_own_start(started):
    bus = make_bus(start=100.0)
    report(bus, 101, 10, 1010, started=started)
    assert bus.battery.energy_totals.pack == approx(10)


def test_a_late_consumer_is_billed_for_what_it_drew_before_it_was_heard():
    bus = make_bus()
    bus.advance(60)
    report(bus, 60, 0, 500, started=50.0)
    assert bus.battery.energy_totals.pack == approx(500)


def test_two_meters_of_one_name_are_both_billed():
    bus = make_bus()
    for time in range(1, 11):
        report(bus, time, 10, 10 * time, meter=1.0, started=0.0)
        report(bus, time, 20, 20 * time, meter=2.0, started=0.0)
    assert (bus.battery.energy_totals.pack, bus.watts['/load']) == approx((300, 30))
    assert bus.ledger.shared_names == {'/load'}


def test_a_refund_is_made_even_where_charging_is_not_allowed():
    bus = make_bus(allow_charging=False)
    report(bus, 0, 100, 0)
    bus.advance(2)
    report(bus, 1, 0, 100)
    assert bus.battery.percentage == approx(1 - 100 / 864000, abs=1e-12)


def test_docking_in_the_middle_of_a_long_step_splits_the_bill():
    bus = make_bus()
    report(bus, 0, 24, 0)
    bus.hear_charger(True, 900)
    report(bus, 1000, 24, 24000)
    assert bus.battery.percentage == 1
    assert bus.battery.energy_totals.charger == approx(24000, rel=1e-6)


def test_a_detector_that_falls_silent_stops_the_charge_but_a_lone_message_holds():
    streamed, lone = make_bus(initial_percentage=0.5), make_bus(initial_percentage=0.5)
    for time in range(36):
        streamed.hear_charger(True, time)
    lone.hear_charger(True, 0)
    for bus in (streamed, lone):
        bus.advance(360)
    assert (streamed.battery.percentage, lone.battery.percentage) == approx((0.51, 0.6))


def test_the_recent_load_forgets_what_is_older_than_its_window():
    bus = make_bus()
    bus.set_window(10.0)
    for time in range(41):
        report(bus, time, 10 if time < 20 else 30, 10 * time + 20 * max(time - 20, 0))
        if time == 25:
            assert bus.recent_watts == approx(20)
    assert bus.recent_watts == approx(30)


def test_energy_that_lands_between_two_close_readings_is_no_surge():
    bus = make_bus(resistance=0.1)
    report(bus, 1, 100, 100)
    report(bus, 1.0001, 100, 110)
    assert (bus.battery.cutoff, bus.battery.energy_totals.pack) == (None, approx(110))
