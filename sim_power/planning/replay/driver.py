"""Driving parts with the messages of a bag, as the ROS runtime does with live ones."""

from __future__ import annotations

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from typing import Any

from sim_power.config.nodes import NodeConfig
from sim_power.core.errors import once_each
from sim_power.core.parts import L, Listener, Part
from sim_power.core.progress import Progress
from sim_power.core.timing import ROUNDING, WITNESSES, Stream, deliver, next_update
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.clock import RecordedClock
from sim_power.logs.profile import Floats

Warn = Callable[[str], None]


class BagDriver:
    """It reads `read_ahead` seconds ahead, to put messages in the order of their stamps."""

    def __init__(self, bag: Bag, warn: Warn, read_ahead: float) -> None:
        self.bag, self.warn, self._read_ahead = bag, warn, read_ahead
        self.streams: list[Stream] = []
        self.shared: dict[Hashable, Any] = {}
        self.wall = 0
        self._dues: dict[Part[Any], float] = {}
        self._skipping: set[str] = set()

    def add(self, config: NodeConfig, warn: Warn, unread: Collection[str] = ()) -> Any:
        """Return a node's part, which gets the bag's messages on all its inputs but `unread`."""
        host = BagHost(self, config, warn)
        self.listen(config, host.part, unread)
        self._dues[host.part] = -math.inf
        return host.part

    def listen(self, config: NodeConfig, listener: Listener, unread: Collection[str] = ()) -> None:
        for source in listener.inputs():
            if source.topic not in unread:
                self.streams.append(Stream(source, config.resolve(source.topic), self.warn))

    def play(
        self, clock: RecordedClock, rows: Floats, progress: Progress | None
    ) -> Iterator[tuple[int, float]]:
        """Yield each row's index and time, once the parts have had all messages up to it."""
        self.wall = clock.reset
        for listener in (*self.shared.values(), *self._dues):
            listener.begin(float(rows[0]))
        reading, read_until = self._read(clock, progress), -math.inf
        for index, row in enumerate(map(float, rows)):
            while read_until <= row + ROUNDING + self._read_ahead:
                read_until = next(reading, math.inf)
            self.wall = clock.wall_at(row + ROUNDING)
            due = [each for stream in self.streams for each in stream.due(row + ROUNDING, clock)]
            deliver(due, self._skip)
            yield index, max([row, *(delivery.time for delivery in due)])

    def update(self, part: Part[Any], now: float) -> bool:
        """Update a part if it is due at its own rate, and tell whether it was."""
        if now < self._dues[part]:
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
                self.warn(
                    f'{count:,} of the {self.bag.count(topic):,} messages on {topic} came before '
                    '/clock started or after it ended, so they are not costed; record /clock '
                    'throughout, or leave it out of the bag'
                )

    def _skip(self, stream: Stream, why: str) -> None:
        if stream.name not in self._skipping:
            self._skipping.add(stream.name)
            self.warn(f'skipped messages on {stream.name}{why}')


class BagHost:
    """The host of one part in a replay."""

    def __init__(self, driver: BagDriver, config: NodeConfig, warn: Warn) -> None:
        self.full_name, self.namespace = config.full_name, config.namespace
        self._driver, self._config, self._warn = driver, config, once_each(warn)
        self.part: Part[Any] = config.kind.make_part(config.settings, self)

    @property
    def wall(self) -> int:
        return self._driver.wall

    def is_overdue(self, heard: int, patience: int) -> bool:
        return True

    def resolve(self, topic: str) -> str:
        return self._config.resolve(topic)

    def warn(self, text: str) -> None:
        self._warn(text)

    def inform(self, text: str) -> None:
        """A replay has no log."""

    def write(self, values: Mapping[str, Any], time: float) -> None:
        settings = self.part.settings.changed(values)
        self.part.vet(settings)
        self.part.settings = settings
        self.part.reconfigure(time)

    def shared(self, key: Hashable, make: Callable[[], L]) -> L:
        driver = self._driver
        if key not in driver.shared:
            driver.shared[key] = make()
            driver.listen(self._config, driver.shared[key])
        listener: L = driver.shared[key]
        return listener
