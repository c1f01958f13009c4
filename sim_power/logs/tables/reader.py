"""A profile or a route from a CSV file or a workbook."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from sim_power.core import caller
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice
from sim_power.core.progress import Progress
from sim_power.logs.checks import check_profile
from sim_power.logs.libraries import unreadable
from sim_power.logs.options import LogOptions, not_used
from sim_power.logs.profile import MEASURED, Floats, Profile
from sim_power.logs.route import Route
from sim_power.logs.tables.choice import read_flags
from sim_power.logs.tables.cleaning import (
    CARRIED,
    check_turns,
    close_gaps_in_current,
    drop_idle_loads,
    drop_unusable,
    keep_one_battery,
)
from sim_power.logs.tables.counters import counter_of_ends
from sim_power.logs.tables.csv_file import csv_table
from sim_power.logs.tables.headings import ROUTE_NAMES, is_route, listed
from sim_power.logs.tables.loads import close_gaps, read_loads
from sim_power.logs.tables.routes import to_route
from sim_power.logs.tables.scales import settle_units, usable_clocks
from sim_power.logs.tables.series import Rows
from sim_power.logs.tables.vocabulary import LOAD, POWER, VOLTAGE
from sim_power.logs.tables.workbook import workbook_tables

ZIP, OLD_WORKBOOK = b'PK\3\4', b'\xd0\xcf\x11\xe0'


def read_table(
    path: str | Path, direction: str, options: LogOptions, progress: Progress | None
) -> Profile | Route:
    """Read a profile with `direction` as its `rows`, and refuse what would have to be guessed."""
    needs_load = options.runs_load
    rows, ignored = _read_rows(path, options, progress, needs_load)
    unknown = listed([quoted(heading) for heading in ignored])
    if is_route([series.column for series in rows.series]):
        if ignored:
            text, fix = f'not used: {unknown}', f'a route has {", ".join(ROUTE_NAMES)}'
            rows.warn(Notice('unknown_columns', rows.source, text, fix))
        return to_route(rows, unknown)
    keep_one_battery(rows, options.instance)
    close_gaps_in_current(rows)
    clocks = usable_clocks(rows)
    if not needs_load:
        drop_idle_loads(rows)
    drop_unusable(rows, direction, needs_load)
    supplies = _set_sources_aside(rows, options, direction)
    settle_units(rows, clocks)
    time = clocks[0].in_our_unit()
    columns: dict[str, Any] = {s.column.quantity: s.in_our_unit() for s in rows.of(*CARRIED)}
    # On a dock the voltage follows the charger, whatever the load.
    voltage = None if 'docked' in columns and columns['docked'].any() else columns.get(VOLTAGE)
    columns.update(read_loads(rows, time, voltage))
    for series in rows.of(POWER, *MEASURED):
        if not series.column.unit and columns[series.column.quantity] is not None:
            text = f'{series.heading} has no unit; it is read as {series.column.quantity}'
            rows.warn(Notice('unit_assumed', rows.source, text))
    if ignored:
        check_turns(rows)
        fix = f'{caller.column("NAME", "HEADING")} reads one'
        rows.warn(Notice('unknown_columns', rows.source, f'not used: {unknown}', fix))
    amps = columns['current_a']
    counter = None if amps is None else counter_of_ends(rows, time, amps)
    if counter and direction == 'start':
        direction = 'end'
        text = f"a row's current ends at its time, as {counter.heading} shows; it is read so"
        rows.warn(Notice('rows_read_as_ends', rows.source, text))
    profile = Profile(time, **columns, rows=direction, source=str(path), notices=rows.notices)
    is_plan = profile.voltage_v is None
    check_profile(profile, options, is_plan=is_plan, are_rows_known=counter is not None)
    if supplies:
        profile = replace(profile, loads_w=profile.loads_w | supplies)
    return profile


def _set_sources_aside(rows: Rows, options: LogOptions, direction: str) -> dict[str, Floats]:
    """Keep the columns of the robot's sources out of all that is inferred about its load."""
    found = [series for series in rows.of(LOAD) if series.column.name.lower() in options.sources]
    for series in found:
        close_gaps(rows, series, direction)
        rows.series.remove(series)
    return {series.column.name: series.in_our_unit() for series in found}


def _read_rows(
    path: str | Path, options: LogOptions, progress: Progress | None, needs_load: bool
) -> tuple[Rows, list[str]]:
    source, flags = str(path), read_flags(options.columns or {})
    try:
        with open(path, 'rb') as raw:
            start = raw.peek()
            if start.startswith(OLD_WORKBOOK):
                raise InputError(f'{path}: an .xls or a locked workbook; save it as .xlsx or CSV')
            if start.startswith(ZIP):
                tables = workbook_tables(source, raw, flags, options.sheet, needs_load)
            else:
                tables = [csv_table(source, raw, flags, needs_load)]
            rows = Rows(tables, progress)
    except OSError as error:
        raise unreadable(path, error) from None
    if options.sheet is not None and not start.startswith(ZIP):
        rows.warn(not_used(rows.source, 'sheet', 'this is no workbook'))
    return rows, tables[0].ignored
