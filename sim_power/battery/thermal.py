"""The pack as one lump of heat capacity, cooled by its surroundings."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Thermal:
    heat_capacity: float  # J/K
    dissipation: float  # W/K

    def after(self, dt: float, temperature: float, heat: float, ambient: float) -> float:
        """Return the temperature after `dt` of steady `heat` watts: exact for any `dt`."""
        if not self.dissipation:
            return temperature + heat * dt / self.heat_capacity
        gap = ambient + heat / self.dissipation - temperature
        return temperature - gap * math.expm1(-dt * self.dissipation / self.heat_capacity)
