# Like the Clearpath Husky A200, it lasts 3 h driving on the flat at 1 m/s, or 8 h standing.
# The hours are from Clearpath's manual, and the loads are set to give them.
# The drive reads the true pose under gazebo.launch.py, and otherwise odom.

/**/battery:
  ros__parameters:
    kind: "battery"
    preset: "husky"  # the pack and its charger: sim-power presets husky

/**/computer:
  ros__parameters:
    kind: "constant_consumer"
    power_load: 60.2  # W, guess: all but the drive, set to give 8 h

/**/drive:
  ros__parameters:
    kind: "drive_consumer"
    mass: 50.0  # kg, from Clearpath's manual
    track_width: 0.555  # m, from Clearpath's manual
    scrub_resistance: 0.3  # guess: it turns by skidding
    rolling_resistance: 0.14  # guess: all losses of the drive, set to give 3 h
    efficiency: 0.7  # guess: motors and gears
