"""Show every battery on the ROS graph, live, with its packs, sources and consumers.

When its output is not a terminal it prints one plain line for each battery and pack at
every interval.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing

from sim_power.cli.output import print_json
from sim_power.cli.running import require_rclpy
from sim_power.cli.top_display import plain_lines, screen
from sim_power.core.errors import InputError
from sim_power.core.notices import as_json
from sim_power.core.signals import stop_signals
from sim_power.ros.watch.view import BatteryView, BatteryViews
from sim_power.ros.watch.watch import Watch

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
    from sim_power.ros.watch.graph import GraphReader

    with stop_signals() as signals, closing(GraphReader(args.ros_args)) as graph:
        watch = Watch(graph)
        if args.once or args.json:
            views = _settled(watch, _looks(watch, POLL, signals))
            if args.json:
                found = (each for view in views for each in (*view.faults, view.warning) if each)
                print_json({'batteries': [view.as_json() for view in views], **as_json(found)})
            else:
                _print_lines(views)
            return 0 if views else 1
        looks = _looks(watch, args.interval, signals)
        if sys.stdout.isatty():
            _show_live(looks)
        else:
            for views in looks:
                _print_lines(views)
    return 0


def _looks(watch: Watch, interval: float, signals: list[int]) -> Iterator[list[BatteryView]]:
    batteries, due = BatteryViews(watch), watch.now + interval
    while not signals:
        watch.rest(min(POLL, interval))
        views = batteries.look()
        if watch.now >= due:
            due = max(due + interval, watch.now)
            yield views


def _settled(watch: Watch, looks: Iterator[list[BatteryView]]) -> list[BatteryView]:
    began = changed = watch.now
    views: list[BatteryView] = []
    known = None
    for views in looks:
        now = watch.now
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
