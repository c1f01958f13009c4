"""The flags that commands which read a log share."""

from __future__ import annotations

import argparse
from typing import Any

from sim_power.core.errors import InputError, quoted
from sim_power.logs.options import GAPS


def add_rows_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--rows',
        choices=('start', 'end'),
        help="whether a row's load starts at its time (the default) or ends there",
    )


def add_log_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        '--column',
        metavar='NAME=HEADING',
        action='append',
        default=[],
        help='read the column with this heading, or number, as NAME: time_ms, current_ma, '
        'discharge_current_a, voltage_v, power_w and the like; A+B adds two currents',
    )
    add('--sheet', metavar='NAME', help='which sheet, if a workbook has several logs')
    add('--instance', metavar='N', type=int, help='which battery, if a log numbers several')
    add(
        '--gaps',
        choices=GAPS,
        help='whether the load went on or was off, where a log has no rows for a long time',
    )
    add(
        '--run',
        dest='log_run',
        metavar='N',
        type=int,
        help='which run, counted from 1, if a bag has resets or a flight log has reboots',
    )
    add('--topic', help='which BatteryState topic, if a bag has several')


def log_options(args: argparse.Namespace) -> dict[str, Any]:
    columns: dict[str, str] = {}
    for text in args.column:
        name, is_pair, heading = text.partition('=')
        if not is_pair:
            raise InputError(
                f"--column {quoted(text)}: has no =; write it as --column 'current_ma=I (mA)'"
            )
        if columns.setdefault(name, heading) != heading:
            raise InputError(f'--column: {quoted(name)} is named twice; name one column for it')
    given = {name: getattr(args, name) for name in ('sheet', 'instance', 'rows', 'gaps')}
    return {'columns': columns, 'run': args.log_run, **given}
