"""Noticing an input whose messages are further apart than a demand lasts."""

from __future__ import annotations

import math

from sim_power.core.notices import Notice, Warn
from sim_power.core.timing import ROUNDING

TOLERATED = 0.015  # of the energy
SHORTEST = 0.05  # s in all: less is the jitter of a few messages
HEADROOM = 1.5


class Gaps:
    """Weighs the energy that the gaps of one input may have hidden against what was counted."""

    def __init__(self, topic: str, parameter: str, warn: Warn) -> None:
        self._topic, self._parameter, self._warn = topic, parameter, warn
        self._counted = self._missed = self._missed_seconds = 0.0
        self._longest = self._reported = 0.0

    def note(self, interval: float, hold: float, watts: float) -> None:
        """Take the time between two messages, of which the first drew `watts` over idle."""
        gap = interval - hold
        if gap <= ROUNDING:
            self._counted += watts * interval
            return
        if not watts:
            return
        self._counted += watts * hold
        self._missed += watts * gap
        self._missed_seconds += gap
        self._longest = max(self._longest, interval)
        share = self._missed / (self._missed + self._counted)
        is_news = self._longest > HEADROOM * self._reported
        if is_news and share > TOLERATED and self._missed_seconds > SHORTEST:
            self._reported = self._longest
            text = (
                f'messages came up to {self._longest:.3g} s apart, but each draws power for '
                f'{hold:g} s, so {share:.0%} of their energy so far may be missing'
            )
            fix = (
                f'set {self._parameter} to {_rounded_up(HEADROOM * self._longest):g}, '
                'or publish them steadily and end each move with a zero'
            )
            self._warn(Notice('messages_too_far_apart', self._topic, text, fix))


def _rounded_up(seconds: float) -> float:
    unit = 10.0 ** (math.floor(math.log10(seconds)) - 1)
    return math.ceil(seconds / unit - 1e-3) * unit
