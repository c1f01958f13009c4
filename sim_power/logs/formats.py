"""Choosing the reader for a log. Every command that takes a log reads it through here."""

from __future__ import annotations

from pathlib import Path

from sim_power.logs.bag import is_bag
from sim_power.logs.battery_states import read_battery_states
from sim_power.logs.csv_profile import read_profile
from sim_power.logs.profile import Profile
from sim_power.progress import Progress


def read_log(
    path: str | Path,
    rows: str = 'start',
    topic: str | None = None,
    progress: Progress | None = None,
) -> Profile:
    """Read a CSV or a bag. `topic` chooses among a bag's BatteryState topics."""
    if is_bag(path):
        return read_battery_states(path, rows, topic)
    return read_profile(path, rows, progress)
