"""From one cell's parameters to the whole pack's circuit, charger, protection and heat."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sim_power.battery.cell import Circuit, DiffusionMode, RcPair, Thermal
from sim_power.battery.charger import Charger
from sim_power.battery.curve import Curve
from sim_power.battery.model import BatterySpec
from sim_power.battery.modes.open_circuit.settings import OpenCircuitSettings
from sim_power.battery.protection import Protection
from sim_power.core.params.declaration import given

TERMINATION_RATE = 1 / 20  # C
# A taper that would end under this charge means that the pack is too flat to have one.
EARLIEST_TAPER_END = 0.9


@dataclass(frozen=True, kw_only=True)
class OpenCircuitSpec(BatterySpec):
    circuit: Circuit
    charger: Charger
    protection: Protection = Protection()
    thermal: Thermal | None = None
    smoothing: float = 0.0  # the load filter's time constant


def circuit(s: OpenCircuitSettings) -> Circuit:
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
    modes = zip(s.diffusion_gains, s.diffusion_time_constants, strict=True)
    amp_hours = s.capacity * s.parallel
    return Circuit(
        ocv=ocv.scaled(s.series),
        resistance=resistance(1.0 if s.compute_resistance else s.resistance, s.resistance_factors),
        pairs=pairs,
        activation=s.resistance_activation,
        reference_temperature=s.reference_temperature,
        polynomial=s.resistance_temperature_coeffs if s.compute_resistance else (),
        butler_volmer=s.butler_volmer_voltage * s.series,
        diffusion=tuple(DiffusionMode(hours / amp_hours, tau) for hours, tau in modes),
        diffusion_activation=s.diffusion_activation,
    )


def charger(s: OpenCircuitSettings, pack: Circuit) -> Charger:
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


def protection(s: OpenCircuitSettings) -> Protection:
    return Protection(
        cutoff_voltage=s.cutoff_voltage * s.series,
        max_current=given(s.max_discharge_current, math.inf) * s.parallel,
        min_temperature=given(s.min_temperature, -math.inf),
        max_temperature=given(s.max_temperature, math.inf),
        hysteresis=s.temperature_hysteresis,
        retry_delay=given(s.protection_retry_delay, math.inf),
    )


def thermal(s: OpenCircuitSettings) -> Thermal | None:
    if not s.compute_temperature:
        return None
    cells = s.series * s.parallel
    return Thermal(s.heat_capacity * cells, s.heat_dissipation_rate * cells)
