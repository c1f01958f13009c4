"""Driving a power system's parts with the messages of a bag, as the runtime does with live ones."""

from __future__ import annotations

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sim_power.core.caller import option
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices
from sim_power.core.parts import Part
from sim_power.core.progress import Progress
from sim_power.core.timing import ROUNDING, WITNESSES, Stream, deliver, next_update
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.clock import RecordedClock
from sim_power.logs.profile import Floats
from sim_power.planning.replay.leaps import Leaps, is_a_stop
from sim_power.system.hosts import LocalProcess, Wire

STEP = 0.1  # seconds a row, as the live battery is updated by default
TOLERATED = 0.02  # the share of a topic's messages that may be passed over


class BagDriver:
    """It reads `read_ahead` seconds ahead, to put messages in the order of their stamps."""

    def __init__(self, bag: Bag, process: LocalProcess, read_ahead: float) -> None:
        self.bag, self.process, self._read_ahead = bag, process, read_ahead
        self.notices = Notices()
        self.streams: list[Stream] = []
        self.leaps = Leaps()
        self._timeless = Counter[str]()  # messages for which the clock has no time, by topic
        self._skipped: dict[Stream, tuple[int, str]] = {}  # how many, and why the first was
        self._dues: dict[Part[Any], float] = {}

    def listen(self, wires: Sequence[Wire]) -> None:
        self.streams += [Stream(wire.source, wire.topic, self.notices.add) for wire in wires]

    def play(
        self, clock: RecordedClock, rows: Floats, progress: Progress | None
    ) -> Iterator[tuple[int, float]]:
        """Yield each row's index and time, once the parts have had all messages up to it."""
        self.process.wall = clock.reset
        self.process.begin(float(rows[0]))
        reading, read_until = self._read(clock, progress), -math.inf
        leaps = self.leaps
        for index, row in enumerate(map(float, rows)):
            until = leaps.opened(row) + ROUNDING
            while read_until <= until + self._read_ahead:
                read_until = next(reading, math.inf)
            self.process.wall = clock.wall_at(until)
            due = [each for stream in self.streams for each in stream.due(until, clock)]
            if leaps:
                closed = leaps.closed
                due = [d._replace(time=closed(d.time), arrival=closed(d.arrival)) for d in due]
            deliver(due, self._skip)
            yield index, max([row, *(delivery.time for delivery in due)])

    def check_messages(self, gaps: str | None) -> None:
        """Refuse if more than a few of a topic's messages could not be placed or used."""
        source = self.bag.source
        for topic, count in self._timeless.items():
            if self._are_many(count, topic) and gaps != 'off':
                raise InputError(
                    f'{source}: {count:,} of the {self.bag.count(topic):,} messages on {topic} '
                    'came before /clock started or after it ended; take /clock out of the bag with '
                    'ros2 bag convert, or if the simulation was not running then, give '
                    + option('gaps', 'off')
                )
        for stream, (count, why) in self._skipped.items():
            total = self.bag.count(stream.name)
            text = f'{count:,} of the {total:,} messages on {stream.name} cannot be used{why}'
            is_much = count == total or self._are_many(count, stream.name)
            if stream.source.required and is_much:
                raise InputError(f'{source}: {text}')
            self.notices.add(Notice('skipped_message', stream.name, text))

    def _are_many(self, count: int, topic: str) -> bool:
        return count >= WITNESSES and count > TOLERATED * self.bag.count(topic)

    def update(self, part: Part[Any], now: float) -> bool:
        """Update a part if it is due at its own rate, and tell whether it was."""
        if now < self._dues.get(part, -math.inf):
            return False
        self._dues[part] = next_update(now, part.period)
        part.update(now)
        return True

    def _read(self, clock: RecordedClock, progress: Progress | None) -> Iterator[float]:
        """Put each message in its streams, and yield the time at which it arrived."""
        readers: dict[tuple[str, str], list[Stream]] = defaultdict(list)
        for stream in self.streams:
            for type_name in stream.source.type_names:
                readers[stream.name, type_name].append(stream)
        first, last = clock.heard
        for number, (key, wall, message) in enumerate(self.bag.messages(readers)):
            if wall > clock.until:
                continue  # damage may show only at the end
            arrival, clock.polled = clock.at(wall), wall
            for stream in readers[key]:
                stream.place(message, wall, arrival, clock)
            # A joystick sends zeros whether or not a simulation runs.
            if wall >= clock.reset and not first <= wall <= last:
                source = readers[key][0].source
                self._timeless[key[0]] += (
                    source.required and not source.lasting and not is_a_stop(key[1], message)
                )
            if progress and not number % 2000:
                progress('Replaying', wall / max(self.bag.duration, 1))
            yield arrival
        clock.polled = sys.maxsize

    def _skip(self, stream: Stream, why: str) -> None:
        count, why = self._skipped.get(stream, (0, why))
        self._skipped[stream] = count + 1, why
