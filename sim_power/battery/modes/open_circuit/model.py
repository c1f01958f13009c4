"""The physical battery: a cell, its heat, its charger and its protection, stepped together."""

from __future__ import annotations

import math

from sim_power.battery import cutoffs
from sim_power.battery.cell import HOTTEST, Cell, current_for_power
from sim_power.battery.charger import VOLTAGE_ROUNDING
from sim_power.battery.model import Battery
from sim_power.battery.modes.open_circuit.forecast import seconds_to_cutoff
from sim_power.battery.modes.open_circuit.load_filter import low_pass
from sim_power.battery.modes.open_circuit.spec import OpenCircuitSpec
from sim_power.battery.modes.open_circuit.state import CircuitState
from sim_power.battery.state import values_getter

# A long step is cut into strides, so that the result does not depend on its length. Strides start
# short, because a change of load starts transients, and grow as those fade.
FIRST_STRIDE = 1.0
STRIDE_GROWTH = 1.2
MAX_PERCENTAGE_STRIDE = 0.001
MAX_KELVIN_STRIDE = 0.05
TAPER_STRIDE = 0.02  # of the taper's time constant
EVENT_RESOLUTION = 1e-6  # seconds

# Under this charge a small current means a cold or worn pack, and not a full one.
EARLIEST_FULL = 0.8
# The charge that a negative load must add to end a cut-off. With none, the returning load would
# trip the same limit at once.
REVIVAL = 0.01

# Events other than a cut-off.
CHARGED, OVERFULL, RECOVERED = 'charged', 'overfull', 'recovered'

_values_of = values_getter(CircuitState)


class OpenCircuitBattery(Battery[OpenCircuitSpec, CircuitState]):
    """`cell` holds nothing of its own: it is the circuit, worked out at the present state."""

    state_type = CircuitState

    def __init__(self, spec: OpenCircuitSpec) -> None:
        self._adopt(spec)
        super().__init__(spec)

    def _adopt(self, spec: OpenCircuitSpec) -> None:
        self.cell = Cell(spec.circuit, spec.initial_percentage, spec.ambient_temperature)
        self._drain = spec.drain
        self._follows_heat = bool(spec.thermal) and spec.circuit.depends_on_temperature
        self._charger_fills = spec.charger.fills(spec.circuit.ocv(1.0))

    def restore(self, state: CircuitState) -> None:
        super().restore(state)
        self._move_cell()

    def configure(self, spec: OpenCircuitSpec) -> None:
        old = self.spec
        super().configure(spec)
        self._adopt(spec)
        if old.thermal and not spec.thermal:
            self.state.temperature = spec.temperature
        has_same_pairs = len(old.circuit.pairs) == len(spec.circuit.pairs)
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
            state.polarization = [0.0] * len(self.spec.circuit.pairs)
        state.is_charged = False
        self._move_cell()

    def set_temperature(self, temperature: float) -> None:
        super().set_temperature(temperature)
        self._move_cell()

    @property
    def energy_wh(self) -> float:
        return self.spec.capacity * self.spec.circuit.ocv.integral(0.0, self.percentage)

    @property
    def charger_voltage(self) -> float:
        return self.spec.charger.voltage

    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        state = self.state
        powered = state.cutoff is None
        if not state.docked:
            state.is_charged = False
        # A discharge that only eases trips no limit at once, so its first stride can do the check.
        last_watts, last_amps = state.load
        eases = watts <= last_watts and not (
            watts < 0.0 or state.current >= 0.0 or amps or last_amps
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
            if state.docked or self._follows_heat:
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
        elastance = abs(cell.slope * self._drain)  # volts for each coulomb
        if state.docked and 0.0 < state.current < spec.charger.max_current and elastance:
            taper = cell.steady_resistance / elastance
            stride = min(stride, max(TAPER_STRIDE * taper, EVENT_RESOLUTION))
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
        emf, resistance = cell.mean_source(dt, drain)
        drawn = self._drawn(emf, resistance, mean_watts, mean_amps, supply)
        if state.docked and cell.resistance * state.current <= VOLTAGE_ROUNDING:
            drawn = -state.current  # with no resistance there is no taper
        current = drawn or 0.0
        voltage = emf - current * resistance
        taken = current * drain * dt
        celsius = cell.temperature
        if spec.thermal:
            heat = current * (cell.ocv - 0.5 * cell.slope * taken - voltage)
            state.temperature = celsius = spec.thermal.after(dt, celsius, heat, state.ambient)
        if state.cutoff:
            state.off_for += dt
        state.percentage -= taken
        state.polarization = cell.polarization_after(current)
        cell.move_to(state.percentage, celsius, state.polarization)
        event = cutoffs.BROWNOUT if drawn is None and not state.cutoff else self._operate(supply)
        if event and dt > EVENT_RESOLUTION:
            self.restore(CircuitState(*before))
            self._operate(supply)
            return False

        books = state.books
        passed = demand = (watts + amps * voltage) * dt
        delivered = voltage * current * dt
        books.demand += demand
        books.pack += delivered
        if spec.smoothing:  # what the filter holds back is unserved until it lets it through
            passed = (mean_watts + mean_amps * voltage) * dt
            books.unserved += demand - passed
        if state.docked:
            books.charger += passed - delivered
        elif state.cutoff or not current:
            books.unserved += passed - delivered
        if event:
            self._handle(event, supply)
        return True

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
            idle = state.is_charged or not self._accepts_charge()
            return 0.0 if idle else -self.spec.charger.current(emf, resistance)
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
            too_soon = self._charger_fills and state.percentage < EARLIEST_FULL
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

    def time_remaining(self, watts: float) -> float:
        if self.docked or not self._drain:
            return math.inf
        if self.cutoff:
            return 0.0
        return seconds_to_cutoff(self.spec, self.state, watts) if watts > 0.0 else math.inf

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
