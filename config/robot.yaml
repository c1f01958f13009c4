# A starting point for your own robot. Check it with: sim-power check robot.yaml
/**/battery:
  ros__parameters:
    kind: battery
    capacity: 10.0  # Ah
    constant_coef: 25.2  # V when full
    linear_coef: -4.2  # V from full to empty
    resistance: 0.05  # ohm

/**/computer:
  ros__parameters:
    kind: constant_consumer
    power_load: 12.0  # W

/**/drive:
  ros__parameters:
    kind: cmd_vel_consumer
    power_load_rate_x: 40.0  # W for each m/s
    power_load_rate_yaw: 8.0  # W for each rad/s
    consumer_idle_power: 2.0
    command_duration: 0.5  # s; your controller's command timeout

/**/dock_detector:
  ros__parameters:
    kind: dock_detector
    pose_source: odometry
    odometry_topic: odom
    dock_poses: [2.0, 0.0, 0.0]  # x, y, yaw, in the odometry's frame
    tolerance: 0.1  # m
