"""The parameters and bridges that join a parameter file's nodes to an attached robot."""

from __future__ import annotations

import math
import re
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import yaml

from sim_power.config.nodes import NodeConfig, SystemConfig
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice, Notices
from sim_power.core.params.writer import yaml_block
from sim_power.ros.gazebo.attachment import Attachment, truth_topic
from sim_power.ros.gazebo.gz import topic_word

TRUTH = 'ground_truth/odom'
ENABLE = 'power/drive_enabled'
DETECTOR = 'dock_detector'
YAW_TOLERANCE = 0.5  # rad; turned further, a robot touches the stop with its corner
TF_SETTINGS = {'world_frame', 'charging_port_frame', 'tf_topic'}


@dataclass
class Connections:
    namespace: str
    powered_topic: str
    parameters: dict[str, dict[str, Any]] = field(default_factory=dict)  # by node
    bridges: list[dict[str, str]] = field(default_factory=list)
    notices: Notices = field(default_factory=Notices)

    def bridge(self, gz: str, ros: str, types: tuple[str, str], to_gazebo: bool = False) -> None:
        self.bridges.append(
            {
                'gz_topic_name': gz,
                'ros_topic_name': ros,
                'gz_type_name': f'gz.msgs.{types[0]}',
                'ros_type_name': types[1],
                'direction': 'ROS_TO_GZ' if to_gazebo else 'GZ_TO_ROS',
            }
        )

    @property
    def parameter_file(self) -> str:
        return ''.join(yaml_block(*block) for block in self.parameters.items())

    @property
    def bridge_file(self) -> str:
        return yaml.safe_dump(self.bridges)


def own_nodes(system: SystemConfig, namespace: str) -> list[NodeConfig]:
    """Return the nodes of the robot in a namespace, which must have a battery."""
    nodes = [node for node in system.nodes if node.namespace == namespace]
    if not any(node.kind.name == 'battery' for node in nodes):
        raise InputError(
            f'params_file has no battery in the namespace {namespace or "/"}; '
            "add a block '/**/battery:', or set namespace"
        )
    return nodes


def connect(nodes: list[NodeConfig], robot: Attachment, published: Container[str]) -> Connections:
    """Connect one robot's nodes. `published` holds the ROS topics that have a publisher."""
    battery = _drive_battery(nodes)
    space = battery.namespace
    connections = Connections(space, battery.resolve(battery.settings.bus_topic('powered')))
    connections.bridge(
        truth_topic(robot.model), f'{space}/{TRUTH}', ('Odometry', 'nav_msgs/msg/Odometry')
    )
    if '/clock' not in published:  # a second publisher would make time jump back for other nodes
        clock = f'/world/{topic_word(robot.world)}/clock'
        connections.bridge(clock, '/clock', ('Clock', 'rosgraph_msgs/msg/Clock'))
    if robot.has_diff_drive:
        enable = f'/model/{topic_word(robot.model)}/enable'
        connections.bridge(
            enable, f'{space}/{ENABLE}', ('Boolean', 'std_msgs/msg/Bool'), to_gazebo=True
        )
    elif not _has_drive_gate(nodes):
        text = f'{quoted(robot.model)} has no DiffDrive, so an empty battery does not stop it'
        fix = (
            'add a power_gate to params_file, last before the drive: its input_topic is the one '
            "that everything commands (Nav2's docking_server and collision_monitor too), and its "
            'output_topic is a new one that only the drive, or its bridge, reads'
        )
        connections.notices.add(Notice('drive_not_stopped', '', text, fix))
    for node in nodes:
        if node.kind.device:
            _connect_consumer(connections, node, published)
    detectors = [node for node in nodes if node.kind.name == DETECTOR]
    for node in detectors:
        _connect_detector(connections, node, robot)
    if robot.docks and not detectors:
        values = _on_shipped_docks(connections, robot, battery.settings.power_bus, {})
        connections.parameters[f'{space}/{DETECTOR}'] = {'kind': DETECTOR, **values}
    return connections


def _has_drive_gate(nodes: list[NodeConfig]) -> bool:
    """Tell whether a gate may stop the drive. One that follows a constant load is a sensor's."""
    sensors = {node.full_name for node in nodes if node.kind.name == 'constant_consumer'}
    return any(node.kind.name == 'power_gate' and node.follows not in sensors for node in nodes)


def _drive_battery(nodes: list[NodeConfig]) -> NodeConfig:
    """Return the battery that feeds the drive, or else the first."""
    drives = ('drive_consumer', 'cmd_vel_consumer', 'mechanical_energy_consumer')
    buses = [node.bus for node in nodes if node.kind.name in drives]
    batteries = SystemConfig(nodes).batteries
    return next((node for node in batteries if node.bus in buses), batteries[0])


def _connect_consumer(
    connections: Connections, node: NodeConfig, published: Container[str]
) -> None:
    """Give a consumer of odometry the true pose, unless its file names a topic that is live."""
    topic = getattr(node.settings, 'odometry_topic', '')
    if not topic or node.resolve(topic) == node.resolve(TRUTH):
        return
    if 'odometry_topic' in node.stated:
        if node.resolve(topic) in published:
            return
        text = f'nothing publishes {node.resolve(topic)}, so it reads the true pose on {TRUTH}'
        fix = 'remove its odometry_topic, or start that publisher first'
        connections.notices.add(Notice('true_pose_used', node.full_name, text, fix))
    frame = {'twist_frame': 'child'} if 'twist_frame' in node.stated else {}
    connections.parameters[node.full_name] = {'odometry_topic': TRUTH, **frame}


def _connect_detector(connections: Connections, node: NodeConfig, robot: Attachment) -> None:
    s = node.settings
    stated = {name: getattr(s, name) for name in node.stated}
    source = 'tf' if stated.keys() & TF_SETTINGS else 'odometry'
    source = stated.get('pose_source', source)
    has_own_pose = source == 'tf' or node.resolve(s.odometry_topic) != node.resolve(TRUTH)
    topics = s.pose_topics if 'dock_pose_topics' in stated or not robot.docks else ()
    for topic in topics:
        if name := re.fullmatch('/model/([^/]+)/pose', topic):
            _bridge_pose(connections, robot.world, name[1], topic)
    if robot.docks:
        if has_own_pose:
            text = (
                f"takes the robot's pose from {TRUTH}, and not as params_file says, as the docks' "
                "poses are in Gazebo's frame"
            )
            fix = 'give any dock_poses in that too'
            connections.notices.add(Notice('true_pose_used', node.full_name, text, fix))
        values = _on_shipped_docks(connections, robot, s.power_bus, stated)
    elif has_own_pose:
        values = {'pose_source': source}
    else:
        values = {'pose_source': 'odometry', 'markers_in_base_frame': True}
    changed = {name: value for name, value in values.items() if stated.get(name) != value}
    if changed:
        connections.parameters[node.full_name] = changed


def _on_shipped_docks(
    connections: Connections, robot: Attachment, bus: str, stated: dict[str, Any]
) -> dict[str, Any]:
    """Return a detector's parameters for the shipped docks. What its file states is kept."""
    topics = [f'/docks/{_ros_word(name)}/pose' for name in robot.docks]
    for name, topic in zip(robot.docks, topics, strict=True):
        _bridge_pose(connections, robot.world, name, topic)
    if not robot.front.is_certain and 'charging_port_offset_x' not in stated:
        text = (
            f'{quoted(robot.model)} has mesh collisions, which are not measured, so its front is '
            f'taken to be {robot.front.x:.3f} m ahead of its origin'
        )
        block = f'/**/{DETECTOR}: {{ros__parameters: {{charging_port_offset_x: METRES}}}}'
        fix = f"to be sure that it docks, add '{block}' to params_file"
        connections.notices.add(Notice('front_not_measured', '', text, fix))
    is_at_rear = stated.get('charging_port_offset_x', 0.0) < 0
    defaults = {
        'power_bus': bus,
        'charging_port_offset_x': round(robot.front.x, 4),
        'charging_port_offset_z': round(robot.front.z, 4),
        'yaw_offset': math.pi if is_at_rear else 0.0,
        'yaw_tolerance': YAW_TOLERANCE,
        'publish_detected_pose': True,
        'markers_in_base_frame': True,
    }
    return {
        **{name: value for name, value in defaults.items() if name not in stated},
        'pose_source': 'odometry',
        'odometry_topic': TRUTH,
        'dock_pose_topics': [*stated.get('dock_pose_topics', ()), *topics],
    }


def _bridge_pose(connections: Connections, world: str, model: str, topic: str) -> None:
    """Bridge a PosePublisher, whose topic depends on how its model came into the world."""
    if all(entry['ros_topic_name'] != topic for entry in connections.bridges):
        spawned = f'/{topic_word(model)}/pose'
        loaded = f'/model{spawned}'
        after_reset = f'/world/{topic_word(world)}{loaded}'
        for source in (spawned, loaded, after_reset):
            connections.bridge(source, topic, ('Pose', 'geometry_msgs/msg/Pose'))


def _ros_word(name: str) -> str:
    """Return a word that a ROS topic may hold, a different one for each name."""
    return re.sub(r'[^A-Za-z0-9_]|_(?=_)|^[\d_]|_$', lambda found: f'x{ord(found[0]):x}', name)
