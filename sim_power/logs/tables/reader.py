"""A profile or a route from a CSV file or a workbook."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice
from sim_power.core.progress import Progress
from sim_power.logs.checks import check_profile
from sim_power.logs.libraries import unreadable
from sim_power.logs.options import LogOptions, not_used
from sim_power.logs.profile import MEASURED, MOTION, SPEEDS, Floats, Profile
from sim_power.logs.route import Route
from sim_power.logs.tables.battery_rows import check_turns, close_gaps_in_current, keep_one_battery
from sim_power.logs.tables.choice import is_essential, read_flags
from sim_power.logs.tables.counters import counter_of_ends
from sim_power.logs.tables.csv_file import csv_table
from sim_power.logs.tables.loads import close_gaps, needs_proof, read_loads
from sim_power.logs.tables.route_headings import NAMES, is_route
from sim_power.logs.tables.routes import to_route
from sim_power.logs.tables.scales import settle_units
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.timeline import usable_clocks
from sim_power.logs.tables.vocabulary import CHARGING, CURRENT, LOAD, LOADS, POWER, VOLTAGE
from sim_power.logs.tables.workbook import workbook_tables

ZIP, OLD_WORKBOOK = b'PK\3\4', b'\xd0\xcf\x11\xe0'
SWITCHES = ('docked', 'flying')
CARRIED = (*MEASURED, *MOTION, *SWITCHES)
MOST_LISTED = 8


def read_table(
    path: str | Path,
    direction: str,
    options: LogOptions,
    progress: Progress | None,
    needs_load: bool = True,
) -> Profile | Route:
    """Read a profile with `direction` as its `rows`, and refuse what would have to be guessed."""
    rows, ignored = _read_rows(path, options, progress, needs_load)
    if is_route([series.column for series in rows.series]):
        if ignored:
            text, fix = f'not used: {_listed(ignored)}', f'a route has {", ".join(NAMES)}'
            rows.warn(Notice('unknown_columns', rows.source, text, fix))
        return to_route(rows, _listed(ignored))
    keep_one_battery(rows, options.instance)
    close_gaps_in_current(rows)
    clocks = usable_clocks(rows)
    if not needs_load:
        _drop_idle_loads(rows)
    _drop_unusable(rows, direction, needs_load)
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
        rows.warn(Notice('unknown_columns', rows.source, f'not used: {_listed(ignored)}', fix))
    amps = columns['current_a']
    counter = None if amps is None else counter_of_ends(rows, time, amps)
    if counter and direction == 'start':
        direction = 'end'
        text = f"a row's current ends at its time, as {counter.heading} shows; it is read so"
        rows.warn(Notice('rows_read_as_ends', rows.source, text))
    profile = Profile(time, **columns, rows=direction, source=str(path), notices=rows.notices)
    check_profile(profile, are_rows_known=counter is not None)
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


def _listed(headings: list[str]) -> str:
    more = f' and {len(headings) - MOST_LISTED} more' if len(headings) > MOST_LISTED else ''
    return ', '.join(map(quoted, headings[:MOST_LISTED])) + more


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


def _drop_idle_loads(rows: Rows) -> None:
    """Leave the loads out if none is ever other than 0, as where no sensor measures them."""
    loads = rows.of(*LOADS, CHARGING)
    if not any(np.nan_to_num(series.values).any() for series in loads):
        rows.series = [series for series in rows.series if series not in loads]


def _drop_unusable(rows: Rows, direction: str, needs_load: bool) -> None:
    """Leave out the columns that hold nothing to go by, and check the rest for gaps."""
    for series in [s for s in rows.series if s.column.quantity in (*LOADS, CHARGING, *CARRIED)]:
        quantity = series.column.quantity
        if quantity == VOLTAGE:
            series.values = _measured_volts(rows, series)
        if series.fault and quantity in (*MOTION, 'flying') and needs_load and not rows.of(*LOADS):
            raise series.fault
        if series.fault:
            rows.warn(Notice('column_left_out', '', f'{series.fault}; the column is left out'))
        elif np.isnan(series.values).all():
            if quantity not in MEASURED:
                rows.warn_left_out(series, 'is empty, so it is left out')
        elif _is_unplugged(rows, series, needs_load):
            rows.warn_left_out(series, 'is 0 throughout, so it is taken as not measured')
        elif quantity == 'flying' and not is_essential(series.column) and _has_gaps(series):
            rows.warn_left_out(series, 'has gaps, so it is left out')
        else:
            continue
        rows.series.remove(series)
    for series in rows.of(*LOADS, *SWITCHES):
        if series.column.quantity not in (POWER, LOAD) or not needs_proof(rows, series):
            close_gaps(rows, series, direction)
    current = rows.one(CURRENT)
    if current and rows.one(VOLTAGE) and len(rows.of(*LOADS)) == 1 and not current.values.any():
        text = f'{current.heading} is 0 throughout, as it is where no sensor measures it'
        rows.warn(Notice('zero_current', rows.source, text))
    if needs_load and not rows.of(*LOADS, *SPEEDS):
        measured = 'its load is empty; fill in power_w, NAME_w or current_a'
        if rows.one(VOLTAGE):
            measured = 'its load is empty, as no current was measured; log it with a current sensor'
        raise InputError(f'{rows.source}: {measured}')


def _measured_volts(rows: Rows, series: Series) -> Floats:
    """A monitor that has not read the pack reports 0 V."""
    is_measured = series.values > 0
    if not is_measured.any() and (series.values <= 0).any():
        rows.warn_left_out(series, 'is never above 0, so it is left out')
    elif negative := int((series.values < 0).sum()):
        text = f'{series.heading} is negative in {negative:,} rows, which count as not measured'
        rows.warn(Notice('negative_voltage', rows.source, text))
    return np.where(is_measured, series.values, np.nan)


def _has_gaps(series: Series) -> bool:
    return bool(np.isnan(series.values).any())


def _is_unplugged(rows: Rows, series: Series, needs_load: bool) -> bool:
    """Tell a logger's temperature or current that no sensor feeds."""
    if np.nan_to_num(series.values).any():
        return False
    if series.column.quantity == CURRENT:
        return any(np.nan_to_num(s.values).any() for s in rows.of(POWER) if needs_proof(rows, s))
    is_temperature = series.column.quantity in ('temperature_c', 'ambient_c')
    is_logged = rows.one(VOLTAGE) is not None and (rows.one(CURRENT) is not None or not needs_load)
    return is_temperature and is_logged and series.column.rank >= 0
