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
    done, stride, within = 0.0, dt, dt  # the event is `within` so many seconds of `done`
    while True:
        before = battery.snapshot()
        passed = carry(stride)
        if not has_happened():
            if passed < stride or stride == within:
                return dt if passed == dt else done + passed
            done, within = done + stride, within - stride
        elif stride <= max(RESOLUTION, 1e-15 * dt):
            return done + passed
        else:
            battery.restore(before)
            within = stride
        stride = within / 2.0 if within > RESOLUTION else within
