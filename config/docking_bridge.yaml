# ros_gz_bridge for worlds/docking.sdf.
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
- ros_topic_name: brush/speed
  gz_topic_name: /model/robot/brush/speed
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ
- ros_topic_name: brush/wrench
  gz_topic_name: /model/robot/brush/wrench
  ros_type_name: geometry_msgs/msg/WrenchStamped
  gz_type_name: gz.msgs.Wrench
  direction: GZ_TO_ROS
- ros_topic_name: joint_states
  gz_topic_name: /model/robot/joint_states
  ros_type_name: sensor_msgs/msg/JointState
  gz_type_name: gz.msgs.Model
  direction: GZ_TO_ROS
- ros_topic_name: ground_truth/odom
  gz_topic_name: /model/robot/ground_truth
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS
- ros_topic_name: /tf
  gz_topic_name: /model/robot/ground_truth_tf
  ros_type_name: tf2_msgs/msg/TFMessage
  gz_type_name: gz.msgs.Pose_V
  direction: GZ_TO_ROS
- ros_topic_name: /model/docking_station/pose
  gz_topic_name: /model/docking_station/pose
  ros_type_name: geometry_msgs/msg/Pose
  gz_type_name: gz.msgs.Pose
  direction: GZ_TO_ROS
# After a world reset Gazebo publishes the dock's pose here instead.
- ros_topic_name: /model/docking_station/pose
  gz_topic_name: /world/docking/model/docking_station/pose
  ros_type_name: geometry_msgs/msg/Pose
  gz_type_name: gz.msgs.Pose
  direction: GZ_TO_ROS
