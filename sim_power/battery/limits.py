"""Checks of the charge limit, the floor, the dock's supply and the gauge against the rest."""

from __future__ import annotations

import math
from typing import Any

from sim_power.battery.mode import Mode
from sim_power.core.params.declaration import SettingError, given


def check_limits(mode: Mode[Any]) -> None:
    s = mode.settings
    limit, resume = given(s.charge_limit_percentage, 1.0), s.charge_resume_percentage
    if resume >= limit:
        raise SettingError(
            'charge_resume_percentage',
            f'{resume:g} is not under charge_limit_percentage ({limit:g}); lower it, or leave it '
            'out to charge whenever the battery is below the limit',
        )
    if s.floor_percentage >= min(limit, given(resume, 1.0)) < 1.0:
        name = 'charge_limit_percentage' if math.isnan(resume) else 'charge_resume_percentage'
        raise SettingError(
            'floor_percentage',
            f'{s.floor_percentage:g} is not under {name} ({getattr(s, name):g}), so the battery '
            'would never charge again; lower it',
        )
    if limit <= s.recovery_percentage and limit < 1.0:
        raise SettingError(
            'charge_limit_percentage',
            f'{limit:g} is not over recovery_percentage ({s.recovery_percentage:g}), so a cut-off '
            'would never end; raise it',
        )
    if not (mode.follows_load or math.isnan(s.charger_power)):
        raise SettingError(
            'charger_power',
            f'needs the load, which mode {mode.name} ignores; remove it, or set mode: energy',
        )
    check_gauge(mode)


def check_gauge(mode: Mode[Any]) -> None:
    if mode.settings.gauge == 'voltage' and not mode.voltage_shows_charge:
        raise SettingError(
            'gauge',
            'is voltage, but the battery has the same voltage at any charge; give it a preset or a '
            'linear_coef in mode open_circuit, or write gauge: charge',
        )


def limit_cautions(mode: Mode[Any]) -> list[str]:
    floor = mode.settings.floor_percentage
    if floor > 0.0 and floor > (start := mode.spec().initial_percentage):
        return [
            f'floor_percentage ({floor:g}) is over the charge at the start ({start:g}), which '
            'therefore never falls; lower it, or raise initial_percentage'
        ]
    return []
