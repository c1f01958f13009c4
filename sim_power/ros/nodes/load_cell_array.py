"""The `load_cell_array` node."""

from __future__ import annotations

from array import array
from collections.abc import Iterator

from geometry_msgs.msg import Point, PointStamped
from std_msgs.msg import Float64MultiArray

from sim_power.core.notices import Notice
from sim_power.core.silence import Wait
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
        self._had_contacts = False  # in any run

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

    def awaited(self) -> Iterator[Wait]:
        """Contacts are silent without a load, so their silence alone shows no fault."""
        yield from super().awaited()
        if not self.part.settings.contacts_topic:
            return
        wall, topic = self.process.wall_clock.polled, self.input.name
        if self._wired is None or self.input.is_connected:
            self._wired = wall
        self._had_contacts |= self.input.has_come
        if wall - self._wired > GRACE:
            fix = "bridge the contact sensor's topic to it"
            yield Wait(Notice('no_contacts', '', f'nothing publishes {topic}', fix))
        elif self._had_contacts and not self.input.has_come:
            text = f"{topic} has been silent since a world reset, which ends Gazebo's sensors"
            fix = 'start Gazebo again, or use a wrench_topic'
            yield Wait(
                Notice('contacts_after_reset', '', text, fix), wall - self.clock.reset > GRACE
            )
