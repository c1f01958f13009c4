"""OpenMowerNext's battery and dock topics, from a robot that mows the docking world."""

from launch import LaunchDescription

from sim_power.ros.launch import example


def generate_launch_description() -> LaunchDescription:
    return example('mower', world='docking', bridge='docking', pilot='mower_pilot.yaml')
