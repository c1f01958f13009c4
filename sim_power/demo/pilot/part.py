"""The examples' pilot: patrol, go home when low, charge, back off and patrol again."""

from __future__ import annotations

import math
from typing import Any

from sim_power.core import messages
from sim_power.core.geometry import Pose, wrap_angle
from sim_power.core.inputs import PartInput
from sim_power.core.parts import Part
from sim_power.demo.pilot.settings import PilotSettings

STAGING_DISTANCE = 0.6  # m in front of the dock, where the straight approach starts
APPROACH_SPEED = 0.2
TURN_RATE = 1.2
ARRIVED = 0.12
PARKED = 0.01
LOOK_AHEAD = 0.25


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
        self.pilot = Pilot(self.settings)
        self.pose: Pose | None = None
        self.percentage: float | None = None

    def reconfigure(self, time: float) -> None:
        self.pilot.settings = self.settings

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


class Pilot:
    def __init__(self, settings: PilotSettings) -> None:
        self.settings = settings
        self.phase = 'patrolling'
        self._corner = 0

    def steer(self, pose: Pose, percentage: float) -> tuple[float, float]:
        """Return the forward speed and the turn rate."""
        s = self.settings
        along, aside, _ = Pose.planar(*s.docked_pose).inverse().shifted(pose.position).position
        if self.phase == 'patrolling':
            index = 2 * self._corner % len(s.waypoints)
            goal = s.waypoints[index], s.waypoints[index + 1]
            if math.dist(pose.position[:2], goal) < ARRIVED:
                self._corner += 1
            if percentage < s.return_percentage:
                self.phase = 'returning'
            return _head_for(pose, goal, s.speed)
        if self.phase == 'returning':
            if math.hypot(along + STAGING_DISTANCE, aside) < ARRIVED:
                self.phase = 'docking'
            return _head_for(pose, self._on_approach(-STAGING_DISTANCE), s.speed)
        if self.phase == 'docking':
            if along > -PARKED:
                self.phase = 'charging'
            speed = min(APPROACH_SPEED, 0.02 + abs(along))
            return _head_for(pose, self._on_approach(along + LOOK_AHEAD), speed)
        if self.phase == 'charging':
            if percentage >= s.leave_percentage:
                self.phase = 'leaving'
            return 0.0, 0.0
        if along < -STAGING_DISTANCE:
            self.phase = 'patrolling'
        return -APPROACH_SPEED, 0.0

    def _on_approach(self, along: float) -> tuple[float, float]:
        return Pose.planar(*self.settings.docked_pose).shifted((along, 0.0, 0.0)).position[:2]


def _head_for(pose: Pose, goal: tuple[float, float], speed: float) -> tuple[float, float]:
    dx, dy = goal[0] - pose.position[0], goal[1] - pose.position[1]
    error = wrap_angle(math.atan2(dy, dx) - pose.yaw)
    turn = min(max(2.5 * error, -TURN_RATE), TURN_RATE)
    aligned = max(0.0, 1.0 - abs(error) / 0.6)
    return min(speed, 0.1 + math.hypot(dx, dy)) * aligned, turn
