"""The model of the modes that have no circuit, whose charge moves at a stated rate."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass

from sim_power.battery.cutoffs import EMPTY, SHORTEST_CUTOFF
from sim_power.battery.model import Battery, Peaks, Spec
from sim_power.battery.state import State

ROUNDING = 1e-12


@dataclass(slots=True)
class LinearState(State):
    level: float = 0.0  # the percentage, but it may start above 1
    hold: float = 0.0  # seconds that a cut-off must still last


class LinearStore(Battery[Spec, LinearState]):
    """A store whose level is 0 when empty and 1 when full, and moves in straight lines."""

    state_type = LinearState

    @abstractmethod
    def _voltage_at(self, level: float) -> float: ...

    @abstractmethod
    def _load_amps(self, watts: float, amps: float) -> float:
        """Return the current that the robot takes."""

    @abstractmethod
    def _charge_amps(self) -> float: ...

    @property
    def energy_wh(self) -> float:
        return self.spec.capacity * self.percentage * self._voltage_at(self.percentage / 2.0)

    @property
    def charger_voltage(self) -> float:
        return self._voltage_at(1.0)

    @property
    def percentage_by_voltage(self) -> float:
        return self.percentage

    @property
    def wants_dock(self) -> bool:
        return self.accepts_charge and self._charge_amps() > 0.0

    def set_percentage(self, percentage: float) -> None:
        super().set_percentage(percentage)
        self.state.level = percentage

    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        state, load = self.state, self._load_amps(watts, amps)
        shed = min(self._load_amps(min(supply, watts, 0.0), min(amps, 0.0)), 0.0)
        most = max(self.spec.max_charge_current, -amps)  # a measured current is taken as it is
        powered, left = state.cutoff is None, dt
        connected = self._operate(load, shed, most)
        while left > 0.0 and not (powered and state.cutoff):
            powered = state.cutoff is None
            start, rate = state.level, state.current * self.spec.drain
            is_floored = rate < 0.0 and start <= self.spec.floor
            if is_floored:
                rate = 0.0
            bound = self.spec.floor if rate < 0.0 else self._next_level_up(load)
            span = min(left, (bound - start) / rate if rate else left, state.hold or left)
            state.hold = max(state.hold - span, 0.0)
            state.level += rate * span
            if rate and abs(state.level - bound) < ROUNDING:
                state.level = bound
            volt_seconds = self._voltage_at((start + state.level) / 2.0) * span
            state.energy_totals.demand += load * volt_seconds
            state.energy_totals.pack -= state.current * volt_seconds
            if is_floored:
                state.energy_totals.floor -= state.current * volt_seconds
            if (rest := connected + state.current) or connected != load or state.docked:
                self._book_rest(span, (load - connected) * volt_seconds, rest * volt_seconds)
            left -= span
            connected = self._operate(load, shed, most)
        return dt - left

    def _next_level_up(self, load: float) -> float:
        if self.state.cutoff and self.state.level < (recovery := self._recovery(load)):
            return recovery
        return self.spec.charge_limit

    def _recovery(self, load: float) -> float:
        """Return the level at which a cut-off ends, with so many amps waiting."""
        return max(self.spec.recovery_percentage, self._revival(0.0, load * self.state.voltage))

    def _operate(self, load: float, shed: float, most: float) -> float:
        """Find the current, and return the amps of the load that are connected."""
        state = self.state
        state.voltage = self._voltage_at(state.level)
        state.percentage = min(state.level, 1.0)
        self._follow_limit()
        if not self.spec.present:
            state.hold = 0.0
        elif state.level <= 0.0:
            state.hold = state.hold if state.cutoff else SHORTEST_CUTOFF
            state.cutoff = EMPTY
        elif state.cutoff and not state.hold and state.level >= self._recovery(load) - ROUNDING:
            state.cutoff = None
        if state.cutoff and not self.dock_carries(load * state.voltage):
            load = shed
        if state.docked:
            current = min(self._charge_amps(), self.spec.charger_power / state.voltage - load)
        else:
            current = min(0.0 - load, most)
        state.current = 0.0 if current > 0.0 and not self.accepts_charge else current
        return load

    def _withdraw(self, joules: float) -> float:
        state, start = self.state, self.state.level
        per_joule = self.spec.drain / self._voltage_at(start)
        if not per_joule:
            return joules
        lowest, highest = min(self.spec.floor, start), max(self.spec.charge_limit, start)
        level = min(max(start - joules * per_joule, lowest), highest, 1.0)
        state.percentage = state.level = level
        return self._made_up(joules, (start - level) / per_joule)

    def time_remaining(self, watts: float, peaks: Peaks = ()) -> float:
        state, rate = self.state, self._load_amps(watts, 0.0) * self.spec.drain
        if self.dock_carries(watts):
            return math.inf
        if state.cutoff:
            return 0.0
        if state.docked:
            rate = self._load_amps(watts - self.spec.charger_power, 0.0) * self.spec.drain
        return state.level / rate if rate > 0.0 and not self.spec.floor else math.inf
