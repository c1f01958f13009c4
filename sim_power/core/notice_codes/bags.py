"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {
    'bag_clock_leaps': "A robot's clock was set while the recorder's ran on, so no time passed.",
    'bag_not_read': "The file's loads are all constant, so a bag gives only the length of the run.",
    'current_from_counter': "An autopilot's count of the charge settles what its readings miss.",
    'ends_in_flight': 'A flight log ends before the vehicle lands, and the answer is up to there.',
    'several_runs': 'Runs are joined as their voltage goes on, or left out as they are under 1%.',
    'sign_from_status': "A current takes its direction from the battery's own status or charge.",
    'times_out_of_place': 'Single readings of a flight log have a wrong time, and are left out.',
    'vertical_speed_reversed': "Old telemetry's vertical speed is read as positive upwards.",
}

ASSUMPTIONS: dict[str, str] = {
    'dock_taken_as_free': 'A bag holds no other robot, so an exclusive dock is taken to be free.',
    'log_damaged': 'A flight log is damaged or cut off, where what is lost is taken not to matter.',
    'other_odometry_used': "A bag lacks the consumer's odometry, so the battery's own is read.",
    'runs_may_overlap': "A bag's times repeat, too briefly or too evenly to be a world reset.",
}

FAULTS: dict[str, str] = {}

UNSORTED: dict[str, str] = {}
