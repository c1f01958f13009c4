"""A recording of several runs, as after a reset or a reboot: which are read, and how they join."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim_power.core.caller import option
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.logs.profile import Floats, Switches

NEGLIGIBLE = 0.01  # the share of a recording that may be left out
MOST_LISTED = 12
EDGE = 3  # readings that give the voltage at the start or the end of a run
NOISE, RECOVERY = 0.005, 0.03  # shares of the voltage
RECOVERED = 0.3  # the share of its fall that a pack may win back at rest
START_UP = 3.0  # s that a sensor may take to give its first reading


class LoggedRun(NamedTuple):
    time: Floats
    amps: Floats  # positive while discharging; NaN where unknown
    volts: Floats
    is_active: Switches  # where the robot may have been at work


def choose_runs(source: str, sizes: Sequence[float], unit: str, run: int | None) -> list[int]:
    """Return the index of the run that was asked for, or else of all that are not negligible."""
    if run is not None:
        if not 1 <= run <= len(sizes):
            raise several_runs(source, f'has no run {run}', sizes, unit)
        return [run - 1]
    order = np.argsort(sizes, kind='stable')
    is_negligible = np.cumsum(np.take(sizes, order)) <= NEGLIGIBLE * sum(sizes)
    return sorted(order[~is_negligible].tolist()) or [int(order[-1])]


def several_runs(source: str, problem: str, sizes: Sequence[float], unit: str) -> InputError:
    largest = sorted(np.argsort(sizes)[-MOST_LISTED:].tolist())
    choices = (f'{option("run", index + 1)} ({sizes[index]:.0f} {unit})' for index in largest)
    return InputError(f'{source}: {problem}; give {" or ".join(choices)}')


def runs_of_one_charge(
    source: str, runs: Sequence[LoggedRun], cause: str, run: int | None, warn: Warn
) -> list[int]:
    """Return the indices of the measured runs to join. A pack may have been changed between two."""
    sizes, unit = _sizes(runs)
    chosen = choose_runs(source, sizes, unit, run)
    if run is not None or len(runs) == 1:
        return chosen
    problem = f'{cause}, so it holds {len(runs)} runs'
    if _voltage_goes_on(runs):
        chosen = list(range(len(runs)))
    elif len(chosen) > 1 and not _voltage_goes_on([runs[index] for index in chosen]):
        problem += ', and its voltage does not show them to be of one charge'
        raise several_runs(source, problem, sizes, unit)
    how = ['they are joined, as the voltage goes on'] if len(chosen) > 1 else []
    if len(chosen) < len(runs):
        how.append(f'those that make under {NEGLIGIBLE:.0%} of it are left out')
    warn(Notice('several_runs', source, f'{problem}; {", and ".join(how)}'))
    return chosen


def joined(times: Sequence[Floats]) -> Floats:
    """Return the times of runs from zero, each starting as the one before it ends."""
    starts = np.cumsum([0.0, *(time[-1] - time[0] for time in times[:-1])])
    return np.concatenate([t - t[0] + start for t, start in zip(times, starts, strict=True)])


def known_current(source: str, run: LoggedRun, gaps: str | None) -> Floats:
    """Return the current, with an unknown start or end that matters settled by `gaps`."""
    time, amps = run.time, run.amps.copy()
    if not (known := np.flatnonzero(np.isfinite(amps))).size:
        if run.is_active.any() and gaps != 'off':
            raise InputError(
                f'{source}: one of its runs has no measured current; choose another with '
                f'{option("run", ...)}, or if nothing was drawn in it, give {option("gaps", "off")}'
            )
        return amps
    spans = np.diff(time, append=time[-1]) * run.is_active
    ends = {'first': (slice(known[0]), 0), 'last': (slice(known[-1] + 1, None), -1)}
    for name, (rows, nearest) in ends.items():
        if (seconds := spans[rows].sum()) <= max(START_UP, NEGLIGIBLE * spans.sum()):
            continue
        if not gaps:
            raise InputError(
                f'{source}: has no measured current for the {name} {seconds:.0f} s; give '
                f'{option("gaps", "hold")} if it was as in the nearest reading, or '
                f'{option("gaps", "off")} if nothing was drawn'
            )
        amps[rows] = amps[known[nearest]] if gaps == 'hold' else 0.0
    return amps


def _sizes(runs: Sequence[LoggedRun]) -> tuple[list[float], str]:
    """Return the charge that each run moves, or its length where no current tells."""
    every = np.abs(np.concatenate([run.amps for run in runs]))
    if not np.nansum(every):
        return [float(np.ptp(run.time)) for run in runs], 's'
    usual = float(np.nanmean(every))
    loads = (np.where(np.isnan(run.amps), usual * run.is_active, run.amps) for run in runs)
    mah = (np.abs(a[:-1]) @ np.diff(run.time) / 3.6 for a, run in zip(loads, runs, strict=True))
    return list(map(float, mah)), 'mAh'


def _voltage_goes_on(runs: Sequence[LoggedRun]) -> bool:
    """Tell whether each run starts where the last one ended, once the sag is taken out."""
    readings = [(np.nan_to_num(r.amps[r.volts > 0]), r.volts[r.volts > 0]) for r in runs]
    if not all(len(volts) for _, volts in readings):
        return False
    jumps, moves = (np.concatenate([np.diff(each[i]) for each in readings]) for i in (0, 1))
    ohms = -(jumps @ moves) / (jumps @ jumps) if jumps.any() else 0.0
    rested = [volts + ohms * amps for amps, volts in readings]
    for before, after in pairwise(rested):
        start, end = np.median(before[:EDGE]), np.median(before[-EDGE:])
        allowed = np.clip(RECOVERED * abs(start - end), NOISE * end, RECOVERY * end)
        if abs(np.median(after[:EDGE]) - end) > allowed:
            return False
    return True
