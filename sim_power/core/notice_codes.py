"""Every notice's code and its meaning, by subject. `make docs` makes docs/notices.md of them.

A code is never renamed, and never given another meaning.
"""

PARAMETER_FILES: dict[str, str] = {
    # codes of config/, core/ and the settings classes
}

BATTERIES: dict[str, str] = {
    'charge_below_fitted_range': 'The charge fell well under any that the battery was fitted to.',
    'charge_above_fitted_range': 'The charge was well over any that the battery was fitted to.',
    'current_beyond_fitted_range': 'The current was well over any that the battery was fitted to.',
    'temperature_below_fitted_range': 'The battery was much colder than when it was fitted.',
    'temperature_above_fitted_range': 'The battery was much warmer than when it was fitted.',
}

DEVICES: dict[str, str] = {
    # codes of devices/, docking/ and load_cells/
}

RUNS: dict[str, str] = {
    # codes of system/ and planning/
}

LOGS: dict[str, str] = {
    # codes of logs/
}

FITS: dict[str, str] = {
    # codes of fit/
}

IMPORTS: dict[str, str] = {
    # codes of importers/
}

NODES: dict[str, str] = {
    # codes of ros/ and of the rule for time
}

GROUPS = {
    'Parameter files': PARAMETER_FILES,
    'Batteries': BATTERIES,
    'Consumers, sources, docks and load cells': DEVICES,
    'Runs and missions': RUNS,
    'Logs and bags': LOGS,
    'Fitting and calibrating': FITS,
    'Importing, and init': IMPORTS,
    'Running nodes and watchers': NODES,
}
