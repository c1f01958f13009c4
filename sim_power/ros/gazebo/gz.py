"""Starting Gazebo and calling its services, by the gz command, as ROS has no bindings for them."""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree import ElementTree

from sim_power.core.errors import InputError, quoted
from sim_power.core.files import shipped_file
from sim_power.core.geometry import Pose
from sim_power.ros.gazebo.scene import SceneModel, read_models

TIMEOUT = 10  # s, for a service's answer


class NoAnswer(InputError):
    """Gazebo did not answer, perhaps only because it is still loading."""


def text(value: str) -> str:
    """Quote text for a request."""
    return json.dumps(value, ensure_ascii=False)


def topic_word(name: str) -> str:
    """Return a name as Gazebo writes it into a topic."""
    return re.sub(r'@|~|//|:=', '', name.replace(' ', '_'))


@dataclass(frozen=True)
class Gazebo:
    environment: Mapping[str, str]

    def run(self, *words: str) -> str:
        try:
            return subprocess.run(
                ['gz', *words],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors='replace',
                timeout=3 * TIMEOUT,
            ).stdout
        except FileNotFoundError:
            raise InputError('the gz command is missing; install Gazebo, and source it') from None
        except subprocess.TimeoutExpired:
            raise NoAnswer(f'gz {words[0]} hangs; check GZ_IP and the network') from None

    def services(self) -> list[str]:
        return self.run('service', '--list').split()


@dataclass(frozen=True)
class GazeboWorld:
    gazebo: Gazebo
    name: str

    def service(self, name: str) -> str:
        return f'/world/{topic_word(self.name)}/{name}'

    def call(self, service: str, kind: str, request: str, reply: str = 'Boolean') -> str:
        answer = self.gazebo.run(
            *('service', '--service', self.service(service), '--timeout', f'{TIMEOUT * 1000}'),
            *('--reqtype', f'gz.msgs.{kind}', '--reptype', f'gz.msgs.{reply}', '--req', request),
        )
        if not answer.strip():
            raise NoAnswer(
                f'the world {quoted(self.name)} does not answer on {self.service(service)}; '
                'check that Gazebo is still running'
            )
        return answer

    def models(self) -> list[SceneModel]:
        return read_models(self.call('state', 'Empty', '', reply='SerializedStepMap'))

    def add_system(self, name: str, entity: int = 0, settings: str = '') -> None:
        """Add one of Gazebo's own systems to an entity; 0 is the world."""
        library = 'gz-sim' + re.sub('[A-Z]', r'-\g<0>', name).lower() + '-system'
        plugin = (
            f'name: "gz::sim::systems::{name}" filename: "{library}" innerxml: {text(settings)}'
        )
        self.call(
            'entity/system/add', 'EntityPlugin_V', f'entity {{id: {entity}}} plugins {{{plugin}}}'
        )

    def spawn(self, name: str, sdf: str, pose: Pose) -> None:
        """Ask for a model. Gazebo agrees at once, and drops it later if the name is taken."""
        place = 'position {{x: {} y: {} z: {}}}'.format(*pose.position)
        turn = 'orientation {{x: {} y: {} z: {} w: {}}}'.format(*pose.orientation)
        request = f'name: {text(name)} sdf: {text(sdf)} pose {{{place} {turn}}}'
        self.call('create', 'EntityFactory', request)

    def remove(self, name: str) -> None:
        self.call('remove', 'Entity', f'name: {text(name)} type: MODEL')


def gazebo_command(world: str, headless: bool, speed: float) -> list[str]:
    """Return the command for worlds/WORLD.sdf, aiming at `speed` times real time."""
    path = shipped_file(f'worlds/{world}.sdf')
    step = float(ElementTree.parse(path).findtext('world/physics/max_step_size', '0.001'))
    return ['gz', 'sim', '-r', *(['-s'] if headless else []), '-z', f'{speed / step:g}', str(path)]
