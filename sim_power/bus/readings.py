"""A meter's reading, out of the message that carries it to the battery."""

from __future__ import annotations

import math
from typing import Any

from sim_power.bus.meter import Reading
from sim_power.messages import BadMessage, finite

READING = 'std_msgs/msg/Float64MultiArray'
MAX_JOULES = 1e18


def reading_stamp(message: Any) -> float | None:
    if isinstance(message, Reading):
        return message.stamp
    return message.data[0] if len(message.data) and math.isfinite(message.data[0]) else None


def to_reading(message: Any) -> Reading:
    if isinstance(message, Reading):  # from a consumer in this process
        return message
    data, dimensions = message.data, message.layout.dim
    if len(data) < 4 or not dimensions or not dimensions[0].label:
        raise BadMessage(
            'it is not a reading; send [stamp_s, watts, joules, meter_id], '
            "with the consumer's name in dim[0].label"
        )
    if not (abs(data[2]) < MAX_JOULES and math.isfinite(data[3])):
        raise BadMessage('its joules or meter_id are not finite; publish finite numbers')
    stamp, watts = finite(data[0], 'the stamp'), finite(data[1], 'the power')
    # A fifth entry is the meter's start only where it could be one.
    started = data[4] if len(data) > 4 and 0.0 <= data[4] <= stamp else None
    return Reading(dimensions[0].label, stamp, watts, data[2], data[3], started)
