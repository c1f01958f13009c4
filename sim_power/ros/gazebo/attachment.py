"""Attaching to a robot in a running world, and again after that world is reset."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from sim_power.core.errors import InputError, quoted
from sim_power.core.geometry import Pose
from sim_power.ros.gazebo import fittings
from sim_power.ros.gazebo.body import Nose, find_nose
from sim_power.ros.gazebo.gz import Gazebo
from sim_power.ros.gazebo.scene import Model
from sim_power.ros.gazebo.survey import NotYet, Patience, find_world, pick_robot, survey

SPAWN_TRIES = 8  # other robots' launch files may take the names that we try


@dataclass(frozen=True)
class Attachment:
    world: str
    model: str
    has_diff_drive: bool
    nose: Nose
    docks: list[str]  # every copy of the shipped dock in the world
    own_dock: tuple[str, Pose] | None = None  # the one that `dock` asks for

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Attachment:
        values = json.loads(text)
        if values['own_dock']:
            name, pose = values['own_dock']
            values['own_dock'] = name, Pose(*map(tuple, pose))
        return cls(**values | {'nose': Nose(*values['nose'])})


def attach(
    gazebo: Gazebo, world_name: str, model_name: str, dock: Pose | None, patience: Patience
) -> Attachment:
    world = find_world(gazebo, world_name, patience)
    models: list[Model] = []

    def look() -> None:
        models[:] = survey(world)
        pick_robot(models, model_name)

    patience.until(look)
    robot = pick_robot(models, model_name)
    fittings.add_true_pose(world, robot)
    own_dock, tries = None, 0
    while dock and not (own_dock := fittings.dock_at(models, dock)):
        if (tries := tries + 1) > SPAWN_TRIES or patience.stop.is_set():
            raise InputError("Gazebo does not spawn the dock; Gazebo's own log says why")
        fittings.spawn_dock(world, fittings.free_dock_name(models), dock)
        models = survey(world)
    return Attachment(
        world=world.name,
        model=robot.name,
        has_diff_drive=robot.has_plugin_with('::systems::DiffDrive'),
        nose=find_nose(robot.collisions),
        docks=[each.name for each in models if each.is_dock],
        own_dock=(own_dock.name, dock) if own_dock and dock else None,
    )


def restore(gazebo: Gazebo, attachment: Attachment) -> None:
    """Put back what a reset or a restart took. A reset removes every model that was spawned."""
    world = find_world(gazebo, attachment.world, Patience(0.0, tell=print))
    models = {each.name: each for each in survey(world)}
    if attachment.own_dock and attachment.own_dock[0] not in models:
        fittings.spawn_dock(world, *attachment.own_dock)
    if attachment.model not in models:
        raise NotYet(
            f'{quoted(attachment.model)} has left the world, as a spawned model does at a reset; '
            'spawn it again'
        )
    fittings.add_true_pose(world, models[attachment.model])
