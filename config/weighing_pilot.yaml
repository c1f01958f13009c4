# Stands in for your navigation stack in the weighing world.
/**/pilot:
  ros__parameters:
    kind: pilot
    waypoints: [0.0, -1.0, 0.0, 1.0]
    docked_pose: [1.93, 0.0, 0.0]
    return_percentage: 0.3
    leave_percentage: 0.5
