"""Judge ~/time_remaining on measured drive cycles, beside a plain mean of the last 10 s.

Needs SIM_POWER_DATA. Each cycle's measured power is fed to a battery with its cell's preset, in air
as warm as its first row. The truth is the time to its last loaded row.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

import numpy as np

from sim_power import PowerSystem
from sim_power.logs.formats import read_log
from sim_power.logs.profile import Floats, Profile

CELLS = ('panasonic_18650pf', 'lg_hg2')
CYCLES = ('cycle', 'mixed', 'us06')
LOADED = 0.05  # amps
JUDGED = np.linspace(0.1, 0.9, 161)  # shares of the run
SHORT_WINDOW = 10.0  # seconds


def errors(preset: str, log: Profile, is_plain: bool = False) -> Floats:
    """Return the share by which the estimate is too long, at each judged moment."""
    rows = np.flatnonzero(np.abs(log.current_a) > LOADED)[-1] + 1
    times, watts = log.time_s[:rows] - log.time_s[0], log.measured_watts()[:rows]
    values = {'preset': preset, 'ambient_temperature': float(log.filled(log.temperature_c)[0])}
    values |= {'time_remaining_window': SHORT_WINDOW} if is_plain else {}
    system = PowerSystem({'battery': values})
    system.part.estimates_time, estimate = True, system.part.time_remaining
    judged, found = set(times.searchsorted(JUDGED * times[-1]).tolist()), []
    for row, (time, load) in enumerate(zip(times.tolist(), watts.tolist(), strict=True)):
        system.draw('cycle', load)
        system.part.update(time)
        if row in judged:
            plain = system.part.bus.time_remaining
            left = plain(estimate.recent_watts) if is_plain else estimate.seconds
            found.append(left / (times[-1] - time) - 1.0)
    return np.array(found)


def print_time_remaining(data: Path) -> None:
    print('| Cell | Cycle | Median error | Infinite | Cut off | 10 s mean: error | Infinite |')
    print('|---|---|---|---|---|---|---|')
    every: list[tuple[Floats, Floats]] = []
    for cell in CELLS:
        for path in sorted((data / cell).glob('*.csv')):
            if any(word in path.stem for word in CYCLES):
                log = read_log(path, 'end')
                every.append((errors(cell, log), errors(cell, log, is_plain=True)))
                _print_row(f'`{cell}` | `{path.stem}`', *every[-1])
    _print_row('All |', *map(np.concatenate, zip(*every, strict=True)))


def _print_row(title: str, ours: Floats, plain: Floats) -> None:
    """The estimate is 0, an error of -1, once the model has cut off before the cell did."""
    shares = [np.median(np.abs(ours)), np.isinf(ours).mean(), (ours == -1.0).mean()]
    shares += [np.median(np.abs(plain)), np.isinf(plain).mean()]
    print(f'| {title} | {" | ".join(f"{share:.0%}" for share in shares)} |')


if __name__ == '__main__':
    if not (folder := os.environ.get('SIM_POWER_DATA')):
        sys.exit('set SIM_POWER_DATA to the folder of reference measurements')
    print_time_remaining(Path(folder))
