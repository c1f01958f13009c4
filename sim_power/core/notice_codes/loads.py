"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {
    'sun_under_horizon': 'The sun_direction of a panel points down, so it is night.',
    'range_ends_at_shedding': 'A thruster is shed above the reserve, where the range ends.',
    'run_by_power': "A log's voltage is another pack's, so its power is the load.",
    'start_voltage_differs': "The stated starting charge is used, though a log's voltage differs.",
}

ASSUMPTIONS: dict[str, str] = {
    'start_from_voltage': "The run starts at the charge that the log's first voltage shows.",
    'flight_guessed': 'With no `flying` column, a drone flies while it moves or is off the ground.',
    'turns_guessed': 'A log has no rate of turn, so the robot faces the way it goes.',
    'grid_straightened': "A route is the steps of a planner's grid, whose line is followed.",
    'source_held_steady': 'A source goes on giving what its parameters or its last message say.',
}

FAULTS: dict[str, str] = {
    'negative_source_power': 'A source was sent negative watts, which count as 0.',
    'path_refused': 'The estimator could not follow a path.',
    'load_not_in_motion': "A route, a path or a log's motion does not give an enabled load.",
    'payload_not_counted': 'A payload is given, but no consumer can carry one.',
    'motion_is_free': "No consumer follows the motion, so a path's length costs only time.",
}

UNSORTED: dict[str, str] = {}
