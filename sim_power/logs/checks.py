"""The checks on a Profile that was read from a log, whatever its format."""

from __future__ import annotations

import numpy as np

from sim_power.core import caller
from sim_power.core.notices import Notice
from sim_power.logs.profile import Floats, Profile, Switches
from sim_power.logs.voltage_signs import sign_by_voltage

ROWS_TOLERANCE = 0.02
SPIKE = 20.0  # times the largest usual load
GAP = 50.0  # times the usual step
AROUND = 10  # rows on each side of a gap, which show that the logger kept its pace
MANY_CHANGES = 10  # of the load, within a gap's own length before and after it
GAP_STEPS, GAP_SECONDS = 10.0, 3.0  # at a fixed rate, a gap is longer than both
CROWDED = 0.05  # the share of rows that may repeat the time of the two before


def check_profile(
    profile: Profile, *, are_rows_known: bool = False, has_fixed_rate: bool = False
) -> None:
    """Add notices about what is allowed, but changes the result if it was not meant."""
    watts = profile.watts()
    load = profile.current_a if watts is None else watts
    time, rows = profile.time_s, profile.rows
    found = [_repeated_times(time), _loads_not_added(profile)]
    is_measured = profile.voltage_v is not None or profile.temperature_c is not None
    if load is not None:
        gap = _gap_under_load(time, load, is_measured)
        found.append((has_fixed_rate and _gaps_in_rate(time)) or gap)
        if not gap and is_measured and not are_rows_known:  # a gap sets the readings apart too
            found.append(row_timing(time, load, rows, watts is not None))
        elif not gap and rows == 'start':
            found.append(_last_row(time, load))
        if profile.voltage_v is not None:
            found += [_spikes(time, load), _duration(time)]
    profile.notices += [notice.within(profile.source) for notice in found if notice]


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


def has_current(amps: Floats) -> bool:
    """A TurtleBot3 and older autopilots log zeros where there is no sensor."""
    amps = amps[np.isfinite(amps)]
    return len(amps) > 1 and bool(amps.any())


def if_known(values: Floats) -> Floats | None:
    return None if np.isnan(values).all() else values


def if_sensed(celsius: Floats) -> Floats | None:
    """A driver with no thermometer may leave the temperature at zero."""
    return celsius if np.nan_to_num(celsius).any() else None


def is_coarse(time: Floats) -> bool:
    """Two rows at one time are how a step is drawn, but three or more mean a coarse clock."""
    return bool((time[2:] == time[:-2]).sum() > CROWDED * len(time))


def gaps(time: Floats) -> Switches:
    """Tell for each step of a logger with a fixed rate whether rows are missing in it."""
    steps = np.diff(time)
    return steps > max(GAP_STEPS * float(np.median(np.abs(steps))), GAP_SECONDS)


def row_timing(time: Floats, load: Floats, rows: str, in_watts: bool) -> Notice | None:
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


def _gaps_in_rate(time: Floats) -> Notice | None:
    missing = np.diff(time) * gaps(time)
    if missing.sum() <= ROWS_TOLERANCE * time[-1]:
        return None
    text = (
        f'has no readings for {missing.sum():.0f} of its {time[-1]:.0f} s, the longest time from '
        f'{time[missing.argmax()]:.0f} s, as when logging pauses or a link drops; one reading is '
        'held through each gap'
    )
    return Notice('gap_in_log', '', text)


def _gap_under_load(time: Floats, load: Floats, is_measured: bool) -> Notice | None:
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


def _spikes(time: Floats, load: Floats) -> Notice | None:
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


def _duration(time: Floats) -> Notice | None:
    years = (time[-1] - time[0]) / (365 * 86400.0)
    if years <= 3:
        return None
    text = f'was measured for {years:.0f} years'
    return Notice('log_lasts_years', '', text, 'check the unit of its time')


def _last_row(time: Floats, load: Floats) -> Notice | None:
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


def _repeated_times(time: Floats) -> Notice | None:
    if not is_coarse(time):
        return None
    text = f'{int((time[1:] == time[:-1]).sum())} rows repeat a time, so their loads last no time'
    return Notice('repeated_times', '', text, 'save the times with more decimals')


def _loads_not_added(profile: Profile) -> Notice | None:
    if profile.power_w is None or not profile.loads_w:
        return None
    if np.allclose(sum(profile.loads_w.values()), profile.power_w, rtol=0.01):
        return None
    names = ', '.join(f'{name}_w' for name in profile.loads_w)
    text = f'power_w is the whole load, so {names} is not added'
    return Notice('loads_not_added', '', text, 'rename it to add')
