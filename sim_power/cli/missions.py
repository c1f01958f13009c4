"""What commands that run a mission share: their flags and their progress bar."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sim_power.settings.blocks import parse_assignment

QUIET_FOR = 1.0  # seconds: a shorter run needs no bar


def add_robot_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags that choose a battery from a file and change its parameters."""
    add = parser.add_argument
    add(
        '--set',
        metavar='NAME=VALUE',
        action='append',
        default=[],
        help="change one of the battery's parameters, or another node's as NODE.NAME=VALUE",
    )
    add('--robot', metavar='NAMESPACE', help='read the file under this namespace')
    add('--battery', metavar='NODE', help='which battery, where the file has several')


def add_mission_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('params', metavar='PARAMS', help='a ROS 2 parameter file')
    add('profile', metavar='PROFILE', help='a CSV of time_s and a load, or a ROS 2 bag')
    add(
        '--rows',
        choices=('start', 'end'),
        default='start',
        help="whether a row's load starts at its time (the default) or ends there",
    )
    add_robot_arguments(parser)
    add('--json', action='store_true', help='print one JSON object')


def mission_options(args: argparse.Namespace) -> dict[str, Any]:
    assignments = (parse_assignment(text, '=', '--set') for text in args.set)
    overrides = {name: entry.value for name, entry in assignments}
    return {'overrides': overrides, 'rows': args.rows, 'robot': args.robot, 'battery': args.battery}


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None] | None]:
    """Yield what to tell of progress. The bar appears on a terminal, once a run proves long."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, started, doing = bar.add_task('', total=1.0), time.monotonic(), ''

    def report(what: str, done: float) -> None:
        nonlocal doing
        if what != doing:
            doing = what
            bar.reset(task, description=what)
        bar.update(task, completed=done)
        if not bar.live.is_started and time.monotonic() - started > QUIET_FOR:
            stack.enter_context(bar)

    with ExitStack() as stack:
        yield report
