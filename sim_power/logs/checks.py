"""The checks on a Profile that was read from a log, whatever its format."""

from __future__ import annotations

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.logs.dropouts import lost_rows
from sim_power.logs.options import LogOptions
from sim_power.logs.profile import NUMBERS, SPEEDS, SWITCHES, Floats, Profile, Switches
from sim_power.logs.voltage_signs import both_rises_and_falls, sign_by_voltage

TOLERANCE = 0.02  # of a log's total
SPIKE = 20.0  # times the largest usual load
GAP_STEPS, GAP_SECONDS = 5.0, 3.0  # a gap is longer than both
DROPOUT = 30.0  # seconds; what is lost in shorter gaps is as likely more as less
AROUND = 10  # rows on each side of a gap, which show the logger's pace
MANY_CHANGES = 4  # of the load, within a gap's own length before and after it
UNSEEN_DRAIN = 0.01  # of the voltage, which falls by less across a gap in which nothing is drawn
UNRELATED = 0.2  # as a correlation
CROWDED = 0.05  # the share of rows that may repeat the time of the two before


def check_profile(
    profile: Profile,
    options: LogOptions | None = None,
    *,
    is_plan: bool = False,
    are_rows_known: bool = False,
) -> Switches:
    """Settle what a log's rows leave open, in place, or raise InputError.

    A current that no sensor fed becomes None. `is_plan` is for a table that someone wrote.
    Return which rows are kept, as those of a long dropout are not.
    """
    options = options or LogOptions()
    if not is_plan and _is_dead(profile):
        profile.current_a = None
    kept = np.ones(len(profile.time_s), dtype=bool) if is_plan else _drop_lost(profile, options)
    load = _load(profile)
    if load is not None:
        _share_times(profile, load)
    is_open = not (are_rows_known or options.rows or profile.rows == 'end')
    hours = _settle_gaps(profile, options, is_plan, is_open)
    if load is None or not options.runs_load:
        return kept
    if is_open and not is_plan:
        _refuse_open_rows(profile, load, hours)
    elif is_open:
        _refuse_an_endless_row(profile, load)
    if spikes := _spikes(profile, load):
        profile.notices.add(spikes)
    return kept


def no_current(source: str, has_motion: bool) -> InputError:
    """Return the refusal of a log whose load is needed, but is absent, unknown or 0 throughout."""
    fix = 'log the pack with a current sensor'
    if has_motion:
        fix += f', or to cost its motion in a simulation, give {caller.option("drive", "motion")}'
    return InputError(f'{source}: no current was measured, so its load is unknown; {fix}')


def has_current(amps: Floats) -> bool:
    """A TurtleBot3 and older autopilots log zeros where there is no sensor."""
    amps = amps[np.isfinite(amps)]
    return len(amps) > 1 and bool(amps.any())


def _is_dead(profile: Profile) -> bool:
    """Tell a current that is 0, or only an offset or noise while the voltage shows a load."""
    amps, volts = profile.current_a, profile.voltage_v
    if amps is None or not amps.any():
        return amps is not None
    if volts is None or (known := volts > 0).sum() < AROUND:
        return False
    if np.ptp(amps) <= 0.2 * abs(amps[0]):
        has_load = both_rises_and_falls(profile.time_s, np.abs(amps), volts)
    else:
        is_noise = abs(amps.mean()) < amps.std() < np.diff(amps).std() and len(amps) > 10 * AROUND
        is_noise &= abs(np.median(amps)) <= np.subtract(*np.percentile(amps, [90, 10]))
        has_load = is_noise and np.ptp(volts[known]) > 5 * UNSEEN_DRAIN * volts[known].mean()
    if not has_load:
        return False
    jumps, moves = np.diff(amps[known]), np.diff(volts[known])
    return bool(abs(jumps @ moves) <= UNRELATED * np.linalg.norm(jumps) * np.linalg.norm(moves))


def mend_sign(profile: Profile) -> bool:
    """Turn a current round if the voltage shows it to be positive while discharging.

    Gazebo's battery and many drivers log it so, and a binary log cannot be edited like a sheet.
    """
    amps, volts = profile.current_a, profile.voltage_v
    if amps is None or volts is None or sign_by_voltage(profile.time_s, amps, volts) >= 0:
        return False
    profile.current_a = -amps
    text = (
        "the current's sign is reversed, as the voltage falls when it says charging; it is read "
        'with the other sign'
    )
    profile.notices.add(Notice('sign_reversed', profile.source, text))
    return True


def if_known(values: Floats) -> Floats | None:
    return None if np.isnan(values).all() else values


def if_sensed(celsius: Floats) -> Floats | None:
    """A driver with no thermometer may leave the temperature at zero."""
    return celsius if np.nan_to_num(celsius).any() else None


def gauge_fall(values: Floats) -> float:
    """Return the share by which a percentage fell, or NaN if it does not follow the charge."""
    values = values[values > 0]
    if len(values) < AROUND or values.max() > 105.0:
        return np.nan
    fall = float(np.median(values[:3]) - np.median(values[-3:]))
    moves = np.abs(np.diff(values))
    # One that is made from the voltage goes up and down with the load, and a poor one leaps.
    if not fall > max(moves.sum() / 2.0, 3.0 * moves.max()):
        return np.nan
    return fall / (100.0 if values.max() > 1.05 else 1.0)


def is_coarse(time: Floats) -> bool:
    """Two rows at one time are how a step is drawn, but three or more mean a coarse clock."""
    return bool((time[2:] == time[:-2]).sum() > CROWDED * len(time))


def _load(profile: Profile) -> Floats | None:
    """Return the watts, or else the amperes, positive while they drain the pack."""
    watts = profile.watts()
    return -profile.current_a if watts is None and profile.current_a is not None else watts


def held(values: Floats, from_start: bool = False) -> Floats:
    """Fill each NaN with the value before it, and `from_start` the first ones with the first."""
    is_known = ~np.isnan(values)
    rows = np.where(is_known, np.arange(len(values)), is_known.argmax() * from_start)
    return values[np.maximum.accumulate(rows)]


def long_stretches(is_lost: Switches) -> Switches:
    """Mark the lost rows that are so many in a row that they make a gap, but neither end."""
    edges = np.unique(np.r_[0, np.flatnonzero(~is_lost), len(is_lost) - 1])
    is_long: Switches = np.r_[np.repeat(gaps(edges), np.diff(edges)), False]
    is_long[edges] = False
    return is_long


def _drop_lost(profile: Profile, options: LogOptions) -> Switches:
    """Hold the load across rows that are no readings, and make a gap of a long stretch of them."""
    volts, kept = profile.voltage_v, np.ones(len(profile.time_s), dtype=bool)
    load = _load(profile) if profile.current_a is None else -profile.current_a
    if load is None or volts is None or not (lost := lost_rows(profile.time_s, load, volts)).any():
        return kept

    def mended(values: Floats) -> Floats:
        return held(np.where(lost, np.nan, values), from_start=True)

    profile.voltage_v = np.where(lost, np.nan, volts)
    if options.runs_load or not options.runs_motion:  # or else the motion in them is needed
        kept = ~long_stretches(lost)
    for name in (*NUMBERS, *SWITCHES):
        if (values := getattr(profile, name)) is not None:
            if name in ('current_a', 'power_w'):
                values = mended(values)
            setattr(profile, name, values[kept])
    profile.loads_w = {n: mended(w)[kept] for n, w in profile.loads_w.items()}
    added = mended(load) - load
    if np.abs(added[kept]).sum() > TOLERANCE / 2 * np.abs(load).sum():
        text = f'its voltage shows that {lost.sum():,} rows are no readings, so the last one holds'
        profile.notices.add(Notice('rows_without_current', profile.source, text))
    return kept


def _share_times(profile: Profile, load: Floats) -> None:
    """Spread the rows that a coarse clock gives one time over its tick."""
    time = profile.time_s
    if np.count_nonzero(time[1:] == time[:-1]) <= CROWDED * len(time):
        return
    ticks, firsts, counts = np.unique(time, return_index=True, return_counts=True)
    seconds = firsts[:-1][counts[:-1] == 2] + 1
    # A step that is drawn with two rows goes on at its second load.
    changes = (
        np.abs(load[seconds + 1] - load[seconds]) > np.abs(load[seconds] - load[seconds - 1]) / 4
    )
    is_paired = (
        len(seconds) > max(CROWDED * len(time), AROUND / 2) and changes.sum() > len(seconds) / 10
    )
    if len(ticks) < 2 or not (is_coarse(time) or is_paired):
        return
    lengths = np.diff(ticks, append=np.inf).clip(max=np.median(np.diff(ticks)))
    counts[-1] = max(counts[-1], np.median(counts[:-1]))  # the log ended within its last tick
    tick = ticks.searchsorted(time)
    profile.time_s = time + (np.arange(len(time)) - firsts[tick]) * (lengths / counts)[tick]
    text = f'{len(time) - len(ticks):,} rows repeat a time, so they share the interval that follows'
    profile.notices.add(Notice('rows_share_times', profile.source, text))


def gaps(time: Floats) -> Switches:
    """Tell for each step whether it is far longer than the steps before it and those after it."""
    steps = np.diff(time)
    found = np.zeros(len(steps), dtype=bool)
    if not (steps > GAP_SECONDS).any() or len(passing := np.flatnonzero(steps > 0)) < 4:
        return found
    paces = steps[passing]
    long = np.flatnonzero(paces > max(GAP_STEPS * np.percentile(paces, 25), GAP_SECONDS))
    mirrored = np.pad(paces, AROUND, mode='reflect')
    before, after = (
        np.median(mirrored[long[:, None] + offset + np.arange(AROUND)], axis=1)
        for offset in (0, AROUND + 1)
    )
    found[passing[long[paces[long] > GAP_STEPS * np.maximum(before, after)]]] = True
    return found


def gap_error(source: str, start: float, stop: float, advice: str = '') -> InputError:
    """Return the refusal of a log whose total depends on what happened between two times."""
    return InputError(
        f'{source}: has no readings from {start:.10g} s to {stop:.10g} s, and its total depends '
        f'on that gap; give {caller.option("gaps", "hold")} if the load went on, or '
        f'{caller.option("gaps", "off")} if the robot was off or the clock leapt{advice}'
    )


def _settle_gaps(profile: Profile, options: LogOptions, is_plan: bool, is_open: bool) -> Floats:
    """Treat the gaps as the user says, or refuse them. Return the hours of each step but those."""
    time, steps = profile.time_s, np.diff(profile.time_s)
    # Consumers draw at rest too, so where they are run, a long gap counts whatever its load.
    is_timed = not profile.has_load or (options.runs_motion and not options.runs_load)
    if (load := _load(profile)) is None:
        speeds = (getattr(profile, name) for name in SPEEDS)
        load = sum((np.abs(np.nan_to_num(v)) for v in speeds if v is not None), 0.0 * time)
    is_meant = _is_written if is_plan else _is_thinned
    rows = [row for row in np.flatnonzero(gaps(time)).tolist() if not is_meant(profile, load, row)]
    logged = steps.copy()
    logged[rows] = 0.0
    if options.gaps == 'off':
        lost = (steps - np.median(logged)) * (steps > logged)
        profile.time_s = time - np.r_[0.0, np.cumsum(lost)]
    elif options.gaps == 'hold':
        for row in rows:
            _go_on(profile, load, logged, row)
    elif rows:
        load = load if load.any() or not is_timed else np.ones(len(time))
        _refuse_gaps(profile, load, rows, logged, is_open, is_timed)
    hours: Floats = (logged if options.gaps else steps) / 3600.0
    return hours


def _refuse_gaps(
    profile: Profile, load: Floats, rows: list[int], logged: Floats, is_open: bool, is_timed: bool
) -> None:
    time, sizes = profile.time_s, np.abs(load)
    total, lengths = float((sizes[1:] + sizes[:-1]) @ logged) / 2.0, np.diff(time)[rows]
    held = sizes[np.add(rows, profile.rows == 'end')]
    is_brief, has_drained = lengths < DROPOUT, [_has_drained(profile, load, row) for row in rows]
    is_unseen = np.logical_or(has_drained, is_timed & ~is_brief)
    doubts = lengths * np.maximum(held, is_unseen * total / logged.sum())
    if doubts[~is_brief].sum() + np.linalg.norm(doubts[is_brief]) <= TOLERANCE * total:
        return
    worst = int(doubts.argmax())
    row, advice = rows[worst], ''
    if has_drained[worst] and held[worst] < total / logged.sum() / 2:
        advice = '; as the voltage falls across it, the log may have to be split there'
    elif is_open and sizes[row + 1] < sizes[row] / 2:
        advice = f", or {caller.option('rows', 'end')} if a row's load ends at its time"
    raise gap_error(profile.source, time[row], time[row + 1], advice)


def _is_thinned(profile: Profile, load: Floats, row: int) -> bool:
    """A tester leaves out the middle of a steady step, and keeps its last row."""
    steady, later = load[max(row - 2, 0) : row + 2], load[row + 2 : row + 4]
    slack = TOLERANCE * abs(load[row])
    if not len(later) or np.ptp(steady) > slack or abs(later[-1] - load[row]) <= 10 * slack:
        return False
    volts = profile.voltage_v
    fall = 0.0 if volts is None else (1.0 - volts[row + 1] / (volts[row] or np.nan))
    return bool(fall * np.sign(load[row]) > UNSEEN_DRAIN)


def _is_written(profile: Profile, load: Floats, row: int) -> bool:
    """Tell a plan's long row from a gap among rows that come at a logger's even pace."""
    start = max(row - AROUND, 0)
    steps = np.delete(np.diff(profile.time_s[start : row + AROUND + 2]), row - start)
    before, after = load[start:row], load[row + 1 : row + AROUND + 1]
    if len(steps) < AROUND or not len(before):
        return True
    low, high = np.percentile(steps, [10, 90])
    slack = 0.2 * abs(load[row])
    is_new = not before.min() - slack <= load[row] <= before.max() + slack
    is_plateau = load[row] == after[0] and load[row] not in (*before, *after[1:])
    is_cycle = len(np.unique(load[:1000])) <= AROUND / 2 and np.diff(before).all()
    return bool(high > 1.5 * low or is_new or is_plateau or (is_cycle and len(before) > 2))


def _has_drained(profile: Profile, load: Floats, row: int) -> bool:
    """Tell whether the voltage is lower after a gap than before it, under no greater load."""
    if (volts := profile.voltage_v) is None:
        return False
    before, after = slice(max(row - 2, 0), row + 1), slice(row + 1, row + 4)
    slack = 0.1 * np.abs(load).max()
    was_charged = (load[max(row - 100, 0) : row + 1] < -slack).any()  # and sinks as it rests
    if was_charged or load[after].min() > load[before].max() + slack:
        return False
    return bool(volts[after].max() < (1.0 - UNSEEN_DRAIN) * volts[before].min())


def _go_on(profile: Profile, load: Floats, logged: Floats, row: int) -> None:
    """Where the load keeps changing, one row says little, so a gap gets the mean around it."""
    time, held = profile.time_s, row + (profile.rows == 'end')
    length = time[row + 1] - time[row]
    start, stop = time.searchsorted((time[row] - length, time[row + 1] + length))
    near = slice(start, min(stop, len(logged)))
    if (np.abs(np.diff(load[near])) > TOLERANCE * np.abs(load).max()).sum() < MANY_CHANGES:
        return
    for column in (profile.current_a, profile.power_w, *profile.loads_w.values()):
        if column is not None:
            column[held] = np.average(column[near], weights=logged[near])
    if profile.voltage_v is not None:
        profile.voltage_v[held] = np.nan  # it was measured under another load


def do_rows_matter(load: Floats, hours: Floats) -> bool:
    """Tell whether the total depends on a row's load starting or ending at its time."""
    by_start, by_end = (np.cumsum(np.r_[0.0, each * hours]) for each in (load[:-1], load[1:]))
    # Where charge and discharge cancel, it is the depth of the cycle that matters.
    return bool(abs(by_start[-1] - by_end[-1]) > TOLERANCE * min(np.ptp(by_start), np.ptp(by_end)))


def _refuse_open_rows(profile: Profile, load: Floats, hours: Floats) -> None:
    if do_rows_matter(load, hours):
        unit = 'Ah' if profile.watts() is None else 'Wh'
        raise InputError(
            f"{profile.source}: draws {load[:-1] @ hours:.4g} {unit} if each row's load starts at "
            f'its time, but {load[1:] @ hours:.4g} {unit} if it ends there, as a battery tester '
            f'logs it; give {caller.option("rows", "start")} or {caller.option("rows", "end")}'
        )


def _refuse_an_endless_row(profile: Profile, load: Floats) -> None:
    """Refuse a list of phases whose last one has no end."""
    steps = np.diff(profile.time_s)
    is_new = load[-1] not in (0.0, load[-2])
    if is_new and abs(load[-1]) * steps[-1] > 0.1 * (np.abs(load[:-1]) @ steps):
        raise InputError(
            f'{profile.source}: the last row starts a new load, which has no end; add a row for '
            f'its end, or give {caller.option("rows", "start")} if that row only marks the end, '
            f"or {caller.option('rows', 'end')} if each row's load ends at its time"
        )


def _spikes(profile: Profile, load: Floats) -> Notice | None:
    """Find a few readings, far above the rest, that decide the total but leave the voltage be."""
    sizes, volts = np.abs(load), profile.filled(profile.voltage_v)
    loaded = sizes[sizes > 0]
    if volts is None or len(loaded) < 100:
        return None
    carried = sizes * np.gradient(profile.time_s)
    at = np.flatnonzero(sizes > SPIKE * np.percentile(loaded, 98))
    if carried[at].sum() <= TOLERANCE * carried.sum() or not np.ptp(volts):
        return None
    moves = np.abs(np.diff(volts))
    firsts = at[np.diff(at, prepend=-2) > 1]
    if np.median(moves[np.maximum(firsts - 1, 0)]) > 3.0 * np.percentile(moves, 90):
        return None
    text = (
        f'{len(at)} readings of up to {sizes.max():.4g}, the first at {profile.time_s[at[0]]:.10g} '
        f's, make {carried[at].sum() / carried.sum():.0%} of its load but do not move its voltage'
    )
    fix = "delete them if they are a sensor's glitches, and else leave the voltage out of the log"
    return Notice('load_spikes', profile.source, text, fix)
