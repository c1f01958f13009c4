"""The parameters of the `battery` node, and the battery that they describe."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, make_dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from sim_power.battery.mode import Mode
from sim_power.battery.model import Battery, BatterySpec
from sim_power.battery.modes import REGISTERED
from sim_power.battery.presets import preset_values
from sim_power.battery.presets.overrides import resized_values, with_preset
from sim_power.battery.shared_settings import SharedSettings, StoreSettings
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import DERIVED, SettingError, given, param, params_of
from sim_power.core.params.writer import yaml_value

_BY_NAME = {mode.name: mode for mode in REGISTERED}
MODES = tuple(_BY_NAME)
S = TypeVar('S', bound=StoreSettings)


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
    guessed: bool = param(
        False,
        'sim-power init and import set this where they had to guess the battery. No reserve is '
        'judged until you have corrected their guesses and removed it.',
    )
    # The preset's lists that were brought to the length of the battery's own.
    condensed_lists: tuple[str, ...] = field(default=(), metadata=DERIVED, compare=False)
    stated: frozenset[str] = field(default=frozenset(), metadata=DERIVED, compare=False, repr=False)

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> BatterySettings:
        merged, condensed = with_preset(values, params_of(cls))
        s = replace(
            super().from_values(merged), condensed_lists=condensed, stated=frozenset(values)
        )
        if name := values.get('preset'):
            return replace(s, **resized_values(s, float(preset_values(name)['capacity']), s.stated))
        return s

    def changed(self, values: Mapping[str, Any]) -> BatterySettings:
        s = replace(super().changed(values), stated=self.stated | set(values))
        return replace(s, **resized_values(s, vars(self)['capacity'], s.stated))

    def left_at_defaults(self) -> list[str]:
        """Return the figures of its size that neither the user nor a preset gives."""
        return mode_of(self).missing_figures(self.stated)

    def make_mode(self) -> Mode[Any]:
        return _BY_NAME[self.mode](self)

    def validate(self) -> None:
        super().validate()
        mode_of(self).validate()
        _check_limits(mode_of(self))

    def validate_start(self) -> None:
        if math.isnan(self.initial_percentage):
            mode_of(self).validate_start()

    def notices(self) -> list[Notice]:
        mode = mode_of(self)
        used = {'mode', 'guessed', *params_of(mode.settings_type)}
        is_unused = f'has no effect in mode {mode.name}'
        found = [
            Notice('parameter_has_no_effect', '', f'{name} {is_unused}', 'set mode, or remove it')
            for name, declared in params_of(type(self)).items()
            if name not in used
            and name in self.stated
            and getattr(self, name) != declared.default
            and not (declared.is_optional and math.isnan(getattr(self, name)))
        ]
        if self.condensed_lists:
            lines = (f'{name}: {yaml_value(getattr(self, name))}' for name in self.condensed_lists)
            text = (
                "a list is shorter than the preset's, so the preset's lists that go with it are "
                'condensed to that length'
            )
            fix = f'check them, and add {", ".join(lines)}'
            found.append(Notice('preset_lists_condensed', '', text, fix))
        found += super().notices()
        floor = self.floor_percentage
        if floor > 0.0 and floor > (start := mode.spec().initial_percentage):
            text = (
                f'floor_percentage ({floor:g}) is over the charge at the start ({start:g}), which '
                'therefore never falls'
            )
            fix = 'lower it, or raise initial_percentage'
            found.append(Notice('floor_over_charge', '', text, fix))
        return found + mode.notices()


def mode_of(settings: StoreSettings) -> Mode[Any]:
    mode: Mode[Any] = settings.make_mode()
    return mode


def battery_spec(settings: StoreSettings) -> BatterySpec:
    return mode_of(settings).spec()


def with_every_pack(settings: S, values: dict[str, Any]) -> S:
    """Return a battery with other values, or a bank in which each pack has them."""
    mode = mode_of(settings)
    return replace(settings, **mode.with_packs(dict.fromkeys(mode.packs, values)))


def make_battery(settings: StoreSettings) -> Battery[Any, Any]:
    """Return a battery in its initial state."""
    mode = mode_of(settings)
    return mode.model(mode.spec())


def _check_limits(mode: Mode[Any]) -> None:
    s = mode.settings
    limit, resume = given(s.charge_limit_percentage, 1.0), s.charge_resume_percentage
    if resume >= limit:
        raise SettingError(
            'charge_resume_percentage',
            f'{resume:g} is not under charge_limit_percentage ({limit:g}); lower it, or leave it '
            'out to charge whenever the battery is below the limit',
        )
    if s.floor_percentage >= min(limit, given(resume, 1.0)) < 1.0:
        name = 'charge_limit_percentage' if math.isnan(resume) else 'charge_resume_percentage'
        raise SettingError(
            'floor_percentage',
            f'{s.floor_percentage:g} is not under {name} ({getattr(s, name):g}), so the battery '
            'would never charge again; lower it',
        )
    if limit <= s.recovery_percentage and limit < 1.0:
        raise SettingError(
            'charge_limit_percentage',
            f'{limit:g} is not over recovery_percentage ({s.recovery_percentage:g}), so a cut-off '
            'would never end; raise it',
        )
    if not (mode.follows_load or math.isnan(s.charger_power)):
        raise SettingError(
            'charger_power',
            f'needs the load, which mode {mode.name} ignores; remove it, or set mode: energy',
        )
    check_gauge(mode)


def check_gauge(mode: Mode[Any]) -> None:
    if mode.settings.gauge == 'voltage' and not mode.voltage_shows_charge:
        raise SettingError(
            'gauge',
            'is voltage, but the battery has the same voltage at any charge; give it a preset or a '
            'linear_coef in mode open_circuit, or write gauge: charge',
        )
