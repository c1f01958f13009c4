"""The whole fit: from logs to parameters, their error, and what is left open."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, refuse_faults
from sim_power.core.progress import Progress
from sim_power.core.rounding import rounded
from sim_power.fit.cells.chemistry import Clues, generic_cell
from sim_power.fit.cells.layout import SPARE, cutoff_voltage, without_rebound
from sim_power.fit.cells.old_pack import OldPack
from sim_power.fit.cells.parameters import (
    charger_values,
    circuit_values,
    range_values,
    thermal_values,
)
from sim_power.fit.cells.placing import place
from sim_power.fit.cells.regression import Regression, own_error
from sim_power.fit.cells.result import Evidence, Fit, replay
from sim_power.fit.cells.runs import Run, discharges, make_run, shows_the_cold, without_glitches
from sim_power.fit.cells.selection import best_circuit
from sim_power.fit.cells.unmetered import NO_CURRENT, fit_run_down
from sim_power.logs.checks import do_rows_matter
from sim_power.logs.profile import Profile

CLEARLY_BETTER = 0.8  # as a ratio of errors
READING_ERROR = 5e-4  # of the voltage; differences under it do not tell how rows are meant
OTHER_PACK = 1.4  # as a ratio of typical voltages
NO_CLUES = Clues()


def fit_logs(
    read: Callable[[str], list[Profile]],
    has_slow: bool,
    rows: str | None,
    clues: Clues,
    old: OldPack | None,
    progress: Progress | None,
) -> Fit:
    """Fit the logs that `read` gives for a reading of their rows, and put their notices first.

    With `has_slow` the last is a slow discharge. `old` is the pack that the fit will replace.
    """
    logs = read(rows or 'start')
    refuse_faults(each for log in logs for each in log.notices)
    if any(log.rows == 'end' for log in logs):  # as a counter may show
        rows = 'end'
    loaded, slow = (logs[:-1], logs[-1]) if has_slow else (logs, None)
    fit = fit_battery(loaded, slow, rows, clues, progress, old)
    if any(log.rows != fit.rows for log in logs):  # their notices were about the other reading
        logs = read(fit.rows)
    notices = [*(each for log in logs for each in log.notices), *fit.notices]
    refuse_faults(notices)
    return replace(fit, notices=notices)


def fit_battery(
    logs: Sequence[Profile],
    slow_log: Profile | None = None,
    rows: str | None = None,
    clues: Clues = NO_CLUES,
    progress: Progress | None = None,
    old: OldPack | None = None,
) -> Fit:
    """Fit a battery. With no `rows`, the logs are read in the way that explains them best."""
    report = progress or (lambda *_: None)
    if bare := [log for log in logs if not log.has_load and log.voltage_v is not None]:
        if len(logs) > 1 or slow_log:
            raise InputError(
                f'{bare[0].source}: {NO_CURRENT}, so the log cannot be placed beside others; '
                'fit it alone with --capacity, or leave it out'
            )
        return fit_run_down(bare[0], rows or 'start', clues)
    report('Placing the logs', 0.0)
    rows, notices = _reading(logs, rows)
    runs = []
    for log in logs:
        whole = make_run(log, rows)
        run = without_glitches(whole)
        if glitches := whole.measured.sum() - run.measured.sum():
            text = f'{glitches} single voltages jump with no cause in the current, and are left out'
            notices.append(Notice('voltage_glitches', run.name, text, 'check the sensor'))
        runs.append(without_rebound(run))
    slow = make_run(slow_log, rows) if slow_log else None
    _require_discharges_of_one_pack(runs, slow)
    layout, typical, clues = place(runs, slow, clues, old, notices.append)
    if clues.capacity and layout.capacity > clues.capacity * SPARE:
        raise InputError(
            f'--capacity {clues.capacity:g}: the logs draw {layout.capacity / SPARE:.4g} Ah; '
            'raise it, or leave it out'
        )
    chemistry = typical.chemistry if typical else clues.chemistry or 'li_ion'
    cell = generic_cell(chemistry)
    law = float(cell['resistance_activation']), float(cell['rc_activations'][0])
    regression = Regression(runs, layout, law=None if shows_the_cold(runs) else law)
    solution = best_circuit(regression, report)
    x = solution.x
    shares = [response.shares for response in regression.responses(x)]
    values = circuit_values(layout, x)
    cutoff = cutoff_voltage([*runs, slow] if slow else runs)
    if cutoff and cutoff < x.ocv[-1]:
        values['cutoff_voltage'] = rounded(cutoff, 3)
    if slow or not all(run.is_steady for run in runs):
        open_circuit = [np.interp(share, layout.knots, x.ocv) for share in shares]
        values |= thermal_values(runs, open_circuit)
    values |= charger_values(runs, layout, values['ocv_voltages'][-1])
    values |= range_values(runs, shares)

    replays = []
    for index, (run, factor) in enumerate(zip(runs, x.pack_factors, strict=True)):
        report('Replaying', index / len(runs))
        replays.append(replay(values, run, shares[index][0], float(factor)))
    typical = None if slow else typical
    evidence = Evidence(runs, slow, layout, typical, clues, values, chemistry)
    evidence.refuse_misfits(shares, x, replays)
    if x.log_packs.size:
        text = (
            f'the logs are taken to be of several packs, with {x.pack_factors.min():.2f} to '
            f'{x.pack_factors.max():.2f} times the resistance that is written'
        )
        notices.append(Notice('several_packs', '', text, 'if they are of one, add temperature_c'))
    error = solution.validation_error
    return Fit(values, rows, replays, error, typical, evidence.undetermined(), notices)


def _require_discharges_of_one_pack(runs: list[Run], slow: Run | None) -> None:
    for group in [runs, [slow]] if slow else [runs]:
        if not any(map(discharges, group)):
            raise InputError(
                f'{", ".join(run.log.source for run in group)}: no discharge, only charging; '
                'give a log of the pack under load, with the current negative while discharging'
            )
    usual = [(float(np.nanmedian(run.volts)), run.log.source) for run in [*runs, slow] if run]
    (low, low_log), (high, high_log) = min(usual), max(usual)
    if high > OTHER_PACK * low:
        raise InputError(
            f'{high_log} is at about {high:.3g} V but {low_log} at {low:.3g} V; give logs of '
            'one pack, or of one cell and then set series and parallel'
        )


def _reading(logs: Sequence[Profile], asked: str | None) -> tuple[str, list[Notice]]:
    """Return whether rows are starts or ends, with a notice if that was not the default."""
    rows = asked or 'start'
    other = 'end' if rows == 'start' else 'start'

    def error(log: Profile, reading: str) -> float:
        run = make_run(log, reading)
        return math.hypot(own_error(run), READING_ERROR * np.nanmax(run.volts))

    def is_clear(ratios: list[float]) -> bool:
        """One log must tell the readings apart, and the others must not speak against it."""
        return max(min(ratios), math.prod(ratios)) < CLEARLY_BETTER

    ratios = [error(log, other) / error(log, rows) for log in logs]
    if is_clear(ratios):
        if asked:
            raise InputError(f'--rows {asked}: the voltages show otherwise; give --rows {other}')
        text = "each row's current is read as ending at its time, which fits best"
        fix = f'give --rows {other} to simulate these logs too'
        return other, [Notice('rows_fit_as_ends', '', text, fix)]
    for log in () if asked or is_clear([1.0 / ratio for ratio in ratios]) else logs:
        run = make_run(log, rows)
        # At an even pace, the two readings differ only by the first and the last row.
        if np.ptp(run.dt[1:]) > run.interval and do_rows_matter(run.amps, run.dt[1:]):
            raise InputError(
                f"{log.source}: its charge depends on whether each row's current starts or ends at "
                'its time, which the voltage does not show; give --rows start or --rows end'
            )
    return rows, []
