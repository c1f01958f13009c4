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
MOST_POSES = 257  # over which the speed of late poses is measured


class Speed:
    """A pose that is repeated is no news, until a new one is overdue."""

    def __init__(self, largest_jump: float) -> None:
        self.value, self.is_given = STILL, False
        self.until = math.inf  # when one that came from poses ends, if no other pose comes
        self._largest_jump, self._measured = largest_jump, STILL
        self._given = self._seen = self._held_until = -math.inf  # `_seen` is the last pose's time
        self._is_blank, self._stray = True, STRAY  # whether only zeros have been given
        self._shown = self._reckoned = STILL  # the ways of the poses and of the given speed
        self._track = deque([(0.0, STILL)], MOST_POSES)  # each new pose's time, and the way so far
        self._spans, self._has_rested = deque([0.0], 8), False  # between new poses
        # The way that the poses have shown, and how much of it `value` had not covered by `_paid`.
        self._way = self._owed = self._paid = self._fastest = 0.0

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
        self._seen = time
        self._track.clear()
        self._track.append((time, STILL))

    def compare(self, shown: Vector, reckoned: Vector, time: float) -> None:
        """Let the poses take over from an old speed that they have left. No heading is needed."""
        seconds = time - self._track[-1][0]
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
        (since, way), tick, spans = self._track[-1], time - self._seen, self._spans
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
        if was_repeated and (self.value != STILL or seconds < 4.5 * tick):
            self._held_until = time + HELD
        if has_rested or sudden > self._largest_jump * max(seconds, 1.0):
            self.begin(time)
            return
        self._track.append((time, _plus(way, change)))
        if not self.is_given:
            self._pay(time)
            late = tick if time < self._held_until and tick < PATIENCE - ROUNDING else 0.0
            self.value = self._steadiest(late) if late else value
            self.until = time + max(PATIENCE, max(spans) + 2.0 * late)
            far = math.hypot(*change)
            self._way, self._owed = self._way + far, self._owed + far
            self._fastest = max(self._fastest, far / seconds)

    def stop(self, time: float) -> None:
        self._pay(time)
        self.value, self.until = STILL, math.inf

    def doubt(self, time: float) -> float:
        """Return the share of the poses' way that was missed, or overshot, for their rarity."""
        owed = self._owed
        if owed > 0.0 and not self.is_given:
            owed = max(owed - math.hypot(*self.value) * (time - self._paid), 0.0)
        return abs(owed) / self._way if abs(owed) > 1.5 * PATIENCE * self._fastest > 0.0 else 0.0

    def _pay(self, time: float) -> None:
        self._owed -= math.hypot(*self.value) * (time - self._paid)
        self._paid = time

    def _steadiest(self, late: float) -> Vector:
        """Return the speed nearest to the last that fits poses which are up to so late.

        Each span back to an earlier pose bounds it, and longer spans count while they agree.
        """
        track, count = self._track, len(self._track) - 1
        time, way = track[-1]
        period = self._spans[-1]
        if count > 3 and period > 1.5 * late > 3.0 * abs(time - track[1][0] - period * (count - 1)):
            return self._measured  # they come on every so many steps, so all are equally late
        bounds = [[-math.inf, math.inf] for _ in way]
        for back in [*(each for each in (1, 4, 16, 64) if each < count), count]:
            since, start = track[-1 - back]
            longest, shortest = time - since + late, max(time - since - late, ROUNDING)
            narrower = []
            for (low, high), end, first in zip(bounds, way, start, strict=True):
                least, most = (end - first) / longest, (end - first) / shortest
                if least > most:
                    least, most = most, least
                narrower.append([least if least > low else low, most if most < high else high])
            # An axis with next to no speed has no say, as its noise is not that of the times.
            size = math.dist(way, start) / longest
            if any(low - high > 1e-3 * size for low, high in narrower):
                break
            bounds = narrower
        x, y, z = (
            min(max(v, low), high) for v, (low, high) in zip(self.value, bounds, strict=True)
        )
        return x, y, z


def _plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]
