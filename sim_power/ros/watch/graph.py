"""All that a watcher asks of ROS."""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

import rclpy
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from sim_power.ros.runtime.dds import Caller, Reader, TypeClash, qos, start_context
from sim_power.system import faults, logbook

DEPTH = 5000
OUTSIDE_PATIENCE = 2.5  # s for a node that a minimal graph does not know
SERVICE = '/set_parameters_atomically'


class GraphReader:
    """A hidden node in a ROS context of its own."""

    def __init__(self, ros_args: Sequence[str] = (), domain_id: int | None = None) -> None:
        self._context = start_context(ros_args, domain_id)
        self.domain_id: int = self._context.get_domain_id()
        self._node = rclpy.create_node(
            f'_sim_power_monitor_{uuid.uuid4().hex[:8]}',
            context=self._context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._entries = Reader(self._node, String, logbook.TOPIC, qos(DEPTH))
        self._reports = Reader(self._node, String, faults.TOPIC, qos(DEPTH))
        self._readers: dict[tuple[Any, str], Reader] = {}  # by type and topic

    def close(self) -> None:
        for reader in (self._entries, self._reports, *self._readers.values()):
            reader.close()
        self._node.destroy_node()
        self._context.try_shutdown()

    def take_entries(self) -> list[str]:
        return [message.data for message, _ in self._entries.take()]

    def take_reports(self) -> list[str]:
        return [message.data for message, _ in self._reports.take()]

    def take_state(self, topic: str) -> Any:
        """Return the latest BatteryState, or None if none has come since the last call."""
        return self._take_latest(BatteryState, topic)

    def take_dock_status(self, charger_topic: str) -> str | None:
        """Return any new status of the detector that publishes a charger's topic."""
        for detector in self.publishers(charger_topic)[:1]:
            if self.publishers(f'{detector}/status'):
                message = self._take_latest(String, f'{detector}/status')
                return message and str(message.data)
        return None

    def _take_latest(self, message_type: Any, topic: str) -> Any:
        if (key := (message_type, topic)) not in self._readers:
            try:
                self._readers[key] = Reader(self._node, *key, qos(1, reliable=False))
            except TypeClash:
                return None
        return next((message for message, _ in self._readers[key].take()), None)

    def state_topics(self) -> list[str]:
        """Return the BatteryState topics that have a publisher."""
        return [
            topic
            for topic, types in sorted(self._node.get_topic_names_and_types())
            if 'sensor_msgs/msg/BatteryState' in types and self._node.count_publishers(topic)
        ]

    def publishers(self, topic: str) -> list[str]:
        """Return their nodes' full names."""
        try:
            found = self._node.get_publishers_info_by_topic(topic)
        except (ValueError, TypeError, rclpy.exceptions.NameValidationException):
            return []  # the name came in a message
        return [f'{info.node_namespace.rstrip("/")}/{info.node_name}' for info in found]

    def set_parameters(
        self,
        name: str,
        values: Mapping[str, Any],
        fleet_node: str,
        timeout: float,
        rest: Callable[[], None],
    ) -> str:
        """Return why the node `name` did not take `values`, or ''. It may be in `fleet_node`."""
        deadline, refusal = time.monotonic() + timeout, ''
        if fleet_node and not self._node.count_services(name + SERVICE):
            inside = name.removeprefix(fleet_node.rpartition('/')[0] + '/').lstrip('/')
            prefixed = {f'{inside.replace("/", ".")}.{key}': values[key] for key in values}
            refusal = self._request(fleet_node, prefixed, deadline, rest)
            if 'names no node' not in refusal:
                return refusal
            deadline = min(deadline, time.monotonic() + OUTSIDE_PATIENCE)
        answer = self._request(name, values, deadline, rest)
        return answer and (refusal or answer)

    def _request(
        self, name: str, values: Mapping[str, Any], deadline: float, rest: Callable[[], None]
    ) -> str:
        parameters = [Parameter(key, value=values[key]).to_parameter_msg() for key in values]
        request = SetParametersAtomically.Request(parameters=parameters)
        node, is_sent = self._node, False
        with closing(Caller(node, SetParametersAtomically, name + SERVICE)) as caller:
            while time.monotonic() < deadline:
                is_sent = is_sent or caller.send(request)
                rest()
                if response := caller.take():
                    result = response.result
                    return '' if result.successful else result.reason or 'it gave no reason'
        if is_sent:
            return 'it did not answer in time'
        names = (f'{ns.rstrip("/")}/{own}' for own, ns in node.get_node_names_and_namespaces())
        known = sorted(each for each in names if '/_' not in each)
        return f'there is no such node; these are running: {", ".join(known[:20])}'
