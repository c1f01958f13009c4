"""Show every battery on the ROS graph, live, with the watts of each consumer.

When its output is not a terminal it prints one plain line for each battery at every interval.
"""

from __future__ import annotations

import argparse
import dataclasses
import math
import re
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from sim_power.cli.output import duration, print_json
from sim_power.cli.running import require_rclpy, stop_signals
from sim_power.errors import InputError, printable

if TYPE_CHECKING:
    from sim_power.ros.monitor import BatteryMonitor, BatteryView

# One look waits until nothing new has turned up for SETTLED, or at most for DISCOVERY.
SETTLED, DISCOVERY = 2.5, 10.0  # s
POLL = 0.25
NOTHING = 'No battery found yet. Is one running, on the same ROS_DOMAIN_ID?'
BAR = 8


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
        found = [(v.topic, v.status == 'silent', bool(v.dock), len(v.consumers_w)) for v in views]
        if found != known:
            known, changed = found, now
        all_speak = views and not any(view.status == 'silent' for view in views)
        if (all_speak and now - changed >= SETTLED) or now - began >= DISCOVERY:
            break
    return views


def _figures(view: BatteryView) -> list[str]:
    def shown(value: float, form: str) -> str:
        return form.format(value) if math.isfinite(value) else '-'

    left = duration(view.time_left_s) if math.isfinite(view.time_left_s) else '-'
    values = {'{:.1%}': view.percentage, '{:.2f} V': view.voltage_v, '{:+.2f} A': view.current_a}
    return [*(shown(value, form) for form, value in values.items()), left]


def _state(view: BatteryView) -> str:
    return printable(view.status + (f', {view.level}' if view.level not in ('', 'OK') else ''))


def _consumers(view: BatteryView) -> str:
    ranked = sorted(view.consumers_w.items())
    return ', '.join(f'{printable(name)} {watts:.1f} W' for name, watts in ranked)


def _print_lines(views: list[BatteryView]) -> None:
    for view in views:
        *figures, left = _figures(view)
        dock = f'dock: {printable(view.dock)}' if view.dock else ''
        parts = [view.topic, *figures, f'left {left}', _state(view), dock, _consumers(view)]
        print('  '.join(filter(None, parts)), flush=True)
    if not views:
        print(NOTHING, flush=True)


def _show_live(looks: Iterator[list[BatteryView]]) -> None:
    from rich.live import Live

    with Live('Looking for batteries...', auto_refresh=False) as live:
        live.refresh()
        for views in looks:
            live.update(_screen(views, live.console.height) if views else NOTHING, refresh=True)


def _screen(views: list[BatteryView], height: int) -> Any:
    """One row for each battery, with its dock and consumers under it if the terminal has room."""
    from rich.console import Group
    from rich.text import Text

    names = [view.topic.removesuffix('/battery_state') or view.topic for view in views]
    width, has_room = max(7, *map(len, names)), 3 * len(views) < height
    columns = '{:>6} {:>8} {:>9} {:>11}  '
    head = f'{"Battery":{width}} {"Charge":{BAR}}' + columns.format(
        '', 'Voltage', 'Current', 'Left'
    )
    lines = [Text.assemble((head + 'State', 'bold'), ('  (Ctrl-C quits)', 'dim'))]
    for name, view in zip(names, views, strict=True):
        share = min(max(view.percentage, 0.0), 1.0) if math.isfinite(view.percentage) else 0.0
        colour = {'OK': 'green', '': 'green', 'LOW': 'yellow'}.get(view.level, 'red')
        filled = round(share * BAR)
        row = Text.assemble(
            f'{name:{width}} ',
            ('█' * filled, colour),
            ('░' * (BAR - filled), 'dim'),
            columns.format(*_figures(view)) + _state(view),
        )
        details = {'loads': _consumers(view), 'dock': printable(view.dock)}
        notes = [f'  {label}: {text}' for label, text in details.items() if text]
        if has_room:
            lines += [row, *(Text(note, 'dim') for note in notes)]
        else:
            row.append(''.join(notes), 'dim')
            row.no_wrap, row.overflow = True, 'ellipsis'
            lines.append(row)
    return Group(*lines)
