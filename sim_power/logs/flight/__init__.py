"""PX4's and ArduPilot's logs, read into a profile with their motion."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.progress import Progress
from sim_power.logs.flight.dataflash import read_dataflash
from sim_power.logs.flight.log_file import LogFile
from sim_power.logs.flight.telemetry import read_telemetry
from sim_power.logs.flight.to_profile import to_profile
from sim_power.logs.flight.ulog import read_ulog
from sim_power.logs.profile import Profile

READERS = {'.ulg': read_ulog, '.bin': read_dataflash, '.tlog': read_telemetry}


def is_flight_log(path: str | Path) -> bool:
    return Path(path).suffix.lower() in READERS


def read_flight_log(
    path: str | Path,
    rows: str = 'start',
    instance: int | None = None,
    progress: Progress | None = None,
    needs_current: bool = True,
) -> Profile:
    """Read the battery that the log numbers `instance`, or the only one that measures current.

    Unless it `needs_current`, one that measures only its voltage is the second choice.
    """
    if not is_flight_log(path):
        raise InputError(f'{path}: is not named as a flight log; give a {", ".join(READERS)} file')
    log = LogFile(path, progress)
    with np.errstate(all='ignore'):  # damaged bytes make any number, infinities included
        batteries = READERS[Path(path).suffix.lower()](log)
        return to_profile(log, batteries, rows, instance, needs_current)
