"""Settings as ROS parameters."""

from __future__ import annotations

import functools
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.parameter import Parameter

from sim_power.errors import InputError
from sim_power.params.declaration import LARGEST, Param, Settings, params_of
from sim_power.ros.runtime.dds import declare_together

KIND = Param('kind', '', str, 'What this node is.', read_only=True)
_TYPES = {bool: 'BOOL', int: 'INTEGER', float: 'DOUBLE', str: 'STRING'}


def ros_type(param: Param) -> Any:
    name = _TYPES[param.item]
    return Parameter.Type[f'{name}_ARRAY' if param.is_list else name]


def to_parameter(param: Param, value: Any) -> Parameter:
    return Parameter(param.name, ros_type(param), list(value) if param.is_list else value)


@functools.cache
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


def declare(node: Any, kind: str, settings: Settings) -> None:
    params = params_of(type(settings)).values()
    values = [to_parameter(param, getattr(settings, param.name)) for param in params]
    descriptors = {param.name: descriptor(param) for param in (KIND, *params)}
    declare_together(node, [to_parameter(KIND, kind), *values], descriptors)


def without_read_only(node: Any, settings: Settings, values: dict[str, Any]) -> dict[str, Any]:
    """Refuse a new value for a read-only parameter. Its own is left out, so that a dump loads."""
    declared, writable = params_of(type(settings)), {}
    for name, value in values.items():
        is_fixed = declared[name].read_only if name in declared else node.has_parameter(name)
        if not is_fixed or name == 'use_sim_time':
            writable[name] = value
        elif value != node.get_parameter(name).value:
            raise InputError(f'{name}: is read-only; change it in the file and start again')
    return writable
