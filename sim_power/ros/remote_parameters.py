"""Setting another node's parameters, whether or not it is in a minimal graph."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter

from sim_power.ros.watch import DISCOVERY, POLL, Watch

SERVICE = '/set_parameters_atomically'


def set_parameters(
    watch: Watch, name: str, values: Mapping[str, Any], fleet_node: str, timeout: float
) -> str:
    """Return why the node `name` did not take `values`, or ''. It may be inside `fleet_node`."""
    deadline = time.monotonic() + timeout
    refusal = ''
    if fleet_node and not watch.node.count_services(name + SERVICE):
        inside = name.removeprefix(fleet_node.rpartition('/')[0] + '/').lstrip('/')
        prefixed = {f'{inside.replace("/", ".")}.{key}': value for key, value in values.items()}
        refusal = _request(watch, fleet_node, prefixed, deadline)
        if 'names no node' not in refusal:
            return refusal
        deadline = min(deadline, time.monotonic() + DISCOVERY)  # for a node outside the fleet
    answer = _request(watch, name, values, deadline)
    return answer and (refusal or answer)


def _request(watch: Watch, name: str, values: Mapping[str, Any], deadline: float) -> str:
    parameters = [Parameter(key, value=value).to_parameter_msg() for key, value in values.items()]
    node, executor = watch.node, SingleThreadedExecutor(context=watch.context)
    client = node.create_client(SetParametersAtomically, name + SERVICE)
    executor.add_node(node)
    try:
        future = None
        while time.monotonic() < deadline:
            if future is None and client.service_is_ready():
                future = client.call_async(SetParametersAtomically.Request(parameters=parameters))
            executor.spin_once(timeout_sec=POLL)
            watch.poll()
            if future and future.done():
                result = future.result().result
                return '' if result.successful else result.reason or 'it gave no reason'
    finally:
        executor.remove_node(node)
        executor.shutdown()
        node.destroy_client(client)
    if future:
        return 'it did not answer in time'
    names = (f'{space.rstrip("/")}/{own}' for own, space in node.get_node_names_and_namespaces())
    known = sorted(each for each in names if '/_' not in each)
    return f'there is no such node; these are running: {", ".join(known[:20])}'
