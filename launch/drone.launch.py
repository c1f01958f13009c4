"""A quadrotor that circles upwards until its pack is empty."""

from launch import LaunchDescription

from sim_power.ros.launch import example


def generate_launch_description() -> LaunchDescription:
    return example('drone', pilot='drone_pilot.yaml')
