"""From a table's cells to a series of numbers for each column, in its own unit."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray

from sim_power.core.errors import InputError, quoted
from sim_power.core.messages import LARGEST
from sim_power.core.notices import Notice, Notices
from sim_power.core.progress import Progress
from sim_power.logs.profile import MAY_HAVE_GAPS, RANGES, Floats, Switches
from sim_power.logs.tables.cells import (
    BadCell,
    Clock,
    decimal_mark,
    read_cell_voltages,
    read_direction,
    read_instance,
    read_number,
    read_state,
    read_supply_status,
    read_switch,
    unless_an_error,
)
from sim_power.logs.tables.choice import STEP_TIME, is_essential
from sim_power.logs.tables.headings import Column, is_route
from sim_power.logs.tables.table import Table
from sim_power.logs.tables.vocabulary import CURRENT, DATE, INSTANCE, POWER, STATE, TIME, VOLTAGE

MAX_VALUES = 30_000_000
SAMPLED = 100  # of so many rows after the first batch, one is kept as text
LATEST = 1e19  # in any unit of time: nanoseconds since 1970 are under it


class Series:
    """A column's numbers, with NaN for a gap. One that cannot be read has a `fault` instead."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.values: Floats = np.empty(0)
        self.fault: InputError | None = None
        self.clock: Clock | None = None
        self.read = array('d')
        self.names: list[str] = []  # of the batteries, where its values count them

    @property
    def heading(self) -> str:
        return quoted(self.column.heading)

    def in_our_unit(self) -> Floats:
        if self.clock or (self.column.factor, self.column.offset) == (1.0, 0.0):
            return self.values
        return self.values * self.column.factor + self.column.offset


class Rows:
    """Every series of a log, and where in the file each row is."""

    def __init__(self, tables: Sequence[Table], progress: Progress | None) -> None:
        first = self._table = tables[0]
        self.source, self.place = first.source, f'{first.source}:{first.line}'
        self.notices = Notices()
        self.warn = self.notices.add
        self.series = [Series(column) for column in first.columns]
        self.headings = first.headings
        self.unread = dict(first.unread)  # the other headings, by position
        self.named = first.named  # the quantities that the user has named, or left out
        self._sample: list[list[str]] = []
        self.unbroken = 0  # how many of the first rows are all in that sample
        self.mark: str | None = None
        self._dated: tuple[Series, Series] | None = None
        self._sources = [table.source for table in tables]
        self._parts, self._lines = array('B'), array('I')
        for part, self._table in enumerate(tables):
            for lines, cells in self._table.batches():
                self._parts.extend([part] * len(lines))
                self._lines.extend(lines)
                self._add(cells)
                self._sample += cells[:: SAMPLED if self.unbroken else 1]
                self.unbroken = self.unbroken or len(cells)
                if progress:
                    progress('Reading', (part + self._table.progress()) / len(tables))
        self.notices[:0] = [notice for table in tables for notice in table.notices]
        self._numbers = np.arange(len(self._lines), dtype=np.uint32)
        for series in self.series:
            series.values = np.frombuffer(series.read)
        for first_term, *terms in filter(None, (self.of(CURRENT), self.of(POWER))):
            for term in terms:  # of a sum that --column asks for
                first_term.values = first_term.values + term.values
                heading = f'{first_term.column.heading}+{term.column.heading}'
                first_term.column = first_term.column._replace(heading=heading)
                self.series.remove(term)

    def __len__(self) -> int:
        return len(self._numbers)

    def of(self, *quantities: str) -> list[Series]:
        return [s for s in self.series if s.column.quantity in quantities and not s.fault]

    def one(self, quantity: str) -> Series | None:
        return next(iter(self.of(quantity)), None)

    def sampled(self, position: int) -> list[str]:
        """Return some of any column's cells, from the whole table."""
        return [row[position] if position < len(row) else '' for row in self._sample]

    def leave_out(self, series: Series) -> None:
        self.series.remove(series)
        self.unread[series.column.position] = series.column.heading

    def where(self, row: int) -> str:
        return self._where(int(self._numbers[row]))

    def is_first_of_a_sheet(self, row: int) -> bool:
        before, this = (self._parts[int(number)] for number in self._numbers[row - 1 : row + 1])
        return before != this

    def keep(self, kept: Switches | NDArray[np.intp]) -> None:
        """Drop the rows where `kept` is false, or keep those that it lists."""
        self._numbers, self.unbroken = self._numbers[kept], self.unbroken if kept.all() else 0
        for series in self.series:
            if not series.fault:
                series.values, series.read = series.values[kept], array('d')

    def warn_left_out(self, series: Series, why: str) -> None:
        self.warn(Notice('column_left_out', self.source, f'{series.heading} {why}'))

    def _where(self, number: int) -> str:
        return f'{self._sources[self._parts[number]]}:{self._lines[number]}'

    def _add(self, rows: list[list[str]]) -> None:
        live = [series for series in self.series if not series.fault]
        texts = {series: [row[series.column.position] for row in rows] for series in live}
        if len(self._lines) == len(rows):
            self._find_clocks(texts)
        if self._dated and self._dated[1] in texts:
            date, time = self._dated
            days = (_day(row[date.column.position]) for row in rows)
            texts[time] = [f'{d} {t.strip()}' for d, t in zip(days, texts[time], strict=True)]
        if self.mark is None:
            self._find_mark([cells for s, cells in texts.items() if not _word_reader(s)])
        for series, cells in texts.items():
            try:
                series.read.frombytes(self._read(series, cells).tobytes())
            except InputError as error:
                series.fault, series.read = error, array('d')
                if self._is_needed(series):
                    raise self._first_fault(series) from None
        if len(self._lines) * sum(map(self._is_needed, live)) > MAX_VALUES:
            raise InputError(
                f'{self.source}: has more than the limit of {MAX_VALUES:,} values; '
                'add its loads up in one power_w column, or average it to a lower rate'
            )

    def _is_needed(self, series: Series) -> bool:
        if series.column.quantity in (TIME, DATE):
            return not [other for other in self.of(TIME, DATE) if other is not series]
        return is_essential(series.column)

    def _first_fault(self, series: Series) -> InputError:
        alike = [s for s in self.series if s.column.quantity in (TIME, DATE) and s.fault]
        if series in alike:
            series = min(alike, key=lambda s: (s.column.quantity == DATE, s.column.rank))
        return series.fault or InputError()

    def _find_clocks(self, texts: dict[Series, list[str]]) -> None:
        """Give a clock to each column of clock times, and a column of dates to its time of day."""
        first = {s: next(filter(str.strip, texts[s]), '') for s in self.of(TIME, DATE)}
        for series, cell in first.items():
            series.clock = (
                Clock(series.column.unit, series.column.name == STEP_TIME) if ':' in cell else None
            )
        date = self.one(DATE)
        if not date or len(first) == 1 or any(':' in _day(cell) for cell in texts[date]):
            return
        self.series.remove(date)
        del texts[date]
        clocks = [s for s in first if s.clock and (s.column.rank < 0 or s.column.name == 'time')]
        if clocks:
            self._dated = date, clocks[0]

    def _find_mark(self, columns: list[list[str]]) -> None:
        marked = [cell for cells in columns for cell in cells if '.' in cell or ',' in cell]
        self.mark = decimal_mark(marked)
        # With no proof, go by the separator: semicolons are what decimal commas are saved with.
        usual = ',' if self._table.separator == ';' else '.'
        is_usual = marked and not self._table.is_sheet and all(usual in cell for cell in marked)
        if self.mark is None and is_usual:
            self.mark = usual

    def _read(self, series: Series, cells: list[str]) -> Floats:
        column = series.column
        if column.problem and not series.clock:
            raise InputError(f'{self.place}: column {series.heading}: {column.problem}')
        if words := _word_reader(series):
            return self._each(column, cells, words)
        numbers = self._numbers_in(column, cells)
        low, high = RANGES.get(column.quantity, (-LARGEST, LARGEST))
        if column.quantity == VOLTAGE:
            low = -LARGEST  # a tester with no cell in it reads a little under zero
        scaled = numbers * column.factor + column.offset
        if column.quantity in (TIME, DATE):
            low, high, scaled = -LATEST, LATEST, numbers
        if (wild := (scaled < low) | (scaled > high)).any():
            problem = 'is beyond any physical value; mend it, or state its unit in the heading'
            raise self._bad(column, cells, int(wild.argmax()), problem)
        return numbers

    def _numbers_in(self, column: Column, cells: list[str]) -> Floats:
        joined, mark = ''.join(cells), self.mark
        if '_' not in joined and (mark == '.' or '.' not in joined):
            plain = [cell.replace(',', '.') for cell in cells] if mark == ',' else cells
            with suppress(ValueError):
                return np.array([float(cell) if cell else math.nan for cell in plain])
        unit = column.unit or column.quantity.rpartition('_')[2]
        read: Callable[[str], float] = partial(read_number, mark=mark, unit=unit)
        # In a route an empty cell repeats the one above, which a failed formula does not mean.
        if column.quantity in MAY_HAVE_GAPS and not is_route(self._table.columns):
            read = partial(unless_an_error, read=read)
        numbers = self._each(column, cells, read)
        if mark == ',' and '.' in joined:
            text = f'{quoted(column.heading)} has points, which are read as thousands marks'
            self.warn(Notice('thousands_marks', self.source, text))
        return numbers

    def _each(self, column: Column, cells: list[str], read: Callable[[str], float]) -> Floats:
        numbers: list[float] = []
        try:
            for cell in cells:
                numbers.append(read(cell))
        except BadCell as error:
            raise self._bad(column, cells, len(numbers), str(error)) from None
        return np.array(numbers)

    def _bad(self, column: Column, cells: Sequence[str], row: int, problem: str) -> InputError:
        place = self._where(len(self._lines) - len(cells) + row)
        return InputError(f'{place}: {column.heading}: {quoted(cells[row])} {problem}')


def _day(cell: str) -> str:
    return cell.strip().removesuffix(' 00:00:00')  # a workbook holds a date as its midnight


def _word_reader(series: Series) -> Callable[[str], float] | None:
    column = series.column
    if column.quantity in ('docked', 'flying'):
        return read_switch
    if column.quantity == VOLTAGE and column.heading.lower().endswith('voltages'):
        return read_cell_voltages if column.unit == 'mv' else None
    if column.quantity == INSTANCE:
        return partial(read_instance, names=series.names)
    if column.quantity == STATE:
        if 'charging' in (heading := column.heading.lower()):
            return partial(read_direction, when_on=-1.0 if 'discharging' in heading else 1.0)
        return read_supply_status if 'supply' in heading else read_state
    return series.clock.read if series.clock else None
