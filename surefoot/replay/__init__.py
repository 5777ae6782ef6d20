"""Recordings and other bags, run through a policy. It needs no ROS."""
