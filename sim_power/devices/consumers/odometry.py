"""Cleaning odometry, and what the consumers that need nothing else share."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sim_power.core.geometry import Pose, Quaternion, Vector
from sim_power.core.inputs import Input
from sim_power.core.messages import BadMessage, vector
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import UNSET, SettingError, param
from sim_power.core.timing import ROUNDING
from sim_power.devices.consumers.base import (
    Consumer,
    ConsumerSettings,
    gravity_param,
    timeout_param,
)
from sim_power.devices.consumers.smoothing import Smoother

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


@dataclass(frozen=True)
class OdometrySettings(ConsumerSettings):
    odometry_topic: str = param('odom', 'The consumer reads Odometry from this topic.', topic=True)
    twist_frame: str = param(
        'child',
        "The odometry's linear velocity is in this frame: child for child_frame_id, as the "
        'message specifies, or parent for header.frame_id.',
        choices=('child', 'parent'),
        read_only=True,
    )
    mass: float = param(
        UNSET,
        'The robot has this mass, with its battery and without its payload. It is required.',
        unit='kg',
        above=0,
    )
    payload: float = param(
        0.0,
        'The robot carries this much more. Set it whenever a load is picked up or put down.',
        unit='kg',
        minimum=0,
    )
    gravity: float = gravity_param(above=0)
    input_timeout: float = timeout_param()

    def validate(self) -> None:
        if math.isnan(self.mass):
            raise SettingError('mass', "is required; write the robot's mass in kg")


S = TypeVar('S', bound=OdometrySettings)


class OdometryConsumer(Consumer[S]):
    """Follows some figures of the robot's motion in `smoothed`, one for each of `measure`.

    Speeds come from the twist alone, so a jump of the pose costs nothing.
    """

    figures: int
    _checks_pose = True
    place = Pose()
    _has_warned = False

    def __init__(self, settings: S, warn: Warn) -> None:
        super().__init__(settings, warn)
        self.smoothed = [Smoother() for _ in range(self.figures)]
        self.twists = TwistReader()
        self._check = TwistCheck(settings.odometry_topic, settings.twist_frame, warn)

    @abstractmethod
    def measure(self, linear: Vector, angular: Vector) -> Sequence[float]:
        """Return the figures to follow, from `self.place` and a twist in `twist_frame`."""

    def inputs(self) -> list[Input]:
        return [Input('nav_msgs/msg/Odometry', self.settings.odometry_topic, self.on_odometry)]

    def take_motion_as_true(self) -> None:
        self._checks_pose = False

    def hold(self) -> float:
        return self.settings.input_timeout

    def on_odometry(self, message: Any, time: float) -> bool:
        seconds = time - self.twists.heard
        if not (twist := self.twists.read(message, time, self.settings.input_timeout)):
            return False
        (linear, angular), pose = twist, message.pose.pose
        position = (pose.position.x, pose.position.y, pose.position.z)
        self.place = Pose(position, self._attitude(pose.orientation))
        if time >= self._check.due and self._checks_pose:
            self._check.look(self.place, linear, time)
        for smoother, value in zip(self.smoothed, self.measure(linear, angular), strict=True):
            if self.twists.is_fresh:
                smoother.restart(value)
            else:
                smoother.add(value, seconds)
        return True

    def _attitude(self, orientation: Any) -> Quaternion:
        """Return a unit quaternion. Without one the twist is still worth having."""
        x, y, z, w = orientation.x, orientation.y, orientation.z, orientation.w
        norm = math.hypot(x, y, z, w)
        if 1e-6 < norm < math.inf:
            return (x / norm, y / norm, z / norm, w / norm)
        if not self._has_warned:
            self._has_warned = True
            text = (
                'the orientation is all zeros or not finite, so the robot is taken to be level, or '
                'as it last was'
            )
            topic = self.settings.odometry_topic
            self.warn(Notice('no_orientation', topic, text, 'publish a unit quaternion'))
        return self.place.orientation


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
