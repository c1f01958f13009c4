"""Run all the nodes of a parameter file in one process.

--ros-args works as usual after the other arguments.
"""

from __future__ import annotations

import argparse

from sim_power.cli.ros_args import split_ros_args, spread_over_nodes
from sim_power.cli.running import run_system
from sim_power.config.configuration import configure_system
from sim_power.config.names import remapped
from sim_power.core.errors import InputError
from sim_power.core.params.reader import read_blocks

FLEET_NODE = 'power_fleet'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('params', metavar='PARAMS', nargs='?', help='a ROS 2 parameter file')
    parser.add_argument('--robots', metavar='R1,R2', help='run the file once for each namespace')
    parser.add_argument(
        '--minimal-graph',
        action='store_true',
        help=f'be one ROS node, /{FLEET_NODE}, with few topics; for large fleets',
    )


def run(args: argparse.Namespace) -> int:
    # The first rule for a name wins, so this one is a default.
    naming = ['--ros-args', '-r', f'__node:={FLEET_NODE}'] if args.minimal_graph else []
    ros = split_ros_args([*args.ros_args, *naming])
    if ros.name and not args.minimal_graph:
        raise InputError(
            'a __node remap would give every node the same name; remove it (in a launch file, '
            'name=), and name the nodes in the parameter file'
        )
    blocks = (read_blocks(args.params) if args.params else []) + ros.blocks
    if not blocks:
        raise InputError('no parameter file was given; write its path as the first argument')
    robots = [robot.strip() for robot in (args.robots or '').split(',')]
    if len(robots) > 1 and not all(robots):
        raise InputError('--robots has an empty name; write it like r1,r2')
    spaces = [f'{ros.namespace}/{robot.lstrip("/")}' for robot in robots]
    one_node = remapped(f'{ros.namespace}/{ros.name}', ros.rules) if ros.name else None
    if one_node:
        blocks = list(spread_over_nodes(blocks, one_node))
    return run_system(configure_system(blocks, spaces, ros.rules), ros.others, one_node)
