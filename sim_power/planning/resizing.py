"""Making a pack, or the packs of a bank, larger or smaller with the same cells."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

from sim_power.battery.mode import Scaling
from sim_power.battery.settings import BatterySettings, battery_spec, make_battery, mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.rounding import rounded

DIGITS = 5  # few enough to copy. The search runs on these, so what is printed was tried


def rated_capacity(s: BatterySettings) -> float:
    """Return the whole pack's Ah when new."""
    return battery_spec(dataclasses.replace(s, capacity_loss=0.0)).capacity


def resized(s: BatterySettings, capacity: float, holds_charger: bool) -> dict[str, Any]:
    """Return the parameters that change when the same cells make a pack of `capacity` Ah."""
    scale, scaling = capacity / rated_capacity(s), mode_of(s).scaling()
    factors = dict.fromkeys(scaling.growing, scale)
    factors |= dict.fromkeys(scaling.shrinking, 1.0 / scale)
    changes: dict[str, Any] = {}
    for name, factor in factors.items():
        value = getattr(s, name)
        if isinstance(value, tuple) and value:
            changes[name] = tuple(rounded(item * factor, DIGITS) for item in value)
        elif value and not math.isnan(value):
            changes[name] = rounded(value * factor, DIGITS)
    if holds_charger and scaling.charger and math.isnan(getattr(s, scaling.charger[0])):
        changes.update([scaling.charger])
    return changes


class Resizer:
    """It scales the pack `focus` of a bank, or else all that are present, by one factor."""

    def __init__(self, settings: StoreSettings, focus: str, holds_charger: bool) -> None:
        self._settings, modes = settings, mode_of(settings).packs
        present = [name for name, mode in modes.items() if mode.settings.present]
        names = [focus] if focus else present or list(modes)
        self._packs = {name: modes[name].settings for name in names}
        self.scalings = [modes[name].scaling() for name in self._packs]
        self.holds_charger = holds_charger
        amps = [_dock_current(scaling) for scaling in self.scalings]
        self.dock_current = sum(filter(None, amps)) or None
        self.capacity = sum(map(rated_capacity, self._packs.values()))

    def _shares(self, capacity: float) -> dict[str, float]:
        packs = self._packs.items()
        return {name: capacity * (rated_capacity(pack) / self.capacity) for name, pack in packs}

    def at(self, capacity: float, changes: dict[str, Any]) -> StoreSettings:
        """Return the battery at a capacity, with `changes` to every pack."""
        mode = mode_of(self._settings)
        values = dict.fromkeys(mode.packs, changes)
        for name, share in self._shares(capacity).items():
            values[name] = changes | resized(self._packs[name], share, self.holds_charger)
        return dataclasses.replace(self._settings, **mode.with_packs(values))

    def describe(self, capacity: float | None, limit: str) -> dict[str, Any]:
        if capacity is None:
            return {'capacity_ah': None, 'limited_by': limit}
        packs = {
            name: _describe(self._packs[name], share, limit, self.holds_charger)
            for name, share in self._shares(capacity).items()
        }
        if '' in packs:
            return packs['']
        return {
            'capacity_ah': capacity,
            'energy_wh': sum(pack['energy_wh'] for pack in packs.values()),
            'limited_by': limit,
            'parameters': {
                f'{name}.{key}': value
                for name, pack in packs.items()
                for key, value in pack['parameters'].items()
            },
        }


def _dock_current(scaling: Scaling) -> float | None:
    name, amps = scaling.charger or ('', 0.0)
    return amps * scaling.parallel if name == 'charge_current' else None


def _describe(
    s: BatterySettings, capacity: float, limit: str, holds_charger: bool
) -> dict[str, Any]:
    changes = resized(s, capacity, holds_charger)
    full = dataclasses.replace(s, **changes, initial_percentage=1.0, capacity_loss=0.0)
    found = {'capacity_ah': capacity, 'energy_wh': make_battery(full).energy_wh}
    scaling = mode_of(s).scaling()
    if scaling.string_capacity:
        found['parallel'] = count = math.ceil(capacity / scaling.string_capacity - 1e-9)
        changes = {'parallel': count}
        if holds_charger and (amps := _dock_current(scaling)):
            changes['charge_current'] = rounded(amps / count, DIGITS)
    return {**found, 'limited_by': limit, 'parameters': changes}
