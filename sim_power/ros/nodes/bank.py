"""The `battery_bank` node, and those of its packs, which always share its process."""

from __future__ import annotations

from collections.abc import Iterable

from sensor_msgs.msg import BatteryState

from sim_power.bus.bank.parts import BankPart, PackPart
from sim_power.bus.bus import Bus
from sim_power.bus.gauge import gauge
from sim_power.params.declaration import Settings
from sim_power.ros import conversions
from sim_power.ros.nodes.battery import BatteryNode
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher


class PackNode(PowerNode[PackPart]):
    def wire(self) -> None:
        self.state = Publisher(self, BatteryState, self.part.settings.state_topic)
        for node in self.process.nodes:
            if isinstance(node, BankNode):
                node.offer(self)

    def adopt(self, settings: Settings, names: Iterable[str], time: float) -> None:
        super().adopt(settings, names, time)
        self.part.hand_over()  # also before the clock has started

    def report(self, bus: Bus, period: float) -> None:
        s, pack = self.part.settings, bus.battery.packs[self.config.name]
        if s.reporting and self.state.is_wanted:
            percentage = gauge(pack, s, self.full_name, bus.time, period)
            self.state.post(conversions.battery_state(pack, s, percentage, bus.time))


class BankNode(BatteryNode):
    part: BankPart

    def wire(self) -> None:
        super().wire()
        self._packs: list[PackNode] = []
        for node in self.process.nodes:
            if isinstance(node, PackNode):
                self.offer(node)

    def offer(self, pack: PackNode) -> None:
        """Take a pack on, if it is one of its own."""
        if pack.namespace == self.namespace and pack.config.name in self.part.settings.batteries:
            pack.part.bank = self.part
            self._packs.append(pack)
            self.pack_topics[pack.config.name] = pack.state.name

    def publish(self, now: float) -> None:
        super().publish(now)
        for pack in self._packs:
            pack.report(self.part.bus, self.part.period)
