# Stands in for your navigation stack in the docking world.
/**/pilot:
  ros__parameters:
    kind: pilot
    waypoints: [1.0, -1.0, 1.0, 1.0, -1.0, 1.0, -1.0, -1.0]
    docked_pose: [1.93, 0.0, 0.0]
    return_percentage: 0.3
    leave_percentage: 0.97
    tool_topic: brush/speed_in
    tool_command: 30.0
