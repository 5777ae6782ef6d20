<?xml version="1.0"?>
<package format="3">
  <name>surefoot</name>
  <version>0.1.0</version>
  <description>Run, swap and train learned policies on ANYmal and the Unitree H1-2.</description>
  <maintainer email="maintainers@surefoot.invalid">Surefoot maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>grid_map_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rmw_fastrtps_cpp</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>surefoot_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <!-- onnxruntime, onnx, pydantic 2 and tyro come from pip: see setup.py. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
