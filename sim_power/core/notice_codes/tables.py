"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {}

ASSUMPTIONS: dict[str, str] = {}

FAULTS: dict[str, str] = {
    'load_spikes': "A few readings, far above the rest, make over 2% of a log's load.",
}

UNSORTED: dict[str, str] = {
    'rows_without_current': 'Some readings have no current, and the one before holds through them.',
    'loads_not_added': 'A table has power_w, so its NAME_w columns are not added to the load.',
    'log_lasts_years': 'A measured log lasts years, so the unit of its time may be wrong.',
    'repeated_times': 'Many rows share a time, so their loads last no time.',
    'row_timing_matters': "The total depends on whether a row's load starts or ends at its time.",
    'sign_reversed': 'A current or a power is read with the other sign, as the log itself shows.',
    'log_cut_off': 'A log ends within a row or a message, and is read as far as it goes.',
    'counter_disagrees': "A log's own counter of charge does not match its current.",
    'log_option_not_used': 'An option was given that means nothing for this kind of log.',
    'column_left_out': 'A known column is empty, faulty or ambiguous, and is not read.',
    'unit_overruled': 'A column was named with another unit than the one in its heading.',
    'batteries_may_alternate': "A table's voltage looks like that of several batteries in turn.",
    'negative_voltage': 'Some rows have a negative voltage, which counts as not measured.',
    'zero_current': "A log's current is 0 throughout, as it is where no sensor measures it.",
    'table_left_out': 'A file has several tables, and only the longest is read.',
    'load_columns_chosen': 'The load is made up from columns whose headings leave some doubt.',
    'power_and_current_differ': "A table's watts do not match its current; one is the load.",
    'rows_read_as_ends': "A counter shows that each row's current ends at its time.",
    'unit_assumed': "A column's unit is missing or cannot be right, and is taken from its values.",
    'unknown_columns': 'Some headings are not known, so their columns are not used.',
    'docked_for_no_time': 'A waypoint is docked but has no wait, so nothing is charged there.',
    'payload_carried_nowhere': "A route's payload is given only at its last waypoint.",
    'route_may_be_in_degrees': 'A route is so small that its waypoints may be in degrees.',
    'start_height_assumed': "A route's first waypoint has no height, and gets the first one given.",
    'passes_midnight': 'A time of day falls back, which is read as passing midnight.',
    'time_column_chosen': 'The most likely column cannot be the time, so another is read.',
    'time_columns_disagree': 'Two columns of times span different durations.',
    'very_high_voltage': 'A voltage is over 1,000 V as read, so its unit may be wrong.',
    'thousands_marks': 'Points in a table with decimal commas are read as thousands marks.',
    'sign_inferred': 'Which way the current flows is taken from another column.',
    'sign_uncertain': 'Nothing shows which way the current flows, or something speaks against it.',
    'sheet_chosen': 'A workbook has several sheets with a log, and this says which are read.',
}
