"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {}

ASSUMPTIONS: dict[str, str] = {}

FAULTS: dict[str, str] = {}

UNSORTED: dict[str, str] = {
    'negative_source_power': 'A source was sent negative watts, which count as 0.',
    'sun_under_horizon': 'The sun_direction of a panel points down, so it gives nothing.',
    'path_refused': 'The estimator could not follow a path.',
    'added_to_measured': 'A load or source is added to a measured log, which may hold it already.',
    'column_and_consumer': 'A load is both a column and a constant consumer, and counts twice.',
    'columns_taken_as_measured': 'With `--drive motion`, columns of watts are the measured power.',
    'current_not_used': 'A profile has watts and a current, and the watts are used.',
    'motion_not_used': 'A profile has watts and motion, and the watts are used.',
    'time_scaled': "The battery's `time_scale` is not 1, so run times are not real ones.",
    'hovers_at_ground': 'A drone waits for long at its take-off height, which counts as a hover.',
    'climb_not_counted': "A drone's log has no vertical speed, so no climb is counted.",
    'flight_guessed': "A drone's log has no `flying` column, so its motion decides.",
    'motion_gaps': 'A log lacks its speeds for a while, and they are interpolated.',
    'turns_guessed': 'A log has no rate of turn, so the robot is taken to face the way it goes.',
    'turns_too_fast': 'A log turns more than once a second, as if it were in degrees.',
    'load_not_in_motion': "A load is not counted, as a route or a log's motion does not give it.",
    'payload_not_counted': 'A payload is given, but no consumer can carry one.',
    'heat_not_counted': '`range` keeps the pack at its starting temperature.',
    'range_ends_at_shedding': 'A thruster is shed above the reserve, where the range ends.',
    'thrust_too_cheap': "A thruster's `power_coefficient` gives less power than the drag takes.",
    'load_held_steady': 'A load that does not follow the path is taken to stay as it is.',
    'motion_is_free': "No consumer follows the motion, so a path's length costs only time.",
    'source_held_steady': 'A source that follows messages is taken to give steady power.',
    'start_voltage_differs': 'A log starts at another voltage than the pack does.',
    'start_charge_vague': 'The voltage is too flat to show the starting charge well.',
    'start_taken_at_rest': 'A log has no current, so its first voltage is taken to be at rest.',
    'column_feeds_no_source': "A column looks like a source's, but has another name.",
    'column_replaces_value': "An override has no effect, as a column gives the source's power.",
    'source_gives_nothing': 'A source has no power and no column.',
    'source_not_logged': 'What a source gave is not in the log, so the measured load is too low.',
}
