"""A differential-drive sweeper with the topics of the one in the docking world."""

from __future__ import annotations

import math
from typing import Any

from geometry_msgs.msg import Twist, WrenchStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64

from sim_power.ros.runtime.dds import Reader, qos

ACCELERATION = 1.0  # m/s²
HEIGHT = 0.1
BRUSH_DRAG = 0.01  # N·m for each rad/s


class KinematicRobot:
    def __init__(self, node: Any, namespace: str, x: float, y: float, has_brush: bool) -> None:
        self.x, self.y, self.yaw, self.speed = x, y, 0.0, 0.0
        self._command, self._brush_speed = Twist(), 0.0
        self._cmd_vel = Reader(node, Twist, f'{namespace}/cmd_vel', qos(1))
        self._odometry = node.create_publisher(Odometry, f'{namespace}/ground_truth/odom', 10)
        self._message = Odometry()
        self._brush = None
        if has_brush:
            self._brush = Reader(node, Float64, f'{namespace}/brush/speed', qos(1))
            self._joints = node.create_publisher(JointState, f'{namespace}/joint_states', 10)
            self._wrench = node.create_publisher(WrenchStamped, f'{namespace}/brush/wrench', 10)

    def step(self, dt: float, stamp: Any) -> None:
        for command, _ in self._cmd_vel.take():
            self._command = command
        most, turn = ACCELERATION * dt, self._command.angular.z
        self.speed += min(max(self._command.linear.x - self.speed, -most), most)
        heading = self.yaw + turn * dt / 2.0
        self.x += self.speed * dt * math.cos(heading)
        self.y += self.speed * dt * math.sin(heading)
        self.yaw += turn * dt

        message = self._message
        pose, twist = message.pose.pose, message.twist.twist
        message.header.stamp = stamp
        pose.position.x, pose.position.y, pose.position.z = self.x, self.y, HEIGHT
        pose.orientation.z, pose.orientation.w = math.sin(self.yaw / 2), math.cos(self.yaw / 2)
        twist.linear.x, twist.angular.z = self.speed, turn
        self._odometry.publish(message)
        if self._brush:
            self._sweep(self._brush)

    def _sweep(self, commands: Reader) -> None:
        for command, _ in commands.take():
            self._brush_speed = command.data
        header, speed = self._message.header, self._brush_speed
        wrench = WrenchStamped(header=header)
        wrench.wrench.torque.z = BRUSH_DRAG * speed
        self._wrench.publish(wrench)
        self._joints.publish(JointState(header=header, name=['brush_joint'], velocity=[speed]))
