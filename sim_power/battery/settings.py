"""The battery's parameters."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sim_power.battery import checks as battery_checks
from sim_power.battery.presets import with_preset
from sim_power.params.declaration import UNSET, BusSettings, param, params_of

MODES = ('open_circuit', 'voltage_ramp', 'simple_discharge', 'energy')
TECHNOLOGIES = ('', 'UNKNOWN', 'NIMH', 'LION', 'LIPO', 'LIFE', 'NICD', 'LIMN', 'TERNARY', 'VRLA')


def fraction(default: float, description: str) -> float:
    return param(default, description, minimum=0, maximum=1)


def celsius(default: float, description: str) -> float:
    return param(default, description, unit='°C', minimum=-100, maximum=200)


@dataclass(frozen=True)
class CommonSettings(BusSettings):
    """In every mode."""

    mode: str = param(MODES[0], 'How the charge is modelled.', choices=MODES, read_only=True)
    state_topic: str = param('battery_state', 'Where BatteryState is published.', topic=True)
    load_topics: tuple[str, ...] = param(
        (), 'Float64 topics of plain watts, each held until its next value.', topic=True
    )
    ambient_temperature_topic: str = param(
        '', 'A Temperature topic that updates the ambient temperature.', topic=True
    )
    update_rate: float = param(10.0, 'How often it publishes.', unit='Hz', above=0, maximum=1000)
    initial_percentage: float = fraction(
        UNSET, "Charge at the start and after a reset. It beats the mode's own initial value."
    )
    set_percentage: float = param(
        -1.0,
        'Moves the charge there now and ends a cut-off, then reads back as -1 (no action).',
        minimum=-1,
        maximum=1,
    )
    time_scale: float = param(
        1.0, 'How many times faster it drains and charges; 0 freezes it.', minimum=0, maximum=1e6
    )
    allow_charging: bool = param(True, 'Whether docks and negative loads may charge it.')
    healthy: bool = param(True, 'False reports a failed pack; it still gives power.')
    low_percentage: float = fraction(0.2, 'The level is LOW under this.')
    critical_percentage: float = fraction(0.05, 'The level is CRITICAL under this.')
    recovery_percentage: float = fraction(0.05, 'Charging to this ends a cut-off.')
    consumer_timeout: float = param(
        5.0, 'A consumer that is silent for this long stops drawing.', unit='s', above=0
    )
    charger_timeout: float = param(
        1.0, 'Charging stops when a dock detector is silent for this long.', unit='s', above=0
    )
    time_remaining_window: float = param(
        10.0, 'The time remaining goes by the mean load over this.', unit='s', above=0, maximum=3600
    )
    design_capacity: float = param(
        UNSET, 'Capacity when new, as reported. Unset: the capacity.', unit='Ah', above=0
    )
    temperature: float = celsius(
        UNSET, "The pack's temperature; with compute_temperature, its starting value."
    )
    ambient_temperature: float = celsius(25.0, 'The surroundings, and a pack with no temperature.')
    frame_id: str = param('', 'The frame of BatteryState.')
    location: str = param('', 'The location that it reports.')
    serial_number: str = param('', 'The serial number that it reports.')
    technology: str = param('', 'The chemistry that it reports.', choices=TECHNOLOGIES)
    num_cells: int = param(
        0, 'Cells in series, for the per-cell arrays; 0 leaves them empty.', minimum=0, maximum=1000
    )
    report_cell_voltage: bool = param(False, 'Fill cell_voltage with equal shares, not NaN.')
    report_cell_temperature: bool = param(False, 'Fill cell_temperature, not NaN.')


@dataclass(frozen=True)
class OpenCircuitSettings(BusSettings):
    """In `open_circuit` mode. Values are one cell's or pack's, scaled by `series`, `parallel`."""

    preset: str = param(
        '', 'A shipped cell or pack to start from; other parameters override it.', read_only=True
    )
    series: int = param(1, 'How many are in series.', minimum=1, maximum=1000)
    parallel: int = param(1, 'How many are in parallel.', minimum=1, maximum=100_000)
    capacity: float = param(10.0, 'Capacity; also used by voltage_ramp.', unit='Ah', above=0)
    initial_charge: float = param(UNSET, 'Charge at the start. Unset: full.', unit='Ah', minimum=0)
    constant_coef: float = param(24.0, 'Open-circuit voltage when full.', unit='V', above=0)
    linear_coef: float = param(
        0.0, 'Change of the open-circuit voltage from full to empty.', unit='V', maximum=0
    )
    ocv_percentages: tuple[float, ...] = param(
        (), 'Rising states of charge of a table that replaces both coefs.', minimum=0, maximum=1
    )
    ocv_voltages: tuple[float, ...] = param(
        (), 'Open-circuit voltage at each of ocv_percentages.', unit='V', above=0
    )
    resistance: float = param(0.0, 'Series resistance.', unit='Ω', minimum=0)
    rc_resistances: tuple[float, ...] = param((), "Each RC pair's resistance.", unit='Ω', minimum=0)
    rc_time_constants: tuple[float, ...] = param((), "Each RC pair's R × C.", unit='s', above=0)
    resistance_percentages: tuple[float, ...] = param(
        (), 'Rising states of charge at which the factors below apply.', minimum=0, maximum=1
    )
    resistance_factors: tuple[float, ...] = param(
        (), 'Multiplies the series resistance at each of resistance_percentages.', above=0
    )
    rc_resistance_factors: tuple[float, ...] = param(
        (), "The same for the RC pairs: all of the first pair's, then the next's.", minimum=0
    )
    reference_temperature: float = celsius(25.0, 'Where the resistances have their stated values.')
    resistance_activation: float = param(
        0.0, 'Arrhenius Ea/R of the series resistance.', unit='K', minimum=0, maximum=20_000
    )
    rc_activations: tuple[float, ...] = param(
        (), "Arrhenius Ea/R of each RC pair's resistance.", unit='K', minimum=0, maximum=20_000
    )
    compute_resistance: bool = param(False, 'Take the series resistance from the polynomial.')
    resistance_temperature_coeffs: tuple[float, ...] = param(
        (), 'c0, c1, ... of the polynomial c0 + c1 T + ..., T in °C.', unit='Ω'
    )
    smooth_current_tau: float = param(
        0.0, 'Time constant of a low-pass filter on the load; 0 is off.', unit='s', minimum=0
    )
    compute_temperature: bool = param(False, 'Warm the pack by its resistive heat.')
    heat_capacity: float = param(1000.0, 'Heat that warms it by 1 K.', unit='J/K', above=0)
    heat_dissipation_rate: float = param(1.0, 'Heat lost to ambient.', unit='W/K', minimum=0)
    charge_current: float = param(UNSET, "The charger's current. Unset: 1C.", unit='A', minimum=0)
    charge_voltage: float = param(
        UNSET, "The charger's voltage. Unset: the full open-circuit voltage.", unit='V', above=0
    )
    charge_voltage_drop: float = param(
        0.0,
        "How far under charge_voltage a charge leaves it: a cell's hysteresis, or a diode.",
        unit='V',
        minimum=0,
    )
    charge_termination_current: float = param(
        UNSET, 'Charging ends when it has tapered to this. Unset: C/20.', unit='A', above=0
    )
    cutoff_voltage: float = param(
        0.0, 'It cuts off when a load pulls it down to this; 0 is off.', unit='V', minimum=0
    )
    max_discharge_current: float = param(UNSET, 'It cuts off above this.', unit='A', above=0)
    min_temperature: float = celsius(UNSET, 'It cuts off, and takes no charge, under this.')
    max_temperature: float = celsius(UNSET, 'It cuts off, and takes no charge, above this.')
    temperature_hysteresis: float = param(
        5.0, 'How far inside a temperature limit it must come to recover.', unit='K', minimum=0.1
    )
    protection_retry_delay: float = param(
        UNSET,
        'After this, a current or temperature cut-off ends once its cause has gone, with no '
        'charger. Unset: only charging ends it.',
        unit='s',
        minimum=0.1,
    )


@dataclass(frozen=True)
class RampSettings(BusSettings):
    """In `voltage_ramp` mode."""

    min_voltage: float = param(21.7, 'Voltage when empty.', unit='V', above=0)
    max_voltage: float = param(28.7, 'Voltage when full.', unit='V', above=0)
    initial_voltage: float = param(UNSET, 'Voltage at the start. Unset: full.', unit='V', above=0)
    voltage_drop_per_second: float = param(0.005, 'Fall off the dock.', unit='V/s', minimum=0)
    voltage_charge_per_second: float = param(0.01, 'Rise on the dock.', unit='V/s', minimum=0)


@dataclass(frozen=True)
class EnergySettings(BusSettings):
    """In `simple_discharge` and `energy` modes."""

    total_capacity: float = param(36000.0, 'Energy when full.', unit='J', above=0)
    capacity_on_start: float = param(
        UNSET, 'Energy at the start. Unset: full.', unit='J', minimum=0
    )
    drain_rate: float = param(1.0, 'Drain in simple_discharge mode.', unit='J/s', minimum=0)
    charge_rate: float = param(
        UNSET, 'Charge on a dock. Unset: full in an hour.', unit='J/s', minimum=0
    )
    nominal_voltage: float = param(12.0, 'Turns joules into amps and Ah.', unit='V', above=0)


@dataclass(frozen=True)
class FaultSettings(BusSettings):
    """Faults to inject, in every mode."""

    capacity_loss: float = param(
        0.0, 'Share of the capacity that is lost; the percentage is kept.', minimum=0, maximum=0.99
    )
    gauge_bias: float = param(0.0, 'Added to the reported percentage.', minimum=-1, maximum=1)
    gauge_noise: float = fraction(0.0, 'Standard deviation of noise on the reported percentage.')
    reporting: bool = param(True, 'False silences its reports; it goes on giving power.')
    fault_seed: int = param(0, 'The same seed gives the same noise.', minimum=0)


GROUPS = (CommonSettings, OpenCircuitSettings, RampSettings, EnergySettings, FaultSettings)
_GROUP_OF_MODE = dict(zip(MODES, (*GROUPS[1:4], EnergySettings), strict=True))


@dataclass(frozen=True)
class BatterySettings(
    FaultSettings, EnergySettings, RampSettings, OpenCircuitSettings, CommonSettings
):
    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> BatterySettings:
        return super().from_values(with_preset(values, cls))

    def validate(self) -> None:
        battery_checks.check(self)

    def validate_start(self) -> None:
        battery_checks.check_start(self)

    def cautions(self) -> list[str]:
        used = {'capacity'} if self.mode == 'voltage_ramp' else set()
        for group in (CommonSettings, FaultSettings, _GROUP_OF_MODE[self.mode]):
            used.update(params_of(group))
        if self.mode == 'energy':
            used.remove('drain_rate')
        unused = [
            f'{name} has no effect in mode {self.mode}; set mode, or remove it'
            for name, declared in params_of(type(self)).items()
            if name not in used
            and getattr(self, name) != declared.default
            and not (declared.is_optional and math.isnan(getattr(self, name)))
        ]
        return unused + battery_checks.cautions(self)
