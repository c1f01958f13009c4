# In place of OpenMowerNext's sim_node, with its topics, frames and defaults.
/**/battery:
  ros__parameters:
    kind: battery
    mode: voltage_ramp
    state_topic: power
    min_voltage: 21.7
    max_voltage: 28.7
    voltage_drop_per_second: 0.005
    voltage_charge_per_second: 0.01
    capacity: 2.0
    technology: LION
    update_rate: 15.0  # sim_node's rate for power/charge_voltage

/**/dock_detector:
  ros__parameters:
    kind: dock_detector
    dock_pose_topics: [/model/docking_station/pose]
    world_frame: map
    charging_port_frame: charging_port
    docking_station_offset_x: 0.32
    docking_station_offset_y: 0.0
    tolerance: 0.05
    # The mower localises in two dimensions, so its height in map says nothing.
    height_tolerance: 1000.0
    update_rate: 15.0
