"""What the models of all modes share: the cut-off latch, late energy and the reported status."""

from __future__ import annotations

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from sim_power.battery.cutoffs import ABSENT, HEALTH, REVIVAL
from sim_power.battery.state import EnergyTotals, State


@dataclass(frozen=True, kw_only=True)
class BatterySpec:
    """What does not change as a battery runs, for the whole pack."""

    capacity: float  # Ah
    design_capacity: float
    series: int = 1  # cells or packs
    initial_percentage: float = 1.0
    time_scale: float = 1.0
    allow_charging: bool = True
    healthy: bool = True
    recovery_percentage: float = 0.05
    low_percentage: float = 0.2
    critical_percentage: float = 0.05
    temperature: float = math.nan
    ambient_temperature: float = 25.0
    present: bool = True
    charger_power: float = math.inf  # W, for the loads and the pack together
    max_charge_current: float = math.inf  # from negative watts
    charge_limit: float = 1.0
    charge_resume: float = 1.0
    floor: float = 0.0

    @property
    def drain(self) -> float:
        """The share of the capacity that one ampere-second takes."""
        return self.time_scale / (3600.0 * self.capacity)


Spec = TypeVar('Spec', bound=BatterySpec)
S = TypeVar('S', bound=State)
B = TypeVar('B', bound='Battery[Any, Any]')
Peaks = Sequence[tuple[float, float]]


class Battery(ABC, Generic[Spec, S]):
    """A store of charge. Set `docked` and `ambient`, call `step`, then read its state.

    A load is `watts` plus `amps`, both positive when they draw. `supply` is the negative part of
    `watts`, which goes on charging after a cut-off has shed the rest.

    All that changes is in `state`. To try something out, run a `copy`, or keep a `snapshot`
    and `restore` it.
    """

    state_type: type[S]
    packs: Mapping[str, Battery[Any, Any]] = MappingProxyType({})  # of a bank, by name

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        start = self.state_type(spec.initial_percentage, spec.temperature, spec.ambient_temperature)
        self.restore(start)
        self.set_percentage(spec.initial_percentage)
        self.advance(0.0, 0.0)

    @abstractmethod
    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        """Carry a load for `dt` or until a cut-off begins, and return the seconds that passed.

        With a `dt` of 0 it only brings voltage, current and the cut-off up to date.
        """

    @abstractmethod
    def time_remaining(self, watts: float, peaks: Peaks = ()) -> float:
        """Return the seconds to cut-off under a mean load: infinite if it is not draining.

        The time ends sooner where it could no longer carry one of the `peaks`, each of which is
        watts and the seconds that they last.
        """

    @property
    @abstractmethod
    def energy_wh(self) -> float:
        """The energy stored, whatever the load."""

    @property
    @abstractmethod
    def charger_voltage(self) -> float:
        """The voltage on a dock's contacts."""

    @property
    @abstractmethod
    def percentage_by_voltage(self) -> float:
        """The charge at which it would rest at its present terminal voltage."""

    @property
    def max_power(self) -> float:
        """The most watts that a load could draw now and trip no limit, a dock's included."""
        state = self.state
        watts = 0.0 if state.cutoff else self.max_power_off_dock()
        return watts + self.spec.charger_power if state.docked else watts

    def max_power_off_dock(self) -> float:
        """Return its own part of `max_power`, while it is not cut off."""
        return math.inf

    @property
    def accepts_charge(self) -> bool:
        state, spec = self.state, self.spec
        is_full = state.at_limit or state.percentage >= 1.0
        return spec.allow_charging and spec.present and not is_full

    @property
    @abstractmethod
    def wants_dock(self) -> bool:
        """Whether a dock would charge it now."""

    def dock_carries(self, watts: float) -> bool:
        return self.state.docked and watts <= self.spec.charger_power

    @property
    def dock_spare(self) -> float:
        """The joules that the dock has left unused since it last gave its all."""
        return self.state.dock_spare if self.spec.charger_power < math.inf else math.inf

    def _forecast(
        self, watts: float, peaks: Peaks, lasts: Callable[[float, Peaks], float]
    ) -> float:
        """Return `time_remaining`, given how long it `lasts` under the load that a dock leaves."""
        if self.dock_carries(watts) or not self.spec.time_scale:
            return math.inf
        if self.cutoff:
            return 0.0
        if self.docked:
            watts, peaks = watts - self.spec.charger_power, ()
        return lasts(watts, peaks) if watts > 0.0 else math.inf

    def _connected(self, watts: float, amps: float, supply: float) -> tuple[float, float]:
        """Return the part of a load that a cut-off leaves."""
        if self.state.cutoff and not self.dock_carries(watts + amps * self.state.voltage):
            return min(supply, watts, 0.0), min(amps, 0.0)
        return watts, amps

    def _drains(self, watts: float) -> bool:
        """Tell whether a load, less its sources, would take charge out of it."""
        state = self.state
        return state.bank_drains or watts > (self.spec.charger_power if state.docked else 0.0)

    def _revival(self, tripped_at: float, watts: float) -> float:
        """Return the charge that it must gain to end a cut-off, with that load waiting."""
        gain = min(REVIVAL, max(self.spec.charge_limit - tripped_at, 0.0) / 2.0)
        return gain if self._drains(watts) else min(gain, self.spec.recovery_percentage)

    def _book_charger(self, joules: float) -> None:
        """Book a dock's joules. Its total never falls, so a refund waits for the next of them."""
        state, totals = self.state, self.state.energy_totals
        credit = max(state.dock_credit - joules, 0.0)
        held, state.dock_credit = credit - state.dock_credit, credit
        if not credit:
            totals.charger += max(joules + held, 0.0)
        totals.unserved -= held
        totals.turned_away += held

    def _book_rest(self, dt: float, dropped: float, rest: float) -> None:
        """Book the joules that a cut-off `dropped`, and the `rest` that the pack did not carry."""
        state, totals = self.state, self.state.energy_totals
        from_dock = max(rest, 0.0) if state.docked else 0.0
        if state.dock_credit:
            self._book_charger(from_dock)
        else:
            totals.charger += from_dock
        totals.unserved += dropped + (rest - from_dock)
        totals.turned_away -= min(rest, 0.0)
        if state.docked and (supply := self.spec.charger_power * dt) < math.inf:
            is_spent = from_dock >= supply * (1.0 - 1e-6)
            state.dock_spare = 0.0 if is_spent else state.dock_spare + supply - from_dock

    def _follow_limit(self) -> None:
        state, spec = self.state, self.spec
        if state.percentage >= spec.charge_limit:
            state.at_limit = True
        elif state.percentage < spec.charge_resume:
            state.at_limit = False

    def _follow_presence(self) -> None:
        if not self.spec.present:
            self.state.cutoff = ABSENT
        elif self.state.cutoff == ABSENT:
            self.state.cutoff = None

    def copy(self: B) -> B:
        """Return an independent battery, whose future is exactly the same."""
        twin = copy.copy(self)
        twin.state = self.state.copy()
        return twin

    def snapshot(self) -> S:
        return self.state.copy()

    def restore(self, state: S) -> None:
        """Go on from a state of this battery, or of one with the same parameters."""
        self.state = state

    def step(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> None:
        """Carry a load for all of `dt`, through any cut-off."""
        while (dt := dt - self.advance(dt, watts, amps, supply)) > 0.0:
            pass

    def settle(self, joules: float, regenerating: bool = False) -> None:
        """Take energy that was drawn earlier than it was reported, or refund it if negative.

        `regenerating` tells that the load behind it was negative.
        """
        state, totals = self.state, self.state.energy_totals
        totals.demand += joules
        if state.docked and self.dock_spare:
            self._book_charger(joules)
            return
        served = self.give(joules, regenerating)
        totals.unserved += joules - served
        if regenerating:
            totals.turned_away += served - joules

    def give(self, joules: float, regenerating: bool) -> float:
        """Serve what it may of some energy at once, and return that."""
        state, spec = self.state, self.spec
        may_charge = spec.allow_charging and spec.present and not state.at_limit
        is_connected = may_charge if regenerating else state.cutoff is None
        served = self._withdraw(joules) if is_connected else 0.0
        state.energy_totals.pack += served
        return served

    @abstractmethod
    def _withdraw(self, joules: float) -> float:
        """Take energy out at once, and return how much there was to take."""

    def _made_up(self, joules: float, taken: float) -> float:
        """Return what `_withdraw` served, as a floor makes up for what could not be taken."""
        if not self.spec.floor or joules <= taken:
            return taken
        self.state.energy_totals.floor += joules - taken
        return joules

    def configure(self, spec: Spec) -> None:
        """Take new parameters, keeping the percentage."""
        old, self.spec = self.spec, spec
        if spec.ambient_temperature != old.ambient_temperature:
            self.state.ambient = spec.ambient_temperature
        both_unset = math.isnan(spec.temperature) and math.isnan(old.temperature)
        if spec.temperature != old.temperature and not both_unset:
            self.state.temperature = spec.temperature
        if spec.charge_limit != old.charge_limit:
            self.state.at_limit = False
        self._follow_limit()
        self._follow_presence()

    def set_percentage(self, percentage: float) -> None:
        """Move the charge and release the cut-off."""
        self.state.percentage = percentage
        self.state.cutoff = None
        self.state.at_limit = percentage >= self.spec.charge_limit
        self._follow_presence()

    def set_pack_percentage(self, name: str, percentage: float) -> None:
        """Move the charge of one of `packs`, or with no name that of the whole."""
        self.set_percentage(percentage)

    def set_temperature(self, temperature: float) -> None:
        self.state.temperature = temperature

    def usable_percentage(self, watts: float) -> float:
        """Return the charge without that of any pack of a bank which cannot give it to a load."""
        return self.percentage

    @property
    def handovers(self) -> Mapping[str, tuple[float, float]]:
        """`as_it_tripped` for each of `packs` that has left the load to another."""
        return {}

    def as_it_tripped(self) -> tuple[float, float]:
        """Return voltage and current under the load that a cut-off has just shed."""
        return self.voltage, self.current

    @property
    def status(self) -> str:
        """The name of a BatteryState POWER_SUPPLY_STATUS constant."""
        if self.current:
            return 'CHARGING' if self.current > 0 else 'DISCHARGING'
        is_on_dock = self.spec.present and (self.docked or self.state.shares_dock)
        return 'FULL' if is_on_dock and self.percentage >= 1.0 else 'NOT_CHARGING'

    @property
    def health(self) -> str:
        """The name of a BatteryState POWER_SUPPLY_HEALTH constant."""
        return HEALTH[self.cutoff] if self.spec.healthy else 'UNSPEC_FAILURE'

    def level(self, percentage: float) -> str:
        """Return OK, LOW, CRITICAL or UNHEALTHY for a gauge that shows `percentage`."""
        if self.health not in ('GOOD', 'DEAD', HEALTH[ABSENT]):
            return 'UNHEALTHY'
        if self.cutoff or percentage < self.spec.critical_percentage:
            return 'CRITICAL'
        return 'LOW' if percentage < self.spec.low_percentage else 'OK'

    @property
    def percentage(self) -> float:
        return self.state.percentage

    @property
    def voltage(self) -> float:
        return self.state.voltage

    @property
    def current(self) -> float:
        return self.state.current

    @property
    def temperature(self) -> float:
        return self.state.temperature

    @property
    def cutoff(self) -> str | None:
        return self.state.cutoff

    @property
    def energy_totals(self) -> EnergyTotals:
        return self.state.energy_totals

    @property
    def docked(self) -> bool:
        return self.state.docked

    @docked.setter
    def docked(self, docked: bool) -> None:
        self.state.docked = docked
        if not docked:
            self.state.dock_spare = self.state.dock_credit = 0.0

    @property
    def ambient(self) -> float:
        return self.state.ambient

    @ambient.setter
    def ambient(self, ambient: float) -> None:
        self.state.ambient = ambient
