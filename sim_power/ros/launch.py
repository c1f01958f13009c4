"""What the launch files share."""

from __future__ import annotations

import os
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from sim_power.errors import InputError, printable
from sim_power.files import shipped_file
from sim_power.ros.gazebo import gazebo_command
from sim_power.system.configuration import SystemConfig, read_system
from sim_power.system.kinds import KINDS

SWITCH = ['true', 'false', 'True', 'False']


def switch(name: str, default: bool, description: str) -> Any:
    return DeclareLaunchArgument(
        name, default_value=str(default).lower(), description=description, choices=SWITCH
    )


def is_on(context: Any, name: str) -> bool:
    return bool(IfCondition(LaunchConfiguration(name)).evaluate(context))


def power_nodes(
    context: Any, params_file: str, namespace: str, use_sim_time: bool, composed: bool
) -> list[Any]:
    """Return the actions that run a parameter file, in one process or in one for each node."""
    params_file = os.path.expanduser(params_file)  # a shell leaves ~ alone after :=
    # A namespace that the including file pushed decides which blocks match, too.
    pushed = (
        '' if namespace.startswith('/') else context.launch_configurations.get('ros_namespace', '')
    )
    # Read here in either case: launch exits with 0 when a process dies of a bad file.
    system = read_system(params_file, [f'{pushed.rstrip("/")}/{namespace.strip("/")}'])
    common = {
        'package': 'sim_power',
        'parameters': [{'use_sim_time': use_sim_time}],
        'output': 'screen',
    }
    if composed:
        return [
            Node(
                executable='power_system',
                arguments=[params_file],
                namespace=namespace or None,
                **common,
            )
        ]
    for node in system.nodes:
        if node.kind.name not in KINDS:
            raise InputError(
                f'{node.full_name} is a plug-in, with no executable; use composed:=true'
            )
    _warn_of_the_whole_file(system)
    return [
        Node(
            executable=node.kind.name,
            name=node.name,
            namespace=node.namespace or '/',
            ros_arguments=['--params-file', params_file],
            **common,
        )
        for node in system.nodes
    ]


def _warn_of_the_whole_file(system: SystemConfig) -> None:
    """Log the warnings that no process would, as each of them plans its own node alone."""
    left_to_nodes = {text for node in system.nodes for text in node.warnings}
    for text in system.warnings:
        if text not in left_to_nodes:
            get_logger('sim_power').warning(printable(text))


def example(name: str, *, world: str = '', bridge: str = '', pilot: str = '') -> Any:
    """Describe an example: worlds/NAME.sdf, config/NAME_bridge.yaml and config/NAME.yaml.

    `world` and `bridge` name another example's files to share; `pilot` is a file in config/.
    """

    def start(context: Any) -> list[Any]:
        speed = float(LaunchConfiguration('speed').perform(context))
        params_file = LaunchConfiguration('params_file').perform(context)
        config = str(shipped_file(f'config/{bridge or name}_bridge.yaml'))
        actions = [
            # Not gz_sim.launch.py: its shell leaves Gazebo running when only launch is signalled.
            ExecuteProcess(
                cmd=gazebo_command(world or name, is_on(context, 'headless'), speed),
                output='screen',
                on_exit=lambda event, context: None if context.is_shutdown else Shutdown(),
            ),
            Node(
                package='ros_gz_bridge',
                executable='parameter_bridge',
                parameters=[{'config_file': config}],
                ros_arguments=['--log-level', 'warn'],
                output='screen',
            ),
            *power_nodes(context, params_file, '', True, is_on(context, 'composed')),
        ]
        if pilot and is_on(context, 'pilot'):
            actions += power_nodes(context, str(shipped_file(f'config/{pilot}')), '', True, False)
        return actions

    return LaunchDescription(
        [
            switch('headless', False, 'Run Gazebo without its window.'),
            switch('composed', True, 'Run the power system in one process.'),
            *([switch('pilot', True, 'Let the example pilot drive.')] if pilot else []),
            DeclareLaunchArgument(
                'speed', default_value='1', description='The real-time factor to aim for.'
            ),
            DeclareLaunchArgument(
                'params_file',
                default_value=str(shipped_file(f'config/{name}.yaml')),
                description="The power system's parameter file.",
            ),
            OpaqueFunction(function=start),
        ]
    )
