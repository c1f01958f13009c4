"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {
    'charge_turned_away': 'A profile gives more than it draws, and the pack could not take it all.',
    'floor_used': '`floor_percentage` made up energy that no real pack would have.',
    'load_ignored': "The battery's mode drains at the rate that the file states.",
    'pack_tripped': 'A pack of a bank cut off with charge left.',
    'sized_with_shedding': 'The smallest pack keeps the reserve by shedding a consumer.',
    'time_scale_left_out': 'A mission runs in real time, whatever the `time_scale`.',
}

ASSUMPTIONS: dict[str, str] = {
    'laps_differ': 'No two laps are alike, and the hundreds that were run hold the worst.',
    'reserve_within_uncertainty': 'The reserve is kept, but not at the top of the interval.',
    'size_moves_charging': 'Charging starts at a level, so larger packs were tried in steps too.',
}

FAULTS: dict[str, str] = {
    'never_shed': "A consumer should be shed, but its share of a profile's load is unknown.",
}

UNSORTED: dict[str, str] = {}
