"""Where a robot's charging port is, from TF or from odometry."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from sim_power import messages
from sim_power.docking.settings import DockSettings
from sim_power.docking.transforms import Sighting, Transforms
from sim_power.inputs import PartInput
from sim_power.parts import Host, Listener


class Missing(Exception):
    """An input that docking needs is not there. The text names it, and says what to do."""


class Port(Listener, ABC):
    source: str  # what tells its pose, in words

    @abstractmethod
    def locate(self, settings: DockSettings) -> Sighting:
        """Return the port's pose in the docks' frame, or raise Missing."""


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

    def locate(self, settings: DockSettings) -> Sighting:
        if self._base is None:
            raise Missing(f'no odometry on {self.source}; publish it, or set odometry_topic')
        return Sighting(self._base.pose.shifted(settings.port_offset), self._base.time)


class TfPort(Port):
    def __init__(self, settings: DockSettings, host: Host) -> None:
        self._world = settings.world_frame.lstrip('/')
        self._frame = settings.charging_port_frame.lstrip('/')
        self._topic = host.resolve(settings.tf_topic)
        key = (Transforms, self._topic)
        self._transforms = host.shared(key, lambda: Transforms(settings.tf_topic))
        self.source = f'the transform from {self._world} to {self._frame}'

    def locate(self, settings: DockSettings) -> Sighting:
        if found := self._transforms.locate(self._frame, self._world):
            return found
        raise Missing(
            f'no transform from {self._world} to {self._frame} on {self._topic}; '
            'publish it, or set world_frame and charging_port_frame'
        )
