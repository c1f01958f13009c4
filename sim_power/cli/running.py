"""Running nodes as a process, until it is told to stop."""

from __future__ import annotations

import gc
import json
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sim_power.cli.output import warn
from sim_power.config.launching import ALREADY_WARNED
from sim_power.config.nodes import NodeConfig, SystemConfig
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.core.signals import stop_signals
from sim_power.system.faults import LAUNCH_FAULTS

SHUTDOWN_PATIENCE = 3.0  # s; `ros2 launch` escalates after 5
DEADLOCK_PATIENCE = 8  # s; and it kills after 10


def require_rclpy() -> None:
    # Messages import numpy, whose idle worker threads would only cost memory.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    try:
        import rclpy.event_handler  # noqa: F401
    except ImportError as error:
        if error.name == 'rclpy.event_handler':  # as on Humble
            raise InputError('this ROS 2 is too old; sim_power needs Jazzy or later') from None
        raise InputError(
            'this needs ROS 2 (rclpy); source /opt/ros/jazzy/setup.bash, or install sim_power '
            'with its [standalone] extra'
        ) from None


def run_system(system: SystemConfig, ros_args: Sequence[str], one_node: str | None = None) -> int:
    """Run a system until SIGINT or SIGTERM; in a minimal graph, as the ROS node `one_node`."""
    # Ctrl-C reaches a launched node twice, and the second must not kill it as it exits.
    with stop_signals(ignore_afterwards=True) as signals:
        is_logged = ALREADY_WARNED in os.environ
        for notice in () if is_logged else system.notices:
            if not notice.is_fault:
                warn(notice)
        require_rclpy()
        from sim_power.ros.nodes.registry import node_type
        from sim_power.ros.notice_log import log_notice
        from sim_power.ros.runtime.loop import Runtime

        with Runtime(ros_args) as runtime:
            faults = [] if is_logged else [notice for notice in system.notices if notice.is_fault]
            for fault in faults:
                log_notice(runtime.logger, fault)
            faults += (Notice(**each) for each in json.loads(os.environ.get(LAUNCH_FAULTS, '[]')))
            if one_node:
                runtime.use_one_node(one_node, system.nodes)
            for config in _on_one_clock(system.nodes):
                if not signals:
                    runtime.add(node_type(config), config)
            runtime.add_file_faults(faults)
            if not _is_ending(signals):
                gc.freeze()  # a full collection over a fleet would stall the loop
                runtime.logger.info(f'running {_summary(system)}')
                runtime.spin(until=lambda: _is_ending(signals))
    return 0


def _on_one_clock(nodes: Sequence[NodeConfig]) -> Iterator[NodeConfig]:
    """Give a node that states no use_sim_time the one that another of its robot states."""
    key = 'use_sim_time'
    stated = {n.namespace: {key: n.ros_parameters[key]} for n in nodes if key in n.ros_parameters}
    for node in nodes:
        yield replace(node, ros_parameters=stated.get(node.namespace, {}) | node.ros_parameters)


def _is_ending(signals: Sequence[int]) -> bool:
    """Tell whether a signal has come, and if so, limit the time that the shutdown may take."""
    if not signals:
        return False
    # A large fleet's is slow, as DDS announces each endpoint's end to all the rest.
    timer = threading.Timer(SHUTDOWN_PATIENCE, os._exit, [0])
    timer.daemon = True
    timer.start()
    # No Python thread runs while rclpy is stuck inside DDS, so only the kernel can end that.
    signal.alarm(DEADLOCK_PATIENCE)
    return True


def _summary(system: SystemConfig) -> str:
    names = [node.full_name for node in system.nodes]
    if not names:
        return 'nothing here, as its bank runs this pack'
    return ', '.join(names) if len(names) <= 12 else f'{len(names)} nodes'
