"""Watch a built-in robot patrol, run low, dock, charge and leave.

It runs the real nodes over rclpy, faster than real time, and talks to nothing outside itself.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Iterable, Mapping
from typing import Any

from sim_power.cli.output import duration, print_json, print_run, print_table, say
from sim_power.cli.output_flags import add_plot, output_files
from sim_power.cli.progress import progress_bar
from sim_power.cli.running import require_rclpy
from sim_power.core.errors import InputError, printable
from sim_power.core.signals import stop_signals
from sim_power.demo.history import History
from sim_power.plots.watched import plot_fleet, plot_robot
from sim_power.ros.watch.span import WatchedSpan

DEFAULT_PLOT = 'sim_power_demo.png'
MAX_ROBOTS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--robots', type=int, default=1, metavar='N', help='share docks among N')
    add_plot(parser, f'the run (by default to {DEFAULT_PLOT}, but not with --json)')
    parser.add_argument('--json', action='store_true', help='print one JSON object')


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.robots <= MAX_ROBOTS:
        raise InputError(f'--robots {args.robots} is out of range; give 1 to {MAX_ROBOTS}')
    if not (args.plot or args.json):
        args.plot = DEFAULT_PLOT
    with output_files(args, []) as files:
        began = time.monotonic()
        spans, histories = _play(args.robots)
        result = summary(spans, histories) | {'wall_time_s': time.monotonic() - began}
        if not args.json:
            _show(result)
        if files.plot and len(histories) > 1:
            plot_fleet(histories, files.plot, f'{len(histories)} robots share docks')
        elif files.plot:
            plot_robot(histories[''], files.plot, 'Patrol, run low, dock, charge, leave')
    if args.json:
        print_json(result)
    else:
        print(f'Plot: {printable(args.plot)}')
    return 0


def _play(robots: int) -> tuple[dict[str, WatchedSpan], dict[str, History]]:
    require_rclpy()
    from sim_power.demo import scenario
    from sim_power.demo.run import run_scenario

    chosen = scenario.fleet(robots) if robots > 1 else scenario.one_robot()
    tenths = 0

    def progress(now: float) -> bool:
        nonlocal tenths
        if bar:
            bar(f'Running {len(chosen.system.nodes)} nodes', now / chosen.duration)
        elif int(10 * now / chosen.duration) > tenths:
            tenths += 1
            print(f'simulated {now:.0f} of {chosen.duration:.0f} s', file=sys.stderr)
        return not signals

    with stop_signals() as signals, progress_bar() as bar:
        played = run_scenario(chosen, progress)
    if signals:
        raise KeyboardInterrupt
    return played


def _together(spans: Iterable[WatchedSpan]) -> dict[str, Any]:
    everyone = [span.figures() for span in spans]
    return {
        'dockings': sum(each['dockings'] for each in everyone),
        'min_percentage': min(each['min_percentage'] for each in everyone),
        'final_percentage': sum(each['final_percentage'] for each in everyone) / len(everyone),
        'consumers_wh': {
            name: sum(each['consumers_wh'][name] for each in everyone)
            for name in everyone[0]['consumers_wh']
        },
        'duration_s': everyone[0]['duration_s'],
    }


def summary(spans: Mapping[str, WatchedSpan], histories: Mapping[str, History]) -> dict[str, Any]:
    result = _together(spans.values())
    if len(spans) == 1:
        return result
    waits = [(dock, *w) for h in histories.values() for dock, ws in h.waits.items() for w in ws]
    queues = [
        sum(other == dock and start <= when < end for other, start, end in waits)
        for dock, when, _ in waits
    ]
    robots = {
        space.strip('/'): {
            **_together([spans[space]]),
            'waited_s': sum(end - start for start, end in history.queued),
            'stranded_at_s': history.stranded_at,
        }
        for space, history in histories.items()
    }
    stranded = [name for name, robot in robots.items() if robot['stranded_at_s'] is not None]
    return result | {
        'longest_queue': max(queues, default=0),
        'stranded': stranded,
        'robots': robots,
    }


def _show(result: dict[str, Any]) -> None:
    from rich.text import Text

    times = duration(result['duration_s']), duration(result['wall_time_s'])
    print_run('Simulated {} in {}'.format(*times), result)
    if 'robots' not in result:
        return
    rows = []
    for name, robot in result['robots'].items():
        stranded = robot['stranded_at_s']
        fate = 'flat in the queue' if robot['min_percentage'] == 0 else ''
        rows.append(
            (
                name,
                str(robot['dockings']),
                f'{robot["waited_s"]:.0f} s',
                f'{robot["min_percentage"]:.0%}',
                f'{robot["final_percentage"]:.0%}',
                fate if stranded is None else Text(f'stranded at {stranded:.0f} s', 'red'),
            )
        )
    print_table(('Robot', 'Dockings', 'Queued', 'Lowest', 'Final', 'Fate'), rows)
    say(
        f'Longest queue at a dock: {result["longest_queue"]}. '
        f'Stranded: {", ".join(result["stranded"]) or "none"}.'
    )
