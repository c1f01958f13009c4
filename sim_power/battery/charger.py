"""A constant-current, constant-voltage charger."""

from __future__ import annotations

from dataclasses import dataclass

VOLTAGE_ROUNDING = 1e-9


@dataclass(frozen=True)
class Charger:
    max_current: float
    voltage: float
    termination_current: float
    drop: float = 0.0  # of its voltage, which the circuit does not see

    def current(self, emf: float, resistance: float) -> float:
        """Return the amps pushed into a source of `emf` volts behind `resistance`."""
        headroom = self.voltage - self.drop - emf
        if self.max_current * resistance <= headroom + VOLTAGE_ROUNDING:
            return self.max_current
        return headroom / resistance if headroom > 0 else 0.0

    def has_finished(self, current: float) -> bool:
        """Tell whether the taper is over. A small charger is not done just for being small."""
        return current < self.max_current and current <= self.termination_current

    def fills(self, full_voltage: float) -> bool:
        return self.voltage - self.drop >= full_voltage - VOLTAGE_ROUNDING
