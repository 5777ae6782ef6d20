"""A motionless ANYmal on the robot's own topics, made of rclpy alone: ros_robot.py REPORT."""

import json
import sys
import time
from pathlib import Path

import rclpy

from policy_nodes.bringup import interfaces
from surefoot.robots import load_robot

interfaces.provide(interfaces.NEEDED["anymal"])

from anymal_msgs.msg import AnymalState
from series_elastic_actuator_msgs.msg import SeActuatorCommands

rclpy.init()
node, robot, report, commands = rclpy.create_node("anymal"), load_robot("anymal_c"), Path(sys.argv[1]), []
states = node.create_publisher(AnymalState, "/state_estimator/anymal_state", 1)
node.create_subscription(SeActuatorCommands, "/motion_control_manager/actuator_commands", commands.append, 10)
state = AnymalState()
state.joints.name, state.joints.position = robot.joint_names, robot.per_joint("stance").tolist()
for tick in range(15_000):
    state.header.stamp, state.joints.velocity = node.get_clock().now().to_msg(), [tick % 2 * 1e-3] * 12
    states.publish(state)
    rclpy.spin_once(node, timeout_sec=0)
    if tick % 10 == 0:
        report.with_suffix(".new").write_text(json.dumps({"commands": len(commands)}))
        report.with_suffix(".new").replace(report)
    time.sleep(0.004)
