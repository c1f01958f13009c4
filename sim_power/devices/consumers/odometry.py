"""What the consumers that need only odometry share: their parameters, and reading the topic."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sim_power.core.geometry import Pose, Quaternion, Vector
from sim_power.core.inputs import Input
from sim_power.core.messages import BadMessage, vector
from sim_power.core.params.declaration import UNSET, SettingError, param
from sim_power.core.timing import ROUNDING
from sim_power.devices.consumers.base import Consumer, ConsumerSettings, timeout_param
from sim_power.devices.consumers.glitches import (
    SPEED_GLITCH,
    SPIN_GLITCH,
    GlitchFilter,
    may_be_leap_from_origin,
)
from sim_power.devices.consumers.mechanics import GRAVITY
from sim_power.devices.consumers.smoothing import Smoother
from sim_power.devices.consumers.twist_check import TwistCheck

FASTEST = 1e3  # m/s or rad/s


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
    gravity: float = param(
        GRAVITY,
        'Set this to the gravitational acceleration of the simulated world.',
        unit='m/s²',
        above=0,
    )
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
    checks_pose = True  # false where the pose was made from the twist
    heard = -math.inf
    place = Pose()
    _speed = 0.0  # linear and angular together
    _has_warned = False

    def __init__(self, settings: S, warn: Callable[[str], None]) -> None:
        super().__init__(settings, warn)
        self.smoothed = [Smoother() for _ in range(self.figures)]
        self._linear, self._angular = GlitchFilter(SPEED_GLITCH), GlitchFilter(SPIN_GLITCH)
        self._check = TwistCheck(settings.odometry_topic, settings.twist_frame, warn)

    @abstractmethod
    def measure(self, linear: Vector, angular: Vector) -> Sequence[float]:
        """Return the figures to follow, from `self.place` and a twist in `twist_frame`."""

    def inputs(self) -> list[Input]:
        return [Input('nav_msgs/msg/Odometry', self.settings.odometry_topic, self.on_odometry)]

    def hold(self) -> float:
        return self.settings.input_timeout

    def on_odometry(self, message: Any, time: float) -> bool:
        twist, pose = message.twist.twist, message.pose.pose
        linear, angular = vector(twist.linear, 'a speed'), vector(twist.angular, 'a speed')
        position = (pose.position.x, pose.position.y, pose.position.z)
        seconds = time - self.heard
        if seconds < ROUNDING:
            return False
        if seconds > self.settings.input_timeout + ROUNDING:
            self._linear.restart(from_rest=may_be_leap_from_origin(position, linear))
            self._angular.restart(from_rest=True)
        is_first = not (self._linear.has_believed and self._angular.has_believed)
        linear, angular = self._linear.believed(linear, time), self._angular.believed(angular, time)
        speed = math.hypot(*linear, *angular)
        if speed > FASTEST:
            raise BadMessage('a speed is beyond any robot; publish it in m/s and rad/s')
        # How the robot came to its speed is not known after a silence. A dead stop is a crash or
        # the end of a false speed, and returns no energy.
        is_fresh = is_first or self._speed - speed > SPEED_GLITCH
        self.heard, self._speed = time, speed
        self.place = Pose(position, self._attitude(pose.orientation))
        if time >= self._check.due and self.checks_pose:
            self._check.look(self.place, linear, time)
        for smoother, value in zip(self.smoothed, self.measure(linear, angular), strict=True):
            if is_fresh:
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
            self.warn(
                f'the orientation on {self.settings.odometry_topic} is all zeros or not finite, so '
                'the robot is taken to be level, or as it last was; publish a unit quaternion'
            )
        return self.place.orientation
