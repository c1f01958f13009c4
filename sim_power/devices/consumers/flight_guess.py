"""Telling from odometry alone whether a drone flies or stands on the ground."""

from __future__ import annotations

import math
from collections.abc import Callable

NEAR_GROUND = 0.3  # m, which allows for landing gear
MOVING = 0.2  # m/s
PATIENCE = 10.0  # s for which a drone is still before the guess is told


class FlightGuess:
    """A still drone may hover or stand, and only its height tells. Each guess is told once."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self.is_flying = False
        self._still_since = math.inf
        self._told: set[bool] = set()

    def observe(self, height: float, speed: float, time: float) -> None:
        """Take the height over the ground. Below it, as in a valley, the drone flies too."""
        if speed > MOVING:
            self.is_flying, self._still_since = True, math.inf
            return
        self.is_flying = not abs(height) <= NEAR_GROUND  # also if it is NaN
        self._still_since = min(self._still_since, time)
        if time - self._still_since >= PATIENCE and self.is_flying not in self._told:
            self._told.add(self.is_flying)
            guess = 'hovering' if self.is_flying else 'standing with its rotors off'
            self._warn(
                f'took the drone to be {guess}, as it is still and {abs(height):.2f} m from '
                'ground_height; if it is not, correct ground_height, or publish on armed_topic'
            )
