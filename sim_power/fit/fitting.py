"""The whole fit: from logs to parameters, their error, and what is left open."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim_power.battery.settings import BatterySettings
from sim_power.errors import InputError
from sim_power.fit import extras, selection
from sim_power.fit.layout import SPARE, Layout, cutoff_voltage, without_rebound
from sim_power.fit.parameters import circuit_values, rounded
from sim_power.fit.runs import Run, discharges, make_run
from sim_power.logs.profile import Floats, Profile
from sim_power.missions.simulation import run_profile

CLEARLY_BETTER = 0.8  # as a ratio of errors
FINEST_ERROR = 5e-4  # of the voltage; differences under it mean nothing
SLOW_HOURS = 5.0
POOR_FIT = 0.02  # of the voltage
MILLI = 500.0  # times the charge drawn, which suggests a capacity in mAh
OTHER_PACK = 1.4  # as a ratio of typical voltages
OTHER_CURVE = 0.04  # of the voltage


@dataclass(frozen=True)
class Replay:
    """One log's current, played through the battery that the parameters describe."""

    run: Run
    initial_percentage: float
    volts: Floats

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.nanmean((self.volts - self.run.volts) ** 2)))


@dataclass(frozen=True)
class Fit:
    values: dict[str, Any]
    rows: str
    replays: list[Replay]
    validation_rmse: float
    undetermined: list[str]
    warnings: list[str]


def fit_battery(
    logs: Sequence[Profile],
    slow_log: Profile | None = None,
    rows: str | None = None,
    capacity: float | None = None,
) -> Fit:
    """Fit a battery. With no `rows`, the logs are read in the way that explains them best."""
    rows, warnings = _reading(logs, rows)
    runs = [without_rebound(make_run(log, rows)) for log in logs]
    slow = make_run(slow_log, rows) if slow_log else None
    for group in [runs, [slow]] if slow else [runs]:
        if not any(map(discharges, group)):
            raise InputError(
                f'{", ".join(run.log.source for run in group)}: no discharge, only charging; '
                'give a log of the pack under load, with the current negative while discharging'
            )
    _require_one_pack([*runs, slow] if slow else runs)
    layout = selection.place(runs, slow, capacity)
    if capacity and layout.capacity > capacity * SPARE:
        raise InputError(
            f'--capacity {capacity:g}: the logs draw {layout.capacity / SPARE:.4g} Ah; '
            'raise it, or leave it out'
        )
    if capacity and capacity > MILLI * max(run.drawn.max() for run in runs):
        warnings.append(
            f'--capacity {capacity:g} is far above what the logs draw; give Ah, not mAh'
        )
    solution = selection.best_circuit(runs, layout)
    shares = [
        1.0 - (run.drawn + offset) / layout.capacity
        for run, offset in zip(runs, layout.offsets, strict=True)
    ]
    values = circuit_values(layout, solution)
    cutoff = cutoff_voltage([*runs, slow] if slow else runs)
    if cutoff and cutoff < solution.ocv[-1]:
        values['cutoff_voltage'] = rounded(cutoff, 3)
    open_circuit = [np.interp(share, layout.knots, solution.ocv) for share in shares]
    knows_heat = slow or not all(run.is_steady for run in runs)
    if knows_heat and (thermal := extras.fit_thermal(runs, open_circuit)):
        values['compute_temperature'] = True
        values['heat_capacity'] = rounded(thermal.heat_capacity, 3)
        values['heat_dissipation_rate'] = rounded(thermal.dissipation, 3)
    values |= extras.charger_values(runs, layout, values['ocv_voltages'][-1])

    replays = [_replay(values, run, share[0]) for run, share in zip(runs, shares, strict=True)]
    if slow and slow.dt @ (slow.held > 0.0) < SLOW_HOURS * 3600.0:
        warnings.append(
            f'{slow.name} discharges in under {SLOW_HOURS:g} h, which is fast for --ocv; '
            'record one at C/10 or slower, or give it as an ordinary log'
        )
    if slow:
        warnings += [
            f'{run.name} lies {off:.3g} V from the slow discharge {slow.name}; check that both '
            'are of one pack'
            for run, share in zip(runs, shares, strict=True)
            if (off := _distance(share, layout, solution.ocv)) > OTHER_CURVE * solution.ocv.mean()
        ]
    warnings += [
        f'{replay.run.name} is fitted poorly, to {replay.rmse:.3g} V; check that all logs are of '
        'one pack, with no gaps and with their temperatures'
        for replay in replays
        if replay.rmse > POOR_FIT * solution.ocv.mean()
    ]
    left_open = _undetermined(values, runs, layout, capacity is not None)
    return Fit(values, rows, replays, solution.validation_error, left_open, warnings)


def _require_one_pack(runs: list[Run]) -> None:
    usual = [(float(np.nanmedian(run.volts)), run.log.source) for run in runs]
    (low, low_log), (high, high_log) = min(usual), max(usual)
    if high > OTHER_PACK * low:
        raise InputError(
            f'{high_log} is at about {high:.3g} V but {low_log} at {low:.3g} V; give logs of '
            'one pack, or of one cell and then set series and parallel'
        )


def _distance(shares: Floats, layout: Layout, ocv: Floats) -> float:
    """Return how far the fit has moved the slow discharge's curve where a log runs."""
    return float(np.median(np.abs(np.interp(shares, layout.knots, ocv - layout.guess))))


def _reading(logs: Sequence[Profile], asked: str | None) -> tuple[str, list[str]]:
    """Return whether rows are starts or ends, and a warning if the logs speak against that."""
    rows = asked or 'start'
    other = 'end' if rows == 'start' else 'start'

    def error(reading: str) -> float:
        # A product, so that one log that tells the readings apart is not drowned by the others.
        runs = [make_run(log, reading) for log in logs]
        floors = [FINEST_ERROR * np.nanmax(run.volts) for run in runs]
        return math.prod(map(math.hypot, map(selection.own_error, runs), floors))

    if error(rows) * CLEARLY_BETTER <= error(other):
        return rows, []
    if asked:
        return rows, [f'the logs fit clearly better with --rows {other}; check how they were taken']
    return other, [
        f"each row's current is read as ending at its time, which fits best; "
        f'give --rows {other} to simulate these logs too'
    ]


def _replay(values: dict[str, Any], run: Run, share: float) -> Replay:
    start = min(max(float(share), 0.0), 1.0)
    settings = BatterySettings.from_values({**values, 'initial_percentage': start})
    log = run.log
    bare = Profile(
        log.time_s,
        current_a=log.current_a,
        temperature_c=log.temperature_c,
        ambient_c=log.ambient_c,
        rows=log.rows,
        source=log.source,
    )
    return Replay(run, start, run_profile(settings, bare, past_cutoff=True).voltage_v)


def _undetermined(
    values: dict[str, Any], runs: list[Run], layout: Layout, has_capacity: bool
) -> list[str]:
    has_slow = layout.is_measured
    celsius = np.concatenate([run.celsius for run in runs])
    span = f'{celsius.min():.0f} to {celsius.max():.0f} °C'
    knows_temperature = any(run.has_temperature for run in runs)
    ends_empty = 'cutoff_voltage' in values
    findings = [
        (
            not (has_slow or has_capacity or ends_empty),
            f'Capacity: no log is seen to end empty, so {values["capacity"]:g} Ah is only the '
            'charge that they span. Give --capacity, or a log from full to cut-off.',
        ),
        (not ends_empty, 'Cut-off voltage: no log is seen to end at one.'),
        (
            not has_slow,
            "Full charge: 100% is the logs' fullest moment, and the open-circuit voltage comes "
            'from loaded rows. A slow discharge from full, as --ocv, settles both.',
        ),
        (
            all(run.is_steady for run in runs),
            'Resistance: the current is too steady to tell resistance from open-circuit voltage '
            'well. Add a log with a varying load.',
        ),
        (
            layout.lowest > 0.02,
            f'Under {layout.lowest:.0%} charge: no log under load goes there, so resistances are '
            'extrapolated' + ('.' if has_slow else ', and so is the voltage.'),
        ),
        (
            not selection.has_several_temperatures(runs),
            f'Cold and heat: the logs span only {span}. Add one at another temperature.'
            if knows_temperature
            else 'Cold and heat: the logs have no temperature_c. Add logs at two temperatures.',
        ),
        (
            selection.has_several_temperatures(runs),
            f'Outside {span}: the resistances are extrapolated.',
        ),
        (
            'heat_capacity' not in values,
            'Self-heating: no measured temperature follows the load clearly, so it is left off.',
        ),
        (
            'charge_termination_current' not in values,
            'Charger: no log holds a whole charge, so it charges at 1C. Set charge_current.',
        ),
    ]
    return [text for applies, text in findings if applies]
