"""The power system of a robot that is already in a running Gazebo. Neither needs an edit."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration

from sim_power.core.errors import InputError
from sim_power.ros.gazebo.actions import attached_power_system
from sim_power.ros.launch import scoped, switch

ARGUMENTS = {
    'params_file': ('', 'The parameter file that describes the power system. It is required.'),
    'namespace': ('', "The robot's."),
    'model_name': ('', "The robot's name in Gazebo. It is found if there is one robot."),
    'world_name': ('', "The world's name. It is found if there is one world."),
    'dock': ('', '"x y yaw" of a dock to spawn, where yaw is the heading of a docked robot.'),
    'timeout': ('30', 'The seconds to wait for the world, and then for the robot.'),
}


def start(context: LaunchContext) -> list[object]:
    params_file = LaunchConfiguration('params_file').perform(context)
    if not params_file:
        raise InputError(
            'params_file is not given; write one with "sim-power init -o power.yaml", '
            'and add params_file:=power.yaml'
        )
    return attached_power_system(context, params_file)


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    composed = switch('composed', True, 'Run all nodes in one process, which is far cheaper.')
    return scoped([*declared, composed], start)
