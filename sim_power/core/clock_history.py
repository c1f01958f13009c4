"""What the robot's clock showed at each wall time."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_right


class ClockHistory:
    """It goes back to the last reset."""

    def __init__(self) -> None:
        self.epoch = 0  # 0 until there is a time; one more at each reset
        self.start = self.now = 0.0
        self.polled = 0  # the wall time up to which it has been read
        self.moved = 0  # when `now` last changed
        self.reset = 0  # when it last jumped back
        self.ended = math.nan  # what it showed before that
        self.walls, self.times = array('q'), array('d')
        self.longest_step = 0.0

    def restart(self, wall: int, time: float) -> None:
        if self.epoch:
            self.reset, self.ended = wall, self.now
        self.epoch, self.start, self.now, self.longest_step = self.epoch + 1, time, time, 0.0
        del self.walls[:], self.times[:]
        self.advance(wall, time)

    def advance(self, wall: int, time: float) -> None:
        if time - self.now > self.longest_step:
            self.longest_step = time - self.now
        self.now, self.moved = time, wall
        self.walls.append(wall)
        self.times.append(time)

    def at(self, wall: int) -> float:
        """Return what it showed at a wall time."""
        return self.times[max(bisect_right(self.walls, wall) - 1, 0)] if self.times else 0.0

    def step_at(self, wall: int) -> float:
        """Return the shorter of its last two steps up to a wall time, as one may be a jump."""
        end = bisect_right(self.walls, wall)
        if end < 3:
            return 0.0
        first, second, third = self.times[end - 3 : end]
        return min(second - first, third - second)

    def passed(self, wall: int, span: int) -> float:
        """Return how far it went in the `span` of wall time before `wall`."""
        return self.at(wall) - self.at(wall - span)
