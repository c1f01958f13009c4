"""A linear or an angular speed: as a program gave it, or as its poses show it."""

from __future__ import annotations

import math
from collections import deque

from sim_power.core.geometry import Vector
from sim_power.core.odometry import STILL
from sim_power.core.timing import ROUNDING

PATIENCE = 1.0  # s for which a speed holds at least, if no new pose comes
TOLERATED = 0.02  # the share of a way that may be missed
STRAY = 0.15  # m or rad by which noise may part the poses from a speed that was given
FAR = 1.0  # the same, where each pose comes with a speed of zero
HELD = 3.0  # s after a pose was repeated on the move, for which the next may be late too
COARSE = 0.15  # s between poses, from which they do not show how a speed changes
COASTING = 0.2  # m/s² by which a usual robot slows down with no power


class PosePeriod:
    """The period of poses that are each seen up to a step late. Every pose narrows it down."""

    def __init__(self) -> None:
        self.value = self._low = self._high = 0.0
        self.begin(0.0)

    def begin(self, time: float) -> None:
        self._start, self._count = time, 0

    def follow(self, time: float, seconds: float, step: float) -> None:
        self._count += 1
        span = time - self._start
        low = max(self._low, (span - step) / self._count)
        high = min(self._high, (span + step) / self._count)
        if not self.value or low > high + ROUNDING:  # a pose was lost, or their rate has changed
            self._start, self._count = time - seconds, 1
            low, high = max(seconds - step, 0.0), seconds + step
        self._low, self._high = low, high
        if not low < self.value <= high:
            self.value = (low + high) / 2.0


class Speed:
    """A pose that is repeated is no news, until a new one is overdue."""

    def __init__(self, largest_jump: float) -> None:
        self.value, self.is_given = STILL, False
        self.until = math.inf  # when one that came from poses ends, if no other pose comes
        self._largest_jump, self._measured = largest_jump, STILL
        self._given = self._seen = self._held_until = -math.inf  # `_seen` is the last pose's time
        self._is_blank, self._stray = True, STRAY  # whether only zeros have been given
        self._shown = self._reckoned = STILL  # the ways of the poses and of the given speed
        self._news, self._period = 0.0, PosePeriod()  # `_news` is the last new pose's time
        self._spans, self._has_rested = deque([0.0], 8), False  # between new poses
        # The way that the poses have shown, and how much of it `value` had not covered by `_paid`.
        self._way = self._owed = self._paid = self._fastest = 0.0
        self._energy, self._was_slowing = 0.0, False  # in J/kg, by the last pose
        self._unsure = 0.0  # the way on which it may have coasted

    def give(self, value: Vector, time: float, has_pose: bool) -> None:
        self._is_blank &= value == STILL
        is_filler = self._is_blank and has_pose and self._given > -math.inf
        if is_filler and time - self._seen < PATIENCE - ROUNDING:
            self._stray = FAR
            return
        if not self.is_given:
            self._pay(time)
        self.value, self.is_given, self.until, self._given = value, True, math.inf, time
        self._shown = self._reckoned = STILL

    def heeds_poses(self, time: float) -> bool:
        """Tell whether a pose counts. The second of one moment only places the robot."""
        return time > self._seen and self._given <= self._seen

    def begin(self, time: float) -> None:
        """Measure from a pose of this time on."""
        self._seen = self._news = time
        self._period.begin(time)

    def compare(self, shown: Vector, reckoned: Vector, time: float) -> None:
        """Let the poses take over from an old speed that they have left. No heading is needed."""
        seconds = time - self._news
        if math.dist(shown, reckoned) > self._largest_jump * seconds * max(seconds, 1.0):
            return
        a = self._shown = _plus(self._shown, shown)
        b = self._reckoned = _plus(self._reckoned, reckoned)
        miss = math.hypot(math.hypot(a[0], a[1]) - math.hypot(b[0], b[1]), a[2] - b[2])
        lag = max(self._spans) if time < self._held_until else 0.0
        allowed = self._stray + TOLERATED * math.hypot(*b) + lag * math.hypot(*self.value)
        if miss > allowed and time - self._given > PATIENCE:
            self.is_given, self._paid, self.until = False, time, time + PATIENCE

    def measure(self, change: Vector, time: float) -> None:
        """Take the change since the last pose. A sudden one is a free jump, unless it lasts."""
        since, tick, spans = self._news, time - self._seen, self._spans
        seconds, was_repeated, self._seen = time - since, self._seen > since, time
        if change == STILL and tick < PATIENCE - ROUNDING:
            if seconds > 2.0 * max(spans) + tick / 2.0 and not self.is_given:
                self.stop(time)
            return
        if tick >= PATIENCE - ROUNDING:
            seconds, was_repeated = tick, False
        value = (change[0] / seconds, change[1] / seconds, change[2] / seconds)
        sudden = min(math.dist(value, self.value), math.dist(value, self._measured))
        if was_repeated or time < self._held_until:
            sudden -= math.hypot(*self._measured) * tick / min(seconds, spans[-1] or seconds)
        # A change after a rest, or soon after the first pose, began at a time that is not known.
        is_early = not spans[-1] and seconds < 0.9 * PATIENCE
        is_overdue = seconds > max(PATIENCE + ROUNDING, 1.5 * spans[-1])
        has_rested = was_repeated and (is_early or is_overdue)
        if self._has_rested and was_repeated and not has_rested and seconds > PATIENCE:
            self._owed += math.hypot(*self._measured) * spans[-1]
        self._measured = value
        if has_rested or self._has_rested:  # a rest is no period, unless the next is as long
            spans.clear()
        spans.append(seconds)
        self._has_rested = has_rested
        is_late = self.value != STILL or seconds < 4.5 * tick or since < self._held_until
        if was_repeated and is_late:
            self._held_until = time + HELD
        if has_rested or sudden > self._largest_jump * max(seconds, 1.0):
            self.begin(time)
            return
        self._news, period = time, self._period
        before = period.value
        period.follow(time, seconds, tick)
        if not self.is_given:
            self._pay(time)
            late = tick if time < self._held_until and tick < PATIENCE - ROUNDING else 0.0
            far, is_uneven = math.hypot(*change), False
            if late:
                value = _plus(STILL, change, 1.0 / period.value)
                is_uneven = abs(period.value - before) > TOLERATED * before
            self._weigh_slowing(value, far, is_uneven or seconds > COARSE)
            self.value, self.until = value, time + max(PATIENCE, max(spans) + 2.0 * late)
            self._way, self._owed = self._way + far, self._owed + far
            self._fastest = max(self._fastest, far / seconds)

    def stop(self, time: float) -> None:
        self._pay(time)
        self.value, self.until = STILL, math.inf

    def doubt(self, time: float) -> float:
        """Return the share of the poses' way that their rarity has hidden or blurred."""
        owed = self._owed
        if owed > 0.0 and not self.is_given:
            owed = max(owed - math.hypot(*self.value) * (time - self._paid), 0.0)
        owed = abs(owed) if abs(owed) > 1.5 * PATIENCE * self._fastest else 0.0
        return (owed + self._unsure) / self._way if self._way else 0.0

    def _pay(self, time: float) -> None:
        self._owed -= math.hypot(*self.value) * (time - self._paid)
        self._paid = time

    def _weigh_slowing(self, value: Vector, far: float, is_coarse: bool) -> None:
        """Coarse poses turn gentle braking into steps, between which the motors seem to pull."""
        energy = math.hypot(*value) ** 2 / 2.0
        lost, self._energy = self._energy - energy, energy
        if is_coarse and self._was_slowing and lost > 0.0:
            self._unsure += min(lost / COASTING, far)
        self._was_slowing = lost > 0.0


def _plus(a: Vector, b: Vector, times: float = 1.0) -> Vector:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times
