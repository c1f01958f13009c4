"""The command line and the ROS executables."""
