"""What every format is read into: series of readings, and their place on a vehicle's clock."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.notices import Notices
from sim_power.logs.checks import gaps, has_current
from sim_power.logs.profile import Floats, Switches

MOST_READINGS = 3_000_000
MOST_SERIES = 5_000
MOTION_STEP = 0.04  # seconds; motion that is logged faster is thinned to this
SKEW = 2.0  # seconds by which messages may be written out of order
LEAST_RESTART = 5.0  # mAh; a counter that halves by less may be passing through zero
LONGEST_BRIDGE = 5.0  # seconds between readings of motion
# These bits mean the same in ArduPilot's nav_filter_status and in MAVLink's two kinds of flags.
HORIZONTAL_VELOCITY, VERTICAL_VELOCITY, HELD_IN_PLACE = 2, 4, 128


@dataclass
class Readings:
    """Readings in the file's order. Their offsets in it keep that order across a reboot."""

    offset: Floats
    time: Floats  # seconds on the vehicle's clock
    columns: dict[str, Floats]

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, name: str) -> Floats:
        """Return a column, which is NaN where this version of the format has none."""
        return self.columns[name] if name in self.columns else np.full(len(self), np.nan)

    def having(self, **columns: Floats) -> Readings:
        return Readings(self.offset, self.time, columns)

    def where(self, keep: Switches | slice) -> Readings:
        columns = {name: values[keep] for name, values in self.columns.items()}
        return Readings(self.offset[keep], self.time[keep], columns)

    def latest(self, name: str, other: Readings) -> Floats:
        """Return the value last logged before each row of `other`, or else the first."""
        if not len(self):
            return np.full(len(other), np.nan)
        return self[name][np.maximum(self.offset.searchsorted(other.offset) - 1, 0)]


NOTHING = Readings(np.empty(0), np.empty(0), {})


def merged(parts: Sequence[Readings], *names: str) -> Readings:
    """Return the rows of several series in the file's order."""
    parts = [NOTHING, *parts]
    offset = np.concatenate([part.offset for part in parts])
    order = offset.argsort(kind='stable')
    columns = {name: np.concatenate([part[name] for part in parts])[order] for name in names}
    return Readings(offset[order], np.concatenate([part.time for part in parts])[order], columns)


def unless(unknown: Switches, values: Floats) -> Floats:
    return np.where(unknown, np.nan, values)


@dataclass
class LoggedMotion:
    """A vehicle's motion in SI units, and in the autopilots' frames: NED and FRD."""

    velocity: Readings  # north, east, down
    turning: Readings  # right: the rate about the body's down axis
    attitude: Readings  # pitch, positive nose up; heading, clockwise from north
    flying: Readings  # flying: 1 or 0
    is_on_wheels: bool
    vehicle: str = ''  # its name, in a format that can hold several
    restarts: Sequence[float] = ()  # offsets of reboots that the time alone may not show
    notices: Notices = field(default_factory=Notices)


@dataclass
class LoggedBattery:
    readings: Readings  # amps, positive while discharging; volts; celsius; mah. NaN is unknown
    motion: LoggedMotion

    @property
    def measures_current(self) -> bool:
        return has_current(self.readings['amps'])

    @property
    def measures_voltage(self) -> bool:
        return bool((self.readings['volts'] > 0).sum() > 1)


def lacks_velocity(flags: Floats) -> tuple[Switches, Switches]:
    """Tell where an estimator does not know the horizontal velocity, and the vertical one."""
    bits = np.nan_to_num(flags, nan=HORIZONTAL_VELOCITY | VERTICAL_VELOCITY).astype(int)
    adrift = bits & (HORIZONTAL_VELOCITY | HELD_IN_PLACE) != HORIZONTAL_VELOCITY
    return adrift, bits & VERTICAL_VELOCITY == 0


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

    def series(self, name: str, instance: int = 0) -> Readings:
        if (name, instance) not in self._rows:
            return NOTHING
        names, rows = self._rows[name, instance]
        offset, time, *columns = np.frombuffer(rows).reshape(-1, len(names) + 2).T
        return Readings(offset, time, dict(zip(names, columns, strict=True)))


def misplaced(time: Floats) -> Switches:
    """Find single rows that are out of order, and a first or last row that is far from the rest."""
    found = out_of_order(time)
    if len(time) > 3:
        found[[0, -1]] |= gaps(time)[[0, -1]]
    return found


def out_of_order(time: Floats) -> Switches:
    found = np.zeros(len(time), bool)
    if len(time) > 3:
        before, own, after = time[:-2], time[1:-1], time[2:]
        found[1:-1] = (before <= after) & ((own < before) | (own > after))
        found[[0, -1]] = time[1] < time[0], time[-1] < time[-2]
    return found


def runs(readings: Readings, restarts: Sequence[float]) -> list[slice]:
    """Split the rows where the clock goes back, the vehicle reboots or its counter restarts."""
    is_new = np.diff(np.searchsorted(restarts, readings.offset)) > 0
    is_new |= np.diff(readings.time < -SKEW)  # telemetry from before the clock's own start
    counted = np.flatnonzero(np.isfinite(readings['mah']))
    mah = np.abs(readings['mah'][counted])
    is_new[counted[1:][mah[1:] < mah[:-1] / 2.0 - LEAST_RESTART] - 1] = True
    starts = np.flatnonzero(is_new | (np.diff(readings.time) < 0)) + 1
    return [slice(*ends) for ends in pairwise((0, *starts.tolist(), len(readings)))]


def during(series: Readings, readings: Readings, run: slice, restarts: Sequence[float]) -> Readings:
    """Return the rows that are on the clock of one run of `readings`, in order of time."""
    first, last = readings.offset[[run.start, run.stop - 1]]
    start = readings.offset[run.start - 1] if run.start else 0.0
    stop = last if run.stop < len(readings) else np.inf
    # Another boot may have logged motion and no current, as on a bench with power from USB.
    start = max([start, *(offset for offset in restarts if offset <= first)])
    stop = min([stop, *(offset for offset in restarts if offset > last)])
    series = series.where((start <= series.offset) & (series.offset < stop))
    series = series.where(~out_of_order(series.time))
    back = np.flatnonzero(np.diff(series.time) < -SKEW)
    head = back[series.offset[back] < first].max(initial=-1) + 1
    tail = back[series.offset[back + 1] > last].min(initial=len(series)) + 1
    series = series.where(slice(head, tail))
    return series.where(series.time >= np.maximum.accumulate(series.time))


def sampled(series: Readings, values: Floats, time: Floats) -> Floats:
    """Interpolate at `time`, with NaN where the series has no readings close by."""
    if len(series) < 2:
        return np.full(len(time), np.nan)
    step = float(np.median(np.diff(series.time)))
    bridge = min(max(4 * step, 1.0), LONGEST_BRIDGE)
    before = np.maximum(series.time.searchsorted(time, 'right') - 1, 0)
    after = np.minimum(series.time.searchsorted(time), len(series) - 1)
    ends = series.time[before], series.time[after]
    span = np.maximum(ends[1], time) - np.minimum(ends[0], time)
    return np.where(span <= bridge, np.interp(time, series.time, values), np.nan)


def held(series: Readings, values: Floats, time: Floats) -> Floats:
    """Return the latest value at `time`, or the first one before that."""
    return values[np.maximum(series.time.searchsorted(time, 'right') - 1, 0)]
