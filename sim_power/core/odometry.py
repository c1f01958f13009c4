"""Cleaning and checking odometry, for the consumers and for the reader of bags."""

from __future__ import annotations

import math
from typing import Any

from sim_power.core.geometry import Pose, Quaternion, Vector
from sim_power.core.messages import BadMessage, vector
from sim_power.core.notices import Notice, Warn
from sim_power.core.timing import ROUNDING

# Gazebo's OdometryPublisher reports hundreds of rad/s for ten steps whenever the robot's
# quaternion changes sign, and as many m/s when it is teleported. Its first speed is that of a
# teleport from the origin.
SPIN_GLITCH = 20.0  # rad/s
SPEED_GLITCH = 3.0  # m/s
LONGEST_GLITCH = 0.2  # s
FASTEST = 1e3  # m/s or rad/s

INTERVAL = 0.5  # s between looks
SLOWEST = 0.1  # m/s of the pose, under which its drift could mislead
MISMATCH = 0.3  # share of the pose's speed
WITNESSES = 10  # looks in a row; a teleport or a sharp turn spoils only one or two


def attitude_of(orientation: Any) -> Quaternion | None:
    """Return a unit quaternion, if there is one. Without it the twist is still worth having."""
    x, y, z, w = orientation.x, orientation.y, orientation.z, orientation.w
    norm = math.hypot(x, y, z, w)
    return (x / norm, y / norm, z / norm, w / norm) if 1e-6 < norm < math.inf else None


def no_orientation(topic: str) -> Notice:
    text = (
        'the orientation is all zeros or not finite, so the robot is taken to be level, or as it '
        'last was'
    )
    return Notice('no_orientation', topic, text, 'publish a unit quaternion')


class TwistReader:
    """Cleans the speeds of odometry, for every consumer that follows their changes."""

    def __init__(self, largest_jump: float = SPEED_GLITCH, fastest: float = FASTEST) -> None:
        self._linear, self._angular = GlitchFilter(largest_jump), GlitchFilter(SPIN_GLITCH)
        self._fastest = fastest
        self._speed = 0.0  # linear and angular together
        self.heard = -math.inf
        self.is_fresh = True  # whether the last speeds do not follow from those before

    def read(self, message: Any, time: float, timeout: float) -> tuple[Vector, Vector] | None:
        """Return the linear and angular speeds to believe, or None if no time has passed."""
        twist = message.twist.twist
        linear, angular = vector(twist.linear, 'a speed'), vector(twist.angular, 'a speed')
        if time - self.heard < ROUNDING:
            return None
        if time - self.heard > timeout + ROUNDING:
            at = message.pose.pose.position
            may_be_leap = 0.0 < math.hypot(at.x, at.y, at.z) < math.hypot(*linear) * LONGEST_GLITCH
            self._linear.restart(from_rest=may_be_leap)
            self._angular.restart(from_rest=True)
        is_first = not (self._linear.has_believed and self._angular.has_believed)
        linear, angular = self._linear.believed(linear, time), self._angular.believed(angular, time)
        speed = math.hypot(*linear, *angular)
        if speed > self._fastest:
            raise BadMessage('a speed is beyond any robot; publish it in m/s and rad/s')
        # How the robot came to its speed is not known after a silence. A dead stop is a crash or
        # the end of a false speed, and returns no energy.
        self.is_fresh = is_first or self._speed - speed > SPEED_GLITCH
        self.heard, self._speed = time, speed
        return linear, angular


class GlitchFilter:
    """Believes a jump of more than `largest` only once it has lasted."""

    def __init__(self, largest: float) -> None:
        self._largest = largest
        self._believed: Vector | None = None
        self._since = math.inf
        self.has_believed = False

    def restart(self, from_rest: bool) -> None:
        self._believed = (0.0, 0.0, 0.0) if from_rest else None
        self._since, self.has_believed = math.inf, False

    def believed(self, value: Vector, time: float) -> Vector:
        if self._believed and math.dist(value, self._believed) > self._largest:
            self._since = min(self._since, time)
            if time - self._since < LONGEST_GLITCH:
                return self._believed
        self._believed, self._since, self.has_believed = value, math.inf, True
        return value


class TwistCheck:
    """Compares the pose's velocity with the twist, read in each frame. It warns once."""

    def __init__(self, topic: str, frame: str, warn: Warn) -> None:
        self._topic, self._frame, self._warn = topic, frame, warn
        self._other = 'parent' if frame == 'child' else 'child'
        self.due = -math.inf  # the time of the next look
        self._last: tuple[float, Vector, dict[str, Vector]] | None = None
        self._misses = self._other_fits = 0  # in a row
        self._credit = 0  # looks that fitted, less those that did not

    def look(self, place: Pose, linear: Vector, time: float) -> None:
        readings = {'child': place.rotate(linear), 'parent': linear}
        last, self._last, self.due = self._last, (time, place.position, readings), time + INTERVAL
        if not last:
            return
        then, position, earlier = last
        moved = [(b - a) / (time - then) for a, b in zip(position, place.position, strict=True)]
        speed = math.hypot(*moved)

        def fits(frame: str) -> bool:
            mean = [(a + b) / 2.0 for a, b in zip(earlier[frame], readings[frame], strict=True)]
            return math.dist(mean, moved) <= MISMATCH * speed

        is_moving, is_fit = speed > SLOWEST, fits(self._frame)
        if is_moving:
            self._credit += 1 if is_fit else -1
        if is_fit or not is_moving:
            self._misses = self._other_fits = 0
            return
        self._misses += 1
        self._other_fits += fits(self._other)
        if self._misses < WITNESSES:
            return
        if self._other_fits > self._misses / 2:
            text = f'the twist seems to be in the {self._other} frame, so the power may be wrong'
            fix = f'set twist_frame to {self._other}'
            self._warn(Notice('twist_in_other_frame', self._topic, text, fix))
            self.due = math.inf
        elif self._credit < 0:  # where it has mostly fitted, this is a passing drift
            text = 'the pose does not move as its twist says, and the power follows the twist'
            fix = 'use odometry from one publisher that fills in both'
            self._warn(Notice('pose_contradicts_twist', self._topic, text, fix))
            self.due = math.inf
