<?xml version="1.0" encoding="UTF-8"?>
<!-- quick_acks_fastrtps.xml in the spelling of Fast DDS 3, which Kilted has. -->
<profiles xmlns="http://www.eprosima.com">
  <data_writer profile_name="quick_acks" is_default_profile="true">
    <times>
      <heartbeat_period><sec>0</sec><nanosec>20000000</nanosec></heartbeat_period>
    </times>
  </data_writer>
</profiles>
