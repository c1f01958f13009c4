"""The physical battery: a cell, its heat, its charger and its protection, stepped together."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sim_power.models import battery as reasons
from sim_power.models.battery import Battery, BatterySpec
from sim_power.models.cell import Cell, Circuit, current_for_power
from sim_power.models.charger import VOLTAGE_ROUNDING, Charger
from sim_power.models.protection import Protection
from sim_power.models.thermal import Thermal

# A long step is cut into strides, so that the result does not depend on its length. Strides start
# short, because a change of load starts transients, and grow as those fade.
FIRST_STRIDE = 1.0
STRIDE_GROWTH = 1.2
MAX_PERCENTAGE_STRIDE = 0.001
MAX_KELVIN_STRIDE = 0.25
TAPER_STRIDE = 0.02  # of the taper's time constant
EVENT_RESOLUTION = 1e-6  # seconds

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
        self._smoothed_watts = self._smoothed_amps = 0.0
        self._off_for = 0.0
        self._adopt(spec)
        self.advance(0.0, 0.0)

    def configure(self, spec: OpenCircuitSpec) -> None:
        old, polarization = self.spec, self.cell.polarization
        super().configure(spec)
        if old.thermal and not spec.thermal:
            self.temperature = spec.temperature
        self._adopt(spec)
        if spec.circuit.ocv == old.circuit.ocv and len(polarization) == len(spec.circuit.pairs):
            self.cell.move_to(self.percentage, self.cell_temperature, polarization)

    def _adopt(self, spec: OpenCircuitSpec) -> None:
        if spec.thermal and math.isnan(self.temperature):
            self.temperature = self.ambient
        self.cell = Cell(spec.circuit, self.percentage, self.cell_temperature)
        self._drain = spec.time_scale / (3600.0 * spec.capacity)
        self._heat_matters = spec.circuit.depends_on_temperature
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
    def charger_voltage(self) -> float:
        return self.spec.charger.voltage

    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        powered = self.cutoff is None
        if not self.docked:
            self._charged = False
        if not self.spec.smoothing:
            self._smoothed_watts, self._smoothed_amps = watts, amps
        if self._heat_matters and math.isnan(self.temperature):
            self._move_to(self.percentage, self.cell.polarization)  # ambient may have changed
        if event := self._operate(supply):
            self._handle(event, supply)
        left, longest, narrow_until = dt, FIRST_STRIDE, math.inf
        while left > 0.0 and not (powered and self.cutoff):
            powered = self.cutoff is None
            stride = self._stride(left if left < longest else longest)
            if self._try(stride, watts, amps, supply):
                left -= stride
                if left < narrow_until:
                    longest *= STRIDE_GROWTH
            else:
                # Something happens within this stride: close in on its moment by halving.
                longest, narrow_until = stride / 2.0, left - stride
        return dt - left

    def _stride(self, stride: float) -> float:
        amps = abs(self.current)
        if amps * self._drain * stride > MAX_PERCENTAGE_STRIDE:
            stride = MAX_PERCENTAGE_STRIDE / (amps * self._drain)
        cell, thermal = self.cell, self.spec.thermal
        if self.docked and 0.0 < amps < self.spec.charger.max_current and cell.slope * self._drain:
            taper = cell.resistance / abs(cell.slope * self._drain)
            stride = min(stride, max(TAPER_STRIDE * taper, EVENT_RESOLUTION))
        if thermal and self._heat_matters:
            heat = self.current * (self.voltage - cell.ocv)
            warming = abs(thermal.rate(self.temperature, heat, self.ambient))
            if warming * stride > MAX_KELVIN_STRIDE:
                stride = min(stride, max(MAX_KELVIN_STRIDE / warming, FIRST_STRIDE / 100.0))
        return stride

    def _try(self, dt: float, watts: float, amps: float, supply: float) -> bool:
        """Take one stride at a steady current, unless an event falls inside it."""
        spec, cell = self.spec, self.cell
        before = (self.percentage, cell.polarization, self.temperature, self._off_for)
        filtered = (self._smoothed_watts, self._smoothed_amps)
        mean_watts, mean_amps = self._filter(dt, watts, amps) if spec.smoothing else filtered
        emf, resistance = cell.mean_source(dt, self._drain)
        drawn = self._drawn(emf, resistance, mean_watts, mean_amps, supply)
        if self.docked and cell.resistance * self.current <= VOLTAGE_ROUNDING:
            drawn = -self.current  # with no resistance there is no taper
        current = drawn or 0.0
        voltage = emf - current * resistance
        taken = current * self._drain * dt
        if spec.thermal:
            heat = current * (cell.ocv - 0.5 * cell.slope * taken - voltage)
            self.temperature = spec.thermal.after(dt, self.temperature, heat, self.ambient)
        self._off_for += dt
        self._move_to(self.percentage - taken, cell.polarization_after(current))
        event = reasons.BROWNOUT if drawn is None and not self.cutoff else self._operate(supply)
        if event and dt > EVENT_RESOLUTION:
            percentage, polarization, self.temperature, self._off_for = before
            self._smoothed_watts, self._smoothed_amps = filtered
            self._move_to(percentage, polarization)
            self._operate(supply)
            return False

        books = self.books
        demand = (watts + amps * voltage) * dt
        passed = (mean_watts + mean_amps * voltage) * dt
        delivered = voltage * current * dt
        books.demand += demand
        books.pack += delivered
        books.unserved += demand - passed  # what the filter holds back, until it lets it through
        if self.docked:
            books.charger += passed - delivered
        elif self.cutoff or not current:
            books.unserved += passed - delivered
        if event:
            self._handle(event, supply)
        return True

    def _filter(self, dt: float, watts: float, amps: float) -> tuple[float, float]:
        """Advance the load's low-pass filter, and return its mean output over `dt`."""
        gone = -math.expm1(-dt / self.spec.smoothing)
        kept = gone * self.spec.smoothing / dt
        lag_watts, lag_amps = watts - self._smoothed_watts, amps - self._smoothed_amps
        self._smoothed_watts += lag_watts * gone
        self._smoothed_amps += lag_amps * gone
        return watts - lag_watts * kept, amps - lag_amps * kept

    def _move_to(self, percentage: float, polarization: list[float]) -> None:
        self.percentage = percentage
        self.cell.move_to(percentage, self.cell_temperature, polarization)

    def _accepts_charge(self) -> bool:
        if self.percentage >= 1.0 or not self.spec.allow_charging:
            return False
        return not (self.cutoff and self._temperature_fault())

    def _temperature_fault(self) -> str | None:
        return self.spec.protection.temperature_fault(self.cell_temperature, self.cutoff)

    def _drawn(
        self, emf: float, resistance: float, watts: float, amps: float, supply: float
    ) -> float | None:
        """Return the current out of the cell, or None in a brown-out."""
        if self.docked:
            idle = self._charged or not self._accepts_charge()
            return 0.0 if idle else -self.spec.charger.current(emf, resistance)
        if self.cutoff:
            watts, amps = min(supply, watts, 0.0), min(amps, 0.0)
        current = current_for_power(emf - amps * resistance, resistance, watts)
        if current is None:
            return None
        current += amps
        return current if current >= 0.0 or self._accepts_charge() else 0.0

    def _operate(self, supply: float) -> str | None:
        """Find voltage and current in the present state, and return any event that is due."""
        cell, spec = self.cell, self.spec
        drawn = self._drawn(
            cell.emf, cell.resistance, self._smoothed_watts, self._smoothed_amps, supply
        )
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
        elif fault := spec.protection.fault(drawn, self.voltage, self.cell_temperature):
            return fault
        if self.docked and not self._charged and self._accepts_charge():
            return CHARGED if spec.charger.has_finished(self.current) else None
        return None

    def _may_recover(self) -> bool:
        spec, cell = self.spec, self.cell
        if self.percentage < spec.recovery_percentage or self.percentage <= 0.0:
            return False
        on_charge = self.docked or self.current > 0.0
        if not (on_charge or spec.protection.retries(self.cutoff, self._off_for)):
            return False
        # The cause has gone if the pack could carry today's load by itself.
        amps = self._smoothed_amps
        emf = cell.emf - amps * cell.resistance
        drawn = current_for_power(emf, cell.resistance, self._smoothed_watts)
        if drawn is None or self._temperature_fault():
            return False
        voltage = emf - drawn * cell.resistance
        return not spec.protection.fault(drawn + amps, voltage, self.cell_temperature)

    def _handle(self, event: str | None, supply: float) -> None:
        while event:
            if event == RECOVERED:
                self.cutoff = None
            elif event == CHARGED:
                self._finish_charge()
            elif event != OVERFULL:
                self.cutoff, self._off_for = event, 0.0
            self._move_to(min(max(self.percentage, 0.0), 1.0), self.cell.polarization)
            event = self._operate(supply)

    def _finish_charge(self) -> None:
        self._charged = True
        ocv = self.spec.circuit.ocv
        if self._drain and self.spec.charger.voltage >= ocv(1.0) - VOLTAGE_ROUNDING:
            # The taper never quite arrives, and clients such as Open-RMF wait for exactly 1.
            remainder = ocv.integral(self.percentage, 1.0) / self._drain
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
        volt_shares = self.spec.protection.usable(
            self.spec.circuit, self.percentage, self.cell_temperature, watts
        )
        return volt_shares / (watts * self._drain)
