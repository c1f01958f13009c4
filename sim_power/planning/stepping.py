"""Stepping a battery through a profile's rows."""

from __future__ import annotations

import dataclasses
import math
from array import array
from collections.abc import Callable

import numpy as np

from sim_power.battery.settings import make_battery, mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.logs.profile import Floats, Profile

# A row that is longer than both is carried in pieces, so that its course can be drawn.
FINEST_PIECE = 10.0  # seconds
PIECES = 500  # of the whole profile

# Its index, time, seconds, watts and amps, and whether its surroundings differ from the last's.
Row = tuple[int, float, float, float, float, bool]


class Stepper:
    """A battery on its way through a profile, and the states that it has passed."""

    def __init__(
        self,
        settings: StoreSettings,
        profile: Profile,
        load: tuple[Floats | None, Floats | None],
        standing: float,
        past_cutoff: bool,
    ) -> None:
        self._profile, self._past_cutoff = profile, past_cutoff
        zeros = np.broadcast_to(0.0, len(profile.time_s))
        self._watts, self._amps = (zeros if column is None else column for column in load)
        self._standing, self._spans = standing, profile.spans()
        self._measured = profile.filled(profile.temperature_c)
        self._ambient = profile.filled(profile.ambient_c)
        if self._ambient is not None:
            settings = dataclasses.replace(settings, ambient_temperature=float(self._ambient[0]))
        if self._measured is not None:
            held = mode_of(settings).held_at(float(self._measured[0]))
            settings = dataclasses.replace(settings, **held)
        self.battery = self.shown = make_battery(settings)  # `states` are those of `shown`
        self._advance: Callable[[float, float, float], float] = self.battery.advance
        self._self_draining = not mode_of(settings).follows_load
        self._longest = max(profile.duration_s / PIECES, FINEST_PIECE)
        self._changes = np.zeros(len(profile.time_s), dtype=bool)
        for column in (self._measured, self._ambient, profile.docked, profile.allow_charging):
            if column is not None:
                self._changes[1:] |= column[1:] != column[:-1]
                self._changes[:2] = True  # where a lap begins, under either reading
        self.states, self.between = array('d'), array('d')
        self.row = 0  # the last that was begun
        self.ended_by: str | None = None
        # The extremes at the ends of rows, which `states` lacks when rows are starts.
        self.lowest_voltage, self.lowest_current = math.inf, 0.0

    def rows(self, start: int, stop: int) -> list[Row]:
        part = slice(start, stop)
        timing = (self._profile.time_s[part], self._spans[part])
        columns = (
            *timing,
            self._watts[part] + self._standing,
            self._amps[part],
            self._changes[part],
        )
        return list(zip(range(start, stop), *(c.tolist() for c in columns), strict=True))

    def run(self, rows: list[Row], delay: float = 0.0) -> bool:
        """Carry rows, `delay` seconds after their own times. Return False at a cut-off."""
        battery, shown, record = self.battery, self.shown, self.states.fromlist
        advance, longest, starts = self._advance, self._longest, self._profile.rows == 'start'
        last_watts = last_amps = math.nan
        for index, time, span, watts, amps, changed in rows:
            self.row = index
            time += delay
            if changed:
                self._surround(index)
            if starts:
                if changed or watts != last_watts or amps != last_amps:
                    advance(0.0, watts, amps)
                    last_watts, last_amps = watts, amps
                if battery.state.cutoff and self._stops(time, watts, amps):
                    return False
                state = shown.state
                record([time, state.voltage, state.current, state.percentage, state.temperature])
            if span > longest or battery.state.cutoff:
                if not self._carry(time if starts else time - span, span, watts, amps):
                    return False
            else:
                passed = advance(span, watts, amps)
                if battery.state.cutoff:
                    now = time + passed if starts else time - span + passed
                    if not self._carry(now, span - passed, watts, amps):
                        return False
            state = shown.state
            if not starts:
                record([time, state.voltage, state.current, state.percentage, state.temperature])
            elif state.voltage < self.lowest_voltage or state.current < self.lowest_current:
                self.lowest_voltage = min(self.lowest_voltage, state.voltage)
                self.lowest_current = min(self.lowest_current, state.current)
        return True

    def _surround(self, index: int) -> None:
        battery, profile = self.battery, self._profile
        if profile.docked is not None:
            battery.docked = bool(profile.docked[index])
        if self._ambient is not None:
            battery.ambient = float(self._ambient[index])
        if self._measured is not None:
            battery.set_temperature(float(self._measured[index]))
        if profile.allow_charging is not None:
            allowed = bool(profile.allow_charging[index])
            if allowed != battery.spec.allow_charging:
                battery.configure(dataclasses.replace(battery.spec, allow_charging=allowed))

    def _carry(self, time: float, span: float, watts: float, amps: float) -> bool:
        """Carry a row that is long, or that a cut-off has a part in."""
        battery, left = self.battery, span
        self._advance(0.0, watts, amps)
        while not (battery.cutoff and self._stops(time + span - left, watts, amps)):
            if span > self._longest:
                self._note_between(time + span - left)
            if left <= 0.0:
                return True
            left -= self._advance(min(left, self._longest), watts, amps)
        return False

    def _note_between(self, time: float) -> None:
        shown = self.shown
        state = (shown.voltage, shown.current, shown.percentage, shown.temperature)
        self.between.extend((len(self.states) // 5, time, *state))

    def _drawn(self, watts: float, amps: float) -> tuple[float, float]:
        """Return the watts of the loads, and those less what the sources give."""
        watts += amps * self.battery.voltage
        return watts, watts

    @property
    def fuel(self) -> float:
        """The joules in all tanks."""
        return 0.0

    @property
    def latches(self) -> tuple[bool, ...]:
        """The position of each switch that the charge moves."""
        return ()

    @property
    def switched_joules(self) -> float:
        """What sources and shedding have added to the load, which is negative."""
        return 0.0

    def _stops(self, time: float, watts: float, amps: float) -> bool:
        """End the run if the cut-off leaves a load unserved: a flat pack may rest or charge."""
        battery, shown, (loads, net) = self.battery, self.shown, self._drawn(watts, amps)
        draws = self._self_draining or loads > 0.0
        if self._past_cutoff or battery.dock_carries(net) or not draws:
            return False
        self.ended_by = battery.cutoff
        voltage, current = shown.as_it_tripped()
        self.states.extend((time, voltage, current, shown.percentage, shown.temperature))
        return True
