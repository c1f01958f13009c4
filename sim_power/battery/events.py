"""Finding the moment within a step at which something happens to a battery."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sim_power.battery.model import Battery

RESOLUTION = 1e-6  # seconds


def carry_until(
    battery: Battery[Any, Any],
    dt: float,
    carry: Callable[[float], float],
    has_happened: Callable[[], bool],
) -> float:
    """Carry for `dt` or until just after an event, and return the seconds that passed.

    `carry` takes seconds and returns those that passed. It must change nothing but the battery.
    """
    before, passed = battery.snapshot(), carry(dt)
    if not has_happened():
        return passed
    # The event lies between `before`, at `done` seconds, and `after`, at `end`.
    done, end, after = 0.0, passed, battery.snapshot()
    battery.restore(before)
    while end - done > max(RESOLUTION, 1e-15 * dt):
        before, stride = battery.snapshot(), (end - done) / 2.0
        passed = carry(stride)
        if has_happened() or passed < stride:
            end, after = done + passed, battery.snapshot()
            battery.restore(before)
        else:
            done += stride
    battery.restore(after)
    return end
