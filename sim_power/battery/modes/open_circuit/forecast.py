"""A quick look ahead at how long a pack can carry a mean load, and its peaks."""

from __future__ import annotations

import math

from sim_power.battery.cell import current_for_power
from sim_power.battery.model import Peaks
from sim_power.battery.modes.open_circuit.spec import OpenCircuitSpec
from sim_power.battery.modes.open_circuit.state import CircuitState
from sim_power.battery.nonlinear_cell import make_cell

STRIDES = 20
RESOLUTION = 1e-4  # of the capacity
# Kinetics and diffusion settle after a change of load, so their strides start short and double.
FIRST_NONLINEAR_STRIDE = 1e-3
# A cold pack's sag races its own heat, and may come close to the cut-off before it recovers. Once a
# stride would warm it this much, they are all kept under these changes.
MAX_KELVIN_STRIDE = 2.0
MAX_CURRENT_STRIDE = 0.03  # of the current
WIDE_MARGIN = 0.15  # of the voltage, over the cut-off; with less, the kelvin shrink in proportion
FINEST = 0.05  # of MAX_KELVIN_STRIDE
CLEAR = 4  # strides in a row, which show that a halved one was not near the cut-off


def seconds_to_cutoff(
    spec: OpenCircuitSpec, start: CircuitState, watts: float, peaks: Peaks = ()
) -> float:
    """Discharge copies of a state in a few long strides of charge, halved around its cut-off."""
    trial = _Trial(spec, start, watts)
    state, seconds, clear = start.copy(), 0.0, 0
    state.temperature = start.cell_temperature
    if not trial.carries(state):
        return 0.0
    stride = longest = start.percentage / STRIDES
    opening = stride if spec.circuit.is_linear else FIRST_NONLINEAR_STRIDE
    while state.percentage > (spec.floor and spec.floor + RESOLUTION):
        span = min(stride, opening, state.percentage - spec.floor)
        if not trial.is_careful and trial.warms_fast(state, min(stride, state.percentage)):
            trial.is_careful, opening = True, RESOLUTION
            continue
        reached = trial.drained(state, span)
        if reached and all(trial.carries_peak(reached[0], *peak) for peak in peaks):
            opening = span * trial.growth(state, reached[0]) if trial.is_careful else 2.0 * opening
            opening = max(opening, RESOLUTION)
            state, seconds, clear = reached[0], seconds + reached[1], clear + 1
            if clear >= CLEAR:
                stride = min(2.0 * stride, longest)
        else:
            stride, clear = (span if trial.is_careful else stride) / 2.0, 0
            if stride < RESOLUTION:
                return seconds
    return math.inf if spec.floor else seconds


class _Trial:
    """A cell to try a load on. The states that are passed in and out have a temperature."""

    def __init__(self, spec: OpenCircuitSpec, start: CircuitState, watts: float) -> None:
        self._spec, self._watts, self._drain = spec, watts, spec.drain
        self._cell = make_cell(spec.circuit, start.percentage, start.cell_temperature)
        self._thermal = spec.thermal if spec.circuit.depends_on_temperature else None
        self.is_careful = False
        self._warming = 0.0  # kelvin for the whole capacity, at the rate of the last careful stride

    def carries(self, state: CircuitState) -> bool:
        """Put the load on a state, and tell whether it breaks no limit."""
        self._cell.move_to(state.percentage, state.temperature, state.polarization)
        state.current = -self._drawn(self._watts)
        return state.current < 0.0

    def warms_fast(self, state: CircuitState, span: float) -> bool:
        """Tell whether the resistances would follow a large change of temperature in a stride."""
        if not self._thermal:
            return False
        heat = state.current**2 * self._cell.steady_resistance
        dt = span / (-state.current * self._drain)
        reached = self._thermal.after(dt, state.temperature, heat, state.ambient)
        return abs(reached - state.temperature) > MAX_KELVIN_STRIDE

    def growth(self, before: CircuitState, after: CircuitState) -> float:
        """Return by how much the next careful stride may be longer than the last."""
        lowest = max(self._spec.protection.cutoff_voltage, self._cell.ocv / 2.0)
        margin = 1.0 + lowest * after.current / self._watts  # as a share of the voltage
        care = min(max(margin / WIDE_MARGIN, FINEST), 1.0)
        warmed = abs(after.temperature - before.temperature) / (MAX_KELVIN_STRIDE * care)
        drifted = abs(after.current / before.current - 1.0) / MAX_CURRENT_STRIDE
        return 1.0 / max(warmed, drifted, 0.5)

    def drained(self, state: CircuitState, span: float) -> tuple[CircuitState, float] | None:
        """Return the state with `span` less charge and the seconds to it, unless it cuts off."""
        cell, thermal, drawn = self._cell, self._spec.thermal, -state.current
        halfway = state.temperature + self._warming * span / 2.0
        cell.move_to(state.percentage - span / 2.0, halfway, state.polarization)
        source = cell.mean_source(span / (drawn * self._drain), 0.0, drawn)
        if not (mean := current_for_power(*source, self._watts)):
            return None
        after, dt = state.copy(), span / (mean * self._drain)
        after.percentage -= span
        if thermal:
            heat = mean * cell.ocv - self._watts
            after.temperature = thermal.after(dt, state.temperature, heat, state.ambient)
        after.polarization = cell.stride_to(after.percentage, after.temperature, mean)
        after.current = -self._drawn(self._watts)
        if not after.current:
            return None
        if self.is_careful:
            self._warming = (after.temperature - state.temperature) / span
        return after, dt

    def carries_peak(self, state: CircuitState, watts: float, seconds: float) -> bool:
        """Tell whether a state under the mean load breaks no limit by the end of a peak."""
        cell, spec = self._cell, self._spec
        # The slow sag passes through its mean halfway through a peak that repeats.
        dt = seconds / 2.0
        if spec.smoothing:
            watts += (self._watts - watts) * math.exp(-seconds / spec.smoothing)
        cell.move_to(state.percentage, state.temperature, state.polarization)
        if (first := self._drawn(watts)) and dt:
            if not (mean := current_for_power(*cell.mean_source(dt, 0.0, first), watts)):
                return False
            cell.stride_to(state.percentage, state.temperature, mean)
        return bool(first and self._drawn(watts))

    def _drawn(self, watts: float) -> float:
        """Return the current that the cell gives as it stands, or 0 if that breaks a limit."""
        cell = self._cell
        drawn = current_for_power(cell.emf, cell.resistance, watts)
        voltage = cell.emf - (drawn or 0.0) * cell.resistance
        if not drawn or self._spec.protection.fault(drawn, voltage, cell.temperature):
            return 0.0
        return drawn
