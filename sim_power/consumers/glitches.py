"""Passing over the false speeds of odometry that differentiates a pose."""

from __future__ import annotations

import math

from sim_power.geometry import Vector

# Gazebo's OdometryPublisher reports hundreds of rad/s for ten steps whenever the robot's
# quaternion changes sign, and as many m/s when it is teleported.
SPIN_GLITCH = 20.0  # rad/s
SPEED_GLITCH = 3.0  # m/s
LONGEST_GLITCH = 0.2  # s


class GlitchFilter:
    """Believes a jump of more than `largest` only once it has lasted."""

    def __init__(self, largest: float) -> None:
        self._largest = largest
        self.forget()

    def forget(self) -> None:
        self._believed: Vector | None = None
        self._since = math.inf

    def believed(self, value: Vector, time: float) -> Vector:
        if self._believed and math.dist(value, self._believed) > self._largest:
            self._since = min(self._since, time)
            if time - self._since < LONGEST_GLITCH:
                return self._believed
        self._believed, self._since = value, math.inf
        return value
