"""What every battery mode shares: the books, the cut-off latch and the reported state."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

# Reasons for a cut-off, and the BatteryState health that each one reports.
EMPTY = 'empty'
CUTOFF_VOLTAGE = 'cutoff_voltage'
BROWNOUT = 'brownout'
OVER_CURRENT = 'over_current'
OVER_TEMPERATURE = 'over_temperature'
UNDER_TEMPERATURE = 'under_temperature'
HEALTH = {
    None: 'GOOD',
    EMPTY: 'DEAD',
    CUTOFF_VOLTAGE: 'DEAD',
    BROWNOUT: 'UNSPEC_FAILURE',
    OVER_CURRENT: 'UNSPEC_FAILURE',
    OVER_TEMPERATURE: 'OVERHEAT',
    UNDER_TEMPERATURE: 'COLD',
}
# With a source that revives it at once, a pack would otherwise switch endlessly in no time.
SHORTEST_CUTOFF = 0.1  # seconds


@dataclass
class Books:
    """Joules at the terminals: demand = pack + charger + unserved.

    `pack` falls while charging, and `unserved` falls when a negative load is turned away.
    """

    demand: float = 0.0
    pack: float = 0.0
    charger: float = 0.0
    unserved: float = 0.0


@dataclass(frozen=True, kw_only=True)
class BatterySpec:
    capacity: float  # Ah
    design_capacity: float
    initial_percentage: float = 1.0
    time_scale: float = 1.0
    allow_charging: bool = True
    healthy: bool = True
    recovery_percentage: float = 0.05
    low_percentage: float = 0.2
    critical_percentage: float = 0.05
    temperature: float = math.nan
    ambient_temperature: float = 25.0


Spec = TypeVar('Spec', bound=BatterySpec)


class Battery(ABC, Generic[Spec]):
    """A store of charge. Set `docked` and `ambient`, call `step`, then read the attributes.

    A load is `watts` plus `amps`, both positive when they draw. `supply` is the negative part of
    `watts`, which goes on charging after a cut-off has shed the rest. `current` is negative while
    discharging.
    """

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.books = Books()
        self.docked = False
        self.cutoff: str | None = None
        self.ambient = spec.ambient_temperature
        self.temperature = spec.temperature
        self.percentage = spec.initial_percentage
        self.voltage = 0.0
        self.current = 0.0

    @abstractmethod
    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        """Carry a load for `dt` or until a cut-off begins, and return the seconds that passed.

        With a `dt` of 0 it only brings voltage, current and the cut-off up to date.
        """

    @abstractmethod
    def time_remaining(self, watts: float) -> float:
        """Return the seconds to cut-off under a steady load: infinite if it is not draining."""

    @property
    @abstractmethod
    def energy_wh(self) -> float:
        """The energy stored, whatever the load."""

    @property
    @abstractmethod
    def charger_voltage(self) -> float:
        """The voltage on a dock's contacts."""

    def step(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> None:
        """Carry a load for all of `dt`, through any cut-off."""
        while (dt := dt - self.advance(dt, watts, amps, supply)) > 0.0:
            pass

    def settle(self, joules: float, regenerating: bool = False) -> None:
        """Book energy that was drawn earlier than it was reported, or refund it if negative.

        `regenerating` tells that the load behind it was negative.
        """
        self.books.demand += joules
        if self.docked:
            self.books.charger += joules
            return
        served = 0.0
        if self.spec.allow_charging if regenerating else self.cutoff is None:
            served = self._withdraw(joules)
        self.books.pack += served
        self.books.unserved += joules - served

    def _withdraw(self, joules: float) -> float:
        """Take energy out at once, and return how much there was to take."""
        return 0.0

    def configure(self, spec: Spec) -> None:
        """Take new parameters, keeping the percentage."""
        old, self.spec = self.spec, spec
        if spec.ambient_temperature != old.ambient_temperature:
            self.ambient = spec.ambient_temperature
        both_unset = math.isnan(spec.temperature) and math.isnan(old.temperature)
        if spec.temperature != old.temperature and not both_unset:
            self.temperature = spec.temperature

    def set_percentage(self, percentage: float) -> None:
        """Move the charge and release the cut-off."""
        self.percentage = percentage
        self.cutoff = None

    def set_temperature(self, temperature: float) -> None:
        self.temperature = temperature

    @property
    def status(self) -> str:
        """The name of a BatteryState POWER_SUPPLY_STATUS constant."""
        if self.current:
            return 'CHARGING' if self.current > 0 else 'DISCHARGING'
        return 'FULL' if self.docked and self.percentage >= 1.0 else 'NOT_CHARGING'

    @property
    def health(self) -> str:
        """The name of a BatteryState POWER_SUPPLY_HEALTH constant."""
        return HEALTH[self.cutoff] if self.spec.healthy else 'UNSPEC_FAILURE'

    def level(self, percentage: float) -> str:
        """Return OK, LOW, CRITICAL or UNHEALTHY for a gauge that shows `percentage`."""
        if self.health not in ('GOOD', 'DEAD'):
            return 'UNHEALTHY'
        if self.cutoff or percentage < self.spec.critical_percentage:
            return 'CRITICAL'
        return 'LOW' if percentage < self.spec.low_percentage else 'OK'
