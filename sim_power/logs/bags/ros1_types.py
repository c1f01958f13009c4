"""Decoding the messages of a ROS 1 bag by its own definitions, as ROS 2's types of that name."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from sim_power.core.messages import TF

RENAMED = {'tf/msg/tfMessage': TF}  # the same fields, from before tf2
# What Noetic added, with the values that mean "not measured".
ADDED: dict[str, dict[str, Any]] = {
    'sensor_msgs/msg/BatteryState': {
        'temperature': math.nan,
        'cell_temperature': np.empty(0, np.float32),
    }
}
# The types that this package reads by ROS 2's field names, as the starts of their names.
RELIED_ON = (
    'geometry_msgs/',
    'nav_msgs/msg/Odometry',
    'rosgraph_msgs/msg/Clock',
    'sensor_msgs/msg/BatteryState',
    'sensor_msgs/msg/Imu',
    'sensor_msgs/msg/JointState',
    'sensor_msgs/msg/Temperature',
    'std_msgs/msg/Bool',
    'std_msgs/msg/Float',
    'std_msgs/msg/Header',
    'std_msgs/msg/String',
    TF,
)


@lru_cache(maxsize=64)
def decoder(type_name: str, definition: str) -> Callable[[bytes], Any]:
    """Each definition gets a store of its own, as two publishers may differ in theirs."""
    from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

    store = get_typestore(Stores.EMPTY)
    try:
        if not definition.strip():  # a publisher need not send one
            definition = get_typestore(Stores.ROS1_NOETIC).generate_msgdef(type_name)[0]
        types = get_types_from_msg(definition, type_name)
        store.register(types)
        store.get_msgdef(type_name)
    except (TypesysError, KeyError):
        raise ValueError(f'its definition of {type_name} is incomplete') from None
    standard = get_typestore(Stores.ROS2_JAZZY).fielddefs
    for name in types.keys() & standard.keys():
        fields = dict(types[name][1])
        for field, kind in standard[name][1]:
            if field not in fields and field in ADDED.get(name, ()):
                setattr(store.types[name], field, ADDED[name][field])
            elif fields.get(field) != kind and name.startswith(RELIED_ON):
                raise ValueError(f'its definition of {name} lacks the standard {field}')
    return partial(store.deserialize_ros1, typename=type_name)
