"""Finding the smallest pack of a file's cells that keeps a reserve."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sim_power.battery import cutoffs
from sim_power.battery.settings import make_battery, mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.caller import option, override
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import UNSET
from sim_power.core.progress import Progress
from sim_power.logs.profile import Profile
from sim_power.planning.mission import Mission
from sim_power.planning.resizing import Resizer
from sim_power.planning.results import ProfileRun
from sim_power.planning.simulation import SHED, run_profile, without_changes
from sim_power.planning.stepping import Needs
from sim_power.planning.wiring import BatteryChange, Wiring
from sim_power.system.summary import PROFILE

AGED_LOSS = 0.2
COLD_DAY = 0.0  # °C
RANGE = 1e6  # the search goes this many times above and below the file's capacity
GUESSES = 8  # from the charge that was used, before the search falls back on halving
FLICKER = 120.0  # s between two moves of a switch, under which no smaller pack is tried
# Where a larger pack may do worse, sizes are tried in these steps, up to this much over a failure.
STRIDE, MARGIN = 1.02, 2.0
LIMITS = {
    PROFILE: 'energy',
    cutoffs.EMPTY: 'energy',
    cutoffs.CUTOFF_VOLTAGE: 'voltage sag',
    cutoffs.BROWNOUT: 'voltage sag',
    cutoffs.OVER_CURRENT: 'current',
    cutoffs.OVER_TEMPERATURE: 'heat',
    cutoffs.UNDER_TEMPERATURE: 'cold',
    SHED: 'shedding',
    cutoffs.ABSENT: 'present: false',
}

Figures = dict[str, Any]  # a summary, with the verdict on the reserve


def size_pack(
    settings: StoreSettings,
    mission: Mission,
    needs: Needs,
    reserve: float,
    cold: float | None,
    states_charger: bool,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Size a pack as it is written, and then cold, aged, both, and for the high end of its load.

    The dock stays as the file has it. Notices are added to the mission's.
    """
    profile, wiring, notices = mission.profile, mission.wiring, mission.notices
    mode, focus = mode_of(settings), wiring.focus
    high_end, battery = mission.at_high_end(settings.energy_uncertainty), make_battery(settings)
    start = battery.packs.get(focus, battery).percentage
    docks = profile.docked is not None and bool(profile.docked.any())
    resizer = Resizer(settings, focus, holds_charger=docks or states_charger)
    needs = needs._replace(power=None)  # an outage breaks the reserve, whatever follows it
    if start < reserve or (start == reserve and not docks):
        raise InputError(
            f'the pack starts at {start:.0%}, which leaves nothing above the reserve of '
            f'{reserve:.0%}; raise initial_percentage, or lower {option("reserve")}'
        )
    _check_changes(wiring, resizer, profile.source)
    if cold is None:
        cold = min(COLD_DAY, _coldest(settings, profile))
    levels = [rule.low for rule in wiring.rules.values() if rule.is_source and rule.has_levels]
    resumes = (pack.settings.charge_resume_percentage for pack in mode.packs.values())
    if levels := levels + [level for level in resumes if level > 0.0]:
        text = (
            'the size moves the moments at which charging starts, so this is the smallest from '
            f'which the larger ones keep the reserve too, tried in steps of {STRIDE - 1:.0%}'
        )
        notices.add(Notice('size_moves_charging', '', text))
    if mode.warms_itself:
        # What was measured is the heat of another pack.
        profile = dataclasses.replace(profile, temperature_c=None)
        high_end = high_end and dataclasses.replace(high_end, temperature_c=None)
    chilled = dataclasses.replace(profile, temperature_c=None, ambient_c=None)
    chill = {'ambient_temperature': cold, 'temperature': UNSET}
    age = {
        'capacity_loss': max(AGED_LOSS, *(m.settings.capacity_loss for m in mode.packs.values()))
    }
    extrapolated: dict[object, Notice] = {}

    def case(name: str, changes: dict[str, Any], load: Profile) -> dict[str, Any]:
        runs: list[ProfileRun] = []  # the last to keep the reserve, or else the first

        def run(capacity: float) -> Figures:
            result = run_profile(
                resizer.at(capacity, changes),
                load,
                reserve=reserve,
                wiring=without_changes(wiring, changes),
                needs=needs,
                progress=progress and (lambda _, done: progress(f'{name}: {capacity:g} Ah', done)),
            )
            is_kept = result.summary['reserve_kept']
            if is_kept and result.moves > max(100, load.duration_s / FLICKER):
                raise InputError(
                    f'{load.source}: even {capacity:g} Ah keeps the reserve, by switching '
                    f'{result.moves:,} times, so the sources alone carry it; size the pack for how '
                    f'often they may start, or give {override("NAME.enabled", False)} for one'
                )
            if is_kept or not runs:
                runs[:] = [result]
            return result.summary

        capacity, limit = _smallest(run, resizer.capacity, start, reserve, profile.source)
        if capacity and levels:
            capacity, limit = _past_failures(run, capacity, limit, max(levels))
            run(capacity)
        for notice in runs[-1].notices:
            if notice.code.endswith('_fitted_range'):
                owner = '' if name == 'New' else name.lower()
                extrapolated.setdefault(notice.key, notice.within(owner))
            elif name == 'New' or notice.is_fault:
                notices.add(notice)
        if name == 'New' and capacity:
            notices.add(*_about_shedding(runs[-1].summary))
        return resizer.describe(capacity, limit)

    new, aged = case('New', {}, profile), case('Aged', age, profile)
    feels_cold = mode.feels_temperature
    found = {
        **new,
        'reserve': reserve,
        'cold_temperature_c': cold,
        'depends_on_temperature': feels_cold,
        'charger_grows': False,
        'dock_current_a': resizer.dock_current if docks else None,
        'given_parallel': resizer.scalings[0].parallel if len(resizer.scalings) == 1 else 1,
        'cold': case('Cold', chill, chilled) if feels_cold else new,
        'aged': aged,
        'cold_and_aged': case('Cold and aged', chill | age, chilled) if feels_cold else aged,
        **({'high_end': case('High end', {}, high_end)} if high_end else {}),
    }
    notices.add(*extrapolated.values())
    return found


def _about_shedding(summary: Figures) -> Iterator[Notice]:
    for name, shed in summary.get('shed', {}).items():
        if shed['energy_wh'] > 0.0:
            text = (
                f'the smallest pack keeps the reserve with {name} shed for {shed["seconds"]:.0f} s'
            )
            fix = f'for one that does without, give {override(f"{name}.shed_percentage", 0)}'
            yield Notice('sized_with_shedding', name, text, fix)


def _check_changes(wiring: Wiring, resizer: Resizer, source: str) -> None:
    changes = (c for row in wiring.changes.values() for c in row if isinstance(c, BatteryChange))
    sized = {'parallel', *(name for s in resizer.scalings for name in (*s.growing, *s.shrinking))}
    if names := sized & {name for change in changes for name in change.values}:
        raise InputError(
            f"{source}: sets the battery's {min(names)} as it runs, so it has no one size; "
            'record it without /parameter_events, or leave that parameter alone'
        )


def _coldest(s: StoreSettings, profile: Profile) -> float:
    """Return the lowest temperature, of the air or the pack, in the parameters or the profile."""
    logged = [each for each in (profile.ambient_c, profile.temperature_c) if each is not None]
    packs = [mode.settings for mode in mode_of(s).packs.values()]
    stated = [[pack.ambient_temperature, pack.temperature] for pack in packs]
    return float(np.nanmin(np.concatenate([*stated, *logged])))


# Capacities are searched among the numbers of four digits, which these two count through.
def _capacity_at(step: int) -> float:
    decade, digits = divmod(step, 9000)
    return float(f'{digits + 1000}e{decade - 3}')


def _step_for(capacity: float) -> int:
    decade = math.floor(math.log10(capacity))
    return 9000 * decade + math.ceil(capacity / 10.0 ** (decade - 3) - 1e-6) - 1000


def _secant(shortfalls: list[tuple[float, float]], usable: float) -> float:
    """Estimate the capacity at which no Ah are short. At first, each adds its `usable` share."""
    capacity, short = shortfalls[-1]
    if len(shortfalls) > 1:
        usable = (shortfalls[-2][1] - short) / (capacity - shortfalls[-2][0])
    return capacity + short / usable if usable > 1e-9 else 0.0


def _smallest(
    run: Callable[[float], Figures], given: float, start: float, reserve: float, source: str
) -> tuple[float | None, str]:
    """Return the least capacity that keeps the reserve, and what stops the next one down."""
    least, most = _step_for(given / RANGE), _step_for(given * RANGE)
    fails, keeps, limit = least - 1, most + 1, ''
    step = _step_for(given)
    shortfalls: list[tuple[float, float]] = []  # capacities tried, each with the Ah that it lacked
    while keeps - fails > 1:
        summary = run(capacity := _capacity_at(step))
        if summary['reserve_kept']:
            keeps = step
        else:
            fails, limit = step, LIMITS[summary['ended_by']]
        estimate = 0.0
        if summary['ended_by'] == PROFILE and len(shortfalls) < GUESSES:
            shortfalls.append((capacity, capacity * (reserve - summary['min_percentage'])))
            estimate = _secant(shortfalls, start - reserve)
        if estimate > 0.0 and fails <= _step_for(estimate) <= keeps:
            guess = _step_for(estimate)
        elif keeps > most or fails < least:
            guess = step + (9000 if keeps > most else -9000)
        else:
            guess = (fails + keeps) // 2
        step = min(max(guess, fails + 1), keeps - 1)
    if not limit:
        raise InputError(
            f'{source}: never draws on the pack, so any size will do; check the signs: power_w '
            'is positive and current_a negative while discharging, and that its sources or '
            'shedding leave the pack some load'
        )
    return (_capacity_at(keeps) if keeps <= most else None), limit


def _past_failures(
    run: Callable[[float], Figures], least: float, limit: str, level: float
) -> tuple[float, str]:
    """Raise a capacity past the larger ones that fail, as charging starts at `level` or under."""
    capacity, highest = least, least * RANGE
    while capacity < min(least * MARGIN, highest):
        summary = run(capacity := _capacity_at(_step_for(capacity * STRIDE)))
        if not summary['reserve_kept']:
            least, limit = _capacity_at(_step_for(capacity * STRIDE)), LIMITS[summary['ended_by']]
        elif summary['min_percentage'] > level + 1e-6:  # no charging has waited for its level
            break
    return least, limit
