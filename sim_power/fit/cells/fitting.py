"""The whole fit: from logs to parameters, their error, and what is left open."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.core.progress import Progress
from sim_power.core.rounding import rounded
from sim_power.fit.cells.chemistry import Clues, Match, Stretch, identify
from sim_power.fit.cells.layout import (
    SPARE,
    Layout,
    binned,
    cutoff_voltage,
    deepest_ah,
    lay_out,
    pooled,
    rough_offsets,
    top_voltage,
    without_rebound,
)
from sim_power.fit.cells.old_pack import OldPack
from sim_power.fit.cells.parameters import (
    charger_values,
    circuit_values,
    range_values,
    thermal_values,
)
from sim_power.fit.cells.priors import SAG_AT_1C
from sim_power.fit.cells.regression import Regression, own_error
from sim_power.fit.cells.result import Evidence, Fit, replay
from sim_power.fit.cells.runs import Run, discharges, make_run, without_glitches
from sim_power.fit.cells.selection import best_circuit, tabled_circuit
from sim_power.fit.cells.unmetered import NO_CURRENT, fit_run_down
from sim_power.logs.profile import Floats, Profile

CLEARLY_BETTER = 0.8  # as a ratio of errors
READING_ERROR = 5e-4  # of the voltage; differences under it do not tell how rows are meant
OTHER_PACK = 1.4  # as a ratio of typical voltages
SLOW_SHARE = 0.2  # of the sag under a mean load builds too slowly for changes of current to show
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
    if any(log.rows == 'end' for log in logs):  # as a counter may show
        rows = 'end'
    loaded, slow = (logs[:-1], logs[-1]) if has_slow else (logs, None)
    fit = fit_battery(loaded, slow, rows, clues, progress)
    if old and not slow and (known := old.clues(fit, clues)) != clues:
        fit = fit_battery(loaded, slow, rows, known, progress)
        flags = ' '.join(f'--{n} {v:g}' for n, v in vars(known).items() if v != vars(clues)[n])
        text = (
            "the logs cover only part of a discharge, so they are taken to be of the file's pack, "
            f'as with {flags}'
        )
        fix = 'for another pack, give its own figures'
        fit.notices.insert(0, Notice('pack_taken_from_file', '', text, fix))
    if any(log.rows != fit.rows for log in logs):  # their notices were about the other reading
        logs = read(fit.rows)
    return replace(fit, notices=[*(each for log in logs for each in log.notices), *fit.notices])


def fit_battery(
    logs: Sequence[Profile],
    slow_log: Profile | None = None,
    rows: str | None = None,
    clues: Clues = NO_CLUES,
    progress: Progress | None = None,
) -> Fit:
    """Fit a battery. With no `rows`, the logs are read in the way that explains them best."""
    report, capacity = progress or (lambda *_: None), clues.capacity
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
    layout, matches = _place(runs, slow, clues)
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
        values |= thermal_values(runs, open_circuit)
    values |= charger_values(runs, layout, values['ocv_voltages'][-1])
    values |= range_values(runs, shares)

    replays = []
    for index, (run, factor) in enumerate(zip(runs, x.pack_factors, strict=True)):
        report('Replaying', index / len(runs))
        replays.append(replay(values, run, shares[index][0], float(factor)))
    evidence = Evidence(runs, slow, layout, matches, clues, values)
    notices += evidence.notices(shares, x, replays)
    typical, error = next(iter(matches), None), solution.validation_error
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
    """Return whether rows are starts or ends, and a notice if the logs speak against that."""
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
        text = f'the logs fit clearly better with --rows {other}'
        return rows, [Notice('rows_fit_otherwise', '', text, 'check how they were taken')]
    text = "each row's current is read as ending at its time, which fits best"
    fix = f'give --rows {other} to simulate these logs too'
    return other, [Notice('rows_fit_as_ends', '', text, fix)]


def _place(runs: list[Run], slow: Run | None, clues: Clues) -> tuple[Layout, list[Match]]:
    """Return the layout, and with no slow discharge the chemistries that would suit it."""
    offsets = rough_offsets(runs, slow)
    if slow:
        if any(offsets):
            offsets = _small_fit(runs, lay_out(runs, slow, offsets, clues.capacity))[0]
        return lay_out(runs, slow, offsets, clues.capacity), []
    if all(run.is_steady for run in runs):
        ah, volts = binned(*pooled(runs, offsets))
    else:
        offsets, ah, volts = _small_fit(runs, lay_out(runs, None, offsets, None))
    rate = np.mean([run.weights @ run.amps for run in runs]) / (clues.capacity or ah[-1])
    unseen = SLOW_SHARE if any(run.step_resistance() for run in runs) else 1.0
    volts = volts * (1.0 + unseen * SAG_AT_1C * np.clip(rate, 0.0, 1.0))
    # In the cold, yet more of the sag passes for a lower open-circuit voltage.
    top = max([volts[0], *(top_voltage(run) for run in runs if not run.is_steady)])
    known_rate = float(rate) if clues.capacity else 0.0
    span = SPARE * deepest_ah(runs, offsets)
    matches = identify(Stretch(ah, volts, top, span, known_rate), clues)
    if matches and matches[0].top < 1.0 and not (clues.capacity or cutoff_voltage(runs)):
        matches = []  # a stretch with neither end, and no scale, could lie almost anywhere
    return lay_out(runs, None, offsets, clues.capacity, *matches[:1]), matches


def _small_fit(runs: list[Run], layout: Layout) -> tuple[tuple[float, ...], Floats, Floats]:
    """Return the offsets that suit a small circuit, and its open-circuit voltage by Ah drawn."""
    x = tabled_circuit(Regression(runs, layout, placing=True), 2).x
    drawn = (1.0 - layout.knots) * layout.capacity
    return tuple(x.offsets * layout.capacity), drawn[::-1], x.ocv[::-1]
