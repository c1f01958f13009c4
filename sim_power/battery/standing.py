"""Where a pack cuts off under its robot's standing load, and what is wrong with that."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from sim_power.battery import cutoffs
from sim_power.battery.settings import BatterySettings, make_battery, mode_of

LONGEST_RUN = 1e9  # seconds
MOST_RESERVE = 0.5  # a cut-off with more charge left means that the pack does not suit the load


class Standing(NamedTuple):
    seconds: float
    cutoff: str | None = None  # None if the load never ends in one
    percentage: float | None = None  # left at the cut-off
    warnings: tuple[str, ...] = ()


@functools.lru_cache(maxsize=16)  # a fleet's packs are mostly alike
def stand(settings: BatterySettings, watts: float) -> Standing:
    """Run a pack from its initial state to its cut-off under a steady load."""
    pack = make_battery(settings)
    seconds, start = pack.time_remaining(watts), pack.state.copy()
    if math.isinf(seconds):
        return Standing(seconds)
    pack.advance(0.0, watts)
    # The forecast is rough, and may end at a dip in the voltage that the pack just gets through.
    for longest in (2.0 * seconds + 1.0, LONGEST_RUN):
        if not pack.cutoff:
            pack.advance(longest, watts)
    if not pack.cutoff:
        return Standing(seconds)
    amps = pack.as_it_tripped()[1]
    cool, warm = sorted((start.cell_temperature, pack.state.cell_temperature))
    fitted = mode_of(settings).fitted_range()
    strays = fitted.warnings((pack.percentage, start.percentage), (amps, amps), (cool, warm))
    warnings = [*_unannounced(settings, pack.cutoff, pack.percentage), *strays.values()]
    told = tuple(f'at its standing load of {watts:.4g} W {text}' for text in warnings)
    return Standing(seconds, pack.cutoff, pack.percentage, told)


def _unannounced(s: BatterySettings, cutoff: str, percentage: float) -> list[str]:
    """Warn of a cut-off that comes before the levels that should announce it."""
    levels = {'LOW': s.low_percentage, 'CRITICAL': s.critical_percentage}
    missed = [level for level, threshold in levels.items() if 0.0 < threshold < percentage]
    if not missed:
        return []
    names = ' and '.join(f'{level.lower()}_percentage' for level in missed)
    fix = f'raise {names} above {percentage:.3g}'
    if cutoff != cutoffs.CUTOFF_VOLTAGE or percentage > MOST_RESERVE:
        fix = "lower the load, or check the pack's size and limits"
    return [
        f'it cuts off at {percentage:.1%} ({cutoff}), before ~/level reports '
        f'{" or ".join(missed)}; {fix}'
    ]
