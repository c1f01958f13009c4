"""A table in lines of text: its columns, and its rows in batches."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from sim_power.errors import InputError, quoted
from sim_power.logs.tables.choice import most_trusted
from sim_power.logs.tables.heading_row import Head
from sim_power.logs.tables.headings import Column, is_units_row, tidy_heading

MAX_TITLE_LINES = 2000
MAX_TITLE_CHARACTERS = 2_000_000
BATCH_CELLS = 50_000

# A comment or a code fence, but not a spreadsheet's #N/A or #REF!.
_REMARK = re.compile(r'\s*(#(?![A-Z/0]+[!?]?\s*$)|```)')


class Table:
    """The columns that we know, and the rows under them."""

    def __init__(
        self,
        source: str,
        lines: Iterator[str],
        separators: str,
        flags: Sequence[Column],
        progress: Callable[[], float],
    ) -> None:
        self.source, self.progress = source, progress
        self.warnings: list[str] = []
        head = _first_lines(lines)
        row = Head(source, head, separators).find_table(flags, self.warnings)
        self.line, self.separator, self.headings = row.line, row.separator, row.headings
        self.columns = most_trusted(row.columns, f'{source}:{self.line}', self.warnings)
        used = {column.position for column in self.columns}
        self.ignored = [h for i, h in enumerate(row.headings) if h and i not in used]
        named = [i for i, heading in enumerate(row.headings) if heading]
        self._width = max(*named, *used) + 1 if named else len(row.headings)
        self._skipped = row.above
        self._reader = csv.reader(
            chain(head[row.above :], lines),
            delimiter=self.separator,
            skipinitialspace=True,
            strict=True,
        )

    def batches(self) -> Iterator[tuple[list[int], list[list[str]]]]:
        """Yield the line numbers and cells of rows that each have a cell for every column."""
        reader, width, skipped = self._reader, self._width, self._skipped
        size = BATCH_CELLS // width
        lines: list[int] = []
        rows: list[list[str]] = []
        line = skipped
        try:
            for row in reader:
                line = skipped + reader.line_num
                if len(row) != width or not row[0][:1].isdigit():
                    if self._holds_no_values(row):
                        continue
                    row = self._fitted(line, row)
                lines.append(line)
                rows.append(row)
                if len(rows) == size:
                    yield lines, rows
                    lines, rows = [], []
        except csv.Error:
            raise InputError(
                f'{self.source}:{line + 1}: a quotation mark is not closed, or text follows it; '
                'close it at the end of its cell'
            ) from None
        if rows:
            yield lines, rows

    def _holds_no_values(self, row: list[str]) -> bool:
        """Tell an empty row, a remark, or the headings that come again where files were joined."""
        if not ''.join(row).strip() or _REMARK.match(row[0]):
            return True
        first = self.columns[0].position
        if first >= len(row) or row[first].lstrip()[:1].isdigit():
            return False
        headings = [tidy_heading(cell) for cell in row[: self._width]]
        return headings == self.headings[: self._width] or self._repeats_units(row)

    def _repeats_units(self, row: list[str]) -> bool:
        return self._skipped > self.line and is_units_row(row)

    def _fitted(self, line: int, row: list[str]) -> list[str]:
        """Return a row at the table's width, if no value would land under another heading."""
        if ''.join(row[self._width :]).strip():
            row = _with_whole_lists(row)
        is_short = len(row) <= self.columns[-1].position
        if not is_short and not (any(self.headings) and ''.join(row[self._width :]).strip()):
            return row[: self._width]
        fix = f'give every row a cell under each heading, with {quoted(self.separator)} between'
        if not is_short and self.separator == ',':
            fix = 'write decimal points and no thousands commas, or separate cells by semicolons'
        raise InputError(
            f'{self.source}:{line}: has {len(row)} cells under {self._width} headings; {fix}'
        )


def _first_lines(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) > MAX_TITLE_LINES + 2 or size > MAX_TITLE_CHARACTERS:
            break
    return head


def _with_whole_lists(row: list[str]) -> list[str]:
    """Join the cells of an array that a tool printed as [1, 2, 3], with no quotation marks."""
    cells: list[str] = []
    is_open = False
    for cell in row:
        if not is_open:
            cells.append(cell)
        is_open = (is_open or cell.startswith(('[', '('))) and not cell.endswith((']', ')'))
    return row if is_open else cells
