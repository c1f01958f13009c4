"""The true motion that a program last gave, and where that takes the robot."""

from __future__ import annotations

import math

from sim_power.core.geometry import Pose, Quaternion, Vector
from sim_power.core.odometry import SPEED_GLITCH, SPIN_GLITCH

STILL: Vector = (0.0, 0.0, 0.0)
SAMPLE = 0.1  # s between two messages to the devices that follow it
PATIENCE = 1.0  # s for which a speed that came from poses holds at least
SETTLING = 1.5  # s after a change, from which the samples of a steady motion thin out


class Speed:
    """A linear or an angular speed: as it was given, or else as the poses show it."""

    def __init__(self, largest_jump: float) -> None:
        self.value, self.is_given = STILL, False
        self.until = math.inf  # when one that came from poses ends, if no other pose comes
        self._largest_jump, self._measured = largest_jump, STILL
        self._longest = PATIENCE  # between two poses

    def give(self, value: Vector) -> None:
        self.value, self.is_given, self.until = value, True, math.inf

    def measure(self, change: Vector, seconds: float, time: float) -> None:
        """A sudden speed is a jump of the pose, which costs nothing, unless it lasts."""
        value, largest = _per(change, seconds), self._largest_jump * max(seconds, 1.0)
        if min(math.dist(value, self.value), math.dist(value, self._measured)) <= largest:
            self.value = value
        self._measured, self._longest = value, max(self._longest, seconds)
        self.until = time + self._longest


class TrueMotion:
    """Speeds hold until the next, and move the pose on. With none, the poses tell them."""

    def __init__(self, time: float) -> None:
        self.pose = Pose()
        self.linear, self.angular = Speed(SPEED_GLITCH), Speed(SPIN_GLITCH)
        self._changed = time  # when it last did
        # The last position and orientation that were given, each with its time.
        self._position: tuple[Vector, float] | None = None
        self._orientation: tuple[Quaternion, float] | None = None

    @property
    def is_moving(self) -> bool:
        return self.linear.value != STILL or self.angular.value != STILL

    def set(
        self,
        time: float,
        linear: Vector | None,
        angular: Vector | None,
        position: Vector | None,
        orientation: Quaternion | None,
    ) -> None:
        self.pose = Pose(position or self.pose.position, orientation or self.pose.orientation)
        for speed, value in ((self.linear, linear), (self.angular, angular)):
            if value:
                self._changed = self._changed if value == speed.value else time
                speed.give(value)
        if position:
            if self._position and not self.linear.is_given and time > self._position[1]:
                behind = self.pose.inverse().shifted(self._position[0]).position
                self.linear.measure(_times(behind, -1.0), time - self._position[1], time)
            self._position, self._changed = (position, time), time
        if orientation:
            last = self._orientation
            if last and not self.angular.is_given and time > last[1]:
                turn = Pose(orientation=last[0]).inverse().compose(self.pose).orientation
                self.angular.measure(_angles(turn), time - last[1], time)
            self._orientation, self._changed = (orientation, time), time

    def next_sample(self, now: float, end: float, needs_every: bool) -> float:
        """Return when to tell the devices of it again, on the way to the end of a step.

        A device sees a change of speed over the span before it, and draws for it over the span
        after it. So a step begins and ends with spans of the same length.
        """
        left, age = end - now, now - self._changed
        if left <= SAMPLE * (1.0 + 1e-6):
            return end
        is_varied = self.angular.value != STILL or (needs_every and self.is_moving)
        if age < SETTLING or is_varied or left < 3.0 * SAMPLE:
            return now + left / math.ceil(left / SAMPLE - 1e-6)
        stop = min(self.linear.until, self.angular.until)
        return min(now + age / 2.0, end - SAMPLE, max(stop - SAMPLE, now + SAMPLE))

    def go_on(self, now: float, until: float) -> None:
        dt = until - now
        speeds = (self.linear, self.angular)
        linear, angular = (speed.value if speed.is_given else STILL for speed in speeds)
        if angular != STILL:
            half = Pose(orientation=_turn(_per(angular, 2.0 / dt))) if dt else Pose()
            self.pose = self.pose.compose(half).shifted(_times(linear, dt)).compose(half)
        else:
            self.pose = self.pose.shifted(_times(linear, dt))
        for speed in speeds:
            if until >= speed.until - 1e-9:
                speed.value, speed.until, self._changed = STILL, math.inf, until


def _times(v: Vector, factor: float) -> Vector:
    return v[0] * factor, v[1] * factor, v[2] * factor


def _per(v: Vector, seconds: float) -> Vector:
    return _times(v, 1.0 / seconds)


def _turn(angles: Vector) -> Quaternion:
    """Return the rotation about a vector by its length."""
    angle = math.hypot(*angles)
    return (*_times(angles, math.sin(angle / 2.0) / angle if angle else 0.5), math.cos(angle / 2.0))


def _angles(turn: Quaternion) -> Vector:
    """Undo `_turn`, the short way round."""
    x, y, z, w = turn
    sine = math.hypot(x, y, z)
    angle = math.copysign(2.0 * math.atan2(sine, abs(w)), w)
    return _times((x, y, z), angle / sine) if sine else STILL
