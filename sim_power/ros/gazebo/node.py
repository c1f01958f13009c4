"""The node that holds a dead robot still inside Gazebo, and attaches again after a reset.

gazebo.launch.py runs it as: python -m sim_power.ros.gazebo.node ATTACHMENT POWERED_TOPIC
"""

from __future__ import annotations

import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import rclpy
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import Bool

from sim_power.core.errors import InputError
from sim_power.core.messages import stamp_of
from sim_power.core.notices import Notice
from sim_power.core.signals import STOPS, on_signals
from sim_power.ros.gazebo.attachment import Attachment, restore
from sim_power.ros.gazebo.connections import ENABLE, TRUTH
from sim_power.ros.gazebo.gz import Gazebo, topic_word
from sim_power.ros.notice_log import log_notice
from sim_power.ros.runtime.dds import qos

SILENCE = 5.0  # s of wall time with no pose, after which the world is looked at
REPEATS = 30  # of the word that enables the drive, as Gazebo keeps none for a late listener


class GazeboNode(Node):
    def __init__(self, attachment: Attachment, powered_topic: str) -> None:
        super().__init__('gazebo_keeper')
        self.attachment, self.gazebo = attachment, Gazebo(os.environ)
        self.is_powered = True
        self._repeats = REPEATS  # an earlier run may have been killed with the drive disabled
        self._stamp, self._heard = 0.0, time.monotonic()
        self._was_reset = threading.Event()
        self._enable = self.create_publisher(Bool, ENABLE, qos(1))
        self.create_subscription(Odometry, TRUTH, self._on_pose, qos(1))
        if attachment.has_diff_drive:
            self.create_subscription(Bool, powered_topic, self._on_powered, qos(1, latched=True))
            self.create_timer(0.1, self._command_drive)

    def _on_powered(self, message: Any) -> None:
        if message.data and not self.is_powered:
            self._repeats = REPEATS
        self.is_powered = message.data
        self._command_drive()

    def _on_pose(self, message: Any) -> None:
        stamp = stamp_of(message) or 0.0
        if stamp < self._stamp:
            self._was_reset.set()
        self._stamp, self._heard = stamp, time.monotonic()
        if not self.is_powered:  # keeps pace with a fast simulation
            self._command_drive()

    def _command_drive(self) -> None:
        """Disable it again and again, as a reset enables it. Else leave it to the user's stops."""
        if not self.is_powered:
            self._enable.publish(Bool(data=False))
        elif self._repeats and self._enable.get_subscription_count():
            self._repeats -= 1
            self._enable.publish(Bool(data=True))

    def keep_attached(self) -> None:
        fault = ''
        while True:
            was_reset = self._was_reset.wait(1.0)
            if was_reset or fault or time.monotonic() > self._heard + SILENCE:
                self._was_reset.clear()
                try:
                    restore(self.gazebo, self.attachment)
                    fault = ''
                except InputError as error:
                    if str(error) != fault:
                        log_notice(self.get_logger(), Notice('robot_detached', '', str(error)))
                    fault = str(error)
                self._heard = time.monotonic()

    def release_drive(self) -> None:
        """Leave the robot as it was found. The bridge is ending too, so this goes past it."""
        if not self.is_powered:
            topic = f'/model/{topic_word(self.attachment.model)}/enable'
            with suppress(InputError):
                self.gazebo.run('topic', '-t', topic, '-m', 'gz.msgs.Boolean', '-p', 'data: true')


def main() -> None:
    stop = threading.Event()
    on_signals(lambda number: stop.set(), *STOPS)
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = GazeboNode(Attachment.from_json(sys.argv[1]), sys.argv[2])
    threading.Thread(target=node.keep_attached, daemon=True).start()
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stop.is_set():
        executor.spin_once(timeout_sec=0.2)
    node.release_drive()
    os._exit(0)  # the other thread may be waiting for Gazebo


if __name__ == '__main__':
    main()
