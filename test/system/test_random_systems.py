"""Seeded random systems of packs, a dock, sources and a consumer that is shed."""

import functools
from collections import defaultdict
from itertools import pairwise
from types import SimpleNamespace

import pytest
from pytest import approx

from support.packs import imbalance
from support.systems import random_system

STEP = 20.0
every_system = pytest.mark.parametrize('seed', range(18))


def heat(packs):
    """Return the watts that the packs lose inside them. A floor feeds the terminals directly."""
    lossy = (
        p for p in packs if hasattr(p, 'cell') and (p.percentage > p.spec.floor or p.current > 0)
    )
    return sum(pack.current * (pack.voltage - pack.cell.ocv) for pack in lossy)


@functools.cache
def run(seed, step=STEP):
    """Run a system, and add up from outside it what its books should say."""
    system = random_system(seed)
    bus = system.start()
    battery = bus.battery
    packs = list(battery.packs.values()) or [battery]
    out = SimpleNamespace(battery=battery, bus=bus, packs=packs, moves=defaultdict(list))
    out.time = out.loads = out.losses = out.dock_limit = out.cutoffs = 0
    out.stored = -3600 * battery.energy_wh
    bus.on_move = lambda name, switch: out.moves[name].append(battery.percentage)
    for seconds, docked, watts, asked in system.phases:
        bus.dock(docked)
        for name, each in asked.items():
            bus.ask(name, each)
        out.dock_limit += seconds * battery.spec.charger_power if docked else 0
        for _ in range(round(seconds / step)):
            left = step
            while left > 0:
                was_on = not battery.cutoff
                bus.advance(0.0, watts)
                before = heat(packs)
                passed = bus.advance(left, watts)
                out.losses += passed * (before + heat(packs)) / 2
                out.loads += passed * watts
                out.cutoffs += was_on and bool(battery.cutoff)
                left -= passed
    out.stored += 3600 * battery.energy_wh
    out.loads += bus.joules['lidar']
    out.sources = -bus.joules['panel'] - bus.joules['generator']
    return out


@every_system
def test_energy_balances(seed):
    out = run(seed)
    books = out.battery.energy_totals
    served = out.loads - (books.unserved + books.turned_away)
    given = out.sources + books.charger + books.floor
    assert given == approx(
        served + out.losses + out.stored + books.turned_away, abs=1e-3 * out.loads
    )
    assert imbalance(books) < 1e-9
    assert books.demand == approx(out.loads - out.sources, rel=1e-6)
    assert books.turned_away >= 0
    assert 0 <= books.charger <= out.dock_limit * (1 + 1e-6)
    if not (out.cutoffs or out.battery.cutoff):
        assert served == approx(out.loads, rel=1e-4)


@every_system
def test_fuel_is_what_was_not_burnt(seed):
    bus = run(seed).bus
    generator = bus.switches['generator']
    assert (
        0 <= generator.fuel == approx(generator.rule.fuel + bus.joules['generator'] / 0.4, abs=1e-3)
    )


@every_system
def test_nothing_chatters_at_a_threshold(seed):
    out = run(seed)
    low, high = out.bus.switches['lidar'].rule[1:3]
    for before, after in pairwise(out.moves['lidar']):
        assert abs(after - before) >= high - low - 1e-6
    low, high = out.bus.switches['generator'].rule[1:3]
    jumps = [abs(after - before) for before, after in pairwise(out.moves['generator'])]
    assert sum(jump < high - low - 1e-6 for jump in jumps) <= 2  # around the end of its fuel
    assert out.cutoffs <= 20  # each takes a twentieth of a pack


@every_system
def test_halving_the_step_changes_nothing_that_matters(seed):
    whole, half = run(seed), run(seed, STEP / 2)
    assert [p.percentage for p in half.packs] == approx(
        [p.percentage for p in whole.packs], abs=1e-3
    )
    assert vars(half.battery.energy_totals) == approx(
        vars(whole.battery.energy_totals), abs=1e-3 * whole.loads
    )
    assert [len(half.moves[name]) for name in half.bus.switches] == [
        len(whole.moves[name]) for name in whole.bus.switches
    ]
