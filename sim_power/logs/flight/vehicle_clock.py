"""A vehicle's own time for telemetry, whose battery messages have only the time of their arrival.

The two differ when a radio delivers in bursts, and when a simulation runs fast or slow.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sim_power.logs.flight.series import NOTHING, Series

LATE = 2.0  # seconds by which a stamp may be behind another without a reboot


class VehicleClock:
    def __init__(self, stamped: Sequence[Series]) -> None:
        # One kind of message sets the clock: another may carry a sample's time, or none.
        stamps = max(NOTHING, *stamped, key=lambda s: np.count_nonzero(np.diff(s['time_boot_ms'])))
        boot = stamps['time_boot_ms'] / 1000
        waited, step = np.diff(stamps.time), np.diff(boot)
        # A vehicle that has been up for less time than it was silent has rebooted too.
        is_reboot = (step < -LATE) | ((boot[1:] < waited) & (step < waited - LATE))
        starts = np.flatnonzero(is_reboot) + 1
        self.restarts: list[float] = stamps.offset[starts].tolist()
        self._stamps, self._starts = stamps, starts
        self._boot = np.concatenate([np.maximum.accumulate(run) for run in np.split(boot, starts)])

    def placed(self, series: Series) -> Series:
        """Return a series on this clock, less the rows that could be either side of a reboot."""
        if not self._stamps or not series:
            return series
        arrivals, boot = self._stamps.time, self._boot
        following = self._stamps.offset.searchsorted(series.offset, 'right')
        before, after = np.maximum(following - 1, 0), np.minimum(following, len(boot) - 1)
        since = series.time - arrivals[before]
        share = np.nan_to_num(since / (arrivals[after] - arrivals[before])).clip(0.0, 1.0)
        time = boot[before] + np.where(before == after, since, share * (boot[after] - boot[before]))
        is_sure = ~np.isin(following, self._starts)
        return Series(series.offset, time, series.columns).where(is_sure)
