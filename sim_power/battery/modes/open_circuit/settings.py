"""The parameters of the `open_circuit` mode."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.battery.shared_settings import RatedSettings, celsius
from sim_power.core.params.declaration import UNSET, param


@dataclass(frozen=True)
class OpenCircuitSettings(RatedSettings):
    """Values are one cell's or one pack's, which `series` and `parallel` scale."""

    preset: str = param(
        '',
        'The battery starts from the values of this cell or pack, and other parameters override '
        'them. With another capacity, its resistances, currents and heat values are scaled to '
        'that. The command sim-power presets lists the names.',
        read_only=True,
    )
    series: int = param(
        1, 'The battery has this many cells or packs in series.', minimum=1, maximum=1000
    )
    parallel: int = param(
        1, 'The battery has this many cells or packs in parallel.', minimum=1, maximum=100_000
    )
    initial_charge: float = param(
        UNSET,
        'The battery starts with this much charge. If unset, it starts full.',
        unit='Ah',
        minimum=0,
    )
    constant_coef: float = param(
        24.0, 'A full battery has this open-circuit voltage.', unit='V', above=0
    )
    linear_coef: float = param(
        0.0,
        'The open-circuit voltage changes by this much, in a straight line, from full to empty.',
        unit='V',
        maximum=0,
    )
    ocv_percentages: tuple[float, ...] = param(
        (),
        'The open-circuit voltage table has a point at each of these states of charge, in rising '
        'order. The table replaces constant_coef and linear_coef.',
        minimum=0,
        maximum=1,
    )
    ocv_voltages: tuple[float, ...] = param(
        (),
        'These are the open-circuit voltages, one for each entry of ocv_percentages.',
        unit='V',
        above=0,
    )
    resistance: float = param(
        0.0, 'The battery has this internal series resistance.', unit='Ω', minimum=0
    )
    rc_resistances: tuple[float, ...] = param(
        (),
        'These are the resistances of the RC pairs, which model slow voltage sag and recovery.',
        unit='Ω',
        minimum=0,
    )
    rc_time_constants: tuple[float, ...] = param(
        (),
        'These are the time constants (R × C) of the RC pairs, one for each entry of '
        'rc_resistances.',
        unit='s',
        above=0,
    )
    resistance_percentages: tuple[float, ...] = param(
        (),
        'The values of resistance_factors and rc_resistance_factors apply at these states of '
        'charge, in rising order.',
        minimum=0,
        maximum=1,
    )
    resistance_factors: tuple[float, ...] = param(
        (),
        'These multiply the series resistance, one for each entry of resistance_percentages.',
        above=0,
    )
    rc_resistance_factors: tuple[float, ...] = param(
        (),
        'These multiply the resistances of the RC pairs. List one for each entry of '
        'resistance_percentages for the first pair, then for the second, and so on.',
        minimum=0,
    )
    reference_temperature: float = celsius(
        25.0, 'The resistances have their stated values at this temperature.'
    )
    resistance_activation: float = param(
        0.0,
        'This Arrhenius coefficient (Ea/R) sets how fast the series resistance rises in the cold. '
        'At 0 it has no effect.',
        unit='K',
        minimum=0,
        maximum=20_000,
    )
    rc_activations: tuple[float, ...] = param(
        (),
        'These Arrhenius coefficients (Ea/R) set how fast the resistance of each RC pair rises in '
        'the cold.',
        unit='K',
        minimum=0,
        maximum=20_000,
    )
    butler_volmer_voltage: float = param(
        0.0,
        'Above about this voltage, the drop across the fastest RC pair grows only with the '
        'logarithm of the current (Butler-Volmer kinetics). At 0 the pair is linear.',
        unit='V',
        minimum=0,
    )
    diffusion_gains: tuple[float, ...] = param(
        (),
        'Each diffusion mode holds back the charge that a steady current draws in this time, and '
        'gives it up again at rest. Heavy loads and cold then reach the cut-off sooner.',
        unit='h',
        minimum=0,
        maximum=100,
    )
    diffusion_time_constants: tuple[float, ...] = param(
        (),
        'These are the time constants of the diffusion modes, one for each entry of '
        'diffusion_gains.',
        unit='s',
        above=0,
    )
    diffusion_activation: float = param(
        0.0,
        'This Arrhenius coefficient (Ea/R) sets how fast diffusion_gains rise in the cold.',
        unit='K',
        minimum=0,
        maximum=20_000,
    )
    fitted_percentage_range: tuple[float, ...] = param(
        (),
        'The logs behind these parameters covered this lowest and highest state of charge. '
        'A run that goes well outside them gets a warning.',
        minimum=0,
        maximum=1,
    )
    fitted_current_range: tuple[float, ...] = param(
        (),
        'The logs behind these parameters covered this lowest and highest current, which is '
        'negative while discharging. A run that goes well outside them gets a warning.',
        unit='A',
    )
    fitted_temperature_range: tuple[float, ...] = param(
        (),
        'The logs behind these parameters covered this lowest and highest temperature. '
        'A run that goes well outside them gets a warning.',
        unit='°C',
        minimum=-100,
        maximum=200,
    )
    compute_resistance: bool = param(
        False,
        'If true, the series resistance comes from resistance_temperature_coeffs instead of '
        'resistance.',
    )
    resistance_temperature_coeffs: tuple[float, ...] = param(
        (),
        'With compute_resistance, the series resistance is c0 + c1 T + c2 T² and so on, with T in '
        '°C. List the coefficients starting from c0.',
        unit='Ω',
    )
    smooth_current_tau: float = param(
        0.0,
        'A low-pass filter with this time constant smooths the load. At 0 the filter is off.',
        unit='s',
        minimum=0,
    )
    compute_temperature: bool = param(
        False,
        'If true, the battery warms up from its resistive losses and cools towards the ambient '
        'temperature.',
    )
    heat_capacity: float = param(
        1000.0,
        'With compute_temperature, this much heat warms the battery by 1 K.',
        unit='J/K',
        above=0,
    )
    heat_dissipation_rate: float = param(
        1.0,
        'With compute_temperature, the battery loses this much heat for each kelvin above the '
        'ambient temperature.',
        unit='W/K',
        minimum=0,
    )
    charge_current: float = param(
        UNSET,
        'The charger supplies this current until it reaches its voltage limit. '
        'If unset, it charges at 1C.',
        unit='A',
        minimum=0,
    )
    charge_voltage: float = param(
        UNSET,
        'The charger limits its voltage to this. If unset, the limit is chosen to fill the '
        'battery, usually its full open-circuit voltage.',
        unit='V',
        above=0,
    )
    charge_voltage_drop: float = param(
        0.0,
        'Charging holds the battery this far below charge_voltage. '
        'Use it for a diode drop or for cell hysteresis.',
        unit='V',
        minimum=0,
    )
    charge_termination_current: float = param(
        UNSET,
        'Charging ends when the current has fallen to this. If unset, it ends at C/20.',
        unit='A',
        above=0,
    )
    cutoff_voltage: float = param(
        0.0,
        'The battery cuts off when a load pulls its voltage down to this. '
        'At 0 there is no voltage limit.',
        unit='V',
        minimum=0,
    )
    max_discharge_current: float = param(
        UNSET,
        'The battery cuts off when the discharge current exceeds this. '
        'If unset, there is no limit.',
        unit='A',
        above=0,
    )
    min_temperature: float = celsius(
        UNSET,
        'Below this temperature the battery cuts off and does not charge. '
        'If unset, there is no limit.',
    )
    max_temperature: float = celsius(
        UNSET,
        'Above this temperature the battery cuts off and does not charge. '
        'If unset, there is no limit.',
    )
    temperature_hysteresis: float = param(
        5.0,
        'After a temperature cut-off, the battery must be this far back inside the limit to '
        'recover.',
        unit='K',
        minimum=0.1,
    )
    protection_retry_delay: float = param(
        UNSET,
        'After this delay, a brownout, current or temperature cut-off ends by itself once its '
        'cause is gone. If unset, the battery needs charging to recover.',
        unit='s',
        minimum=0.1,
    )
