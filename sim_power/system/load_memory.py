"""What a battery remembers of its load: the mean, and the peak that keeps coming back."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sim_power.system.load_change import SLICE, last_change

LONGEST = 7200.0  # seconds that are remembered, where no window is set
FEWEST_SLICES = 50  # of a window
ALIKE = 0.9  # loads within this ratio count as the same peak
APART = 3  # slices, within which peaks count as one
# A peak is over once it has stayed away for several of its own gaps, and for some seconds: more of
# them while the load has lower peaks, as a mission may come back to its harder part.
OVERDUE_GAPS = 3.0
OVERDUE, OVERDUE_IF_PEAKY = 600.0, 3600.0
PEAKY = 2.0  # times the mean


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


class LoadMemory:
    """The load in equal slices. Those since its last lasting change count, or a `window`'s."""

    def __init__(self, window: float | None = None) -> None:
        self.window = window
        self._slice = SLICE if window is None else min(window / FEWEST_SLICES, SLICE)
        self._most = math.ceil((window or LONGEST) / self._slice - 1e-9)
        # For each whole slice: its mean watts, its highest watts, and how long those lasted.
        self._means, self._highs, self._lengths = array('d'), array('d'), array('d')
        self._first = 0  # the slice at which the present load began
        self._settled = 0  # the same, but for a change that is still in doubt
        self._total = 0.0  # of the means from there on
        self._peak: Peak | None = None
        self._is_peak_stale = False
        self._seconds = self._joules = self._high = self._length = 0.0  # of the open slice
        self._level = self._held = 0.0  # the watts that the load is near, and for how long

    def add(self, seconds: float, watts: float) -> None:
        if not (watts or self._seconds or self._means):
            return  # the consumers have not started yet
        if not ALIKE * self._level <= watts <= self._level / ALIKE:
            self._level, self._held = watts, 0.0
        seconds = min(seconds, (self._most + 1) * self._slice)
        while seconds > 0.0:
            room = self._slice - self._seconds
            part = seconds if seconds < room else room
            self._seconds += part
            self._joules += watts * part
            self._held += part
            if watts >= ALIKE * self._high:
                is_new = ALIKE * watts > self._high
                self._length = self._held if is_new else max(self._held, self._length)
                self._high = max(watts, self._high)
            if part == room:
                self._close_slice()
            seconds -= part

    def correct(self, joules: float) -> None:
        """Count energy that was reported late. It was no peak."""
        self._joules += joules

    @property
    def mean(self) -> float | None:
        """The mean watts, or None until there has been a load."""
        count = len(self._means) - self._first
        seconds = count * self._slice + self._seconds
        joules = self._total * self._slice + self._joules
        if self.window and seconds > self.window:
            joules -= self._means[0] * (seconds - self.window)
            seconds = self.window
        if seconds < 1e-3:
            return None
        return joules / seconds if abs(joules) > 1e-6 * seconds else 0.0

    @property
    def peak(self) -> Peak | None:
        """The highest load that keeps coming back, or None if none stands out from the mean."""
        if self._is_peak_stale:
            highs, lengths = self._highs[self._first :], self._lengths[self._first :]
            self._peak = recurring_peak(highs, lengths, self._slice, self._total / len(highs))
            self._is_peak_stale = False
        return self._peak

    def _close_slice(self) -> None:
        self._means.append(self._joules / self._slice)
        self._highs.append(self._high)
        self._lengths.append(self._length)
        self._seconds = self._joules = self._high = self._length = 0.0
        self._forget(len(self._means) - self._most)
        if self.window is None:
            self._first, is_settled = last_change(self._means, self._settled)
            if is_settled:
                self._settled = self._first
        self._total = sum(self._means[self._first :])
        self._is_peak_stale = True

    def _forget(self, count: int) -> None:
        if count > 0:
            del self._means[:count], self._highs[:count], self._lengths[:count]
            self._settled = max(self._settled - count, 0)
