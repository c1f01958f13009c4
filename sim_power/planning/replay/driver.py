"""Driving a power system's parts with the messages of a bag, as the runtime does with live ones."""

from __future__ import annotations

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sim_power.core.notices import Notice, Notices
from sim_power.core.parts import Part
from sim_power.core.progress import Progress
from sim_power.core.timing import ROUNDING, WITNESSES, Stream, deliver, next_update
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.clock import RecordedClock
from sim_power.logs.profile import Floats
from sim_power.system.hosts import LocalProcess, Wire


class BagDriver:
    """It reads `read_ahead` seconds ahead, to put messages in the order of their stamps."""

    def __init__(self, bag: Bag, process: LocalProcess, read_ahead: float) -> None:
        self.bag, self.process, self._read_ahead = bag, process, read_ahead
        self.notices = Notices()
        self.streams: list[Stream] = []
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
        for index, row in enumerate(map(float, rows)):
            while read_until <= row + ROUNDING + self._read_ahead:
                read_until = next(reading, math.inf)
            self.process.wall = clock.wall_at(row + ROUNDING)
            due = [each for stream in self.streams for each in stream.due(row + ROUNDING, clock)]
            deliver(due, self._skip)
            yield index, max([row, *(delivery.time for delivery in due)])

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
        (first, last), timeless = clock.heard, Counter[str]()
        for number, (key, wall, message) in enumerate(self.bag.messages(readers)):
            arrival, clock.polled = clock.at(wall), wall
            for stream in readers[key]:
                stream.place(message, wall, arrival, clock)
            if not first <= wall <= last and not readers[key][0].source.lasting:
                timeless[key[0]] += 1
            if progress and not number % 2000:
                progress('Replaying', wall / max(self.bag.duration, 1))
            yield arrival
        clock.polled = sys.maxsize
        for topic, count in timeless.items():
            if count >= WITNESSES:
                text = (
                    f'{count:,} of the {self.bag.count(topic):,} messages on {topic} came before '
                    '/clock started or after it ended, so they are not costed'
                )
                fix = 'record /clock throughout, or leave it out of the bag'
                self.notices.add(Notice('messages_outside_clock', topic, text, fix))

    def _skip(self, stream: Stream, why: str) -> None:
        text = f'skipped messages on {stream.name}{why}'
        self.notices.add_once(Notice('skipped_message', stream.name, text))
