"""Where a robot's body meets the dock's stop, from its collision shapes."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from sim_power.core.geometry import Vector
from sim_power.ros.gazebo.scene import Collision

STOP_WIDTH, STOP_HEIGHT = 0.4, 0.3  # m, of models/docking_station
BOX, CYLINDER, SPHERE, CAPSULE, ELLIPSOID = 3, 4, 6, 13, 14  # fields of gz.msgs.Geometry
SHAPES = {BOX, CYLINDER, SPHERE, CAPSULE, ELLIPSOID}
FORWARD, LEFT, RIGHT, DOWN = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, -1.0, 0.0), (0.0, 0.0, -1.0)


class Nose(NamedTuple):
    """The point on the floor under the foremost part that meets the stop, in the model's frame."""

    x: float
    z: float
    is_certain: bool  # false if a shape could not be measured, as a mesh cannot


def find_nose(collisions: Sequence[Collision]) -> Nose:
    known = [each for each in collisions if SHAPES & _fields(each.geometry).keys()]
    floor = -max((_reach(each, DOWN) for each in known), default=0.0)
    fronts = [
        _reach(each, FORWARD)
        for each in known
        if -_reach(each, DOWN) < floor + STOP_HEIGHT
        and min(_reach(each, LEFT), _reach(each, RIGHT)) > -STOP_WIDTH / 2
    ]
    return Nose(max(fronts, default=0.0), floor, bool(fronts) and len(known) == len(collisions))


def _reach(collision: Collision, direction: Vector) -> float:
    """Return how far a shape extends from its model's origin in a direction."""
    x, y, z = collision.pose.inverse().rotate(direction)
    geometry = _fields(collision.geometry)
    (kind,) = SHAPES & geometry.keys()
    shape = _fields(geometry[kind])
    if kind in (BOX, ELLIPSOID):
        size = _fields(shape.get(2, b''))
        along = [abs(share) * size.get(field, 0.0) for field, share in ((2, x), (3, y), (4, z))]
        extent = sum(along) / 2 if kind == BOX else math.hypot(*along)
    else:
        radius, length = shape.get(2, 0.0), shape.get(3, 0.0)
        extent = radius * (math.hypot(x, y) if kind == CYLINDER else 1.0) + abs(z) * length / 2
    centre = sum(a * b for a, b in zip(collision.pose.position, direction, strict=True))
    return float(centre + extent)


def _fields(data: bytes) -> dict[int, Any]:
    """Read a protobuf message of integers, doubles and nested bytes, by field number."""
    fields: dict[int, Any] = {}
    at = 0
    while at < len(data):
        key, at = _integer(data, at)
        number, wire_type = divmod(key, 8)
        if wire_type == 1:
            (fields[number],) = struct.unpack_from('<d', data, at)
            at += 8
        else:
            fields[number], at = _integer(data, at)
        if wire_type == 2:
            fields[number], at = data[at : at + fields[number]], at + fields[number]
    return fields


def _integer(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] >= 128:
        value, shift, at = value + ((data[at] - 128) << shift), shift + 7, at + 1
    return value + (data[at] << shift), at + 1
