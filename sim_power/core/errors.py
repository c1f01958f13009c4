"""The one error that bad input raises, and the helpers that word it."""

from __future__ import annotations

import difflib
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path

USER_ERRORS = (Exception, SystemExit)  # what a user's own code may raise without ending ours


class InputError(ValueError):
    """Input that cannot be used. The message is one line naming the cause and the fix."""


def raised(error: BaseException) -> str:
    """Say what a user's code raised and where, in place of a traceback."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = str(Path(__file__).parents[1])
    for frame in frames:
        if not frame.filename.startswith((ours, '<')):
            return f'{frame.name}() raised {error!r} at {Path(frame.filename).name}:{frame.lineno}'
    return f'calling it raised {error!r}'  # as for a method with the wrong arguments


def printable(text: object) -> str:
    """Escape control characters, so that a user's text cannot steer a terminal or split a line."""
    return ''.join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def quoted(value: object, longest: int = 60) -> str:
    """Quote a user's value for a message, shortened if it is long."""
    text = repr(value)
    return text if len(text) <= longest else text[: longest - 3] + '...'


def first_few(names: Sequence[str], most: int) -> str:
    """List names between commas, and count those beyond `most`."""
    return ', '.join(names[:most]) + (f' and {len(names) - most} more' if names[most:] else '')


def number_of(count: int, one: str, many: str = '') -> str:
    """Word a count with its noun: 1 joint, 2 joints. Give `many` if it is not `one` and an s."""
    return f'{count} {one if count == 1 else many or one + "s"}'


def nearest(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that `name` is most likely a slip for."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    matches = difflib.get_close_matches(name.lower()[:200], by_lower, n=1, cutoff=0.6)
    return by_lower[matches[0]] if matches else None
