"""Missions, fits and imports, with no ROS."""
