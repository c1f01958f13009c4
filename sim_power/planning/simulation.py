"""Running a battery over a profile, and what only a profile adds to the bus's summary."""

from __future__ import annotations

import dataclasses
import math

import numpy as np

from sim_power.battery.settings import mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.caller import option
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices, Warn
from sim_power.core.progress import Progress
from sim_power.logs.profile import Profile
from sim_power.logs.tables.csv_file import MAX_LINES
from sim_power.planning.laps import Laps
from sim_power.planning.results import ProfileRun
from sim_power.planning.stepping import Stepper, bus_for
from sim_power.planning.trace import Trace
from sim_power.planning.wiring import Wiring
from sim_power.system.summary import PROFILE, run_notices, summarize

ROWS_AT_ONCE = 5000
MAX_REPEATED_ROWS = MAX_LINES
RESERVE_ROUNDING = 1e-9
MISMATCHED_START = 0.05  # of the voltage


def run_profile(
    settings: StoreSettings,
    profile: Profile,
    *,
    drive: str = 'auto',
    past_cutoff: bool = False,
    repeat: bool = False,
    reserve: float | None = None,
    progress: Progress | None = None,
    wiring: Wiring | None = None,
) -> ProfileRun:
    """Run a pack over a profile.

    `drive` is 'auto' (power_w, else the NAME_w columns, else current_a), 'current', or 'power'
    (the power columns, else measured voltage times current). `past_cutoff` lifts the pack's
    limits and goes on to the last row, so that the result has exactly the profile's rows.
    """
    if past_cutoff:
        settings = dataclasses.replace(settings, **mode_of(settings).without_limits())
    bus, wiring, notices, trace = bus_for(settings, profile), wiring or Wiring(), Notices(), None
    stepper = Stepper(bus, profile, wiring, notices.add, drive, past_cutoff)
    if wiring.supplies or bus.battery.packs:
        trace = Trace(bus, wiring.focus)
        bus.on_change = trace.note
    has_ended = _run_laps(stepper, profile, repeat, progress, notices.add)
    stepper.finish()

    summary = dict(summarize(bus, wiring.focus))
    if not has_ended:
        summary['ended_by'] = 'row_limit'
    if repeat:
        summary['laps'] = bus.time / profile.duration_s
    time, volts, amps, share, celsius = np.frombuffer(stepper.states).reshape(-1, 5).T
    between, moves = np.frombuffer(stepper.between).reshape(-1, 6), bus.events.moves
    run = ProfileRun(
        time, volts, amps, share, celsius, profile, between, summary, notices, moves, trace
    )
    if reserve is not None:
        _judge_reserve(run, reserve)
    _compare_voltage(run)
    for name, shed in bus.events.shed.items():
        if shed.joules > 0.0 and name not in wiring.only_draw:
            text = (
                f'{name} is shed after {shed.times[0]:.0f} s, but the mission goes on as if its '
                'work were done'
            )
            fix = 'if the robot needs it, remove its shed_percentage'
            notices.add(Notice('work_shed', name, text, fix))
    notices.add(*run_notices(bus))
    totals = bus.battery.energy_totals
    if totals.turned_away > 0.01 * abs(totals.demand) and not wiring.supplies:
        text = (
            f'{totals.turned_away / 3600.0:.3g} Wh of charge was turned away, as the pack was full '
            'or may not charge so fast'
        )
        fix = (
            'set initial_percentage, or check the signs: power_w is positive and current_a '
            'negative while discharging'
        )
        notices.add(Notice('charge_turned_away', '', text, fix))
    return run


def _run_laps(
    stepper: Stepper, profile: Profile, repeat: bool, progress: Progress | None, warn: Warn
) -> bool:
    """Run the profile once, or until a cut-off or a steady state. Return False at the row limit."""
    count, battery = len(profile.time_s), stepper.bus.battery
    if repeat and not profile.duration_s:
        raise InputError(f'{profile.source}: no time passes in it; give a row for its end')
    # One row only marks the end or the start, and is not part of a lap.
    first, last = (0, count - 1) if profile.rows == 'start' else (1, count)
    short = stepper.rows(first, last) if count <= ROWS_AT_ONCE else None
    lap, full, has_room = 0, battery.percentage, True
    if not stepper.run(stepper.rows(0, first)):
        return True
    laps = Laps(stepper.bus, profile.duration_s)
    while True:
        for start in range(first, last, ROWS_AT_ONCE):
            rows = short or stepper.rows(start, min(start + ROWS_AT_ONCE, last))
            if not stepper.run(rows, lap * profile.duration_s):
                return True
            if progress:
                drained = 1.0 - battery.percentage / (full or 1.0)
                progress('Simulating', drained if repeat else (start + len(rows)) / count)
        if not repeat or laps.are_enough():
            break
        has_room = (len(stepper.states) + len(stepper.between)) // 5 + count <= MAX_REPEATED_ROWS
        if not has_room:
            text = f'still draining at the limit of {MAX_REPEATED_ROWS:,} rows, where the run stops'
            warn(Notice('row_limit', '', text, 'write the same load in fewer, longer rows'))
            break
        stepper.start_again()
        lap += 1
    if laps.is_irregular:
        text = (
            f'no two of its {lap + 1:,} laps are alike, as the switches move at other moments in '
            'each, so a later lap may go a little lower'
        )
        warn(Notice('laps_differ', '', text, 'leave a margin over the reserve'))
    return not stepper.run(stepper.rows(last, count), lap * profile.duration_s) or has_room


def _judge_reserve(run: ProfileRun, reserve: float) -> None:
    summary, share = run.summary, run.trace('percentage')
    under = share < reserve - RESERVE_ROUNDING
    reached = None
    if under.any():
        time, at = run.trace('time_s'), int(under.argmax())
        pair = [at, max(at - 1, 0)]
        reached = float(np.interp(reserve, share[pair], time[pair]) - run.profile.time_s[0])
    is_above = summary['min_percentage'] >= reserve - RESERVE_ROUNDING
    kept = is_above and summary['ended_by'] == PROFILE and 'floor_wh' not in summary
    summary.update(reserve=reserve, reserve_kept=kept, reserve_reached_s=reached)


def _compare_voltage(run: ProfileRun) -> None:
    """Add the error against a measured voltage, over the rows of the first lap that were run."""
    profile, summary = run.profile, run.summary
    if profile.voltage_v is None:
        return
    reached = len(run.time_s) - (summary['ended_by'] != PROFILE)
    count = len(profile.time_s)
    rows = min(reached, count - (reached > count and profile.rows == 'start'))
    errors = run.voltage_v[:rows] - profile.voltage_v[:rows]
    if rows and abs(errors[0]) > MISMATCHED_START * profile.voltage_v[0]:
        text = (
            f'{profile.source} starts at {profile.voltage_v[0]:.4g} V but the pack at '
            f'{run.voltage_v[0]:.4g} V'
        )
        start = option('start_from_voltage', True)
        fix = f'check initial_percentage and series, or give simulate {start}'
        run.notices.add(Notice('start_voltage_differs', profile.source, text, fix))
    gaps = np.isnan(errors)
    errors[gaps] = 0.0
    summary['voltage_rows'] = compared = rows - int(gaps.sum())
    summary['voltage_rmse_v'] = math.sqrt(errors @ errors / compared) if compared else math.nan
    worst = float(max(errors.max(), -errors.min())) if compared else math.nan
    summary['voltage_max_error_v'] = worst
