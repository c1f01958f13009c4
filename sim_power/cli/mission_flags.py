"""The flags that commands which run a mission share."""

from __future__ import annotations

import argparse
from typing import Any

from sim_power.cli.log_flags import add_log_arguments, add_rows_argument, log_options
from sim_power.core.params.reader import parse_assignment


def add_battery_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('--robot', metavar='NAMESPACE', help='read the file under this namespace')
    add('--battery', metavar='NODE', help='which battery, where the file has several')


def add_robot_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags that choose a battery from a file and change its parameters."""
    parser.add_argument(
        '--set',
        metavar='NAME=VALUE',
        action='append',
        default=[],
        help="change one of the battery's parameters, or another node's as NODE.NAME=VALUE",
    )
    add_battery_arguments(parser)


def add_mission_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('params', metavar='PARAMS', help='a ROS 2 parameter file')
    add(
        'profile',
        metavar='PROFILE',
        help='a CSV or workbook of loads, motion or waypoints, a flight log or a bag',
    )
    add('--speed', metavar='M/S', type=float, help='for the legs of a route that state none')
    add_rows_argument(parser)
    add_log_arguments(parser)
    add_robot_arguments(parser)
    add('--json', action='store_true', help='print one JSON object')


def robot_options(args: argparse.Namespace) -> dict[str, Any]:
    assignments = (parse_assignment(text, '=', '--set') for text in args.set)
    overrides = {name: entry.value for name, entry in assignments}
    return {'overrides': overrides, 'robot': args.robot, 'battery': args.battery}


def mission_options(args: argparse.Namespace) -> dict[str, Any]:
    return {**robot_options(args), **log_options(args), 'topic': args.topic, 'speed': args.speed}
