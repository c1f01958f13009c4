"""The `load_cell_array` node."""

from __future__ import annotations

from array import array

from geometry_msgs.msg import Point, PointStamped
from std_msgs.msg import Float64MultiArray

from sim_power.core.notices import Notice
from sim_power.core.timing import SECOND
from sim_power.load_cells.part import LoadCellPart
from sim_power.ros import conversions
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher

GRACE = 5 * SECOND  # of wall time, as a publisher needs a moment to be discovered


class LoadCellArrayNode(PowerNode[LoadCellPart]):
    def wire(self) -> None:
        self.forces = Publisher(self, Float64MultiArray, '~/forces', direct=True, essential=True)
        self.center = Publisher(self, PointStamped, '~/center_of_pressure')
        self.input = self.inputs[0]
        self._wired: int | None = None  # when the contacts last had a publisher

    def begin(self, time: float) -> None:
        super().begin(time)
        if self.part.settings.contacts_topic and self.clock.epoch > 1:
            text = "the clock jumped back, and a world reset ends Gazebo's contact sensors"
            fix = f'if {self.input.name} stays silent, start Gazebo again, or use a wrench_topic'
            self.warn(Notice('contacts_after_reset', '', text, fix))

    def publish(self, now: float) -> None:
        if not (self.forces.is_wanted or self.center.is_wanted):
            return
        part, forces = self.part, self.part.forces(now)
        layout = conversions.layout(','.join(part.settings.load_cell_names), len(forces))
        self.forces.send(Float64MultiArray(layout=layout, data=array('d', forces)))
        if self.center.is_wanted:
            x, y, z = part.center_of_pressure(forces)
            header = conversions.header(now, part.settings.frame_id or part.sensor_frame)
            self.center.send(PointStamped(header=header, point=Point(x=x, y=y, z=z)))

    def check_graph(self) -> None:
        """Contacts are silent without a load, so only a missing publisher shows a fault."""
        if not self.part.settings.contacts_topic:
            return
        wall, reader = self.process.wall_clock.polled, self.input.reader
        if self._wired is None or (reader and reader.publisher_count()):
            self._wired = wall
        elif wall - self._wired > GRACE:
            text = f'nothing publishes {self.input.name}'
            self.warn(Notice('no_contacts', '', text, "bridge the contact sensor's topic to it"))
