# Mapping rules for ros1_bridge. It pairs packages named *_msgs, and fields of the same name, by itself.
# Only Contact needs a rule: two of its fields are camelCase in ROS 1. Not verified against a robot.
- ros1_package_name: anymal_msgs
  ros1_message_name: Contact
  ros2_package_name: anymal_msgs
  ros2_message_name: Contact
  fields_1_to_2:
    header: header
    name: name
    state: state
    wrench: wrench
    position: position
    normal: normal
    frictionCoefficient: friction_coefficient
    restitutionCoefficient: restitution_coefficient
