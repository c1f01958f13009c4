"""The optional libraries that read logs: the line that installs each, and their errors."""

from __future__ import annotations

import functools
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sim_power.core.errors import InputError, printable

IN_UBUNTU = {'openpyxl': 'python3-openpyxl'}
OLDEST = {'rosbags': (0, 11)}  # before that, it would call every bag damaged


def install_line(library: str) -> str:
    """Return the command that gives this Python the library.

    Ubuntu 24.04 refuses a plain `pip install` outside a virtual environment, and has no pip until
    asked. A user's own site keeps clear of apt's files.
    """
    pip = f'{shlex.quote(sys.executable)} -m pip install --upgrade'
    if sys.prefix != '/usr':
        return f'{pip} {library}'
    if library in IN_UBUNTU:
        return f'sudo apt install {IN_UBUNTU[library]}'
    return f'sudo apt install python3-pip && {pip} --user --break-system-packages {library}'


@functools.cache
def _version(library: str) -> tuple[int, ...]:
    """Raise ImportError if it is not installed."""
    from importlib.metadata import version  # slow to import

    return tuple(map(int, re.findall(r'\d+', version(library))))


@contextmanager
def needing(library: str, path: object) -> Iterator[None]:
    """Refuse `path` with the install line if `library` is too old, or the block misses it."""
    try:
        if library in OLDEST and _version(library) < OLDEST[library]:
            oldest = '.'.join(map(str, OLDEST[library]))
            raise InputError(
                f'{path}: reading it needs {library} {oldest} or later; run {install_line(library)}'
            )
        yield
    except ImportError:
        raise InputError(
            f'{path}: reading it needs {library}; run {install_line(library)}'
        ) from None


@contextmanager
def blaming(path: object, what: str, fix: str) -> Iterator[None]:
    """Refuse a file on which a library fails. Damage surfaces as any error of any parser."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = printable(error)[:200] or type(error).__name__
        raise InputError(f'{path}: not a readable {what} ({reason}); {fix}') from None


def unreadable(path: object, error: OSError) -> InputError:
    return InputError(f'{path}: cannot be read ({error.strerror}); check the path')
