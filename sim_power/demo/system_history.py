"""What happened to a robot's packs, sources and shed consumers over a run that was watched."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from sim_power.system.logbook import Entry

MOST_POINTS = 2000

Points = list[tuple[float, float]]  # each a time and a value


class SystemHistory:
    def __init__(self) -> None:
        self.packs: dict[str, Points] = defaultdict(list)  # their charge
        self.shed: dict[str, Points] = defaultdict(list)  # the start and end of each time off
        self._given: dict[str, Points] = defaultdict(list)  # joules, by source
        self._is_shed: set[str] = set()

    def note(self, time: float, entry: Entry) -> None:
        for name, pack in entry.extras.packs.items():
            _add(self.packs[name], time, pack.percentage)
        for name in entry.extras.sources:
            _add(self._given[name], time, -entry.joules.get(name, 0.0))
        now = {name for name, shed in entry.extras.shed.items() if shed.is_shed}
        for name in now | self._is_shed:
            spans = self.shed[name]
            goes_on = name in self._is_shed or len(spans) >= MOST_POINTS
            spans.append((spans.pop()[0] if goes_on else time, time))
        self._is_shed = now

    @property
    def sources(self) -> dict[str, Points]:
        """Each one's mean watts up to each time."""
        return {
            name: [(t1, (j1 - j0) / (t1 - t0)) for (t0, j0), (t1, j1) in pairwise(points)]
            for name, points in self._given.items()
        }


def _add(points: Points, time: float, value: float) -> None:
    """Keep the points evenly spread, and few enough that a run of any length fits in memory."""
    if points and time <= points[-1][0]:
        return
    if len(points) > 1 and points[-1][0] - points[-2][0] < time / MOST_POINTS:
        points.pop()
    points.append((time, value))
    if len(points) > 2 * MOST_POINTS:
        del points[1:-1:2]
