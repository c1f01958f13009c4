"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {
    'sign_reversed': 'A current or a power is read with the other sign, as the log itself shows.',
    'sign_inferred': 'Which way the current flows is taken from another column.',
    'currents_joined': 'A table has a current for each direction, and they are read as one.',
    'load_is_the_current': "A logger's watts are not the pack's, so its current is the load.",
    'rows_read_as_ends': "A counter shows that each row's current ends at its time.",
    'rows_share_times': 'The clock is coarser than the rows, so those of one tick share it.',
    'log_cut_off': 'A table ends within a row, and is read up to that row.',
    'log_option_not_used': 'An option was given that means nothing for this kind of log.',
    'column_left_out': 'A known column is empty, or holds no measurement.',
    'negative_voltage': 'Some rows have a negative voltage, which counts as not measured.',
    'unit_overruled': 'A column was named with another unit than the one in its heading.',
    'time_column_chosen': 'The most likely column cannot be the time, so another is read.',
    'thousands_marks': 'Points in a table with decimal commas are read as thousands marks.',
    'docked_for_no_time': 'A waypoint is docked but has no wait, so nothing is charged there.',
}

ASSUMPTIONS: dict[str, str] = {
    'unit_assumed': 'A column with no unit is in SI units, or in the one that the table shows.',
    'discharge_assumed': 'A current that is mostly negative is a discharge, as in ROS.',
    'rows_without_current': 'A current holds until its next reading, across a few rows with none.',
    'passes_midnight': 'A time of day that falls back by over 12 hours has passed midnight.',
    'unknown_columns': 'Columns whose headings suggest no load, mass, height or speed are remarks.',
    'table_left_out': 'A short table with other headings, above the log, is its summary.',
    'sheet_chosen': 'Sheets with the same headings are one log, and a far shorter one its summary.',
}

FAULTS: dict[str, str] = {
    'load_spikes': "A few readings, far above the rest, make over 2% of a log's load.",
    'counter_disagrees': "A table's own counter of charge does not match its current.",
    'power_and_current_differ': "A table's power_w is not its current times its voltage.",
}

UNSORTED: dict[str, str] = {}
