"""Where a robot's charging port is, from TF or from odometry."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from sim_power.core import messages
from sim_power.core.geometry import Pose
from sim_power.core.inputs import PartInput
from sim_power.core.parts import Host, Listener
from sim_power.docking.settings import DockSettings
from sim_power.docking.transforms import TIMELESS, Sighting, Transforms


class Missing(Exception):
    """An input that docking needs is not there. The text names it, and says what to do."""


class Port(Listener, ABC):
    source: str  # what tells its pose, in words
    world = ''  # the name of the docks' frame
    true_pose: Pose | None = None  # of the robot's base, where a program gives it directly

    @abstractmethod
    def locate(self, settings: DockSettings) -> Sighting:
        """Return the port's pose in the docks' frame, or raise Missing."""

    @abstractmethod
    def locate_base(self, settings: DockSettings) -> Sighting:
        """Return the pose of the robot's base in the docks' frame, or raise Missing."""


class OdometryPort(Port):
    def __init__(self, settings: DockSettings, host: Host) -> None:
        self._topic = settings.odometry_topic
        self.source = host.resolve(self._topic)

    def inputs(self) -> list[PartInput]:
        return [
            PartInput(
                'nav_msgs/msg/Odometry',
                self._topic,
                self._on_odometry,
                latest_only=True,
                common_fields=True,
                reports_silence=True,
            )
        ]

    def begin(self, time: float) -> None:
        self._base: Sighting | None = None

    def _on_odometry(self, message: Any, time: float) -> None:
        pose = message.pose.pose
        self._base = Sighting(messages.pose(pose.position, pose.orientation), time)
        self.world = getattr(getattr(message, 'header', None), 'frame_id', '')

    def locate(self, settings: DockSettings) -> Sighting:
        base = self.locate_base(settings)
        return Sighting(base.pose.shifted(settings.port_offset), base.time)

    def locate_base(self, settings: DockSettings) -> Sighting:
        if self.true_pose:
            return Sighting(self.true_pose, TIMELESS)
        if self._base is None:
            raise Missing(f'no odometry on {self.source}; publish it, or set odometry_topic')
        return self._base


class TfPort(Port):
    def __init__(self, settings: DockSettings, host: Host) -> None:
        self.world = settings.world_frame.lstrip('/')
        self._frame = settings.charging_port_frame.lstrip('/')
        self._topic = host.resolve(settings.tf_topic)
        key = (Transforms, self._topic)
        self._transforms = host.shared(key, lambda: Transforms(settings.tf_topic))
        self.source = f'the transform from {self.world} to {self._frame}'

    def locate(self, settings: DockSettings) -> Sighting:
        if not self.true_pose:
            return self._locate(self._frame, 'charging_port_frame')
        on_robot = self._transforms.locate(self._frame, settings.base_frame.lstrip('/'))
        port = on_robot.pose if on_robot else Pose(settings.port_offset)
        return Sighting(self.true_pose.compose(port), TIMELESS)

    def locate_base(self, settings: DockSettings) -> Sighting:
        if self.true_pose:
            return Sighting(self.true_pose, TIMELESS)
        return self._locate(settings.base_frame.lstrip('/'), 'base_frame')

    def _locate(self, frame: str, parameter: str) -> Sighting:
        if found := self._transforms.locate(frame, self.world):
            return found
        raise Missing(
            f'no transform from {self.world} to {frame} on {self._topic}; '
            f'publish it, or set world_frame and {parameter}'
        )
