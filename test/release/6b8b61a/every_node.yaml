# One node of each kind, named after it.
/**/battery: {ros__parameters: {kind: battery}}
/**/battery_bank:
  ros__parameters: {batteries: [pack], policy: priority, power_bus: banked, state_topic: bank_state}
/**/pack: {ros__parameters: {kind: battery}}
/**/power_source: {ros__parameters: {power: 10.0, fuel_wh: 10.0}}
/**/solar_panel: {ros__parameters: {area: 0.1}}
/**/constant_consumer: {ros__parameters: {}}
/**/cmd_vel_consumer: {ros__parameters: {}}
/**/drive_consumer: {ros__parameters: {mass: 10.0}}
/**/multirotor_consumer: {ros__parameters: {mass: 1.0, rotor_diameter: 0.2}}
/**/motor_consumer: {ros__parameters: {}}
/**/mechanical_energy_consumer: {ros__parameters: {mass: 10.0}}
/**/rotor_consumer: {ros__parameters: {}}
/**/thruster_consumer: {ros__parameters: {propeller_diameter: 0.1}}
/**/dock_detector: {ros__parameters: {pose_source: odometry, publish_detected_pose: true}}
/**/power_gate: {ros__parameters: {}}
/**/path_estimator: {ros__parameters: {speed: 0.5}}
/**/load_cell_array:
  ros__parameters:
    load_cell_names: [a, b, c]
    load_cell_x: [0.0, 1.0, 0.0]
    load_cell_y: [0.0, 0.0, 1.0]
/**/pilot: {ros__parameters: {}}
