"""Wording an option for whoever called: a flag on the command line, an argument in Python.

In each function a value of `...` stands for one that the user must choose.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_command = ContextVar('is_command', default=False)


@contextmanager
def on_the_command_line() -> Iterator[None]:
    token = _is_command.set(True)
    try:
        yield
    finally:
        _is_command.reset(token)


def option(name: str, value: object = None) -> str:
    """Word `--drive motion` or `drive='motion'`, and with no value `--drive` or `drive`."""
    if not _is_command.get():
        return name if value is None else f'{name}={_in_python(value)}'
    flag = '--' + name.replace('_', '-')
    return flag if value is None or value is True else f'{flag} {shlex.quote(_typed(value))}'


def override(name: str = '', value: object = ...) -> str:
    """Word `--set capacity=20` or `overrides={'capacity': 20}`."""
    return _pair('--set', 'overrides', name, value)


def column(name: str = '', heading: object = ...) -> str:
    """Word `--column power_w=Watts` or `columns={'power_w': 'Watts'}`."""
    return _pair('--column', 'columns', name, heading)


def _pair(flag: str, argument: str, name: str, value: object) -> str:
    if _is_command.get():
        return f'{flag} {shlex.quote(f"{name}={_typed(value)}")}' if name else flag
    return f'{argument}={{{name!r}: {_in_python(value)}}}' if name else argument


def _typed(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return 'X' if value is ... else f'{value:g}' if isinstance(value, float) else str(value)


def _in_python(value: object) -> str:
    return '...' if value is ... else f'{value:g}' if isinstance(value, float) else repr(value)
