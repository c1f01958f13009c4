"""Finding the world and the robot, while either may still be loading."""

from __future__ import annotations

import re
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.geometry import Pose
from sim_power.ros.gazebo.gz import Gazebo, NoAnswer, World, topic_word
from sim_power.ros.gazebo.scene import Model, read_models

T = TypeVar('T')

MOST_NAMES = 40  # in a message
NOTHING = '<sdf version="1.9"><model name="nothing"><static>true</static></model></sdf>'


class NotYet(InputError):
    """Something is missing that may still come."""


@dataclass
class Patience:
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


def find_world(gazebo: Gazebo, name: str, patience: Patience) -> World:
    """Return the world, with the services that the rest needs."""

    def attempt() -> tuple[World, list[str]]:
        services = gazebo.services()
        names = sorted(re.findall(r'^/world/(\S+)/generate_world_sdf$', '\n'.join(services), re.M))
        if not names:
            raise NotYet('no Gazebo world is running; start it, with the same GZ_PARTITION')
        if name and topic_word(name) not in names:
            raise NotYet(f'there is no world {quoted(name)}; set world_name to {_listed(names)}')
        if not name and len(names) > 1:
            raise InputError(f'several worlds are running; set world_name to {_listed(names)}')
        return World(gazebo, name or names[0]), services

    world, services = patience.until(attempt)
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


def survey(world: World) -> list[Model]:
    return read_models(world.state())


def pick_robot(models: Sequence[Model], name: str) -> Model:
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
