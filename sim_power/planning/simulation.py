"""Running a battery over a profile, and summing the run up."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping

import numpy as np

from sim_power.battery.fitted_range import Extremes
from sim_power.battery.settings import mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.errors import InputError
from sim_power.core.progress import Progress
from sim_power.logs.profile import Floats, Profile
from sim_power.logs.tables.csv_file import MAX_LINES
from sim_power.planning.laps import Laps
from sim_power.planning.results import Result
from sim_power.planning.stepping import Stepper
from sim_power.planning.system_stepping import SystemStepper
from sim_power.planning.system_summary import add_limits, add_packs, add_switches
from sim_power.planning.wiring import Wiring

PROFILE = 'profile'  # what ends a run with no cut-off, and the name of an unnamed load
ROWS_AT_ONCE = 5000
MAX_REPEATED_ROWS = MAX_LINES
RESERVE_ROUNDING = 1e-9
MISMATCHED_START = 0.05  # of the voltage


def run_profile(
    settings: StoreSettings,
    profile: Profile,
    *,
    standing: Mapping[str, float] | None = None,
    drive: str = 'auto',
    past_cutoff: bool = False,
    repeat: bool = False,
    reserve: float | None = None,
    progress: Progress | None = None,
    wiring: Wiring | None = None,
) -> Result:
    """Run a pack over a profile, with the `standing` watts added to its load.

    `drive` is 'auto' (power_w, else the NAME_w columns, else current_a), 'current', or 'power'
    (the power columns, else measured voltage times current). `past_cutoff` lifts the pack's
    limits and goes on to the last row, so that the result has exactly the profile's rows.
    """
    standing, mode = standing or {}, mode_of(settings)
    if past_cutoff:
        settings = dataclasses.replace(settings, **mode.without_limits())
    watts, amps = _load(profile, drive)
    extra = sum(standing.values())
    wiring, notices = wiring or Wiring(), list[str]()
    asked = _sheddable(wiring, profile, watts, standing, notices)
    if asked or wiring.supplies or '' not in mode.packs:
        stepper: Stepper = SystemStepper(settings, profile, (watts, amps), extra, wiring, asked)
    else:
        stepper = Stepper(settings, profile, (watts, amps), extra, past_cutoff)
    notices += _run_laps(stepper, profile, repeat, progress)

    time, volts, current, percentage, celsius = np.frombuffer(stepper.states).reshape(-1, 5).T
    between = np.frombuffer(stepper.between).reshape(-1, 6)
    result = Result(time, volts, current, percentage, celsius, profile, between, {}, notices)
    books, duration = stepper.battery.energy_totals, float(time[-1] - profile.time_s[0])
    joules = {} if watts is None else _joules(profile, watts, duration)
    if watts is None:
        joules[PROFILE] = books.demand - extra * duration - stepper.switched_joules
    for name, load in standing.items():
        joules[name] = joules.get(name, 0.0) + load * duration
    if not mode.follows_load:
        joules = {}
        notices.append(f'mode {mode.name} ignores the load; set mode to energy to count it')
    result.summary = {
        'ended_by': stepper.ended_by or PROFILE,
        'duration_s': duration,
        'energy_wh': (books.pack + books.charger) / 3600.0,
        'charger_wh': books.charger / 3600.0,
        'final_percentage': float(percentage[-1]),
        'min_percentage': float(result.trace('percentage').min()),
        'min_voltage_v': min(float(result.trace('voltage_v').min()), stepper.lowest_voltage),
        'max_current_a': 0.0 - min(float(result.trace('current_a').min()), stepper.lowest_current),
        'max_temperature_c': float(result.trace('temperature_c').max()),
        'consumers_wh': {name: value / 3600.0 for name, value in joules.items()},
    }
    if stepper.battery.cutoff and stepper.ended_by and watts is not None and joules:
        loads = {PROFILE: watts} if PROFILE in joules else profile.loads_w
        last = {name: float(load[stepper.row]) for name, load in loads.items()}
        result.summary['loads_at_cutoff_w'] = {
            name: last.get(name, 0.0) + standing.get(name, 0.0) for name in joules
        }
    if repeat:
        result.summary['laps'] = duration / profile.duration_s
    add_limits(result, stepper, mode)
    if reserve is not None:
        _judge_reserve(result, reserve)
    _compare_voltage(result)
    if isinstance(stepper, SystemStepper):
        result.course = stepper.course
        add_switches(result, stepper, wiring.constant)
        add_packs(result, stepper, mode)
    if fitted := mode.fitted_range():
        result.extrapolated = {n.code: n for n in fitted.notices(*_extremes(result, stepper))}
    notices += result.extrapolated.values()
    if books.turned_away > 0.01 * abs(books.demand) and not wiring.supplies:
        notices.append(
            f'{books.turned_away / 3600.0:.3g} Wh of charge was turned away, as the pack was full '
            'or may not charge so fast; set initial_percentage, or check the signs: power_w is '
            'positive and current_a negative while discharging'
        )
    return result


def _sheddable(
    wiring: Wiring,
    profile: Profile,
    watts: Floats | None,
    standing: Mapping[str, float],
    notices: list[str],
) -> dict[str, Floats | float]:
    """Return the part of the load that each consumer with a shed_percentage asks for."""
    columns = {name.lower(): load for name, load in profile.loads_w.items() if watts is not None}
    asked: dict[str, Floats | float] = {}
    for name, terms in wiring.terms.items():
        if name.lower() in columns or name in standing:
            asked[name] = columns.get(name.lower(), 0.0) + standing.get(name, 0.0)
        elif not terms.is_source:
            notices.append(
                f'{name} is never shed, as its share of the load in {profile.source} is not '
                f'known; give the load in parts, with a column {name}_w'
            )
    return asked


def _load(profile: Profile, drive: str) -> tuple[Floats | None, Floats | None]:
    """Return the watts or else the amps that are drawn."""
    if drive != 'current' and (watts := profile.watts()) is not None:
        return watts, None
    if profile.current_a is None:
        wanted = 'current_a' if drive == 'current' else 'power_w, NAME_w or current_a'
        raise InputError(f'{profile.source}: has no load to drive by; add {wanted}')
    if drive != 'power':
        return None, 0.0 - profile.current_a
    if (watts := profile.measured_watts()) is None:
        raise InputError(f'{profile.source}: has no power to drive by; add voltage_v or power_w')
    return watts, None


def _run_laps(
    stepper: Stepper, profile: Profile, repeat: bool, progress: Progress | None
) -> list[str]:
    """Run the profile once, or until a cut-off or a steady state, and return any warnings."""
    count, battery = len(profile.time_s), stepper.battery
    if repeat and not profile.duration_s:
        raise InputError(f'{profile.source}: no time passes in it; give a row for its end')
    # One row only marks the end or the start, and is not part of a lap.
    first, last = (0, count - 1) if profile.rows == 'start' else (1, count)
    short = stepper.rows(first, last) if count <= ROWS_AT_ONCE else None
    notices, lap, full = [], 0, battery.percentage
    if not stepper.run(stepper.rows(0, first)):
        return []
    laps = Laps(stepper, profile.duration_s)
    while True:
        for start in range(first, last, ROWS_AT_ONCE):
            rows = short or stepper.rows(start, min(start + ROWS_AT_ONCE, last))
            if not stepper.run(rows, lap * profile.duration_s):
                return []
            if progress:
                drained = 1.0 - battery.percentage / (full or 1.0)
                progress('Simulating', drained if repeat else (start + len(rows)) / count)
        if not repeat or laps.are_enough():
            break
        if (len(stepper.states) + len(stepper.between)) // 5 + count > MAX_REPEATED_ROWS:
            notices.append(
                f'still draining at the limit of {MAX_REPEATED_ROWS:,} rows, where the run '
                'stops; write the same load in fewer, longer rows'
            )
            stepper.ended_by = 'row_limit'
            break
        lap += 1
    if laps.is_irregular:
        notices.append(
            f'no two of its {lap + 1:,} laps are alike, as the switches move at other moments in '
            'each, so a later lap may go a little lower; leave a margin over the reserve'
        )
    stepper.run(stepper.rows(last, count), lap * profile.duration_s)
    return notices


def _joules(profile: Profile, watts: Floats, duration: float) -> dict[str, float]:
    """Return what each of the profile's loads asked for in the first `duration` seconds."""
    laps, rest = divmod(duration, profile.duration_s) if profile.duration_s else (0.0, 0.0)
    seconds = np.diff(profile.time_s)
    # In place, as a long profile's columns are tens of megabytes each.
    last = int(profile.time_s[1:].searchsorted(profile.time_s[0] + rest, 'right'))
    seconds[:last] *= laps + 1
    seconds[last:] *= laps
    seconds[last : last + 1] += profile.time_s[0] + rest - profile.time_s[last]
    lasting = slice(None, -1) if profile.rows == 'start' else slice(1, None)
    joules = {name: float(load[lasting] @ seconds) for name, load in profile.loads_w.items()}
    total = float(watts[lasting] @ seconds)
    adds_up = joules and math.isclose(sum(joules.values()), total, rel_tol=0.01, abs_tol=1e-6)
    return joules if adds_up else {PROFILE: total}


def _extremes(result: Result, stepper: Stepper) -> tuple[Extremes, Extremes, Extremes]:
    """Return those of the run's charge, current and cell temperature."""
    summary, profile = result.summary, result.profile
    celsius = result.trace('temperature_c')
    if np.isnan(celsius).all():
        ambient = profile.filled(profile.ambient_c)
        celsius = (
            ambient[: len(result.time_s)]
            if ambient is not None
            else np.array([stepper.battery.ambient])
        )
    return (
        (summary['min_percentage'], float(result.trace('percentage').max())),
        (-summary['max_current_a'], float(result.trace('current_a').max())),
        (float(celsius.min()), float(celsius.max())),
    )


def _judge_reserve(result: Result, reserve: float) -> None:
    summary, share = result.summary, result.trace('percentage')
    under = share < reserve - RESERVE_ROUNDING
    reached = None
    if under.any():
        time, at = result.trace('time_s'), int(under.argmax())
        pair = [at, max(at - 1, 0)]
        reached = float(np.interp(reserve, share[pair], time[pair]) - result.profile.time_s[0])
    kept = reached is None and summary['ended_by'] == PROFILE and 'floor_wh' not in summary
    summary.update(reserve=reserve, reserve_kept=kept, reserve_reached_s=reached)


def _compare_voltage(result: Result) -> None:
    """Add the error against a measured voltage, over the rows of the first lap that were run."""
    profile, summary = result.profile, result.summary
    if profile.voltage_v is None:
        return
    reached = len(result.time_s) - (summary['ended_by'] != PROFILE)
    count = len(profile.time_s)
    rows = min(reached, count - (reached > count and profile.rows == 'start'))
    errors = result.voltage_v[:rows] - profile.voltage_v[:rows]
    if rows and abs(errors[0]) > MISMATCHED_START * profile.voltage_v[0]:
        result.notices.append(
            f'{profile.source} starts at {profile.voltage_v[0]:.4g} V but the pack at '
            f'{result.voltage_v[0]:.4g} V; check initial_percentage and series, or give '
            '--start-from-voltage'
        )
    gaps = np.isnan(errors)
    errors[gaps] = 0.0
    summary['voltage_rows'] = compared = rows - int(gaps.sum())
    summary['voltage_rmse_v'] = math.sqrt(errors @ errors / compared) if compared else math.nan
    worst = float(max(errors.max(), -errors.min())) if compared else math.nan
    summary['voltage_max_error_v'] = worst
