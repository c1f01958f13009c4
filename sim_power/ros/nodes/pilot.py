"""The `pilot` node, which drives the examples' robots."""

from __future__ import annotations

from typing import Any

from geometry_msgs.msg import Twist, Vector3
from std_msgs.msg import Float64, String

from sim_power import messages
from sim_power.geometry import Pose
from sim_power.pilot.settings import PilotSettings
from sim_power.pilot.steering import Pilot, Route
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher


class PilotNode(PowerNode[PilotSettings]):
    def wire(self) -> None:
        s = self.settings
        self.cmd_vel = Publisher(self, Twist, s.cmd_vel_topic)
        self.tool = Publisher(self, Float64, s.tool_topic) if s.tool_topic else None
        self.phase = Publisher(self, String, '~/phase')
        latest = {'depth': 1, 'expect': 'always', 'lean': True}
        self.listen('nav_msgs/msg/Odometry', s.odometry_topic, self.on_odometry, **latest)
        self.listen('sensor_msgs/msg/BatteryState', s.state_topic, self.on_battery, **latest)

    @property
    def period(self) -> float:
        return 0.05

    def begin(self, time: float) -> None:
        self.pilot = Pilot(self._route())
        self.pose: Pose | None = None
        self.percentage: float | None = None

    def reconfigure(self, time: float) -> None:
        self.pilot.route = self._route()

    def on_odometry(self, message: Any, time: float) -> None:
        self.pose = messages.pose(message.pose.pose.position, message.pose.pose.orientation)

    def on_battery(self, message: Any, time: float) -> None:
        self.percentage = messages.finite(message.percentage, 'the percentage')

    def update(self, now: float) -> None:
        if self.settings.steady_command:
            speed, climb, turn = self.settings.steady_command
            self.cmd_vel.send(Twist(linear=Vector3(x=speed, z=climb), angular=Vector3(z=turn)))
            return
        if self.pose is None or self.percentage is None:
            return
        before = self.pilot.phase
        speed, turn = self.pilot.steer(self.pose, self.percentage)
        if self.pilot.phase != before:
            self.get_logger().info(f'{self.pilot.phase} at {self.percentage:.0%}')
        self.cmd_vel.send(Twist(linear=Vector3(x=speed), angular=Vector3(z=turn)))
        self.phase.send_data(self.pilot.phase)
        if self.tool:
            self.tool.send_data(self.settings.tool_command * (self.pilot.phase == 'patrolling'))

    def _route(self) -> Route:
        s = self.settings
        return Route(
            waypoints=tuple(zip(s.waypoints[::2], s.waypoints[1::2], strict=True)),
            docked=Pose.planar(*s.docked_pose),
            speed=s.speed,
            return_percentage=s.return_percentage,
            leave_percentage=s.leave_percentage,
        )
