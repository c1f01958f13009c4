"""The watcher behind `top`, `monitor` and `Probe`. Only `graph.py` needs rclpy."""
