"""Carrying each node's faults to the batteries whose figures they spoil, in any process."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import String

from sim_power.core.silence import Wait
from sim_power.ros.diagnostics import node_diagnostics
from sim_power.ros.runtime.dds import Reader, qos
from sim_power.ros.runtime.publisher import FLEET_DEPTH, Publisher, common_publisher
from sim_power.system.faults import STALE, TOPIC, FaultReport

PERIOD = 0.25  # s of wall time between two reports of a node


class FaultBoard:
    """A node's faults concern the battery of its bus, or with no bus those of its namespace."""

    def __init__(self, process: Any) -> None:
        self._process = process
        self.troubled: dict[Any, None] = {}  # the nodes that have faults, or have just lost them
        self._batteries: dict[str, list[Any]] = defaultdict(list)  # by scope
        # For each battery, the reports from other processes by their runs, with when they came.
        self._heard: dict[Any, dict[str, tuple[FaultReport, float]]] = {}
        self._ended: set[str] = set()  # the runs whose faults a reset has put behind
        self._sent: dict[Any, tuple[object, float]] = {}
        self._diagnosed: set[Any] = set()
        self._reader: Reader | None = None

    def add_battery(self, battery: Any) -> None:
        self._heard[battery] = {}
        for scope in (battery.scope, battery.namespace):
            self._batteries[scope].append(battery)
        self._listen()

    def close(self) -> None:
        if self._reader:
            self._reader.close()

    def faults_of(self, battery: Any) -> list[Wait]:
        found = [each for node in self._nodes_of(battery) for each in node.fault_report().all]
        for report, heard in self._heard[battery].values():
            is_stale = time.monotonic() - heard > STALE
            found += map(Wait, report.faults) if is_stale else report.all
        return list({each.notice.key: each for each in found}.values())

    def forget(self, battery: Any) -> None:
        """Put the faults of other processes behind a battery that starts afresh."""
        self._ended.update(
            run for run, (report, _) in self._heard[battery].items() if report.faults
        )
        self._heard[battery].clear()

    def reset(self, battery: Any) -> None:
        """Start each node with faults afresh, so that it finds again those that are still there."""
        self.forget(battery)
        battery.clear_faults()
        for node in list(self._nodes_of(battery)):
            if node.faults and node not in self._heard:
                node.restart(node.clock.now)

    def exchange(self) -> None:
        for message, _ in self._reader.take() if self._reader else ():
            with suppress(ValueError):
                self._hear(FaultReport.decode(message.data))
        for node in list(self.troubled):
            has_faults = bool(node.faults or node.waits or node.standing_faults)
            if node in self._sent or not self._is_read_here(node):
                self._send(node)
            if not has_faults:
                del self.troubled[node]
                self._sent.pop(node, None)

    def _nodes_of(self, battery: Any) -> Iterator[Any]:
        return (node for node in self.troubled if node.scope in (battery.scope, battery.namespace))

    def _is_read_here(self, node: Any) -> bool:
        return any(battery.has_begun for battery in self._batteries.get(node.scope, ()))

    def _listen(self) -> None:
        if not self._reader:
            self._reader = Reader(self._process.ros_nodes[0], String, TOPIC, qos(FLEET_DEPTH))

    @cached_property
    def _publisher(self) -> Publisher:
        self._listen()
        return Publisher(self._process.nodes[0], String, TOPIC, essential=True, depth=FLEET_DEPTH)

    def _hear(self, report: FaultReport) -> None:
        if report.run.startswith(self._process.id):
            for node in list(self.troubled) if report.is_reset else ():
                if node.run == report.run:
                    node.restart(node.clock.now)
        elif not report.is_reset:
            if report.run in self._ended:
                self._publisher.send_data(report._replace(is_reset=True).encode())
                return
            for battery in self._batteries.get(report.scope, ()):
                self._heard[battery][report.run] = report, time.monotonic()

    def _send(self, node: Any) -> None:
        report, now = node.fault_report(), time.monotonic()
        state = report.run, len(report.faults), [each.is_overdue for each in report.waits]
        sent, when = self._sent.get(node, (None, 0.0))
        if state == sent and now - when < PERIOD:
            return
        if isinstance(sent, tuple) and sent[0] != report.run:  # withdraw those of its last run
            self._publisher.send_data(report._replace(run=sent[0], faults=[], waits=[]).encode())
        self._sent[node] = state, now
        self._publisher.send_data(report.encode())
        errors = [each.notice for each in report.all if each.is_overdue]
        if errors or node in self._diagnosed:
            (self._diagnosed.add if errors else self._diagnosed.discard)(node)
            diagnostics = common_publisher(node, DiagnosticArray, '/diagnostics')
            diagnostics.send(node_diagnostics(node.full_name, node.clock.now, errors))
