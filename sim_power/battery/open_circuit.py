"""The physical battery: a cell, its heat, its charger and its protection, stepped together."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sim_power.battery import model as reasons
from sim_power.battery.cell import HOTTEST, Cell, Circuit, current_for_power
from sim_power.battery.charger import VOLTAGE_ROUNDING, Charger
from sim_power.battery.forecast import seconds_to_cutoff
from sim_power.battery.load_filter import low_pass
from sim_power.battery.model import Battery, BatterySpec
from sim_power.battery.protection import Protection
from sim_power.battery.thermal import Thermal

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


@dataclass(frozen=True, kw_only=True)
class OpenCircuitSpec(BatterySpec):
    circuit: Circuit
    charger: Charger
    protection: Protection = Protection()
    thermal: Thermal | None = None
    smoothing: float = 0.0  # the load filter's time constant


class OpenCircuitBattery(Battery[OpenCircuitSpec]):
    def __init__(self, spec: OpenCircuitSpec) -> None:
        super().__init__(spec)
        self._load = (0.0, 0.0)  # watts and amps, after the filter
        self._off_for = self._revived_at = 0.0
        self._adopt(spec)
        self.advance(0.0, 0.0)

    def configure(self, spec: OpenCircuitSpec) -> None:
        old, polarization = self.spec, self.cell.polarization
        super().configure(spec)
        if old.thermal and not spec.thermal:
            self.temperature = spec.temperature
        self._adopt(spec)
        if spec.circuit.ocv == old.circuit.ocv and len(polarization) == len(spec.circuit.pairs):
            self._move_to(self.percentage, polarization)

    def _adopt(self, spec: OpenCircuitSpec) -> None:
        if spec.thermal and math.isnan(self.temperature):
            self.temperature = self.ambient
        self.cell = Cell(spec.circuit, self.percentage, self.cell_temperature)
        self._drain = spec.time_scale / (3600.0 * spec.capacity)
        self._follows_heat = bool(spec.thermal) and spec.circuit.depends_on_temperature
        self._charger_fills = spec.charger.fills(spec.circuit.ocv(1.0))
        self._charged = False

    def set_percentage(self, percentage: float) -> None:
        super().set_percentage(percentage)
        self._adopt(self.spec)

    def set_temperature(self, temperature: float) -> None:
        super().set_temperature(temperature)
        self._move_to(self.percentage, self.cell.polarization)

    @property
    def cell_temperature(self) -> float:
        """The temperature that resistances and limits go by: ambient, where none is known."""
        return self.ambient if math.isnan(self.temperature) else self.temperature

    @property
    def energy_wh(self) -> float:
        return self.spec.capacity * self.spec.circuit.ocv.integral(0.0, self.percentage)

    @property
    def load(self) -> tuple[float, float]:
        """The watts and amps that the cell is asked for, after smoothing."""
        return self._load

    @property
    def charger_voltage(self) -> float:
        return self.spec.charger.voltage

    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        powered = self.cutoff is None
        if not self.docked:
            self._charged = False
        # A discharge that only eases trips no limit at once, so its first stride can do the check.
        eases = self.current < 0.0 <= watts <= self._load[0] and amps == self._load[1] == 0.0
        left, longest, narrow_until = dt, FIRST_STRIDE, math.inf
        if self.spec.smoothing:  # the filter moves the load within a stride
            longest = min(max(self.spec.smoothing / 20.0, FIRST_STRIDE / 100.0), FIRST_STRIDE)
        else:
            self._load = (watts, amps)
        if self.temperature != self.cell.temperature != self.ambient:
            self._move_to(self.percentage, self.cell.polarization)  # it follows a new ambient
        if (self.docked or not (eases and dt)) and (event := self._operate(supply)):
            self._handle(event, supply)
        if (rate := abs(self.current) * self._drain) * longest > MAX_PERCENTAGE_STRIDE:
            longest = MAX_PERCENTAGE_STRIDE / rate
        while left > 0.0 and not (powered and self.cutoff):
            powered, start = self.cutoff is None, self.percentage
            stride = left if left < longest else longest
            if self.docked or self._follows_heat:
                stride = self._gentle(stride)
            if self._try(stride, watts, amps, supply):
                left -= stride
                if 0.0 < left < narrow_until:
                    moved = abs(self.percentage - start) / MAX_PERCENTAGE_STRIDE
                    longest = stride / max(moved, 1.0 / STRIDE_GROWTH)
            else:
                # Something happens within this stride: close in on its moment by halving.
                longest, narrow_until = stride / 2.0, left - stride
        return dt - left

    def _gentle(self, stride: float) -> float:
        """Shorten a stride in which a taper or the temperature would move the current far."""
        cell, spec = self.cell, self.spec
        elastance = abs(cell.slope * self._drain)  # volts for each coulomb
        if self.docked and 0.0 < self.current < spec.charger.max_current and elastance:
            taper = cell.steady_resistance / elastance
            stride = min(stride, max(TAPER_STRIDE * taper, EVENT_RESOLUTION))
        if spec.thermal and self._follows_heat and self.temperature < HOTTEST:
            heat = self.current * (self.voltage - cell.ocv)
            reached = spec.thermal.after(stride, self.temperature, heat, self.ambient)
            if (kelvin := abs(reached - self.temperature)) > MAX_KELVIN_STRIDE:
                stride = min(stride, max(stride * MAX_KELVIN_STRIDE / kelvin, FIRST_STRIDE / 100.0))
        return stride

    def _try(self, dt: float, watts: float, amps: float, supply: float) -> bool:
        """Take one stride at a steady current, unless an event falls inside it."""
        spec, cell, drain = self.spec, self.cell, self._drain
        percentage, polarization, temperature = self.percentage, cell.polarization, self.temperature
        off_for, filtered = self._off_for, self._load
        mean_watts, mean_amps = filtered
        if spec.smoothing:
            self._load, (mean_watts, mean_amps) = low_pass(
                filtered, (watts, amps), dt, spec.smoothing
            )
        emf, resistance = cell.mean_source(dt, drain)
        drawn = self._drawn(emf, resistance, mean_watts, mean_amps, supply)
        if self.docked and cell.resistance * self.current <= VOLTAGE_ROUNDING:
            drawn = -self.current  # with no resistance there is no taper
        current = drawn or 0.0
        voltage = emf - current * resistance
        taken = current * drain * dt
        celsius = cell.temperature
        if spec.thermal:
            heat = current * (cell.ocv - 0.5 * cell.slope * taken - voltage)
            self.temperature = celsius = spec.thermal.after(dt, celsius, heat, self.ambient)
        self._off_for += dt
        self.percentage -= taken
        cell.move_to(self.percentage, celsius, cell.polarization_after(current))
        event = reasons.BROWNOUT if drawn is None and not self.cutoff else self._operate(supply)
        if event and dt > EVENT_RESOLUTION:
            self.temperature, self._off_for, self._load = temperature, off_for, filtered
            self._move_to(percentage, polarization)
            self._operate(supply)
            return False

        books = self.books
        passed = demand = (watts + amps * voltage) * dt
        delivered = voltage * current * dt
        books.demand += demand
        books.pack += delivered
        if spec.smoothing:  # what the filter holds back is unserved until it lets it through
            passed = (mean_watts + mean_amps * voltage) * dt
            books.unserved += demand - passed
        if self.docked:
            books.charger += passed - delivered
        elif self.cutoff or not current:
            books.unserved += passed - delivered
        if event:
            self._handle(event, supply)
        return True

    def _move_to(self, percentage: float, polarization: list[float]) -> None:
        self.percentage = percentage
        self.cell.move_to(percentage, self.cell_temperature, polarization)

    def _accepts_charge(self) -> bool:
        if self.percentage >= 1.0 or not self.spec.allow_charging:
            return False
        return not (self.cutoff and self._temperature_fault())

    def _temperature_fault(self) -> str | None:
        return self.spec.protection.temperature_fault(self.cell.temperature, self.cutoff)

    def _drawn(
        self, emf: float, resistance: float, watts: float, amps: float, supply: float
    ) -> float | None:
        """Return the current out of the cell, or None in a brown-out."""
        if self.docked:
            idle = self._charged or not self._accepts_charge()
            return 0.0 if idle else -self.spec.charger.current(emf, resistance)
        if self.cutoff:
            watts, amps = min(supply, watts, 0.0), min(amps, 0.0)
        current = current_for_power(emf, resistance, watts, amps)
        return current if current is None or current >= 0.0 or self._accepts_charge() else 0.0

    def _operate(self, supply: float) -> str | None:
        """Find voltage and current in the present state, and return any event that is due."""
        cell, (watts, amps) = self.cell, self._load
        drawn = self._drawn(cell.emf, cell.resistance, watts, amps, supply)
        current = drawn or 0.0
        self.current = 0.0 - current
        self.voltage = cell.emf - current * cell.resistance
        if self.percentage > 1.0:
            return OVERFULL
        if self.cutoff:
            if self._may_recover():
                return RECOVERED
        elif self.percentage <= 0.0:
            return reasons.EMPTY
        elif fault := self.spec.protection.fault(drawn, self.voltage, cell.temperature):
            return fault
        if self.docked and not self._charged and self._accepts_charge():
            too_soon = self._charger_fills and self.percentage < EARLIEST_FULL
            if self.spec.charger.has_finished(self.current) and not too_soon:
                return CHARGED
        return None

    def _may_recover(self) -> bool:
        spec, cell = self.spec, self.cell
        too_low = self.percentage < spec.recovery_percentage or self.percentage <= 0.0
        if too_low or self._off_for < reasons.SHORTEST_CUTOFF:
            return False
        on_charge = self.docked or (self.current > 0.0 and self.percentage >= self._revived_at)
        if not (on_charge or spec.protection.retries(self.cutoff, self._off_for)):
            return False
        # The cause has gone if the pack could carry today's load by itself.
        drawn = current_for_power(cell.emf, cell.resistance, *self._load)
        if drawn is None or self._temperature_fault():
            return False
        voltage = cell.emf - drawn * cell.resistance
        return not spec.protection.fault(drawn, voltage, cell.temperature)

    def _handle(self, event: str | None, supply: float) -> None:
        while event:
            if event == RECOVERED:
                self.cutoff = None
            elif event == CHARGED:
                self._finish_charge()
            elif event != OVERFULL:
                self.cutoff, self._off_for = event, 0.0
                gain = min(REVIVAL, self.spec.recovery_percentage, (1.0 - self.percentage) / 2.0)
                self._revived_at = self.percentage + gain
            self._move_to(min(max(self.percentage, 0.0), 1.0), self.cell.polarization)
            event = self._operate(supply)

    def _finish_charge(self) -> None:
        self._charged = True
        if self._drain and self._charger_fills:
            # The taper never quite arrives, and clients such as Open-RMF wait for exactly 1.
            remainder = self.spec.circuit.ocv.integral(self.percentage, 1.0) / self._drain
            self.books.pack -= remainder
            self.books.charger += remainder
            self.percentage = 1.0

    def _withdraw(self, joules: float) -> float:
        if not self._drain:
            return joules
        cell, left = self.cell, joules
        sag = min(max(cell.ocv - self.voltage, -cell.ocv), cell.ocv / 2.0)
        while left:
            volts = max(cell.ocv - sag, cell.ocv / 2.0)
            room = self.percentage if left > 0 else 1.0 - self.percentage
            if room <= 0.0:
                break
            wanted = left * self._drain / volts
            taken = math.copysign(min(abs(wanted), room, MAX_PERCENTAGE_STRIDE), left)
            left = 0.0 if taken == wanted else left - taken * volts / self._drain
            self._move_to(self.percentage - taken, cell.polarization)
        return joules - left

    def time_remaining(self, watts: float) -> float:
        if self.docked or not self._drain:
            return math.inf
        if self.cutoff:
            return 0.0
        if watts <= 0.0:
            return math.inf
        spec = self.spec
        return seconds_to_cutoff(
            self.cell,
            self.percentage,
            watts,
            self._drain,
            spec.protection,
            spec.thermal,
            self.ambient,
        )
