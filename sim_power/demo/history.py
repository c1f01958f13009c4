"""What a plot shows of one battery over a run, in bounded memory."""

from __future__ import annotations

from collections import defaultdict
from itertools import groupby, pairwise
from typing import NamedTuple

from sim_power.ros.watch.span import WatchedSpan

COLUMNS = 1000  # finer than a plot's pixels
MAX_POINTS = 8 * COLUMNS


class Point(NamedTuple):
    time: float
    percentage: float
    voltage: float
    current: float
    packs: dict[str, float]  # their charge
    sources_wh: dict[str, float]  # given so far


class Intervals(list[tuple[float, float]]):
    """The start and end of each time that something was so."""

    is_open = False

    def note(self, time: float, is_so: bool) -> None:
        """Once there are many, a gap that a plot could not show is closed."""
        is_near = len(self) > COLUMNS and time - self[-1][1] < time / COLUMNS
        if self.is_open or is_so:
            self.append((self.pop()[0] if self.is_open or is_near else time, time))
        self.is_open = is_so


class History:
    def __init__(self) -> None:
        self.points: list[Point] = []
        self.docked = Intervals()
        self.waits: dict[str, Intervals] = defaultdict(Intervals)  # by dock
        self.shed: dict[str, Intervals] = defaultdict(Intervals)  # by consumer

    def note(self, span: WatchedSpan) -> None:
        """Add the latest entry of a span, and its lowest charge if that fell between two."""
        now, time, (when, lowest) = span.last.snapshot, span.duration, span.lowest
        packs = {name: pack.percentage for name, pack in now.packs.items()}
        given = span.last.summary.get('sources_wh', {})
        if self.points and (last := self.points[-1]).time < when < time:
            self.add(Point(when, lowest, last.voltage, last.current, {}, {}))
        self.add(Point(time, now.percentage, now.voltage_v, now.current_a, packs, given))
        for name in dict.fromkeys((*self.shed, *now.shed)):
            self.shed[name].note(time, name in now.shed)

    def note_dock(self, time: float, dock: str | None, is_served: bool) -> None:
        self.docked.note(time, bool(dock) and is_served)
        for name in {*self.waits, dock} if dock else self.waits:
            self.waits[name].note(time, name == dock and not is_served)

    def add(self, point: Point) -> None:
        points = self.points
        points.append(point)
        if len(points) > MAX_POINTS:  # keep the ends, and what shows of each column
            width = (point.time - points[0].time) / COLUMNS or 1.0
            kept = {0, len(points) - 1}
            for _, group in groupby(range(len(points)), lambda i: points[i].time // width):
                column = list(group)
                for pick in (min, max):
                    kept.add(pick(column, key=lambda i: points[i].percentage))
                    kept.add(pick(column, key=lambda i: points[i].current))
            self.points = [points[i] for i in sorted(kept)]

    @property
    def queued(self) -> list[tuple[float, float]]:
        return [wait for waits in self.waits.values() for wait in waits]

    def source_watts(self, name: str) -> list[tuple[float, float]]:
        """Return a source's mean watts up to each time."""
        given = {p.time: p.sources_wh[name] for p in self.points if name in p.sources_wh}
        return [(t1, 3600.0 * (given[t1] - given[t0]) / (t1 - t0)) for t0, t1 in pairwise(given)]

    @property
    def stranded_at(self) -> float | None:
        """When it ran flat with no dock to wait at."""
        is_at_dock = any(each.is_open for each in (self.docked, *self.waits.values()))
        if self.points[-1].percentage > 0.0 or is_at_dock:
            return None
        charged = [i for i, point in enumerate(self.points) if point.percentage > 0.0]
        return self.points[charged[-1] + 1 if charged else 0].time
