"""Batteries with no circuit, whose charge moves at a stated rate."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass

from sim_power.battery.model import EMPTY, SHORTEST_CUTOFF, Battery, BatterySpec, Spec

ROUNDING = 1e-12


class LinearStore(Battery[Spec]):
    """A store whose `_level` is 0 when empty and 1 when full, and moves in straight lines."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self._level = spec.initial_percentage
        self._hold = 0.0  # seconds that a cut-off must still last
        self.advance(0.0, 0.0)

    @abstractmethod
    def _voltage_at(self, level: float) -> float: ...

    @abstractmethod
    def _load_amps(self, watts: float, amps: float) -> float:
        """Return the current that the robot takes."""

    @abstractmethod
    def _charge_amps(self) -> float: ...

    @property
    def _drain(self) -> float:
        return self.spec.time_scale / (3600.0 * self.spec.capacity)

    @property
    def energy_wh(self) -> float:
        return self.spec.capacity * self.percentage * self._voltage_at(self.percentage / 2.0)

    @property
    def charger_voltage(self) -> float:
        return self._voltage_at(1.0)

    def set_percentage(self, percentage: float) -> None:
        super().set_percentage(percentage)
        self._level = percentage

    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        load = self._load_amps(watts, amps)
        shed = min(self._load_amps(min(supply, watts, 0.0), min(amps, 0.0)), 0.0)
        powered, left = self.cutoff is None, dt
        self._operate(load, shed)
        while left > 0.0 and not (powered and self.cutoff):
            powered = self.cutoff is None
            start, rate = self._level, self.current * self._drain
            recovery = self.spec.recovery_percentage
            bound = 0.0 if rate < 0 else recovery if self.cutoff and start < recovery else 1.0
            span = min(left, (bound - start) / rate if rate else left, self._hold or left)
            self._hold = max(self._hold - span, 0.0)
            self._level += rate * span
            if rate and abs(self._level - bound) < ROUNDING:
                self._level = bound
            volt_seconds = self._voltage_at((start + self._level) / 2.0) * span
            self.books.demand += load * volt_seconds
            self.books.pack -= self.current * volt_seconds
            if self.docked:
                self.books.charger += (load + self.current) * volt_seconds
            else:
                self.books.unserved += (load + self.current) * volt_seconds
            left -= span
            self._operate(load, shed)
        return dt - left

    def _operate(self, load: float, shed: float) -> None:
        if self._level <= 0.0:
            self._hold = self._hold if self.cutoff else SHORTEST_CUTOFF
            self.cutoff = EMPTY
        elif self._level >= self.spec.recovery_percentage - ROUNDING and not self._hold:
            self.cutoff = None
        current = self._charge_amps() if self.docked else 0.0 - (shed if self.cutoff else load)
        refused = current > 0.0 and (self._level >= 1.0 or not self.spec.allow_charging)
        self.current = 0.0 if refused else current
        self.voltage = self._voltage_at(self._level)
        self.percentage = min(self._level, 1.0)

    def time_remaining(self, watts: float) -> float:
        rate = self._load_amps(watts, 0.0) * self._drain
        if self.cutoff and not self.docked:
            return 0.0
        return self._level / rate if rate > 0.0 and not self.docked else math.inf


@dataclass(frozen=True, kw_only=True)
class EnergySpec(BatterySpec):
    nominal_voltage: float
    charge_rate: float  # W
    drain_rate: float | None  # W; None leaves it to the consumers


class EnergyStore(LinearStore[EnergySpec]):
    """Joules at one voltage: the `energy` and `simple_discharge` modes."""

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

    def _withdraw(self, joules: float) -> float:
        per_joule = self._drain / self.spec.nominal_voltage
        if not per_joule:
            return joules
        start = self._level
        self.percentage = self._level = min(max(start - joules * per_joule, 0.0), 1.0)
        return (start - self._level) / per_joule


@dataclass(frozen=True, kw_only=True)
class RampSpec(BatterySpec):
    min_voltage: float
    max_voltage: float
    drop_rate: float  # V/s
    charge_rate: float  # V/s


class VoltageRamp(LinearStore[RampSpec]):
    """A voltage that falls off the dock and rises on it. It may start above its maximum."""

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
        voltage, old = self._voltage_at(self._level), self.spec
        super().configure(spec)
        if (spec.min_voltage, spec.max_voltage) != (old.min_voltage, old.max_voltage):
            span = spec.max_voltage - spec.min_voltage
            self._level = max((voltage - spec.min_voltage) / span, 0.0)

    @property
    def health(self) -> str:
        if not self.spec.healthy:
            return super().health
        if self._level > 1.0 + ROUNDING:
            return 'OVERVOLTAGE'
        return 'DEAD' if self._level <= 0.0 else 'GOOD'
