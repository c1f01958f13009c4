"""A constant-current, constant-voltage charger."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.battery.curve import Curve

VOLTAGE_ROUNDING = 1e-9
# The most charge that the end of a taper may skip. With more to go, a small current means a cold
# or worn pack, and not a full one.
LARGEST_SKIP = 0.019
EARLIEST_FULL = 0.8  # however flat the top of the voltage curve is
# At its full current, a series resistance is taken to drop at least this share of its voltage.
LEAST_DROP = 1e-7


@dataclass(frozen=True)
class Charger:
    max_current: float
    voltage: float
    termination_current: float
    drop: float = 0.0  # of its voltage, which the circuit does not see

    def current(self, emf: float, resistance: float) -> float:
        """Return the amps pushed into a source of `emf` volts behind `resistance`."""
        headroom = self.voltage - self.drop - emf
        drop = self.max_current * resistance if resistance else 0.0  # the current may be infinite
        if drop <= headroom + VOLTAGE_ROUNDING:
            return self.max_current
        return headroom / resistance if headroom > 0 else 0.0

    def has_finished(self, current: float) -> bool:
        """Tell whether the taper is over. A small charger is not done just for being small."""
        return current < self.max_current and current <= self.termination_current

    def fills(self, full_voltage: float) -> bool:
        return self.voltage - self.drop >= full_voltage - VOLTAGE_ROUNDING

    def earliest_end(self, ocv: Curve) -> float:
        """Return the charge under which it goes on, however small the current."""
        if not self.fills(ocv(1.0)):
            return 0.0
        # No current flows along a level top that is at the charger's own voltage.
        top = ocv.first_reaches(self.voltage - self.drop - VOLTAGE_ROUNDING)
        return max(top - LARGEST_SKIP, EARLIEST_FULL)

    @property
    def least_resistance(self) -> float:
        """A series resistance too small to matter, whose drop still tells the current."""
        return LEAST_DROP * self.voltage / self.max_current if self.max_current else 0.0
