"""What a run over a profile gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sim_power.core.notices import Notices
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.motion.driving import TimedRoute
from sim_power.planning.trace import Trace

STATE = ('time_s', 'voltage_v', 'current_a', 'percentage', 'temperature_c')


def _power(volts: Floats, amps: Floats) -> Floats:
    return 0.0 - volts * amps  # a plain minus would write -0


@dataclass
class ProfileRun:
    """The pack's state at each row that was reached, and then at the cut-off if there was one."""

    time_s: Floats
    voltage_v: Floats
    current_a: Floats
    percentage: Floats
    temperature_c: Floats
    profile: Profile = field(repr=False)
    # States inside long rows: the index of the row that each comes before, then the five above.
    between: Floats = field(repr=False)
    summary: dict[str, Any]
    notices: Notices
    moves: int = field(repr=False)  # of all switches
    outage_times: list[float] = field(repr=False)  # at which the power went off, on and so on
    system_trace: Trace | None = field(repr=False)
    route: TimedRoute | None = field(default=None, repr=False)

    @property
    def warnings(self) -> list[str]:
        return [str(notice) for notice in self.notices]

    @property
    def power_w(self) -> Floats:
        """The power out of the pack: negative while it charges."""
        return _power(self.voltage_v, self.current_a)

    def trace(self, name: str) -> Floats:
        """Return a column with the states inside long rows put in."""
        if name == 'power_w':
            return _power(self.trace('voltage_v'), self.trace('current_a'))
        values: Floats = getattr(self, name)
        if not len(self.between):
            return values
        rows, states = self.between[:, 0].astype(int), self.between[:, 1 + STATE.index(name)]
        return np.insert(values, rows, states)
