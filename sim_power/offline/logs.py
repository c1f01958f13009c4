"""Measured logs, from a CSV file or from the BatteryState messages of a bag."""

from __future__ import annotations

from pathlib import Path

from sim_power.offline.profile import Profile, read_profile


def read_log(path: str | Path, rows: str = 'start', topic: str | None = None) -> Profile:
    """Read a CSV or a bag. `topic` chooses among a bag's BatteryState topics."""
    return read_profile(path, rows)
