"""Fit a robot's consumers to logs of its motion and power."""

from __future__ import annotations

import argparse
import math
import os
from typing import TYPE_CHECKING, Any

from sim_power.cli.log_flags import add_log_arguments, add_rows_argument, log_options
from sim_power.cli.mission_flags import add_robot_arguments, robot_options
from sim_power.cli.output import print_json, say, warn
from sim_power.cli.output_flags import add_output, add_plot, output_files
from sim_power.cli.progress import progress_bar
from sim_power.core.errors import printable
from sim_power.core.files import read_text
from sim_power.core.marks import PARAMETER_FILE
from sim_power.core.notices import as_json
from sim_power.core.outputs import is_same_file
from sim_power.core.params.reader import MAX_BYTES

if TYPE_CHECKING:
    from sim_power.fit.consumers.calibration import Calibration


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('params', metavar='PARAMS', help='a ROS 2 parameter file, with the true masses and sizes')
    add(
        'logs',
        metavar='LOG',
        nargs='+',
        help='a CSV, workbook, flight log or bag with motion and measured power',
    )
    add_output(
        parser,
        PARAMETER_FILE,
        '-o',
        '--output',
        metavar='OUT',
        required=True,
        help='PARAMS with the fitted values; it may be PARAMS itself',
    )
    add(
        '--keep',
        metavar='NODE[.NAME]',
        action='append',
        default=[],
        help="leave a consumer's parameter, or all of them, as the file has it",
    )
    add_rows_argument(parser)
    add_log_arguments(parser)
    add_robot_arguments(parser)
    add_plot(parser, 'the fit')
    add('--json', action='store_true', help='print one JSON object')


def run(args: argparse.Namespace) -> int:
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')  # the matrices are small
    from sim_power.config.robot import load_robot
    from sim_power.fit.consumers.calibration import calibrate, calibrated_file
    from sim_power.logs.formats import read_log
    from sim_power.logs.options import LogOptions
    from sim_power.planning.mission import motion_topics
    from sim_power.plots.calibration import plot_calibration

    in_place = is_same_file(args.params, args.output)
    inputs = [args.params, *args.logs]
    with output_files(args, inputs, in_place) as files, progress_bar() as progress:
        text, chosen = read_text(args.params, MAX_BYTES), robot_options(args)
        robot = load_robot(args.params, chosen['overrides'], chosen['robot'], chosen['battery'])
        # A row's power and motion go together, and gaps are left out, so no total is at stake.
        stated: dict[str, Any] = {'rows': args.rows or 'start', 'gaps': args.gaps or 'hold'}
        options = LogOptions(**log_options(args) | stated, sources=robot.source_names)
        motion = motion_topics(robot)
        logs = [
            read_log(p, args.rows or 'start', args.topic, progress, options, motion)
            for p in args.logs
        ]
        found = calibrate(robot, logs, args.keep, progress)
        text = calibrated_file(text, args.params, robot, found)
        files.output.write_text(PARAMETER_FILE.unmarked(text), encoding='utf-8')
        if files.plot:
            plot_calibration(found, files.plot)
    for notice in found.notices:
        warn(notice)
    if args.json:
        print_json(summary(found))
    else:
        say(f'Wrote {printable(args.output)}.\n{in_words(found)}')
    return 0


def summary(found: Calibration) -> dict[str, Any]:
    logs = [
        {
            'log': log.sample.log.source,
            'measured_wh': log.measured_wh,
            'predicted_wh': log.predicted_wh,
            'energy_error': log.error,
        }
        for log in found.logs
    ]
    return {
        'parameters': {unknown.label: value for unknown, value in found.fitted.items()},
        'energy_error': found.energy_error,
        'energy_uncertainty': found.uncertainty,
        'covered': found.ranges,
        'undetermined': [unknown.label for unknown in found.undetermined],
        'logs': logs,
        **as_json(found.notices),
    }


def in_words(found: Calibration) -> str:
    from sim_power.planning.calibrated.coverage import QUANTITIES

    width = max(len(unknown.label) for unknown in (*found.fitted, *found.undetermined))
    lines = [
        f'  {unknown.label:{width}}  {value:<9.4g} was {unknown.start:g}'
        for unknown, value in found.fitted.items()
    ]
    if found.undetermined:
        lines.append('\nNot determined by the logs, and kept:')
    for unknown, reason in found.undetermined.items():
        lines.append(f'  {unknown.label:{width}}  {unknown.start:<9.4g} {reason}')
    lines.append('\nThe logs covered:')
    for name, (low, high) in found.ranges.items():
        lines.append(f'  {name:6} {low:.3g} to {high:.3g} {QUANTITIES[name][1]}')
    is_alone = math.isnan(found.uncertainty)
    how = 'as fitted to that log' if is_alone else 'each predicted from the other logs'
    lines.append(f'\nError in energy, {how}:')
    lines += [
        f'  {log.error:+7.1%}  {printable(log.sample.name)}, {log.measured_wh:.4g} Wh measured'
        for log in found.logs
    ]
    if is_alone:
        lines.append('One log gives no interval.')
    else:
        lines.append(
            f'The mean error is {found.energy_error:.1%}. Nine missions like these in ten should '
            f'be within ±{found.uncertainty:.1%}.'
        )
    return '\n'.join(lines)
