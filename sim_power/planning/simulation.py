"""Running a battery over a profile, and what only a profile adds to the bus's summary."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Container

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
from sim_power.planning.stepping import Needs, Stepper, bus_for
from sim_power.planning.trace import Trace
from sim_power.planning.wiring import BatteryChange, RuleChange, Wiring
from sim_power.system.summary import PROFILE, run_notices, summarize

ROWS_AT_ONCE = 5000
MAX_REPEATED_ROWS = MAX_LINES
RESERVE_ROUNDING = 1e-9
SHED = 'shed'  # what ends a run when the mission needs a consumer that is shed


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
    needs: Needs | None = None,
) -> ProfileRun:
    """Run a pack over a profile, until that ends or one of its `needs` is not met.

    `drive` is 'auto' (power_w, else the NAME_w columns, else current_a), 'current', or 'power'
    (the power columns, else measured voltage times current). `past_cutoff` lifts the pack's
    limits and goes on to the last row, so that the result has exactly the profile's rows.
    """
    if past_cutoff:
        settings = dataclasses.replace(settings, **mode_of(settings).without_limits())
    wiring, needs = wiring or Wiring(), needs or Needs()

    def attempt(needs: Needs) -> tuple[ProfileRun, Stepper]:
        bus, notices, trace, outages = bus_for(settings, profile), Notices(), None, []
        stepper = Stepper(bus, profile, wiring, notices.add, drive, past_cutoff, needs)
        bus.on_outage = lambda: outages.append(bus.time)
        if wiring.supplies or bus.battery.packs:
            trace = Trace(bus, wiring.focus)
            bus.on_change = trace.note
        _run_laps(stepper, profile, repeat, progress, notices.add)
        stepper.finish()
        time, volts, amps, share, celsius = np.frombuffer(stepper.states).reshape(-1, 5).T
        between = np.frombuffer(stepper.between).reshape(-1, 6)
        rest = (dict(summarize(bus, wiring.focus)), notices, bus.events.moves, outages, trace)
        return ProfileRun(time, volts, amps, share, celsius, profile, between, *rest), stepper

    always = needs._replace(power=None)
    run, stepper = attempt(always if repeat else needs)
    if stepper.has_waited and not stepper.bus.outages.ended and run.summary['ended_by'] != PROFILE:
        run, stepper = attempt(always)  # it never woke, so the run ends where the power did

    summary, bus = run.summary, stepper.bus
    if stepper.stopped_by:
        summary.update(ended_by=SHED, stopped_by=stepper.stopped_by)
    if repeat:
        summary['laps'] = bus.time / profile.duration_s
    if reserve is not None:
        _judge_reserve(run, reserve)
    _compare_voltage(run, len(run.time_s) - stepper.has_stopped)
    run.notices.add(*run_notices(bus))
    return run


def _run_laps(
    stepper: Stepper, profile: Profile, repeat: bool, progress: Progress | None, warn: Warn
) -> None:
    """Run the profile once, or until it stops or reaches a steady state."""
    count, battery = len(profile.time_s), stepper.bus.battery
    if repeat and not profile.duration_s:
        raise InputError(f'{profile.source}: no time passes in it; give a row for its end')
    # One row only marks the end or the start, and is not part of a lap.
    first, last = (0, count - 1) if profile.rows == 'start' else (1, count)
    short = stepper.rows(first, last) if count <= ROWS_AT_ONCE else None
    lap, full = 0, battery.percentage
    if not stepper.run(stepper.rows(0, first)):
        return
    laps = Laps(stepper.bus, profile.duration_s)
    while True:
        for start in range(first, last, ROWS_AT_ONCE):
            rows = short or stepper.rows(start, min(start + ROWS_AT_ONCE, last))
            if not stepper.run(rows, lap * profile.duration_s):
                return
            if progress:
                drained = 1.0 - battery.percentage / (full or 1.0)
                progress('Simulating', drained if repeat else (start + len(rows)) / count)
        if not repeat or laps.are_enough():
            break
        if (len(stepper.states) + len(stepper.between)) // 5 + count > MAX_REPEATED_ROWS:
            raise InputError(
                f'{profile.source}: the pack is still draining, at {battery.percentage:.1%}, after '
                f'{stepper.bus.time / 3600.0:.4g} h and the limit of {MAX_REPEATED_ROWS:,} rows; '
                'write the same load in fewer, longer rows, such as one with its mean power'
            )
        stepper.start_again()
        lap += 1
    if laps.is_irregular:
        text = (
            f'no two laps are alike, as the switches move at other moments in each, so these '
            f'{lap + 1:,} are taken to hold the worst'
        )
        warn(Notice('laps_differ', '', text))
    stepper.run(stepper.rows(last, count), lap * profile.duration_s)


def without_changes(wiring: Wiring, names: Container[str]) -> Wiring:
    """Leave out the recorded changes of some of the battery's parameters."""

    def kept(change: BatteryChange | RuleChange) -> BatteryChange | RuleChange:
        if isinstance(change, RuleChange):
            return change
        return change._replace(values={k: v for k, v in change.values.items() if k not in names})

    changes = {row: [kept(each) for each in own] for row, own in wiring.changes.items()}
    return dataclasses.replace(wiring, changes=changes)


def check_signs(run: ProfileRun) -> None:
    """Refuse a load that does nothing but overfill the pack, unless it is watched as a charge."""
    summary, source = run.summary, run.profile.source
    offered = 0.0 - sum(summary['consumers_wh'].values())
    if offered <= 0.0 or not (turned_away := summary.get('turned_away_wh')):
        return
    signs = 'power_w is positive and current_a negative while discharging'
    is_idle = 'reserve' in summary or turned_away > 0.98 * offered
    if is_idle and not summary['max_current_a']:
        raise InputError(
            f'{source}: only charges the pack, which turns {turned_away:.3g} Wh away; check the '
            f'signs, as {signs}, or if it is a charge, lower initial_percentage and leave '
            f'{option("reserve")} out'
        )
    text = f'gives more than it draws, as {signs}; {turned_away:.3g} Wh found no room in the pack'
    run.notices.add(Notice('charge_turned_away', source, text))


def _judge_reserve(run: ProfileRun, reserve: float) -> None:
    summary, share = run.summary, run.trace('percentage')
    under = share < reserve - RESERVE_ROUNDING
    reached = None
    if under.any():
        time, at = run.trace('time_s'), int(under.argmax())
        pair = [at, max(at - 1, 0)]
        reached = float(np.interp(reserve, share[pair], time[pair]) - run.profile.time_s[0])
    lowest = summary.get('min_usable_percentage', summary['min_percentage'])
    is_above = lowest >= reserve - RESERVE_ROUNDING
    kept = is_above and summary['ended_by'] == PROFILE and 'outages' not in summary
    summary.update(reserve=reserve, reserve_kept=kept, reserve_reached_s=reached)


def _compare_voltage(run: ProfileRun, reached: int) -> None:
    """Add the error against a measured voltage, over the rows of the first lap that were run."""
    profile, summary = run.profile, run.summary
    if profile.voltage_v is None:
        return
    count = len(profile.time_s)
    rows = min(reached, count - (reached > count and profile.rows == 'start'))
    errors = run.voltage_v[:rows] - profile.voltage_v[:rows]
    gaps = np.isnan(errors)
    errors[gaps] = 0.0
    summary['voltage_rows'] = compared = rows - int(gaps.sum())
    summary['voltage_rmse_v'] = math.sqrt(errors @ errors / compared) if compared else math.nan
    worst = float(max(errors.max(), -errors.min())) if compared else math.nan
    summary['voltage_max_error_v'] = worst
