"""The nodes of a system, each with checked settings, and how they are wired to each other."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from sim_power.config.kinds import PACK, Kind
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices
from sim_power.core.params.declaration import BusSettings, Settings, refusing_errors
from sim_power.core.params.reader import Entry


@dataclass(frozen=True)
class NodeConfig:
    name: str
    namespace: str  # '' or '/a/b'
    kind: Kind
    settings: Any
    ros_parameters: dict[str, bool] = field(default_factory=dict)
    stated: frozenset[str] = frozenset()  # the parameters that the file or a flag gives
    sources: dict[str, Entry] = field(default_factory=dict, compare=False)  # of those values
    # Of a path_estimator: the battery of its bus, then its packs, consumers and sources.
    peers: list[NodeConfig] = field(default_factory=list, compare=False)

    @property
    def full_name(self) -> str:
        return f'{self.namespace}/{self.name}'

    def resolve(self, topic: str) -> str:
        """Return a topic's full name, remaps aside."""
        if topic.startswith('~'):
            return self.full_name + topic[1:]
        return topic if topic.startswith('/') else f'{self.namespace}/{topic}'

    @property
    def bus(self) -> str | None:
        on_bus = isinstance(self.settings, BusSettings) and self.kind is not PACK
        return self.resolve(self.settings.power_bus) if on_bus and not self.follows else None

    @property
    def follows(self) -> str | None:
        """The full name of the consumer that a gate follows in place of a bus."""
        consumer = self.settings.consumer if self.kind.name == 'power_gate' else ''
        return self.resolve(consumer) if consumer else None


@dataclass
class SystemConfig:
    nodes: list[NodeConfig] = field(default_factory=list)
    notices: Notices = field(default_factory=Notices)

    def of_kind(self, name: str) -> list[NodeConfig]:
        return [node for node in self.nodes if node.kind.name == name]

    @property
    def batteries(self) -> list[NodeConfig]:
        """What powers each bus: the banks, and the batteries that are in none."""
        kinds = ('battery', 'battery_bank')
        return [node for node in self.nodes if node.kind.name in kinds and node.kind is not PACK]

    def packs_of(self, bank: NodeConfig) -> list[NodeConfig]:
        names = [f'{bank.namespace}/{name}' for name in getattr(bank.settings, 'batteries', ())]
        return [node for name in names for node in self.nodes if node.full_name == name]

    def sources_of(self, battery: NodeConfig) -> list[NodeConfig]:
        return [node for node in self.nodes if node.kind.source and node.bus == battery.bus]

    def consumers_of(self, battery: NodeConfig) -> list[NodeConfig]:
        return [node for node in self.nodes if node.kind.consumer and node.bus == battery.bus]

    def introduce(self, estimator: NodeConfig) -> None:
        """Give a path_estimator the robot whose paths it costs."""
        battery = next((b for b in self.batteries if b.bus == estimator.bus), None)
        consumers = self.consumers_of(battery) if battery else []
        if not (battery and consumers):
            raise InputError(
                f'{estimator.full_name}: its parameters describe no '
                f'{"consumer" if battery else "battery"} on the bus {estimator.bus}; give it the '
                'file that has the battery and the consumers, or set its power_bus'
            )
        estimator.settings.require_speed(estimator.full_name)
        estimator.peers[:] = [
            battery,
            *self.packs_of(battery),
            *consumers,
            *self.sources_of(battery),
        ]

    def gates_without_consumer(self) -> list[NodeConfig]:
        """Return the gates whose consumer is none of these nodes."""
        consumers = {node.full_name for node in self.nodes if node.kind.consumer}
        return [node for node in self.nodes if node.follows and node.follows not in consumers]

    def unpowered(self) -> list[NodeConfig]:
        """Return the nodes on a bus that has no battery."""
        powered = {battery.bus for battery in self.batteries}
        return [node for node in self.nodes if node.bus and node.bus not in powered]

    def warn(self, notice: Notice) -> None:
        self.notices.add(notice)

    def warn_of(self, full_name: str, settings: Settings) -> None:
        """Add the notices of a node's settings."""
        with refusing_errors(type(settings)):
            self.notices.add(*(notice.within(full_name) for notice in settings.notices()))
