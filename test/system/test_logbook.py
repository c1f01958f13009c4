"""Any two entries of a battery's logbook tell what happened between them."""

import json
import random

import pytest
from pytest import approx

from sim_power.system.logbook import ESTIMATE_PERIOD, MAX_LOWS, LogbookEntry
from support.packs import system_part
from support.watching import ROVER, Simulated, logbook_of


def loaded(watts=24.0, **battery):
    part = system_part(**{'capacity': 0.1, 'charge_current': 1.0, 'charger_timeout': 1e9} | battery)
    part.bus.ask('load', watts)
    return part, logbook_of(part)


def play(part, charger, until):
    for time, present in charger:
        part.hear_charger(present, time)
    part.update(until)
    return part.bus.events


def test_a_dip_and_a_docking_inside_one_update_are_kept():
    part, logbook = loaded()
    assert play(part, [(180, True), (300, False)], until=301).dockings == 1
    assert logbook.entry([]).lows[0][1:] == approx((180, 0.5))


def test_a_full_pack_that_takes_no_current_has_docked():
    part, _ = loaded(watts=0.0)
    assert play(part, [(5, True)], until=10).dockings == 1
    assert part.bus.battery.current == 0


def test_bounces_are_contacts_but_not_dockings():
    bounces = [(5 + i * 0.4, i % 2 == 0) for i in range(21)]
    events = play(loaded()[0], [*bounces, (20, False), (22, True)], until=30)
    assert (events.dockings, events.contacts) == (2, 12)


def test_a_robot_that_starts_on_its_dock_has_not_docked():
    assert play(loaded()[0], [(0.3, True)], until=30).dockings == 0


def test_a_cut_off_that_is_over_within_one_update_is_kept():
    part, logbook = loaded(watts=48.0, initial_percentage=0.01, recovery_percentage=0.5)
    part.bus.ask('solar', -24.0)
    part.update(60)
    assert part.bus.battery.percentage > 0.1
    assert part.bus.events.last_cutoff == (approx(3.6, abs=0.1), 'empty')
    assert logbook.entry([]).lows[0].percentage == approx(0, abs=1e-9)


def test_an_entry_is_read_as_it_was_written_and_does_not_grow():
    rover = Simulated(ROVER)
    rover.system.step(60.0)
    entry = rover.entry()
    read = LogbookEntry.decode(entry.encode())
    assert repr(read) == repr(entry)  # which lets NaN equal NaN
    shed = read.summary['shed']['lidar']
    assert (shed['seconds'], shed['times_s']) == (approx(24), [])
    assert rover.system.summary()['shed']['lidar']['times_s'] == [approx(36)]


@pytest.mark.parametrize('text', ['', 'null', '{}', '[]', '"a"', '[' * 100_000])
def test_what_is_no_entry_is_refused(text):
    with pytest.raises(ValueError):
        LogbookEntry.decode(text)


@pytest.mark.parametrize(
    'summary', [None, [], {'new': 1}, {'energy_wh': '1'}, {'shed': {'a': {}}}, {'floor_wh': 9**999}]
)
def test_an_entry_with_a_broken_summary_is_refused(summary):
    with pytest.raises(ValueError):
        LogbookEntry.decode(json.dumps(loaded()[1].entry([])._replace(summary=summary)))


def test_the_time_remaining_is_worked_out_once_in_a_while_of_wall_time():
    rover = Simulated(ROVER)
    rover.system.step(1.0)
    first = rover.entry().time_remaining_s
    rover.system.step(10.0)
    assert rover.entry().time_remaining_s == first
    rover.system.process.wall += ESTIMATE_PERIOD
    assert rover.entry().time_remaining_s == approx(first - 10, rel=0.01)


def test_the_lowest_charge_since_any_entry_is_known_or_marked_as_forgotten():
    draws, (part, logbook) = random.Random(1), loaded(watts=0.0)
    charges, exact = {}, 0
    for number in range(1, 200):
        charges[number] = [draws.uniform(0.01, 0.2) + number / 300 for _ in range(3)]
        for charge in charges[number]:
            part.bus.set_percentage(charge)
            part.update(number)
        entry = logbook.entry([])
        assert len(entry.lows) <= MAX_LOWS
        for seen in range(max(entry.forgotten, 1), number):
            lows = [low.percentage for low in entry.lows if low.number > seen]
            since = [charge for n in range(seen + 1, number + 1) for charge in charges[n]]
            assert min([charges[seen][-1], *lows]) == min([charges[seen][-1], *since])
            exact += 1
    assert entry.forgotten and exact > 1000
