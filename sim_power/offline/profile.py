"""A load over time, and what was measured under it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sim_power.errors import InputError

Floats = NDArray[np.float64]


@dataclass
class Profile:
    """Columns of equal length; one that is absent is None.

    A row's load, `docked` and temperatures start at its time, or with `rows='end'` end there.
    Its voltage is the one at its time under its own load. `current_a` is negative while
    discharging, and `loads_w` holds the NAME_w columns by NAME. What was not measured is NaN.
    """

    time_s: Floats
    power_w: Floats | None = None
    current_a: Floats | None = None
    voltage_v: Floats | None = None
    temperature_c: Floats | None = None
    ambient_c: Floats | None = None
    docked: NDArray[np.bool_] | None = None
    loads_w: dict[str, Floats] = field(default_factory=dict)
    rows: str = 'start'
    source: str = 'the profile'
    warnings: list[str] = field(default_factory=list)

    def spans(self) -> Floats:
        """Return the seconds for which each row's load lasts."""
        if self.rows == 'start':
            return np.diff(self.time_s, append=self.time_s[-1])
        return np.diff(self.time_s, prepend=self.time_s[0])


def read_profile(path: str | Path, rows: str = 'start') -> Profile:
    table = np.genfromtxt(path, delimiter=',', names=True)
    columns = {name: np.array(table[name]) for name in table.dtype.names or ()}
    if (np.diff(columns['time_s']) < 0).any():
        raise InputError(f'{path}: time runs backwards; sort the rows by time')
    known = ('time_s', 'power_w', 'current_a', 'voltage_v', 'temperature_c', 'ambient_c')
    return Profile(
        **{name: columns[name] for name in known if name in columns},  # type: ignore[arg-type]
        docked=columns['docked'] > 0 if 'docked' in columns else None,
        loads_w={n[:-2]: v for n, v in columns.items() if n.endswith('_w') and n != 'power_w'},
        rows=rows,
        source=str(path),
    )
