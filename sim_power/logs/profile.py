"""A load over time, and what was measured under it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.core.errors import InputError, quoted
from sim_power.core.messages import LARGEST
from sim_power.core.notices import Notices

Floats = NDArray[np.float64]
Switches = NDArray[np.bool_]
MEASURED = ('voltage_v', 'temperature_c', 'ambient_c')
RANGES = {
    'voltage_v': (0.0, LARGEST),
    'temperature_c': (COLDEST, HOTTEST),
    'ambient_c': (COLDEST, HOTTEST),
}
SPEEDS = ('velocity_x_mps', 'velocity_y_mps', 'velocity_z_mps', 'angular_z_radps')
MOTION = (*SPEEDS, 'slope_rad', 'payload_kg')
NUMBERS = ('time_s', 'power_w', 'current_a', *MEASURED, *MOTION)
SWITCHES = ('docked', 'flying')
MAY_HAVE_GAPS = (*MEASURED, *MOTION)
MAX_DURATION = 1e9  # seconds: over 30 years
BODY_AXES, WORLD_AXES = 'forward_left', 'east_north'
MOTION_GAP = 3.0  # s between two known speeds, past which the motion between them is unknown


@dataclass
class Profile:
    """Columns of equal length; one that is absent is None.

    A row's load, switches and temperatures start at its time, or with `rows='end'` end there.
    Its voltage is the one at its time under its own load. `current_a` is negative while
    discharging, and `loads_w` holds the NAME_w columns by NAME. What was not measured is NaN.
    Velocities are east, north and up, or forward, left and up; unless `axes` says which, their
    values do. `angular_z_radps` is positive to the left, and `slope_rad` uphill.
    """

    time_s: Floats
    power_w: Floats | None = None
    current_a: Floats | None = None
    voltage_v: Floats | None = None
    temperature_c: Floats | None = None
    ambient_c: Floats | None = None
    docked: Switches | None = None
    loads_w: dict[str, Floats] = field(default_factory=dict)
    velocity_x_mps: Floats | None = None
    velocity_y_mps: Floats | None = None
    velocity_z_mps: Floats | None = None
    angular_z_radps: Floats | None = None
    slope_rad: Floats | None = None
    payload_kg: Floats | None = None
    flying: Switches | None = None
    axes: str = ''
    rows: str = 'start'
    source: str = 'the profile'
    notices: Notices = field(default_factory=Notices)
    gauge_fall: float = np.nan  # the share by which the logger's own percentage fell
    has_cell_voltage: bool = False  # its heading says so, and it may be one cell's of a pack
    has_nominal_voltage: bool = False  # a list of tasks has the same in every row

    def __post_init__(self) -> None:
        if self.rows not in ('start', 'end'):
            raise InputError(f"rows is {quoted(self.rows)}; write 'start' or 'end'")
        if self.axes not in ('', BODY_AXES, WORLD_AXES):
            raise InputError(f'axes is {quoted(self.axes)}; write {BODY_AXES!r} or {WORLD_AXES!r}')
        for name in (*NUMBERS, *SWITCHES):
            if (values := getattr(self, name)) is not None:
                setattr(self, name, self._column(name, values))
        self.loads_w = {name: self._column(f'{name}_w', w) for name, w in self.loads_w.items()}
        if (back := np.diff(self.time_s) < 0).any():
            raise InputError(
                f'{self.source}: time runs backwards after {self.time_s[back.argmax()]:g} s; '
                'sort the rows by time'
            )
        if self.duration_s > MAX_DURATION:
            raise InputError(
                f'{self.source}: lasts longer than the limit of {MAX_DURATION:g} s; '
                'check the unit of its time, and its first and last rows'
            )

    def _column(self, name: str, values: Any) -> Any:
        is_switch = name in SWITCHES
        try:
            if name == 'time_s' and (moments := np.asarray(values)).dtype.kind in 'mM':
                values = (moments - moments[:1]) / np.timedelta64(1, 's')
            column = np.asarray(values, dtype=float)
        except (TypeError, ValueError):
            raise InputError(f'{self.source}: {name} is not numbers; give a list of them') from None
        if not column.size or column.shape != (np.size(self.time_s),):
            raise InputError(f'{self.source}: {name} has the wrong length; give a value a row')
        low, high = RANGES.get(name, (-LARGEST, LARGEST))
        fits = (low <= column) & (column <= high) | (np.isnan(column) & (name in MAY_HAVE_GAPS))
        if not fits.all():
            raise InputError(
                f'{self.source}: {name} is {column[fits.argmin()]:g} in row {fits.argmin() + 1}; '
                'give a physical value'
            )
        return column != 0 if is_switch else column

    @property
    def file_name(self) -> str:
        return Path(self.source.partition(' (/')[0]).name  # a bag's source ends in its topic

    @property
    def duration_s(self) -> float:
        return float(self.time_s[-1] - self.time_s[0])

    def spans(self) -> Floats:
        """Return the seconds for which each row's load lasts."""
        if self.rows == 'start':
            return np.diff(self.time_s, append=self.time_s[-1])
        return np.diff(self.time_s, prepend=self.time_s[0])

    def watts(self) -> Floats | None:
        """Return power_w, else the sum of the NAME_w columns, else None."""
        if self.power_w is not None or not self.loads_w:
            return self.power_w
        return sum(self.loads_w.values(), np.zeros(len(self.time_s)))

    def measured_watts(self) -> Floats | None:
        """Return the columns of watts, else voltage times current, else None."""
        if (watts := self.watts()) is not None:
            return watts
        volts = self.filled(self.voltage_v)
        return None if volts is None or self.current_a is None else 0.0 - volts * self.current_a

    @property
    def has_load(self) -> bool:
        return bool(self.power_w is not None or self.loads_w or self.current_a is not None)

    @property
    def has_motion(self) -> bool:
        return bool(self._known_speeds())

    def motion_gaps(self) -> Switches:
        """Mark the rows that lack a speed, and are not between two close rows that have it."""
        time = self.time_s
        gaps = np.zeros(len(time), dtype=bool)
        for known in self._known_speeds():
            edges = np.r_[time[0], time[known], time[-1]]
            gaps |= ~known & (np.diff(edges)[np.cumsum(known)] > MOTION_GAP)
        return gaps

    def _known_speeds(self) -> list[Switches]:
        columns = (getattr(self, name) for name in SPEEDS)
        found = (~np.isnan(values) for values in columns if values is not None)
        return [known for known in found if known.any()]

    def filled(self, values: Floats | None) -> Floats | None:
        """Return a measured column with its gaps interpolated, or None if it is all gaps."""
        if values is None or (known := ~np.isnan(values)).all():
            return values
        return np.interp(self.time_s, self.time_s[known], values[known]) if known.any() else None
