"""A quick look ahead at how long a pack can carry a steady load."""

from __future__ import annotations

from collections.abc import Sequence

from sim_power.battery.cell import current_for_power
from sim_power.battery.modes.open_circuit.spec import OpenCircuitSpec
from sim_power.battery.modes.open_circuit.state import CircuitState
from sim_power.battery.nonlinear_cell import make_cell

STRIDES = 20
RESOLUTION = 1e-4  # of the capacity
# Kinetics and diffusion settle after a change of load, so their strides start short and double.
FIRST_NONLINEAR_STRIDE = 1e-3


def seconds_to_cutoff(
    spec: OpenCircuitSpec,
    start: CircuitState,
    watts: float,
    peaks: Sequence[tuple[float, float]] = (),
) -> float:
    """Discharge copies of a state in a few long strides of charge, halved around its cut-off."""
    cell, drain = make_cell(spec.circuit, start.percentage, start.cell_temperature), spec.drain

    def carries(state: CircuitState) -> bool:
        """Put the load on a state, and tell whether it breaks no limit."""
        cell.move_to(state.percentage, state.temperature, state.polarization)
        drawn = current_for_power(cell.emf, cell.resistance, watts)
        state.current = -(drawn or 0.0)
        voltage = cell.emf + state.current * cell.resistance
        return bool(drawn) and not spec.protection.fault(drawn, voltage, state.temperature)

    def drained(state: CircuitState, span: float) -> tuple[CircuitState, float] | None:
        """Return the state with `span` less charge and the seconds to it, unless it cuts off."""
        cell.move_to(state.percentage - span / 2.0, state.temperature, state.polarization)
        drawn = -state.current
        mean = current_for_power(*cell.mean_source(span / (drawn * drain), 0.0, drawn), watts)
        if not mean:
            return None
        after, dt = state.copy(), span / (mean * drain)
        after.percentage -= span
        if spec.thermal:
            heat = mean * cell.ocv - watts
            after.temperature = spec.thermal.after(dt, state.temperature, heat, state.ambient)
        after.polarization = cell.stride_to(after.percentage, after.temperature, mean)
        return (after, dt) if carries(after) else None

    state, seconds, stride = start.copy(), 0.0, start.percentage / STRIDES
    state.temperature = start.cell_temperature
    if not carries(state):
        return 0.0
    opening = stride if spec.circuit.is_linear else FIRST_NONLINEAR_STRIDE
    while state.percentage > 0.0:
        if reached := drained(state, min(stride, opening, state.percentage)):
            state, seconds, opening = reached[0], seconds + reached[1], 2.0 * opening
        elif (stride := stride / 2.0) < RESOLUTION:
            break
    return seconds
