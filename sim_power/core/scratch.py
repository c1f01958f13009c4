"""Scratch folders, which are removed even if the command is told to end."""

from __future__ import annotations

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_folders: set[Path] = set()


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yield a new folder in `parent`, or among the system's temporary files."""
    # It is listed before it is made, so that no signal can come between the two.
    folder = Path(parent or tempfile.gettempdir(), f'.sim_power-{uuid.uuid4().hex}')
    _folders.add(folder)
    try:
        folder.mkdir(mode=0o700)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        _folders.remove(folder)


def remove_scratch_folders() -> None:
    """For `signals.before_termination`."""
    for folder in _folders:
        shutil.rmtree(folder, ignore_errors=True)
