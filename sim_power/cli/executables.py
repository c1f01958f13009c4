"""The ROS executables: `power_system`, and one for each kind of node."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sim_power.cli.output import exit_code_of, warn
from sim_power.cli.ros_args import split_ros_args
from sim_power.consumers.base import Consumer
from sim_power.errors import InputError
from sim_power.kinds import KINDS, Kind, consumer_kind
from sim_power.plan import COMMAND_LINE, Plan, check_flags_are_used, plan_node


def __getattr__(name: str) -> Callable[[], int]:
    """Give setup.py an entry point for each kind."""
    if name not in KINDS:
        raise AttributeError(name)
    return partial(exit_code_of, partial(run_node, KINDS[name]))


def power_system() -> int:
    from sim_power.cli.main import main

    return main(['run', *sys.argv[1:]])


def run_consumer(consumer: type[Consumer[Any]]) -> int:
    return exit_code_of(partial(run_node, consumer_kind(consumer)))


def run_node(kind: Kind) -> int:
    if sys.argv[1:2] in (['-h'], ['--help']):
        print(f'usage: {kind.name} [--ros-args [--params-file FILE] [-p NAME:=VALUE] [-r A:=B]]')
        return 0
    args = split_ros_args(sys.argv[1:])
    full_name, plan = f'{args.namespace}/{args.name or kind.name}', Plan()
    plan_node(plan, args.blocks, full_name, kind)
    check_flags_are_used(plan, args.blocks)
    named = [b for b in args.blocks if b.place != COMMAND_LINE and not b.is_for_all]
    if named and not any(block.matches(full_name) for block in named):
        plan.warn(
            f'{full_name} matches no block of its parameter file, so it runs on defaults; '
            f'name a block /**/{args.name or kind.name}, or rename the node with -r __node:=NAME'
        )
    return run_plan(plan, args.others)


def require_rclpy() -> None:
    try:
        import rclpy  # noqa: F401
    except ImportError:
        raise InputError(
            'this needs ROS 2 (rclpy); source /opt/ros/jazzy/setup.bash, or install sim_power '
            'with its [standalone] extra'
        ) from None


def run_plan(plan: Plan, ros_args: Sequence[str]) -> int:
    """Run a plan's nodes until SIGINT or SIGTERM."""
    # An exception raised by a signal could land inside DDS, so the loop is asked to end instead.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: signals.append(number))
    for text in plan.warnings:
        warn(text)
    # Messages import numpy, whose idle worker threads would only cost memory.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    require_rclpy()
    from sim_power.nodes.runtime import Runtime

    with Runtime(ros_args) as runtime:
        for planned in plan.nodes:
            if not signals:
                runtime.add(planned)
        if not signals:
            runtime.nodes[-1].get_logger().info(f'running {_summary(plan)}')
            runtime.spin(until=lambda: bool(signals))
    # Ctrl-C reaches a launched node twice, and Python restores the default action as it exits.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    return 0


def _summary(plan: Plan) -> str:
    names = [node.full_name for node in plan.nodes]
    return ', '.join(names) if len(names) <= 12 else f'{len(names)} nodes'
