"""Cleaning odometry, and what the consumers that need nothing else share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sim_power.core.geometry import Pose, Quaternion, Vector
from sim_power.core.inputs import Input
from sim_power.core.notices import Warn
from sim_power.core.odometry import TwistCheck, TwistReader, attitude_of, no_orientation
from sim_power.core.params.declaration import UNSET, param
from sim_power.devices.consumers.base import (
    BaseConsumer,
    ConsumerSettings,
    gravity_param,
    timeout_param,
)
from sim_power.devices.consumers.smoothing import Smoother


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
        self.require('mass', "the robot's mass in kg")


S = TypeVar('S', bound=OdometrySettings)


class OdometryConsumer(BaseConsumer[S]):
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
        if not (twist := self.twists.read(message, time, self.timeout)):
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
        if not (attitude := attitude_of(orientation)) and not self._has_warned:
            self._has_warned = True
            self.warn(no_orientation(self.settings.odometry_topic))
        return attitude or self.place.orientation
