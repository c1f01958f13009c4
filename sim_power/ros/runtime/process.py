"""What the nodes of one process share: the ROS context, the lock, the clocks and the topics."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Sequence
from typing import Any, Generic, TypeVar

import rclpy
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions

from sim_power.core.errors import InputError
from sim_power.ros.runtime.clock import LiveClock, SimClock, WallClock
from sim_power.ros.runtime.topics import Topics

N = TypeVar('N')


class Process(Generic[N]):
    def __init__(self, ros_args: Sequence[str] = ()) -> None:
        self.ros_args = ros_args
        self.context = rclpy.Context()
        try:
            rclpy.init(
                args=['sim_power', *ros_args],
                context=self.context,
                signal_handler_options=SignalHandlerOptions.NO,
            )
        except RuntimeError as error:
            cause = str(error).split(', at ')[0].strip()
            raise InputError(f'ROS did not start ({cause}); check the --ros-args') from None
        self.logger = get_logger('sim_power')
        self.lock = threading.RLock()
        self.nodes: list[N] = []
        self.ros_nodes: list[Any] = []  # one for each of `nodes`, or one for all
        self.topics = Topics()
        self.wall_clock = WallClock()
        self.sim_clock: SimClock | None = None
        self.followed = (0, 0)  # the count of nodes and the sim clock's epoch, when all last began
        self.shared: dict[Hashable, Any] = {}  # such as the listener of a TF topic

    def clock_for(self, node: Any) -> LiveClock:
        if not node.get_parameter('use_sim_time').value:
            return self.wall_clock
        self.sim_clock = self.sim_clock or SimClock(node)
        return self.sim_clock
