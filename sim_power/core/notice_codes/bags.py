"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {}

ASSUMPTIONS: dict[str, str] = {}

FAULTS: dict[str, str] = {}

UNSORTED: dict[str, str] = {
    'bag_duration_differs': "A bag's messages span another time than its metadata.yaml says.",
    'bag_file_not_listed': "A file in a bag's folder is not in metadata.yaml, and is left out.",
    'part_of_a_bag': 'One file of a split bag was named, and only that file is read.',
    'bag_clock_leaps': "A bag's clock leaps ahead, and the leap is costed as time that passed.",
    'bag_clock_reset': "A bag's clock jumps back, so only what follows the last jump is run.",
    'motion_left_out': "A bag's odometry is ambiguous or unusable, so the log has no motion.",
    'other_odometry_used': "A bag lacks the consumer's odometry topic, so another is read.",
    'runs_may_overlap': 'A bag may hold two runs on top of each other, as after a world reset.',
    'log_damaged': 'Part of a flight log cannot be read, and is left out.',
    'charges_in_flight': "A flight log's current says that the battery gained charge.",
    'ends_in_flight': 'A flight log ends before the vehicle lands, so it may be cut off.',
    'several_boots': 'A flight log holds several boots, of which one is read.',
    'times_out_of_place': 'Single readings of a flight log have a wrong time, and are left out.',
    'too_little_to_fly': "A flight log's current is too small to fly on.",
    'vertical_speed_reversed': "Old telemetry's vertical speed is read as positive upwards.",
    'dock_taken_as_free': 'A bag holds no other robot, so an exclusive dock is taken to be free.',
    'messages_outside_clock': "Messages came before a bag's clock started, or after it ended.",
    'bag_not_read': "None of a bag's topics gives a consumer any input.",
    'messages_unused': 'A consumer used none of the messages on its topic.',
    'topic_not_in_bag': 'A bag lacks a topic that the robot reads.',
    'topic_stops_early': "A consumer's topic stops before the end of the bag.",
}
