"""The voltage at which packs in parallel give some power between them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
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


def _spans(branches: Sequence[Branch]) -> Iterator[tuple[float, float, tuple[float, float] | None]]:
    """Yield each span of voltages in which the same branches conduct, from the top down.

    With its ends come the emf and the resistance of those branches as one, if there are any.
    """
    corners = sorted({b.emf for b in branches if b.gives != b.takes}, reverse=True)
    for high, low in pairwise([math.inf, *corners, 0.0]):
        if active := [b for b in branches if (b.gives if b.emf >= high else b.takes)]:
            resistance = 1.0 / sum(1.0 / b.resistance for b in active)
            yield high, low, (resistance * sum(b.emf / b.resistance for b in active), resistance)
        else:
            yield high, low, None


def node_voltage(branches: Sequence[Branch], watts: float, amps: float) -> float | None:
    """Return the highest such voltage: infinite if none takes what is pushed, None if too weak."""
    for high, low, source in _spans(branches):
        if source is None:
            if watts + amps * low < 0.0:
                return high
        elif (current := current_for_power(*source, watts, amps)) is not None:
            volts = source[0] - current * source[1]
            if low * (1.0 - ROUNDING) <= volts <= high * (1.0 + ROUNDING):
                return volts
    return None


def most_power(branches: Sequence[Branch], lowest: float) -> float:
    """Return the most watts that they give at any voltage over `lowest`."""
    most = 0.0
    for high, low, source in _spans(branches):
        if source and high >= lowest:
            emf, resistance = source
            volts = min(max(emf / 2.0, low, lowest), high)
            most = max(most, volts * (emf - volts) / resistance)
    return most
