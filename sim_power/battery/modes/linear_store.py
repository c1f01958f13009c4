"""The model of the modes that have no circuit, whose charge moves at a stated rate."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from sim_power.battery.cutoffs import EMPTY, SHORTEST_CUTOFF
from sim_power.battery.model import Battery, Spec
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

    def set_percentage(self, percentage: float) -> None:
        super().set_percentage(percentage)
        self.state.level = percentage

    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        state, load = self.state, self._load_amps(watts, amps)
        shed = min(self._load_amps(min(supply, watts, 0.0), min(amps, 0.0)), 0.0)
        powered, left = state.cutoff is None, dt
        self._operate(load, shed)
        while left > 0.0 and not (powered and state.cutoff):
            powered = state.cutoff is None
            start, rate = state.level, state.current * self.spec.drain
            recovery = self.spec.recovery_percentage
            bound = 0.0 if rate < 0 else recovery if state.cutoff and start < recovery else 1.0
            span = min(left, (bound - start) / rate if rate else left, state.hold or left)
            state.hold = max(state.hold - span, 0.0)
            state.level += rate * span
            if rate and abs(state.level - bound) < ROUNDING:
                state.level = bound
            volt_seconds = self._voltage_at((start + state.level) / 2.0) * span
            state.books.demand += load * volt_seconds
            state.books.pack -= state.current * volt_seconds
            if state.docked:
                state.books.charger += (load + state.current) * volt_seconds
            else:
                state.books.unserved += (load + state.current) * volt_seconds
            left -= span
            self._operate(load, shed)
        return dt - left

    def _operate(self, load: float, shed: float) -> None:
        state = self.state
        if state.level <= 0.0:
            state.hold = state.hold if state.cutoff else SHORTEST_CUTOFF
            state.cutoff = EMPTY
        elif state.level >= self.spec.recovery_percentage - ROUNDING and not state.hold:
            state.cutoff = None
        current = self._charge_amps() if state.docked else 0.0 - (shed if state.cutoff else load)
        refused = current > 0.0 and (state.level >= 1.0 or not self.spec.allow_charging)
        state.current = 0.0 if refused else current
        state.voltage = self._voltage_at(state.level)
        state.percentage = min(state.level, 1.0)

    def _withdraw(self, joules: float) -> float:
        state, start = self.state, self.state.level
        per_joule = self.spec.drain / self._voltage_at(start)
        if not per_joule:
            return joules
        state.percentage = state.level = min(max(start - joules * per_joule, 0.0), 1.0)
        return (start - state.level) / per_joule

    def time_remaining(self, watts: float, peaks: Sequence[tuple[float, float]] = ()) -> float:
        state, rate = self.state, self._load_amps(watts, 0.0) * self.spec.drain
        if state.cutoff and not state.docked:
            return 0.0
        return state.level / rate if rate > 0.0 and not state.docked else math.inf
