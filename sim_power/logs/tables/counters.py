"""What a log's own counters of ampere-hours say about its current."""

from __future__ import annotations

import numpy as np

from sim_power.logs.profile import Floats
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.vocabulary import COUNTERS

TOLERANCE = 1.25  # the factor within which a counter and a current agree
FEWEST_COUNTS = 8  # of a counter's smallest step, for its rounding not to matter


def counted(values: Floats) -> Floats:
    """Return what a counter adds at each row. A cycler starts it again at a step or a cycle."""
    known = np.flatnonzero(~np.isnan(values))
    sizes, added = np.abs(values[known]), np.zeros(len(values))
    restarts = sizes[1:] < 0.5 * sizes[:-1]
    added[known[1:]] = np.where(restarts, sizes[1:], np.abs(np.diff(values[known])))
    return added


class Tally:
    """The charge that passed by the counters, beside the integral of the current over the time.

    Both are in the units that they are written in, so they differ by the factor between those.
    """

    def __init__(self, rows: Rows, time: Floats, current: Floats) -> None:
        self.totals: dict[Series, float] = {}
        for counter in rows.of(*COUNTERS):
            added = counted(counter.values)
            if added.any() and added.sum() >= FEWEST_COUNTS * added[added > 0].min():
                self.totals[counter] = float(added.sum())
        self._ranges: list[tuple[float, float]] = []
        if self.totals:
            steps = np.diff(time)
            # A counter may count one direction or both, and a row may start or end its current.
            for flow in (np.abs(current), current.clip(min=0), -current.clip(max=0)):
                low, high = sorted((float(flow[:-1] @ steps), float(flow[1:] @ steps)))
                self._ranges.append((low, high))

    @property
    def with_unit(self) -> list[Series]:
        return [counter for counter in self.totals if counter.column.unit]

    def agrees(self, coulombs: float) -> bool:
        """Tell whether any counter agrees, if one of the current's units times time's is this."""
        for counter in self.with_unit or self.totals:
            for low, high in self._ranges:
                total = self.ampere_hours(counter) * 3600.0 / coulombs
                if low / TOLERANCE <= total <= high * TOLERANCE:
                    return True
        return False

    def ampere_hours(self, counter: Series) -> float:
        return self.totals[counter] * counter.column.factor

    def passed(self, coulombs: float) -> float:
        """Return the ampere-hours that the current passes in both directions."""
        return sum(self._ranges[0]) / 2.0 * coulombs / 3600.0
