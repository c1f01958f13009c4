"""Choosing the column that tells a log's time, among step times, test times and dates."""

from __future__ import annotations

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.logs.checks import is_coarse
from sim_power.logs.profile import Floats
from sim_power.logs.tables.choice import STEP_TIME, are_seconds_and_nanoseconds, name_of
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.vocabulary import DATE, TIME


def usable_clocks(rows: Rows) -> list[Series]:
    """Return the columns in which time runs forward throughout, the most trusted first."""
    clocks = sorted(_joined(rows.of(TIME, DATE)), key=_by_heading)
    faults = {}
    for clock in clocks:
        if clock.column.name == STEP_TIME and _may_restart(clock.values):
            clock.values = _across_steps(clock.values)
        faults[clock] = _fault(rows, clock)
    usable = sorted((clock for clock in clocks if not faults[clock]), key=_by_values)
    if not usable:
        raise faults[clocks[0]] or InputError()
    if usable[0] is not clocks[0]:
        text = f'{usable[0].heading} is read as the time, as {clocks[0].heading} cannot be it'
        rows.warn(Notice('time_column_chosen', rows.source, text))
    return usable


def time_flag(series: Series, stem: str = 'time') -> str:
    """Return the flag that makes a column the time, in the unit that it states."""
    column = series.column
    if series.clock or not column.unit:
        return column.flag(stem)
    return column.flag(stem + name_of(column).removeprefix('time'))


def _by_heading(series: Series) -> tuple[bool, int, bool]:
    column = series.column
    return column.quantity == DATE, column.rank, not (column.unit or series.clock)


def _by_values(series: Series) -> tuple[bool, bool]:
    """A step's clock that restarts may look like one that passes midnight."""
    return bool(series.clock and series.clock.passed_midnight), is_coarse(series.values)


def _joined(clocks: list[Series]) -> list[Series]:
    """Add a ROS stamp's nanoseconds to its seconds."""
    for whole in clocks:
        for part in clocks:
            is_pair = are_seconds_and_nanoseconds(whole.column, part.column)
            if is_pair and whole.column.factor == 1.0 and not (part.values >= 1e9).any():
                whole.values = whole.values + part.in_our_unit()
                return [clock for clock in clocks if clock is not part]
    return clocks


def _may_restart(time: Floats) -> bool:
    """Tell a step's clock from rows that are sorted with the newest first."""
    return bool((np.diff(time) > 0).any())


def _across_steps(time: Floats) -> Floats:
    """Count on from a step's last row where its clock restarts."""
    restarts = np.diff(time, prepend=time[:1]) < 0
    earlier: Floats = np.cumsum(np.roll(time, 1) * restarts)
    return time + earlier


def _fault(rows: Rows, series: Series) -> InputError | None:
    time, heading = series.values, series.column.heading
    if (gaps := np.isnan(time)).any():
        place = rows.where(int(gaps.argmax()))
        return InputError(f'{place}: {heading} has no time; fill it in, or delete the row')
    if (back := np.diff(time) < 0).any():
        row = int(back.argmax()) + 1
        if rows.is_first_of_a_sheet(row):
            return InputError(
                f'{rows.where(row)}: does not go on from the sheet before; '
                f'choose one with {caller.option("sheet", "NAME")}'
            )
        fix = 'sort the rows by time, or split the file where its clock restarts'
        is_dated = series.clock and series.clock.has_dates
        if _may_restart(time) and not is_dated and series.column.name != STEP_TIME:
            fix += f'; if it restarts at each step, give {time_flag(series, STEP_TIME)}'
        return InputError(
            f'{rows.where(row)}: {heading} is {time[row - 1] - time[row]:.6g} under the row '
            f'above, so time runs backwards; {fix}'
        )
    if len(time) < 2 or time[0] == time[-1]:
        return InputError(
            f'{rows.source}: no time passes in its {len(time)} row(s); '
            'give a row for the start and one for the end'
        )
    return None
