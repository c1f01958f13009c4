"""What a logbook's entry gains from a bank, sources, shedding, a floor and refused charge."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sim_power.system.bus import PowerBus


class Pack(NamedTuple):
    topic: str  # of its state
    percentage: float  # the true one
    cutoff: str | None


class Shed(NamedTuple):
    seconds: float  # off, in all
    joules: float  # that it asked for meanwhile
    is_shed: bool


class Extras(NamedTuple):
    """Totals count from when the battery began."""

    sources: dict[str, float | None]  # joules of fuel left, or None where there is no tank
    packs: dict[str, Pack]
    shed: dict[str, Shed]  # the consumers that have ever been
    turned_away: float  # joules
    floor: float

    @classmethod
    def decode(cls, fields: Sequence[Any]) -> Extras:
        sources, packs, shed, turned_away, floor = fields
        return cls(
            dict(sources),
            {name: Pack(*pack) for name, pack in packs.items()},
            {name: Shed(*each) for name, each in shed.items()},
            float(turned_away),
            float(floor),
        )


def extras_of(bus: PowerBus, topics: Mapping[str, str]) -> Extras:
    """`topics` has the state topics of a bank's packs, by name."""
    totals = bus.battery.energy_totals
    extras = Extras({}, {}, {}, totals.turned_away, totals.floor)
    for name, topic in topics.items():
        pack = bus.battery.packs[name]
        extras.packs[name] = Pack(topic, pack.percentage, pack.cutoff)
    for name, switch in bus.switches.items():
        if switch.rule.is_source:
            extras.sources[name] = switch.fuel if switch.fuel < math.inf else None
    for name, shed in bus.events.shed.items():
        if shed.times:
            extras.shed[name] = Shed(shed.seconds, shed.joules, bool(len(shed.times) % 2))
    return extras
