"""The one rule that places a message in time, for running nodes and for bags.

A *time* is seconds on the robot's clock. A *wall* is nanoseconds on the clock of whoever received
the message: this machine's, or the recorder's.
"""

from __future__ import annotations

import math
import sys
from array import array
from bisect import bisect_right, insort
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any, NamedTuple

from sim_power.errors import InputError
from sim_power.inputs import PartInput
from sim_power.messages import BadMessage

SECOND = 1_000_000_000  # of wall time
ROUNDING = 1e-6  # s: as fine as a float holds today's date
OTHER_CLOCK = 60.0  # s between stamp and arrival that only another clock explains
REWIND = 3.0  # s by which stamps must fall, or lead the clock, to be from another run
TRANSIT = SECOND  # how long a message may be on its way
LEFTOVERS = 5 * SECOND  # how long after a reset the old run's messages may still come
RESET_LAG = SECOND // 2  # how far a new run's first messages may be ahead of its clock


class ClockHistory:
    """What a clock showed at each wall time since it last jumped back."""

    def __init__(self, tolerance: float = 0.0) -> None:
        self.epoch = 0  # 0 until there is a time; one more each time it jumps back
        self.start = self.now = 0.0
        self.polled = 0  # the wall time up to which it has been read
        self.moved = 0  # when `now` last changed
        self.reset = 0  # when it last jumped back
        self.ended = math.nan  # what it showed before that
        self.walls, self.times = array('q'), array('d')
        self._tolerance = tolerance  # a smaller step back is ignored
        self._longest_step = 0.0

    def tick(self, wall: int, time: float) -> None:
        step = time - self.now
        if step < -self._tolerance or not self.epoch:
            if self.epoch:
                self.reset, self.ended = wall, self.now
            self.epoch, self.start, self._longest_step = self.epoch + 1, time, 0.0
            del self.walls[:], self.times[:]
        elif step <= 0.0:
            return
        elif step > self._longest_step:
            self._longest_step = step
        self.now, self.moved = time, wall
        self.walls.append(wall)
        self.times.append(time)

    def at(self, wall: int) -> float:
        """Return what it showed at a wall time."""
        return self.times[max(bisect_right(self.walls, wall) - 1, 0)] if self.times else 0.0

    def slack(self, wall: int) -> float:
        """Return how far a stamp of this clock can be from its arrival at `wall`."""
        passed_in_transit = self.at(wall) - self.at(wall - TRANSIT)
        return max(OTHER_CLOCK, passed_in_transit) + self._longest_step


class Delivery(NamedTuple):
    time: float
    wall: int
    stream: Stream
    message: Any


_TIME, _TIME_AND_WALL = itemgetter(0), itemgetter(0, 1)


class Stream:
    """The messages of one input, each held until its time has come."""

    def __init__(
        self, source: PartInput, name: str, warn: Callable[[str], None], limit: int = sys.maxsize
    ) -> None:
        self.source, self.name, self.warn = source, name, warn
        self.waiting: list[Delivery] = []  # in time order; `limit` bounds those that are not due
        self.lateness = 0.0  # the most by which a message came after its time, if over REWIND
        self._limit = limit
        self._doubted: int | None = None  # when a stamp of another clock came

    def restart(self) -> None:
        """Forget the run that a reset has ended."""
        self.waiting.clear()

    def place(self, message: Any, wall: int, arrival: float, clock: ClockHistory) -> None:
        """Take a message that came at `wall`, when the clock showed `arrival`.

        Its time is its stamp. That of its arrival stands in if it has none, if it is lasting, or
        if the stamp is from another clock. What belongs to the run before a reset is dropped.
        """
        stamp = None
        if not self.source.lasting:
            if wall < clock.reset:
                return
            stamp = self.source.stamp(message)
        time = arrival if stamp is None else stamp
        if abs(time - arrival) > REWIND:
            if _is_left_over(time, wall, arrival, clock):
                return
            if abs(time - arrival) > clock.slack(wall):
                time = arrival
                if self._doubted is None:
                    self._doubted = wall
            self.lateness = max(self.lateness, arrival - time)
        delivery, waiting = Delivery(time, wall, self, message), self.waiting
        if waiting and time < waiting[-1].time:
            insort(waiting, delivery, key=_TIME)
        else:
            waiting.append(delivery)

    def due(self, until: float, clock: ClockHistory) -> list[Delivery]:
        """Hand out the messages whose time is `until` or earlier."""
        if self._doubted is not None and clock.polled - self._doubted > RESET_LAG:
            if clock.reset < self._doubted or not clock.reset:
                self.warn(
                    f'the stamps on {self.name} are from another clock, so arrival times are '
                    'used; give its publisher the same use_sim_time as the other nodes'
                )
            self._doubted = None
        waiting = self.waiting
        if not waiting:
            return []
        count = bisect_right(waiting, until, key=_TIME)
        due = waiting[:count]
        del waiting[: max(count, len(waiting) - self._limit)]
        return due


def _is_left_over(stamp: float, wall: int, arrival: float, clock: ClockHistory) -> bool:
    """Tell whether a message was sent just before a reset, and came after it."""
    is_near_the_end = abs(stamp - clock.ended) < min(stamp - arrival, OTHER_CLOCK)
    return is_near_the_end and wall - clock.reset < LEFTOVERS


def deliver(deliveries: Iterable[Delivery], skip: Callable[[Stream, str], None]) -> None:
    """Give messages to their handlers, oldest first. `skip` is told of each that fails, and why."""
    for time, _, stream, message in sorted(deliveries, key=_TIME_AND_WALL):
        try:
            stream.source.handler(message, time)
        except (BadMessage, InputError) as error:
            skip(stream, f': {error}')
        except Exception as error:  # a user's handler must not take the other parts down
            skip(stream, f', as its handler raised {error!r}')


def next_update(now: float, period: float) -> float:
    """Return when a part is due again. All share one grid, so a battery keeps pace with loads."""
    return (math.floor(now / period + 1e-4) + 1.0 - 1e-5) * period
