# Stands in for the mower's navigation stack in the docking world.
/**/pilot:
  ros__parameters:
    kind: pilot
    state_topic: power
    cmd_vel_topic: cmd_vel
    waypoints: [1.0, -1.0, -1.0, -1.0, -1.0, -0.5, 1.0, -0.5, 1.0, 0.0, -1.0, 0.0]
    docked_pose: [1.93, 0.0, 0.0]
    # A full ramp lasts 23 minutes, so it goes home early: after 21 s.
    return_percentage: 0.985
    leave_percentage: 1.0
    tool_topic: brush/speed
    tool_command: 30.0
