"""What a fit gives: parameters, and each log played through the battery that they describe."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from sim_power.battery.settings import BatterySettings
from sim_power.core.notices import Notice
from sim_power.fit.cells.chemistry import Match
from sim_power.fit.cells.runs import Run
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.simulation import run_profile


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
