"""The physical battery: a cell, its heat, its charger and its protection, stepped together."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import Any

from sim_power.battery import cutoffs
from sim_power.battery.cell import HOTTEST, current_for_power
from sim_power.battery.charger import VOLTAGE_ROUNDING, Charger
from sim_power.battery.events import RESOLUTION
from sim_power.battery.model import Battery, Peaks
from sim_power.battery.modes.open_circuit.forecast import seconds_to_cutoff
from sim_power.battery.modes.open_circuit.spec import OpenCircuitSpec
from sim_power.battery.modes.open_circuit.state import CircuitState
from sim_power.battery.nonlinear_cell import NonlinearCell, make_cell
from sim_power.battery.state import values_getter

# A long step is cut into strides, so that the result does not depend on its length. Strides start
# short, because a change of load starts transients, and grow as those fade.
FIRST_STRIDE = 1.0
STRIDE_GROWTH = 1.2
MAX_PERCENTAGE_STRIDE = 0.001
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
SAFE_MARGIN = 1e-3  # of the charger's voltage; further under it, no limit need be worked out
SETTLED = 1e-6  # watts or amps; a smoothed load this close to its target is there

# Events other than a cut-off.
CHARGED, AT_LIMIT, OVERFULL, RECOVERED = 'charged', 'at_limit', 'overfull', 'recovered'

Load = tuple[float, float]  # watts and amps
_values_of = values_getter(CircuitState)


class OpenCircuitBattery(Battery[OpenCircuitSpec, CircuitState]):
    """`_operate` finds current, voltage and events at one instant, and `advance` takes strides.

    `cell` holds nothing of its own: it is the circuit, worked out at the present state.
    """

    # Once an object has been copied or pickled, CPython reads its dictionary more slowly.
    __slots__ = (
        '_charger_fills', '_drain', '_earliest_end', '_follows_heat', '_has_limit', '_is_held',
        '_least_resistance', '_nonlinear', '_safe_voltage', 'cell', 'intake', 'spec', 'state',
    )  # fmt: skip
    state_type = CircuitState

    def __init__(self, spec: OpenCircuitSpec) -> None:
        self._adopt(spec)
        super().__init__(spec)

    def _adopt(self, spec: OpenCircuitSpec) -> None:
        circuit, charger = spec.circuit, spec.charger
        self.cell = make_cell(circuit, spec.initial_percentage, spec.ambient_temperature)
        self._nonlinear = self.cell if isinstance(self.cell, NonlinearCell) else None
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


def low_pass(output: Load, target: Load, dt: float, time_constant: float) -> tuple[Load, Load]:
    """Return a first-order filter's output after `dt` of a steady target, and its mean."""
    gone = -math.expm1(-dt / time_constant)
    watts, amps = target

    def short_by(share: float) -> Load:
        return watts - (watts - output[0]) * share, amps - (amps - output[1]) * share

    after = short_by(1.0 - gone)
    if math.dist(after, target) < SETTLED:
        after = target  # or a load that has ended would read DISCHARGING for ever
    return after, short_by(gone * time_constant / dt)
