"""The ROS nodes. Each is wiring: a part, and the topics that its state goes out on."""
