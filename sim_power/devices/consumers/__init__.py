"""What each consumer does with its messages. No rclpy, so live nodes and bag replay share it."""
