"""The little of rclpy that every node shares."""
