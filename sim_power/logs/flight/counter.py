"""Holding a flight's current to the autopilot's count of the charge, which misses no reading."""

from __future__ import annotations

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.logs.checks import TOLERANCE, gaps
from sim_power.logs.flight.series import Readings
from sim_power.logs.profile import Floats

COUNTER_SLACK = 3.0  # mAh, as telemetry counts whole ones
OTHER_SCALE = 0.05  # the share by which a pack's own gauge may differ from the autopilot's sensor
LONGEST_GAP = 86_400.0  # s
HIGHEST = 1.5  # times the largest reading, for the mean current in a gap


def by_counter(source: str, run: Readings, warn: Warn) -> Readings:
    """Return the rows that have a current, with gaps and sparse readings settled by the counter.

    A gap stays where the column `needs_motion` is set, as the counter does not tell that.
    """
    measured = np.flatnonzero(np.isfinite(run['amps']))
    has_lost = len(measured) and len(measured) < (1.0 - TOLERANCE) * np.ptp(measured)
    run = run.where(np.isfinite(run['amps']))
    time, amps, mah = run.time, run['amps'].copy(), run['mah']
    counted = np.flatnonzero(np.isfinite(mah))
    if len(counted) < 2 or not np.ptp(mah[counted]):
        return run
    hours, is_gap = np.diff(time) / 3.6, gaps(time)  # in mAh for each ampere
    missed = mah - np.r_[0.0, np.cumsum(amps[:-1] * hours)]
    filled = []
    # While a sensor gives no current, the counter stands still too.
    is_counted = (np.diff(measured) == 1) & (np.diff(time) < LONGEST_GAP)
    for row in np.flatnonzero(is_gap & is_counted & (run['needs_motion'][:-1] != 1)):
        if 0 < (after := int(counted.searchsorted(row, 'right'))) < len(counted):
            mean = amps[row] + np.diff(missed[counted[after - 1 : after + 1]])[0] / hours[row]
            if abs(mean) <= HIGHEST * np.abs(amps).max():
                amps[row], is_gap[row] = mean, False
                filled.append(int(row))
    span = slice(counted[0], counted[-1])
    by_rows, steps = (amps[:-1] * hours)[span], np.abs(np.diff(mah[counted]))
    drawn, count = by_rows.sum(), mah[counted[-1]] - mah[counted[0]]
    error = abs(drawn - count) - max(COUNTER_SLACK, steps[steps > 0].min() * (steps == 0).any())
    unseen = (np.abs(np.diff(run['amps'])) * hours)[span].sum()  # between two readings
    text = f"its readings add up to {drawn:.0f} mAh, and the log's own counter to {count:.0f} mAh"
    if error <= TOLERANCE * abs(count) or is_gap.any() or has_lost:
        pass
    elif error <= unseen and drawn * count > 0.0:
        amps *= count / drawn
        warn(Notice('current_from_counter', source, f'{text}, to which they are scaled'))
    elif abs(abs(drawn) - abs(count)) > OTHER_SCALE * abs(count) + COUNTER_SLACK:
        raise InputError(
            f"{source}: {text}; check the current's sensor, or to go by the readings, export them "
            'with ulog2csv or mavlogdump.py and delete the column of the counter'
        )
    if filled:
        text = f'has no readings for {np.diff(time)[filled].sum():.0f} s, which its counter settles'
        warn(Notice('current_from_counter', source, text))
    return _with_rows_in(filled, run, amps)


def _with_rows_in(filled: list[int], run: Readings, amps: Floats) -> Readings:
    """Give each of these gaps a row a second, with its mean current and no other reading."""
    time = run.time
    added = [np.arange(time[row] + 1.0, time[row + 1] - 0.5) for row in filled]
    rows = np.repeat(np.array(filled, int), list(map(len, added)))
    columns = {name: np.insert(values, rows + 1, np.nan) for name, values in run.columns.items()}
    columns['amps'] = np.insert(amps, rows + 1, amps[rows])
    columns['volts'][np.searchsorted(rows, filled) + np.array(filled, int)] = np.nan
    offset = np.insert(run.offset, rows + 1, run.offset[rows])
    return Readings(offset, np.insert(time, rows + 1, np.concatenate([[], *added])), columns)
