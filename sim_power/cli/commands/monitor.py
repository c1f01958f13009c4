"""Follow the running batteries, and tell whether the robots got home.

It ends after --duration of the batteries' own time, or on Ctrl-C. It exits 1 if the reserve was
broken, if there were too few dockings, or if the run cannot be judged: a node has a fault, a
battery was not heard, fell silent or was reset, a floor_percentage kept the reserve, or it was
stopped before --duration.
"""

from __future__ import annotations

import argparse
import csv
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from sim_power.cli.output import duration, print_json, print_run, say, warn
from sim_power.cli.output_flags import add_output, add_plot, output_files
from sim_power.cli.running import require_rclpy
from sim_power.config.names import clean_namespace
from sim_power.core.errors import InputError, number_of, printable
from sim_power.core.marks import CsvFile
from sim_power.core.notices import Notice
from sim_power.core.signals import stop_signals
from sim_power.demo.history import History
from sim_power.plots.watched import plot_fleet, plot_robot
from sim_power.ros.watch.span import WatchedSpan, check_demands
from sim_power.ros.watch.watch import Watch

TABLE = CsvFile(('time_s', 'battery', 'percentage', 'voltage_v', 'current_a', 'docked'))
PAUSE_NOTICE = 5.0  # s of wall time


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('--robot', metavar='NS', help='follow only the batteries in this namespace')
    add('--duration', type=float, metavar='S', help='seconds of their time (until Ctrl-C)')
    add(
        '--reserve',
        type=float,
        metavar='X',
        help='exit 1 unless every charge stays at or above X (0 to 1), with no cut-off',
    )
    add(
        '--dockings',
        type=int,
        default=0,
        metavar='N',
        help='exit 1 unless every battery arrives at a dock N times or more',
    )
    add_output(
        parser, TABLE, '-o', '--output', metavar='CSV', help='write every state that was heard'
    )
    add_plot(parser, 'the run')
    add('--json', action='store_true', help='print one JSON object')
    add(
        '--timeout',
        type=float,
        default=15.0,
        metavar='S',
        help='seconds of wall time to wait for a battery that is not heard (15)',
    )


def run(args: argparse.Namespace) -> int:
    _check(args)
    # A second Ctrl-C, as from a launch that passes the first one on, must not cost the report.
    with stop_signals() as signals:
        params_files = [path for flag, path in pairwise(args.ros_args) if flag == '--params-file']
        with output_files(args, params_files) as files:
            result, notices = _watch(args, files, signals)
        for notice in notices:
            warn(notice)
        if args.json:
            print_json(result)
        else:
            _show(result, args)
    return 0 if result['passed'] else 1


def _watch(
    args: argparse.Namespace, files: argparse.Namespace, signals: list[int]
) -> tuple[dict[str, Any], list[Notice]]:
    require_rclpy()
    from sim_power.ros.watch.graph import GraphReader

    histories: dict[str, History] = defaultdict(History)
    with _table(files.output) as write_row, closing(GraphReader(args.ros_args)) as graph:

        def record(span: WatchedSpan) -> None:
            if span.last is span.first:
                histories.pop(span.topic, None)
                say(f'watching {printable(span.topic)}', sys.stderr)
            write_row(span)
            if files.plot:
                histories[span.topic].note(span)
                histories[span.topic].docked.note(span.duration, span.last.snapshot.docked)

        watch = Watch(graph, args.robot, args.timeout, args.duration or math.inf)
        watch.on_entry = record
        _follow(watch, signals)
        result, notices = watch.verdict(args.reserve, args.dockings)
    if files.plot:
        _draw(histories, files.plot, args.reserve, result['passed'])
    return result, notices


def _check(args: argparse.Namespace) -> None:
    check_demands(args.reserve, args.dockings, '--')
    clean_namespace(args.robot or '')
    if args.duration is not None and not 0.0 < args.duration < math.inf:
        raise InputError(f'--duration {args.duration:g} is out of range; give seconds above 0')
    if not args.timeout >= 2.0:
        raise InputError(f'--timeout {args.timeout:g} is out of range; give 2 s or more')


@contextmanager
def _table(path: Path | None) -> Iterator[Callable[[WatchedSpan], None]]:
    """Yield what writes a battery's latest state to the CSV. A paused one's is written once."""
    if not path:
        yield lambda span: None
        return
    written: dict[str, list[str]] = {}

    def write_row(span: WatchedSpan) -> None:
        now = span.last.snapshot
        numbers = (now.percentage, now.voltage_v, now.current_a, now.docked)
        row = [f'{span.duration:.3f}', printable(span.topic), *(f'{n:.9g}' for n in numbers)]
        if row != written.get(span.topic):
            written[span.topic] = row
            writer.writerow(row)

    with open(path, 'w', encoding='utf-8', newline='') as file:
        writer = csv.writer(file, lineterminator='\n')
        file.write(TABLE.heading_row)
        yield write_row


def _follow(watch: Watch, signals: list[int]) -> None:
    elapsed, notice_due = 0.0, math.inf
    while not watch.is_over:
        if signals:
            watch.stop()
            return
        watch.rest()
        running = [span.duration for span in watch.spans.values() if not span.is_over]
        if sum(running) != elapsed or not running:
            elapsed, notice_due = sum(running), watch.now + PAUSE_NOTICE
        elif watch.now > notice_due:
            notice_due = math.inf
            say('no time is passing; waiting for the simulation, or for Ctrl-C', sys.stderr)


def _draw(histories: dict[str, History], path: Path, reserve: float | None, passed: bool) -> None:
    verdict, xlabel = 'passed' if passed else 'FAILED', 'Time watched (s)'
    if len(histories) > 1:
        robots = {t.removesuffix('/battery_state') or t: h for t, h in sorted(histories.items())}
        plot_fleet(robots, path, f'{len(robots)} batteries: {verdict}', reserve, xlabel)
    else:
        topic, history = next(iter(histories.items()), ('No battery', History()))
        plot_robot(history, path, f'{topic}: {verdict}', reserve, xlabel)


def _about_the_system(figures: dict[str, Any]) -> Iterator[str]:
    for name, wh in figures.get('sources_wh', {}).items():
        left = figures.get('fuel_left_wh', {}).get(name)
        fuel = '' if left is None else f', and has {left:.3f} Wh of fuel left'
        yield f'Source {name} gave {wh:.3f} Wh{fuel}.'
    if wh := figures.get('turned_away_wh'):
        yield f'Turned away: {wh:.3f} Wh, which the battery could not take.'
    for name, shed in figures.get('shed', {}).items():
        saved = f'which saved {shed["energy_wh"]:.3f} Wh'
        yield f'Shed: {name} for {duration(shed["seconds"])}, {saved}.'
    for name, pack in figures.get('packs', {}).items():
        cutoff = f', cut off: {pack["cutoff"]}' if pack['cutoff'] else ''
        yield f'Pack {name} ends at {pack["final_percentage"]:.1%}{cutoff}.'


def _show(result: dict[str, Any], args: argparse.Namespace) -> None:
    for topic, figures in result['batteries'].items():
        opening = f'Watched {printable(topic)} for {duration(figures["duration_s"])}'
        print_run(opening, figures, decimals=1)
        for line in _about_the_system(figures):
            say(printable(line))
    for label, path in (('Table', args.output), ('Plot', args.plot)):
        if path:
            say(f'{label}: {printable(path)}')
    for text in result['failures']:
        say(f'FAILED: {printable(text)}')
    if result['passed']:
        met = [] if args.reserve is None else [f'the reserve of {args.reserve * 100:.4g}% is kept']
        if args.dockings:
            met.append(f'at least {number_of(args.dockings, "docking")}')
        say(f'Passed: {", with ".join(met)}.' if met else 'No --reserve or --dockings was checked.')
