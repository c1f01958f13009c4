"""Scratch folders, which are removed even if the command is told to end."""

from __future__ import annotations

import shutil
import signal
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_folders: set[Path] = set()


@contextmanager
def scratch_folder(parent: str | Path) -> Iterator[Path]:
    # It is listed before it is made, so that no signal can come between the two.
    folder = Path(parent, f'.sim_power-{uuid.uuid4().hex}')
    _folders.add(folder)
    try:
        folder.mkdir(mode=0o700)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        _folders.remove(folder)


@contextmanager
def tidy_termination() -> Iterator[None]:
    """Remove the scratch folders before SIGTERM or SIGHUP ends the process."""
    # One that is ignored, as under nohup, or that has a handler, stays so.
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, _terminate)
    try:
        yield
    finally:
        for number in fatal:
            if signal.getsignal(number) == _terminate:
                signal.signal(number, signal.SIG_DFL)


def _terminate(number: int, frame: object) -> None:
    # An exception would do the same, unless it landed in a finalizer or in the clean-up itself.
    for folder in _folders:
        shutil.rmtree(folder, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
