"""The limits at which a pack switches its load off."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sim_power.battery import cutoffs


@dataclass(frozen=True)
class Protection:
    cutoff_voltage: float = 0.0
    max_current: float = math.inf
    min_temperature: float = -math.inf
    max_temperature: float = math.inf
    hysteresis: float = 5.0  # K
    retry_delay: float = math.inf

    def fault(self, current: float | None, voltage: float, temperature: float) -> str | None:
        """Return the limit that is broken. `current` is the discharge; None is a brown-out."""
        if current is None:
            return cutoffs.BROWNOUT
        if current > self.max_current:
            return cutoffs.OVER_CURRENT
        if current > 0.0 and voltage <= self.cutoff_voltage:
            return cutoffs.CUTOFF_VOLTAGE
        if temperature < self.min_temperature or temperature > self.max_temperature:
            return self.temperature_fault(temperature, None)
        return None

    def lowest_voltage(self, emf: float, resistance: float) -> float:
        """Return the terminal voltage under which a source breaks a limit, brown-outs aside."""
        return max(min(self.cutoff_voltage, emf), emf - self.max_current * resistance)

    def max_power(self, emf: float, resistance: float) -> float:
        """Return the most that a source gives within the limits. It peaks at half of its emf."""
        if emf <= self.cutoff_voltage:
            return 0.0
        if not resistance:
            return emf * self.max_current
        amps = min(self.max_current, min(emf - self.cutoff_voltage, 0.5 * emf) / resistance)
        return amps * (emf - amps * resistance)

    def temperature_fault(self, temperature: float, cutoff: str | None) -> str | None:
        """Return the temperature limit that is broken, with hysteresis on the one that tripped."""
        hot, cold = cutoffs.OVER_TEMPERATURE, cutoffs.UNDER_TEMPERATURE
        if temperature > self.max_temperature - (self.hysteresis if cutoff == hot else 0.0):
            return hot
        if temperature < self.min_temperature + (self.hysteresis if cutoff == cold else 0.0):
            return cold
        return None

    def retries(self, cutoff: str | None, off_for: float) -> bool:
        """Tell whether a cut-off may end without a charger. A flat pack's never does."""
        return off_for >= self.retry_delay and cutoff not in (cutoffs.EMPTY, cutoffs.CUTOFF_VOLTAGE)
