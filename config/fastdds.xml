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
</profiles>
