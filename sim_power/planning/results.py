"""What a run over a profile gives."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.core.marks import PICTURE, RESULT_HEADINGS, RESULT_TABLE, Format
from sim_power.core.outputs import Output, claimed
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.motion.driving import TimedRoute
from sim_power.planning.trace import Trace
from sim_power.plots.result import plot_result

ROWS_AT_ONCE = 20_000


def _power(volts: Floats, amps: Floats) -> Floats:
    return 0.0 - volts * amps  # a plain minus would write -0


@dataclass
class Result:
    """The pack's state at each row that was reached, and then at the cut-off if there was one."""

    time_s: Floats
    voltage_v: Floats
    current_a: Floats
    percentage: Floats
    temperature_c: Floats
    profile: Profile = field(repr=False)
    # States inside long rows: the index of the row that each comes before, then the five above.
    between: Floats = field(repr=False)
    summary: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    journey: TimedRoute | None = field(default=None, repr=False)
    # Those of `warnings` that say the run left the fitted range, by the quantity that did.
    extrapolated: dict[str, str] = field(default_factory=dict, repr=False)
    course: Trace | None = field(default=None, repr=False)
    inputs: list[Path] = field(default_factory=list, repr=False)  # never to be written over

    @property
    def warnings(self) -> list[str]:
        return [str(notice) for notice in self.notices]

    @property
    def power_w(self) -> Floats:
        """The power out of the pack: negative while it charges."""
        return _power(self.voltage_v, self.current_a)

    def trace(self, name: str) -> Floats:
        """Return a column with the states inside long rows put in, for curves and extremes."""
        if name == 'power_w':
            return _power(self.trace('voltage_v'), self.trace('current_a'))
        values: Floats = getattr(self, name)
        if not len(self.between):
            return values
        place = 1 + [heading for heading in RESULT_HEADINGS if heading != 'power_w'].index(name)
        return np.insert(values, self.between[:, 0].astype(int), self.between[:, place])

    def write_csv(self, path: str | Path) -> None:
        columns = [getattr(self, name) for name in RESULT_HEADINGS]
        form = '%.15g' + ',%.9g' * (len(columns) - 1) + '\n'
        with (
            self._writing(path, RESULT_TABLE) as scratch,
            open(scratch, 'w', encoding='ascii', newline='') as file,
        ):
            file.write(RESULT_TABLE.heading_row)
            for start in range(0, len(self.time_s), ROWS_AT_ONCE):
                parts = (column[start : start + ROWS_AT_ONCE].tolist() for column in columns)
                text = ''.join([form % row for row in zip(*parts, strict=True)])
                file.write(text.replace('nan', ''))

    def plot(self, path: str | Path) -> None:
        with self._writing(path, PICTURE) as scratch:
            plot_result(self.profile, self.summary, self.trace, scratch, self.journey, self.course)

    @contextmanager
    def _writing(self, path: str | Path, form: Format) -> Iterator[Path]:
        with claimed('simulate', [Output(path, form)], self.inputs, force=True) as (scratch,):
            yield scratch
