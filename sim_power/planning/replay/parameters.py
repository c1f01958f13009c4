"""Replaying `ros2 param set`, and keeping the changes that the battery must be run with."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping
from typing import Any

from sim_power.core.params import events
from sim_power.devices.part import DevicePart
from sim_power.planning.wiring import BatteryChange, RuleChange
from sim_power.system.hosts import LocalHost, Wire
from sim_power.system.part import PackPart
from sim_power.system.power_system import PowerSystem

ECHO = 5.0  # s within which a node announces what one of its topics has set


class Parameters:
    """`reset_at` is when the run began after a reset of the clock, if there was one."""

    def __init__(self, system: PowerSystem) -> None:
        self._system, self._is_event = system, False
        self._hosts = {host.full_name: host for host in system.process.hosts}
        self._rules = {name: device.rule for name, device in system.devices.items()}
        self._echoes: dict[tuple[str, str], deque[tuple[float, Any]]] = defaultdict(deque)
        self.reset_at: float | None = None
        self.changes: list[BatteryChange | RuleChange] = []  # since they were last taken
        self.wire = Wire(events.TOPIC, events.events_input(self._on_event))
        system.process.on_write = self._on_write

    def _on_event(self, event: Any, time: float) -> None:
        nodes = {name: host.part.settings for name, host in self._hosts.items()}
        for node, values in events.changed_values(event, nodes).items():
            values = {name: v for name, v in values.items() if not self._is_echo(node, name, v)}
            if self.reset_at is not None and time <= self.reset_at:
                values.pop('set_percentage', None)  # it acted once, on the run that has ended
            self._is_event = True
            try:
                self._hosts[node].write(values, time)
            finally:
                self._is_event = False

    def _is_echo(self, node: str, name: str, value: Any) -> bool:
        """An echo comes late, and would undo what the topic has set since."""
        echoes = self._recent(node, name)
        for index, (_, written) in enumerate(echoes):
            if written == value:
                del echoes[index]
                return True
        return False

    def _recent(self, node: str, name: str) -> deque[tuple[float, Any]]:
        echoes = self._echoes[node, name]
        while echoes and echoes[0][0] < self._system.part.bus.time - ECHO:
            echoes.popleft()
        return echoes

    def _on_write(self, host: LocalHost, values: Mapping[str, Any]) -> None:
        part = host.part
        taken = {name: getattr(part.settings, name) for name in values}
        for name, value in () if self._is_event else taken.items():
            self._recent(host.full_name, name).append((self._system.part.bus.time, value))
        if part is self._system.part or isinstance(part, PackPart):
            self.changes.append(
                BatteryChange(host.name if part is not self._system.part else '', taken)
            )
        elif isinstance(part, DevicePart) and part.rule != self._rules[host.name]:
            self._rules[host.name] = part.rule
            self.changes.append(RuleChange(host.name, part.rule))
