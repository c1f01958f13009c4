# Stands in for your autopilot in the drone world: a slow spiral upwards.
/**/pilot:
  ros__parameters:
    kind: pilot
    steady_command: [0.8, 0.07, 0.6]
