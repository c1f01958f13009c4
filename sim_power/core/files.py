"""Reading users' text files, writing output whole, and finding the shipped examples."""

from __future__ import annotations

import io
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from sim_power.core.errors import InputError
from sim_power.core.scratch import scratch_folder

_opened: ContextVar[list[str | Path]] = ContextVar('opened')


def as_text(data: bytes) -> io.TextIOWrapper[io.BytesIO]:
    """Open UTF-8, UTF-16 or Windows-1252 as text, with any line ending as a newline."""
    from bs4 import UnicodeDammit  # slow to import, and some processes read no file

    # Left to guess, as at a Czech ť or an empty file, it logs a complaint and drops letters.
    # Windows-1256 has a letter for every byte, and ° and µ in the same places.
    encodings = [json.detect_encoding(data), 'cp1252', 'cp1256']
    found = UnicodeDammit(data or b'\n', user_encodings=encodings)
    return io.TextIOWrapper(io.BytesIO(found.detector.markup), found.original_encoding)


@contextmanager
def listing_reads() -> Iterator[list[str | Path]]:
    """Yield a list of what `read_text` opens in the block: a file, and all that it includes."""
    token = _opened.set([])
    try:
        yield _opened.get()
    finally:
        _opened.reset(token)


def read_text(path: str | Path, max_bytes: int) -> str:
    """Read a whole text file of up to `max_bytes`."""
    _opened.get([]).append(path)
    try:
        with open(path, 'rb') as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f'{path}: cannot be read ({error.strerror}); check the path') from None
    if len(data) > max_bytes:
        raise InputError(
            f'{path}: larger than the limit of {max_bytes / 2**20:g} MiB; '
            'check that it is the right file, or split it'
        )
    text = as_text(data).read()
    if '\0' in text:
        raise InputError(f'{path}: not a text file; save it as UTF-8 text')
    return text


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends without an error."""
    target = Path(os.path.realpath(path))
    # Redirected, /dev/stdout resolves to a regular file, which is not ours to replace.
    is_stream = path == '-' or os.path.abspath(path).startswith(('/dev/std', '/dev/fd/', '/proc/'))
    is_other = os.path.exists(target) and not os.path.isfile(target)
    if is_stream or is_other or str(path).endswith('/'):
        raise InputError(f'{path}: not a regular file; name a file to write')
    try:
        # A folder, as a temporary file would be readable by its owner alone.
        with scratch_folder(target.parent) as folder:
            scratch = folder / target.name
            scratch.touch()
            yield scratch
            # Without this, a power cut could leave an empty file in the old one's place.
            with scratch.open('rb') as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise InputError(
            f'{path}: cannot be written ({error.strerror}); choose an existing, writable folder'
        ) from None


def shipped_file(relative: str) -> Path:
    """Find a file of the package, such as config/robot.yaml, in a checkout or as installed."""
    package = Path(__file__).resolve().parents[1]
    for folder in (package.parent, *(prefix / 'share/sim_power' for prefix in package.parents)):
        if (folder / 'package.xml').is_file() and (folder / relative).is_file():
            return folder / relative
    raise InputError(f'{relative} is missing from this installation; install sim_power again')


def package_version() -> str:
    manifest = shipped_file('package.xml').read_text(encoding='utf-8')
    return str(re.findall('<version>(.*)</version>', manifest)[0])
