"""A flight log's file while a library reads it: its progress, and what could not be read."""

from __future__ import annotations

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from sim_power.core.errors import InputError
from sim_power.core.progress import Progress
from sim_power.logs.libraries import blaming, unreadable

MOST_BYTES = 2_000_000_000
STRIDE = 1 << 20  # bytes between reports of progress; a log's first message is within as many


class LogFile:
    def __init__(self, path: str | Path, progress: Progress | None) -> None:
        self.path = str(path)
        self.is_damaged = self.is_cut_off = self.lacks_start = False
        self._progress, self._streams = progress, (sys.stdout, sys.stderr)
        self._reported = 0
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                raise InputError(f'{path}: is not a file; give the log itself')
            with open(path, 'rb') as file:
                self._head = file.read(STRIDE)
        except OSError as error:
            raise unreadable(path, error) from None
        self.size = status.st_size
        if not self.size:
            raise InputError(f'{path}: is empty; copy the log again')
        if self.size > MOST_BYTES:
            raise InputError(
                f'{path}: is larger than the limit of {MOST_BYTES / 1e9:g} GB; '
                'record each flight in a log of its own'
            )

    def first(self, pattern: bytes, kind: str) -> int:
        """Return where the log starts. The libraries would search all of any other file."""
        if not (found := re.search(pattern, self._head, re.DOTALL)):
            raise InputError(f'{self.path}: is not {kind}; check that it is the right file')
        self.is_damaged = self.lacks_start = found.start() > 0
        return found.start()

    @contextmanager
    def reading(self, other_fix: str = '') -> Iterator[None]:
        """Run a library's reader, which prints what it thinks of damage."""
        with (
            open(os.devnull, 'w', errors='replace') as nowhere,
            redirect_stdout(nowhere),
            redirect_stderr(nowhere),
            blaming(self.path, 'flight log', f'if it is damaged, copy it again{other_fix}'),
        ):
            yield
        if self._progress:
            self._progress('Reading', 1.0)

    def reach(self, offset: int) -> bool:
        """Report the progress if it is a stride further, and tell whether it was."""
        if not self._reported + STRIDE <= offset < self.size:
            return False
        self._reported = offset
        if self._progress:
            with redirect_stdout(self._streams[0]), redirect_stderr(self._streams[1]):
                self._progress('Reading', offset / self.size)
        return True
