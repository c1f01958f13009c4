"""The seconds to cut-off, if a bus's load goes on as it has. docs/nodes.md has the rule."""

from __future__ import annotations

import math

from sim_power.system.bus import PowerBus
from sim_power.system.load_memory import ALIKE, LoadMemory

MOVED = 0.005  # of the capacity
HEAVY = 1.9  # times the mean, by which the estimate may be too long for a load that was seen


class TimeRemaining:
    """With a `window`, it goes by the plain mean and the peaks of that many seconds."""

    def __init__(self, bus: PowerBus, window: float | None) -> None:
        self._bus, self.loads = bus, LoadMemory(window)
        # What takes a search or a second forecast is kept until a slice ends or the charge moves.
        self._slices, self._percentage = -1, math.inf
        self._least = -math.inf  # watts
        self._share: float | None = None  # of the time, for which the pack can carry the peaks

    def remember(self, seconds: float) -> None:
        """Take note that the pack has carried the bus's present load."""
        self.loads.add(seconds, self._bus.demand)

    @property
    def recent_watts(self) -> float:
        """The load that is expected, with no source and nothing shed."""
        loads, battery = self.loads, self._bus.battery
        if (mean := loads.mean) is None:
            return self._bus.demand
        if loads.slices != self._slices or abs(battery.percentage - self._percentage) > MOVED:
            self._slices, self._percentage, self._share = loads.slices, battery.percentage, None
            if not loads.window:
                joules = 3600.0 * battery.energy_wh / battery.spec.time_scale
                heaviest = loads.heaviest(joules)
                self._least = max(loads.held(), heaviest if heaviest > HEAVY * mean else -math.inf)
        return max(mean, self._least)

    @property
    def seconds(self) -> float:
        return self._bus.time_remaining(self.recent_watts, self._lasts)

    def _lasts(self, watts: float) -> float:
        battery = self._bus.battery
        seconds = battery.time_remaining(watts)
        if not seconds and 0.0 < (present := sum(self._bus.watts.values())) < watts:
            return battery.time_remaining(present)  # it carries on, as long as the load stays low
        if not (0.0 < seconds < math.inf and watts == self.recent_watts):
            return seconds
        if self._share is None:
            peaks = [peak for peak in self.loads.peaks() if ALIKE * peak[0] > watts]
            self._share = battery.time_remaining(watts, peaks) / seconds if peaks else 1.0
        return min(self._share, 1.0) * seconds
