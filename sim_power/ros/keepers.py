"""Telling from the graph alone whose a BatteryState topic is, before its battery has spoken."""

from __future__ import annotations

from typing import Any

from sim_power.system.logbook import TOPIC

PARTICIPANT = 12  # the first bytes of a DDS endpoint's id, which are those of its process


class Keepers:
    """The nodes that keep a logbook. They are our batteries, but not the packs of a bank."""

    def __init__(self, node: Any) -> None:
        found = node.get_publishers_info_by_topic(TOPIC)
        self._nodes = {(info.node_namespace, info.node_name) for info in found}
        self._processes = {_process(info) for info in found}

    def is_battery(self, publisher: Any) -> bool:
        return (publisher.node_namespace, publisher.node_name) in self._nodes

    def is_pack(self, publisher: Any) -> bool:
        """A pack always shares its bank's process."""
        return _process(publisher) in self._processes and not self.is_battery(publisher)


def _process(publisher: Any) -> bytes:
    return bytes(publisher.endpoint_gid[:PARTICIPANT])
