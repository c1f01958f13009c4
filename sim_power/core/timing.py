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

from sim_power.core.errors import USER_ERRORS, InputError, raised
from sim_power.core.inputs import PartInput
from sim_power.core.messages import BadMessage
from sim_power.core.notices import Notice, Warn

SECOND = 1_000_000_000  # of wall time
ROUNDING = 1e-6  # s: as fine as a float holds today's date
ON_TIME = 0.2  # s between stamp and arrival that need no explaining, or one step of the clock
POST_DATED = 0.1  # s by which the stamp of a state may lead its arrival
REWIND = 3.0  # s by which a stamp must fall to be no straggler
OTHER_CLOCK = 60.0  # s between stamp and arrival that only another clock explains
WITNESSES = 3  # messages that show a fault of their publisher, and no accident
MAY_BE_OFF = 2.0  # s, and as many of wall time, for which a stream that was on time may be off
TRANSIT = SECOND  # how long a message may be on its way
USUAL_TRANSIT = SECOND // 20
LEFTOVERS = 5 * SECOND  # how long after a reset the old run's messages may still come
RESET_LAG = SECOND // 2  # how far a new run's first messages may be ahead of its clock
HOLD, HOLD_WALL = 1.0, SECOND // 2  # how long a stream's first messages wait, if they are late


class ClockHistory:
    """What the robot's clock showed at each wall time, back to the last reset."""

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


class Delivery(NamedTuple):
    time: float
    wall: int
    stream: Stream
    message: Any
    arrival: float = -math.inf


_TIME, _TIME_AND_WALL = itemgetter(0), itemgetter(0, 1)


class OffStamps:
    """Messages in a row whose stamps are off. In a backlog the gap closes; an offset stays."""

    def __init__(self, first: Delivery) -> None:
        self.first = self._anchor = first
        self.steady = 0.0  # the seconds in which the gap did not close
        self.ticks = 0  # and the ticks of the clock
        self.shift: float | None = None  # by which the first were moved, once they stopped waiting

    def add(self, delivery: Delivery) -> None:
        anchor = self._anchor
        if (waited := delivery.arrival - anchor.arrival) > 0.0:
            closed = abs(anchor.arrival - anchor.time) - abs(delivery.arrival - delivery.time)
            if closed < waited / 2.0:
                self.steady, self.ticks = self.steady + waited, self.ticks + 1
            self._anchor = delivery


class Stream:
    """The messages of one input, each held until its time has come."""

    def __init__(self, source: PartInput, name: str, warn: Warn, limit: int = sys.maxsize) -> None:
        self.source, self.name, self.warn = source, name, warn
        self.waiting: list[Delivery] = []  # in time order; `limit` bounds those that are not due
        self.lateness = 0.0  # the most by which a message came after its time
        self._limit = limit
        self._is_off = False  # its stamps have been found wrong
        self._pending: tuple[int, Notice] | None = None  # it waits, in case a reset explains it
        self.restart()

    def restart(self) -> None:
        """Forget the run that a reset has ended."""
        if self._pending:
            self._pending, self._is_off = None, False
        self.waiting.clear()
        self._held: list[Delivery] = []  # late, and not known to be delayed or wrongly stamped
        self._suspects: OffStamps | None = None
        self._newest: float | None = None  # of the stamps that were believed
        self._repeated = (math.nan, 0.0, 0.0, 0)  # stamp, first and last arrival, later arrivals
        self._stragglers = 0

    def place(self, message: Any, wall: int, arrival: float, clock: ClockHistory) -> None:
        """Take a message that came at `wall`, when the clock showed `arrival`.

        Its time is its stamp. That of its arrival stands in if it has none, if it is lasting, or
        if the stamp is wrong. What belongs to the run before a reset is dropped.
        """
        if wall < clock.reset and not self.source.lasting:
            return
        stamp = None if self.source.lasting else self.source.stamp(message)
        if stamp is None:
            self._queue(Delivery(arrival, wall, self, message, arrival))
        elif not self._is_off and _is_left_over(stamp, wall, arrival, clock):
            return
        elif self.source.pooled:
            self._place_alone(Delivery(stamp, wall, self, message, arrival), clock)
        else:
            stamp = self._run_on(stamp, wall, arrival)
            self._place_in_series(Delivery(stamp, wall, self, message, arrival), clock)

    def place_at(self, message: Any, wall: int, time: float) -> None:
        """Take a message whose time is beyond doubt."""
        self._queue(Delivery(time, wall, self, message, time))

    def due(self, until: float, clock: ClockHistory) -> list[Delivery]:
        """Hand out the messages whose time is `until` or earlier."""
        if self._pending and clock.polled - self._pending[0] > RESET_LAG:
            self.warn(self._pending[1])
            self._pending = None
        if self._held:
            self._release_if_overdue(clock.polled, clock)
        waiting = self.waiting
        if not waiting:
            return []
        count = bisect_right(waiting, until, key=_TIME)
        due = waiting[:count]
        del waiting[: max(count, len(waiting) - self._limit)]
        return due

    def _place_alone(self, delivery: Delivery, clock: ClockHistory) -> None:
        """Place a message by itself, as its neighbours may be other publishers'."""
        late = delivery.arrival - delivery.time
        if _is_of_another_clock(late, delivery.wall, clock):
            self._report(delivery.wall, _offset(late))
            delivery = _on_arrival(delivery)
        elif self.source.post_dated and late < -POST_DATED - ROUNDING:
            delivery = _on_arrival(delivery)
        self._queue(delivery)

    def _run_on(self, stamp: float, wall: int, arrival: float) -> float:
        """Let a stamp that is repeated run on with the clock."""
        known, first, last, count = self._repeated
        if stamp != known:
            self._repeated = (stamp, arrival, arrival, 0)
            return stamp
        self._repeated = (stamp, first, arrival, count + (arrival > last))
        if count >= WITNESSES and arrival - first > HOLD and not self._is_off:
            self._report(wall, 'do not advance')
            self._is_off = True
        return stamp + arrival - first

    def _place_in_series(self, delivery: Delivery, clock: ClockHistory) -> None:
        stamp, wall, _, _, arrival = delivery
        late, newest = arrival - stamp, self._newest
        is_backlog = newest is not None and newest - REWIND <= stamp < arrival
        if self._held:
            self._release_if_overdue(wall, clock)
        if abs(late) <= ON_TIME + ROUNDING or self._is_on_time(abs(late), wall, clock):
            self._believe(delivery)
        elif self._is_off and not self._has_begun_by_stamps(delivery):
            self._queue(_on_arrival(delivery))
        elif newest is not None and stamp < newest - REWIND and late < OTHER_CLOCK:
            self._stragglers += 1
            self._queue(_on_arrival(delivery))
            if self._stragglers >= WITNESSES:
                self._distrust(delivery, clock)
        elif _is_of_another_clock(late, wall, clock) and not is_backlog:
            self._queue(_on_arrival(delivery))
            self._distrust(delivery, clock)
        else:
            self._suspect(delivery, clock)

    def _is_on_time(self, gap: float, wall: int, clock: ClockHistory) -> bool:
        is_trusted = self._newest is not None and not self._is_off
        in_transit = clock.passed(wall, USUAL_TRANSIT) if is_trusted else 0.0
        return gap <= clock.step_at(wall) + in_transit + ROUNDING

    def _believe(self, delivery: Delivery) -> None:
        """Take a message that is on time. It shows that those before it were only delayed."""
        if self._suspects:
            self._release(0.0)
            if not (self.waiting and self.waiting[-1].time > delivery.time + ON_TIME):
                self._suspects = None
        if self._newest is None or delivery.time > self._newest:
            self._newest = delivery.time
        self._queue(delivery)

    def _suspect(self, delivery: Delivery, clock: ClockHistory) -> None:
        """Go by a stamp that is off, until that proves to last."""
        suspects = self._suspects = self._suspects or OffStamps(delivery)
        suspects.add(delivery)
        if self._newest is None:
            has_lasted = suspects.steady >= ON_TIME - ROUNDING
        else:
            wall_seconds = (delivery.wall - suspects.first.wall) / SECOND
            has_lasted = min(suspects.steady, wall_seconds) >= MAY_BE_OFF
        if self._newest is None and delivery.time < delivery.arrival:
            self._held.append(delivery)
        else:
            self._queue(delivery)
        if has_lasted and suspects.ticks >= WITNESSES and not self._has_begun_by_stamps(delivery):
            self._distrust(delivery, clock)

    def _has_begun_by_stamps(self, delivery: Delivery) -> bool:
        """Tell whether a slow stream's first message counted from its stamp, though that was off.

        It then keeps to its stamps, as a change to arrival times would add or drop their offset.
        """
        suspects = self._suspects
        if self._newest is not None or not suspects:
            return False
        first = suspects.first
        if abs(delivery.arrival - delivery.time - first.arrival + first.time) > REWIND:
            return False
        if first.time < first.arrival:
            return suspects.shift == 0.0
        return delivery.arrival >= first.time and delivery.arrival - first.arrival > HOLD / 2.0

    def _distrust(self, delivery: Delivery, clock: ClockHistory) -> None:
        """Go by arrival from now on, and for the suspect messages that have not been handed out."""
        self._report(delivery.wall, _offset(delivery.arrival - delivery.time))
        since = self._suspects.first.wall if self._suspects else delivery.wall
        pending = [*self.waiting, *self._held]
        self.waiting[:] = sorted(
            (_on_arrival(each) if each.wall >= since else each for each in pending), key=_TIME
        )
        self._held, self._suspects, self._is_off = [], None, True

    def _release_if_overdue(self, wall: int, clock: ClockHistory) -> None:
        """Stop waiting for more. Stamps that cannot be right are moved up to their arrival."""
        first = self._held[0]
        if wall - first.wall > HOLD_WALL or clock.at(wall) - first.arrival > HOLD:
            least = min(each.arrival - each.time for each in self._held)
            shift = least if first.time < clock.start or least > REWIND else 0.0
            if suspects := self._suspects:
                suspects.shift = shift if suspects.shift is None else suspects.shift
                shift = max(shift, min(suspects.shift, least))
            self._release(shift)

    def _release(self, shift: float) -> None:
        for delivery in self._held:
            self._queue(delivery._replace(time=delivery.time + shift))
        self._held = []

    def _queue(self, delivery: Delivery) -> None:
        waiting = self.waiting
        if delivery.arrival - delivery.time > self.lateness:
            self.lateness = delivery.arrival - delivery.time
        if waiting and delivery.time < waiting[-1].time:
            insort(waiting, delivery, key=_TIME)
        else:
            waiting.append(delivery)

    def _report(self, wall: int, fault: str) -> None:
        if not self._pending:
            text = f'the stamps {fault}, so arrival times are used'
            fix = (
                'stamp each message as it is sent, and give its publisher the same use_sim_time as '
                'the other nodes'
            )
            self._pending = wall, Notice('wrong_stamps', self.name, text, fix)


def _on_arrival(delivery: Delivery) -> Delivery:
    return delivery._replace(time=delivery.arrival)


def _offset(late: float) -> str:
    if abs(late) > OTHER_CLOCK:
        return 'are from another clock'
    return f'are {abs(late):.3g} s {"behind" if late > 0.0 else "ahead of"} the clock'


def _is_of_another_clock(late: float, wall: int, clock: ClockHistory) -> bool:
    gap = abs(late) - clock.longest_step
    return gap > OTHER_CLOCK and gap > clock.passed(wall, TRANSIT)


def _is_left_over(stamp: float, wall: int, arrival: float, clock: ClockHistory) -> bool:
    """Tell whether a message was sent just before a reset, and came after it."""
    if wall - clock.reset >= LEFTOVERS or stamp - arrival <= ON_TIME:
        return False
    return -REWIND <= clock.ended - stamp < min(stamp - arrival, OTHER_CLOCK)


def deliver(deliveries: Iterable[Delivery], skip: Callable[[Stream, str], None]) -> None:
    """Give messages to their handlers, oldest first. `skip` is told of each that fails, and why."""
    for time, _, stream, message, arrival in sorted(deliveries, key=_TIME_AND_WALL):
        source = stream.source
        if source.on_delay and arrival > time:
            source.on_delay(time, arrival - time)
        try:
            source.handler(message, time)
        except (BadMessage, InputError) as error:
            skip(stream, f': {error}')
        except USER_ERRORS as error:  # a user's handler must not take the other parts down
            skip(stream, f', as {raised(error)}')


def next_update(now: float, period: float) -> float:
    """Return when a part is due again. All share one grid, so a battery keeps pace with loads."""
    return (math.floor(now / period + 1e-4) + 1.0 - 1e-5) * period
