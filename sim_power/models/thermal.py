"""The pack as one lump of heat capacity, cooled by its surroundings."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Thermal:
    heat_capacity: float  # J/K
    dissipation: float  # W/K

    def rate(self, temperature: float, heat: float, ambient: float) -> float:
        """Return the warming in K/s under `heat` watts."""
        return (heat - self.dissipation * (temperature - ambient)) / self.heat_capacity

    def after(self, dt: float, temperature: float, heat: float, ambient: float) -> float:
        """Return the temperature after `dt` of steady heat: exact for any `dt`."""
        decay = self.dissipation / self.heat_capacity
        span = -math.expm1(-decay * dt) / decay if decay else dt
        return temperature + self.rate(temperature, heat, ambient) * span
