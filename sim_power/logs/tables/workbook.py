"""The tables in an .xlsx workbook, read through openpyxl as lines of text."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from typing import Any

from sim_power.core import caller
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice
from sim_power.logs.libraries import blaming, needing
from sim_power.logs.tables.heading_row import MAX_COLUMNS, SUMMARY, NoTable
from sim_power.logs.tables.headings import Column
from sim_power.logs.tables.table import Table

MAX_UNPACKED = 2**29
MAX_HELD = 2**24  # of the text and styles, which openpyxl holds in memory
MAX_SHEETS = 100
MAX_ROWS = 2**20  # of a sheet, as in Excel
SEPARATORS = '\t;,'  # between cells, or within the one column that a CSV was pasted into


def workbook_tables(
    source: str,
    raw: io.BufferedReader,
    flags: Sequence[Column],
    sheet: str | None,
    needs_load: bool,
) -> list[Table]:
    """Return the longest sheet that holds a log, and those that go on under the same headings."""
    with needing('openpyxl', source):
        from openpyxl import load_workbook
    with _blaming(source):
        sizes = _checked_sizes(source, raw)
        sheets = load_workbook(raw, read_only=True, data_only=True, keep_links=False).worksheets
    names = ', '.join(quoted(each.title) for each in sheets)
    if sheet is not None:
        sheets = [each for each in sheets if each.title.casefold() == str(sheet).strip().casefold()]
        if not sheets:
            raise InputError(f'{source}: has no sheet {quoted(sheet)}; its sheets are {names}')
    # A sheet's own count of its rows may be absent or wrong, but its size is known.
    size = {each.title: sizes.get(each._worksheet_path, 0) for each in sheets}
    tables, refusals = _tables(source, sheets, flags, needs_load=True)
    if not (tables or needs_load):
        tables, refusals = _tables(source, sheets, flags, needs_load=False)
    if not tables:
        empty = InputError(f'{source}: has no sheet; save the log in one')
        raise refusals[max(refusals, key=size.__getitem__)] if refusals else empty
    return _one_log(source, tables, size)


def _tables(
    source: str, sheets: Sequence[Any], flags: Sequence[Column], needs_load: bool
) -> tuple[dict[str, Table], dict[str, NoTable]]:
    """Return, by its title, each sheet's table or why it has none."""
    tables, refusals = {}, {}
    for each in sheets:
        try:
            tables[each.title] = _Sheet(source, each).table(flags, needs_load)
        except NoTable as error:
            refusals[each.title] = error
    return tables, refusals


def _one_log(source: str, tables: dict[str, Table], size: dict[str, int]) -> list[Table]:
    longest = max(tables, key=size.__getitem__)
    parts = [name for name in tables if tables[name].headings == tables[longest].headings]
    others = [name for name in tables if name not in parts]
    if any(size[name] > SUMMARY * size[longest] for name in others):
        raise InputError(
            f'{source}: has a log in each of {", ".join(map(quoted, tables))}; '
            f'choose one with {caller.option("sheet", "NAME")}'
        )
    if others or len(parts) > 1:
        read = ' and then '.join(map(quoted, parts))
        fix = f'{caller.option("sheet", "NAME")} chooses another'
        tables[parts[0]].notices.add(Notice('sheet_chosen', source, f'{read} is read', fix))
    return [tables[name] for name in parts]


def _checked_sizes(source: str, raw: io.BufferedReader) -> dict[str, int]:
    """Return each part's unpacked size, past which zipfile reads nothing."""
    sizes = {part.filename: part.file_size for part in zipfile.ZipFile(raw).infolist()}
    if 'xl/workbook.xml' not in sizes:
        raise InputError(f'{source}: an archive, but no .xlsx workbook; save it as .xlsx or CSV')
    sheets = [name for name in sizes if re.fullmatch(r'xl/worksheets/[^/]*', name)]
    held = sum(sizes[name] for name in sizes if name.endswith('.xml') and name.count('/') < 2)
    for amount, limit, what in (
        (sum(sizes.values()), MAX_UNPACKED, f'{MAX_UNPACKED // 2**20} MiB once it is unpacked'),
        (held - sizes.get('xl/calcChain.xml', 0), MAX_HELD, f'{MAX_HELD // 2**20} MiB of text'),
        (len(sheets), MAX_SHEETS, f'{MAX_SHEETS} sheets'),
    ):
        if amount > limit:
            raise InputError(f'{source}: has more than the limit of {what}; save the log as CSV')
    return sizes


class _Sheet:
    def __init__(self, source: str, sheet: Any) -> None:
        self._source, self._sheet = f'{source} ({sheet.title})', sheet
        self._rows, self._done = sheet.max_row or MAX_ROWS, 0
        sheet.reset_dimensions()  # or openpyxl drops what lies outside those that the file states

    def table(self, flags: Sequence[Column], needs_load: bool) -> Table:
        return Table(
            self._source,
            self._lines(),
            SEPARATORS,
            flags,
            self._progress,
            needs_load,
            is_sheet=True,
        )

    def _progress(self) -> float:
        return min(self._done / self._rows, 1.0)

    def _lines(self) -> Iterator[str]:
        rows = self._sheet.iter_rows(values_only=True)
        while True:
            with _blaming(self._source):
                row = next(rows, None)
                if row is None:
                    return
                line = '\t'.join(map(_text, row[: MAX_COLUMNS + 1])).rstrip('\t')
            self._done += 1
            if self._done > MAX_ROWS:
                raise InputError(
                    f'{self._source}: has more than the limit of {MAX_ROWS:,} rows; save it as CSV'
                )
            yield line + '\n'


def _text(value: object) -> str:
    if isinstance(value, float | int):
        # With no point, a true number says nothing of the marks in cells of text.
        whole, _, decimals = repr(value).partition('.')
        digits, _, power = decimals.partition('e')
        return f'{whole}{digits}e{int(power or 0) - len(digits)}' if decimals else whole
    if isinstance(value, datetime) and value.year <= 1904:  # a duration that is shown as a time
        from openpyxl.utils.datetime import to_excel

        value = timedelta(days=to_excel(value))
    if isinstance(value, timedelta | datetime | time):
        return str(value)
    return '' if value is None else re.sub(r'[\s"\0]+', ' ', str(value)[:1000])


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    fix = 'copy it again, or save the sheet as CSV'
    with blaming(source, 'workbook', fix), warnings.catch_warnings():
        warnings.simplefilter('ignore')  # openpyxl's are about styles and extensions
        yield
