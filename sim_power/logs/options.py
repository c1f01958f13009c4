"""What a user may say about a log, in any command that reads one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral

from sim_power.core.errors import InputError, quoted

Columns = Mapping[str, str | int]  # each NAME's HEADING


@dataclass(frozen=True)
class LogOptions:
    columns: Columns | None = None
    sheet: str | None = None
    instance: int | None = None
    sources: frozenset[str] = frozenset()  # in lower case; their columns of watts are no loads

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping | None):
            raise InputError(f"columns is {quoted(self.columns)}; write it as {{'time_ms': 't'}}")
        if not isinstance(self.instance, Integral | None):
            raise InputError(f"instance is {quoted(self.instance)}; give a battery's number")

    def unused(self, path: object, what: str, *used: str) -> list[str]:
        """Return a warning for each option that was given but means nothing for this log."""
        given = {
            '--column': self.columns or None,
            '--sheet': self.sheet,
            '--instance': self.instance,
        }
        return [
            f'{path}: {flag} is not used, as this is {what}'
            for flag, value in given.items()
            if value is not None and flag not in used
        ]
