"""What a summary gains from a bank, sources, shedding, a floor and charge that is turned away."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

from sim_power.battery.mode import Mode
from sim_power.planning.results import Result
from sim_power.planning.stepping import Stepper
from sim_power.planning.system_stepping import SystemStepper
from sim_power.planning.trace import PACK_COLUMNS

NEGLIGIBLE = 1e-6  # of the energy that has passed


def add_limits(result: Result, stepper: Stepper, mode: Mode[Any]) -> None:
    books, summary = stepper.battery.energy_totals, result.summary
    if books.turned_away > NEGLIGIBLE * (abs(books.demand) + abs(books.pack)):
        summary['turned_away_wh'] = books.turned_away / 3600.0
    if books.floor > 0.0:
        summary['floor_wh'] = books.floor / 3600.0
        result.notices.append(
            f'floor_percentage made up {summary["floor_wh"]:.3g} Wh that no real pack would have; '
            'for real run times, or to judge a reserve, remove it'
        )
    if mode.settings.gauge == 'voltage':
        summary['final_gauge_percentage'] = stepper.shown.percentage_by_voltage


def add_switches(result: Result, stepper: SystemStepper, constant: Collection[str]) -> None:
    summary, course, switches = result.summary, stepper.course, stepper.board.switches
    if course.sources:
        given = {name: 0.0 - switches[name].joules / 3600.0 for name in course.sources}
        summary['sources_wh'] = given
        used = sum(given.values()) - summary.setdefault('turned_away_wh', 0.0)
        summary['energy_wh'] += max(used, 0.0)
    if tanks := {name: s.fuel / 3600.0 for name, s in switches.items() if s.fuel < math.inf}:
        summary['fuel_left_wh'] = tanks
    for name, moves in course.shed.items():
        switch = switches[name]
        summary.setdefault('shed', {})[name] = {
            'seconds': switch.off_for,
            'energy_wh': switch.missed / 3600.0,
            'times_s': moves,
        }
        if name in summary['consumers_wh']:
            summary['consumers_wh'][name] -= switch.missed / 3600.0
        if name in summary.get('loads_at_cutoff_w', ()):
            summary['loads_at_cutoff_w'][name] = switch.watts
        if switch.missed > 0.0 and name not in constant:
            result.notices.append(
                f'{name} is shed after {moves[0]:.0f} s, but the mission goes on as if its work '
                'were done; if the robot needs it, remove its shed_percentage'
            )


def add_packs(result: Result, stepper: SystemStepper, mode: Mode[Any]) -> None:
    for name, pack in stepper.battery.packs.items():
        columns = (stepper.course.of_pack(name, column) for column in PACK_COLUMNS)
        share, amps, celsius = ((float(each.min()), float(each.max())) for each in columns)
        result.summary.setdefault('packs', {})[name] = {
            'final_percentage': pack.percentage,
            'min_percentage': share[0],
            'max_current_a': max(0.0, -amps[0]),
            'energy_wh': pack.energy_totals.pack / 3600.0,
            'cutoff': pack.cutoff,
        }
        if (trip := stepper.course.trips.get(name)) and trip[0] < result.summary['duration_s']:
            result.notices.append(
                f'the pack {name} cut off ({trip[1]}) within {trip[0]:.0f} s, and left the load to '
                'the others; only a charge or its protection_retry_delay brings it back'
            )
        for notice in mode.packs[name].fitted_range().notices(share, amps, celsius):
            result.extrapolated[f'{name} {notice.code}'] = notice.within(name)
