"""The two clocks that a node can run on. A process follows each of them once."""

from __future__ import annotations

import math
import struct
import time
from abc import ABC, abstractmethod
from bisect import bisect_right
from typing import Any

from rosgraph_msgs.msg import Clock

from sim_power.core.clock_follower import ClockFollower, second_clock_notice
from sim_power.core.notices import Warn
from sim_power.core.timing import SECOND
from sim_power.ros.runtime.dds import Reader, qos

CLOCK_DEPTH = 5000
HISTORY = 5 * SECOND  # of wall time, for which arrivals can be placed
PAUSED_AFTER = SECOND // 5
RATE_SPAN = 0.25  # s of wall time over which the clock's rate is measured
_STAMP = {0: struct.Struct('>4xiI'), 1: struct.Struct('<4xiI')}  # by CDR's byte-order flag


class LiveClock(ClockFollower, ABC):
    """Its wall times are on the system clock, as those of DDS are."""

    @property
    def is_paused(self) -> bool:
        return self.polled - self.moved > PAUSED_AFTER and not self.may_have_reset

    @abstractmethod
    def poll(self) -> None: ...

    @abstractmethod
    def wall_seconds_until(self, target: float) -> float: ...


class WallClock(LiveClock):
    def poll(self) -> None:
        self.polled = self.moved = time.time_ns()
        self.now = max(self.now, self.polled / 1e9)
        if not self.epoch:
            self.epoch, self.start = 1, self.now

    def at(self, wall: int) -> float:
        return wall / 1e9

    def wall_seconds_until(self, target: float) -> float:
        return target - time.time()


class SimClock(LiveClock):
    """Simulated time, from /clock."""

    def __init__(self, node: Any) -> None:
        super().__init__()
        self.reader = Reader(node, Clock, '/clock', qos(CLOCK_DEPTH, reliable=False))
        self.is_quiet = True  # nothing came in the last poll
        self._warn: Warn | None = node.warn

    def poll(self) -> None:
        self.polled = time.time_ns()
        batch = self.reader.take(raw=True)
        self.is_quiet = not batch
        for data, wall in batch:
            # Unpacking two integers is several times cheaper than building a message.
            seconds, nanoseconds = _STAMP[data[1] & 1].unpack_from(data)
            self.tick(wall, seconds + nanoseconds / 1e9)
        self.settle(self.polled)
        if self.lag and self._warn:
            self._warn(second_clock_notice(self.lag))
            self._warn = None
        if batch and self.walls[0] < self.polled - 2 * HISTORY:
            old = bisect_right(self.walls, self.polled - HISTORY) - 1
            del self.walls[:old], self.times[:old]

    def wall_seconds_until(self, target: float) -> float:
        rate = (self.now - self.at(self.polled - int(RATE_SPAN * 1e9))) / RATE_SPAN
        if target <= self.now:
            return 0.0
        since_poll = (time.time_ns() - self.polled) / 1e9
        return (target - self.now) / rate - since_poll if rate else math.inf
