"""What we add to a running world: a publisher of the robot's true pose, and a dock."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from xml.sax.saxutils import escape

from sim_power.core.errors import InputError, quoted
from sim_power.core.files import shipped_file
from sim_power.core.geometry import Pose, wrap_angle
from sim_power.ros.gazebo.body import STOP_WIDTH
from sim_power.ros.gazebo.gz import World, topic_word
from sim_power.ros.gazebo.scene import Model

DOCK = 'docking_station'
SAME_PLACE = 0.005  # m and rad; the state has six digits
FARTHEST = 1e6  # m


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


def add_true_pose(world: World, robot: Model) -> None:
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


def dock_at(models: Sequence[Model], pose: Pose) -> Model | None:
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


def free_dock_name(models: Sequence[Model]) -> str:
    taken = {each.name for each in models}
    names = itertools.chain([DOCK], (f'{DOCK}_{number}' for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def spawn_dock(world: World, name: str, pose: Pose) -> None:
    world.spawn(name, shipped_file(f'models/{DOCK}/model.sdf').read_text(encoding='utf-8'), pose)
