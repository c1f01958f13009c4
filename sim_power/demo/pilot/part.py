"""The pilot as a part: from odometry and the battery's state to commands."""

from __future__ import annotations

from typing import Any

from sim_power.core import messages
from sim_power.core.geometry import Pose
from sim_power.core.inputs import PartInput
from sim_power.core.parts import Part
from sim_power.demo.pilot.settings import PilotSettings
from sim_power.demo.pilot.steering import Patrol, Pilot


class PilotPart(Part[PilotSettings]):
    speeds: tuple[float, ...] = ()  # forward, up and turning; none until it can steer
    phase = ''  # none while it only repeats steady_command

    @property
    def period(self) -> float:
        return 0.05

    @property
    def tool_command(self) -> float:
        return self.settings.tool_command if self.phase == 'patrolling' else 0.0

    def inputs(self) -> list[PartInput]:
        s = self.settings
        return [
            PartInput(*source, latest_only=True, steady=True, common_fields=True)
            for source in (
                ('nav_msgs/msg/Odometry', s.odometry_topic, self._on_odometry),
                ('sensor_msgs/msg/BatteryState', s.state_topic, self._on_battery),
            )
        ]

    def begin(self, time: float) -> None:
        self.pilot = Pilot(self._patrol())
        self.pose: Pose | None = None
        self.percentage: float | None = None

    def reconfigure(self, time: float) -> None:
        self.pilot.patrol = self._patrol()

    def _on_odometry(self, message: Any, time: float) -> None:
        self.pose = messages.pose(message.pose.pose.position, message.pose.pose.orientation)

    def _on_battery(self, message: Any, time: float) -> None:
        self.percentage = messages.finite(message.percentage, 'the percentage')

    def update(self, now: float) -> None:
        self.speeds, self.phase = self.settings.steady_command, ''
        if self.speeds or self.pose is None or self.percentage is None:
            return
        before = self.pilot.phase
        speed, turn = self.pilot.steer(self.pose, self.percentage)
        self.speeds, self.phase = (speed, 0.0, turn), self.pilot.phase
        if self.phase != before:
            self.host.inform(f'{self.phase} at {self.percentage:.0%}')

    def _patrol(self) -> Patrol:
        s = self.settings
        return Patrol(
            waypoints=tuple(zip(s.waypoints[::2], s.waypoints[1::2], strict=True)),
            docked=Pose.planar(*s.docked_pose),
            speed=s.speed,
            return_percentage=s.return_percentage,
            leave_percentage=s.leave_percentage,
        )
