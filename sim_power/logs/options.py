"""What a user may say about a log, in any command that reads one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real

from sim_power.core import caller
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice, Notices
from sim_power.logs.route import FASTEST

Columns = Mapping[str, str | int]  # each NAME's HEADING
GAPS = ('hold', 'off')


@dataclass(frozen=True)
class LogOptions:
    columns: Columns | None = None
    sheet: str | None = None
    instance: int | None = None
    sources: frozenset[str] = frozenset()  # in lower case; their columns of watts are no loads
    rows: str | None = None  # as the user stated it, if at all
    gaps: str | None = None  # what the load did while nothing was logged: one of GAPS
    run: int | None = None  # counted from 1, in a bag with resets or a flight log with reboots
    speed: float | None = None  # m/s, on the legs of a route that state none
    consumers: frozenset[str] = frozenset()  # in lower case
    judges_reserve: bool = False
    is_time_scaled: bool = False  # the battery's charge falls faster than its current says
    # What the answer is made from. `formats.py` sets these.
    runs_load: bool = True  # as it is read; `fit` finds out itself what the rows mean
    runs_motion: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping | None):
            raise InputError(f"columns is {quoted(self.columns)}; write it as {{'time_ms': 't'}}")
        if not isinstance(self.instance, Integral | None):
            raise InputError(f"instance is {quoted(self.instance)}; give a battery's number")
        if self.gaps not in (None, *GAPS):
            raise InputError(f"gaps is {quoted(self.gaps)}; write 'hold' or 'off'")
        if not isinstance(self.run, Integral | None):
            raise InputError(f"run is {quoted(self.run)}; give a run's number")
        if self.speed is not None and not (
            isinstance(self.speed, Real) and 0 < self.speed <= FASTEST
        ):
            raise InputError(f'speed is {quoted(self.speed)}; give m/s, above 0')

    def unused(self, path: object, what: str, *used: str) -> Notices:
        """Return a notice for each option that was given but means nothing for this log."""
        given = {name: getattr(self, name) for name in ('sheet', 'instance', 'run', 'speed')}
        given['columns'] = self.columns or None
        return Notices(
            not_used(path, name, f'this is {what}')
            for name, value in given.items()
            if value is not None and name not in used
        )


def not_used(path: object, option: str, reason: str) -> Notice:
    name = caller.column() if option == 'columns' else caller.option(option)
    return Notice('log_option_not_used', str(path), f'{name} is not used, as {reason}')
