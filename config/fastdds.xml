<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on hardware, unless the environment names another profile. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="surefoot" is_default_profile="true">
    <rtps>
      <listenSocketBufferSize>4194304</listenSocketBufferSize>
      <!-- ROS matches types by name. Fast DDS 3.2's thread that looks up their definitions can crash its process. -->
      <propertiesPolicy><properties>
        <property><name>fastdds.type_propagation</name><value>disabled</value></property>
      </properties></propertiesPolicy>
    </rtps>
  </participant>
  <!-- An answer waits this long for a new client to be discovered, in the policy node's own loop. The default is 100 ms. -->
  <data_writer profile_name="service">
    <qos><reliability>
      <kind>RELIABLE</kind>
      <max_blocking_time><sec>0</sec><nanosec>1000000</nanosec></max_blocking_time>
    </reliability></qos>
  </data_writer>
</profiles>
