"""What a log's own counters of ampere-hours say about its current."""

from __future__ import annotations

import numpy as np

from sim_power.logs.checks import do_rows_matter
from sim_power.logs.profile import Floats
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.vocabulary import CHARGED, COUNTER, COUNTERS, DISCHARGED, PERCENTAGE

TOLERANCE = 1.25  # the factor within which a counter and a current agree
MISSED = 0.05  # the share by which a counter of the charge drawn may be above the current's
FEWEST_COUNTS = 8  # of a counter's smallest step, for its rounding not to matter


def counted(values: Floats) -> Floats:
    """Return what a counter adds at each row. A cycler starts it again at a step or a cycle."""
    known = np.flatnonzero(~np.isnan(values))
    sizes, added = np.abs(values[known]), np.zeros(len(values))
    restarts = sizes[1:] < 0.5 * sizes[:-1]
    added[known[1:]] = np.where(restarts, sizes[1:], np.abs(np.diff(values[known])))
    return added


def rows_by_counter(rows: Rows, time: Floats, amps: Floats) -> tuple[str, Series] | None:
    """Return 'start' or 'end' and the counter that shows which a row is, where that matters."""
    counters = [s for s in rows.of(DISCHARGED, CHARGED) or rows.of(COUNTER) if s.column.unit]
    gauge, hours = rows.one(PERCENTAGE), np.diff(time) / 3600.0
    if not (counters or gauge) or not do_rows_matter(amps, hours):
        return None
    by_start, by_end = np.abs(amps[:-1]) * hours, np.abs(amps[1:]) * hours
    added = np.sum([counted(s.values)[1:] * s.column.factor for s in counters], axis=0)
    if gauge and not counters:  # it has no unit, so only each row's share of the whole tells
        counters, added = [gauge], np.abs(np.nan_to_num(np.diff(gauge.values)))
        by_start, by_end = (each * added.sum() / (each.sum() or 1) for each in (by_start, by_end))
    off = {'start': np.abs(added - by_start).sum(), 'end': np.abs(added - by_end).sum()}
    shown = min(off, key=off.__getitem__)
    is_clear = abs(off['start'] - off['end']) > 0.5 * np.abs(by_start - by_end).sum()
    return (shown, counters[0]) if is_clear and off[shown] < 0.2 * added.sum() else None


class Tally:
    """The ampere-hours by each counter that states its unit, beside the integral of the current.

    The current and the time are as they are written, so the two differ by their units' factor.
    """

    def __init__(self, rows: Rows, time: Floats, current: Floats) -> None:
        self.totals: dict[Series, float] = {}
        for counter in rows.of(*COUNTERS):
            added = counted(counter.values)
            is_fine = added.any() and added.sum() >= FEWEST_COUNTS * added[added > 0].min()
            if counter.column.unit and is_fine:
                self.totals[counter] = float(added.sum()) * counter.column.factor
        # A gauge's estimate jitters, so only its change from end to end counts.
        self._nets = [
            float(np.ptp(each.values[~np.isnan(each.values)])) * each.column.factor
            for each in self.totals
        ]
        self._ranges: list[tuple[float, float]] = []
        if self.totals:
            hours = np.diff(time) / 3600.0
            # A counter may count one direction or both, and a row may start or end its current.
            for flow in (np.abs(current), current.clip(min=0), -current.clip(max=0)):
                low, high = sorted((float(flow[:-1] @ hours), float(flow[1:] @ hours)))
                self._ranges.append((low, high))

    @property
    def largest(self) -> Series:
        return max(self.totals, key=self.totals.__getitem__)

    def agrees(self, coulombs: float) -> bool:
        """Tell whether any counter agrees, if the current's unit times the time's is this."""
        return any(
            low / TOLERANCE <= total / coulombs <= high * TOLERANCE
            for total in (*self.totals.values(), *self._nets)
            for low, high in self._ranges
        )

    def has_drawn_more(self, coulombs: float) -> bool:
        """Tell whether readings that are too sparse have missed some of the charge drawn."""
        for counter in self.totals:
            if counter.column.quantity == DISCHARGED:
                added = counted(counter.values)
                drawn = np.nanmax(counter.values) - np.nanmin(counter.values)
                least = (drawn - added[added > 0].min()) * counter.column.factor
                return bool(least > (1.0 + MISSED) * self._ranges[0][1] * coulombs)
        return False

    def passed(self, coulombs: float) -> float:
        """Return the ampere-hours that the current passes in both directions."""
        return sum(self._ranges[0]) / 2.0 * coulombs
