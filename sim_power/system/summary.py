"""`Summary`: a run so far, and what to know about it. docs/planning.md describes the keys."""

from __future__ import annotations

import math
from typing import TypedDict

from sim_power.battery.settings import mode_of
from sim_power.core.notices import Notice
from sim_power.core.timing import ROUNDING
from sim_power.system.bus import PowerBus

PROFILE = 'profile'  # what ends a run with no cut-off, and the name of an unnamed load
NEGLIGIBLE = 1e-6  # of the energy that has passed


class ShedSummary(TypedDict):
    seconds: float
    energy_wh: float
    times_s: list[float]


class PackSummary(TypedDict):
    final_percentage: float
    min_percentage: float
    max_current_a: float
    energy_wh: float
    cutoff: str | None


class Summary(TypedDict, total=False):
    ended_by: str
    duration_s: float
    energy_wh: float
    charger_wh: float
    final_percentage: float
    min_percentage: float
    min_voltage_v: float
    max_current_a: float
    max_temperature_c: float
    consumers_wh: dict[str, float]
    # The rest are there only where they apply.
    loads_at_cutoff_w: dict[str, float]
    min_usable_percentage: float
    outages: int
    outage_s: float
    first_outage_s: float
    unserved_wh: float
    turned_away_wh: float
    floor_wh: float
    final_gauge_percentage: float
    sources_wh: dict[str, float]
    fuel_left_wh: dict[str, float]
    shed: dict[str, ShedSummary]
    packs: dict[str, PackSummary]


def summarize(bus: PowerBus, focus: str = '') -> Summary:
    """Sum a bus up. The charge, voltage, current and temperature are the pack `focus`'s, if any."""
    totals, events = bus.battery.energy_totals, bus.events
    shown = bus.battery.packs.get(focus, bus.battery)
    extremes = bus.pack_extremes.get(focus, bus.extremes)
    follows_load = mode_of(bus.settings).follows_load
    consumers = {n: j / 3600.0 for n, j in bus.joules.items() if not bus.is_source(n)}
    sources = {n: 0.0 - j / 3600.0 for n, j in bus.joules.items() if bus.is_source(n)}
    turned_away = totals.turned_away / 3600.0
    if totals.turned_away <= NEGLIGIBLE * (abs(totals.demand) + abs(totals.pack)):
        turned_away = 0.0
    from_sources = max(sum(sources.values()) - turned_away, 0.0)
    has_advanced = extremes.min_voltage < math.inf
    hottest = extremes.max_celsius if has_advanced else shown.temperature
    summary: Summary = {
        'ended_by': events.ended_by or PROFILE,
        'duration_s': bus.time - bus.start,
        'energy_wh': (totals.pack + totals.charger) / 3600.0 + from_sources,
        'charger_wh': totals.charger / 3600.0,
        'final_percentage': shown.percentage,
        'min_percentage': extremes.min_percentage,
        'min_voltage_v': extremes.min_voltage if has_advanced else shown.voltage,
        'max_current_a': 0.0 - extremes.min_current,
        'max_temperature_c': math.nan if math.isnan(shown.temperature) else hottest,
        'consumers_wh': consumers if follows_load else {},
    }
    if events.loads_at_end and follows_load:
        summary['loads_at_cutoff_w'] = dict(events.loads_at_end)
    if not focus and bus.min_usable < extremes.min_percentage - 1e-9:
        summary['min_usable_percentage'] = bus.min_usable
    if (outages := bus.outages).ended:
        going_on = summary['duration_s'] - outages.last if events.ended_by else 0.0
        summary['outages'] = outages.ended + (going_on > 0.0)
        summary['outage_s'] = outages.seconds + going_on
        summary['first_outage_s'] = outages.first
        summary['unserved_wh'] = (totals.unserved + totals.turned_away) / 3600.0
    if turned_away or sources:
        summary['turned_away_wh'] = turned_away
    if totals.floor > 0.0:
        summary['floor_wh'] = totals.floor / 3600.0
    if bus.settings.gauge == 'voltage':
        summary['final_gauge_percentage'] = shown.percentage_by_voltage
    if sources:
        summary['sources_wh'] = sources
    if tanks := {n: s.fuel / 3600.0 for n, s in bus.switches.items() if s.fuel < math.inf}:
        summary['fuel_left_wh'] = tanks
    for name, shed in events.shed.items():
        summary.setdefault('shed', {})[name] = {
            'seconds': shed.seconds,
            'energy_wh': shed.joules / 3600.0,
            'times_s': list(shed.times),
        }
    for name, pack in bus.battery.packs.items():
        summary.setdefault('packs', {})[name] = {
            'final_percentage': pack.percentage,
            'min_percentage': bus.pack_extremes[name].min_percentage,
            'max_current_a': 0.0 - bus.pack_extremes[name].min_current,
            'energy_wh': pack.energy_totals.pack / 3600.0,
            'cutoff': pack.cutoff,
        }
    return summary


def run_notices(bus: PowerBus) -> list[Notice]:
    """Return what a summary does not show of how the battery behaved."""
    found, mode, events = [], mode_of(bus.settings), bus.events
    if not mode.follows_load:
        text = f'mode {mode.name} drains at the rate that the file states, whatever the load'
        found.append(Notice('load_ignored', '', text))
    if (joules := bus.battery.energy_totals.floor) > 0.0:
        text = f'floor_percentage made up {joules / 3600.0:.3g} Wh that no real pack would have'
        found.append(Notice('floor_used', '', text))
    for name, (seconds, reason) in events.trips.items():
        if seconds < bus.time - bus.start - ROUNDING:  # else the others have carried nothing yet
            found.append(tripped(name, reason, f'within {seconds:.0f} s'))
    return found + extrapolations(bus)


def tripped(pack: str, reason: str, when: str) -> Notice:
    return Notice(
        'pack_tripped',
        pack,
        f'the pack {pack} cut off ({reason}) {when}, and left the load to the others',
        'only a charge or its protection_retry_delay brings it back',
    )


def extrapolations(bus: PowerBus) -> list[Notice]:
    """Return a notice for each way in which a pack has gone well outside what it was fitted to."""
    found = []
    for name, mode in mode_of(bus.settings).packs.items():
        seen = bus.pack_extremes.get(name, bus.extremes)
        if seen.min_voltage < math.inf and (fitted := mode.fitted_range()):
            notices = fitted.notices(
                (seen.min_percentage, seen.max_percentage),
                (seen.min_current, seen.max_current),
                (seen.min_celsius, seen.max_celsius),
            )
            found += [notice.within(name) for notice in notices]
    return found
