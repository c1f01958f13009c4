"""The node that runs any consumer."""

from __future__ import annotations

import secrets

from std_msgs.msg import Float64, Float64MultiArray

from sim_power.bus.logbook import Lack
from sim_power.bus.meter import Reading
from sim_power.consumers.part import ConsumerPart
from sim_power.ros import conversions
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher


class ConsumerNode(PowerNode[ConsumerPart]):
    def wire(self) -> None:
        loads = self.part.settings.bus_topic('loads')
        self.loads = Publisher(self, Float64MultiArray, loads, direct=True)
        self.power_load = Publisher(self, Float64, '~/power_load')

    def begin(self, time: float) -> None:
        super().begin(time)
        self._meter_id = float(secrets.randbits(48))

    def lacks(self) -> list[Lack]:
        if not self.part.settings.enabled:
            return []
        lacking = (each for each in self.inputs if each.is_lacking)
        return [Lack(self.full_name, each.name, each.has_come) for each in lacking]

    def publish(self, now: float) -> None:
        metered = self.part.metered
        watts, joules = float(metered.watts(now)), metered.joules(now)
        reading = Reading(self.full_name, now, watts, joules, self._meter_id, metered.meter.started)
        self.loads.send_stand_in(reading, conversions.reading_message)
        if self.part.settings.publish_ros_topic:
            self.power_load.send_data(watts)
