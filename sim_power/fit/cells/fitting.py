"""The whole fit: from logs to parameters, their error, and what is left open."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.progress import Progress
from sim_power.core.rounding import rounded
from sim_power.fit.cells import extras
from sim_power.fit.cells.chemistry import Clues
from sim_power.fit.cells.findings import Findings
from sim_power.fit.cells.layout import SPARE, cutoff_voltage, without_rebound
from sim_power.fit.cells.parameters import circuit_values, range_values
from sim_power.fit.cells.placing import place
from sim_power.fit.cells.regression import Regression
from sim_power.fit.cells.result import Fit, replay
from sim_power.fit.cells.rough import own_error
from sim_power.fit.cells.runs import Run, discharges, make_run, without_glitches
from sim_power.fit.cells.selection import best_circuit
from sim_power.fit.cells.unmetered import fit_run_down
from sim_power.logs.profile import Profile

CLEARLY_BETTER = 0.8  # as a ratio of errors
READING_ERROR = 5e-4  # of the voltage; differences under it do not tell how rows are meant
OTHER_PACK = 1.4  # as a ratio of typical voltages
POOR_FIT = 0.02  # of the voltage


def fit_battery(
    logs: Sequence[Profile],
    slow_log: Profile | None = None,
    rows: str | None = None,
    capacity: float | None = None,
    *,
    chemistry: str | None = None,
    cells: int | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit a battery. With no `rows`, the logs are read in the way that explains them best."""
    report, clues = progress or (lambda *_: None), Clues(capacity, chemistry, cells)
    if bare := [log for log in logs if not log.has_load and log.voltage_v is not None]:
        if len(logs) > 1 or slow_log:
            raise InputError(
                f'{bare[0].source}: this robot measures no current, so the log cannot be placed '
                'beside others; fit it alone with --capacity, or leave it out'
            )
        return fit_run_down(bare[0], rows or 'start', clues)
    report('Placing the logs', 0.0)
    rows, notices = _reading(logs, rows)
    runs = []
    for log in logs:
        whole = make_run(log, rows)
        run = without_glitches(whole)
        if glitches := whole.measured.sum() - run.measured.sum():
            notices.append(
                f'{run.name}: {glitches} single voltages jump with no cause in the current, and '
                'are left out; check the sensor'
            )
        runs.append(without_rebound(run))
    slow = make_run(slow_log, rows) if slow_log else None
    _require_discharges_of_one_pack(runs, slow)
    layout, matches = place(runs, slow, clues)
    if capacity and layout.capacity > capacity * SPARE:
        raise InputError(
            f'--capacity {capacity:g}: the logs draw {layout.capacity / SPARE:.4g} Ah; '
            'raise it, or leave it out'
        )
    regression = Regression(runs, layout)
    solution = best_circuit(regression, report)
    x = solution.x
    shares = [response.shares for response in regression.responses(x)]
    values = circuit_values(layout, x)
    cutoff = cutoff_voltage([*runs, slow] if slow else runs)
    if cutoff and cutoff < x.ocv[-1]:
        values['cutoff_voltage'] = rounded(cutoff, 3)
    if slow or not all(run.is_steady for run in runs):
        open_circuit = [np.interp(share, layout.knots, x.ocv) for share in shares]
        values |= extras.thermal_values(runs, open_circuit)
    values |= extras.charger_values(runs, layout, values['ocv_voltages'][-1])
    values |= range_values(runs, shares)

    replays = []
    for index, (run, factor) in enumerate(zip(runs, x.pack_factors, strict=True)):
        report('Replaying', index / len(runs))
        replays.append(replay(values, run, shares[index][0], float(factor)))
    findings = Findings(runs, slow, layout, matches, clues, values)
    notices += findings.notices(shares, x)
    notices += [
        f'{each.run.name} is fitted poorly, to {each.rmse:.3g} V; check that all logs are of '
        'one kind of pack, with no gaps and with their temperatures'
        for each in replays
        if each.rmse > POOR_FIT * x.ocv.mean()
    ]
    typical, error = next(iter(matches), None), solution.validation_error
    return Fit(values, rows, replays, error, typical, findings.undetermined(), notices)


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


def _reading(logs: Sequence[Profile], asked: str | None) -> tuple[str, list[str]]:
    """Return whether rows are starts or ends, and a warning if the logs speak against that."""
    rows = asked or 'start'
    other = 'end' if rows == 'start' else 'start'

    def error(log: Profile, reading: str) -> float:
        run = make_run(log, reading)
        return math.hypot(own_error(run), READING_ERROR * np.nanmax(run.volts))

    # One log must tell the readings apart, and the others together must not speak against it.
    ratios = [error(log, other) / error(log, rows) for log in logs]
    if max(min(ratios), math.prod(ratios)) >= CLEARLY_BETTER:
        return rows, []
    if asked:
        return rows, [f'the logs fit clearly better with --rows {other}; check how they were taken']
    return other, [
        f"each row's current is read as ending at its time, which fits best; "
        f'give --rows {other} to simulate these logs too'
    ]
