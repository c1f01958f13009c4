"""What a robot's file says of its pack: what a fit may rely on, and what outlasts the fit."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sim_power.battery.model import Battery
from sim_power.battery.presets import preset_values
from sim_power.battery.settings import BatterySettings, battery_spec, make_battery
from sim_power.config.nodes import NodeConfig
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import params_of
from sim_power.core.rounding import rounded
from sim_power.fit.cells.chemistry import CHEMISTRIES, Clues, Stretch, generic_cell

# A robot's limits, charger and cooling stay where the logs do not show them.
LASTING = (
    *('cutoff_voltage', 'max_discharge_current', 'max_charge_current', 'min_temperature'),
    *('max_temperature', 'temperature_hysteresis', 'protection_retry_delay'),
    *('charge_current', 'charge_voltage', 'charge_voltage_drop', 'charge_termination_current'),
    *('compute_temperature', 'heat_capacity', 'heat_dissipation_rate'),
    *('smooth_current_tau', 'design_capacity', 'num_cells'),
)
PARAMS = params_of(BatterySettings)
CHARGER = {name for name in LASTING if name.startswith('charge_')}
SAME_VOLTAGE = 1.1  # as a ratio of full voltages; a cell more or less in ten is over that
PART_CHARGED = 0.87  # of the full voltage; one cell fewer in seven is under that
ONE_CELL = 4.6  # V, which no single cell is over
SAME_CUTOFF = 1.02
OTHER_CURVE = 1.015  # as a ratio of voltages, which is much charge where the curve is flat
SMALLER_PACK = 1.5  # times the fall in charge that the file's capacity would give


class OldPack:
    def __init__(self, battery: NodeConfig) -> None:
        self._settings = s = battery.settings
        self._full, self._cells = _at(s, 1.0), s.num_cells * s.series
        self._preset = preset_values(s.preset) if s.preset else {}
        # A whole robot's preset has its dock and its motors' cut-off, and a cell's only ratings.
        is_robots = int(self._preset.get('num_cells', 1)) > 1
        self._own = {*battery.stated, *(('charge_current', 'cutoff_voltage') if is_robots else ())}
        self._own -= self._from_a_fit()

    def clues(self, stretch: Stretch, given: Clues, is_partial: bool) -> Clues:
        """Add what the file says of its pack, where logs that suit it left that open."""
        is_its = PART_CHARGED < stretch.top_volts / self._full.voltage < SAME_VOLTAGE
        if self._settings.guessed or not (is_partial and is_its):
            return given
        clues = given
        if not given.capacity and self._holds_more(stretch):
            clues = replace(clues, capacity=rounded(battery_spec(self._settings).capacity))
        if self._cells and not (given.cells or given.chemistry):
            technology = self._settings.technology
            named = (n for n in CHEMISTRIES if generic_cell(n)['technology'] == technology)
            clues = replace(clues, cells=self._cells, chemistry=next(named, None))
        return clues

    def lasting(self, fitted: Mapping[str, Any], clues: Clues) -> dict[str, Any]:
        """Return what stays of its values, for the cell or pack that was logged."""
        old, new = self._settings, _at(BatterySettings.from_values(fitted), 1.0)
        kept: dict[str, Any] = {}
        if self._is_one_cell(new):
            series, parallel, is_alike = 1, 1, True
            counts = {'series': self._full.spec.series, 'parallel': old.parallel}
            if new.spec.capacity > self._full.spec.capacity / math.sqrt(old.parallel):
                del counts['parallel']  # the cells in parallel were logged together
            kept |= {name: count for name, count in counts.items() if count > 1}
        else:
            series, parallel = self._full.spec.series, old.parallel
            is_other_count = clues.cells and self._cells and clues.cells != self._cells
            is_alike = _is_near(new.voltage, self._full.voltage) and not is_other_count
        # Without a logged charge, what `fit` says of the charger is a guess.
        is_charge_logged = 'charge_termination_current' in fitted
        shown = fitted.keys() | CHARGER if is_charge_logged else fitted.keys() - CHARGER
        names = {*self._own, *(self._preset.keys() & {'cutoff_voltage', 'num_cells'})} - shown
        # On a bench a pack goes lower than its robot may let it.
        lowest = SAME_CUTOFF * fitted.get('cutoff_voltage', 0.0)
        if 'cutoff_voltage' in self._own and old.cutoff_voltage * series > lowest:
            names.add('cutoff_voltage')
        # A file states them for one cell, and their unit tells how a pack adds them up.
        cells = series * parallel
        factors = {'V': series, 'A': parallel, 'Ah': parallel, 'J/K': cells, 'W/K': cells}
        for name in LASTING:
            unit = 'V' if name == 'num_cells' else PARAMS[name].unit
            if name in names and (is_alike or unit != 'V'):
                factor, value = factors.get(unit, 1), getattr(old, name)
                kept[name] = value if factor == 1 else type(value)(rounded(value * factor, 12))
        if 'charge_rate' in names and not is_charge_logged:  # the dock of the modes in joules
            kept['charge_current'] = rounded(old.charge_rate / new.voltage)
        if old.technology and clues.chemistry:
            kept['technology'] = generic_cell(clues.chemistry)['technology']
        elif is_alike and 'technology' in self._preset.keys() - self._own:
            kept['technology'] = old.technology
        start = battery_spec(old).initial_percentage
        if start < 1.0 and math.isnan(old.initial_percentage):  # it was given in Ah, J or V
            kept['initial_percentage'] = rounded(start)
        return {name: value for name, value in kept.items() if value != fitted.get(name)}

    def notices(self, fitted: Mapping[str, Any], clues: Clues) -> list[Notice]:
        """Say how the fitted pack takes this one's place, or refuse a cell in that of a pack."""
        old, new = self._full, _at(BatterySettings.from_values(fitted), 1.0)
        if self._is_one_cell(new):
            text = "the logs are of one cell, so the file's series and parallel stay"
            return [Notice('logs_of_one_cell', '', text)]
        if _is_near(new.voltage, old.voltage):
            return []
        text = (
            f'the battery had {old.voltage:.4g} V when full, and the logs give {new.voltage:.4g} V'
        )
        if new.voltage < ONE_CELL < old.voltage and not clues.cells:
            raise InputError(
                f"{text}, as one cell does; if that is the robot's whole pack, give --cells 1, or "
                'else give -o a new file, and add series and parallel to it'
            )
        return [Notice('pack_voltage_changed', '', text)]

    def _holds_more(self, stretch: Stretch) -> bool:
        """Tell whether the logs could be a part of this pack's stated capacity."""
        charges = np.linspace(0.0, 1.0, 21)
        curve = [_at(self._settings, charge).voltage for charge in charges]
        low, high = np.interp([OTHER_CURVE * stretch.volts[-1], stretch.volts[0]], curve, charges)
        drawn = stretch.span / battery_spec(self._settings).capacity
        is_stated = 'capacity' in {*self._own, *self._preset}
        return bool(is_stated and (high - low) / SMALLER_PACK < drawn < 1.0)

    def _is_one_cell(self, new: Battery[Any, Any]) -> bool:
        """Tell whether the logs were of one of its cells, and not of the whole pack."""
        old, series = self._full, self._full.spec.series
        cells = series * self._settings.parallel
        is_nearer_one_cell = 1.0 < math.sqrt(cells) < old.energy_wh / new.energy_wh
        is_stated = bool(self._preset or self._own & {'ocv_voltages', 'constant_coef'})
        return is_stated and is_nearer_one_cell and _is_near(new.voltage, old.voltage / series)

    def _from_a_fit(self) -> set[str]:
        """Return the charger's values that an earlier fit worked out from the pack itself."""
        s, found = self._settings, set()
        reach = (s.charge_voltage - s.charge_voltage_drop) * s.series
        if s.charge_voltage_drop and math.isclose(reach, self._full.voltage):
            found |= {'charge_voltage', 'charge_voltage_drop'}
        if s.fitted_percentage_range and math.isnan(s.charge_termination_current):
            one_c = s.capacity * (1.0 - s.fitted_percentage_range[0])
            if math.isclose(s.charge_current, one_c, rel_tol=0.06):  # it was rounded to two digits
                found.add('charge_current')
        return found


def _is_near(volts: float, other: float) -> bool:
    return other / SAME_VOLTAGE < volts < other * SAME_VOLTAGE


def _at(settings: BatterySettings, charge: float) -> Battery[Any, Any]:
    return make_battery(settings.changed({'initial_percentage': charge, 'capacity_loss': 0.0}))
