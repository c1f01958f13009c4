"""A profile from a CSV file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sim_power.errors import InputError
from sim_power.logs.csv_columns import read_columns
from sim_power.logs.plausibility import is_reversed, note_doubts
from sim_power.logs.profile import Profile
from sim_power.progress import Progress


def read_profile(
    path: str | Path, rows: str = 'start', progress: Progress | None = None
) -> Profile:
    """Read a CSV profile or log. Raises InputError for what would have to be guessed."""
    warnings: list[str] = []
    columns: dict[str, Any] = read_columns(path, rows, warnings, progress)
    named = [name for name in columns if name.endswith('_w') and name != 'power_w']
    loads = {name.removesuffix('_w'): columns.pop(name) for name in named}
    profile = Profile(**columns, loads_w=loads, rows=rows, source=str(path), warnings=warnings)
    watts, amps, volts = profile.watts(), profile.current_a, profile.voltage_v
    if watts is None and amps is None:
        raise InputError(f'{path}: its load is empty; fill in power_w, NAME_w or current_a')
    if volts is not None and (profile.docked is None or not profile.docked.any()):
        if amps is not None and is_reversed(profile.time_s, amps, volts):
            raise InputError(
                f"{path}: the current's sign is reversed, as the voltage falls when it says "
                'charging; current_a is negative while discharging, and a column that is '
                'positive then is named discharge_current_a'
            )
        if watts is not None and is_reversed(profile.time_s, -watts, volts):
            raise InputError(
                f"{path}: the power's sign is reversed, as the voltage falls when it says "
                'charging; make it positive while discharging'
            )
    note_doubts(profile)
    return profile
