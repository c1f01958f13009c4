"""How a battery fares under loads that never change: its run time, and its time on a dock."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from sim_power.battery import cutoffs
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.notices import Notice
from sim_power.devices.switch_rule import SwitchRule
from sim_power.system.bus import PowerBus
from sim_power.system.summary import extrapolations

LONGEST_RUN = 1e9  # seconds
LONGEST_CHARGE = 1e6
MOST_MOVES = 500  # of switches
MOST_RESERVE = 0.5  # a cut-off with more charge left means that the pack does not suit the load

Loads = tuple[tuple[float, SwitchRule | None], ...]  # the watts of each, and its rule


class RunDown(NamedTuple):
    seconds: float
    cutoff: str | None = None  # None if the load never ends in one
    percentage: float | None = None  # left at the cut-off
    notices: tuple[Notice, ...] = ()


def loaded_bus(settings: StoreSettings, loads: Loads) -> PowerBus:
    bus = PowerBus(settings)
    for index, (watts, rule) in enumerate(loads):
        bus.ask(str(index), watts)
        bus.connect(str(index), rule)
    return bus


@functools.lru_cache(maxsize=16)  # a fleet's packs are mostly alike
def run_down(settings: StoreSettings, loads: Loads) -> RunDown:
    """Run a battery from its initial state to its cut-off."""
    bus = loaded_bus(settings, loads)
    battery, seconds = bus.battery, bus.time_remaining()
    if math.isinf(seconds):
        return RunDown(seconds)
    bus.advance(0.0)
    # The forecast is rough, and may end at a dip in the voltage that the pack just gets through.
    for longest in (2.0 * seconds + 1.0, LONGEST_RUN):
        for _ in range(MOST_MOVES):
            if not battery.cutoff and bus.time < longest:
                bus.advance(longest - bus.time)
    if not battery.cutoff:
        return RunDown(seconds)
    if bus.switches or battery.packs:  # their forecasts are rougher still
        seconds = bus.time
    tripped = [
        Notice(
            'pack_tripped',
            name,
            f'its pack {name} cuts off ({pack.cutoff}) with {pack.percentage:.0%} left',
            'check its limits, and in parallel that the packs start at like voltages',
        )
        for name, pack in battery.packs.items()
        if pack.cutoff in cutoffs.TRIPS
    ]
    found = tripped or _unannounced(settings, battery.cutoff, battery.percentage)
    opening = f'at its standing load of {bus.demand:.4g} W'
    notices = (
        Notice(each.code, each.subject, f'{opening} {each.text}', each.fix)
        for each in (*found, *extrapolations(bus))
    )
    return RunDown(seconds, battery.cutoff, battery.percentage, tuple(notices))


def _unannounced(s: StoreSettings, cutoff: str, percentage: float) -> list[Notice]:
    """Warn of a cut-off that comes before the levels that should announce it."""
    levels = {'LOW': s.low_percentage, 'CRITICAL': s.critical_percentage}
    missed = [level for level, threshold in levels.items() if 0.0 < threshold < percentage]
    if not missed or cutoff == cutoffs.ABSENT:
        return []
    names = ' and '.join(f'{level.lower()}_percentage' for level in missed)
    fix = f'raise {names} above {percentage:.3g}'
    if cutoff != cutoffs.CUTOFF_VOLTAGE or percentage > MOST_RESERVE:
        fix = "lower the load, or check the pack's size and limits"
    text = (
        f'it cuts off at {percentage:.1%} ({cutoff}), before ~/level reports {" or ".join(missed)}'
    )
    return [Notice('cutoff_before_level', '', text, fix)]


@functools.lru_cache(maxsize=16)
def charge_up(settings: StoreSettings) -> tuple[float, float, float]:
    """Charge a battery with no load. Return the first amps, the seconds and the last charge."""
    bus = PowerBus(settings)
    bus.dock(True)
    bus.step(0.0)
    battery, amps = bus.battery, bus.battery.current

    def goes_on() -> bool:
        is_cooling = battery.cutoff and not (battery.accepts_charge or battery.state.at_limit)
        return battery.current > 0.0 or bool(amps > 0.0 and is_cooling)

    while goes_on() and bus.time < LONGEST_CHARGE:
        bus.step(bus.time + max(0.1, bus.time / 500.0))
    return amps, math.inf if goes_on() else bus.time, battery.percentage
