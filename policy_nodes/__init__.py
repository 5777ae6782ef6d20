"""ROS 2 nodes, the robot links and bring-up."""
