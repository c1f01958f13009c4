"""The parameters of the `battery` node, and the battery that they describe."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, make_dataclass
from typing import TYPE_CHECKING, Any

from sim_power.battery.mode import Mode
from sim_power.battery.model import Battery, BatterySpec
from sim_power.battery.modes import REGISTERED
from sim_power.battery.presets import with_preset
from sim_power.battery.shared_settings import SharedSettings
from sim_power.params.declaration import SettingError, param, params_of

_BY_NAME = {mode.name: mode for mode in REGISTERED}
MODES = tuple(_BY_NAME)


def _join_modes() -> type:
    """Return one dataclass with the parameters of all modes, as a node declares them all."""
    types = list(dict.fromkeys(mode.settings_type for mode in reversed(REGISTERED)))
    bases = [t for t in types if not any(t in other.__mro__[1:] for other in types)]
    return make_dataclass('EveryMode', [], bases=tuple(bases), frozen=True)


if TYPE_CHECKING:
    EveryMode = SharedSettings  # so that mypy lets only a mode read its own parameters
else:
    EveryMode = _join_modes()


@dataclass(frozen=True)
class BatterySettings(EveryMode):
    mode: str = param(
        MODES[0],
        'This selects the battery model. Each mode has parameters of its own.',
        choices=MODES,
        read_only=True,
    )

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> BatterySettings:
        return super().from_values(with_preset(values, cls))

    def validate(self) -> None:
        if -1 < self.set_percentage < 0:
            raise SettingError('set_percentage', 'is negative; write 0 to 1, or -1 for no action')
        if len(set(self.load_topics)) < len(self.load_topics):
            raise SettingError('load_topics', 'names a topic twice; list each once')
        mode_of(self).validate()

    def validate_start(self) -> None:
        if math.isnan(self.initial_percentage):
            mode_of(self).validate_start()

    def cautions(self) -> list[str]:
        mode = mode_of(self)
        used = {'mode', *params_of(mode.settings_type)}
        found = [
            f'{name} has no effect in mode {mode.name}; set mode, or remove it'
            for name, declared in params_of(type(self)).items()
            if name not in used
            and getattr(self, name) != declared.default
            and not (declared.is_optional and math.isnan(getattr(self, name)))
        ]
        if self.set_percentage >= 0.0:
            found.append(
                'set_percentage acts once, on a running node; for the charge at the start, write '
                'initial_percentage'
            )
        if self.low_percentage < self.critical_percentage:
            found.append(
                f'low_percentage ({self.low_percentage:g}) is under critical_percentage '
                f'({self.critical_percentage:g}), so ~/level never reports LOW; raise '
                'low_percentage, or swap them'
            )
        return found + mode.cautions()


def mode_of(settings: BatterySettings) -> Mode[Any]:
    return _BY_NAME[settings.mode](settings)


def battery_spec(settings: BatterySettings) -> BatterySpec:
    return mode_of(settings).spec()


def make_battery(settings: BatterySettings) -> Battery[Any, Any]:
    """Return a battery in its initial state."""
    mode = mode_of(settings)
    return mode.model(mode.spec())
