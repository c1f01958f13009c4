"""The power of a multicopter's rotors, and the speed at which they hover."""

from __future__ import annotations

import math
from collections.abc import Collection

TURNING = 1.0  # rad/s; a simulated rotor slows exponentially, and never quite stops
STEADY_TIME = 3.0  # s; longer than a steady acceleration is likely to last
STEADY_BAND = 0.02  # share of the speed
# This many times a hover's speed gives 2.25 g, which few multicopters have.
BEYOND_HOVER = 1.5


def typical_speed(speeds: Collection[float]) -> float:
    """Return the one speed at which all the rotors would take the same power in total."""
    return float((sum(abs(speed) ** 3 for speed in speeds) / (len(speeds) or 1)) ** (1 / 3))


def climbing_power(level_power: float, weight: float, climb_rate: float) -> float:
    """Return the shaft power in a climb, by momentum theory. That fails in a descent."""
    half_work = weight * max(climb_rate, 0.0) / 2.0
    return half_work + math.hypot(half_work, level_power)


class HoverFinder:
    """Takes the first steady rotor speed for a hover's: thrust is weight unless it accelerates.

    Rotors that idle on the ground are steady too. Taking off leaves that speed far behind, and
    the search starts again.
    """

    def __init__(self) -> None:
        self.speed = 0.0  # until it is found
        self._since = self._first = self._mean = 0.0
        self._count = 0

    def observe(self, speed: float, time: float) -> None:
        """Take in a typical speed."""
        if self.speed and speed <= BEYOND_HOVER * self.speed:
            return
        self.speed = 0.0
        if speed < TURNING or abs(speed - self._first) > STEADY_BAND * speed:
            self._since, self._first, self._count = time, speed, 0
        self._count += 1
        # Later samples weigh more, as the first still hold the end of a manoeuvre.
        self._mean += (speed - self._mean) * 2.0 / (self._count + 1)
        if time - self._since >= STEADY_TIME - 1e-9:
            self.speed = self._mean
