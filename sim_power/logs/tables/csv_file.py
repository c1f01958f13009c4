"""A table from a text file."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Sequence

from sim_power.core.errors import InputError
from sim_power.core.files import as_text
from sim_power.logs.tables.headings import Column
from sim_power.logs.tables.table import Table

MAX_BYTES = 2**30
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 100_000
SEPARATORS = ',;\t| '


def csv_table(
    source: str, raw: io.BufferedReader, flags: Sequence[Column], needs_load: bool
) -> Table:
    size = os.fstat(raw.fileno()).st_size if raw.seekable() else 0
    data = b'' if size > MAX_BYTES else raw.read(size or MAX_BYTES + 1)  # a pipe has no size
    if (size := max(size, len(data))) > MAX_BYTES:
        raise InputError(
            f'{source}: larger than the limit of {MAX_BYTES / 2**30:g} GiB; '
            'average it to a lower rate, or drop the columns that are not used'
        )
    file = as_text(data)

    def progress() -> float:
        return 1.0 if file.closed else file.buffer.tell() / size

    return Table(source, _lines(source, file), SEPARATORS, flags, progress, needs_load)


def _lines(source: str, file: io.TextIOWrapper) -> Iterator[str]:
    for number in range(1, MAX_LINES + 2):
        line = file.readline(MAX_LINE_LENGTH + 1)
        if not line:
            file.close()  # which frees its bytes before the rows are checked
            return
        if '\0' in line:
            raise InputError(f'{source}:{number}: not text; save the table as CSV')
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(
                f'{source}:{number}: longer than the limit of {MAX_LINE_LENGTH:,} '
                'characters; write one row to a line'
            )
        line = line.rstrip(' \n')  # csv allows no space after a closing quote
        # A spreadsheet that expected another separator saves each whole row as one quoted cell.
        if line[:1] == '"' == line[1:][-1:] and '"' not in line[1:-1].replace('""', ''):
            line = line[1:-1].replace('""', '"')
        yield line + '\n'
    raise InputError(
        f'{source}: has more than the limit of {MAX_LINES:,} lines; '
        'average it to a lower rate, or split it'
    )
