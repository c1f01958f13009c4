"""The limits at which a pack switches its load off."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sim_power.models import battery as reasons
from sim_power.models.cell import Circuit, current_for_power

FORECAST_POINTS = 25
FORECAST_RESOLUTION = 1e-4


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
            return reasons.BROWNOUT
        if current > self.max_current:
            return reasons.OVER_CURRENT
        if current > 0.0 and voltage <= self.cutoff_voltage:
            return reasons.CUTOFF_VOLTAGE
        if self.min_temperature <= temperature <= self.max_temperature:
            return None
        return self.temperature_fault(temperature, None)

    def temperature_fault(self, temperature: float, cutoff: str | None) -> str | None:
        """Return the temperature limit that is broken, with hysteresis on the one that tripped."""
        hot, cold = reasons.OVER_TEMPERATURE, reasons.UNDER_TEMPERATURE
        if temperature > self.max_temperature - self.hysteresis * (cutoff == hot):
            return hot
        if temperature < self.min_temperature + self.hysteresis * (cutoff == cold):
            return cold
        return None

    def retries(self, cutoff: str | None, off_for: float) -> bool:
        """Tell whether a cut-off may end without a charger. A flat pack's never does."""
        return off_for >= self.retry_delay and cutoff not in (reasons.EMPTY, reasons.CUTOFF_VOLTAGE)

    def usable(
        self, circuit: Circuit, percentage: float, temperature: float, watts: float
    ) -> float:
        """Integrate terminal voltage over the charge that a steady load can still take.

        Times the capacity in Ah, this is the Wh that it gets before a limit stops it.
        """

        def voltage_at(share: float) -> float | None:
            ocv, ohms = circuit.ocv(share), circuit.steady_resistance(share, temperature)
            current = current_for_power(ocv, ohms, watts)
            voltage = ocv - (current or 0.0) * ohms
            return None if self.fault(current, voltage, temperature) else voltage

        total, stride, upper = 0.0, percentage / FORECAST_POINTS, voltage_at(percentage)
        while upper is not None and percentage > 0.0:
            span = min(stride, percentage)
            lower = voltage_at(percentage - span)
            if lower is not None:
                total += span * (upper + lower) / 2.0
                percentage, upper = percentage - span, lower
            elif (stride := stride / 2.0) < FORECAST_RESOLUTION:
                break
        return total
