"""Attaching a power system to a robot in a running Gazebo, for gazebo.launch.py."""
