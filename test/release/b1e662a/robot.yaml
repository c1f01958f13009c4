/**/battery:
  ros__parameters:
    kind: battery
    capacity: 4.0
    series: 7
    parallel: 4
    ocv_percentages: [0.0, 0.1, 0.9, 1.0]
    ocv_voltages: [3.0, 3.45, 4.05, 4.2]
    resistance: 0.04
    rc_resistances: [0.02]
    rc_time_constants: [30.0]
    resistance_activation: 3000.0
    compute_temperature: true
    heat_capacity: 60.0
    heat_dissipation_rate: 0.05
    cutoff_voltage: 3.0
    initial_percentage: 0.9

/**/computer:
  ros__parameters:
    kind: constant_consumer
    power_load: 12.0

/**/wheels:
  ros__parameters:
    kind: cmd_vel_consumer
    power_load_rate_x: 40.0
    consumer_idle_power: 2.0

/**/dock_detector:
  ros__parameters:
    kind: dock_detector
    pose_source: odometry
    dock_poses: [2.0, 0.0, 0.0]

/**/pilot:
  ros__parameters:
    kind: pilot
    power_bus: power
