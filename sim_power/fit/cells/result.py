"""What a fit gives: parameters, each log played through them, notices, and what is left open."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from sim_power.battery.settings import BatterySettings
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.fit.cells.chemistry import CHEMISTRIES, Clues, Match
from sim_power.fit.cells.circuit import Unknowns
from sim_power.fit.cells.layout import Layout
from sim_power.fit.cells.runs import Run, shows_the_cold
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.simulation import run_profile

OTHER_CURVE = 0.04  # of the voltage
POOR_FIT = 0.02  # of the voltage
ONE_KIND = 'give logs of one kind of pack, with their temperatures and any charging current'


@dataclass(frozen=True)
class Replay:
    run: Run
    initial_percentage: float
    resistance_factor: float  # of this log's pack, where the logs are of several
    volts: Floats

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.nanmean((self.volts - self.run.volts) ** 2)))


@dataclass(frozen=True)
class Fit:
    values: dict[str, Any]
    rows: str
    replays: list[Replay]
    validation_rmse: float  # NaN where no circuit was fitted
    typical: Match | None  # the pack whose usual curve stands in where the logs do not go
    undetermined: list[str]
    notices: list[Notice]

    @property
    def rmse(self) -> float:
        return sum(each.rmse for each in self.replays) / len(self.replays)


def replay(values: dict[str, Any], run: Run, share: float, factor: float = 1.0) -> Replay:
    """Play a run's current from `share` of the charge, with `factor` times the resistance."""
    start = min(max(float(share), 0.0), 1.0)
    own = {
        'initial_percentage': start,
        'resistance': factor * values['resistance'],
        'rc_resistances': [factor * ohms for ohms in values.get('rc_resistances', ())],
    }
    log = run.log
    columns = {name: getattr(log, name) for name in ('current_a', 'temperature_c', 'ambient_c')}
    bare = Profile(log.time_s, **columns, rows=log.rows, source=log.source)
    result = run_profile(BatterySettings.from_values(values | own), bare, past_cutoff=True)
    return Replay(run, start, factor, result.voltage_v)


@dataclass(frozen=True)
class Evidence:
    """What a fit rests on."""

    runs: list[Run]
    slow: Run | None
    layout: Layout
    typical: Match | None
    clues: Clues
    values: dict[str, Any]
    chemistry: str  # whose temperature law stands in, if the logs show none

    def refuse_misfits(self, shares: list[Floats], x: Unknowns, replays: list[Replay]) -> None:
        knots, volts = self.layout.knots, x.ocv.mean()
        for each, share in zip(replays, shares, strict=True):
            moved = np.median(np.abs(np.interp(share, knots, x.ocv - self.layout.guess)))
            if self.slow and moved > OTHER_CURVE * volts:
                raise InputError(
                    f'{each.run.log.source}: lies {moved:.3g} V from the slow discharge '
                    f'{self.slow.name}; give logs of one pack'
                )
        if (worst := max(replays, key=lambda each: each.rmse)).rmse > POOR_FIT * volts:
            raise InputError(
                f'{worst.run.log.source}: the best fit misses its voltage by {worst.rmse:.3g} V; '
                f'{ONE_KIND}'
            )

    def undetermined(self) -> list[str]:
        values, runs, lowest = self.values, self.runs, self.layout.lowest
        ends_empty = 'cutoff_voltage' in values
        gaps = [
            (
                not (self.slow or self.clues.capacity),
                f'Capacity under a lighter load: {values["capacity"]:g} Ah is what the logs drew '
                'down to cut-off. Give --capacity, or a slow discharge as --ocv.',
            ),
            (not ends_empty, 'Cut-off voltage: no log is seen to end at one.'),
            (not self.slow, f'Full charge: {self._full_charge()}'),
            (
                all(run.is_steady for run in runs),
                'Resistance: the current is too steady to tell resistance from open-circuit '
                'voltage well. Add a log with a varying load.',
            ),
            (
                lowest > 0.02,
                f'Under {lowest:.0%} charge: no log under load goes there, so resistances are '
                f'extrapolated{self._low_voltage()}.',
            ),
            (True, self._temperatures()),
            (
                'heat_capacity' not in values,
                'Self-heating: no measured temperature follows the load clearly.',
            ),
            (
                'charge_termination_current' not in values,
                'Charger: no log holds a whole charge, so check charge_current. The default is 1C.',
            ),
        ]
        return [text for applies, text in gaps if applies]

    def _full_charge(self) -> str:
        if not self.typical or self.typical.top == 1.0:
            return (
                "100% is the logs' fullest moment, and the open-circuit voltage comes from loaded "
                'rows. A slow discharge from full, as --ocv, settles both.'
            )
        return (
            f'no log starts full. The usual curve of {self.typical.in_words} puts '
            f'the fullest at {self.values["fitted_percentage_range"][1]:.0%}, and gives the curve '
            'above that. Add a log from full.'
        )

    def _low_voltage(self) -> str:
        if self.typical:
            return f', and the voltage is the usual curve of {self.typical.in_words}'
        return '' if self.slow else ', and so is the voltage'

    def _temperatures(self) -> str:
        known = any(run.knows_celsius for run in self.runs)
        span = '{:.0f} to {:.0f} °C'.format(*self.values['fitted_temperature_range'])
        if shows_the_cold(self.runs):
            return f'Outside {span}: the resistances are extrapolated.'
        seen = f'span only {span}' if known else 'have no temperature_c, and are taken as at 25 °C'
        return (
            f'Cold and heat: the logs {seen}, so the law is that of a usual '
            f'{CHEMISTRIES[self.chemistry][0]} cell. Add logs at two temperatures.'
        )
