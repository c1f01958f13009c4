"""The parameters of the `open_circuit` mode."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.battery.shared_settings import RatedSettings, celsius
from sim_power.params.declaration import UNSET, param


@dataclass(frozen=True)
class OpenCircuitSettings(RatedSettings):
    """Values are one cell's or one pack's, which `series` and `parallel` scale."""

    preset: str = param(
        '', 'A shipped cell or pack to start from; other parameters override it.', read_only=True
    )
    series: int = param(1, 'How many are in series.', minimum=1, maximum=1000)
    parallel: int = param(1, 'How many are in parallel.', minimum=1, maximum=100_000)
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
