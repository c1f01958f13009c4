"""The voltage at which packs in parallel give some power between them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sim_power.battery.cell import current_for_power

ROUNDING = 1e-12  # of the voltage


class Branch(NamedTuple):
    """A source behind a resistance, and switches that each let current through in one direction."""

    emf: float
    resistance: float
    gives: bool
    takes: bool

    def current(self, volts: float) -> float:
        """Return the amps out of it at a terminal voltage."""
        drop = self.emf - volts
        conducts = self.gives if drop > 0.0 else self.takes
        return drop / self.resistance if conducts and abs(drop) > ROUNDING * self.emf else 0.0


def node_voltage(branches: Sequence[Branch], watts: float, amps: float) -> float | None:
    """Return the highest such voltage: infinite if none takes what is pushed, None if too weak."""
    corners = sorted({b.emf for b in branches if b.gives != b.takes}, reverse=True)
    # Between two corners the same branches conduct, and they act as one.
    for high, low in pairwise([math.inf, *corners, 0.0]):
        active = [b for b in branches if (b.gives if b.emf >= high else b.takes)]
        if not active:
            if watts + amps * low < 0.0:
                return high
            continue
        resistance = 1.0 / sum(1.0 / b.resistance for b in active)
        emf = resistance * sum(b.emf / b.resistance for b in active)
        if (current := current_for_power(emf, resistance, watts, amps)) is not None:
            volts = emf - current * resistance
            if low * (1.0 - ROUNDING) <= volts <= high * (1.0 + ROUNDING):
                return volts
    return None
