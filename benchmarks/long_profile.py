"""Time and memory of `sim-power simulate` on 8 hours at 10 Hz, and on ten times that.

Exits 1 if the longer run costs over 12 times the CPU time, or needs 500 MB.
"""

from __future__ import annotations

import math
import sys
import tempfile
from pathlib import Path

from tenfold import report_rows, run_python

SHIFT_ROWS = 8 * 3600 * 10
PACK = """/**/battery:
  ros__parameters:
    {capacity: 1000, constant_coef: 25.2, linear_coef: -4.2, resistance: 0.02,
     rc_resistances: [0.01, 0.02], rc_time_constants: [10.0, 200.0], compute_temperature: true}
"""


def write_profile(path: Path, rows: int) -> None:
    """Write loads that change on every row, with a measured voltage and an ambient temperature."""
    with path.open('w') as file:
        file.write('time_s,drive_w,computer_w,voltage_v,ambient_c,docked\n')
        for row in range(rows + 1):
            drive = 100.0 + 80.0 * math.sin(row / 37.0)
            docked = row % 36_000 >= 35_000
            file.write(
                f'{row / 10},{drive:.2f},{30 + row % 7},{25.1 - drive / 900:.4f},21,{docked:d}\n'
            )


def measure(folder: Path, rows: int) -> tuple[float, float]:
    """Return the CPU seconds and peak megabytes of a run that writes its table and its plot."""
    write_profile(folder / 'profile.csv', rows)
    words = ['simulate', 'pack.yaml', 'profile.csv', '--json', '-o', 'out.csv', '--plot', 'out.png']
    summary, seconds, megabytes = run_python(folder, '-m', 'sim_power', *words)
    if summary['duration_s'] != rows / 10:
        sys.exit(f'the run ended early: {summary}')
    return seconds, megabytes


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / 'pack.yaml').write_text(PACK)
        runs = {rows: measure(Path(name), rows) for rows in (SHIFT_ROWS, 10 * SHIFT_ROWS)}
    return report_rows(runs)


if __name__ == '__main__':
    sys.exit(main())
