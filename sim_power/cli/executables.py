"""The ROS executables that run one node each."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from sim_power.cli.output import exit_code_of
from sim_power.cli.ros_args import split_ros_args
from sim_power.cli.running import run_system
from sim_power.consumers.base import Consumer
from sim_power.system.configuration import (
    COMMAND_LINE,
    SystemConfig,
    check_flags_are_used,
    configure_node,
)
from sim_power.system.kinds import KINDS, Kind, consumer_kind


def run_kind(name: str) -> int:
    return exit_code_of(partial(run_node, KINDS[name]))


def run_consumer(consumer: type[Consumer[Any]]) -> int:
    return exit_code_of(lambda: run_node(consumer_kind(consumer)))


def run_node(kind: Kind) -> int:
    if sys.argv[1:2] in (['-h'], ['--help']):
        print(f'usage: {kind.name} [--ros-args [--params-file FILE] [-p NAME:=VALUE] [-r A:=B]]')
        return 0
    args = split_ros_args(sys.argv[1:])
    full_name, system = f'{args.namespace}/{args.name or kind.name}', SystemConfig()
    configure_node(system, args.blocks, full_name, kind)
    check_flags_are_used(system, args.blocks)
    named = [b for b in args.blocks if b.place != COMMAND_LINE and not b.is_for_all]
    if named and not any(block.matches(full_name) for block in named):
        system.warn(
            f'{full_name} matches no block of its parameter file, so it runs on defaults; '
            f'name a block /**/{args.name or kind.name}, or rename the node with -r __node:=NAME'
        )
    return run_system(system, args.others)
