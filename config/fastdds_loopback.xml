<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on 127.0.0.1 alone. No shared memory: a killed process would leave its locks and segments behind. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="surefoot_loopback" is_default_profile="true">
    <rtps>
      <!-- As in fastdds.xml. -->
      <propertiesPolicy><properties>
        <property><name>fastdds.type_propagation</name><value>disabled</value></property>
      </properties></propertiesPolicy>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>loopback</transport_id></userTransports>
      <builtin>
        <!-- A newcomer often misses the first answer, and would wait 3 s for the next. No shorter,
             as Fast DDS 3.2 can deadlock if it announces itself just as a peer leaves. -->
        <discovery_config><leaseAnnouncement><sec>1</sec></leaseAnnouncement></discovery_config>
        <!-- An empty unicast locator turns multicast discovery off. -->
        <metatrafficUnicastLocatorList><locator/></metatrafficUnicastLocatorList>
        <initialPeersList><locator><udpv4><address>127.0.0.1</address></udpv4></locator></initialPeersList>
      </builtin>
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
