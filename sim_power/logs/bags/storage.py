"""What every kind of bag file offers, and how a failure to read one is worded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from sim_power.core.errors import InputError, printable
from sim_power.logs.bags.metadata import Key
from sim_power.logs.libraries import needing


class Storage(Protocol):
    """One file of a bag. It yields all that it counts, or raises InputError."""

    ros_version: int
    counts: Counter[Key]
    first: int  # ns at which its earliest message was recorded
    last: int

    def messages(self, wanted: Collection[Key]) -> Iterator[tuple[Key, int, Any]]:
        """Yield topic and type, when it was recorded, and the message, earliest first."""

    def stored_times(self, wanted: Collection[Key]) -> Iterator[tuple[Key, int]]:
        """Yield topic and type, and when it was recorded, each topic in the order of the file."""


@contextmanager
def blaming(path: Path, repair: str) -> Iterator[None]:
    # A damaged file surfaces as the errors of rosbags, SQLite, YAML, struct or a decompressor.
    try:
        with needing('rosbags', path):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f'{path}: not a readable bag ({printable(error)[:200] or type(error).__name__}); '
            f'if it is damaged or cut short, copy it again, or mend it with {repair}'
        ) from None
