"""Runs with no ROS: `simulate`, `size`, `range` and the replay of bags."""
