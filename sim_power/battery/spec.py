"""From a battery's parameters to its model."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from sim_power.battery.cell import Circuit, RcPair
from sim_power.battery.charger import Charger
from sim_power.battery.curve import Curve
from sim_power.battery.linear_stores import EnergySpec, EnergyStore, RampSpec, VoltageRamp
from sim_power.battery.model import Battery, BatterySpec
from sim_power.battery.open_circuit import OpenCircuitBattery, OpenCircuitSpec
from sim_power.battery.protection import Protection
from sim_power.battery.thermal import Thermal
from sim_power.params.declaration import given

if TYPE_CHECKING:
    from sim_power.battery.settings import BatterySettings

TERMINATION_RATE = 1 / 20  # C
# A taper that would end under this charge means that the pack is too flat to have one.
EARLIEST_TAPER_END = 0.9


def make_battery(s: BatterySettings) -> Battery[Any]:
    """Return a battery in its initial state."""
    spec = battery_spec(s)
    if isinstance(spec, OpenCircuitSpec):
        return OpenCircuitBattery(spec)
    if isinstance(spec, RampSpec):
        return VoltageRamp(spec)
    assert isinstance(spec, EnergySpec)
    return EnergyStore(spec)


def battery_spec(s: BatterySettings) -> BatterySpec:
    if s.mode == 'open_circuit':
        return open_circuit_spec(s)
    if s.mode == 'voltage_ramp':
        start = (given(s.initial_voltage, s.max_voltage) - s.min_voltage) / (
            s.max_voltage - s.min_voltage
        )
        return RampSpec(
            **_common(s, s.capacity, max(start, 0.0)),
            min_voltage=s.min_voltage,
            max_voltage=s.max_voltage,
            drop_rate=s.voltage_drop_per_second / (1.0 - s.capacity_loss),
            charge_rate=s.voltage_charge_per_second / (1.0 - s.capacity_loss),
        )
    start = min(given(s.capacity_on_start, s.total_capacity) / s.total_capacity, 1.0)
    return EnergySpec(
        **_common(s, s.total_capacity / (3600.0 * s.nominal_voltage), start),
        nominal_voltage=s.nominal_voltage,
        charge_rate=given(s.charge_rate, s.total_capacity / 3600.0),
        drain_rate=s.drain_rate if s.mode == 'simple_discharge' else None,
    )


def open_circuit_spec(s: BatterySettings) -> OpenCircuitSpec:
    cells = s.series * s.parallel
    pack = circuit(s)
    start = min(given(s.initial_charge, s.capacity) / s.capacity, 1.0)
    return OpenCircuitSpec(
        **_common(s, s.capacity, start, s.parallel),
        circuit=pack,
        charger=_charger(s, pack),
        protection=Protection(
            cutoff_voltage=s.cutoff_voltage * s.series,
            max_current=given(s.max_discharge_current, math.inf) * s.parallel,
            min_temperature=given(s.min_temperature, -math.inf),
            max_temperature=given(s.max_temperature, math.inf),
            hysteresis=s.temperature_hysteresis,
            retry_delay=given(s.protection_retry_delay, math.inf),
        ),
        thermal=Thermal(s.heat_capacity * cells, s.heat_dissipation_rate * cells)
        if s.compute_temperature
        else None,
        smoothing=s.smooth_current_tau,
    )


def circuit(s: BatterySettings) -> Circuit:
    """Return the whole pack's circuit."""
    if s.ocv_voltages:
        ocv = Curve(s.ocv_percentages, s.ocv_voltages)
    else:
        ocv = Curve((0.0, 1.0), (s.constant_coef + s.linear_coef, s.constant_coef))

    def resistance(ohms: float, factors: tuple[float, ...]) -> Curve:
        shape = Curve(s.resistance_percentages, factors) if factors else Curve.level(1.0)
        return shape.scaled(ohms * s.series / s.parallel)

    points = len(s.resistance_percentages)
    pairs = tuple(
        RcPair(
            resistance(ohms, s.rc_resistance_factors[i * points : (i + 1) * points]),
            s.rc_time_constants[i],
            s.rc_activations[i] if s.rc_activations else 0.0,
        )
        for i, ohms in enumerate(s.rc_resistances)
    )
    return Circuit(
        ocv=ocv.scaled(s.series),
        resistance=resistance(1.0 if s.compute_resistance else s.resistance, s.resistance_factors),
        pairs=pairs,
        activation=s.resistance_activation,
        reference_temperature=s.reference_temperature,
        polynomial=s.resistance_temperature_coeffs if s.compute_resistance else (),
    )


def _charger(s: BatterySettings, pack: Circuit) -> Charger:
    current = given(s.charge_current, s.capacity) * s.parallel
    usual_end = s.capacity * TERMINATION_RATE
    voltage = pack.ocv(1.0)
    ohms = pack.steady_resistance(EARLIEST_TAPER_END, s.reference_temperature)
    if pack.ocv(EARLIEST_TAPER_END) + usual_end * s.parallel * ohms > voltage:
        # At its full open-circuit voltage no current would flow into so flat a pack.
        voltage += current * ohms
    drop = s.charge_voltage_drop * s.series
    return Charger(
        max_current=current,
        voltage=given(s.charge_voltage * s.series, voltage + drop),
        termination_current=given(s.charge_termination_current, usual_end) * s.parallel,
        drop=drop,
    )


def _common(s: BatterySettings, capacity: float, start: float, parallel: int = 1) -> dict[str, Any]:
    return {
        'capacity': capacity * parallel * (1.0 - s.capacity_loss),
        'design_capacity': given(s.design_capacity, capacity) * parallel,
        'initial_percentage': given(s.initial_percentage, start),
        'time_scale': s.time_scale,
        'allow_charging': s.allow_charging,
        'healthy': s.healthy,
        'recovery_percentage': s.recovery_percentage,
        'low_percentage': s.low_percentage,
        'critical_percentage': s.critical_percentage,
        'temperature': s.temperature,
        'ambient_temperature': s.ambient_temperature,
    }
