"""What a fit gives: parameters, each log played through them, notices, and what is left open."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim_power.battery.settings import BatterySettings
from sim_power.core.notices import Notice
from sim_power.fit.cells.chemistry import Clues, Match
from sim_power.fit.cells.circuit import Unknowns
from sim_power.fit.cells.layout import Layout
from sim_power.fit.cells.runs import Run, has_several_temperatures
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.simulation import run_profile

SLOW_HOURS = 5.0
LEAST_COVERED = 0.1  # of --capacity
OTHER_CURVE = 0.04  # of the voltage
POOR_FIT = 0.02  # of the voltage
ONE_KIND = 'check that all logs are of one kind of pack, with no gaps and with their temperatures'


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
    matches: list[Match]  # the best, then its rivals
    clues: Clues
    values: dict[str, Any]

    def notices(self, shares: list[Floats], x: Unknowns, replays: list[Replay]) -> Iterator[Notice]:
        if about_the_chemistry := self._chemistry() if self.matches else self._no_chemistry():
            yield about_the_chemistry
        capacity = self.clues.capacity
        covered = max(map(np.max, shares)) - min(map(np.min, shares))
        if capacity and covered < LEAST_COVERED:
            text = (
                f'the logs span only {covered * capacity:.3g} Ah of --capacity {capacity:g}, so '
                'most of the curve is a guess'
            )
            yield Notice('little_charge_covered', '', text, 'give Ah, not mAh, or add longer logs')
        if x.log_packs.size:
            text = (
                f'the logs seem to be of several packs, with {x.pack_factors.min():.2f} to '
                f'{x.pack_factors.max():.2f} times the resistance that is written'
            )
            yield Notice('several_packs', '', text, 'if they are of one, check their temperatures')
        if self.slow:
            yield from self._slow_log(self.slow, shares, x.ocv)
        for each in replays:
            if each.rmse > POOR_FIT * x.ocv.mean():
                text = f'is fitted poorly, to {each.rmse:.3g} V'
                yield Notice('voltage_fitted_poorly', each.run.name, text, ONE_KIND)

    def _chemistry(self) -> Notice | None:
        clues, (best, *rivals) = self.clues, self.matches
        taken = f'the pack is taken to be {best.in_words}, and to start at {best.top:.0%}'
        if rivals:
            rival = f'{rivals[0].in_words} from {rivals[0].top:.0%}'
            text = f'{taken}, but the voltages also suit {rival}'
            verb = 'check' if clues.chemistry and clues.cells else 'give'
            return Notice('chemistry_ambiguous', '', text, f'{verb} --chemistry and --cells')
        if best.top < 1.0 and best.cells > 1 and not clues.cells:
            fix = 'give --cells to confirm or correct that'
            return Notice('chemistry_assumed', '', f'{taken}, as its voltages suggest', fix)
        return None

    def _no_chemistry(self) -> Notice | None:
        if self.clues.chemistry or self.clues.cells:
            if self.slow:
                why, fix = '--ocv gives the curve', 'remove them'
            elif self.clues.capacity or 'cutoff_voltage' in self.values:
                why, fix = 'the voltages do not suit them', 'check them'
            else:
                why, fix = 'the logs are not seen to end empty', 'give --capacity too'
            text = f'--chemistry and --cells are not used, as {why}'
            return Notice('chemistry_flags_unused', '', text, fix)
        if self.slow or not self.clues.capacity:
            return None
        return Notice(
            'chemistry_unknown',
            '',
            'the voltages suit no usual pack of that --capacity, so the logs are taken to start '
            'full',
            'check the capacity, and that they are of one kind of pack and hold its charging '
            'current too',
        )

    def _slow_log(self, slow: Run, shares: list[Floats], ocv: Floats) -> Iterator[Notice]:
        if slow.dt @ (slow.held > 0.0) < SLOW_HOURS * 3600.0:
            text = f'discharges in under {SLOW_HOURS:g} h, which is fast for --ocv'
            fix = 'record one at C/10 or slower, or give it as an ordinary log'
            yield Notice('ocv_log_too_fast', slow.name, text, fix)
        for run, share in zip(self.runs, shares, strict=True):
            moved = np.median(np.abs(np.interp(share, self.layout.knots, ocv - self.layout.guess)))
            if moved > OTHER_CURVE * ocv.mean():
                text = f'lies {moved:.3g} V from the slow discharge {slow.name}'
                yield Notice('far_from_ocv_log', run.name, text, 'check that both are of one pack')

    def undetermined(self) -> list[str]:
        values, runs, lowest = self.values, self.runs, self.layout.lowest
        ends_empty = 'cutoff_voltage' in values
        gaps = [
            (
                not (self.slow or self.clues.capacity or ends_empty),
                f'Capacity: no log is seen to end empty, so {values["capacity"]:g} Ah is only the '
                'charge that they span. Give --capacity, or a log down to cut-off.',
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
        if not self.matches or self.matches[0].top == 1.0:
            return (
                "100% is the logs' fullest moment, and the open-circuit voltage comes from loaded "
                'rows. A slow discharge from full, as --ocv, settles both.'
            )
        return (
            f'no log starts full. The usual curve of {self.matches[0].in_words} puts '
            f'the fullest at {self.values["fitted_percentage_range"][1]:.0%}, and gives the curve '
            'above that. Add a log from full.'
        )

    def _low_voltage(self) -> str:
        if self.matches:
            return f', and the voltage is the usual curve of {self.matches[0].in_words}'
        return '' if self.slow else ', and so is the voltage'

    def _temperatures(self) -> str:
        if not (known := self.values.get('fitted_temperature_range')):
            return 'Cold and heat: the logs have no temperature_c. Add logs at two temperatures.'
        span = f'{known[0]:.0f} to {known[1]:.0f} °C'
        if has_several_temperatures(self.runs):
            return f'Outside {span}: the resistances are extrapolated.'
        return f'Cold and heat: the logs span only {span}. Add one at another temperature.'
