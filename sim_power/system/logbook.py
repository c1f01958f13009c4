"""What has happened to a battery, kept so that a reader who misses entries loses nothing.

An entry holds counts and totals since the battery began, and the recent low points of its charge.
Any two entries therefore tell exactly what happened between them.
"""

from __future__ import annotations

import json
from typing import NamedTuple

from sim_power.system.bus import PowerBus
from sim_power.system.extras import Extras

TOPIC = '/power_logbook'
MAX_LOWS = 16


class Low(NamedTuple):
    """A charge that has not been undercut since. `number` is that of the first entry after it."""

    number: int
    time: float
    percentage: float


class MissingInput(NamedTuple):
    """An input that a consumer needs and is not getting."""

    consumer: str
    topic: str
    has_stopped: bool  # or else it has never come


class Entry(NamedTuple):
    topic: str  # of the battery's state
    node: str
    fleet_node: str  # the node of its minimal graph, or ''
    run: str  # changes whenever the battery starts afresh
    number: int
    time: float
    sim_time: bool
    time_scale: float
    percentage: float  # the true one, whatever the gauge shows
    voltage: float
    current: float
    docked: bool
    cutoff: str | None
    joules: dict[str, float]  # by consumer, and negative by source
    neighbours: list[str]  # the consumers in its process, whose lacks it knows
    lacks: list[MissingInput]
    lows: list[Low]
    forgotten: int  # the number of the last low that had no room
    dockings: int
    contacts: int  # times that a charger appeared, bounces included
    refills: int  # times that set_percentage raised the charge
    cutoffs: int
    last_cutoff: tuple[float, str] | None  # its time and reason
    extras: Extras

    def encode(self) -> str:
        return json.dumps(self._asdict(), separators=(',', ':'))

    @classmethod
    def decode(cls, text: str) -> Entry:
        """Raise ValueError unless `text` is an entry."""
        try:
            entry = cls(**json.loads(text))
            lows, lacks = (
                [Low(*low) for low in entry.lows],
                [MissingInput(*each) for each in entry.lacks],
            )
            return entry._replace(lows=lows, lacks=lacks, extras=Extras.decode(entry.extras))
        except (TypeError, AttributeError, RecursionError) as error:
            raise ValueError(str(error)) from None


class Logbook:
    """The low points of a bus's charge."""

    def __init__(self, bus: PowerBus) -> None:
        self.number = 1  # of the next entry
        self.lows: list[Low] = []  # rising in both time and charge
        self.forgotten = 0
        self._bus, self._percentage = bus, bus.battery.percentage
        bus.on_change = self._note

    def _note(self) -> None:
        percentage = self._bus.battery.state.percentage
        if percentage < self._percentage:
            self._note_low(self._bus.time, percentage)
        self._percentage = percentage

    def _note_low(self, time: float, percentage: float) -> None:
        lows = self.lows
        while lows and lows[-1].percentage >= percentage:
            lows.pop()
        if not lows or lows[-1].number < self.number:
            lows.append(Low(self.number, time, percentage))
        if len(lows) > MAX_LOWS:
            self.forgotten = lows.pop(0).number
