"""Running parts with no ROS: what `PowerSystem` and a replay have in place of nodes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

from sim_power.config.nodes import NodeConfig
from sim_power.core.inputs import PartInput
from sim_power.core.notices import Notice, Notices
from sim_power.core.parts import L, Part


class Wire(NamedTuple):
    """An input under its topic's full name."""

    topic: str
    source: PartInput
    host: LocalHost | None = None  # unless it is shared


class LocalProcess:
    """What the hosts share."""

    def __init__(self) -> None:
        self.hosts: list[LocalHost] = []
        self.wires: list[Wire] = []
        self.shared: dict[Hashable, Any] = {}
        self.notices = Notices()
        self.faults: dict[Notice, LocalHost] = {}  # those among the notices
        self.wall = 0  # in nanoseconds
        self.on_write: Callable[[LocalHost, Mapping[str, Any]], None] | None = None

    def add(self, name: str, config: NodeConfig) -> Any:
        """Return a node's part. Its notices are about `name`."""
        host = LocalHost(self, name, config)
        self.hosts.append(host)
        return host.part

    def withdraw(self, host: LocalHost) -> bool:
        """Take a host's faults back, and tell whether it had any."""
        own = [fault for fault, its in self.faults.items() if its is host]
        for fault in own:
            del self.faults[fault]
            self.notices.remove(fault)
        return bool(own)

    def begin(self, time: float) -> None:
        for listener in (*self.shared.values(), *(host.part for host in self.hosts)):
            listener.begin(time)


class LocalHost:
    """The `Host` of one part. Nothing is ever on its way to it, and it has no log."""

    is_muted = False

    def __init__(self, process: LocalProcess, name: str, config: NodeConfig) -> None:
        self.name, self.full_name, self.namespace = name, config.full_name, config.namespace
        self._process, self.config = process, config
        self.part: Part[Any] = config.kind.make_part(config.settings, self)
        self._wired = 0
        self._wire_new_inputs()

    @property
    def wall(self) -> int:
        return self._process.wall

    def is_overdue(self, heard: int, patience: int) -> bool:
        return True

    def resolve(self, topic: str) -> str:
        return self.config.resolve(topic)

    def warn(self, notice: Notice) -> None:
        notice = notice.within(self.name)
        if not self.is_muted and self._process.notices.add_once(notice) and notice.is_fault:
            self._process.faults[notice] = self

    def inform(self, text: str) -> None:
        pass

    def write(self, values: Mapping[str, Any], time: float) -> None:
        settings = self.part.settings.changed(values).in_namespace(self.namespace)
        self.part.vet(settings)
        self.part.adopt(settings, values)
        if self._process.on_write:
            self._process.on_write(self, values)
        self._wire_new_inputs()
        self.part.reconfigure(time)

    def shared(self, key: Hashable, make: Callable[[], L]) -> L:
        if key not in self._process.shared:
            self._process.shared[key] = make()
            self._wire(self._process.shared[key].inputs())
        listener: L = self._process.shared[key]
        return listener

    def _wire_new_inputs(self) -> None:
        """A change of parameters may add to a part's inputs."""
        new = self.part.inputs()[self._wired :]
        self._wire(new, self)
        self._wired += len(new)

    def _wire(self, inputs: list[PartInput], host: LocalHost | None = None) -> None:
        self._process.wires += [Wire(self.resolve(each.topic), each, host) for each in inputs]
