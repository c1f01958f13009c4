"""A pack at one instant: its current and voltage, its events, and jumps in its state."""

from __future__ import annotations

import math
from dataclasses import replace

from sim_power.battery import cutoffs
from sim_power.battery.cell import current_for_power
from sim_power.battery.charger import VOLTAGE_ROUNDING, Charger
from sim_power.battery.model import Battery
from sim_power.battery.modes.open_circuit.spec import OpenCircuitSpec
from sim_power.battery.modes.open_circuit.state import CircuitState
from sim_power.battery.nonlinear_cell import make_cell

MAX_PERCENTAGE_STRIDE = 0.001
SAFE_MARGIN = 1e-3  # of the charger's voltage; further under it, no limit need be worked out

# Events other than a cut-off.
CHARGED, AT_LIMIT, OVERFULL, RECOVERED = 'charged', 'at_limit', 'overfull', 'recovered'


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
        # Negative watts meet the dock's voltage limit, and a current limit of their own.
        self.intake = replace(charger, max_current=spec.max_charge_current)
        self._safe_voltage = (1.0 - SAFE_MARGIN) * (charger.voltage - charger.drop)
        self._has_limit = spec.charge_resume < 1.0
        self._is_held = False  # whether the last current that was found met that voltage limit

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

    @property
    def percentage_by_voltage(self) -> float:
        return self.spec.circuit.ocv.first_reaches(self.voltage)

    def max_power_off_dock(self) -> float:
        return self.spec.protection.max_power(self.cell.emf, self.cell.resistance)

    def _move_cell(self) -> None:
        state = self.state
        self.cell.move_to(state.percentage, state.cell_temperature, state.polarization)

    @property
    def accepts_charge(self) -> bool:
        return super().accepts_charge and not (self.state.cutoff and self._temperature_fault())

    @property
    def wants_dock(self) -> bool:
        is_done = self.state.is_charged or not self.spec.charger.max_current
        return self.accepts_charge and not is_done

    def _temperature_fault(self) -> str | None:
        return self.spec.protection.temperature_fault(self.cell.temperature, self.state.cutoff)

    def _drawn(
        self, emf: float, resistance: float, watts: float, amps: float, supply: float
    ) -> float | None:
        """Return the current out of the cell, or None in a brown-out."""
        state = self.state
        if state.cutoff:
            watts, amps = self._connected(watts, amps, supply)
        if state.docked:
            offered = self._left_by_dock(emf, resistance, watts, amps)
            if offered is None or (offered > 0.0 and not state.cutoff):
                return offered
            if state.is_charged or not self.accepts_charge:
                return 0.0
            return max(-self._pushed(self.spec.charger, emf, resistance), min(offered, 0.0))
        current = current_for_power(emf, resistance, watts, amps)
        if current is None or current >= 0.0:
            return current
        if not self.accepts_charge:
            return 0.0
        if emf - current * resistance < self._safe_voltage and -current <= self.intake.max_current:
            return current
        most = self._pushed(self.intake, emf, resistance)
        if most < self.intake.max_current and most * resistance < VOLTAGE_ROUNDING:
            most = 0.0  # or the taper would never end
        limited = max(current, min(amps, -most))  # a measured current is taken as it is
        self._is_held |= limited > current and most < self.intake.max_current
        return limited

    def _left_by_dock(
        self, emf: float, resistance: float, watts: float, amps: float
    ) -> float | None:
        """Return the current out of the cell if the dock gave all that it can."""
        if self.spec.charger_power == math.inf:
            return -math.inf
        return current_for_power(emf, resistance, watts - self.spec.charger_power, amps)

    def _pushed(self, charger: Charger, emf: float, resistance: float) -> float:
        if self.cell.resistance < self._least_resistance:
            resistance += self._least_resistance - self.cell.resistance
        return charger.current(emf, resistance)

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
        if self._has_limit or state.at_limit:
            if state.percentage >= self.spec.charge_limit and not state.at_limit:
                return AT_LIMIT
            self._follow_limit()
        if state.cutoff:
            if self._may_recover():
                return RECOVERED
        elif state.percentage <= 0.0:
            return cutoffs.EMPTY
        elif fault := self.spec.protection.fault(drawn, state.voltage, cell.temperature):
            return fault
        if state.docked:
            if current > 0.0:
                state.is_charged = False
            elif not state.is_charged and self.accepts_charge:
                pushed = self._pushed(self.spec.charger, cell.emf, cell.resistance)
                if self.has_tapered(pushed, self.dock_spare):
                    return CHARGED
        return None

    def has_tapered(self, pushed: float, spare: float) -> bool:
        """Tell whether a charge is over, if the charger's voltage pushes so many amps.

        The rest of the charge is then skipped. A dock must have had that many joules to `spare`,
        or one that is too weak for the robot would keep the pack full.
        """
        if self.percentage < self._earliest_end or not self.spec.charger.has_finished(pushed):
            return False
        return spare >= self._remainder()

    def _remainder(self) -> float:
        if not (self._drain and self._charger_fills):
            return 0.0
        return self.spec.circuit.ocv.integral(self.percentage, self.spec.charge_limit) / self._drain

    def _may_recover(self) -> bool:
        state, spec, cell = self.state, self.spec, self.cell
        too_low = state.percentage < spec.recovery_percentage or state.percentage <= 0.0
        if too_low or not spec.present or state.off_for < cutoffs.SHORTEST_CUTOFF:
            return False
        if not (self._is_revived() or spec.protection.retries(state.cutoff, state.off_for)):
            return False
        # The cause has gone if the pack could carry today's load by itself.
        drawn = current_for_power(cell.emf, cell.resistance, *state.load)
        if drawn is None or self._temperature_fault():
            return False
        voltage = cell.emf - drawn * cell.resistance
        return not spec.protection.fault(drawn, voltage, cell.temperature)

    def _is_revived(self) -> bool:
        """Tell whether a dock carries the load, or it has gained enough not to trip at once."""
        state, spec, (watts, amps) = self.state, self.spec, self.state.load
        load = watts + amps * state.voltage
        has_gained = state.percentage >= state.tripped_at + self._revival(state.tripped_at, load)
        if not (state.docked or state.shares_dock):
            return has_gained and state.current > 0.0
        if state.shares_dock:  # its own load is only what the bank leaves it
            load = math.inf
        return has_gained or state.is_charged or load <= spec.charger_power

    def _handle(self, event: str | None, supply: float) -> None:
        state = self.state
        while event:
            if event == RECOVERED:
                state.cutoff = None
            elif event == CHARGED:
                self._book_charger(self.finish_charge())
            elif event == AT_LIMIT:
                state.at_limit = True
            elif event != OVERFULL:
                state.cutoff, state.off_for = event, 0.0
                state.tripped_at = state.percentage
            state.percentage = min(max(state.percentage, 0.0), 1.0)
            self._move_cell()
            event = self._operate(supply)

    def trip(self, reason: str) -> None:
        """Cut it off for what has happened on the bus that it shares."""
        self._handle(reason, 0.0)

    def finish_charge(self) -> float:
        """End a taper, and return the joules that this takes."""
        state, remainder = self.state, self._remainder()
        state.is_charged = True
        if self._drain and self._charger_fills:
            # The taper never quite arrives, and clients such as Open-RMF wait for exactly 1.
            state.energy_totals.pack -= remainder
            state.percentage = self.spec.charge_limit
            self._move_cell()
            charger = self.spec.charger
            if self.cell.emf > charger.voltage - charger.drop + VOLTAGE_ROUNDING:
                self._relax()  # as it would have in the rest of the taper
        return remainder

    def _withdraw(self, joules: float) -> float:
        if not self._drain:
            return joules
        state, cell, left = self.state, self.cell, joules
        sag = min(max(cell.ocv - state.voltage, -cell.ocv), cell.ocv / 2.0)
        lowest, highest = self.spec.floor, self.spec.charge_limit
        while left:
            volts = max(cell.ocv - sag, cell.ocv / 2.0)
            room = state.percentage - lowest if left > 0 else highest - state.percentage
            if room <= 0.0:
                break
            wanted = left * self._drain / volts
            taken = math.copysign(min(abs(wanted), room, MAX_PERCENTAGE_STRIDE), left)
            left = 0.0 if taken == wanted else left - taken * volts / self._drain
            state.percentage -= taken
            self._move_cell()
        return self._made_up(joules, joules - left)

    def as_it_tripped(self) -> tuple[float, float]:
        (watts, amps), emf, ohms = self.state.load, self.cell.emf, self.cell.resistance
        if not self.spec.present:
            return super().as_it_tripped()
        if self.docked:
            watts -= self.spec.charger_power
        drawn = current_for_power(emf, ohms, watts, amps)
        if drawn is None:
            # A step far beyond the pack's greatest power was never carried. A rising load was.
            left = emf - amps * ohms
            if left <= 0.0 or not math.isclose(4.0 * ohms * watts, left * left, rel_tol=1e-3):
                return super().as_it_tripped()
            drawn = amps + left / (2.0 * ohms)
        return emf - drawn * ohms, -drawn
