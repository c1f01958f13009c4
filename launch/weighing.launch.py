"""A dock that weighs its robot on four load cells, and charges it only while it stands there."""

from launch import LaunchDescription

from sim_power.ros.launch import example


def generate_launch_description() -> LaunchDescription:
    return example('weighing', pilot='weighing_pilot.yaml')
