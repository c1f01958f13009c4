# The sweeper of worlds/docking.sdf and of sim-power demo.
# Each consumer pays for something else, so the drive is not counted twice.
/**/battery:
  ros__parameters:
    kind: battery
    # A toy capacity, so that a whole cycle takes about two minutes.
    capacity: 0.05
    initial_percentage: 0.6
    constant_coef: 25.2
    linear_coef: -4.2
    resistance: 0.15
    charge_current: 3.0
    charge_termination_current: 0.15
    technology: LION
    num_cells: 6
    frame_id: base_link

/**/computer:
  ros__parameters:
    kind: constant_consumer
    power_load: 12.0

# Losses in tyres and gears, which Gazebo does not simulate.
/**/drive:
  ros__parameters:
    kind: cmd_vel_consumer
    power_load_rate_x: 30.0
    power_load_rate_yaw: 5.0
    consumer_idle_power: 1.0
    command_duration: 0.0  # Gazebo's DiffDrive holds a command until the next

# Speeding the body up and slowing it down.
/**/body:
  ros__parameters:
    kind: mechanical_energy_consumer
    mass: 12.0
    inertia: [0.12, 0.2, 0.3]
    efficiency: 0.7

# The brush's motor. Gazebo's joint states have no effort, so the torque comes from a sensor.
/**/brush:
  ros__parameters:
    kind: motor_consumer
    joints: [brush_joint]
    wrench_topics: [brush/wrench]
    default_effort: 0.0
    efficiency: 0.8

/**/dock_detector:
  ros__parameters:
    kind: dock_detector
    docking_station_offset_x: 0.32
    docking_station_offset_z: 0.1
    # Used with pose_source: odometry. TF knows where the port is.
    charging_port_offset_x: 0.25

/**/drive_gate:
  ros__parameters:
    kind: power_gate
    input_topic: cmd_vel_in
    output_topic: cmd_vel

/**/brush_gate:
  ros__parameters:
    kind: power_gate
    input_topic: brush/speed_in
    output_topic: brush/speed
