"""From a CSV file's rows to checked columns of numbers in our units."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from sim_power.errors import InputError, quoted
from sim_power.logs.csv_cells import BadCell, Clock, decimal_mark, read_number, read_switch
from sim_power.logs.csv_headers import CLOCK_UNITS, DATE, LOAD, Column
from sim_power.logs.csv_table import Table, open_table
from sim_power.logs.profile import MEASURED, RANGES, Floats
from sim_power.messages import LARGEST
from sim_power.progress import Progress

MAX_VALUES = 30_000_000
SERIAL_DAYS = (36_526, 73_051)  # what spreadsheets store for the years 2000 to 2099


def read_columns(
    path: str | Path, rows: str, warnings: list[str], progress: Progress | None = None
) -> dict[str, Floats]:
    """Return each column that holds anything, under its name in a clean file."""
    with open_table(path) as table:
        reader = _Reader(table, warnings)
        for lines, cells in table.batches():
            reader.add(lines, cells)
            if progress:
                progress('Reading', table.progress)
        return reader.finish(rows)


class _Reader:
    def __init__(self, table: Table, warnings: list[str]) -> None:
        self.table, self.warnings = table, warnings
        by_quantity = {column.quantity: column for column in table.columns}
        self.date = by_quantity.get(DATE) if 'time_s' in by_quantity else None
        self.time = by_quantity.get('time_s') or by_quantity[DATE]._replace(quantity='time_s')
        self.others = [c for c in table.columns if c.quantity not in ('time_s', DATE)]
        self.values = {column: array('d') for column in (self.time, *self.others)}
        self.first_gap: dict[Column, int] = {}
        self.clock: Clock | None = None
        self.mark: str | None = None
        self.lines: list[int] = []

    def add(self, lines: list[int], rows: list[list[str]]) -> None:
        self.lines = lines
        texts = {column: [row[column.position] for row in rows] for column in self.values}
        if not self.values[self.time] and ':' in texts[self.time][0]:
            self.clock = Clock(self.time.unit)
        if self.clock and self.date:
            days = (row[self.date.position].strip() for row in rows)
            texts[self.time] = [f'{d} {t}' for d, t in zip(days, texts[self.time], strict=True)]
        if self.mark is None:
            self._find_mark([cells for c, cells in texts.items() if not self._word_reader(c)])
        for column, cells in texts.items():
            numbers = self._numbers(column, cells)
            self._check(column, cells, numbers)
            self.values[column].frombytes(numbers.tobytes())
        if len(self.values) * len(self.values[self.time]) > MAX_VALUES:
            raise InputError(
                f'{self.table.source}: has more than the limit of {MAX_VALUES:,} values; '
                'add its loads up in one power_w column, or average it to a lower rate'
            )

    def _find_mark(self, columns: list[list[str]]) -> None:
        marked = [cell for cells in columns for cell in cells if '.' in cell or ',' in cell]
        self.mark = decimal_mark(marked)
        # With no proof, go by the separator: semicolons are what decimal commas are saved with.
        usual = ',' if self.table.separator == ';' else '.'
        if self.mark is None and marked and all(usual in cell for cell in marked):
            self.mark = usual

    def _word_reader(self, column: Column) -> Callable[[str], float] | None:
        if column.quantity == 'docked':
            return read_switch
        return self.clock.read if self.clock and column is self.time else None

    def _numbers(self, column: Column, cells: list[str]) -> Floats:
        if words := self._word_reader(column):
            return self._each(column, cells, words)
        joined = ''.join(cells)
        if '_' not in joined and (self.mark == '.' or '.' not in joined):
            plain = [cell.replace(',', '.') for cell in cells] if self.mark == ',' else cells
            with suppress(ValueError):
                numbers: Floats = np.array([float(cell) if cell else math.nan for cell in plain])
                return numbers * column.factor + column.offset
        unit = column.unit or column.quantity.rpartition('_')[2]
        read = self._each(column, cells, partial(read_number, mark=self.mark, unit=unit))
        if self.mark == ',' and '.' in joined:
            self._warn(f'{quoted(column.heading)} has points, which are read as thousands marks')
        return read * column.factor + column.offset

    def _each(self, column: Column, cells: list[str], read: Callable[[str], float]) -> Floats:
        numbers: list[float] = []
        try:
            for cell in cells:
                numbers.append(read(cell))
        except BadCell as error:
            raise self._bad(column, cells, len(numbers), str(error)) from None
        return np.array(numbers)

    def _check(self, column: Column, cells: list[str], numbers: Floats) -> None:
        low, high = RANGES.get(column.quantity, (-LARGEST, LARGEST))
        if (wild := (numbers < low) | (numbers > high)).any():
            problem = 'is beyond any physical value; mend it, or state its unit in the heading'
            raise self._bad(column, cells, int(wild.argmax()), problem)
        if (gaps := np.isnan(numbers)).any():
            if column is self.time:
                problem = 'is no time; fill it in, or delete the row'
                raise self._bad(column, cells, int(gaps.argmax()), problem)
            self.first_gap.setdefault(column, self.lines[gaps.argmax()])
        if column is self.time:
            earlier = self.values[column]
            steps = np.diff(numbers, prepend=earlier[-1] if earlier else numbers[0])
            if (back := steps < 0).any():
                problem = (
                    f'is {-steps[back][0]:.6g} s before the row above, so time runs backwards; '
                    'sort the rows by time, or split the file where its clock restarts'
                )
                raise self._bad(column, cells, int(back.argmax()), problem)

    def _bad(self, column: Column, cells: Sequence[str], row: int, problem: str) -> InputError:
        place = f'{self.table.source}:{self.lines[row]}'
        return InputError(f'{place}: {column.heading}: {quoted(cells[row])} {problem}')

    def _warn(self, text: str) -> None:
        if (line := f'{self.table.source}: {text}') not in self.warnings:
            self.warnings.append(line)

    def finish(self, rows: str) -> dict[str, Floats]:
        time = np.frombuffer(self.values[self.time])
        if len(time) < 2 or time[0] == time[-1]:
            raise InputError(
                f'{self.table.source}: no time passes in its {len(time)} row(s); '
                'give a row for the start and one for the end'
            )
        self._check_time_unit(time)
        found = {'time_s': time}
        for column in self.others:
            values = np.frombuffer(self.values[column])
            if np.isnan(values).all():
                if column.quantity not in MEASURED:
                    self._warn(f'{quoted(column.heading)} is empty, so it is left out')
                continue
            if column in self.first_gap and column.quantity not in MEASURED:
                self._close_gap(column, values, rows)
            if not column.unit and column.quantity != 'docked':
                self._warn(f'{quoted(column.heading)} has no unit; it is read as {column.quantity}')
            found[f'{column.name}_w' if column.quantity == LOAD else column.quantity] = values
        if ignored := [name for name in self.table.ignored if name.lower() != 'percentage']:
            names = ', '.join(map(quoted, ignored[:8]))
            if len(ignored) > 8:
                names += ', ...'
            self._warn(f'not used: {names}; see docs/planning.md for the names of columns')
        return found

    def _close_gap(self, column: Column, values: Floats, rows: str) -> None:
        """Allow a gap only in the row that just marks the end, or the start."""
        marker, neighbour = (-1, -2) if rows == 'start' else (0, 1)
        gaps = np.isnan(values)
        if gaps.sum() > 1 or not gaps[marker]:
            raise InputError(
                f'{self.table.source}:{self.first_gap[column]}: {column.heading} has no value, '
                'which may mean zero or no change; fill in every row'
            )
        values[marker] = values[neighbour]

    def _check_time_unit(self, time: Floats) -> None:
        heading = quoted(self.time.heading)
        if self.clock:
            if self.clock.passed_midnight:
                self._warn(f'{heading} is taken to pass midnight; add dates if it does not')
        elif not self.time.unit or self.time.unit in CLOCK_UNITS:
            is_serial = SERIAL_DAYS[0] < time[0] < time[-1] < min(time[0] + 31, SERIAL_DAYS[1])
            if is_serial or self.time.unit:
                raise InputError(
                    f'{self.table.source}:{self.table.line}: {heading} may hold seconds or a '
                    "spreadsheet's days; name it time_s or time_days"
                )
            self._warn(f'{heading} has no unit; it is read as time_s')
