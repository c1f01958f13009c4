"""The models of a running world, read from the text of its state.

Gazebo's SDF service would be easier to read, but it has no entity ids, and it reads the world from
another thread with no lock.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sim_power.core.geometry import Pose

DOCK_LINK = 'charging_dock'  # tells a copy of models/docking_station, whatever its name

_ENTITY = re.compile(r'\bid: (\d+)$(.*?)(?=^ *entities \{$|\Z)', re.M | re.S)
_COMPONENT = re.compile(r'^ *type: (\d+)\n *component: (".*")$', re.M)


class Collision(NamedTuple):
    pose: Pose  # in its model's frame
    geometry: bytes  # a gz.msgs.Geometry


@dataclass(frozen=True)
class Model:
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


def read_models(state: str) -> list[Model]:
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

    def model(number: int) -> Model:
        entity = entities[number]
        return Model(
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
