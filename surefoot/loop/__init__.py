"""Modes and guards. The loop takes the time and its inputs as arguments, and knows no ROS."""
