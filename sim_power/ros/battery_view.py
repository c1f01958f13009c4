"""What `top` knows of one battery, from its BatteryState and its diagnostics."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sim_power.config.names import by_own_name

STATUS = {0: 'unknown', 1: 'charging', 2: 'discharging', 3: 'idle', 4: 'full'}
MOST_OVERSHOOT = 1.5  # a gauge that counts to 1 may pass it a little
NEARLY_EMPTY = 0.1
WRONG_SCALE = 'wrong scale: its percentage should be 0 to 1, not 0 to 100'
NO_SCALE = 'wrong scale: its percentage should be 0 to 1'


@dataclass
class SourceView:
    power_w: float
    fuel_wh: float  # NaN where there is no tank
    state: str


@dataclass
class PackView:
    topic: str
    percentage: float
    voltage_v: float
    current_a: float
    present: bool
    cutoff: str | None


@dataclass
class BatteryView:
    """Its fields are the keys of `top --json`."""

    topic: str
    percentage: float = math.nan
    voltage_v: float = math.nan
    current_a: float = math.nan
    time_left_s: float = math.nan
    status: str = 'silent'
    level: str = ''
    dock: str = ''
    consumers_w: dict[str, float] = field(default_factory=dict)
    unserved: bool = False
    shed: list[str] = field(default_factory=list)
    sources: dict[str, SourceView] = field(default_factory=dict)
    packs: dict[str, PackView] = field(default_factory=dict)
    warning: str = ''

    def read_state(self, state: Any) -> None:
        self._read_percentage(state.percentage)
        self.voltage_v, self.current_a = state.voltage, state.current
        self.status = STATUS.get(state.power_supply_status, 'unknown')

    def _read_percentage(self, told: float) -> None:
        # A gauge that counts to 100 passes through 1 as it runs out, and is not full then.
        is_running_out = self.warning == WRONG_SCALE and self.percentage < NEARLY_EMPTY
        if math.isfinite(told) and not -1.0 < told <= 100.0 * MOST_OVERSHOOT:
            self.percentage, self.warning = math.nan, f'{NO_SCALE}, and is {told:g}'
        elif math.isfinite(told) and (told > MOST_OVERSHOOT or is_running_out):
            self.percentage, self.warning = told / 100.0, WRONG_SCALE
        else:
            self.percentage, self.warning = told, ''

    def read_diagnostics(self, level: str, values: Mapping[str, str]) -> None:
        """Raise KeyError or ValueError, and change nothing, unless they are a battery's of ours."""
        left = float(values['time remaining (s)'])
        states = {name: values.get(f'consumer {name} state') for name in _named(values, '', '(W)')}
        consumers = by_own_name({name: name for name in states if states[name] != 'stopped'})
        watts = {short: float(values[f'{name} (W)']) for short, name in consumers.items()}
        named = by_own_name({name: name for name in _named(values, 'source ', '(W given)')})
        sources = {
            short: _source(values, f'source {name}')
            for short, name in named.items()
            if values[f'source {name} state'] != 'stopped'
        }
        packs = {name: _pack(values, f'pack {name}') for name in _named(values, 'pack ', 'topic')}
        self.time_left_s, self.level, self.consumers_w = left, level, watts
        self.sources, self.packs = sources, packs
        self.shed = [short for short, name in consumers.items() if states[name] == 'shed']
        self.unserved = values.get('loads') == 'unserved'


def _named(keys: Iterable[str], before: str, after: str) -> list[str]:
    """Return the NAME of each key of the form 'before' 'NAME after'."""
    ends = (key for key in keys if key.startswith(before) and key.endswith(f' {after}'))
    return [key.removeprefix(before).removesuffix(f' {after}') for key in ends]


def _source(values: Mapping[str, str], key: str) -> SourceView:
    fuel = float(values.get(f'{key} (Wh of fuel)', math.nan))
    return SourceView(float(values[f'{key} (W given)']), fuel, values[f'{key} state'])


def _pack(values: Mapping[str, str], key: str) -> PackView:
    return PackView(
        topic=values[f'{key} topic'],
        percentage=float(values[f'{key} percentage']),
        voltage_v=float(values[f'{key} voltage (V)']),
        current_a=float(values[f'{key} current (A)']),
        present=values[f'{key} present'] == 'True',
        cutoff=values[f'{key} cutoff'] or None,
    )
