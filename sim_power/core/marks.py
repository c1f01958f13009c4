"""The marks by which a command knows a file as its own earlier output.

A table's mark is its heading row. Users edit parameter files and pictures, and editors keep
comments and metadata, so there the mark is a checksum of the command's name and all the rest.
"""

from __future__ import annotations

import hashlib
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from sim_power.core.errors import InputError
from sim_power.core.files import read_text

DIGITS = 16


def _checksum(command: str, content: bytes) -> str:
    return hashlib.sha256(f'{command}\n'.encode() + content).hexdigest()[:DIGITS]


class Format(ABC):
    """A kind of file that commands write."""

    def check_name(self, path: str | Path) -> None:  # noqa: B027
        """Refuse a name that such a file cannot have."""

    def mark(self, path: Path, command: str) -> None:  # noqa: B027
        """Mark a file that is otherwise complete."""

    @abstractmethod
    def is_from(self, path: str | Path, command: str) -> bool:
        """Tell whether an existing file is as that command left it."""


class CsvFile(Format):
    def __init__(self, headings: Sequence[str]) -> None:
        self.heading_row = ','.join(headings) + '\n'

    def is_from(self, path: str | Path, command: str) -> bool:
        with open(path, 'rb') as file:
            return file.read(len(self.heading_row)) == self.heading_row.encode()


class ParameterFile(Format):
    MAX_BYTES = 2**21
    _LINE = re.compile(
        r'^# sim-power \w+ may replace this file until you edit it \(\w+\)\.$\n?', re.M
    )

    def unmarked(self, text: str) -> str:
        return self._LINE.sub('', text)

    def marked(self, text: str, command: str) -> str:
        text = self.unmarked(text).rstrip('\n') + '\n'
        checksum = _checksum(command, text.encode())
        return (
            f'{text}# sim-power {command} may replace this file until you edit it ({checksum}).\n'
        )

    def mark(self, path: Path, command: str) -> None:
        path.write_text(self.marked(path.read_text(encoding='utf-8'), command), encoding='utf-8')

    def is_from(self, path: str | Path, command: str) -> bool:
        try:
            text = read_text(path, self.MAX_BYTES)
        except InputError:
            return False
        return text == self.marked(text, command)


class Picture(Format):
    """It is saved with `BLANK` in its metadata, as a PDF cannot grow afterwards."""

    SUFFIXES = ('.png', '.svg', '.pdf', '.jpg', '.jpeg')
    BLANK = 'sim-power ' + '0' * DIGITS
    _MARK = re.compile(rb'sim-power ([0-9a-f]{%d})' % DIGITS)

    def check_name(self, path: str | Path) -> None:
        if Path(path).suffix.lower() not in self.SUFFIXES:
            raise InputError(
                f'{path}: not a known picture format; end the name in .png, .svg or .pdf'
            )

    def mark(self, path: Path, command: str) -> None:
        marked = self._marked(path.read_bytes(), command)
        assert marked, 'a picture is saved through figures.saved_figure'
        path.write_bytes(marked)

    def is_from(self, path: str | Path, command: str) -> bool:
        data = Path(path).read_bytes()
        return data == self._marked(data, command)

    def _marked(self, data: bytes, command: str) -> bytes | None:
        if not (found := self._MARK.search(data)):
            return None
        is_png = data.startswith(b'\x89PNG')  # whose text is followed by a CRC of its chunk
        before, after = data[: found.start(1)], data[found.end() + 4 * is_png :]
        before += _checksum(command, before + after).encode()
        if is_png:
            before += zlib.crc32(before[before.rfind(b'tEXt') :]).to_bytes(4, 'big')
        return before + after


PARAMETER_FILE, PICTURE = ParameterFile(), Picture()
RESULT_HEADINGS = ('time_s', 'voltage_v', 'current_a', 'power_w', 'percentage', 'temperature_c')
RESULT_TABLE = CsvFile(RESULT_HEADINGS)
