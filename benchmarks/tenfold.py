"""For the benchmarks of long logs: one child's cost, and the limits at ten times the size."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

MOST_RATIO, MOST_MEGABYTES = 12.0, 500.0


def run_python(folder: Path, *words: str) -> tuple[Any, float, float]:
    """Return the JSON that a child prints, its CPU seconds and its peak megabytes."""
    with subprocess.Popen([sys.executable, *words], cwd=folder, stdout=subprocess.PIPE) as child:
        assert child.stdout
        printed = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    return printed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def is_too_dear(ratio: float, megabytes: float) -> bool:
    return ratio > MOST_RATIO or megabytes >= MOST_MEGABYTES


def report_rows(runs: dict[int, tuple[float, float]]) -> int:
    """Print the seconds and megabytes of two tables by their rows, and return the exit code."""
    for rows, (seconds, megabytes) in runs.items():
        print(f'{rows:>9,} rows  {seconds:5.1f} s of CPU  {megabytes:4.0f} MB')
    (short, _), (long, peak) = runs.values()
    print(f'ten times the rows cost {long / short:.1f} times the time')
    return int(is_too_dear(long / short, peak))
