"""A robot's parameter file, with a fitted pack in place of its battery's figures."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from sim_power.battery.model import Battery
from sim_power.battery.presets import preset_values
from sim_power.battery.settings import BatterySettings, battery_spec, make_battery
from sim_power.battery.shared_settings import SharedSettings
from sim_power.errors import InputError, number_of
from sim_power.fit.chemistry import Match
from sim_power.fit.description import NOTES, without_description
from sim_power.fit.parameters import rounded
from sim_power.params.declaration import params_of
from sim_power.params.editing import block_for, span_of, with_entries
from sim_power.params.reader import Block, Entry, parse_blocks
from sim_power.system.configuration import (
    NodeConfig,
    NoNodeError,
    configure_system,
    named_namespaces,
)
from sim_power.system.robot import choose_battery, namespace_for

# A robot's limits, charger and cooling stay where the logs do not show them. A file states them
# for one cell, so each has the powers of `series` and `parallel` that give the whole pack's.
BY_VOLTAGE, BY_CURRENT, BY_CELLS, FIXED = (1, 0), (0, 1), (1, 1), (0, 0)
LASTING = {
    'cutoff_voltage': BY_VOLTAGE,
    'max_discharge_current': BY_CURRENT,
    'max_charge_current': BY_CURRENT,
    'min_temperature': FIXED,
    'max_temperature': FIXED,
    'temperature_hysteresis': FIXED,
    'protection_retry_delay': FIXED,
    'charge_current': BY_CURRENT,
    'charge_voltage': BY_VOLTAGE,
    'charge_voltage_drop': BY_VOLTAGE,
    'charge_termination_current': BY_CURRENT,
    'compute_temperature': FIXED,
    'heat_capacity': BY_CELLS,
    'heat_dissipation_rate': BY_CELLS,
    'smooth_current_tau': FIXED,
    'design_capacity': BY_CURRENT,
    'num_cells': BY_VOLTAGE,
}
CHARGER = {name for name in LASTING if name.startswith('charge_')}
PARAMS = params_of(BatterySettings)
OF_THE_PACK = [name for name in PARAMS if name in LASTING or name not in params_of(SharedSettings)]
SAME_VOLTAGE = 1.15  # as a ratio of full voltages; seven cells are over that times six


class Joined(NamedTuple):
    text: str
    kept: dict[str, Any]  # of the old pack's limits and charger
    dropped: list[str]
    warnings: list[str]


class RobotFile:
    """All that stands in the way of a join is refused here, before the fit."""

    def __init__(self, text: str, source: str, namespace: str | None, name: str | None) -> None:
        self._text, self._source = text, source
        blocks = parse_blocks(text, source)
        self._namespace = namespace_for(blocks, namespace, name)
        here, named = (
            _batteries(blocks, [self._namespace]),
            _batteries(blocks, named_namespaces(blocks)),
        )
        self.battery = choose_battery(here or ([] if namespace else named), source, name)
        self.block = block_for(blocks, self.battery.full_name)
        self._span = span_of(text, blocks, self.block)
        stated, index = _pack_entries(self.battery), blocks.index(self.block)
        earlier = (block for block in blocks[:index] if block.matches(self.battery.full_name))
        self._inherited = {key for block in earlier for key in block.entries}
        for later in blocks[index + 1 :]:
            for key in (key for key in stated if later.entries.get(key) == stated[key]):
                raise InputError(
                    f'{stated[key].place}: this {key} would override the fitted pack, as later '
                    f'blocks win; move it into {self.block.pattern}, or move its block above that'
                )
        for other in (*here, *named):
            own = {k: e for k, e in _pack_entries(other).items() if e != stated.get(k)}
            for key in own if self.block.matches(other.full_name) else ():
                raise InputError(
                    f'{own[key].place}: {other.full_name} has this {key} beside the figures of '
                    f'{self.block.pattern}, so it would get a mix of two packs; remove the line, '
                    'or give the fitted robot a block of its own and name it with --robot'
                )

    def check_cells(self, guess: Match | None) -> None:
        """Refuse to replace the file's count of cells with a guess from part of a discharge."""
        old = self.battery.settings
        cells = old.num_cells * old.series
        if not (guess and guess.top < 1.0 and cells) or guess.cells == cells:
            return
        if _is_near(float(guess.volts_at(np.asarray(guess.top))), _when_full(old).voltage):
            raise InputError(
                f'{self._source}: has a pack of {number_of(cells, "cell")}, but the logs also suit '
                f'{guess.in_words} from {guess.top:.0%}; give --cells {cells}, or for another '
                'pack its own count'
            )

    def joined(self, fitted: Mapping[str, Any], header: Sequence[str]) -> Joined:
        old, stated = self.battery.settings, _pack_entries(self.battery)
        kept, warnings = _lasting(self.battery, fitted)
        new = {name: value for name, value in fitted.items() if name not in kept}
        if 'charge_voltage' in kept:
            new.pop('charge_voltage_drop', None)
        start = battery_spec(old).initial_percentage
        if start < 1.0 and math.isnan(old.initial_percentage):  # it was given in Ah, J or V
            kept['initial_percentage'] = rounded(start)
        dropped = [name for name in stated if name not in new | kept]
        values = {n: v for n, v in kept.items() if n not in stated or v != getattr(old, n)}
        # What an earlier block gives may serve other batteries too, so it is only overridden.
        values |= {name: PARAMS[name].default for name in dropped if name in self._inherited}
        values |= new

        (first, last), text = self._span, self._text
        text = text[:first] + without_description(text[first:last]) + text[last:]
        block = block_for(parse_blocks(text, self._source), self.battery.full_name)
        notes = {name: [note] for name, note in NOTES.items() if name in new}
        notes['capacity'][:0] = header
        text = with_entries(text, block, {*dropped, *values}, values, notes)
        try:
            _batteries(parse_blocks(text, self._source), [self._namespace, self.battery.namespace])
        except InputError as error:
            raise InputError(
                f'{self._source}: is unchanged, as the fitted pack does not suit it: '
                f'{str(error).partition(": ")[2]}; or give -o a new file'
            ) from None
        return Joined(text, kept, dropped, warnings)


def _lasting(battery: NodeConfig, fitted: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Return what stays of a battery's values, for the cell or pack that was logged."""
    old, warnings = battery.settings, []
    before, after = _when_full(old), _when_full(BatterySettings.from_values(fitted))
    series, parallel = before.spec.series, old.parallel
    is_same_voltage = _is_near(after.voltage, before.voltage)
    is_nearer_one_cell = 1.0 < math.sqrt(series * parallel) < before.energy_wh / after.energy_wh
    if is_nearer_one_cell and _is_near(after.voltage, before.voltage / series):
        warnings.append(
            'the logs seem to be of one cell, and the battery is now that cell; for the whole '
            f'pack, give it series: {series} and parallel: {parallel} again'
        )
        is_same_voltage, series, parallel = True, 1, 1
    elif old.capacity_loss:
        warnings.append(
            f'capacity_loss still takes {old.capacity_loss:.0%} off the fitted capacity; '
            'remove it if the logs are of the worn pack'
        )

    preset = preset_values(old.preset) if old.preset else {}
    names = {*battery.stated, *(preset.keys() & {'cutoff_voltage', 'num_cells'})}
    if int(preset.get('num_cells', 1)) > 1:  # a robot's pack has its dock, a cell only a rating
        names.add('charge_current')
    reach = (old.charge_voltage - old.charge_voltage_drop) * before.spec.series
    if old.charge_voltage_drop and math.isclose(reach, before.voltage):  # they belong to its curve
        names -= {'charge_voltage', 'charge_voltage_drop'}
    # Without a logged charge, what `fit` says of the charger is a guess.
    is_charge_logged = 'charge_termination_current' in fitted
    names -= fitted.keys() | CHARGER if is_charge_logged else fitted.keys() - CHARGER
    kept = {}
    for name, powers in LASTING.items():
        if name in names and (is_same_voltage or powers != BY_VOLTAGE):
            factor, value = series ** powers[0] * parallel ** powers[1], getattr(old, name)
            kept[name] = value if factor == 1 else type(value)(rounded(value * factor, 12))
    if 'charge_rate' in names and not is_charge_logged:  # the dock of the modes in joules
        kept['charge_current'] = rounded(old.charge_rate / after.voltage)
    if is_same_voltage and 'technology' in preset.keys() - names:
        kept['technology'] = old.technology
    return {name: value for name, value in kept.items() if value != fitted.get(name)}, warnings


def _is_near(volts: float, other: float) -> bool:
    return other / SAME_VOLTAGE < volts < other * SAME_VOLTAGE


def _batteries(blocks: Sequence[Block], namespaces: Sequence[str]) -> list[NodeConfig]:
    found: dict[str, NodeConfig] = {}
    for namespace in namespaces:
        with suppress(NoNodeError):
            nodes = configure_system(blocks, [namespace]).of_kind('battery')
            found |= {node.full_name: node for node in nodes}
    return list(found.values())


def _pack_entries(battery: NodeConfig) -> dict[str, Entry]:
    return {name: entry for name, entry in battery.sources.items() if name in OF_THE_PACK}


def _when_full(settings: BatterySettings) -> Battery[Any, Any]:
    return make_battery(settings.changed({'initial_percentage': 1.0, 'capacity_loss': 0.0}))
