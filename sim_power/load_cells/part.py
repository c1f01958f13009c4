"""The load-cell array as a part: from a wrench or from contacts to the load on its cells."""

from __future__ import annotations

import math
from typing import Any

from sim_power import messages
from sim_power.geometry import Pose, Vector
from sim_power.inputs import PartInput
from sim_power.load_cells.settings import LoadCellSettings
from sim_power.load_cells.statics import LoadCellArray, Wrench, contact_wrench
from sim_power.parts import Host, Part
from sim_power.timing import SECOND

POSES = ('geometry_msgs/msg/Pose', 'geometry_msgs/msg/PoseStamped', 'nav_msgs/msg/Odometry')
PATIENCE = SECOND // 10  # of wall time, for an input that may only be late
# A pull of this many newtons for this many seconds suggests a wrong sign.
PULL, PULL_DURATION = 1.0, 1.0


class LoadCellPart(Part[LoadCellSettings]):
    wrench = Wrench()  # what the cells carry

    def __init__(self, settings: LoadCellSettings, host: Host) -> None:
        super().__init__(settings, host)
        self.link: Pose | None = None
        self._cautions = settings.cautions()  # those of the start have been printed

    @property
    def period(self) -> float:
        return self.settings.period

    def inputs(self) -> list[PartInput]:
        """Only the latest is read, as Gazebo sends contacts at every step."""
        s = self.settings
        if not s.contacts_topic:
            wrench = 'geometry_msgs/msg/WrenchStamped'
            return [
                PartInput(wrench, s.wrench_topic, self._on_wrench, latest_only=True, steady=True)
            ]
        contacts = 'ros_gz_interfaces/msg/Contacts'
        inputs = [
            PartInput(
                contacts, s.contacts_topic, self._on_contacts, required=False, latest_only=True
            )
        ]
        if topic := s.link_pose_topic:
            inputs.append(PartInput(POSES, topic, self._on_pose, latest_only=True, lasting=True))
        return inputs

    def begin(self, time: float) -> None:
        self.sensed: tuple[Vector, Vector] | None = None  # force and torque
        self.contacts: list[tuple[Vector, Vector]] = []  # positions and forces
        self.sensor_frame = ''
        self._heard, self._heard_wall = -math.inf, 0
        self._pressed = time  # when the wrench last did not pull
        self.reconfigure(time)

    def reconfigure(self, time: float) -> None:
        self.cells = LoadCellArray(self.settings.cells)
        known, self._cautions = self._cautions, self.settings.cautions()
        for caution in self._cautions:
            if caution not in known:
                self.host.warn(caution)

    def _on_wrench(self, message: Any, time: float) -> None:
        force = messages.vector(message.wrench.force, 'the force')
        self.sensed = (force, messages.vector(message.wrench.torque, 'the torque'))
        self.sensor_frame = message.header.frame_id
        self._heard, self._heard_wall = time, self.host.wall

    def _on_contacts(self, message: Any, time: float) -> None:
        if any(len(pair.wrenches) != len(pair.positions) for pair in message.contacts):
            raise messages.BadMessage(
                'its contact points do not each have a force; use a physics engine that reports '
                'them, such as DART, or a wrench_topic'
            )
        self.contacts = [
            (
                messages.vector(position, 'a position'),
                messages.vector(wrench.body_1_wrench.force, 'a force'),
            )
            for pair in message.contacts
            for position, wrench in zip(pair.positions, pair.wrenches, strict=True)
        ]
        self._heard, self._heard_wall = time, self.host.wall

    def _on_pose(self, message: Any, time: float) -> None:
        while hasattr(message, 'pose'):
            message = message.pose
        self.link = messages.pose(message.position, message.orientation)

    def update(self, now: float) -> None:
        s = self.settings
        self.wrench = self._wrench(now)
        pull = -self.wrench.force[2]
        if pull < PULL:
            self._pressed = now
        elif s.compression_only and now - self._pressed > PULL_DURATION:
            topic = self.host.resolve(s.contacts_topic or s.wrench_topic)
            self.host.warn(
                f'the wrench on {topic} pulls with {pull:.1f} N, so the cells read zero; '
                'if it should press, change invert_wrench or tare_force'
            )

    def forces(self) -> list[float]:
        return self.cells.forces(self.wrench, self.settings.compression_only)

    def _wrench(self, now: float) -> Wrench:
        s = self.settings
        if now - self._heard > s.timeout and self.host.is_overdue(self._heard_wall, PATIENCE):
            return Wrench()
        if self.sensed:
            return s.net_wrench(*self.sensed)
        link = self.link if s.link_pose_topic else s.fixed_link
        return contact_wrench(link, self.contacts) if link else Wrench()
