# The robot and dock of worlds/weighing.sdf. It charges only while its weight is on the plate.
/**/load_cell_array:
  ros__parameters:
    kind: load_cell_array
    frame_id: plate
    # The dock faces the room, so the robot drives on over the front cells.
    load_cell_names: [front_left, front_right, rear_left, rear_right]
    load_cell_x: [0.3, 0.3, -0.3, -0.3]
    load_cell_y: [0.25, -0.25, 0.25, -0.25]
    load_cell_z: [-0.04, -0.04, -0.04, -0.04]
    compression_only: true
    wrench_topic: plate/wrench
    wrench_origin: [0.0, 0.0, -0.04]
    tare_force: 49.0  # the plate's 5 kg

/**/dock_detector:
  ros__parameters:
    kind: dock_detector
    dock_poses: [2.5, 0.0, 3.14159265]
    docking_station_offset_x: 0.32
    docking_station_offset_z: 0.1
    pose_source: odometry
    charging_port_offset_x: 0.25
    min_contact_force: 100.0  # of the robot's 117.6 N; its two wheels alone bear 78.4

/**/battery:
  ros__parameters:
    kind: battery
    # A toy capacity, and low enough that the robot heads for the dock at once.
    capacity: 0.05
    initial_percentage: 0.28
    constant_coef: 25.2
    linear_coef: -4.2
    charge_current: 3.0

/**/computer:
  ros__parameters:
    kind: constant_consumer
    power_load: 25.0

/**/drive_gate:
  ros__parameters:
    kind: power_gate
    input_topic: cmd_vel_in
    output_topic: cmd_vel
