"""The load-cell array as a part: from a wrench or from contacts to the load on its cells."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from sim_power.core import messages
from sim_power.core.geometry import Pose, Vector
from sim_power.core.inputs import PartInput
from sim_power.core.noise import draws_at
from sim_power.core.notices import Notice
from sim_power.core.parts import Host, Part
from sim_power.core.timing import SECOND
from sim_power.load_cells.settings import LoadCellSettings
from sim_power.load_cells.statics import ZERO, LoadCellArray, Wrench, contact_wrench

POSES = ('geometry_msgs/msg/Pose', 'geometry_msgs/msg/PoseStamped', 'nav_msgs/msg/Odometry')
PATIENCE = SECOND // 10  # of wall time, for an input that may only be late
# A pull of this many newtons for this many seconds suggests a wrong sign.
PULL, PULL_DURATION = 1.0, 1.0
NOISE_FLOOR = 5.0  # standard deviations of the cells' sum; a lighter load has no centre


class LoadCellPart(Part[LoadCellSettings]):
    wrench = Wrench()  # what the cells carry

    def __init__(self, settings: LoadCellSettings, host: Host) -> None:
        super().__init__(settings, host)
        self.link: Pose | None = None
        self._notices = settings.notices()  # those of the start have been printed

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
        self._pressed = time  # when the wrench last did not pull; for ever once its sign is shown
        self.reconfigure(time)

    def reconfigure(self, time: float) -> None:
        self.cells = LoadCellArray(self.settings.cells)
        known, self._notices = self._notices, self.settings.notices()
        for notice in self._notices:
            if notice not in known:
                self.host.warn(notice)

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
        if pull < -PULL:
            self._pressed = math.inf
        elif pull < PULL:
            self._pressed = max(self._pressed, now)
        elif s.compression_only and now - self._pressed > PULL_DURATION:
            topic = self.host.resolve(s.contacts_topic or s.wrench_topic)
            text = f'the wrench pulls with {pull:.1f} N and never pressed, so the cells read zero'
            fix = 'change invert_wrench or tare_force, or remove compression_only'
            self.host.warn(Notice('wrench_pulls', topic, text, fix))

    def forces(self, now: float) -> list[float]:
        """Return the readings. Noise is not cut off at zero, or an empty plate would weigh."""
        s = self.settings
        forces = self.cells.forces(self.wrench, s.compression_only)
        if not s.noise:
            return forces
        draws = draws_at(s.fault_seed, self.host.full_name, now, s.period)
        return [force + draws.gauss(0.0, s.noise) for force in forces]

    def center_of_pressure(self, forces: Sequence[float]) -> Vector:
        """Return where the readings place the load, or zeros if it is lost in their noise."""
        s, load = self.settings, self.wrench.force[2]
        carried = max(load, 0.0) if s.compression_only else abs(load)
        if carried < NOISE_FLOOR * s.noise * math.sqrt(len(forces)):
            return ZERO
        return self.cells.center_of_pressure(forces)

    def _wrench(self, now: float) -> Wrench:
        s = self.settings
        if now - self._heard > s.timeout and self.host.is_overdue(self._heard_wall, PATIENCE):
            return Wrench()
        if self.sensed:
            return s.net_wrench(*self.sensed)
        link = self.link if s.link_pose_topic else s.fixed_link
        return contact_wrench(link, self.contacts) if link else Wrench()
