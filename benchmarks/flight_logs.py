"""Time and memory of reading a flight log of 30 MB in each format, and one of ten times that.

Exits 1 if a longer one costs over 12 times the CPU time, or needs 500 MB.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from tenfold import is_too_dear, run_python

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / 'test'))

from support.flights import WRITERS, flight  # noqa: E402

USUAL_BYTES = 30_000_000
RATE = 10  # Hz, of the battery and the motion
OTHERS = 30  # messages that are not read, for each reading of the battery
# Imports are left out of the time, as they would flatter the ratio.
READ = """
import json, sys, time, pyulog, pymavlink.DFReader, pymavlink.dialects.v20.ardupilotmega
from sim_power.logs.flight.reader import read_flight_log
start = time.process_time()
profile = read_flight_log(sys.argv[1], 'start', None, lambda task, share: None)
print(json.dumps([time.process_time() - start, len(profile.time_s), profile.notices]))
"""


def write_log(path: Path, size: int) -> int:
    """Write a log of about `size` bytes, and return how many readings of the battery it has."""
    writer, rows = WRITERS[path.suffix](), 0
    with path.open('wb') as file:
        file.write(writer.start())
        for moment in flight(1e6, rate=RATE):
            is_last = file.tell() >= size
            moment.flying &= not is_last
            file.write(writer.motion(moment) + writer.battery(moment))
            file.write(writer.other(moment) * OTHERS)
            rows += 1
            if is_last:
                break
    return rows


def measure(path: Path, size: int) -> tuple[int, float, float]:
    """Return the rows, the CPU seconds and the peak megabytes of reading a log."""
    written = write_log(path, size)
    (seconds, rows, notices), _, megabytes = run_python(ROOT, '-c', READ, str(path))
    path.unlink()
    if rows != written or notices:
        sys.exit(f'{path.name}: {rows} of {written} rows were read: {notices}')
    return rows, seconds, megabytes


def main() -> int:
    has_failed = False
    for suffix in WRITERS:
        with tempfile.TemporaryDirectory() as name:
            path = Path(name) / f'flight{suffix}'
            runs = {size: measure(path, size) for size in (USUAL_BYTES, 10 * USUAL_BYTES)}
        for size, (rows, seconds, megabytes) in runs.items():
            print(
                f'{suffix:<5} {size / 1e6:3.0f} MB {rows:>8,} rows  {seconds:5.1f} s of CPU  '
                f'{megabytes:4.0f} MB'
            )
        (_, short, _), (_, long, peak) = runs.values()
        print(f'ten times the size costs {long / short:.1f} times the time')
        has_failed |= is_too_dear(long / short, peak)
    return int(has_failed)


if __name__ == '__main__':
    sys.exit(main())
