"""Finding every battery on the graph, ours or not, and keeping the latest word on each."""

from __future__ import annotations

import math
import os
import time
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from sim_power.ros.battery_view import BatteryView
from sim_power.ros.keepers import Keepers
from sim_power.ros.runtime.dds import Reader, TypeClash, qos

SILENT_AFTER = 3.0  # s


class BatteryMonitor:
    def __init__(self, ros_args: list[str]) -> None:
        rclpy.init(args=['top', *ros_args], signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node(f'_sim_power_top_{os.getpid()}', enable_rosout=False)
        self._diagnostics = self._reader(DiagnosticArray, '/diagnostics', depth=1000)
        self._states: dict[str, Reader] = {}
        self._docks: dict[str, Reader] = {}  # by bus
        self._buses: dict[str, str] = {}  # by state topic
        self._told_docks: set[str] = set()  # buses whose diagnostics have the dock's status
        self._views: dict[str, BatteryView] = {}
        self._heard: dict[str, float] = {}

    def close(self) -> None:
        for reader in (self._diagnostics, *self._states.values(), *self._docks.values()):
            reader.close()
        self._node.destroy_node()
        rclpy.try_shutdown()

    def look(self) -> list[BatteryView]:
        self._discover()
        for message, _ in self._diagnostics.take():
            for status in message.status:
                self._read_diagnostics(status)
        docks = {bus: reader.take() for bus, reader in self._docks.items()}
        for topic, view in self._views.items():
            for state, _ in self._states[topic].take():
                self._read_state(view, state)
            if time.monotonic() - self._heard.get(topic, -math.inf) > SILENT_AFTER:
                view.status = 'silent'
            for message, _ in docks.get(self._buses.get(topic, ''), []):
                view.dock = message.data
        packs = self._pack_topics()
        return [view for topic, view in self._views.items() if topic not in packs]

    def _pack_topics(self) -> set[str]:
        """A bank's diagnostics name them. Until those come, the graph tells."""
        packs = {pack.topic for view in self._views.values() for pack in view.packs.values()}
        if unknown := self._views.keys() - self._buses.keys() - packs:
            keepers = Keepers(self._node)
            for topic in unknown:
                if any(map(keepers.is_pack, self._node.get_publishers_info_by_topic(topic))):
                    packs.add(topic)
        return packs - self._buses.keys()

    def _reader(self, message_type: Any, topic: str, depth: int = 1) -> Reader:
        return Reader(self._node, message_type, topic, qos(depth, reliable=False))

    def _discover(self) -> None:
        for topic, types in self._node.get_topic_names_and_types():
            is_new = types == ['sensor_msgs/msg/BatteryState'] and topic not in self._views
            if is_new and self._node.count_publishers(topic):
                self._states[topic] = self._reader(BatteryState, topic)
                self._views[topic] = BatteryView(topic)
        for bus in set(self._buses.values()) - self._docks.keys() - self._told_docks:
            try:
                for info in self._node.get_publishers_info_by_topic(f'{bus}/charger_present')[:1]:
                    detector = f'{info.node_namespace.rstrip("/")}/{info.node_name}'
                    if self._node.count_publishers(f'{detector}/status'):
                        self._docks[bus] = self._reader(String, f'{detector}/status')
            except (TypeClash, ValueError):
                continue  # a stranger's diagnostics that only look like ours

    def _read_state(self, view: BatteryView, state: BatteryState) -> None:
        self._heard[view.topic] = time.monotonic()
        view.read_state(state)
        if view.topic not in self._buses:
            draining = state.current < 0.0
            view.time_left_s = state.charge / -state.current * 3600.0 if draining else math.inf

    def _read_diagnostics(self, status: Any) -> None:
        values = {pair.key: pair.value for pair in status.values}
        view = self._views.get(values.get('state topic', ''))
        if view is None:
            return
        try:
            bus = values['bus']
            view.read_diagnostics(status.message, values)
        except (KeyError, ValueError):
            return
        self._buses[view.topic] = bus
        if 'dock status' in values:
            self._told_docks.add(bus)
            view.dock = values['dock status']
        elif bus not in self._docks:
            view.dock = 'docked' if values.get('docked') == 'True' else ''
