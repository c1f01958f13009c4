"""One run of a vehicle's clock, and the other series at a battery's rows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sim_power.logs.flight.series import Series
from sim_power.logs.profile import Floats, Switches

SKEW = 2.0  # seconds by which messages may be written out of order
LONGEST_BRIDGE = 5.0  # seconds between readings of motion
GAP_STEPS, GAP_SECONDS = 10.0, 3.0  # a gap is longer than both


def gaps(time: Floats) -> Switches:
    """Tell for each step whether rows are missing in it."""
    steps = np.diff(time)
    return steps > max(GAP_STEPS * float(np.median(np.abs(steps))), GAP_SECONDS)


def strays(time: Floats) -> Switches:
    """Find single rows that are out of order, and a first or last row that is far from the rest."""
    found = _out_of_order(time)
    if len(time) > 3:
        found[[0, -1]] |= gaps(time)[[0, -1]]
    return found


def _out_of_order(time: Floats) -> Switches:
    found = np.zeros(len(time), bool)
    if len(time) > 3:
        before, own, after = time[:-2], time[1:-1], time[2:]
        found[1:-1] = (before <= after) & ((own < before) | (own > after))
        found[[0, -1]] = time[1] < time[0], time[-1] < time[-2]
    return found


def runs(readings: Series, restarts: Sequence[float]) -> list[slice]:
    """Split the rows where the clock goes back or the vehicle reboots."""
    is_new = np.diff(np.searchsorted(restarts, readings.offset)) > 0
    is_new |= np.diff(readings.time < -SKEW)  # telemetry from before the clock's own start
    starts = np.flatnonzero(is_new | (np.diff(readings.time) < 0)) + 1
    return [slice(*ends) for ends in pairwise((0, *starts.tolist(), len(readings)))]


def during(series: Series, readings: Series, run: slice, restarts: Sequence[float]) -> Series:
    """Return the rows that are on the clock of one run of `readings`, in order of time."""
    first, last = readings.offset[[run.start, run.stop - 1]]
    start = readings.offset[run.start - 1] if run.start else 0.0
    stop = last if run.stop < len(readings) else np.inf
    # Another boot may have logged motion and no current, as on a bench with power from USB.
    start = max([start, *(offset for offset in restarts if offset <= first)])
    stop = min([stop, *(offset for offset in restarts if offset > last)])
    series = series.where((start <= series.offset) & (series.offset < stop))
    series = series.where(~_out_of_order(series.time))
    back = np.flatnonzero(np.diff(series.time) < -SKEW)
    head = back[series.offset[back] < first].max(initial=-1) + 1
    tail = back[series.offset[back + 1] > last].min(initial=len(series)) + 1
    series = series.where(slice(head, tail))
    return series.where(series.time >= np.maximum.accumulate(series.time))


def sampled(series: Series, values: Floats, time: Floats) -> Floats:
    """Interpolate at `time`, with NaN where the series has no readings close by."""
    if len(series) < 2:
        return np.full(len(time), np.nan)
    step = float(np.median(np.diff(series.time)))
    bridge = min(max(4 * step, 1.0), LONGEST_BRIDGE)
    before = np.maximum(series.time.searchsorted(time, 'right') - 1, 0)
    after = np.minimum(series.time.searchsorted(time), len(series) - 1)
    ends = series.time[before], series.time[after]
    span = np.maximum(ends[1], time) - np.minimum(ends[0], time)
    return np.where(span <= bridge, np.interp(time, series.time, values), np.nan)


def held(series: Series, values: Floats, time: Floats) -> Floats:
    """Return the latest value at `time`, or the first one before that."""
    return values[np.maximum(series.time.searchsorted(time, 'right') - 1, 0)]
