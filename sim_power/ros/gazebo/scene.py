"""The models of a running world, read from the text of its state, and where a robot's front is.

Gazebo's SDF service would be easier to read, but it has no entity ids, and it reads the world from
another thread with no lock.
"""

from __future__ import annotations

import ast
import math
import re
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sim_power.core.geometry import Pose, Vector

DOCK_LINK = 'charging_dock'  # tells a copy of models/docking_station, whatever its name

_ENTITY = re.compile(r'\bid: (\d+)$(.*?)(?=^ *entities \{$|\Z)', re.M | re.S)
_COMPONENT = re.compile(r'^ *type: (\d+)\n *component: (".*")$', re.M)
STOP_WIDTH, STOP_HEIGHT = 0.4, 0.3  # m, of models/docking_station
BOX, CYLINDER, SPHERE, CAPSULE, ELLIPSOID = 3, 4, 6, 13, 14  # fields of gz.msgs.Geometry
SHAPES = {BOX, CYLINDER, SPHERE, CAPSULE, ELLIPSOID}
FORWARD, LEFT, RIGHT, DOWN = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, -1.0, 0.0), (0.0, 0.0, -1.0)


class Collision(NamedTuple):
    pose: Pose  # in its model's frame
    geometry: bytes  # a gz.msgs.Geometry


@dataclass(frozen=True)
class SceneModel:
    entity: int
    name: str
    pose: Pose
    is_static: bool
    is_dock: bool
    plugins: bytes  # a gz.msgs.Plugin_V, in which names and settings stand as plain text
    collisions: tuple[Collision, ...]

    def has_plugin_with(self, text: str) -> bool:
        return text.encode() in self.plugins


def _type_id(component: str) -> int:
    """Return the number by which Gazebo knows a kind of component: its name's FNV-1a hash."""
    value = 0xCBF29CE484222325
    for byte in f'gz_sim_components.{component}'.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


_WANTED = 'World Model Collision Name ParentEntity Pose Static Geometry SystemPluginInfo'
_NAMES = {str(_type_id(name)): name for name in _WANTED.split()}
Entity = dict[str, bytes]


def read_models(state: str) -> list[SceneModel]:
    """Return the models at the top of the world, by name."""
    entities: dict[int, Entity] = {}
    children = defaultdict(list)
    for number, body in _ENTITY.findall(state):
        entity = entities[int(number)] = {
            _NAMES[kind]: ast.literal_eval(f'b{value}')
            for kind, value in _COMPONENT.findall(body)
            if kind in _NAMES
        }
        children[int(entity.get('ParentEntity', 0))].append(int(number))

    def collisions(parent: int, frame: Pose) -> Iterator[Collision]:
        for child in children[parent]:
            entity = entities[child]
            pose = frame.compose(_pose(entity))
            if 'Collision' in entity:
                yield Collision(pose, entity.get('Geometry', b''))
            yield from collisions(child, pose)

    def model(number: int) -> SceneModel:
        entity = entities[number]
        return SceneModel(
            entity=number,
            name=_name(entity),
            pose=_pose(entity),
            is_static=entity.get('Static') == b'1',
            is_dock=any(_name(entities[child]) == DOCK_LINK for child in children[number]),
            plugins=entity.get('SystemPluginInfo', b''),
            collisions=tuple(collisions(number, Pose())),
        )

    worlds = [number for number, entity in entities.items() if 'World' in entity]
    found = [
        model(each) for world in worlds for each in children[world] if 'Model' in entities[each]
    ]
    return sorted(found, key=lambda each: each.name)


def _name(entity: Entity) -> str:
    return entity.get('Name', b'').decode(errors='replace')


def _pose(entity: Entity) -> Pose:
    x, y, z, roll, pitch, yaw = map(float, entity.get('Pose', b'0 0 0 0 0 0').split())
    return Pose.from_angles((x, y, z), roll, pitch, yaw)


class Front(NamedTuple):
    """The point on the floor under the foremost part that meets the stop, in the model's frame."""

    x: float
    z: float
    is_certain: bool  # false if a shape could not be measured, as a mesh cannot


def find_front(collisions: Sequence[Collision]) -> Front:
    known = [each for each in collisions if SHAPES & _fields(each.geometry).keys()]
    floor = -max((_reach(each, DOWN) for each in known), default=0.0)
    fronts = [
        _reach(each, FORWARD)
        for each in known
        if -_reach(each, DOWN) < floor + STOP_HEIGHT
        and min(_reach(each, LEFT), _reach(each, RIGHT)) > -STOP_WIDTH / 2
    ]
    return Front(max(fronts, default=0.0), floor, bool(fronts) and len(known) == len(collisions))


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
