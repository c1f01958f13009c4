"""Telling when something that the inputs leave open has come to matter."""

from __future__ import annotations

import math

from sim_power.core.pose_check import TOLERATED

SHORTEST = 1.0  # s of doubt that count once a run has ended


class Doubt:
    """Sums an amount, such as joules, and the part of it that rests on a guess.

    A fault stays, so while a run goes on a doubt must also last for `patience` seconds in all.
    """

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._whole = self._part = self._seconds = 0.0

    def add(self, seconds: float, whole: float, part: float) -> None:
        """Take both amounts for each of these seconds."""
        self._whole += whole * seconds
        self._part += part * seconds
        self._seconds += seconds * (part > TOLERATED * whole)

    def matters(self, has_ended: bool) -> bool:
        """True comes once."""
        has_lasted = self._seconds >= (SHORTEST if has_ended else self._patience) - 1e-6
        if is_news := has_lasted and self._part > TOLERATED * self._whole:
            self._seconds = -math.inf
        return is_news
