"""A voltage curve from a log with no current, which is read as a run-down under a steady load."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.core.rounding import rounded
from sim_power.fit.cells.chemistry import WHOLE, Clues, Match, Stretch, best_match, possible
from sim_power.fit.cells.layout import USUAL_KNOTS, binned, cutoff_voltage
from sim_power.fit.cells.result import Fit, replay
from sim_power.fit.cells.runs import FEWEST_ROWS, make_run
from sim_power.logs.profile import Floats, Profile

NO_CURRENT = 'this robot measures no current'
LEAST_FALL = 0.02  # of the voltage
MOST_RISE = 0.15  # of that fall; more is a charge, or a load that is not steady


def fit_run_down(log: Profile, rows: str, clues: Clues) -> Fit:
    problem = f'{log.source}: {NO_CURRENT}'
    if not clues.capacity:
        raise InputError(
            f'{problem}, so there is no discharge to count; log the pack with a current sensor, '
            'or give --capacity to get the voltage curve from a steady run-down'
        )
    stretch = _falling_voltage(log, problem)
    first, last = stretch.volts[[0, -1]]
    matches = possible(stretch, replace(clues, capacity=None))
    # A run-down is mostly logged from full until the robot stops.
    whole = [
        each
        for each in matches
        if each.cells == matches[0].cells and each.share_at(first) - each.share_at(last) > WHOLE
    ]
    match = whole[0] if whole else best_match(stretch, replace(clues, capacity=None))
    bottom, top = (match.share_at(last), match.share_at(first)) if match else (0.0, 0.0)
    if not match or top - bottom < LEAST_FALL:
        raise InputError(
            f'{problem}, and a fall from {first:.4g} to {last:.4g} V suits no usual pack; check '
            '--chemistry and --cells, or log the pack with a current sensor'
        )
    amps = (top - bottom) * clues.capacity / stretch.span
    run = make_run(replace(log, current_a=np.full(len(log.time_s), -amps)), rows)
    shares = top - (top - bottom) * stretch.drawn / stretch.span
    values: dict[str, Any] = {
        'capacity': rounded(clues.capacity),
        'ocv_percentages': rounded(USUAL_KNOTS),
        'ocv_voltages': rounded(_curve(shares[::-1], stretch.volts[::-1], match), 5),
        'resistance': 0.0,
    }
    if cutoff := cutoff_voltage([run]):
        values['cutoff_voltage'] = rounded(cutoff, 3)
    values['fitted_percentage_range'] = [round(bottom, 2), round(top, 2)]
    values['fitted_current_range'] = rounded([-amps, -amps], 3)
    assumed = f'a steady {amps:.3g} A, from {top:.0%} to {bottom:.0%} of {match.in_words}'
    undetermined = [
        f'Load: no current was measured, so it is taken to be {assumed}.',
        "Resistance: it has none, so the voltage is that under this log's load, whatever the load.",
        f'Outside that charge: the voltage is the usual curve of {match.in_words}.',
        *([] if cutoff else ['Cut-off voltage: the log is not seen to end at one.']),
        'Charger: set charge_current. The default is 1C.',
    ]
    fix = 'check that this is likely'
    if not (clues.chemistry and clues.cells):
        fix = 'if it has other cells, give --chemistry and --cells'
    text = f'{NO_CURRENT}, so it is taken to draw {assumed}'
    notices = [Notice('steady_load_assumed', log.source, text, fix)]
    return Fit(values, rows, [replay(values, run, top)], math.nan, match, undetermined, notices)


def _falling_voltage(log: Profile, problem: str) -> Stretch:
    """Return the voltage by hours, which are the Ah that one ampere would draw."""
    assert log.voltage_v is not None
    known = log.voltage_v > 0.0
    if known.sum() < FEWEST_ROWS or not log.duration_s:
        raise InputError(f'{problem}, and has {known.sum()} voltages; give at least {FEWEST_ROWS}')
    hours, volts = binned((log.time_s[known] - log.time_s[0]) / 3600.0, log.voltage_v[known])
    falling = np.minimum.accumulate(volts)
    fall = volts[0] - volts[-1]
    if fall < LEAST_FALL * volts[0] or (volts - falling).max() > MOST_RISE * fall:
        raise InputError(
            f'{problem}, and its voltage does not fall steadily; log one run-down from full to '
            'empty under a steady load'
        )
    return Stretch(hours, falling, volts[0], log.duration_s / 3600.0)


def _curve(shares: Floats, volts: Floats, match: Match) -> Floats:
    """Return a table through rising points, which follows the usual curve beyond them."""
    nearest = np.clip(USUAL_KNOTS, shares[0], shares[-1])
    beyond = match.volts_at(USUAL_KNOTS) - match.volts_at(nearest)
    return np.asarray(np.interp(USUAL_KNOTS, shares, volts) + beyond)
