"""What a logbook's entry gains from a bank, sources, shedding, a floor and refused charge."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sim_power.battery.model import Battery
from sim_power.system.switchboard import Switchboard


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


def extras_of(battery: Battery[Any, Any], board: Switchboard, topics: Mapping[str, str]) -> Extras:
    """`topics` has the state topics of a bank's packs, by name."""
    books = battery.energy_totals
    extras = Extras({}, {}, {}, books.turned_away, books.floor)
    for name, topic in topics.items():
        pack = battery.packs[name]
        extras.packs[name] = Pack(topic, pack.percentage, pack.cutoff)
    for name, switch in board.switches.items():
        if switch.terms.is_source:
            extras.sources[name] = switch.fuel if switch.fuel < math.inf else None
        elif switch.off_for or not switch.is_on:
            extras.shed[name] = Shed(switch.off_for, switch.missed, not switch.is_on)
    return extras
