"""What every format is read into: series of readings, and batteries with their motion."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.notices import Notices
from sim_power.logs.profile import Floats, Switches

MOST_READINGS = 3_000_000
MOST_SERIES = 5_000
MOTION_STEP = 0.04  # seconds; motion that is logged faster is thinned to this


@dataclass
class Series:
    """Readings in the file's order. Their offsets in it keep that order across a reboot."""

    offset: Floats
    time: Floats  # seconds on the vehicle's clock
    columns: dict[str, Floats]

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, name: str) -> Floats:
        """Return a column, which is NaN where this version of the format has none."""
        return self.columns[name] if name in self.columns else np.full(len(self), np.nan)

    def having(self, **columns: Floats) -> Series:
        return Series(self.offset, self.time, columns)

    def where(self, keep: Switches | slice) -> Series:
        columns = {name: values[keep] for name, values in self.columns.items()}
        return Series(self.offset[keep], self.time[keep], columns)

    def latest(self, name: str, other: Series) -> Floats:
        """Return the value last logged before each row of `other`, or else the first."""
        if not len(self):
            return np.full(len(other), np.nan)
        return self[name][np.maximum(self.offset.searchsorted(other.offset) - 1, 0)]


NOTHING = Series(np.empty(0), np.empty(0), {})


def merged(parts: Sequence[Series], *names: str) -> Series:
    """Return the rows of several series in the file's order."""
    parts = [NOTHING, *parts]
    offset = np.concatenate([part.offset for part in parts])
    order = offset.argsort(kind='stable')
    columns = {name: np.concatenate([part[name] for part in parts])[order] for name in names}
    return Series(offset[order], np.concatenate([part.time for part in parts])[order], columns)


def unless(unknown: Switches, values: Floats) -> Floats:
    return np.where(unknown, np.nan, values)


@dataclass
class Motion:
    """A vehicle's motion in SI units, and in the autopilots' frames: NED and FRD."""

    velocity: Series  # north, east, down
    turning: Series  # right: the rate about the body's down axis
    attitude: Series  # pitch, positive nose up; heading, clockwise from north
    flying: Series  # flying: 1 or 0
    is_on_wheels: bool
    vehicle: str = ''  # its name, in a format that can hold several
    restarts: Sequence[float] = ()  # offsets of reboots that the time alone may not show
    notices: Notices = field(default_factory=Notices)


@dataclass
class Battery:
    readings: Series  # amps, positive while discharging; volts; celsius; mah. NaN is unknown
    motion: Motion

    @property
    def measures_current(self) -> bool:
        return has_current(self.readings)

    @property
    def measures_voltage(self) -> bool:
        return bool((self.readings['volts'] > 0).sum() > 1)


def has_current(readings: Series) -> bool:
    """Older firmware logs zeros where there is no sensor."""
    amps = readings['amps']
    amps = amps[np.isfinite(amps)]
    return len(amps) > 1 and bool(amps.any())


class Collector:
    """Gathers readings by the message's name and its instance, up to a limit."""

    def __init__(self, path: object) -> None:
        self._path = path
        self._rows: dict[tuple[str, int], tuple[Sequence[str], array[float]]] = {}
        self._count = 0

    def add(self, key: tuple[str, int], names: Sequence[str], row: Iterable[float]) -> None:
        """Add an offset, a time, and a value for each of `names`, which are the same each time."""
        if key not in self._rows:
            self._rows[key] = names, array('d')
        self._rows[key][1].extend(row)
        self._count += 1
        if self._count > MOST_READINGS or len(self._rows) > MOST_SERIES:
            raise InputError(
                f'{self._path}: holds more than the limit of {MOST_READINGS:,} messages of battery '
                f'and motion, or {MOST_SERIES:,} sources of them; record each flight in a log of '
                'its own'
            )

    def is_due(self, key: tuple[str, int], time: float) -> bool:
        """Tell whether a reading of motion is far enough from the last to be worth keeping."""
        if key not in self._rows:
            return True
        names, rows = self._rows[key]
        return not 0.0 <= time - rows[-len(names) - 1] < MOTION_STEP

    def instances(self, name: str) -> list[int]:
        return sorted(instance for known, instance in self._rows if known == name)

    def series(self, name: str, instance: int = 0) -> Series:
        if (name, instance) not in self._rows:
            return NOTHING
        names, rows = self._rows[name, instance]
        offset, time, *columns = np.frombuffer(rows).reshape(-1, len(names) + 2).T
        return Series(offset, time, dict(zip(names, columns, strict=True)))
