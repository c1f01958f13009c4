"""What a robot's motion costs, whether it was logged or is only planned."""
