"""A plan that says how long its rows last: tasks with durations, or with starts and ends."""

from __future__ import annotations

import re

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError, quoted
from sim_power.logs.checks import TOLERANCE
from sim_power.logs.profile import SPEEDS, Floats
from sim_power.logs.tables.cells import DAY, BadCell, Clock, read_number
from sim_power.logs.tables.choice import name_of
from sim_power.logs.tables.headings import CHOSEN, DURATION, END, OWN, START, Column, task_columns
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.table import TOTAL
from sim_power.logs.tables.vocabulary import CURRENT, DATE, LOADS, TIME

_PARTS = re.compile(r'(device|component|part|equipment|consumer|appliance|subsystem)s?', re.I)
MOST_RISING = 8  # durations that each are longer than the last, by chance
SLACK = TOLERANCE / 4  # of a plan's length, which rounding may leave between its tasks


def read_tasks(rows: Rows, is_written: bool) -> bool:
    """Give each task its start and the last one a row for its end; False if there are no tasks."""
    if not (clocks := rows.of(TIME) or rows.of(DATE)):
        return False
    clock, first = clocks[0], clocks[0].column
    roles = {r: c for r, c in task_columns(rows.headings).items() if c.position in rows.unread}
    if first.name in (DURATION, END):
        roles[first.name] = first
        _refuse_a_clock(rows, clock, is_written)
    elif not (is_written and rows.unbroken == len(rows) and roles.keys() - {START}):
        return False
    elif first.quantity == TIME or START not in roles:
        roles[START] = first
    starts, seconds = _timing(rows, roles, clock)
    count = len(rows) - _ends_with_sums(rows, seconds)
    # With a start, a last row that has no length only marks the end.
    count -= bool(starts is not None and np.isnan(seconds[count - 1]))
    seconds = seconds[:count]
    if (wrong := ~(seconds >= 0)).any() or not seconds.any():
        place = rows.where(int(wrong.argmax())) if count else rows.source
        raise InputError(f'{place}: this task takes no time, or less; write how long it lasts')
    time = np.r_[0.0, np.cumsum(seconds)]
    if starts is not None and not np.allclose(starts[:count], time[1:]):
        _refuse_gaps(rows, starts[:count], seconds)
    rows.series = [s for s in rows.series if s is clock or s.column.quantity not in (TIME, DATE)]
    rows.keep(np.r_[np.arange(count), count - 1])
    clock.values, clock.clock = time, None
    clock.column = first._replace(quantity=TIME, name='time', unit='s', factor=1.0, rank=CHOSEN)
    for column in roles.values():
        rows.unread.pop(column.position, None)
    if (amps := rows.one(CURRENT)) and amps.column.rank > OWN and not (amps.values < 0).any():
        amps.column = amps.column._replace(factor=-abs(amps.column.factor))  # what a task draws
    return True


def _ends_with_sums(rows: Rows, seconds: Floats) -> bool:
    """Tell a last row that is labelled so, or that lasts as long as all others and is no task."""
    labels = [rows.sampled(at)[-2:] for at in rows.unread]
    if any(TOTAL.fullmatch(cells[-1]) for cells in labels):
        return True
    if len(rows) < 3 or not np.isclose(seconds[-1], seconds[:-1].sum(), rtol=SLACK):
        return False
    loads = [each.values for each in rows.of(*LOADS)]
    is_summed = all(np.isnan(w[-1]) or np.isclose(w[-1], w[:-1].sum()) for w in loads)
    is_unnamed = any(re.search('[a-z]', above) and not last.strip() for above, last in labels)
    return bool(loads) and is_summed and (is_unnamed or len(rows) > 3)


def _refuse_a_clock(rows: Rows, clock: Series, is_written: bool) -> None:
    """Refuse durations that may be the time since the start, or may all run at once."""
    column = clock.column
    unit = '' if clock.clock or not column.unit else name_of(column).removeprefix('time')
    if not 0 < rows.unbroken == len(rows):
        raise InputError(f'{rows.source}: has no tasks, or too many; give each row its time_s')
    if column.rank == CHOSEN:
        return
    named = column.flag(DURATION + unit)
    is_rising = len(rows) > MOST_RISING or (len(rows) > 1 and clock.values[0] == 0 and unit)
    is_rising = is_rising and (np.diff(clock.values) >= 0).all() and np.ptp(clock.values)
    if not is_written or (is_rising and column.name == DURATION):
        raise InputError(
            f'{rows.place}: the table lacks a time; give {column.flag("time" + unit)} if that is '
            f'the time since the start, or {named} if it is how long each row lasts'
        )
    if parts := [heading for heading in rows.unread.values() if _PARTS.fullmatch(heading)]:
        raise InputError(
            f'{rows.place}: has a row for each {quoted(parts[0])}, and they may run at once; give '
            f'each a NAME_w column beside a time, or if they run in turn, give {named}'
        )


def _timing(rows: Rows, roles: dict[str, Column], clock: Series) -> tuple[Floats | None, Floats]:
    """Return when each task starts, if that is stated, and how long it lasts."""
    read = {role: _seconds(rows, column, role == DURATION) for role, column in roles.items()}
    is_clock = END in roles and ':' in rows.sampled(roles[END].position)[0]
    starts, seconds = read.get(START), read.get(DURATION)
    if seconds is not None:
        return starts, seconds
    if starts is None and is_clock:
        raise InputError(f'{rows.place}: its first task has no start; add a column start')
    if starts is None:
        return None, np.diff(read[END], prepend=0.0)
    if not is_clock:
        return starts, read[END] - starts
    # A clock counts from the first time that it reads.
    pair = Clock(roles[START].unit or roles[END].unit)
    try:
        lengths = [pair.read(rows.sampled(roles[role].position)[0]) for role in (START, END)]
    except BadCell as error:
        raise InputError(f'{rows.where(0)}: {clock.heading} or its end {error}') from None
    seconds = read[END] + lengths[1] - starts
    return starts, np.where(seconds < 0, seconds % DAY, seconds)


def _seconds(rows: Rows, column: Column, is_length: bool) -> Floats:
    cells, clock = rows.sampled(column.position), Clock(column.unit, restarts=is_length)
    is_clock = any(':' in cell for cell in cells)
    if column.problem or not (is_clock or column.unit):
        raise InputError(
            f'{rows.place}: {quoted(column.heading)} has no unit of time; state it in the heading, '
            f'as in {column.name}_min or {column.name}_s'
        )
    if is_length:
        clock.read('0:00:00')
    values: list[float] = []
    try:
        for cell in cells:
            if is_clock and cell.strip():
                values.append(clock.read(cell))
            else:
                values.append(read_number(cell, rows.mark, column.unit) * column.factor)
    except BadCell as error:
        raise InputError(f'{rows.where(len(values))}: {column.heading} {error}') from None
    return np.array(values)


def _refuse_gaps(rows: Rows, starts: Floats, seconds: Floats) -> None:
    apart = np.nan_to_num(np.diff(starts) - seconds[:-1])
    if np.abs(apart).sum() > SLACK * seconds.sum():
        row = int(np.abs(apart).argmax())
        problem = 'before the task above ends; split them into rows that follow each other'
        if apart[row] > 0:
            problem = 'after the task above ends; add a row with the load in between'
        raise InputError(f'{rows.where(row + 1)}: starts {abs(apart[row]):g} s {problem}')


def refuse_a_lost_row(rows: Rows, direction: str | None) -> None:
    """Refuse a typed plan whose times show that the row which marks its end or start is a task."""
    clock, loads = rows.one(TIME), rows.of(*LOADS) or rows.of(*SPEEDS)
    if not (clock and loads) or direction == 'start' or len(rows) < 2:
        return
    time, column = clock.in_our_unit(), clock.column
    load = np.sum([np.abs(np.nan_to_num(each.in_our_unit())) for each in loads], axis=0)
    steps = np.diff(time)
    lost, beside = load[:2] if direction else load[:-3:-1]
    is_late = 0 < time[0] <= 10 * np.ptp(time) and lost != beside
    is_day = not np.ptp(steps) and len(time) * steps[0] == DAY and steps[0] > TOLERANCE * DAY
    if not (lost and (is_late or is_day)) or (column.rank == CHOSEN and (steps < 0).any()):
        return
    if direction:
        fix = 'add a row above it with that time and a load of 0'
        raise InputError(f"{rows.where(0)}: this row's load has no start; {fix}")
    fix = 'add a row for its end, with a load of 0'
    if time[0] and column.unit:
        unit = name_of(column).removeprefix('time')
        fix += (
            f', or give {column.flag(END + unit)} if the times are when each load ends, or '
            f'{column.flag(DURATION + unit)} if they are how long it lasts'
        )
    raise InputError(
        f"{rows.where(len(rows) - 1)}: this row's load has no end; {fix}; if the row only marks "
        f'the end, give {caller.option("rows", "start")}'
    )
