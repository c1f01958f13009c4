"""Where a pack cuts off under its robot's standing load, and what is wrong with that."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from sim_power.battery import cutoffs
from sim_power.battery.settings import make_battery, mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.devices.switch_rule import SwitchRule
from sim_power.system.outlook import switched_time
from sim_power.system.switchboard import Switchboard

LONGEST_RUN = 1e9  # seconds
MOST_MOVES = 500  # of switches
MOST_RESERVE = 0.5  # a cut-off with more charge left means that the pack does not suit the load


class Standing(NamedTuple):
    seconds: float
    cutoff: str | None = None  # None if the load never ends in one
    percentage: float | None = None  # left at the cut-off
    notices: tuple[str, ...] = ()


@functools.lru_cache(maxsize=16)  # a fleet's packs are mostly alike
def stand(
    settings: StoreSettings, watts: float, switched: tuple[tuple[SwitchRule, float], ...] = ()
) -> Standing:
    """Run a pack from its initial state to its cut-off under a steady load, and `switched` ones."""
    pack, board = make_battery(settings), Switchboard()
    for index, (terms, asked) in enumerate(switched):
        board.connect(str(index), terms)
        board.switches[str(index)].asked = asked
    total = watts + sum(asked for terms, asked in switched if not terms.is_source)
    seconds, start = pack.time_remaining(total), pack.state.copy()
    if switched:
        seconds = switched_time(pack, board.switches.values(), total, pack.time_remaining)
    if math.isinf(seconds):
        return Standing(seconds)
    elapsed = board.advance(pack, 0.0, watts)
    # The forecast is rough, and may end at a dip in the voltage that the pack just gets through.
    for longest in (2.0 * seconds + 1.0, LONGEST_RUN):
        for _ in range(MOST_MOVES):
            if not pack.cutoff and elapsed < longest:
                elapsed += board.advance(pack, longest - elapsed, watts)
    if not pack.cutoff:
        return Standing(seconds)
    if switched or pack.packs:  # their forecasts are rougher still
        seconds = elapsed
    amps = pack.as_it_tripped()[1]
    cool, warm = sorted((start.cell_temperature, pack.state.cell_temperature))
    fitted = mode_of(settings).fitted_range()
    strays = fitted.notices((pack.percentage, start.percentage), (amps, amps), (cool, warm))
    tripped = [
        f'its pack {name} cuts off ({each.cutoff}) with {each.percentage:.0%} left; check its '
        'limits, and in parallel that the packs start at like voltages'
        for name, each in pack.packs.items()
        if each.cutoff in cutoffs.TRIPS
    ]
    notices = [
        *(tripped or _unannounced(settings, pack.cutoff, pack.percentage)),
        *strays,
    ]
    told = tuple(f'at its standing load of {total:.4g} W {text}' for text in notices)
    return Standing(seconds, pack.cutoff, pack.percentage, told)


def _unannounced(s: StoreSettings, cutoff: str, percentage: float) -> list[str]:
    """Warn of a cut-off that comes before the levels that should announce it."""
    levels = {'LOW': s.low_percentage, 'CRITICAL': s.critical_percentage}
    missed = [level for level, threshold in levels.items() if 0.0 < threshold < percentage]
    if not missed or cutoff == cutoffs.ABSENT:
        return []
    names = ' and '.join(f'{level.lower()}_percentage' for level in missed)
    fix = f'raise {names} above {percentage:.3g}'
    if cutoff != cutoffs.CUTOFF_VOLTAGE or percentage > MOST_RESERVE:
        fix = "lower the load, or check the pack's size and limits"
    return [
        f'it cuts off at {percentage:.1%} ({cutoff}), before ~/level reports '
        f'{" or ".join(missed)}; {fix}'
    ]
