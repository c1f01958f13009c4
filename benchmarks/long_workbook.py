"""Time and memory of reading a workbook of 100,000 rows, and one of ten times that.

Exits 1 if the longer one costs over 12 times the CPU time, or needs 500 MB.
"""

from __future__ import annotations

import math
import multiprocessing
import sys
import tempfile
from pathlib import Path

from openpyxl import Workbook
from tenfold import report_rows, run_python

USUAL_ROWS = 100_000
# Imports are left out of the time, as they would flatter the ratio.
READ = """
import json, sys, time, openpyxl
from sim_power.logs.formats import read_log
start = time.process_time()
profile = read_log(sys.argv[1])
print(json.dumps([time.process_time() - start, len(profile.time_s)]))
"""


def write_workbook(path: Path, rows: int) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet('Record')
    sheet.append(['Index', 'Test Time (s)', 'State', 'Current (A)', 'Voltage (V)', 'Temp (C)'])
    for row in range(rows):
        amps = -1.0 - 0.8 * math.sin(row / 37.0)
        sheet.append([row, row / 10, 'D', amps, 4.1 - row / rows + 0.05 * amps, 25 - amps])
    book.save(path)


def measure(path: Path, rows: int) -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes of reading a workbook."""
    # A child's peak memory starts at its parent's, so the writer gets a process of its own.
    with multiprocessing.Pool(1) as pool:
        pool.apply(write_workbook, (path, rows))
    (seconds, read), _, megabytes = run_python(Path.cwd(), '-c', READ, str(path))
    if read != rows:
        sys.exit(f'{read} of {rows} rows were read')
    return seconds, megabytes


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / 'log.xlsx'
        runs = {rows: measure(path, rows) for rows in (USUAL_ROWS, 10 * USUAL_ROWS)}
    return report_rows(runs)


if __name__ == '__main__':
    sys.exit(main())
