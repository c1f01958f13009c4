"""Attaching to a robot in a running world, and again after that world is reset.

The world and the robot may still be loading. Attaching adds a publisher of the robot's true pose,
and a dock if one is asked for.
"""

from __future__ import annotations

import itertools
import json
import math
import re
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import TypeVar
from xml.sax.saxutils import escape

from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.files import shipped_file
from sim_power.core.geometry import Pose, wrap_angle
from sim_power.ros.gazebo.gz import Gazebo, GazeboWorld, NoAnswer, topic_word
from sim_power.ros.gazebo.scene import STOP_WIDTH, Front, SceneModel, find_front

T = TypeVar('T')

MOST_NAMES = 40  # in a message
NOTHING = '<sdf version="1.9"><model name="nothing"><static>true</static></model></sdf>'
SPAWN_TRIES = 8  # other robots' launch files may take the names that we try
DOCK = 'docking_station'
SAME_PLACE = 0.005  # m and rad; the state has six digits
FARTHEST = 1e6  # m


class NotYet(InputError):
    """Something is missing that may still come."""


@dataclass
class Retry:
    seconds: float
    tell: Callable[[str], None]
    stop: threading.Event = field(default_factory=threading.Event)

    def until(self, attempt: Callable[[], T]) -> T:
        """Repeat an attempt, saying what it waits for, until it works or the time is up."""
        deadline, told = time.monotonic() + self.seconds, ''
        while True:
            is_last = time.monotonic() >= deadline
            try:
                return attempt()
            except (NotYet, NoAnswer) as error:
                if is_last or self.stop.wait(0.2):
                    raise
                if str(error) != told:
                    told = str(error)
                    self.tell(f'{told} (waiting up to {self.seconds:g} s)')


def find_world(gazebo: Gazebo, name: str, retry: Retry) -> GazeboWorld:
    """Return the world, with the services that the rest needs."""

    def attempt() -> tuple[GazeboWorld, list[str]]:
        services = gazebo.services()
        names = sorted(re.findall(r'^/world/(\S+)/generate_world_sdf$', '\n'.join(services), re.M))
        if not names:
            raise NotYet('no Gazebo world is running; start it, with the same GZ_PARTITION')
        if name and topic_word(name) not in names:
            raise NotYet(f'there is no world {quoted(name)}; set world_name to {_listed(names)}')
        if not name and len(names) > 1:
            raise InputError(f'several worlds are running; set world_name to {_listed(names)}')
        return GazeboWorld(gazebo, name or names[0]), services

    world, services = retry.until(attempt)
    if world.service('create') not in services:
        world.add_system('UserCommands')
    # A world that has just started offers its state only after its first step, so ask again.
    if world.service('state') not in services and world.service('state') not in gazebo.services():
        world.add_system('SceneBroadcaster')
        # Added late, that system sleeps until an entity appears.
        waker = f'sim_power_{uuid.uuid4().hex[:8]}'
        world.spawn(waker, NOTHING, Pose())
        world.remove(waker)
    return world


def pick_robot(models: Sequence[SceneModel], name: str) -> SceneModel:
    """Return the named model, or with no name the only one that has a plugin and can move."""
    robots = [each for each in models if each.plugins and not each.is_static]
    if not name and len(robots) == 1:
        return robots[0]
    if not name and robots:
        names = [each.name for each in robots]
        raise InputError(f'the world has several robots; set model_name to {_listed(names)}')
    for model in models:
        if model.name == name:
            return model
    names = [each.name for each in sorted(models, key=lambda each: each not in robots)]
    wanted = f'no model {quoted(name)}' if name else 'no robot'
    guess = nearest(name, names)
    hint = f' (did you mean {quoted(guess)}?)' if guess else ''
    raise NotYet(f'the world has {wanted}{hint}; spawn it, or set model_name to {_listed(names)}')


def _listed(names: Sequence[str]) -> str:
    more = f' and {len(names) - MOST_NAMES} more' if len(names) > MOST_NAMES else ''
    return 'one of: ' + (', '.join(map(quoted, names[:MOST_NAMES])) or 'none') + more


@dataclass(frozen=True)
class Attachment:
    world: str
    model: str
    has_diff_drive: bool
    front: Front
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
        return cls(**values | {'front': Front(*values['front'])})


def attach(
    gazebo: Gazebo, world_name: str, model_name: str, dock: Pose | None, retry: Retry
) -> Attachment:
    world = find_world(gazebo, world_name, retry)

    def look() -> tuple[list[SceneModel], SceneModel]:
        models = world.models()
        return models, pick_robot(models, model_name)

    models, robot = retry.until(look)
    add_true_pose(world, robot)
    own_dock, tries = None, 0
    while dock and not (own_dock := dock_at(models, dock)):
        if (tries := tries + 1) > SPAWN_TRIES or retry.stop.is_set():
            raise InputError("Gazebo does not spawn the dock; Gazebo's own log says why")
        spawn_dock(world, free_dock_name(models), dock)
        models = world.models()
    return Attachment(
        world=world.name,
        model=robot.name,
        has_diff_drive=robot.has_plugin_with('::systems::DiffDrive'),
        front=find_front(robot.collisions),
        docks=[each.name for each in models if each.is_dock],
        own_dock=(own_dock.name, dock) if own_dock and dock else None,
    )


def restore(gazebo: Gazebo, attachment: Attachment) -> None:
    """Put back what a reset or a restart took. A reset removes every model that was spawned."""
    world = find_world(gazebo, attachment.world, Retry(0.0, tell=print))
    models = {each.name: each for each in world.models()}
    if attachment.own_dock and attachment.own_dock[0] not in models:
        spawn_dock(world, *attachment.own_dock)
    if attachment.model not in models:
        raise NotYet(
            f'{quoted(attachment.model)} has left the world, as a spawned model does at a reset; '
            'spawn it again'
        )
    add_true_pose(world, models[attachment.model])


def dock_pose(text: str) -> Pose:
    """Read the launch argument `dock`."""
    try:
        numbers = [float(word) for word in text.strip('[]()"\' ').replace(', ', ' ').split()]
    except ValueError:
        numbers = []
    if len(numbers) not in (3, 4) or not all(abs(number) < FARTHEST for number in numbers):
        raise InputError(
            f'dock is {quoted(text)}; give "x y yaw" in metres and radians, with the quotes, as in '
            'dock:="2.0 0.5 1.57"; on a raised floor, give "x y z yaw"'
        )
    x, y, *height, yaw = numbers
    if abs(yaw) > 6.3:
        raise InputError(f"dock's yaw is {yaw:g}; give it in radians, as {math.radians(yaw):.4f}")
    return Pose.from_angles((x, y, height[0] if height else 0.0), 0.0, 0.0, yaw)


def truth_topic(model: str) -> str:
    return f'/model/{topic_word(model)}/sim_power/ground_truth'


def add_true_pose(world: GazeboWorld, robot: SceneModel) -> None:
    """Give a robot an OdometryPublisher on topics of our own, unless it has ours already."""
    topic = escape(truth_topic(robot.name))
    if not robot.has_plugin_with('/sim_power/ground_truth'):
        settings = {
            'dimensions': 3,
            'odom_publish_frequency': 30,
            'odom_frame': 'world',
            'robot_base_frame': 'base_link',
            'odom_topic': topic,
            'odom_covariance_topic': f'{topic}_with_covariance',
            'tf_topic': f'{topic}_tf',
        }
        xml = ''.join(f'<{tag}>{value}</{tag}>' for tag, value in settings.items())
        world.add_system('OdometryPublisher', robot.entity, xml)


def dock_at(models: Sequence[SceneModel], pose: Pose) -> SceneModel | None:
    """Return the dock that stands at a pose. One that only overlaps it is an error."""
    for dock in (each for each in models if each.is_dock):
        distance = math.dist(dock.pose.position, pose.position)
        if max(distance, abs(wrap_angle(dock.pose.yaw - pose.yaw))) < SAME_PLACE:
            return dock
        if distance < STOP_WIDTH - SAME_PLACE:
            x, y, _ = dock.pose.position
            raise InputError(
                f'the dock would overlap {quoted(dock.name)}; share that one with '
                f'dock:="{x:g} {y:g} {dock.pose.yaw:.4g}", or remove it from the world'
            )
    return None


def free_dock_name(models: Sequence[SceneModel]) -> str:
    taken = {each.name for each in models}
    names = itertools.chain([DOCK], (f'{DOCK}_{number}' for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def spawn_dock(world: GazeboWorld, name: str, pose: Pose) -> None:
    world.spawn(name, shipped_file(f'models/{DOCK}/model.sdf').read_text(encoding='utf-8'), pose)
