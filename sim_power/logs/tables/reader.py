"""A profile or a route from a CSV file or a workbook."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.marks import RESULT_HEADINGS
from sim_power.core.notices import Notice, Notices
from sim_power.core.progress import Progress
from sim_power.logs.checks import check_profile, gauge_fall, no_current
from sim_power.logs.libraries import unreadable
from sim_power.logs.options import LogOptions, not_used
from sim_power.logs.profile import SPEEDS, Floats, Profile
from sim_power.logs.route import Route
from sim_power.logs.tables.cleaning import (
    CARRIED,
    close_gaps_in_current,
    drop_dead_loads,
    drop_unusable,
    is_plan,
    keep_one_battery,
)
from sim_power.logs.tables.counters import rows_by_counter
from sim_power.logs.tables.csv_file import csv_table
from sim_power.logs.tables.headings import OWN, SPARE, is_route
from sim_power.logs.tables.loads import close_gaps, read_loads
from sim_power.logs.tables.routes import to_route
from sim_power.logs.tables.scales import settle_units, usable_clocks
from sim_power.logs.tables.series import Rows
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.logs.tables.tasks import read_tasks, refuse_a_lost_row
from sim_power.logs.tables.unread import (
    IN_A_PLAN,
    IN_A_ROUTE,
    IN_MOTION,
    leave_out,
    refuse_another_current,
    refuse_devices,
    refuse_the_rest,
    refuse_turns,
    refuse_unnamed_sources,
    refuse_unread,
    split_columns,
    unfed_sources,
)
from sim_power.logs.tables.vocabulary import (
    COUNTERS,
    CURRENT,
    LOAD,
    LOADS,
    PERCENTAGE,
    STATE,
    VOLTAGE,
)
from sim_power.logs.tables.workbook import workbook_tables

OF_A_CELL = {'cell', 'avg', 'average', 'mean', 'min', 'max'}  # words in a voltage's heading
ZIP, OLD_WORKBOOK = b'PK\3\4', b'\xd0\xcf\x11\xe0'


def read_table(
    path: str | Path, direction: str, options: LogOptions, progress: Progress | None
) -> Profile | Route:
    """Read a profile with `direction` as its `rows`, and refuse what would have to be guessed."""
    rows = _read_rows(path, options, progress)
    if is_route([series.column for series in rows.series]):
        refuse_unread(rows, IN_A_ROUTE)
        rows.warn(*options.unused(path, 'a route', 'columns', 'sheet', 'speed'))
        for name in ('rows', 'gaps'):
            if getattr(options, name):
                rows.warn(not_used(path, name, 'this is a route'))
        route = to_route(rows, options.speed)
        refuse_the_rest(rows)
        return route
    rows.warn(*options.unused(path, 'a table with times', 'columns', 'sheet', 'instance'))
    keep_one_battery(rows, options.instance)
    close_gaps_in_current(rows)
    if has_tasks := read_tasks(rows, is_plan(rows)):
        direction = 'start'
    elif len(rows) < LOGGED_ROWS and is_plan(rows):
        refuse_a_lost_row(rows, options.rows or ('end' if direction == 'end' else None))
    clocks = usable_clocks(rows)
    unfed = unfed_sources(rows, options)
    if is_plan(rows) and not rows.one(VOLTAGE):
        refuse_unnamed_sources(rows, options)
        refuse_devices(rows, options)
    supplies = _set_sources_aside(rows, options, direction)
    is_written = is_plan(rows)
    _drop_and_refuse(rows, direction, options, is_written, bool(supplies))
    settle_units(rows, clocks, options.judges_reserve)
    time = clocks[0].in_our_unit()
    refuse_turns(rows, time)
    columns: dict[str, Any] = {s.column.quantity: s.in_our_unit() for s in rows.of(*CARRIED)}
    # On a dock the voltage follows the charger, whatever the load.
    voltage = None if 'docked' in columns and columns['docked'].any() else columns.get(VOLTAGE)
    columns.update(read_loads(rows, time, voltage, unfed))
    amps, has_counter = columns['current_a'], False
    if amps is not None and (shown := rows_by_counter(rows, time, amps)):
        has_counter = True
        if shown[0] == 'end' != direction:
            direction = 'end'
            text = f"a row's current ends at its time, as {shown[1].heading} shows; it is read so"
            rows.warn(Notice('rows_read_as_ends', rows.source, text))
    is_result = tuple(rows.headings) == RESULT_HEADINGS  # of a run, which left nothing out
    # What the user has decided, or what the answer is not made from, is no fault.
    settled = {
        'counter_disagrees': options.gaps,
        'power_and_current_differ': supplies or is_result or not options.runs_load,
    }
    notices = Notices(notice for notice in rows.notices if not settled.get(notice.code))
    profile = Profile(time, **columns, rows=direction, source=str(path), notices=notices)
    # A counter that agrees with the current outweighs a percentage.
    if (gauge := rows.one(PERCENTAGE)) and not (rows.of(*COUNTERS) or is_result):
        profile.gauge_fall = gauge_fall(gauge.values)
    if (volts := rows.one(VOLTAGE)) and volts.column.rank > OWN:
        profile.has_cell_voltage = not OF_A_CELL.isdisjoint(volts.column.name.split('_'))
    profile.has_nominal_voltage = bool(has_tasks and volts and not np.ptp(volts.values))
    if is_written and not is_result:
        refuse_the_rest(rows, profile)
    if not (is_result or has_tasks):
        kept = check_profile(profile, options, is_plan=is_written, are_rows_known=has_counter)
        supplies = {name: watts[kept] for name, watts in supplies.items()}
    if options.runs_load and amps is not None and not profile.has_load:
        raise no_current(rows.source, profile.has_motion)
    if supplies:
        profile = replace(profile, loads_w=profile.loads_w | supplies)
    return profile


def _drop_and_refuse(
    rows: Rows, direction: str, options: LogOptions, is_written: bool, has_sources: bool
) -> None:
    """Keep the columns that the answer is made from, and see that no other could change it."""
    if drop_dead_loads(rows, is_written, options.runs_load) and options.runs_load:
        raise no_current(rows.source, bool(rows.of(*SPEEDS)))
    has_load = any(not np.isnan(series.values).all() for series in rows.of(*LOADS))
    runs_motion = options.runs_motion or (options.runs_load and not has_load)
    drop_unusable(rows, direction, runs_motion)
    if options.runs_load and not (has_sources or rows.of(*LOADS, *SPEEDS)):
        if rows.one(VOLTAGE):
            raise no_current(rows.source, has_motion=False)
        raise InputError(f'{rows.source}: its load is empty; fill in power_w, NAME_w or current_a')
    refuse_another_current(rows)
    if runs_motion:
        refuse_unread(rows, IN_MOTION)
    if is_written:
        if not rows.one(CURRENT):  # whose sign is all that a state could tell
            for state in rows.of(STATE):
                rows.leave_out(state)
        refuse_unread(rows, IN_A_PLAN)


def _set_sources_aside(rows: Rows, options: LogOptions, direction: str) -> dict[str, Floats]:
    """Keep the columns of the robot's sources out of all that is inferred about its load."""
    found = {}
    for series in [each for each in rows.series if each.column.quantity == LOAD]:
        if series.column.name.lower() in options.sources:
            if series.fault:
                raise series.fault
            close_gaps(rows, series, direction)
            found[series.column.name] = series.in_our_unit()
        elif series.column.rank != SPARE:
            continue
        rows.series.remove(series)
    return found


def _read_rows(path: str | Path, options: LogOptions, progress: Progress | None) -> Rows:
    source, needs_load = str(path), options.runs_load
    flags, left_out = split_columns(options)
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
    leave_out(rows, left_out)
    if options.sheet is not None and not start.startswith(ZIP):
        rows.warn(not_used(rows.source, 'sheet', 'this is no workbook'))
    return rows
