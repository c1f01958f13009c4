"""Piecewise-linear functions of the state of charge."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Curve:
    """Straight lines between points with rising `xs`, held level beyond both ends."""

    xs: tuple[float, ...]
    ys: tuple[float, ...]

    @classmethod
    def level(cls, value: float) -> Curve:
        return cls((0.0, 1.0), (value, value))

    def __call__(self, x: float) -> float:
        xs, ys = self.xs, self.ys
        i = bisect_right(xs, x)
        if i == 0:
            return ys[0]
        if i == len(xs):
            return ys[-1]
        return ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1])

    def scaled(self, factor: float) -> Curve:
        return Curve(self.xs, tuple(y * factor for y in self.ys))

    def integral(self, start: float, end: float) -> float:
        """Return the exact area from `start` up to `end`."""
        points = [start, *(x for x in self.xs if start < x < end), end]
        return sum((b - a) * self((a + b) / 2) for a, b in pairwise(points))
