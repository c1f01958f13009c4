"""Reading users' text files, writing output whole, and finding the shipped examples."""

from __future__ import annotations

import codecs
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim_power.errors import InputError


def detect_encoding(head: bytes) -> str:
    """Name the codec for a file that starts with `head`: UTF-16 if it looks so, else UTF-8."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return 'utf-16'
    if len(head) >= 4 and head[1] == head[3] == 0 and head[0]:
        return 'utf-16-le'
    if len(head) >= 4 and head[0] == head[2] == 0 and head[1]:
        return 'utf-16-be'
    return 'utf-8-sig'


def read_text(path: str | Path, max_bytes: int) -> str:
    """Read UTF-8, UTF-16 or Windows-1252 text, with any line ending turned into a newline."""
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
    try:
        text = data.decode(detect_encoding(data[:4]))
    except UnicodeDecodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode('cp1252', errors='replace')
    if '\0' in text:
        raise InputError(f'{path}: not a text file; save it as UTF-8 text')
    return text.replace('\r\n', '\n').replace('\r', '\n')


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends without an error."""
    target = Path(os.path.realpath(path))
    # Redirected, /dev/stdout resolves to a regular file, which is not ours to replace.
    is_stream = path == '-' or os.path.abspath(path).startswith(('/dev/std', '/dev/fd/', '/proc/'))
    is_other = os.path.exists(target) and not os.path.isfile(target)
    if is_stream or is_other or str(path).endswith('/'):
        raise InputError(f'{path}: not a regular file; name a file to write')
    scratch = target.with_name(f'.{uuid.uuid4().hex[:12]}{target.suffix}')
    try:
        scratch.touch(exist_ok=False)
        yield scratch
        with scratch.open('rb') as file:
            os.fsync(
                file.fileno()
            )  # or a power cut could leave an empty file in the old one's place
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise InputError(
            f'{path}: cannot be written ({error.strerror}); choose an existing, writable folder'
        ) from None
    finally:
        if os.path.exists(scratch):
            scratch.unlink()


def shipped_file(relative: str) -> Path:
    """Find a file of config/, launch/ or worlds/, in a checkout or under the install prefix."""
    package = Path(__file__).resolve().parent
    for folder in (package.parent, *(prefix / 'share/sim_power' for prefix in package.parents)):
        if (folder / 'package.xml').is_file() and (folder / relative).is_file():
            return folder / relative
    raise InputError(f'{relative} is missing from this installation; install sim_power again')
