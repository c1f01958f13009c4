"""Settings as ROS parameters."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Protocol

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ListParametersResult,
    ParameterDescriptor,
)
from rclpy.parameter import Parameter

from sim_power.config.nodes import NodeConfig
from sim_power.core.errors import InputError
from sim_power.core.params.declaration import LARGEST, Param, Settings, params_of
from sim_power.ros.runtime.clock import LiveClock

KIND = Param('kind', '', str, 'What this node is.', read_only=True)
_TYPES = {bool: 'BOOL', int: 'INTEGER', float: 'DOUBLE', str: 'STRING'}


class Owner(Protocol):
    """What a ROS node needs of a host whose parameters it serves."""

    config: NodeConfig
    part: Any

    def catch_up(self) -> None:
        """Come up to this moment, so that a request acts neither early nor late."""

    def vetted(self, values: Mapping[str, Any]) -> Settings:
        """Return the settings with `values` in them, or raise InputError. Nothing changes."""

    def adopt(self, settings: Settings, names: Collection[str], time: float) -> None:
        """Run on vetted settings as of `time`. `names` are those that were set."""

    def follow(self, clock: LiveClock) -> None:
        """Start afresh on another clock."""


def declared(owner: Owner) -> dict[str, Param]:
    return {KIND.name: KIND} | params_of(owner.config.kind.settings_type)


def value_of(owner: Owner, param: Param) -> Any:
    return owner.config.kind.name if param is KIND else getattr(owner.part.settings, param.name)


def ros_type(param: Param) -> Any:
    name = _TYPES[param.item]
    return Parameter.Type[f'{name}_ARRAY' if param.is_list else name]


def to_parameter(name: str, owner: Owner, param: Param) -> Parameter:
    value = value_of(owner, param)
    return Parameter(name, ros_type(param), list(value) if param.is_list else value)


def descriptor(name: str, param: Param) -> ParameterDescriptor:
    unit = f' In {param.unit}.' if param.unit else ''
    allowed = f' Must be {param.allowed}.' if param.allowed else ''
    described = ParameterDescriptor(
        name=name,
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


def listing(names: Sequence[str], prefixes: Sequence[str], depth: int) -> ListParametersResult:
    """Answer a request for the names that are at most `depth` levels under one of `prefixes`."""
    starts = [f'{prefix}.' for prefix in prefixes] or ['']

    def is_under(name: str, start: str) -> bool:
        return name.startswith(start) and (not depth or name.count('.', len(start)) < depth)

    chosen = [n for n in names if n in prefixes or any(is_under(n, start) for start in starts)]
    groups = dict.fromkeys(name.rpartition('.')[0] for name in chosen if '.' in name)
    return ListParametersResult(names=chosen, prefixes=list(groups))


def without_read_only(owner: Owner, values: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse a new value for a read-only parameter. Its own is left out, so that a dump loads."""
    params, writable = declared(owner), {}
    for name, value in values.items():
        if name in params and params[name].read_only:
            is_array = isinstance(value, list | array)
            require_unchanged(
                name, tuple(value) if is_array else value, value_of(owner, params[name])
            )
        else:
            writable[name] = value
    return writable


def require_unchanged(name: str, value: Any, present: Any) -> None:
    if value != present:
        raise InputError(f'{name}: is read-only; change it in the file and start again')
