"""A quadrotor that circles upwards until its pack is empty."""

from launch import LaunchDescription
from launch.actions import ExecuteProcess
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration

from sim_power.launching import example, switch

SPIRAL = '{linear: {x: 0.8, z: 0.07}, angular: {z: 0.6}}'


def generate_launch_description() -> LaunchDescription:
    pilot = ExecuteProcess(
        cmd=['ros2', 'topic', 'pub', 'cmd_vel_in', 'geometry_msgs/msg/Twist', SPIRAL],
        name='pilot',
        condition=IfCondition(LaunchConfiguration('pilot')),
    )
    return example('drone', extras=[switch('pilot', True, 'Fly a slow spiral.'), pilot])
