"""Reading which parameters were set out of a ParameterEvent, from rclpy or from a bag."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from sim_power.core.inputs import PartInput
from sim_power.core.params.declaration import Settings, params_of

TOPIC = '/parameter_events'
# The fields of a ParameterValue, by its type.
FIELDS = dict(enumerate(('bool', 'integer', 'double', 'string'), 1))
FIELDS |= {number + 5: f'{name}_array' for number, name in FIELDS.items()}


def events_input(handler: Callable[[Any, float], None]) -> PartInput:
    event = 'rcl_interfaces/msg/ParameterEvent'
    return PartInput(event, TOPIC, handler, required=False, lasting=True)


def changed_values(event: Any, nodes: Mapping[str, Settings]) -> dict[str, dict[str, Any]]:
    """Return the values that were set on some nodes, by their full names.

    The one node of a minimal graph calls them ROBOT.NODE.NAME.
    """
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for parameter in event.changed_parameters:
        prefix, _, name = parameter.name.rpartition('.')
        path = '/' + prefix.replace('.', '/')
        names = (event.node.rpartition('/')[0] + path, path) if prefix else (event.node,)
        node, value = next((n for n in names if n in nodes), ''), plain_value(parameter.value)
        if node and value is not None and name in params_of(type(nodes[node])):
            found[node][name] = value
    return found


def plain_value(message: Any) -> Any:
    """Return what a ParameterValue holds, or None if it is unset or of no type that we use."""
    field = FIELDS.get(message.type)
    return getattr(message, f'{field}_value') if field else None
