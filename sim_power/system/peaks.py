"""The peak of a load that keeps coming back, and how much sooner it brings the cut-off."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from sim_power.battery.model import Battery

ALIKE = 0.9  # loads within this ratio count as the same peak
APART = 3  # slices, within which peaks count as one
# A peak is over once it has stayed away for several of its own gaps, and for some seconds: more of
# them while the load has lower peaks, as a mission may come back to its harder part.
OVERDUE_GAPS = 3.0
OVERDUE, OVERDUE_IF_PEAKY = 600.0, 3600.0
PEAKY = 2.0  # times the mean
MOVED = 0.005  # of the capacity


class Peak(NamedTuple):
    watts: float
    seconds: float  # that it lasts
    wait: float  # seconds that are likely to pass before the next one


def recurring_peak(
    highs: Sequence[float], lengths: Sequence[float], step: float, mean: float
) -> Peak | None:
    """Find it in slices of `step` seconds, from their highest watts and how long those lasted."""
    while ALIKE * (watts := _second_highest(highs, lengths, step)) > max(mean, 0.0):
        slices = [i for i, high in enumerate(highs) if high >= ALIKE * watts]
        gaps = [b - a for a, b in pairwise(slices)]
        age = len(highs) - slices[-1]
        is_peaky = max(highs[slices[-1] + 1 :], default=0.0) > PEAKY * mean
        overdue = OVERDUE_IF_PEAKY if is_peaky else OVERDUE
        if age <= max(overdue / step, OVERDUE_GAPS * max(gaps)):
            count = 1 + sum(gap > APART for gap in gaps)
            period = len(highs) / (count if count > 1 else len(slices))
            # A peak that goes on into the next slice has its whole length only there.
            ends = [a for a, b in pairwise(slices) if b > a + 1 or lengths[b] <= step]
            seconds = sum(lengths[i] for i in (*ends, slices[-1])) / (len(ends) + 1)
            return Peak(watts, seconds, step * max(period / 2.0, age))
        highs, lengths = highs[slices[-1] + 1 :], lengths[slices[-1] + 1 :]
    return None


def _second_highest(highs: Sequence[float], lengths: Sequence[float], step: float) -> float:
    """Return the highest watts but for one event, as a start-up or a stall may never come again."""
    most = max(highs)
    top = highs.index(most)
    lasted = max(
        (s for s, high in zip(lengths, highs, strict=True) if high >= ALIKE * most), default=0.0
    )
    reach = APART + math.ceil(lasted / step)
    return max((*highs[: max(top - reach, 0)], *highs[top + reach + 1 :]), default=0.0)


class PeakLimit:
    """It takes a second forecast, so that is kept until there is a new peak or the charge moves."""

    def __init__(self) -> None:
        self._peak: Peak | None = None
        self._percentage = math.inf
        self._share = 1.0  # of the mean load's time, for which the pack can carry the peak

    def shorten(self, seconds: float, battery: Battery[Any, Any], mean: float, peak: Peak) -> float:
        if peak is not self._peak or abs(battery.percentage - self._percentage) > MOVED:
            self._peak, self._percentage = peak, battery.percentage
            self._share = battery.time_remaining(mean, [(peak.watts, peak.seconds)]) / seconds
        # A pack that has become too weak for a peak runs on until the next one comes.
        return min(seconds, max(self._share * seconds, peak.wait))
