"""What a log's own numbers tell about how it was written."""

from __future__ import annotations

import numpy as np

from sim_power.core import caller
from sim_power.core.notices import Notice
from sim_power.logs.profile import Floats, Profile
from sim_power.logs.voltage_signs import sign_by_voltage

ROWS_TOLERANCE = 0.02
SPIKE = 20.0  # times the largest usual load
GAP = 50.0  # times the usual step
AROUND = 10  # rows on each side of a gap, which show that the logger kept its pace
MANY_CHANGES = 10  # of the load, within a gap's own length before and after it


def note_doubts(profile: Profile, are_rows_known: bool = False) -> None:
    """Add warnings about what is allowed, but changes the result if it was not meant."""
    watts = profile.watts()
    load = profile.current_a if watts is None else watts
    time, rows = profile.time_s, profile.rows
    doubts = [stamps_warning(time)]
    is_measured = profile.voltage_v is not None or profile.temperature_c is not None
    if load is not None and (gap := gap_warning(time, load, is_measured)):
        doubts.append(gap)  # a gap also sets the two readings apart
    elif load is not None and is_measured and not are_rows_known:
        doubts.append(rows_warning(time, load, rows, watts is not None))
    elif load is not None and rows == 'start':
        doubts.append(last_row_warning(time, load))
    if load is not None and profile.voltage_v is not None:
        doubts += [spike_warning(time, load), duration_warning(time)]
    if profile.power_w is not None and profile.loads_w:
        parts = sum(profile.loads_w.values(), np.zeros(len(profile.time_s)))
        if not np.allclose(parts, profile.power_w, rtol=0.01):
            names = ', '.join(f'{name}_w' for name in profile.loads_w)
            text = f'power_w is the whole load, so {names} is not added'
            doubts.append(Notice('loads_not_added', '', text, 'rename it to add'))
    for notice in filter(None, doubts):
        profile.notices.add_once(notice.within(profile.source))


def is_reversed(time: Floats, inflow: Floats, voltage: Floats) -> bool:
    """Tell whether the voltage shows that `inflow` is really positive while discharging."""
    return sign_by_voltage(time, inflow, voltage) < 0


def rows_warning(time: Floats, load: Floats, rows: str, in_watts: bool) -> Notice | None:
    hours = np.diff(time) / 3600.0
    totals = {'start': float(load[:-1] @ hours), 'end': float(load[1:] @ hours)}
    # Where charge and discharge cancel, the total is no measure of what matters.
    scale = max(min(map(abs, totals.values())), 0.1 * float(np.abs(load[1:]) @ hours))
    if abs(totals['start'] - totals['end']) <= ROWS_TOLERANCE * scale:
        return None
    other, unit = 'end' if rows == 'start' else 'start', 'Wh' if in_watts else 'Ah'
    if totals['start'] * totals['end'] >= 0:
        totals = {reading: abs(total) for reading, total in totals.items()}
    return Notice(
        'row_timing_matters',
        '',
        f"its total is {totals[rows]:.4g} {unit} as read, with each row's load {rows}ing at "
        f"the row's time, but {totals[other]:.4g} {unit} with " + caller.option('rows', other),
        'check which the logger meant',
    )


def gap_warning(time: Floats, load: Floats, is_measured: bool) -> Notice | None:
    """Find missing rows. A tester thins out a steady load on purpose, but for a whole step."""
    steps, sizes = np.diff(time), np.abs(load)
    long = np.flatnonzero(steps > GAP * np.median(steps[steps > 0]))
    carried = steps[long] * np.maximum(sizes[long], sizes[long + 1])
    for row in long[carried > ROWS_TOLERANCE * (sizes[1:] @ steps)]:
        start, stop = time.searchsorted((time[row] - steps[row], time[row + 1] + steps[row]))
        changes = (np.abs(np.diff(load[start:stop])) > 0.02 * sizes.max()).sum()
        is_busy = is_measured and changes >= MANY_CHANGES
        around = np.delete(steps[max(row - AROUND, 0) : row + AROUND + 1], min(row, AROUND))
        is_alone = len(around) == 2 * AROUND and 0 < GAP * around.max() < steps[row]
        if is_busy or (is_alone and abs(load[row + AROUND] - load[row]) < 0.2 * sizes[row]):
            return Notice(
                'gap_in_log',
                '',
                f"has no rows from {time[row]:.10g} s to {time[row + 1]:.10g} s, so one row's "
                'load is held throughout',
                'split the log there, or fill the gap',
            )
    return None


def spike_warning(time: Floats, load: Floats) -> Notice | None:
    """Find a few readings, far above the rest, that decide the total."""
    sizes = np.abs(load)
    loaded = sizes[sizes > 0]
    if len(loaded) < 100:
        return None
    carried = sizes * np.gradient(time)
    spikes = sizes > SPIKE * np.percentile(loaded, 98)
    if not spikes.any() or carried[spikes].sum() < 0.1 * carried.sum():
        return None
    return Notice(
        'load_spikes',
        '',
        f'{spikes.sum()} readings of up to {sizes.max():.4g}, the first at '
        f'{time[spikes.argmax()]:.10g} s, make {carried[spikes].sum() / carried.sum():.0%} of its '
        'load',
        "if they are a sensor's glitches, delete them",
    )


def duration_warning(time: Floats) -> Notice | None:
    years = (time[-1] - time[0]) / (365 * 86400.0)
    if years <= 3:
        return None
    text = f'was measured for {years:.0f} years'
    return Notice('log_lasts_years', '', text, 'check the unit of its time')


def last_row_warning(time: Floats, load: Floats) -> Notice | None:
    """Notice a list of phases whose last one has no end."""
    is_new = load[-1] not in (0.0, load[-2])
    if not is_new or abs(load[-1]) * (time[-1] - time[-2]) <= 0.1 * (
        np.abs(load[:-1]) @ np.diff(time)
    ):
        return None
    return Notice(
        'last_row_not_run',
        '',
        'the last row only marks the end, so its load is not run',
        f"add a row for that load's end, or give {caller.option('rows', 'end')}",
    )


def stamps_warning(time: Floats) -> Notice | None:
    # Two rows at one time are how a step is drawn. Three or more mean a clock that is too coarse.
    crowded = int((time[2:] == time[:-2]).sum())
    if crowded <= 0.05 * len(time):
        return None
    return Notice(
        'repeated_times',
        '',
        f'{int((time[1:] == time[:-1]).sum())} rows repeat a time, so their loads last no time',
        'save the times with more decimals',
    )
