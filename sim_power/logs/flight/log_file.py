"""The whole messages of a binary log, in constant memory and past any damage.

The libraries only decode what is found here. Their own file readers keep a whole log or its index
in memory, pass over damage in silence or by printing, and may not return from it.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices
from sim_power.core.progress import Progress

MOST_BYTES = 2_000_000_000
CHUNK = 1 << 20
LOOK_AHEAD = 1 << 17  # more than the longest message of any format, with the next one's header


@dataclass(frozen=True)
class Framing:
    """How a format divides a file into messages."""

    name: str  # as in "is not <name>"
    header: re.Pattern[bytes]  # matches the start of every message
    header_size: int  # the most bytes that `header` looks at
    size: Callable[[bytes, int], int]  # of the message whose header is there; 0 if there is none
    magic: bytes = b''
    first: int = 0  # the offset of the first message


class LogFile:
    def __init__(self, path: str | Path, progress: Progress | None) -> None:
        self.path = path
        self.lost_bytes = 0
        self.is_cut_off = False
        self._progress = progress
        try:
            status = os.stat(path)
        except OSError as error:
            raise self._unreadable(error) from None
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f'{path}: is not a file; give the log itself')
        self._size = status.st_size
        if not self._size:
            raise InputError(f'{path}: is empty; copy the log again')
        if self._size > MOST_BYTES:
            raise InputError(
                f'{path}: is larger than the limit of {MOST_BYTES / 1e9:g} GB; '
                'record each flight in a log of its own'
            )

    def messages(self, framing: Framing) -> Iterator[tuple[int, bytes]]:
        """Yield the offset and the bytes of each message that another, or the file's end, follows.

        Damage that starts inside a message leaves its header sound, and shows only in the next.
        """
        match, search, size_at = framing.header.match, framing.header.search, framing.size
        data, base, at = b'', 0, framing.first
        read_to = framing.first
        for chunk, is_last in self._chunks(framing):
            passed = min(at, len(data))
            data, base, at = data[passed:] + chunk, base + passed, at - passed
            stop = len(data) if is_last else len(data) - LOOK_AHEAD
            while at < stop and (found := search(data, at)):
                at = found.start()
                if at >= stop:
                    break
                end = at + size_at(data, at)
                if end > at and (match(data, end) or 0 <= len(data) - end < framing.header_size):
                    self.lost_bytes += base + at - read_to
                    yield base + at, data[at:end]
                    at, read_to = end, base + end
                else:
                    at += 1
            at = max(at, stop)
            if read_to == framing.first and not framing.magic:
                raise self.not_a_log(framing)
        self.is_cut_off = read_to != base + len(data)

    def _chunks(self, framing: Framing) -> Iterator[tuple[bytes, bool]]:
        try:
            with open(self.path, 'rb') as file:
                for start in range(0, self._size, CHUNK):
                    chunk = file.read(min(CHUNK, self._size - start))
                    if not start and not chunk.startswith(framing.magic):
                        raise self.not_a_log(framing)
                    yield chunk, start + CHUNK >= self._size
                    if self._progress:
                        self._progress('Reading', min((start + CHUNK) / self._size, 1.0))
        except OSError as error:
            raise self._unreadable(error) from None

    def not_a_log(self, framing: Framing) -> InputError:
        return InputError(f'{self.path}: is not {framing.name}; check that it is the right file')

    def _unreadable(self, error: OSError) -> InputError:
        return InputError(f'{self.path}: cannot be read ({error.strerror}); check the path')

    def notices(self) -> Notices:
        """Say what could not be read, once the messages have been."""
        found, path = Notices(), str(self.path)
        if self.lost_bytes:
            text = f'is damaged; {self.lost_bytes} bytes of it are left out'
            found.add(Notice('log_damaged', path, text))
        if self.is_cut_off:
            found.add(Notice('log_cut_off', path, 'is cut off; it is read as far as it goes'))
        return found
