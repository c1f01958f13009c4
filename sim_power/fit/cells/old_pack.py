"""What a robot's file says of its pack: what a fit may rely on, and what outlasts the fit."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sim_power.battery.model import Battery
from sim_power.battery.presets import preset_values
from sim_power.battery.settings import BatterySettings, battery_spec, make_battery
from sim_power.config.nodes import NodeConfig
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import params_of
from sim_power.core.rounding import rounded
from sim_power.fit.cells.chemistry import Clues
from sim_power.fit.cells.result import Fit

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
SAME_CUTOFF = 1.02
NEARLY_EMPTY = 0.05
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

    def clues(self, fit: Fit, given: Clues) -> Clues:
        """Add the capacity and the cells of the file, where logs of its pack left them open."""
        guess, volts = fit.typical, fit.values['ocv_voltages']
        is_placed = guess is not None and guess.top < 1.0
        top = float(guess.volts_at(np.asarray(guess.top))) if guess and is_placed else volts[-1]
        if not _is_near(top, self._full.voltage):
            return given
        clues = given
        if not (given.capacity or 'cutoff_voltage' in fit.values) and self._holds_more(fit, top):
            clues = replace(clues, capacity=rounded(self._full.spec.capacity))
        is_other_count = guess and is_placed and guess.cells != self._cells
        if (
            self._cells
            and not (given.cells or given.chemistry)
            and (is_other_count or clues != given)
        ):
            clues = replace(clues, cells=self._cells)
        return clues

    def lasting(self, fitted: Mapping[str, Any], clues: Clues) -> dict[str, Any]:
        """Return what stays of its values, for the cell or pack that was logged."""
        old, new = self._settings, _at(BatterySettings.from_values(fitted), 1.0)
        if self._is_one_cell(new):
            series, parallel, is_alike = 1, 1, True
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
        kept = {}
        for name in LASTING:
            unit = 'V' if name == 'num_cells' else PARAMS[name].unit
            if name in names and (is_alike or unit != 'V'):
                factor, value = factors.get(unit, 1), getattr(old, name)
                kept[name] = value if factor == 1 else type(value)(rounded(value * factor, 12))
        if 'charge_rate' in names and not is_charge_logged:  # the dock of the modes in joules
            kept['charge_current'] = rounded(old.charge_rate / new.voltage)
        if old.technology and clues.chemistry:
            kept['technology'] = preset_values(f'generic_{clues.chemistry}')['technology']
        elif is_alike and 'technology' in self._preset.keys() - self._own:
            kept['technology'] = old.technology
        start = battery_spec(old).initial_percentage
        if start < 1.0 and math.isnan(old.initial_percentage):  # it was given in Ah, J or V
            kept['initial_percentage'] = rounded(start)
        return {name: value for name, value in kept.items() if value != fitted.get(name)}

    def notices(self, fitted: Mapping[str, Any]) -> Iterator[Notice]:
        old, new = self._full, _at(BatterySettings.from_values(fitted), 1.0)
        if self._is_one_cell(new):
            text = 'the logs seem to be of one cell, and the battery is now that'
            counts = f'series: {old.spec.series} and parallel: {self._settings.parallel}'
            fix = f'for the whole pack, give it {counts} again'
            yield Notice('logs_of_one_cell', '', text, fix)
            return
        if not _is_near(new.voltage, old.voltage):
            yield Notice(
                'pack_voltage_changed',
                '',
                f'the battery had {old.voltage:.4g} V when full, and now has {new.voltage:.4g} V',
                'if the logs are of one cell, add series and parallel, and divide any kept '
                'current by parallel',
            )
        if loss := self._settings.capacity_loss:
            text = f'capacity_loss still takes {loss:.0%} off the fitted capacity'
            fix = 'remove it if the logs are of the worn pack'
            yield Notice('capacity_loss_kept', '', text, fix)

    def _holds_more(self, fit: Fit, top: float) -> bool:
        """Tell whether the logs could be a part of this pack's stated capacity."""
        charges = np.linspace(0.0, 1.0, 21)
        curve = [_at(self._settings, charge).voltage for charge in charges]
        low, high = np.interp([fit.values['ocv_voltages'][0], top], curve, charges)
        drawn = fit.values['capacity'] / self._full.spec.capacity
        is_stated = 'capacity' in {*self._own, *self._preset}
        return bool(is_stated and low > NEARLY_EMPTY and (high - low) / SMALLER_PACK < drawn < 1.0)

    def _is_one_cell(self, new: Battery[Any, Any]) -> bool:
        """Tell whether the logs were of one of its cells, and not of the whole pack."""
        old, series = self._full, self._full.spec.series
        cells = series * self._settings.parallel
        is_nearer_one_cell = 1.0 < math.sqrt(cells) < old.energy_wh / new.energy_wh
        return is_nearer_one_cell and _is_near(new.voltage, old.voltage / series)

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
