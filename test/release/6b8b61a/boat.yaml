# The Tethys-class vehicle of worlds/underwater.sdf.
# Hotel load and efficiency are estimates that add up to MBARI's 2 A at 1 m/s.
/**/battery:
  ros__parameters:
    kind: battery
    preset: tethys
    frame_id: base_link

/**/hotel:
  ros__parameters:
    kind: constant_consumer
    power_load: 15.0

/**/thruster:
  ros__parameters:
    kind: thruster_consumer
    odometry_topic: ground_truth/odom
    ocean_current_topic: /ocean_current
    efficiency: 0.5
    # As in the world's Thruster and Hydrodynamics systems.
    thrust_coefficient: 0.004422
    fluid_density: 1000.0
    propeller_diameter: 0.2
    max_thrust_cmd: 50.0
    min_thrust_cmd: -50.0
    xUabsU: -6.2282

/**/thrust_gate:
  ros__parameters:
    kind: power_gate
    input_topic: cmd_thrust_in
    output_topic: cmd_thrust

/**/dock_detector:
  ros__parameters:
    kind: dock_detector
    pose_source: odometry
    charging_port_offset_x: 0.5
    charging_port_offset_z: -0.15
    docking_station_offset_z: 2.0
    tolerance: 0.15
    height_tolerance: 0.1
