"""The physics. No ROS, no clock and no I/O: every model is told how much time has passed."""
