"""Finding the table in a CSV file, and handing out its rows in batches."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from sim_power.errors import InputError, quoted
from sim_power.files import open_text
from sim_power.logs import csv_headers
from sim_power.logs.csv_headers import DATE, LOAD, Column

MAX_BYTES = 2**30
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 100_000
MAX_COLUMNS = 1000
MAX_TITLE_LINES = 200
BATCH_CELLS = 50_000
SEPARATORS = ',;\t|'
LOADS = ('power_w', 'current_a', LOAD)

_WORKBOOKS = (b'PK\3\4', b'\xd0\xcf\x11\xe0')  # how .xlsx or .ods, and .xls, start
# A comment or a code fence, but not a spreadsheet's #N/A or #REF!.
_REMARK = re.compile(r'\s*(#(?![A-Z/0]+[!?]?\s*$)|```)')


class Table:
    """The columns that we know, and the rows under them."""

    def __init__(self, source: str, file: io.TextIOWrapper, size: int) -> None:
        self.source, self._file, self._size = source, file, size
        lines = self._lines()
        head = list(islice(lines, MAX_TITLE_LINES + 2))
        self.line, self.separator, headings = self._find_headings(head)
        rest = head[self.line :]
        units = _split(rest[0], self.separator) if rest else []
        has_units = csv_headers.is_units_row(units)
        found = csv_headers.read_headings(headings, units if has_units else ())
        self.columns = csv_headers.one_of_each(found, f'{source}:{self.line}')
        used = {column.position for column in self.columns}
        self.ignored = [h.strip() for i, h in enumerate(headings) if h.strip() and i not in used]
        self._width = max(i + 1 for i, heading in enumerate(headings) if heading.strip())
        self._skipped = self.line + has_units
        self._reader = csv.reader(
            chain(rest[has_units:], lines),
            delimiter=self.separator,
            skipinitialspace=True,
            strict=True,
        )

    @property
    def progress(self) -> float:
        return os.lseek(self._file.fileno(), 0, os.SEEK_CUR) / self._size if self._size else 0.0

    def batches(self) -> Iterator[tuple[list[int], list[list[str]]]]:
        """Yield the line numbers and cells of rows that each have a cell for every column."""
        reader, width, skipped = self._reader, self._width, self._skipped
        needed = max(column.position for column in self.columns) + 1
        size = BATCH_CELLS // width
        lines: list[int] = []
        rows: list[list[str]] = []
        line = skipped
        try:
            for row in reader:
                line = skipped + reader.line_num
                if len(row) != width or not row[0][:1].isdigit():
                    if not ''.join(row).strip() or _REMARK.match(row[0]):
                        continue
                    if len(row) < needed or ''.join(row[width:]).strip():
                        raise self._misshapen(line, row)
                    del row[width:]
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

    def _misshapen(self, line: int, row: list[str]) -> InputError:
        fix = f'give every row a cell under each heading, with {quoted(self.separator)} between'
        if len(row) > self._width and self.separator == ',':
            fix = 'write decimal points and no thousands commas, or separate cells by semicolons'
        return InputError(
            f'{self.source}:{line}: has {len(row)} cells under {self._width} headings; {fix}'
        )

    def _lines(self) -> Iterator[str]:
        read = self._file.readline
        for number in range(1, MAX_LINES + 2):
            line = read(MAX_LINE_LENGTH + 1)
            if not line:
                return
            if '\0' in line:
                raise InputError(f'{self.source}:{number}: not text; save the table as CSV')
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(
                    f'{self.source}:{number}: longer than the limit of {MAX_LINE_LENGTH:,} '
                    'characters; write one row to a line'
                )
            yield line.rstrip(' \n') + '\n'  # csv allows no space after a closing quote
        raise InputError(
            f'{self.source}: has more than the limit of {MAX_LINES:,} lines; '
            'average it to a lower rate, or split it'
        )

    def _find_headings(self, head: list[str]) -> tuple[int, str, list[str]]:
        """Return the line, separator and cells of the first row that names a time and a load.

        csv.Sniffer finds no separator in a short table that has title lines or a comment.
        """
        closest: tuple[int, list[Column]] = (0, [])
        for number, line in enumerate(head[: MAX_TITLE_LINES + 1], 1):
            for separator in sorted(SEPARATORS, key=lambda s: (s == ',', -line.count(s))):
                cells = _split(line, separator)
                if len(cells) > MAX_COLUMNS:
                    raise InputError(
                        f'{self.source}:{number}: has more than the limit of {MAX_COLUMNS} '
                        'columns; keep the time and the loads, with one row for each time'
                    )
                below = _split(''.join(head[number : number + 1]), separator)
                units = below if csv_headers.is_units_row(below) else ()
                columns = csv_headers.read_headings(cells, units)
                kinds = {column.quantity for column in columns}
                if kinds & {'time_s', DATE} and kinds & set(LOADS):
                    return number, separator, cells
                if len(cells) > 1 and len(columns) > len(closest[1]):
                    closest = (number, columns)
        raise self._headless(head, *closest)

    def _headless(self, head: list[str], line: int, columns: list[Column]) -> InputError:
        if not ''.join(head).strip():
            return InputError(f'{self.source}: is empty; write time_s,power_w and rows under it')
        if not columns:
            return InputError(
                f'{self.source}:1: no row of headings was found; start with one such as '
                'time_s,power_w, separated by commas, semicolons or tabs'
            )
        timed = any(column.quantity in ('time_s', DATE) for column in columns)
        lacks = 'a load; name a column power_w, NAME_w or current_a'
        return InputError(
            f'{self.source}:{line}: {quoted(head[line - 1].strip())} lacks '
            + (lacks if timed else 'a time; name a column time_s')
        )


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip('\n')], delimiter=separator, skipinitialspace=True), [])


@contextmanager
def open_table(path: str | Path) -> Iterator[Table]:
    try:
        with open(path, 'rb') as raw:
            size = os.fstat(raw.fileno()).st_size if raw.seekable() else 0
            if size > MAX_BYTES:
                raise InputError(
                    f'{path}: larger than the limit of {MAX_BYTES / 2**30:g} GiB; '
                    'average it to a lower rate, or drop the columns that are not used'
                )
            if raw.peek().startswith(_WORKBOOKS):
                raise InputError(f'{path}: a workbook or an archive; save the sheet as CSV')
            with open_text(raw) as file:
                yield Table(str(path), file, size)
    except OSError as error:
        raise InputError(f'{path}: cannot be read ({error.strerror}); check the path') from None
