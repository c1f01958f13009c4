"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {
    'voltage_glitches': 'Single voltages that jump away and back were left out of the fit.',
    'rows_fit_as_ends': "Each row's current is read as ending at its time, as that fits best.",
    'pack_taken_from_file': "The robot's file gave the capacity or cells that the logs left open.",
    'logs_of_one_cell': "The logs are of one cell, so the robot's `series` and `parallel` stay.",
    'pack_voltage_changed': 'The fitted pack has another voltage than the one that it replaced.',
    'log_given_twice': 'A log is the same as another, and counts once.',
    'charging_left_out': 'Rows in which a standing robot charges were left out of a calibration.',
    'values_shared_by_robots': "One robot's values were written into blocks that others share.",
    'no_interval': 'A calibration from one log has no interval.',
}

ASSUMPTIONS: dict[str, str] = {
    'several_packs': "The logs' resistances differ like those of several packs.",
    'chemistry_assumed': 'The pack is taken to be the one usual kind that suits its voltages.',
    'chemistry_unknown': 'A whole discharge suits no usual pack, and is taken to start full.',
    'steady_load_assumed': 'A log has no current, so it is read as a steady run-down.',
    'calibrated_without_shedding': 'The logs cannot show a shed consumer, so all are taken as on.',
    'wide_interval': "The logs predict each other's energy badly, and the interval is that wide.",
    'beyond_calibration': 'A mission goes a little beyond the logs, which widens its interval.',
}

FAULTS: dict[str, str] = {}

UNSORTED: dict[str, str] = {}
