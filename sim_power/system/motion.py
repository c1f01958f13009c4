"""The true motion that a program last gave, and where that takes the robot."""

from __future__ import annotations

import math

from sim_power.core.geometry import Pose, Quaternion, Vector

STILL: Vector = (0.0, 0.0, 0.0)
SAMPLE = 0.1  # s between two messages to the devices that follow it
SETTLING = 1.5  # s after a change, from which the samples of a steady motion thin out


class TrueMotion:
    """Speeds hold until the next, and move the pose on. With none, the poses tell them."""

    def __init__(self, time: float) -> None:
        self.pose = Pose()
        self.linear = self.angular = STILL
        self._has_linear = self._has_angular = False
        self._changed = time  # when it last did
        # The last position and orientation that were given, each with its time.
        self._position: tuple[Vector, float] | None = None
        self._orientation: tuple[Quaternion, float] | None = None
        # Until when speeds that came from poses hold: for as long again as they were measured over.
        self._linear_until = self._angular_until = math.inf

    @property
    def is_moving(self) -> bool:
        return self.linear != STILL or self.angular != STILL

    def set(
        self,
        time: float,
        linear: Vector | None,
        angular: Vector | None,
        position: Vector | None,
        orientation: Quaternion | None,
    ) -> None:
        self.pose = Pose(position or self.pose.position, orientation or self.pose.orientation)
        before = self.linear, self.angular
        if linear:
            self.linear, self._has_linear, self._linear_until = linear, True, math.inf
        if angular:
            self.angular, self._has_angular, self._angular_until = angular, True, math.inf
        if position:
            if self._position and not self._has_linear and (dt := time - self._position[1]) > 0.0:
                self.linear = _per(self.pose.inverse().shifted(self._position[0]).position, -dt)
                self._linear_until = time + dt
            self._position = position, time
        if orientation:
            last = self._orientation
            if last and not self._has_angular and (dt := time - last[1]) > 0.0:
                turn = Pose(orientation=last[0]).inverse().compose(self.pose).orientation
                self.angular, self._angular_until = _per(_angles(turn), dt), time + dt
            self._orientation = orientation, time
        if position or orientation or (self.linear, self.angular) != before:
            self._changed = time

    def next_sample(self, now: float, end: float, needs_every: bool) -> float:
        """Return when to tell the devices of it again, on the way to the end of a step.

        A device sees a change of speed over the span before it, and draws for it over the span
        after it. So a step begins and ends with spans of the same length.
        """
        left, age = end - now, now - self._changed
        if left <= SAMPLE * (1.0 + 1e-6):
            return end
        is_varied = self.angular != STILL or (needs_every and self.is_moving)
        if age < SETTLING or is_varied or left < 3.0 * SAMPLE:
            return now + left / math.ceil(left / SAMPLE - 1e-6)
        stop = min(self._linear_until, self._angular_until)
        return min(now + age / 2.0, end - SAMPLE, max(stop - SAMPLE, now + SAMPLE))

    def go_on(self, now: float, until: float) -> None:
        dt = until - now
        linear = self.linear if self._has_linear else STILL
        angular = self.angular if self._has_angular else STILL
        if angular != STILL:
            half = Pose(orientation=_turn(_per(angular, 2.0 / dt))) if dt else Pose()
            self.pose = self.pose.compose(half).shifted(_times(linear, dt)).compose(half)
        else:
            self.pose = self.pose.shifted(_times(linear, dt))
        if until >= self._linear_until - 1e-9:
            self.linear, self._linear_until, self._changed = STILL, math.inf, until
        if until >= self._angular_until - 1e-9:
            self.angular, self._angular_until, self._changed = STILL, math.inf, until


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
