"""The examples' pilot: patrol, go home when low, charge, back off and patrol again."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sim_power.core.geometry import Pose, wrap_angle

STAGING_DISTANCE = 0.6  # m in front of the dock, where the straight approach starts
APPROACH_SPEED = 0.2
TURN_RATE = 1.2
ARRIVED = 0.12
PARKED = 0.01
LOOK_AHEAD = 0.25


@dataclass(frozen=True)
class Patrol:
    waypoints: tuple[tuple[float, float], ...]
    docked: Pose
    speed: float
    return_percentage: float
    leave_percentage: float


class Pilot:
    def __init__(self, patrol: Patrol) -> None:
        self.patrol = patrol
        self.phase = 'patrolling'
        self._corner = 0

    def steer(self, pose: Pose, percentage: float) -> tuple[float, float]:
        """Return the forward speed and the turn rate."""
        patrol = self.patrol
        along, aside, _ = patrol.docked.inverse().shifted(pose.position).position
        if self.phase == 'patrolling':
            goal = patrol.waypoints[self._corner % len(patrol.waypoints)]
            if math.dist(pose.position[:2], goal) < ARRIVED:
                self._corner += 1
            if percentage < patrol.return_percentage:
                self.phase = 'returning'
            return _head_for(pose, goal, patrol.speed)
        if self.phase == 'returning':
            if math.hypot(along + STAGING_DISTANCE, aside) < ARRIVED:
                self.phase = 'docking'
            return _head_for(pose, self._on_approach(-STAGING_DISTANCE), patrol.speed)
        if self.phase == 'docking':
            if along > -PARKED:
                self.phase = 'charging'
            speed = min(APPROACH_SPEED, 0.02 + abs(along))
            return _head_for(pose, self._on_approach(along + LOOK_AHEAD), speed)
        if self.phase == 'charging':
            if percentage >= patrol.leave_percentage:
                self.phase = 'leaving'
            return 0.0, 0.0
        if along < -STAGING_DISTANCE:
            self.phase = 'patrolling'
        return -APPROACH_SPEED, 0.0

    def _on_approach(self, along: float) -> tuple[float, float]:
        return self.patrol.docked.shifted((along, 0.0, 0.0)).position[:2]


def _head_for(pose: Pose, goal: tuple[float, float], speed: float) -> tuple[float, float]:
    dx, dy = goal[0] - pose.position[0], goal[1] - pose.position[1]
    error = wrap_angle(math.atan2(dy, dx) - pose.yaw)
    turn = min(max(2.5 * error, -TURN_RATE), TURN_RATE)
    aligned = max(0.0, 1.0 - abs(error) / 0.6)
    return min(speed, 0.1 + math.hypot(dx, dy)) * aligned, turn
