"""A first-order low-pass filter on a load of watts and amps."""

from __future__ import annotations

import math

SETTLED = 1e-6  # watts or amps

Load = tuple[float, float]


def low_pass(output: Load, target: Load, dt: float, time_constant: float) -> tuple[Load, Load]:
    """Return the output after `dt` of a steady target, and its mean over that time."""
    gone = -math.expm1(-dt / time_constant)
    watts, amps = target

    def short_by(share: float) -> Load:
        return watts - (watts - output[0]) * share, amps - (amps - output[1]) * share

    after = short_by(1.0 - gone)
    if math.dist(after, target) < SETTLED:
        after = target  # or a load that has ended would read DISCHARGING for ever
    return after, short_by(gone * time_constant / dt)
