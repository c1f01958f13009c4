"""The seconds to cut-off, if a bus's load goes on as it has."""

from __future__ import annotations

import math

from sim_power.system.bus import PowerBus
from sim_power.system.load_memory import LoadMemory, Peak

MOVED = 0.005  # of the capacity


class TimeRemaining:
    """It goes by the last `window` seconds, or with None back to the load's last lasting change."""

    def __init__(self, bus: PowerBus, window: float | None) -> None:
        self._bus, self.loads = bus, LoadMemory(window)
        # A peak takes a second forecast, which is kept until the peak or the charge moves.
        self._peak: Peak | None = None
        self._percentage = math.inf
        self._share = 1.0  # of the mean load's time, for which the pack can carry the peak

    def remember(self, seconds: float) -> None:
        """Take note that the pack has carried the bus's present load."""
        self.loads.add(seconds, self._bus.demand)

    @property
    def recent_watts(self) -> float:
        """The mean load while the pack has been carrying it, with no source and nothing shed."""
        mean = self.loads.mean
        return self._bus.demand if mean is None else mean

    @property
    def seconds(self) -> float:
        return self._bus.time_remaining(self.recent_watts, self._lasts)

    def _lasts(self, watts: float) -> float:
        battery = self._bus.battery
        seconds = battery.time_remaining(watts)
        if not seconds and 0.0 < (present := sum(self._bus.watts.values())) < watts:
            return battery.time_remaining(present)  # it carries on, as long as the load stays low
        if not (0.0 < seconds < math.inf and watts == self.recent_watts and self.loads.peak):
            return seconds
        peak = self.loads.peak
        if peak is not self._peak or abs(battery.percentage - self._percentage) > MOVED:
            self._peak, self._percentage = peak, battery.percentage
            self._share = battery.time_remaining(watts, [(peak.watts, peak.seconds)]) / seconds
        # A pack that has become too weak for a peak runs on until the next one comes.
        return min(seconds, max(self._share * seconds, peak.wait))
