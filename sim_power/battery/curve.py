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

    def first_reaches(self, y: float) -> float:
        """Return the least x in 0..1 at which a rising curve is `y` or more, or else 1."""
        if self.ys[0] >= y:
            return 0.0
        for (x0, y0), (x1, y1) in pairwise(zip(self.xs, self.ys, strict=True)):
            if y1 >= y:
                return x0 + (x1 - x0) * (y - y0) / (y1 - y0)
        return 1.0

    def integral(self, start: float, end: float) -> float:
        """Return the exact area from `start` up to `end`."""
        points = [start, *(x for x in self.xs if start < x < end), end]
        return sum((b - a) * self((a + b) / 2) for a, b in pairwise(points))
