"""What the benchmarks of live nodes share: a private graph, and a process's CPU and memory."""

from __future__ import annotations

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / 'test'))

from support.graph import Graph, odometry, stamp
from support.processes import private_environment

__all__ = ['CpuMeter', 'cpu_seconds', 'megabytes', 'odometry', 'private_graph', 'stamp']


@contextmanager
def private_graph() -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as name, private_environment(Path(name)) as env:
        os.environ['ROS_AUTOMATIC_DISCOVERY_RANGE'] = 'LOCALHOST'
        graph = Graph(env, Path(name))
        graph.timeout = 300
        try:
            yield graph
        finally:
            graph.close()


class CpuMeter:
    """The share of one core that a process, with all its threads, uses from now on."""

    def __init__(self, process: Any) -> None:
        self._process = process
        self._began = (cpu_seconds(process), time.monotonic())

    def share(self) -> float:
        return (cpu_seconds(self._process) - self._began[0]) / (time.monotonic() - self._began[1])


def cpu_seconds(process: Any) -> float:
    """Return the CPU time that a process has used, with all its threads."""
    stat = Path(f'/proc/{process.popen.pid}/stat').read_text()
    user, system = stat.rpartition(')')[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf('SC_CLK_TCK')


def megabytes(process: Any) -> float:
    """Return resident memory."""
    pages = int(Path(f'/proc/{process.popen.pid}/statm').read_text().split()[1])
    return pages * os.sysconf('SC_PAGE_SIZE') / 1e6
