"""A sweeper that patrols, runs low, docks, charges and leaves."""

from launch import LaunchDescription

from sim_power.ros.launch import example


def generate_launch_description() -> LaunchDescription:
    return example('docking', pilot='docking_pilot.yaml')
