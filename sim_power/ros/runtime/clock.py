"""The two times that a node can run on. A process follows each of them once."""

from __future__ import annotations

import struct
import time
from bisect import bisect_right
from typing import Any

from rosgraph_msgs.msg import Clock

from sim_power.ros.runtime.dds import Reader, qos

CLOCK_DEPTH = 5000
HISTORY = 5_000_000_000  # ns of wall time for which arrivals can be placed
PAUSED_AFTER = 200_000_000  # ns
RATE_SPAN = 0.25  # s of wall time over which the clock's rate is measured
_STAMP = {0: struct.Struct('>4xiI'), 1: struct.Struct('<4xiI')}  # by CDR's byte-order flag


class Timeline:
    """Wall time. `polled` and the other walls are nanoseconds on the system clock, as in DDS."""

    def __init__(self) -> None:
        self.epoch = 0  # 0 until there is a time; one more each time it jumps back
        self.start = self.now = 0.0
        self.polled = 0
        self.moved = 0  # when `now` last changed
        self.reset = 0  # when the clock last jumped back

    @property
    def is_paused(self) -> bool:
        return self.polled - self.moved > PAUSED_AFTER

    def poll(self) -> None:
        self.polled = self.moved = time.time_ns()
        self.now = max(self.now, self.polled / 1e9)
        if not self.epoch:
            self.epoch, self.start = 1, self.now

    def time_at(self, wall: int) -> float:
        """Return what this clock showed at a wall time."""
        return wall / 1e9

    def wall_seconds_until(self, target: float) -> float:
        return target - time.time()


class SimTimeline(Timeline):
    """Simulated time from /clock, with enough history to place unstamped messages in it."""

    def __init__(self, node: Any) -> None:
        super().__init__()
        self.reader = Reader(node, Clock, '/clock', qos(CLOCK_DEPTH, reliable=False))
        self.is_quiet = True  # nothing came in the last poll
        self._walls: list[int] = []
        self._times: list[float] = []

    def poll(self) -> None:
        self.polled = time.time_ns()
        batch = self.reader.take(raw=True)
        self.is_quiet = not batch
        for data, wall in batch:
            # Unpacking two integers is several times cheaper than building a message.
            seconds, nanoseconds = _STAMP[data[1] & 1].unpack_from(data)
            now = seconds + nanoseconds / 1e9
            if now < self.now or not self.epoch:
                self.reset = wall if self.epoch else 0
                self.epoch, self.start = self.epoch + 1, now
                self._walls, self._times = [], []
            elif now == self.now:
                continue
            self.now, self.moved = now, wall
            self._walls.append(wall)
            self._times.append(now)
        if batch and self._walls[0] < self.polled - 2 * HISTORY:
            old = bisect_right(self._walls, self.polled - HISTORY) - 1
            del self._walls[:old], self._times[:old]

    def time_at(self, wall: int) -> float:
        return self._times[max(bisect_right(self._walls, wall) - 1, 0)] if self._times else 0.0

    def wall_seconds_until(self, target: float) -> float:
        rate = (self.now - self.time_at(self.polled - int(RATE_SPAN * 1e9))) / RATE_SPAN
        if target <= self.now:
            return 0.0
        since_poll = (time.time_ns() - self.polled) / 1e9
        return (target - self.now) / rate - since_poll if rate else float('inf')
