# The quadrotor of worlds/drone.sdf. It hovers on 188 W.
/**/battery:
  ros__parameters:
    kind: battery
    mode: energy
    # A toy capacity, for about a minute of flight. A 14.8 V, 5 Ah pack is 14.8 × 5 × 3600 J.
    total_capacity: 12000.0
    nominal_voltage: 14.8
    technology: LIPO
    num_cells: 4
    frame_id: base_link

/**/rotors:
  ros__parameters:
    kind: rotor_consumer
    joints: [front_right_joint, back_left_joint, front_left_joint, back_right_joint]
    rotor_velocity_slowdown: 10.0  # the world's rotorVelocitySlowdownSim
    torque_coefficient: 1.6e-7  # its motorConstant × momentConstant
    rotor_power_coefficient: 1.25  # motors and their controllers are 80% efficient
    constant_power: 10.0  # avionics
    # Gazebo's rotors turn no faster in a steady climb than in a hover, so these add that work.
    odometry_topic: ground_truth/odom
    mass: 1.5

/**/gate:
  ros__parameters:
    kind: power_gate
    input_topic: cmd_vel_in
    output_topic: cmd_vel
