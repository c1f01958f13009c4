"""The `path_estimator` node."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from std_msgs.msg import Bool, Float64

from sim_power.config.kinds import PACK
from sim_power.core.params.events import changed_values, events_input
from sim_power.core.silence import Wait
from sim_power.planning.estimator import EstimatorPart
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher
from sim_power.ros.runtime.remote_settings import RemoteSettings
from sim_power.ros.runtime.subscription import subscribe


class PathEstimatorNode(PowerNode[EstimatorPart]):
    def wire(self) -> None:
        battery = self.config.peers[0]
        self._packs = [peer for peer in self.config.peers if peer.kind is PACK]
        topics = {pack.name: pack.resolve(pack.settings.state_topic) for pack in self._packs}
        self.part.join(battery.settings, battery.resolve, topics)
        self.inputs += subscribe(self, self.part.inputs()[len(self.inputs) :])
        self._settings = {peer.full_name: peer.settings for peer in self.config.peers}
        self._local: list[PowerNode[Any]] | None = None
        self._remote: dict[str, RemoteSettings] = {}
        self.energy = Publisher(self, Float64, '~/energy_wh', latched=True, essential=True)
        self.arrival = Publisher(
            self, Float64, '~/arrival_percentage', latched=True, essential=True
        )
        self.reachable = Publisher(self, Bool, '~/reachable', latched=True, essential=True)

    def check_graph(self) -> None:
        """Once all nodes are there, find its peers: in this process, or else in others."""
        if self._local is None:
            self._local = [node for node in self.process.nodes if node.full_name in self._settings]
            if not self._local:
                self.inputs += subscribe(self, [events_input(self._on_event)])
                self._remote = {p.full_name: RemoteSettings(self, p) for p in self.config.peers}

    def awaited(self) -> Iterator[Wait]:
        # It gives no figure until it has heard the battery, so a short wait spoils none.
        yield from (wait for wait in super().awaited() if wait.is_overdue)
        for remote in self._remote.values():
            yield from remote.waits()

    def _on_event(self, event: Any, time: float) -> None:
        for name, values in changed_values(event, self._settings).items():
            self._remote[name].hear(values)

    def update(self, now: float) -> bool:
        for name, remote in self._remote.items():
            remote.poll()
            self._settings[name] = remote.settings
        if not all(remote.is_current for remote in self._remote.values()):
            return False
        self._settings |= {node.full_name: node.part.settings for node in self._local or ()}
        battery, *others = self.config.peers
        settings = self._settings[battery.full_name]
        if packs := tuple(self._settings[pack.full_name] for pack in self._packs):
            settings = replace(settings, packs=packs)
        self.part.battery = settings
        self.part.devices = {
            peer.full_name: (peer.kind.device, self._settings[peer.full_name])
            for peer in others
            if peer.kind.device
        }
        return super().update(now) and not self.part.is_busy

    def publish(self, now: float) -> None:
        if result := self.part.result:
            self.energy.send_data(result.energy_wh)
            self.arrival.send_data(result.arrival_percentage)
            self.reachable.send_data(result.is_reachable)
