<?xml version="1.0" encoding="UTF-8"?>
<!-- For the tests' own publishers: Fast DDS otherwise asks for acknowledgements every 3 s. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <data_writer profile_name="quick_acks" is_default_profile="true">
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>20000000</nanosec></heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
