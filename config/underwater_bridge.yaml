# ros_gz_bridge for worlds/underwater.sdf.
- ros_topic_name: /clock
  gz_topic_name: /clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS
- ros_topic_name: cmd_thrust
  gz_topic_name: /model/tethys/joint/propeller_joint/cmd_thrust
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ
- ros_topic_name: rudder
  gz_topic_name: /model/tethys/joint/vertical_fins_joint/0/cmd_pos
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ
- ros_topic_name: elevator
  gz_topic_name: /model/tethys/joint/horizontal_fins_joint/0/cmd_pos
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ
- ros_topic_name: /ocean_current
  gz_topic_name: /ocean_current
  ros_type_name: geometry_msgs/msg/Vector3
  gz_type_name: gz.msgs.Vector3d
  direction: ROS_TO_GZ
- ros_topic_name: propeller_speed
  gz_topic_name: /model/tethys/joint/propeller_joint/ang_vel
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: GZ_TO_ROS
- ros_topic_name: ground_truth/odom
  gz_topic_name: /model/tethys/ground_truth
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS
- ros_topic_name: /model/docking_station/pose
  gz_topic_name: /model/docking_station/pose
  ros_type_name: geometry_msgs/msg/Pose
  gz_type_name: gz.msgs.Pose
  direction: GZ_TO_ROS
# After a world reset Gazebo publishes the dock's pose here instead.
- ros_topic_name: /model/docking_station/pose
  gz_topic_name: /world/underwater/model/docking_station/pose
  ros_type_name: geometry_msgs/msg/Pose
  gz_type_name: gz.msgs.Pose
  direction: GZ_TO_ROS
