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
    """Find single rows whose time does not fit among their neighbours'."""
    found = np.zeros(len(time), bool)
    if len(time) > 3:
        before, own, after = time[:-2], time[1:-1], time[2:]
        found[1:-1] = (before <= after) & ((own < before) | (own > after))
        found[[0, -1]] = (gaps(time) | (np.diff(time) < 0))[[0, -1]]
    return found


def runs(readings: Series, restarts: Sequence[float]) -> list[slice]:
    """Split the rows where the clock goes back or the vehicle reboots."""
    is_new = np.diff(np.searchsorted(restarts, readings.offset)) > 0
    starts = np.flatnonzero(is_new | (np.diff(readings.time) < 0)) + 1
    return [slice(*ends) for ends in pairwise((0, *starts.tolist(), len(readings)))]


def during(series: Series, run: Series, start: float) -> Series:
    """Return the rows after the offset `start` that are on the run's clock, in order of time."""
    following = run.offset.searchsorted(series.offset)
    latest = run.time[np.minimum(following, len(run) - 1)] + SKEW
    is_next_run = (following == len(run)) & (series.time < run.time[-1] - SKEW)
    series = series.where((series.offset > start) & (series.time <= latest) & ~is_next_run)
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
