"""What a battery remembers of its load, minute by minute."""

from __future__ import annotations

import math
from array import array
from collections import deque
from heapq import nlargest
from itertools import accumulate

SLICE = 60.0  # s
LONGEST = 86_400.0  # s that are remembered, where no window is set
FEWEST_SLICES = 50  # of a window
BRIEF, LASTING = 1.5, 20.0  # s: a peak counts as BRIEF unless it has held for LASTING
ALIKE = 0.9  # loads within this ratio are one peak
HELD, STRETCH = 5, 10  # slices

Peak = tuple[float, float]  # watts, and the seconds that they last


class LoadMemory:
    """The load's mean and highest watts in equal slices of time, for a day or for a `window`."""

    def __init__(self, window: float | None = None) -> None:
        self.window = window
        self._slice = SLICE if window is None else min(window / FEWEST_SLICES, SLICE)
        self._most = math.ceil((window or LONGEST) / self._slice - 1e-9)
        self._means, self._total = array('d'), 0.0
        self._brief: deque[Peak] = deque(maxlen=self._most)
        self._lasting: deque[Peak] = deque(maxlen=self._most)
        self._seconds = self._joules = self._high = 0.0  # of the open slice
        self._plateau: Peak = (0.0, 0.0)  # and its highest lasting peak
        self._level = self._held = 0.0  # the watts that the load is near, and for how long
        self.slices = 0  # that have ever been closed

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
            if watts > self._high:
                self._high = watts
            if self._held >= LASTING and self._level >= self._plateau[0]:
                self._plateau = self._level, self._held
            if part == room:
                self._close_slice()
            seconds -= part

    def correct(self, joules: float) -> None:
        """Count energy that was reported late. It was no peak."""
        self._joules += joules

    def _close_slice(self) -> None:
        self._means.append(self._joules / self._slice)
        self._brief.append((self._high, BRIEF))
        self._lasting.append(self._plateau)
        self._total += self._means[-1]
        self._seconds = self._joules = self._high = 0.0
        self._plateau = 0.0, 0.0
        self.slices += 1
        if len(self._means) > self._most:
            self._total -= self._means.pop(0)

    @property
    def mean(self) -> float | None:
        """The mean watts, or None until there has been a load."""
        seconds = len(self._means) * self._slice + self._seconds
        joules = self._total * self._slice + self._joules
        if self.window and seconds > self.window:
            joules -= self._means[0] * (seconds - self.window)
            seconds = self.window
        if seconds < 1e-3:
            return None
        return joules / seconds if abs(joules) > 1e-6 * seconds else 0.0

    def held(self) -> float:
        """Return the watts that each of the last few slices has reached."""
        return min(self._means[-HELD:]) if len(self._means) >= HELD else -math.inf

    def heaviest(self, joules: float) -> float:
        """Return the highest mean of a stretch that is still going on, or that took `joules`."""
        sums = list(accumulate(self._means, initial=0.0))
        count, needed = len(self._means), joules / self._slice
        found = [(sums[-1] - sums[i]) / (count - i) for i in range(count - STRETCH + 1)]
        first = 0
        for end in range(1, count + 1):
            while first + 1 < end and sums[end] - sums[first + 1] >= needed:
                first += 1
            if sums[end] - sums[first] >= needed:
                found.append((sums[end] - sums[first]) / (end - first))
        return max(found, default=-math.inf)

    def peaks(self) -> list[Peak]:
        """Return the highest loads that came in two slices, as a start-up may not come again."""
        return [nlargest(2, each)[1] for each in (self._brief, self._lasting) if len(each) > 1]
