"""Show every battery on the ROS graph, live, with its packs, sources and consumers.

When its output is not a terminal it prints one plain line for each battery and pack at
every interval.
"""

from __future__ import annotations

import argparse
import dataclasses
import re
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from sim_power.cli.output import print_json
from sim_power.cli.running import require_rclpy
from sim_power.cli.top_display import plain_lines, screen
from sim_power.core.errors import InputError
from sim_power.core.signals import stop_signals

if TYPE_CHECKING:
    from sim_power.ros.battery_view import BatteryView
    from sim_power.ros.monitor import BatteryMonitor

# One look waits until nothing new has turned up for SETTLED, or at most for DISCOVERY.
SETTLED, DISCOVERY = 2.5, 10.0  # s
POLL = 0.25
NOTHING = 'No battery found yet. Is one running, on the same ROS_DOMAIN_ID?'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--interval', type=float, default=1.0, metavar='S', help='seconds (1)')
    parser.add_argument('--once', action='store_true', help='print once; exit 1 with no battery')
    parser.add_argument('--json', action='store_true', help='print once, as one JSON object')


def run(args: argparse.Namespace) -> int:
    if not 0.1 <= args.interval <= 3600:
        raise InputError(f'--interval {args.interval:g} is out of range; give 0.1 to 3600 s')
    require_rclpy()
    from sim_power.ros.monitor import BatteryMonitor

    with stop_signals() as signals, closing(BatteryMonitor(args.ros_args)) as monitor:
        if args.once or args.json:
            views = _settled(_looks(monitor, POLL, signals))
            if args.json:
                print_json({'batteries': [dataclasses.asdict(view) for view in views]})
            else:
                _print_lines(views)
            return 0 if views else 1
        looks = _looks(monitor, args.interval, signals)
        if sys.stdout.isatty():
            _show_live(looks)
        else:
            for views in looks:
                _print_lines(views)
    return 0


def _looks(
    monitor: BatteryMonitor, interval: float, signals: list[int]
) -> Iterator[list[BatteryView]]:
    due = time.monotonic() + interval
    while not signals:
        time.sleep(min(POLL, interval))
        views = monitor.look()
        if time.monotonic() >= due:
            due = max(due + interval, time.monotonic())
            # r2 comes before r10.
            yield sorted(views, key=lambda v: re.sub(r'\d+', lambda m: m[0].zfill(9), v.topic))


def _settled(looks: Iterator[list[BatteryView]]) -> list[BatteryView]:
    began = changed = time.monotonic()
    views: list[BatteryView] = []
    known = None
    for views in looks:
        now = time.monotonic()
        found = [
            (v.topic, v.status == 'silent', bool(v.dock), len(v.consumers_w), len(v.sources))
            for v in views
        ]
        if found != known:
            known, changed = found, now
        all_speak = views and not any(view.status == 'silent' for view in views)
        if (all_speak and now - changed >= SETTLED) or now - began >= DISCOVERY:
            break
    return views


def _print_lines(views: list[BatteryView]) -> None:
    for view in views:
        print('\n'.join(plain_lines(view)), flush=True)
    if not views:
        print(NOTHING, flush=True)


def _show_live(looks: Iterator[list[BatteryView]]) -> None:
    from rich.console import Group
    from rich.live import Live

    with Live('Looking for batteries...', auto_refresh=False) as live:
        live.refresh()
        for views in looks:
            shown = Group(*screen(views, *live.console.size)) if views else NOTHING
            live.update(shown, refresh=True)
