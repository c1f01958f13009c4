"""Any two entries of a battery's logbook tell what happened between them."""

import json
import random

import pytest
from pytest import approx

from sim_power.system.logbook import MAX_LOWS, Entry, Logbook
from support.packs import system_part


def loaded(watts=24.0, **battery):
    part = system_part(**{'capacity': 0.1, 'charge_current': 1.0, 'charger_timeout': 1e9} | battery)
    part.bus.ask('load', watts)
    return part, Logbook(part.bus)


def play(part, charger, until):
    for time, present in charger:
        part.hear_charger(present, time)
    part.update(until)
    return part.bus.events


def test_a_dip_and_a_docking_inside_one_update_are_kept():
    part, book = loaded()
    assert play(part, [(180, True), (300, False)], until=301).dockings == 1
    assert book.lows[0][1:] == approx((180, 0.5))


def test_a_full_pack_that_takes_no_current_has_docked():
    part, _ = loaded(watts=0.0)
    assert play(part, [(5, True)], until=10).dockings == 1
    assert part.bus.battery.current == 0


def test_bounces_are_contacts_but_not_dockings():
    bounces = [(5 + i * 0.4, i % 2 == 0) for i in range(21)]
    book = play(loaded()[0], [*bounces, (20, False), (22, True)], until=30)
    assert (book.dockings, book.contacts) == (2, 12)


def test_a_robot_that_starts_on_its_dock_has_not_docked():
    assert play(loaded()[0], [(0.3, True)], until=30).dockings == 0


def test_a_cut_off_that_is_over_within_one_update_is_kept():
    part, book = loaded(watts=48.0, initial_percentage=0.01, recovery_percentage=0.5)
    part.bus.ask('solar', -24.0)
    part.update(60)
    assert part.bus.battery.percentage > 0.1
    assert part.bus.events.last_cutoff == (approx(3.6, abs=0.1), 'empty')
    assert book.lows[0].percentage == approx(0, abs=1e-9)


ENTRY = (
    '{"topic":"/battery_state","node":"/battery","fleet_node":"","run":"a.0","number":2,"time":1.0,'
    '"sim_time":true,"time_scale":1.0,"percentage":0.5,"voltage":24.0,"current":-1.0,'
    '"docked":false,"cutoff":null,"joules":{"/computer":24.0},"neighbours":[],"lacks":[],'
    '"lows":[[2,1.0,0.5]],"forgotten":0,"dockings":0,"contacts":0,"refills":0,"cutoffs":0,'
    '"last_cutoff":null,"extras":[{"/solar":null},{},{"/lidar":[3.0,54.0,true]},1.5,0.0]}'
)


def test_an_entry_is_written_as_it_was_read():
    assert Entry.decode(ENTRY).extras.shed['/lidar'].joules == 54.0
    assert Entry.decode(ENTRY).encode() == ENTRY


@pytest.mark.parametrize('extras', [None, [], [{}, [], {}, 0, 0], [{}, {'a': [1]}, {}, 0, 0]])
def test_an_entry_with_broken_extras_is_refused(extras):
    with pytest.raises(ValueError):
        Entry.decode(json.dumps(json.loads(ENTRY) | {'extras': extras}))


def test_the_lowest_charge_since_any_entry_is_known_or_marked_as_forgotten():
    draws, (part, book) = random.Random(1), loaded(watts=0.0)
    charges, exact = {}, 0
    for number in range(1, 200):
        charges[number] = [draws.uniform(0.01, 0.2) + number / 300 for _ in range(3)]
        for charge in charges[number]:
            part.bus.set_percentage(charge)
            part.update(number)
        assert len(book.lows) <= MAX_LOWS
        for seen in range(max(book.forgotten, 1), number):
            lows = [low.percentage for low in book.lows if low.number > seen]
            since = [charge for n in range(seen + 1, number + 1) for charge in charges[n]]
            assert min([charges[seen][-1], *lows]) == min([charges[seen][-1], *since])
            exact += 1
        book.number += 1
    assert book.forgotten and exact > 1000
