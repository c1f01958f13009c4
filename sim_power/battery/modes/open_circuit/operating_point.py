"""A pack at one instant: its current and voltage, its events, and jumps in its state."""

from __future__ import annotations

import math

from sim_power.battery import cutoffs
from sim_power.battery.cell import current_for_power
from sim_power.battery.charger import VOLTAGE_ROUNDING
from sim_power.battery.model import Battery
from sim_power.battery.modes.open_circuit.spec import OpenCircuitSpec
from sim_power.battery.modes.open_circuit.state import CircuitState
from sim_power.battery.nonlinear_cell import make_cell

MAX_PERCENTAGE_STRIDE = 0.001
# The charge that a negative load must add to end a cut-off. With none, the returning load would
# trip the same limit at once.
REVIVAL = 0.01

# Events other than a cut-off.
CHARGED, OVERFULL, RECOVERED = 'charged', 'overfull', 'recovered'


class OperatingPoint(Battery[OpenCircuitSpec, CircuitState]):
    """`cell` holds nothing of its own: it is the circuit, worked out at the present state."""

    state_type = CircuitState

    def __init__(self, spec: OpenCircuitSpec) -> None:
        self._adopt(spec)
        super().__init__(spec)

    def _adopt(self, spec: OpenCircuitSpec) -> None:
        circuit, charger = spec.circuit, spec.charger
        self.cell = make_cell(circuit, spec.initial_percentage, spec.ambient_temperature)
        self._drain = spec.drain
        self._follows_heat = bool(spec.thermal) and circuit.depends_on_temperature
        self._charger_fills = charger.fills(circuit.ocv(1.0))
        self._earliest_end = charger.earliest_end(circuit.ocv)
        lags = circuit.diffusion or any(any(pair.resistance.ys) for pair in circuit.pairs)
        self._least_resistance = charger.least_resistance if lags else 0.0

    def restore(self, state: CircuitState) -> None:
        super().restore(state)
        if not state.polarization:  # a new state
            self._relax()
        self._move_cell()

    def configure(self, spec: OpenCircuitSpec) -> None:
        old = self.spec
        super().configure(spec)
        self._adopt(spec)
        if old.thermal and not spec.thermal:
            self.state.temperature = spec.temperature
        pairs, modes = len(spec.circuit.pairs), len(spec.circuit.diffusion)
        if modes != len(old.circuit.diffusion):
            self.state.polarization = self.state.polarization[:pairs] + [0.0] * modes
        has_same_pairs = len(old.circuit.pairs) == pairs
        self._start_afresh(relaxed=not (has_same_pairs and spec.circuit.ocv == old.circuit.ocv))

    def set_percentage(self, percentage: float) -> None:
        super().set_percentage(percentage)
        self._start_afresh(relaxed=True)

    def _start_afresh(self, relaxed: bool) -> None:
        """Go on after a jump in the charge or in the parameters, which may restart the charger."""
        state = self.state
        if self.spec.thermal:
            state.temperature = state.cell_temperature
        if relaxed:
            self._relax()
        state.is_charged = False
        self._move_cell()

    def _relax(self) -> None:
        circuit = self.spec.circuit
        self.state.polarization = [0.0] * (len(circuit.pairs) + len(circuit.diffusion))

    def set_temperature(self, temperature: float) -> None:
        super().set_temperature(temperature)
        self._move_cell()

    @property
    def energy_wh(self) -> float:
        return self.spec.capacity * self.spec.circuit.ocv.integral(0.0, self.percentage)

    @property
    def charger_voltage(self) -> float:
        return self.spec.charger.voltage

    def _move_cell(self) -> None:
        state = self.state
        self.cell.move_to(state.percentage, state.cell_temperature, state.polarization)

    def _accepts_charge(self) -> bool:
        state = self.state
        if state.percentage >= 1.0 or not self.spec.allow_charging:
            return False
        return not (state.cutoff and self._temperature_fault())

    def _temperature_fault(self) -> str | None:
        return self.spec.protection.temperature_fault(self.cell.temperature, self.state.cutoff)

    def _drawn(
        self, emf: float, resistance: float, watts: float, amps: float, supply: float
    ) -> float | None:
        """Return the current out of the cell, or None in a brown-out."""
        state = self.state
        if state.docked:
            if state.is_charged or not self._accepts_charge():
                return 0.0
            if self.cell.resistance < self._least_resistance:
                resistance += self._least_resistance - self.cell.resistance
            return -self.spec.charger.current(emf, resistance)
        if state.cutoff:
            watts, amps = min(supply, watts, 0.0), min(amps, 0.0)
        current = current_for_power(emf, resistance, watts, amps)
        if current is not None and current < 0.0 and not self._accepts_charge():
            return 0.0
        return current

    def _operate(self, supply: float) -> str | None:
        """Find voltage and current in the present state, and return any event that is due."""
        state, cell = self.state, self.cell
        watts, amps = state.load
        drawn = self._drawn(cell.emf, cell.resistance, watts, amps, supply)
        current = drawn or 0.0
        state.current = 0.0 - current
        state.voltage = cell.emf - current * cell.resistance
        if state.percentage > 1.0:
            return OVERFULL
        if state.cutoff:
            if self._may_recover():
                return RECOVERED
        elif state.percentage <= 0.0:
            return cutoffs.EMPTY
        elif fault := self.spec.protection.fault(drawn, state.voltage, cell.temperature):
            return fault
        if state.docked and not state.is_charged and self._accepts_charge():
            too_soon = state.percentage < self._earliest_end
            if self.spec.charger.has_finished(state.current) and not too_soon:
                return CHARGED
        return None

    def _may_recover(self) -> bool:
        state, spec, cell = self.state, self.spec, self.cell
        too_low = state.percentage < spec.recovery_percentage or state.percentage <= 0.0
        if too_low or state.off_for < cutoffs.SHORTEST_CUTOFF:
            return False
        on_charge = state.docked or (state.current > 0.0 and state.percentage >= state.revived_at)
        if not (on_charge or spec.protection.retries(state.cutoff, state.off_for)):
            return False
        # The cause has gone if the pack could carry today's load by itself.
        drawn = current_for_power(cell.emf, cell.resistance, *state.load)
        if drawn is None or self._temperature_fault():
            return False
        voltage = cell.emf - drawn * cell.resistance
        return not spec.protection.fault(drawn, voltage, cell.temperature)

    def _handle(self, event: str | None, supply: float) -> None:
        state = self.state
        while event:
            if event == RECOVERED:
                state.cutoff = None
            elif event == CHARGED:
                self._finish_charge()
            elif event != OVERFULL:
                state.cutoff, state.off_for = event, 0.0
                gain = min(REVIVAL, self.spec.recovery_percentage, (1.0 - state.percentage) / 2.0)
                state.revived_at = state.percentage + gain
            state.percentage = min(max(state.percentage, 0.0), 1.0)
            self._move_cell()
            event = self._operate(supply)

    def _finish_charge(self) -> None:
        state = self.state
        state.is_charged = True
        if self._drain and self._charger_fills:
            # The taper never quite arrives, and clients such as Open-RMF wait for exactly 1.
            remainder = self.spec.circuit.ocv.integral(state.percentage, 1.0) / self._drain
            state.books.pack -= remainder
            state.books.charger += remainder
            state.percentage = 1.0
            self._move_cell()
            charger = self.spec.charger
            if self.cell.emf > charger.voltage - charger.drop + VOLTAGE_ROUNDING:
                self._relax()  # as it would have in the rest of the taper

    def _withdraw(self, joules: float) -> float:
        if not self._drain:
            return joules
        state, cell, left = self.state, self.cell, joules
        sag = min(max(cell.ocv - state.voltage, -cell.ocv), cell.ocv / 2.0)
        while left:
            volts = max(cell.ocv - sag, cell.ocv / 2.0)
            room = state.percentage if left > 0 else 1.0 - state.percentage
            if room <= 0.0:
                break
            wanted = left * self._drain / volts
            taken = math.copysign(min(abs(wanted), room, MAX_PERCENTAGE_STRIDE), left)
            left = 0.0 if taken == wanted else left - taken * volts / self._drain
            state.percentage -= taken
            self._move_cell()
        return joules - left

    def as_it_tripped(self) -> tuple[float, float]:
        (watts, amps), emf, ohms = self.state.load, self.cell.emf, self.cell.resistance
        drawn = current_for_power(emf, ohms, watts, amps)
        if drawn is None:
            # A step far beyond the pack's greatest power was never carried. A rising load was.
            left = emf - amps * ohms
            if left <= 0.0 or not math.isclose(4.0 * ohms * watts, left * left, rel_tol=1e-3):
                return super().as_it_tripped()
            drawn = amps + left / (2.0 * ohms)
        return emf - drawn * ohms, -drawn
