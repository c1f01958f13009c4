"""A Tethys-class underwater vehicle, at rest on its dock until it is given thrust."""

from launch import LaunchDescription

from sim_power.ros.launch import example


def generate_launch_description() -> LaunchDescription:
    return example('underwater')
