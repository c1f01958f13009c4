"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {
    'log_given_twice': 'A log is the same as another, and counts once.',
    'charging_left_out': 'Rows in which a standing robot charges were left out of a calibration.',
    'values_shared_by_robots': "One robot's values were written into blocks that others share.",
    'no_interval': 'A calibration from one log has no interval.',
}

ASSUMPTIONS: dict[str, str] = {
    'calibrated_without_shedding': 'The logs cannot show a shed consumer, so all are taken as on.',
    'wide_interval': "The logs predict each other's energy badly, and the interval is that wide.",
    'beyond_calibration': 'A mission goes a little beyond the logs, which widens its interval.',
}

FAULTS: dict[str, str] = {}

UNSORTED: dict[str, str] = {
    'voltage_glitches': 'Single voltages that jump away and back were left out of the fit.',
    'rows_fit_as_ends': "Each row's current is read as ending at its time, as that fits best.",
    'rows_fit_otherwise': 'The logs fit clearly better with the other value of `--rows`.',
    'pack_taken_from_file': "The robot's file gave the capacity or cells that the logs left open.",
    'logs_of_one_cell': "The logs seem to be of one cell, which replaced the robot's whole pack.",
    'pack_voltage_changed': 'The fitted pack has another voltage than the one that it replaced.',
    'capacity_loss_kept': "The file's `capacity_loss` still reduces the fitted capacity.",
    'voltage_fitted_poorly': "The fitted battery misses a log's voltage by over 2%.",
    'little_charge_covered': 'The logs span under a tenth of the capacity that was given.',
    'several_packs': "The logs' resistances differ like those of several packs.",
    'chemistry_assumed': 'The chemistry and the number of cells were guessed from the voltages.',
    'chemistry_ambiguous': 'The voltages also suit another chemistry or number of cells.',
    'chemistry_unknown': 'The voltages suit no usual pack, so the logs are taken to start full.',
    'chemistry_flags_unused': '`--chemistry` and `--cells` had no effect on the fit.',
    'ocv_log_too_fast': 'The slow discharge is too fast to show the open-circuit voltage.',
    'far_from_ocv_log': "A log's voltage lies far from that of the slow discharge.",
    'steady_load_assumed': 'A log has no current, so it is read as a steady run-down.',
}
