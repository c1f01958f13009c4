"""Settings as ROS parameters."""

from __future__ import annotations

from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from sim_power.settings.fields import LARGEST, Param, Settings, params_of

_TYPES = {bool: 'BOOL', int: 'INTEGER', float: 'DOUBLE', str: 'STRING'}


def ros_type(param: Param) -> Any:
    return Parameter.Type[_TYPES[param.item] + '_ARRAY' * param.is_list]


def to_parameter(param: Param, value: Any) -> Parameter:
    return Parameter(param.name, ros_type(param), list(value) if param.is_list else value)


def descriptor(param: Param) -> ParameterDescriptor:
    unit = f' In {param.unit}.' if param.unit else ''
    allowed = f' Must be {param.allowed}.' if param.allowed else ''
    described = ParameterDescriptor(
        name=param.name,
        type=ros_type(param).value,
        description=param.description + unit + allowed,
        read_only=param.read_only,
    )
    # Only closed ranges are stated, for sliders. NaN, which means unset, fits no range.
    if max(-param.minimum, param.maximum) < LARGEST and not (param.is_list or param.is_optional):
        low, high = param.item(param.minimum), param.item(param.maximum)
        if param.item is int:
            described.integer_range = [IntegerRange(from_value=low, to_value=high)]
        else:
            described.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return described


def declare(node: Node, kind: str, settings: Settings) -> None:
    about = ParameterDescriptor(description='What this node is.', read_only=True)
    node.declare_parameter('kind', kind, about, ignore_override=True)
    for name, param in params_of(type(settings)).items():
        value = getattr(settings, name)
        if param.is_list and not value:
            # rclpy takes [] for a byte array, so an empty list is given its type first.
            node.declare_parameter(name, ros_type(param), ignore_override=True)
            Node.set_parameters_atomically(node, [to_parameter(param, ())])
            node.set_descriptor(name, descriptor(param))
        else:
            value = list(value) if param.is_list else value
            node.declare_parameter(name, value, descriptor(param), ignore_override=True)
