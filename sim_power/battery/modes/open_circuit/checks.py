"""Checks of the `open_circuit` mode's parameters against each other."""

from __future__ import annotations

import math
from itertools import pairwise

from sim_power.battery.modes.open_circuit.settings import OpenCircuitSettings
from sim_power.battery.modes.open_circuit.spec import charger, circuit
from sim_power.battery.presets import preset_values
from sim_power.core.errors import number_of
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import SettingError

MAX_RC_PAIRS = MAX_DIFFUSION_MODES = 10
MAX_POLYNOMIAL_TERMS = 10
LEAST_MAH = 500.0  # no cell has so many Ah
SAME_CELL = 1.15  # the most by which the full voltages of like cells differ, as a ratio
FITTED_RANGES = ('fitted_percentage_range', 'fitted_current_range', 'fitted_temperature_range')


def check(s: OpenCircuitSettings) -> None:
    _check_voltages(s)
    _check_resistances(s)
    _check_diffusion(s)
    for name in FITTED_RANGES:
        _check_range(s, name)
    if s.max_temperature - s.min_temperature <= s.temperature_hysteresis:
        raise SettingError(
            'max_temperature',
            'must be more than temperature_hysteresis above min_temperature; widen the range',
        )


def notices(s: OpenCircuitSettings) -> list[Notice]:
    pack = circuit(s)
    found = _about_the_presets_voltages(s, pack.ocv(1.0) / s.series) if s.preset else []
    found += _about_the_presets_capacity(s) if s.preset else []
    dock = charger(s, pack)
    reach = dock.voltage - dock.drop
    if reach <= pack.ocv(0.5) and not math.isnan(s.charge_voltage):
        text = f'charge_voltage ({s.charge_voltage:g} V) is no higher than the half-full pack'
        found.append(Notice('charge_voltage_low', '', text, 'raise it, or leave it out'))
    if s.resistance_temperature_coeffs and not s.compute_resistance:
        fix = 'write compute_resistance: true, or remove it'
        text = 'resistance_temperature_coeffs has no effect without compute_resistance'
        found.append(Notice('parameter_has_no_effect', '', text, fix))
    return found


def _about_the_presets_voltages(s: OpenCircuitSettings, full: float) -> list[Notice]:
    own = circuit(OpenCircuitSettings.from_values(preset_values(s.preset))).ocv(1.0)
    if not own / SAME_CELL < full < own * SAME_CELL:
        name = 'ocv_voltages' if s.ocv_voltages else 'constant_coef'
        text = (
            f'{name} gives {full:.4g} V before series multiplies it, but the resistance and the '
            f'cut-off are those of the {own:.4g} V of the preset {s.preset}'
        )
        fix = (
            f'remove your voltages and write series: {max(round(full / own), 1)}, or remove preset'
        )
        return [Notice('preset_of_another_voltage', '', text, fix)]
    if s.ocv_voltages:
        return []
    text = f'constant_coef and linear_coef replace the voltages of the preset {s.preset}'
    return [Notice('preset_voltages_replaced', '', text, 'remove both to use its own')]


def _about_the_presets_capacity(s: OpenCircuitSettings) -> list[Notice]:
    """Find a capacity that is in mAh, or the whole pack's where it should be one string's."""
    own = float(preset_values(s.preset)['capacity'])
    text = f'capacity ({s.capacity:g} Ah) is that of one string, and the preset has {own:g} Ah'
    if s.capacity >= max(LEAST_MAH, 100.0 * own):
        fix = f'if it is in mAh, write {s.capacity / 1000.0:g}, and else give parallel in its place'
    elif s.parallel > 1 and math.isclose(s.capacity, own * s.parallel, rel_tol=0.1):
        fix = f'for {s.capacity:g} Ah in all remove parallel, and else multiply capacity by it'
    else:
        return []
    return [Notice('capacity_implausible', '', text, fix)]


def _check_range(s: OpenCircuitSettings, name: str) -> None:
    ends = getattr(s, name)
    if len(ends) not in (0, 2):
        raise SettingError(
            name,
            f'has {number_of(len(ends), "entry", "entries")}; give two, the lowest and the highest',
        )
    if ends and ends[0] > ends[1]:
        raise SettingError(name, f'has its highest value first; write [{ends[1]}, {ends[0]}]')


def _check_length(s: OpenCircuitSettings, name: str, wanted: int, per: str, optional: bool) -> None:
    count = len(getattr(s, name))
    if count != wanted and (count or not optional):
        raise SettingError(
            name, f'has {number_of(count, "entry", "entries")}; give {wanted}, one for each {per}'
        )


def _check_axis(s: OpenCircuitSettings, name: str) -> None:
    points = getattr(s, name)
    if len(points) == 1 or any(b - a < 1e-9 for a, b in pairwise(points)):
        raise SettingError(name, 'must rise from entry to entry; give two or more, lowest first')


def _check_voltages(s: OpenCircuitSettings) -> None:
    _check_axis(s, 'ocv_percentages')
    _check_length(s, 'ocv_voltages', len(s.ocv_percentages), 'of ocv_percentages', False)
    if any(b < a for a, b in pairwise(s.ocv_voltages)):
        raise SettingError('ocv_voltages', 'falls as the charge rises; list it from empty to full')
    if not s.ocv_voltages and s.constant_coef + s.linear_coef <= 0:
        raise SettingError(
            'linear_coef',
            f'{s.linear_coef:g} V takes the voltage to zero at '
            f'{1 + s.constant_coef / s.linear_coef:.0%} charge; '
            'write the empty voltage minus the full voltage',
        )
    full = s.ocv_voltages[-1] if s.ocv_voltages else s.constant_coef
    if s.cutoff_voltage >= full:
        per_cell = ''
        if s.series > 1:
            per_cell = f' (it is per cell, and series multiplies it by {s.series})'
        raise SettingError(
            'cutoff_voltage',
            f'{s.cutoff_voltage:g} V is not under the full voltage, {full:g} V; lower it{per_cell}',
        )


def _check_diffusion(s: OpenCircuitSettings) -> None:
    modes = len(s.diffusion_gains)
    if modes > MAX_DIFFUSION_MODES:
        raise SettingError(
            'diffusion_gains', f'has {modes} modes; give {MAX_DIFFUSION_MODES} at most'
        )
    _check_length(s, 'diffusion_time_constants', modes, 'of diffusion_gains', False)


def _check_resistances(s: OpenCircuitSettings) -> None:
    pairs, points = len(s.rc_resistances), len(s.resistance_percentages)
    if pairs > MAX_RC_PAIRS:
        raise SettingError('rc_resistances', f'has {pairs} pairs; give {MAX_RC_PAIRS} at most')
    _check_length(s, 'rc_time_constants', pairs, 'of rc_resistances', False)
    _check_length(s, 'rc_activations', pairs, 'of rc_resistances', True)
    _check_axis(s, 'resistance_percentages')
    _check_length(s, 'resistance_factors', points, 'of resistance_percentages', True)
    _check_length(
        s, 'rc_resistance_factors', pairs * points, 'pair at each of resistance_percentages', True
    )
    if not s.compute_resistance:
        return
    name = 'resistance_temperature_coeffs'
    if not 0 < len(s.resistance_temperature_coeffs) <= MAX_POLYNOMIAL_TERMS:
        raise SettingError(
            name, f'compute_resistance needs it; give 1 to {MAX_POLYNOMIAL_TERMS} coefficients'
        )
    start = s.ambient_temperature if math.isnan(s.temperature) else s.temperature
    if circuit(s).temperature_factors(start)[0] <= 0:
        raise SettingError(
            name, f'gives no positive resistance at {start:g} °C; list the constant term first'
        )
