"""The physical battery: a cell, its heat, its charger and its protection, stepped together."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from sim_power.battery import cutoffs
from sim_power.battery.cell import HOTTEST
from sim_power.battery.charger import VOLTAGE_ROUNDING
from sim_power.battery.events import RESOLUTION
from sim_power.battery.model import Peaks
from sim_power.battery.modes.open_circuit.forecast import seconds_to_cutoff
from sim_power.battery.modes.open_circuit.load_filter import low_pass
from sim_power.battery.modes.open_circuit.operating_point import (
    AT_LIMIT,
    MAX_PERCENTAGE_STRIDE,
    OVERFULL,
    OperatingPoint,
)
from sim_power.battery.modes.open_circuit.spec import OpenCircuitSpec
from sim_power.battery.modes.open_circuit.state import CircuitState
from sim_power.battery.nonlinear_cell import NonlinearCell
from sim_power.battery.state import values_getter

# A long step is cut into strides, so that the result does not depend on its length. Strides start
# short, because a change of load starts transients, and grow as those fade.
FIRST_STRIDE = 1.0
STRIDE_GROWTH = 1.2
MAX_KELVIN_STRIDE = 0.05
CHARGE_RESOLUTION = 1e-12  # of the capacity
TAPER_STRIDE = 0.02  # of the taper's time constant

# A stride is taken again in halves if it moves one of these further, down to the shortest.
MAX_SURFACE_STRIDE = 0.005  # of the capacity
MAX_KINETIC_STRIDE = 0.005  # of the voltage: what the current's drift adds to the fastest pair
MAX_CURRENT_STRIDE = 0.01  # of a charger's current
MAX_CHARGE_DRIFT = 2e-6  # of the capacity: what that change of current would add over the stride
SHORTEST_STRIDE = 1e-3  # seconds
NEGLIGIBLE = 5e-5  # of the voltage
OVERSHOOT = 1e-7  # of the voltage limit

_values_of = values_getter(CircuitState)


class OpenCircuitBattery(OperatingPoint):
    """Moves the operating point through time."""

    def _adopt(self, spec: OpenCircuitSpec) -> None:
        super()._adopt(spec)
        self._nonlinear = self.cell if isinstance(self.cell, NonlinearCell) else None

    def copy(self) -> OpenCircuitBattery:
        twin = super().copy()
        twin.cell = self.cell.copy()
        twin._nonlinear = twin.cell if isinstance(twin.cell, NonlinearCell) else None
        return twin

    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        state = self.state
        powered = state.cutoff is None
        if not state.docked:
            state.is_charged = False
        # A discharge that only eases trips no limit at once, so its first stride can do the check.
        # A nonlinear cell needs the new current before that stride, for its tangent.
        last_watts, last_amps = state.load
        eases = watts <= last_watts and not (
            watts < 0.0 or state.current >= 0.0 or amps or last_amps or self._nonlinear
        )
        left, longest, narrow_until = dt, FIRST_STRIDE, math.inf
        if self.spec.smoothing:  # the filter moves the load within a stride
            longest = min(max(self.spec.smoothing / 20.0, FIRST_STRIDE / 100.0), FIRST_STRIDE)
        else:
            state.load = (watts, amps)
        if state.temperature != self.cell.temperature and self.cell.temperature != state.ambient:
            self._move_cell()  # it follows a new ambient
        if (state.docked or not (eases and dt)) and (event := self._operate(supply)):
            self._handle(event, supply)
        rate = abs(state.current) * self._drain
        if rate * longest > MAX_PERCENTAGE_STRIDE:
            longest = MAX_PERCENTAGE_STRIDE / rate
        while left > 0.0 and not (powered and state.cutoff):
            powered, start = state.cutoff is None, state.percentage
            stride = left if left < longest else longest
            if state.docked or self._follows_heat or self._is_held:
                stride = self._gentle(stride)
            if self._try(stride, watts, amps, supply):
                if stride == left:
                    return dt
                left -= stride
                if left < narrow_until:
                    moved = abs(state.percentage - start) / MAX_PERCENTAGE_STRIDE
                    longest = stride / max(moved, 1.0 / STRIDE_GROWTH)
            else:
                # Something happens within this stride: close in on its moment by halving.
                state, longest, narrow_until = self.state, stride / 2.0, left - stride
        return dt - left

    def _gentle(self, stride: float) -> float:
        """Shorten a stride in which a taper or the temperature would move the current far."""
        state, cell, spec = self.state, self.cell, self.spec
        charger = spec.charger if state.docked else self.intake
        tapers = (state.docked or self._is_held) and 0.0 < state.current < charger.max_current
        # Where the pack is mostly lag, `_charged_too_far` limits the stride instead.
        if tapers and not cell.is_mostly_lag and (elastance := abs(cell.slope * self._drain)):
            taper = cell.steady_resistance / elastance  # which is in volts for each coulomb
            stride = min(stride, max(TAPER_STRIDE * taper, RESOLUTION))
        if spec.thermal and self._follows_heat and state.temperature < HOTTEST:
            heat = state.current * (state.voltage - cell.ocv)
            reached = spec.thermal.after(stride, state.temperature, heat, state.ambient)
            if (kelvin := abs(reached - state.temperature)) > MAX_KELVIN_STRIDE:
                stride = min(stride, max(stride * MAX_KELVIN_STRIDE / kelvin, FIRST_STRIDE / 100.0))
        return stride

    def _try(self, dt: float, watts: float, amps: float, supply: float) -> bool:
        """Take one stride at a steady current, unless an event falls inside it."""
        state, spec, cell, drain = self.state, self.spec, self.cell, self._drain
        before = _values_of(state)  # half the cost of a copy, which few strides need
        mean_watts, mean_amps = state.load
        if spec.smoothing:
            state.load, (mean_watts, mean_amps) = low_pass(
                state.load, (watts, amps), dt, spec.smoothing
            )
        first, floor = -state.current, spec.floor
        is_floored = floor and state.percentage <= floor and first > 0.0
        emf, resistance = cell.mean_source(dt, 0.0 if is_floored else drain, first)
        self._is_held = False
        drawn = self._drawn(emf, resistance, mean_watts, mean_amps, supply)
        lags = False
        if state.docked and first <= 0.0:
            lags = cell.is_mostly_lag
            if not lags and cell.resistance * state.current <= VOLTAGE_ROUNDING:
                # With no resistance there is no taper.
                load = self._connected(mean_watts, mean_amps, supply)
                drawn = max(first, min(self._left_by_dock(emf, resistance, *load) or 0.0, 0.0))
        current = drawn or 0.0
        voltage = emf - current * resistance
        taken, made_up = current * drain * dt, 0.0
        if floor and taken > (room := max(state.percentage - floor, 0.0)):
            taken, made_up = room, 1.0 - room / taken
        celsius = cell.temperature
        if spec.thermal:
            heat = current * (cell.ocv - 0.5 * cell.slope * taken - voltage)
            state.temperature = celsius = spec.thermal.after(dt, celsius, heat, state.ambient)
        if state.cutoff:
            state.off_for += dt
        state.percentage -= taken
        state.polarization = cell.stride_to(state.percentage, celsius, current)
        event = cutoffs.BROWNOUT if drawn is None and not state.cutoff else self._operate(supply)
        if lags or (self._is_held and cell.is_mostly_lag):
            if state.current != -current:
                event = self._hold_voltage(current, supply)
            if dt > SHORTEST_STRIDE and self._charged_too_far(dt, first):
                return self._take_back(before, supply)
        elif (bent := self._nonlinear) is not None:
            drift = abs(state.current + first) * bent.tangent
            if dt > SHORTEST_STRIDE and (
                bent.surface_moved > MAX_SURFACE_STRIDE or drift > MAX_KINETIC_STRIDE * abs(voltage)
            ):
                return self._take_back(before, supply)
            # The fastest pair feels that the current drifted about its mean.
            volts = bent.drift_resistance * (-state.current - current)
            if abs(volts) > NEGLIGIBLE * voltage and not event:
                state.polarization = bent.add_to_fastest(volts)
                event = self._operate(supply)
        if (event or (self._is_held and self._overshot(current))) and dt > RESOLUTION:
            # Half of so little charge would be lost in rounding, and never get there.
            is_close = event in (AT_LIMIT, OVERFULL) and abs(taken) < CHARGE_RESOLUTION
            if not is_close:
                return self._take_back(before, supply)

        totals = state.energy_totals
        passed = demand = (watts + amps * voltage) * dt
        delivered = voltage * current * dt
        totals.demand += demand
        totals.pack += delivered
        if spec.smoothing:  # what the filter holds back is unserved until it lets it through
            passed = (mean_watts + mean_amps * voltage) * dt
            totals.unserved += demand - passed
        if made_up:
            totals.floor += made_up * delivered
        if state.docked or state.cutoff or abs(passed - delivered) > 1e-9 * abs(passed):
            mean_watts, mean_amps = self._connected(mean_watts, mean_amps, supply)
            connected = (mean_watts + mean_amps * voltage) * dt
            is_all = math.isclose(connected, delivered)
            self._book_rest(dt, passed - connected, 0.0 if is_all else connected - delivered)
        if event:
            self._handle(event, supply)
        return True

    def _overshot(self, drawn: float) -> bool:
        """Tell whether negative watts have charged it past the voltage limit, for lack of taper."""
        state, limit = self.state, self.intake.voltage - self.intake.drop
        return drawn < 0.0 <= state.load[1] and state.voltage > limit * (1.0 + OVERSHOOT)

    def _take_back(self, values: tuple[Any, ...], supply: float) -> bool:
        self.restore(CircuitState(*values))
        self._operate(supply)
        return False

    def _charged_too_far(self, dt: float, first: float) -> bool:
        """Tell whether a charger's stride, which began at the current `first`, was too long."""
        state, cell = self.state, self._nonlinear
        if cell and cell.surface_moved > MAX_SURFACE_STRIDE:
            return True
        drift = abs(state.current + first)
        current = max(state.current, 0.1 * self.spec.charger.termination_current)
        return drift > MAX_CURRENT_STRIDE * current or drift * dt * self._drain > MAX_CHARGE_DRIFT

    def _hold_voltage(self, mean: float, supply: float) -> str | None:
        """End a charger's stride on the current that holds its voltage, and return any event.

        A steady current holds only the mean voltage. What it misses by at the end would be put
        down to the series resistance alone, and a small one would make a wild current of it.
        """
        state, cell = self.state, self.cell
        emf, resistance, gains = cell.ramp_response(mean)
        ramp = (self._drawn(emf, resistance, *state.load, supply) or 0.0) - mean
        lags = zip(state.polarization, gains, strict=True)
        state.polarization = [value + gain * ramp for value, gain in lags]
        self._move_cell()
        return self._operate(supply)

    def time_remaining(self, watts: float, peaks: Peaks = ()) -> float:
        return self._forecast(watts, peaks, partial(seconds_to_cutoff, self.spec, self.state))
