# One file for many robots: sim-power run fleet.yaml --robots r1,r2,r3
/**/battery:
  ros__parameters:
    kind: battery
    capacity: 0.05  # a toy capacity, so that a cycle takes minutes
    constant_coef: 25.2
    linear_coef: -4.2
    resistance: 0.15
    charge_current: 5.0
    frame_id: "{namespace}/base_link"

/**/computer:
  ros__parameters:
    kind: constant_consumer
    power_load: 12.0

/**/drive:
  ros__parameters:
    kind: cmd_vel_consumer
    power_load_rate_x: 30.0
    power_load_rate_yaw: 5.0
    consumer_idle_power: 1.0
    command_duration: 0.0

/**/dock_detector:
  ros__parameters:
    kind: dock_detector
    pose_source: odometry
    dock_poses: [2.0, 0.0, 0.0, 2.0, 2.0, 0.0]
    exclusive: true

/**/drive_gate:
  ros__parameters:
    kind: power_gate

# Later blocks win, so one robot's overrides go last. This one has a worn pack.
/r2/battery:
  ros__parameters:
    capacity_loss: 0.5
