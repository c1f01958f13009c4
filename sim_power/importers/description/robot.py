"""Choosing the robot of a description, and gathering what is read from it."""

from __future__ import annotations

import math
from typing import NamedTuple

from sim_power.core.errors import InputError, quoted
from sim_power.devices.consumers.mechanics import GRAVITY
from sim_power.importers.description.frames import Frames
from sim_power.importers.description.loading import Description
from sim_power.importers.description.mass import total_mass
from sim_power.importers.description.model import Model
from sim_power.importers.description.rotors import rotor_drive
from sim_power.importers.description.sensors import sensors
from sim_power.importers.description.thrusters import thruster_drive
from sim_power.importers.description.wheels import wheeled_drive
from sim_power.importers.draft import MAX_PARTS
from sim_power.importers.plugins import is_true
from sim_power.importers.sketch import Figure, Sketch, guess, rounded

USUAL_MASS = guess(10.0, "write your robot's, with its battery")
MOST_LISTED = 12


class Described(NamedTuple):
    name: str
    where: str
    mass: Figure
    drive: list[Sketch]  # all of one kind, and without the mass
    sensors: list[Sketch]
    doubts: list[str]
    gravity: Figure | None  # of its world, unless that is the Earth's


def read_robot(path: str, name: str | None = None) -> Described:
    """Read the model of that name, or else the file's only robot."""
    description = Description(path)
    models = [Model(root, description) for root in description.models]
    hint = ''.join(f' {text}' for text in description.not_read(description.unread))
    if not models:
        raise InputError(f"{path}: has no <robot> or <model>; give the robot's URDF or SDF.{hint}")
    if name is not None:
        chosen = [model for model in models if model.name == name]
        if len(chosen) != 1:
            problem = f'has {len(chosen) or "no"} models named {quoted(name)}'
            raise InputError(f'{path}: {problem}; it has {_names(models)}.{hint}')
        return _read(chosen[0])
    if len(models) == 1 and not (description.is_world or hint):
        return _read(models[0])
    moving = [_read(model) for model in models if not is_true(model.root.text_at('static'))]
    robots = [robot for robot in moving if robot.drive]
    if len(robots) != 1:
        raise InputError(
            f'{path}: has {len(robots) or "no"} models with wheels, rotors or thrusters; give the '
            f"robot's own file, or choose with --model from {_names(robots or models)}.{hint}"
        )
    if hint:
        robots[0].doubts.append(f'The world may hold other robots.{hint}')
    return robots[0]


def _read(model: Model) -> Described:
    mass = total_mass(model) or USUAL_MASS
    frames = Frames(model)
    drives = {
        'thrusters': thruster_drive(model, frames),
        'rotors': rotor_drive(model, frames, mass.value),
        'wheels': wheeled_drive(model, frames),
    }
    used, *others = [kind for kind, drive in drives.items() if drive] or ['wheels']
    if others:
        model.doubts.append(f'It has {" and ".join(others)} too; only its {used} are counted.')
    for battery in model.plugins_like('linearbattery', 'batterydischarge')[:1]:
        model.doubts.append(
            f'The battery plugin at {model.where(battery)} is not used; sim-power import reads it.'
        )
    loads = sensors(model)
    if len(loads) + len(drives[used]) > MAX_PARTS:
        raise InputError(
            f'{model.description.path}: more than the limit of {MAX_PARTS} sensors and thrusters; '
            'give the description of one robot'
        )
    where = model.where(model.root)
    gravity = None if used == 'thrusters' else _gravity(model)
    return Described(model.name, where, mass, drives[used], loads, model.doubts, gravity)


def _gravity(model: Model) -> Figure | None:
    for world in model.root.above('world'):
        for tag in [*world.all('gravity'), *world.at('physics', 'gravity')][:1]:
            gravity = rounded(math.hypot(*model.numbers(tag, tag.text, 3)))
            if not gravity:
                model.doubts.append(f"The gravity at {model.where(tag)} is 0; the Earth's is used.")
            elif not math.isclose(gravity, GRAVITY, rel_tol=0.01):
                return Figure(gravity, f'from the world, {model.where(tag)}')
    return None


def _names(models: list[Model] | list[Described]) -> str:
    names = ', '.join(quoted(model.name, 40) for model in models[:MOST_LISTED])
    return names + (f' and {len(models) - MOST_LISTED} more' if models[MOST_LISTED:] else '')
