"""The ROS nodes, and the runtime that runs one or many of them in a process."""
