"""The `energy` and `simple_discharge` modes: a store of joules at one voltage."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

from sim_power.battery.mode import Mode, Scaling
from sim_power.battery.model import BatterySpec
from sim_power.battery.modes.linear_store import LinearStore
from sim_power.battery.shared_settings import SharedSettings
from sim_power.core.params.declaration import UNSET, SettingError, given, param


@dataclass(frozen=True)
class EnergySettings(SharedSettings):
    total_capacity: float = param(
        36000.0, 'The battery holds this much energy when full.', unit='J', above=0
    )
    capacity_on_start: float = param(
        UNSET,
        'The battery starts with this much energy. If unset, it starts full.',
        unit='J',
        minimum=0,
    )
    charge_rate: float = param(
        UNSET,
        'A dock charges the battery at this rate. If unset, a full charge takes one hour.',
        unit='J/s',
        minimum=0,
    )
    nominal_voltage: float = param(
        12.0,
        'The battery reports this constant voltage, and uses it to work out current and charge.',
        unit='V',
        above=0,
    )


@dataclass(frozen=True)
class SimpleDischargeSettings(EnergySettings):
    drain_rate: float = param(
        1.0,
        'In simple_discharge mode the battery drains at this rate, whatever the consumers draw.',
        unit='J/s',
        minimum=0,
    )


@dataclass(frozen=True, kw_only=True)
class EnergySpec(BatterySpec):
    nominal_voltage: float
    charge_rate: float  # W
    drain_rate: float | None = None  # W; None leaves it to the consumers


class EnergyStore(LinearStore[EnergySpec]):
    def _voltage_at(self, level: float) -> float:
        return self.spec.nominal_voltage

    def _load_amps(self, watts: float, amps: float) -> float:
        if self.spec.drain_rate is not None:
            return self.spec.drain_rate / self.spec.nominal_voltage
        return watts / self.spec.nominal_voltage + amps

    def _charge_amps(self) -> float:
        return self.spec.charge_rate / self.spec.nominal_voltage

    def settle(self, joules: float, regenerating: bool = False) -> None:
        if self.spec.drain_rate is None:
            super().settle(joules, regenerating)


S = TypeVar('S', bound=EnergySettings)


class Energy(Mode[S]):
    """The consumers drain it."""

    name = 'energy'
    settings_type: ClassVar[type[SharedSettings]] = EnergySettings
    model = EnergyStore

    def spec(self) -> EnergySpec:
        s = self.settings
        start = min(given(s.capacity_on_start, s.total_capacity) / s.total_capacity, 1.0)
        return EnergySpec(
            **self.shared_spec(s.total_capacity / (3600.0 * s.nominal_voltage), start),
            nominal_voltage=s.nominal_voltage,
            charge_rate=given(s.charge_rate, s.total_capacity / 3600.0),
        )

    def validate_start(self) -> None:
        s = self.settings
        if s.capacity_on_start > s.total_capacity:
            raise SettingError(
                'capacity_on_start',
                f'{s.capacity_on_start:g} J is more than total_capacity ({s.total_capacity:g} J); '
                'lower it',
            )

    def missing_figures(self, stated: Collection[str]) -> list[str]:
        return [name for name in ('total_capacity', 'nominal_voltage') if name not in stated]

    def scaling(self) -> Scaling:
        return Scaling(
            growing=(
                'total_capacity',
                'capacity_on_start',
                'design_capacity',
                'max_charge_current',
            ),
            charger=('charge_rate', self.spec().charge_rate),
        )


class SimpleDischarge(Energy[SimpleDischargeSettings]):
    """It drains at `drain_rate`, whatever the consumers do."""

    name = 'simple_discharge'
    settings_type = SimpleDischargeSettings
    follows_load = False

    def spec(self) -> EnergySpec:
        return replace(super().spec(), drain_rate=self.settings.drain_rate)
