"""The `voltage_ramp` mode: a voltage that falls off the dock and rises on it."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.battery.mode import Mode
from sim_power.battery.model import BatterySpec
from sim_power.battery.modes.linear_store import ROUNDING, LinearStore
from sim_power.battery.shared_settings import RatedSettings
from sim_power.core.params.declaration import UNSET, SettingError, given, param


@dataclass(frozen=True)
class RampSettings(RatedSettings):
    min_voltage: float = param(21.7, 'The battery is empty at this voltage.', unit='V', above=0)
    max_voltage: float = param(28.7, 'The battery is full at this voltage.', unit='V', above=0)
    initial_voltage: float = param(
        UNSET, 'The battery starts at this voltage. If unset, it starts full.', unit='V', above=0
    )
    voltage_drop_per_second: float = param(
        0.005,
        'The voltage falls at this rate while the robot is not docked.',
        unit='V/s',
        minimum=0,
    )
    voltage_charge_per_second: float = param(
        0.01,
        'The voltage rises at this rate while the robot charges on a dock.',
        unit='V/s',
        minimum=0,
    )


@dataclass(frozen=True, kw_only=True)
class RampSpec(BatterySpec):
    min_voltage: float
    max_voltage: float
    drop_rate: float  # V/s
    charge_rate: float  # V/s


class RampStore(LinearStore[RampSpec]):
    """Its level is its voltage, which may start above its maximum."""

    def _voltage_at(self, level: float) -> float:
        return self.spec.min_voltage * (1.0 - level) + self.spec.max_voltage * level

    def _amps_for(self, volts_per_second: float) -> float:
        spec = self.spec
        return volts_per_second / (spec.max_voltage - spec.min_voltage) * 3600.0 * spec.capacity

    def _load_amps(self, watts: float, amps: float) -> float:
        return self._amps_for(self.spec.drop_rate)

    def _charge_amps(self) -> float:
        return self._amps_for(self.spec.charge_rate)

    def settle(self, joules: float, regenerating: bool = False) -> None:
        """Consumers do not move a ramp."""

    def configure(self, spec: RampSpec) -> None:
        voltage, old = self._voltage_at(self.state.level), self.spec
        super().configure(spec)
        if (spec.min_voltage, spec.max_voltage) != (old.min_voltage, old.max_voltage):
            span = spec.max_voltage - spec.min_voltage
            self.state.level = max((voltage - spec.min_voltage) / span, 0.0)

    @property
    def health(self) -> str:
        if not (self.spec.healthy and self.spec.present):
            return super().health
        if self.state.level > 1.0 + ROUNDING:
            return 'OVERVOLTAGE'
        return 'DEAD' if self.state.level <= 0.0 else 'GOOD'


class VoltageRamp(Mode[RampSettings]):
    name = 'voltage_ramp'
    settings_type = RampSettings
    model = RampStore
    follows_load = False

    def spec(self) -> RampSpec:
        s = self.settings
        above_empty = given(s.initial_voltage, s.max_voltage) - s.min_voltage
        start = max(above_empty / (s.max_voltage - s.min_voltage), 0.0)
        return RampSpec(
            **self.shared_spec(s.capacity, start),
            min_voltage=s.min_voltage,
            max_voltage=s.max_voltage,
            drop_rate=s.voltage_drop_per_second / (1.0 - s.capacity_loss),
            charge_rate=s.voltage_charge_per_second / (1.0 - s.capacity_loss),
        )

    @property
    def voltage_shows_charge(self) -> bool:
        return True

    def validate(self) -> None:
        s = self.settings
        if s.min_voltage >= s.max_voltage:
            raise SettingError(
                'min_voltage',
                f'{s.min_voltage:g} V is not under max_voltage ({s.max_voltage:g} V); lower it',
            )

    def validate_start(self) -> None:
        s = self.settings
        if s.initial_voltage < s.min_voltage:
            raise SettingError(
                'initial_voltage',
                f'{s.initial_voltage:g} V is under min_voltage ({s.min_voltage:g} V); raise it',
            )
