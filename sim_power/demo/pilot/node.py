"""The `pilot` node, which drives the examples' robots."""

from __future__ import annotations

from geometry_msgs.msg import Twist, Vector3
from std_msgs.msg import Float64, String

from sim_power.demo.pilot.part import PilotPart
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher


class PilotNode(PowerNode[PilotPart]):
    def wire(self) -> None:
        s = self.part.settings
        self.cmd_vel = Publisher(self, Twist, s.cmd_vel_topic, essential=True)
        self.tool = Publisher(self, Float64, s.tool_topic, essential=True) if s.tool_topic else None
        self.phase = Publisher(self, String, '~/phase')

    def publish(self, now: float) -> None:
        part = self.part
        if part.speeds:
            speed, climb, turn = part.speeds
            self.cmd_vel.send(Twist(linear=Vector3(x=speed, z=climb), angular=Vector3(z=turn)))
        if part.phase:
            self.phase.send_data(part.phase)
            if self.tool:
                self.tool.send_data(part.tool_command)
