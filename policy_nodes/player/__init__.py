"""A bag in the robot's place."""
