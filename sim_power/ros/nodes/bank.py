"""The `battery_bank` node, and those of its packs, which always share its process."""

from __future__ import annotations

from collections.abc import Collection

from sensor_msgs.msg import BatteryState

from sim_power.battery.cutoffs import TRIPS
from sim_power.battery.gauge import gauge
from sim_power.battery.settings import BatterySettings
from sim_power.core.params.declaration import Settings
from sim_power.ros import conversions
from sim_power.ros.nodes.battery import BatteryNode
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher
from sim_power.system.bus import PowerBus
from sim_power.system.part import PackPart
from sim_power.system.summary import tripped


class PackNode(PowerNode[PackPart]):
    bank: BankNode

    def wire(self) -> None:
        self.state = Publisher(self, BatteryState, self.part.settings.state_topic)
        for node in self.process.nodes:
            if isinstance(node, BankNode):
                node.offer(self)

    def adopt(self, settings: Settings, names: Collection[str], time: float) -> None:
        """Go by the bank's clock, as use_sim_time may have been set on only one of the two."""
        assert isinstance(settings, BatterySettings)
        self.part.adopt(settings, names)
        self.ros.announce(self, names)
        if self.bank.has_begun:
            self.part.reconfigure(self.bank.clock.now)

    def report(self, bus: PowerBus, period: float) -> None:
        s, pack = self.part.settings, bus.battery.packs[self.config.name]
        if s.reporting and self.state.is_wanted:
            percentage = gauge(pack, s, self.full_name, bus.time, period)
            self.state.post(conversions.battery_state(pack, s, percentage, bus.time))


class BankNode(BatteryNode):
    def wire(self) -> None:
        super().wire()
        self._packs: list[PackNode] = []
        for node in self.process.nodes:
            if isinstance(node, PackNode):
                self.offer(node)

    def offer(self, pack: PackNode) -> None:
        """Take a pack on, if it is one of its own."""
        if pack.namespace == self.namespace and pack.config.name in self.config.settings.batteries:
            pack.bank, pack.part.bank = self, self.part
            self._packs.append(pack)
            self.pack_topics[pack.config.name] = pack.state.name

    def begin(self, time: float) -> None:
        super().begin(time)
        self._cutoffs: dict[str, str | None] = {}
        for pack in self._packs:  # a set_percentage may have waited for the clock
            pack.part.reconfigure(time)

    def publish(self, now: float) -> None:
        super().publish(now)
        for pack in self._packs:
            pack.report(self.part.bus, self.part.period)
        for name, each in self.part.bus.battery.packs.items():
            if each.cutoff in TRIPS and each.cutoff != self._cutoffs.get(name):
                self.warn(tripped(name, each.cutoff, f'at {each.percentage:.1%}'))
            self._cutoffs[name] = each.cutoff
