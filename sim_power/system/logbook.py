"""The one message in which a running battery tells a watcher everything.

An entry holds counts and totals since the battery began, and the recent low points of its charge.
Any two entries therefore tell exactly what happened between them, however many were lost.
"""

from __future__ import annotations

import json
import math
import uuid
from dataclasses import astuple
from typing import NamedTuple

from sim_power.core.silence import Wait
from sim_power.core.timing import SECOND
from sim_power.system.part import SystemPart
from sim_power.system.private_json import decode
from sim_power.system.snapshot import Snapshot, snapshot
from sim_power.system.summary import Summary, summarize

TOPIC = '/power_logbook'
MAX_LOWS = 16
ESTIMATE_PERIOD = SECOND  # of wall time; the time remaining costs more than all the rest
LATEST = 1e15  # s; no ROS clock gets so far


class Identity(NamedTuple):
    """Full names, all of them."""

    topic: str  # of the battery's state
    node: str
    fleet_node: str  # the node of its minimal graph, or ''
    charger_topic: str
    pack_topics: dict[str, str]  # of each pack's state
    sim_time: bool


class Low(NamedTuple):
    """A charge that has not been undercut since. `number` is that of the first entry after it."""

    number: int
    time: float
    percentage: float


class LogbookEntry(NamedTuple):
    identity: Identity
    run: str  # changes whenever the battery starts afresh
    number: int
    snapshot: Snapshot
    summary: Summary
    # For a verdict.
    lows: list[Low]
    forgotten: int  # the number of the last low that had no room
    dockings: int
    contacts: int  # times that a charger appeared, bounces included
    refills: int  # times that set_percentage raised the charge
    cutoffs: int
    last_cutoff: tuple[float, str] | None  # its time and reason
    faults: list[Wait]  # of every node on its bus
    time_scale: float
    # For a display.
    level: str  # of the gauge
    pack_gauges: dict[str, float]
    time_remaining_s: float
    dock_status: str | None  # None with no detector in its process
    device_states: dict[str, str]
    unserved: bool

    def encode(self) -> str:
        return json.dumps(self, separators=(',', ':'), default=astuple)

    @staticmethod
    def decode(text: str) -> LogbookEntry:
        """Raise ValueError unless `text` is an entry, with the right type in every place."""
        entry: LogbookEntry = decode(LogbookEntry, text)
        points = [entry.snapshot[:2], *(low[1:] for low in entry.lows)]
        if not all(abs(time) < LATEST and math.isfinite(charge) for time, charge in points):
            raise ValueError('a time or a charge is out of range')
        return entry


class Logbook:
    """Writes a battery's entries. It keeps the low points from the moment that it is made."""

    def __init__(self, part: SystemPart, identity: Identity) -> None:
        self._part, self._identity, self._run = part, identity, uuid.uuid4().hex
        self._number = 1  # of the next entry
        self._lows: list[Low] = []  # rising in both time and charge
        self._forgotten = 0
        self._percentage = part.bus.battery.percentage
        self._time_remaining, self._estimated = math.nan, -math.inf
        part.bus.on_change = self._note_charge

    def entry(self, faults: list[Wait]) -> LogbookEntry:
        part, bus, events = self._part, self._part.bus, self._part.bus.events
        if part.host.wall - self._estimated >= ESTIMATE_PERIOD:
            self._time_remaining, self._estimated = part.time_remaining.seconds, part.host.wall
        summary, cutoff = summarize(bus), events.last_cutoff
        if not summary['consumers_wh']:  # a mode that ignores the load still meters it
            drawn = (each for each in bus.joules.items() if not bus.is_source(each[0]))
            summary['consumers_wh'] = {name: joules / 3600.0 for name, joules in drawn}
        for shed in summary.get('shed', {}).values():
            shed['times_s'] = []  # which would grow without end
        self._number += 1
        return LogbookEntry(
            identity=self._identity,
            run=f'{self._run}.{part.restarts}',
            number=self._number - 1,
            snapshot=snapshot(bus),
            summary=summary,
            lows=list(self._lows),
            forgotten=self._forgotten,
            dockings=events.dockings,
            contacts=events.contacts,
            refills=events.refills,
            cutoffs=events.cutoffs,
            last_cutoff=cutoff and (bus.start + cutoff[0], cutoff[1]),
            faults=faults,
            time_scale=bus.battery.spec.time_scale,
            level=bus.battery.level(part.gauge()),
            pack_gauges=part.pack_gauges(),
            time_remaining_s=self._time_remaining,
            dock_status=part.dock_status,
            device_states=part.device_states(),
            unserved=part.is_unserved,
        )

    def _note_charge(self) -> None:
        bus, lows, before = self._part.bus, self._lows, self._percentage
        percentage = self._percentage = bus.battery.state.percentage
        if percentage >= before:
            return
        while lows and lows[-1].percentage >= percentage:
            lows.pop()
        if not lows or lows[-1].number < self._number:
            lows.append(Low(self._number, bus.time, percentage))
        if len(lows) > MAX_LOWS:
            self._forgotten = lows.pop(0).number
