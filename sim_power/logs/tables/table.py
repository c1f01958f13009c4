"""A table in lines of text: its columns, and its rows in batches."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from sim_power.core.errors import InputError, number_of, quoted
from sim_power.core.notices import Notice, Notices
from sim_power.logs.tables.choice import most_trusted
from sim_power.logs.tables.heading_row import Head, HeadingRow, split
from sim_power.logs.tables.headings import Column, is_units_row, tidy_heading
from sim_power.logs.tables.long_form import VALUE, refuse_long_form
from sim_power.logs.tables.vocabulary import INSTANCE

MAX_TITLE_LINES = 2000
MAX_TITLE_CHARACTERS = 2_000_000
BATCH_CELLS = 50_000
TOTAL = re.compile(
    r'\W*(grand |sub ?)?(totals?|sum)( (mission|time|energy|distance|route|trip|day))?\W*', re.I
)
LOGGED_ROWS = 100  # with this many, a logger wrote them

# A comment or a code fence, but not a spreadsheet's #N/A or #REF!.
_COMMENT = re.compile(r'\s*(#(?![A-Z/0]+[!?]?\s*$)|```)')


class Table:
    """The columns that we know, and the rows under them."""

    def __init__(
        self,
        source: str,
        lines: Iterator[str],
        separators: str,
        flags: Sequence[Column],
        progress: Callable[[], float],
        needs_load: bool,
        is_sheet: bool = False,
    ) -> None:
        self.source, self.progress = source, progress
        self.notices = Notices()
        head = _first_lines(lines)
        first_lines = Head(source, head, separators)
        row = first_lines.find_table(flags, self.notices, needs_load)
        self.named = {flag.quantity for flag in flags}
        if INSTANCE not in self.named and any(VALUE.fullmatch(c.heading) for c in row.columns):
            refuse_long_form(f'{source}:{row.line}', row.headings, first_lines.cells_under(row))
        self.line, self.separator, self.headings = row.line, row.separator, row.headings
        self.columns = most_trusted(row.columns, f'{source}:{self.line}', self.notices)
        used = {column.position for column in self.columns}
        self.unread = {i: h for i, h in enumerate(row.headings) if h and i not in used}
        named = [i for i, heading in enumerate(row.headings) if heading]
        self._width = max(*named, *used) + 1 if named else len(row.headings)
        self._skipped = row.above
        self.is_sheet = is_sheet and row.separator == '\t'  # and not a CSV pasted into one
        self._indent = _outline_depth(head, row)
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
        line, footer, total_line = skipped, None, 0
        try:
            for row in reader:
                line = skipped + reader.line_num
                if len(row) != width or self._indent or not row[0][:1].isdigit():
                    if self._holds_no_values(row):
                        continue
                    if not total_line and TOTAL.fullmatch(next(filter(str.strip, row))):
                        total_line = line
                        continue
                    if self.is_sheet and not re.match(r'[^\W\d]', row[0]):
                        row += [''] * (width - len(row))  # its rows end at their last value
                    if self._is_footer(row, line):
                        footer = footer or (line, row)
                        continue
                    row = self._fitted(line, row)
                if footer:
                    raise self._misshapen(*footer)
                if total_line:
                    raise InputError(
                        f'{self.source}:{total_line}: is a total, but rows follow it; delete it'
                    )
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
        if footer:
            text = 'is no whole row, so the file is read up to here'
            self.notices.add(Notice('log_cut_off', f'{self.source}:{footer[0]}', text))

    def _holds_no_values(self, row: list[str]) -> bool:
        """Tell an empty row, a comment, an outline's summary, or headings that come again."""
        if not ''.join(row).strip() or _COMMENT.match(row[0]):
            return True
        if ''.join(row[: self._indent]).strip():
            return True
        first = self.columns[0].position
        if first >= len(row) or row[first].lstrip()[:1].isdigit():
            return False
        headings = [tidy_heading(cell) for cell in row[: self._width]]
        return headings == self.headings[: self._width] or self._repeats_units(row)

    def _repeats_units(self, row: list[str]) -> bool:
        return self._skipped > self.line and is_units_row(row)

    def _is_footer(self, row: list[str], line: int) -> bool:
        """Tell what may stand under the last row: a few words, or where a logger was cut off."""
        is_short = len(row) <= self.columns[-1].position
        return is_short and (line - self.line > LOGGED_ROWS or not re.match(r'\W*\d', row[0]))

    def _fitted(self, line: int, row: list[str]) -> list[str]:
        """Return a row at the table's width, if no value would land under another heading."""
        if any(self.headings) and ''.join(row[self._width :]).strip():
            row = _with_whole_lists(row)
            if ''.join(row[self._width :]).strip():
                raise self._misshapen(line, row)
        if len(row) <= self.columns[-1].position:
            raise self._misshapen(line, row)
        return row[: self._width]

    def _misshapen(self, line: int, row: list[str]) -> InputError:
        fix = f'give every row a cell under each heading, with {quoted(self.separator)} between'
        if len(row) > self._width and self.separator == ',':
            fix = 'write decimal points and no thousands commas, or separate cells by semicolons'
        return InputError(
            f'{self.source}:{line}: has {number_of(len(row), "cell")} '
            f'under {number_of(self._width, "heading")}; {fix}'
        )


def _first_lines(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) > MAX_TITLE_LINES + 2 or size > MAX_TITLE_CHARACTERS:
            break
    return head


def _outline_depth(head: list[str], row: HeadingRow) -> int:
    """Return by how many cells the rows are set in, under summaries of their cycles and steps."""
    above = split(next(filter(str.strip, reversed(head[: row.line - 1])), ''), row.separator)
    depth, outer = (
        next((i for i, cell in enumerate(cells) if cell.strip()), 0)
        for cells in (row.headings, above)
    )
    return depth if 0 < outer < depth else 0


def _with_whole_lists(row: list[str]) -> list[str]:
    """Join the cells of an array that a tool printed as [1, 2, 3], with no quotation marks."""
    cells: list[str] = []
    is_open = False
    for cell in row:
        cells.append(f'{cells.pop()}, {cell}' if is_open else cell)
        is_open = (is_open or cell.startswith(('[', '('))) and not cell.endswith((']', ')'))
    return row if is_open else cells
