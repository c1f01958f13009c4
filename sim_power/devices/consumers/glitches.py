"""Passing over the false speeds of odometry that differentiates a pose."""

from __future__ import annotations

import math

from sim_power.core.geometry import Vector

# Gazebo's OdometryPublisher reports hundreds of rad/s for ten steps whenever the robot's
# quaternion changes sign, and as many m/s when it is teleported. Its first speed is that of a
# teleport from the origin.
SPIN_GLITCH = 20.0  # rad/s
SPEED_GLITCH = 3.0  # m/s
LONGEST_GLITCH = 0.2  # s


def may_be_leap_from_origin(position: Vector, speed: Vector) -> bool:
    return 0.0 < math.hypot(*position) < math.hypot(*speed) * LONGEST_GLITCH


class GlitchFilter:
    """Believes a jump of more than `largest` only once it has lasted."""

    def __init__(self, largest: float) -> None:
        self._largest = largest
        self._believed: Vector | None = None
        self._since = math.inf
        self.has_believed = False

    def restart(self, from_rest: bool) -> None:
        self._believed = (0.0, 0.0, 0.0) if from_rest else None
        self._since, self.has_believed = math.inf, False

    def believed(self, value: Vector, time: float) -> Vector:
        if self._believed and math.dist(value, self._believed) > self._largest:
            self._since = min(self._since, time)
            if time - self._since < LONGEST_GLITCH:
                return self._believed
        self._believed, self._since, self.has_believed = value, math.inf, True
        return value
