"""Keeping a warning that repeats out of the log."""

from __future__ import annotations

import math
import time

from sim_power.core.errors import without_figures

PERIOD = 10.0  # s of wall time


class Throttle:
    def __init__(self) -> None:
        self._passed: dict[str, float] = {}

    def passes(self, text: str) -> bool:
        """Tell whether no text that differs only in its figures has passed just now."""
        key, now = without_figures(text), time.monotonic()
        if now - self._passed.get(key, -math.inf) < PERIOD:
            return False
        if len(self._passed) > 1000:
            self._passed.clear()
        self._passed[key] = now
        return True
