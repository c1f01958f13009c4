# ros_gz_bridge for worlds/weighing.sdf.
- ros_topic_name: /clock
  gz_topic_name: /clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS
- ros_topic_name: cmd_vel
  gz_topic_name: /model/robot/cmd_vel
  ros_type_name: geometry_msgs/msg/Twist
  gz_type_name: gz.msgs.Twist
  direction: ROS_TO_GZ
- ros_topic_name: ground_truth/odom
  gz_topic_name: /model/robot/ground_truth
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS
- ros_topic_name: plate/wrench
  gz_topic_name: /model/docking_station/plate/wrench
  ros_type_name: geometry_msgs/msg/WrenchStamped
  gz_type_name: gz.msgs.Wrench
  direction: GZ_TO_ROS
# These come at every step, so they are carried only while someone listens.
- ros_topic_name: plate/contacts
  gz_topic_name: /model/docking_station/plate/contacts
  ros_type_name: ros_gz_interfaces/msg/Contacts
  gz_type_name: gz.msgs.Contacts
  direction: GZ_TO_ROS
  lazy: true
