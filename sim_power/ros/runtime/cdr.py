"""Reading the fastest and largest inputs from their bytes, and writing a battery's state.

Building rclpy's message objects is most of the cost of a 1 kHz topic. These stand-ins have the
same attribute names, for the fields that our own nodes read.
"""

from __future__ import annotations

import struct
from array import array
from collections.abc import Callable, Sequence
from types import SimpleNamespace as Fields
from typing import Any

from sim_power.core.messages import MOST_POSES

LITTLE_ENDIAN_CDR = b'\x00\x01'
START = 4  # CDR aligns each number to its size, counted from the end of this header
COVARIANCE = 36 * 8

_STAMP_AND_LENGTH = struct.Struct('<iII').unpack_from
_COUNT = struct.Struct('<I').unpack_from
_POSE = struct.Struct('<7d').unpack_from
_POINT = struct.Struct('<3d').unpack_from
_TWIST = struct.Struct('<6d').unpack_from
_START_AND_STAMP = struct.Struct('<4siI').pack


def _header(data: bytes) -> tuple[Fields, int]:
    sec, nanosec, length = _STAMP_AND_LENGTH(data, START)
    return Fields(stamp=Fields(sec=sec, nanosec=nanosec)), START + 12 + length


def _count(data: bytes, at: int) -> tuple[int, int]:
    at += -at % 4
    return _COUNT(data, at)[0], at + 4


def _doubles(data: bytes, at: int) -> tuple[tuple[float, ...], int]:
    count, at = _count(data, at)
    if not count:
        return (), at
    at += (START - at) % 8
    return struct.unpack_from(f'<{count}d', data, at), at + 8 * count


def twist(data: bytes, at: int = START) -> Fields:
    x, y, z, roll, pitch, yaw = _TWIST(data, at)
    return Fields(linear=Fields(x=x, y=y, z=z), angular=Fields(x=roll, y=pitch, z=yaw))


def odometry(data: bytes) -> Fields:
    header, at = _header(data)
    header.frame_id = data[START + 12 : at - 1].decode(errors='replace')
    length, at = _count(data, at)
    child = data[at : at + length - 1].decode(errors='replace')
    at += length + (START - at - length) % 8
    x, y, z, qx, qy, qz, qw = _POSE(data, at)
    pose = Fields(position=Fields(x=x, y=y, z=z), orientation=Fields(x=qx, y=qy, z=qz, w=qw))
    speeds = twist(data, at + 7 * 8 + COVARIANCE)
    return Fields(
        header=header, child_frame_id=child, pose=Fields(pose=pose), twist=Fields(twist=speeds)
    )


def joint_state(data: bytes) -> Fields:
    header, at = _header(data)
    count, at = _count(data, at)
    names = []
    for _ in range(count):
        length, at = _count(data, at)
        names.append(data[at : at + length - 1].decode())
        at += length
    position, at = _doubles(data, at)
    velocity, at = _doubles(data, at)
    effort, _ = _doubles(data, at)
    return Fields(header=header, name=names, position=position, velocity=velocity, effort=effort)


def path(data: bytes) -> Fields:
    """Its `poses` have only a length, and `positions` stands for them."""
    header, at = _header(data)
    count, at = _count(data, at)
    positions = []
    for _ in range(count if count <= MOST_POSES else 0):
        at += 12 + _COUNT(data, at + 8)[0]
        at += (START - at) % 8
        positions.append(_POINT(data, at))
        at += 7 * 8
    return Fields(header=header, poses=range(count), positions=positions)


def _text(text: str) -> bytes:
    data = text.encode() + b'\0'
    return struct.pack('<I', len(data)) + data


def _aligned(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)


def _floats(values: Sequence[float]) -> bytes:
    return array('f', values).tobytes()  # struct would refuse what a float32 cannot hold


def battery_state_bytes(state: Any) -> bytes:
    stamp, cells, temperatures = state.header.stamp, state.cell_voltage, state.cell_temperature
    readings = (state.voltage, state.temperature, state.current)
    charges = (state.charge, state.capacity, state.design_capacity, state.percentage)
    codes = (state.power_supply_status, state.power_supply_health, state.power_supply_technology)
    pieces = (
        _START_AND_STAMP(LITTLE_ENDIAN_CDR, stamp.sec, stamp.nanosec),
        _aligned(_text(state.header.frame_id)),
        _floats(readings + charges),
        struct.pack('<3B?I', *codes, state.present, len(cells)),
        _floats(cells),
        struct.pack('<I', len(temperatures)),
        _floats(temperatures),
        _aligned(_text(state.location)),
        _text(state.serial_number),
    )
    return b''.join(pieces)


DECODERS: dict[str, Callable[[bytes], Any]] = {
    'geometry_msgs/msg/Twist': twist,
    'nav_msgs/msg/Odometry': odometry,
    'nav_msgs/msg/Path': path,
    'sensor_msgs/msg/JointState': joint_state,
}
