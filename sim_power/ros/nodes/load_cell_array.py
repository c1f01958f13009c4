"""The `load_cell_array` node."""

from __future__ import annotations

import math
from array import array
from typing import Any

from geometry_msgs.msg import Point, PointStamped
from std_msgs.msg import Float64MultiArray, MultiArrayDimension, MultiArrayLayout

from sim_power import messages
from sim_power.geometry import Pose, Vector
from sim_power.load_cells.settings import LoadCellSettings
from sim_power.load_cells.statics import LoadCellArray, Wrench, contact_wrench
from sim_power.ros import conversions
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher

POSES = ('geometry_msgs/msg/Pose', 'geometry_msgs/msg/PoseStamped', 'nav_msgs/msg/Odometry')
# Nanoseconds of wall time. In a fast simulation an input grows old while it is on its way, and at
# the start its publisher needs a moment to be discovered.
PATIENCE = 100_000_000
GRACE = 5_000_000_000
# A pull of this many newtons for this many seconds suggests a wrong sign.
PULL, PULL_DURATION = 1.0, 1.0


class LoadCellArrayNode(PowerNode[LoadCellSettings]):
    def wire(self) -> None:
        s = self.settings
        self.forces = Publisher(self, Float64MultiArray, '~/forces', direct=True)
        self.center = Publisher(self, PointStamped, '~/center_of_pressure')
        self.link: Pose | None = None
        self._cautions = s.cautions()  # those of the start have been printed
        self._wired: int | None = None  # when the contacts last had a publisher
        # Only the latest input is read, as Gazebo sends contacts at every step.
        if not s.contacts_topic:
            wrench = 'geometry_msgs/msg/WrenchStamped'
            self.input = self.listen(
                wrench, s.wrench_topic, self.on_wrench, depth=1, expect='always'
            )
            return
        contacts = 'ros_gz_interfaces/msg/Contacts'
        self.input = self.listen(contacts, s.contacts_topic, self.on_contacts, depth=1)
        if s.link_pose_topic:
            self.listen(
                POSES, s.link_pose_topic, self.on_pose, depth=1, expect='once', lasting=True
            )

    @property
    def period(self) -> float:
        return self.settings.period

    def begin(self, time: float) -> None:
        self.sensed: tuple[Vector, Vector] | None = None  # force and torque
        self.contacts: list[tuple[Vector, Vector]] = []  # positions and forces
        self.sensor_frame = ''
        self.heard = -math.inf
        self._pressed = time  # when the wrench last did not pull
        self.reconfigure(time)
        if self.settings.contacts_topic and self.timeline.epoch > 1:
            self.warn(
                "the clock jumped back, and a world reset ends Gazebo's contact sensors; if "
                f'{self.input.name} stays silent, start Gazebo again, or use a wrench_topic'
            )

    def reconfigure(self, time: float) -> None:
        s = self.settings
        self.cells = LoadCellArray(s.cells)
        count = len(s.load_cell_names)
        names = MultiArrayDimension(label=','.join(s.load_cell_names), size=count, stride=count)
        self.layout = MultiArrayLayout(dim=[names])
        known, self._cautions = self._cautions, s.cautions()
        for caution in self._cautions:
            if caution not in known:
                self.warn(caution)

    def on_wrench(self, message: Any, time: float) -> None:
        force = messages.vector(message.wrench.force, 'the force')
        self.sensed = (force, messages.vector(message.wrench.torque, 'the torque'))
        self.heard, self.sensor_frame = time, message.header.frame_id

    def on_contacts(self, message: Any, time: float) -> None:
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
        self.heard = time

    def on_pose(self, message: Any, time: float) -> None:
        while hasattr(message, 'pose'):
            message = message.pose
        self.link = messages.pose(message.position, message.orientation)

    def update(self, now: float) -> None:
        s, wrench = self.settings, self._wrench(now)
        if wrench.force[2] > -PULL:
            self._pressed = now
        elif s.compression_only and now - self._pressed > PULL_DURATION:
            self.warn(
                f'the wrench on {self.input.name} pulls with {-wrench.force[2]:.1f} N, so the '
                'cells read zero; if it should press, change invert_wrench or tare_force'
            )
        if not (self.forces.is_wanted or self.center.is_wanted):
            return
        forces = self.cells.forces(wrench, s.compression_only)
        self.forces.send(Float64MultiArray(layout=self.layout, data=array('d', forces)))
        if self.center.is_wanted:
            x, y, z = self.cells.center_of_pressure(forces)
            header = conversions.header(now, s.frame_id or self.sensor_frame)
            self.center.send(PointStamped(header=header, point=Point(x=x, y=y, z=z)))

    def _wrench(self, now: float) -> Wrench:
        s = self.settings
        is_quiet = self.timeline.polled - self.input.heard_wall > PATIENCE
        if is_quiet and now - self.heard > s.timeout:
            return Wrench()
        if self.sensed:
            return s.net_wrench(*self.sensed)
        link = self.link if s.link_pose_topic else s.fixed_link
        return contact_wrench(link, self.contacts) if link else Wrench()

    def survey(self) -> None:
        """Contacts are silent without a load, so only a missing publisher shows a fault."""
        if not self.settings.contacts_topic:
            return
        wall, reader = self.runtime.wall.polled, self.input.reader
        if self._wired is None or (reader and reader.publisher_count()):
            self._wired = wall
        elif wall - self._wired > GRACE:
            self.warn(
                f"nothing publishes {self.input.name}; bridge the contact sensor's topic to it"
            )
