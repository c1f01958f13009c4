"""Taking a bus through a profile's rows."""

from __future__ import annotations

import math
from array import array
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim_power.battery.settings import mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.caller import override
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.logs.profile import Floats, Profile, Switches
from sim_power.planning.wiring import Wiring
from sim_power.system.bus import PowerBus
from sim_power.system.summary import PROFILE

# A row that is longer than both is carried in pieces, so that its course can be drawn.
FINEST_PIECE = 10.0  # seconds
PIECES = 500  # of the whole profile
CRUMB = 1e-12  # of a load: what rounding leaves of it, which must not end a flat pack's rest
CHARGING = 300.0  # seconds; a negative load that is shorter is braking, which needs power

# Its index, time, seconds, watts and amps, and whether more than those differs from the last row.
Row = tuple[int, float, float, float, float, bool]


class Needs(NamedTuple):
    """The rows in which a mission cannot go on without a consumer, or without power."""

    work: Mapping[str, Switches] = {}  # by consumer
    power: Switches | None = None  # with None, in every row
    unknown: tuple[str, ...] = ()  # the movers whose work may be in a column of another name


def bus_for(settings: StoreSettings, profile: Profile) -> PowerBus:
    """Return a bus that starts at the profile's first temperatures."""
    if (ambient := profile.filled(profile.ambient_c)) is not None:
        settings = replace(settings, ambient_temperature=float(ambient[0]))
    if (measured := profile.filled(profile.temperature_c)) is not None:
        settings = replace(settings, **mode_of(settings).held_at(float(measured[0])))
    return PowerBus(settings)


class Stepper:
    """A bus on its way through a profile, and the states that it has passed.

    Only what is switched is on the bus by name. For speed the other loads go on it as one sum, and
    `finish` gives the bus their names.
    """

    def __init__(
        self,
        bus: PowerBus,
        profile: Profile,
        wiring: Wiring,
        warn: Warn,
        drive: str = 'auto',
        past_cutoff: bool = False,
        needs: Needs | None = None,
    ) -> None:
        self.bus, self._profile, self._wiring = bus, profile, wiring
        self._past_cutoff, self._settings = past_cutoff, bus.settings
        self.shown = bus.battery.packs.get(wiring.focus, bus.battery)  # whose `states` these are
        count = len(profile.time_s)
        watts, amps = _load(profile, drive)
        self._is_in_watts, zeros = watts is not None, np.broadcast_to(0.0, count)
        self._watts, self._amps = (zeros if column is None else column for column in (watts, amps))
        self._spans, self._longest = profile.spans(), max(profile.duration_s / PIECES, FINEST_PIECE)
        self._needs, self._warn = needs or Needs(), warn
        self._split_load()
        for name in self._switched:
            bus.connect(name, wiring.rules.get(name))
        self._measured = profile.filled(profile.temperature_c)
        self._ambient = profile.filled(profile.ambient_c)
        self._changes = np.full(count, bool(self._switched))
        self._changes[list(wiring.changes)] = True
        for column in (self._measured, self._ambient, profile.docked):
            if column is not None:
                self._changes[1:] |= column[1:] != column[:-1]
        self._changes[:2] = True  # where a lap begins, under either reading
        self.states, self.between = array('d'), array('d')
        self._row, self._outage = 0, math.nan  # the row and the time of the latest cut-off
        self.has_stopped = False  # before the profile's end
        self.has_waited = False  # for the power to come back
        self.stopped_by = ''  # the consumer whose shedding stopped it

    def _split_load(self) -> None:
        """Take what can be switched out of the profile's load and the constant one."""
        profile, wiring = self._profile, self._wiring
        self._parts = dict(profile.loads_w) if self._is_in_watts else {}
        self._whole = self._watts
        self._constant = dict(wiring.constant_w)
        self._names = [*self._parts, *self._constant]
        headings = {name.lower(): name for name in self._parts}
        switched: dict[str, Floats | float] = {}
        self._unknown = list(self._needs.unknown)  # they have a rule, but no watts of their own
        # What charges by itself goes on doing so after a cut-off, so it is not netted off either.
        charging = [name for name, w in self._parts.items() if self._charges(w).any()]
        charging += [name for name, watts in self._constant.items() if watts < 0.0]
        for name in dict.fromkeys((*wiring.switchable, *charging)):
            heading = headings.get(name.lower())
            if name in wiring.supplies:
                switched[name] = 0.0 - wiring.supplies[name]
            elif heading:
                rest = self._watts - self._parts[heading]
                self._watts = np.where(abs(rest) > CRUMB * abs(self._whole), rest, 0.0)
                switched[name] = self._parts.pop(heading) + self._constant.pop(name, 0.0)
            elif name in self._constant:
                switched[name] = self._constant.pop(name)
            elif name in wiring.rules and not wiring.rules[name].is_source:
                self._unknown.append(name)
        count = len(profile.time_s)
        self._switched = {name: np.broadcast_to(watts, count) for name, watts in switched.items()}

    def _charges(self, load: Floats) -> Switches:
        """Mark the rows in which a load is negative for too long to be braking."""
        is_negative: Switches = load < 0.0
        if not is_negative.any():
            return is_negative
        stretch = np.cumsum(np.diff(is_negative, prepend=False))
        is_long: Switches = np.bincount(stretch, self._spans)[stretch] >= CHARGING
        return is_negative & is_long

    @cached_property
    def _last_hope(self) -> int:
        """The last row in which something could end a cut-off, or -1."""
        packs, wiring = mode_of(self._settings).packs.values(), self._wiring
        if any(pack.settings.protection_retry_delay >= 0.0 for pack in packs):
            return len(self._spans)
        hopes = self._charges(self._watts + self._amps)
        if self._profile.docked is not None:
            hopes |= self._profile.docked
        hopes[list(wiring.changes)] = True
        for name, watts in self._switched.items():
            hopes |= watts < 0.0 if name in wiring.supplies else self._charges(watts)
        return int(np.flatnonzero(hopes).max(initial=-1))

    def rows(self, start: int, stop: int) -> list[Row]:
        part = slice(start, stop)
        watts = self._watts[part] + sum(self._constant.values())
        timing = (self._profile.time_s[part], self._spans[part])
        columns = (*timing, watts, self._amps[part], self._changes[part])
        return list(zip(range(start, stop), *(c.tolist() for c in columns), strict=True))

    def run(self, rows: list[Row], delay: float = 0.0) -> bool:
        """Carry rows, `delay` seconds after their own times. Return False where the run stops."""
        battery, shown, record = self.bus.battery, self.shown, self.states.fromlist
        advance, longest, starts = self.bus.advance, self._longest, self._profile.rows == 'start'
        last_watts = last_amps = math.nan
        is_short, work = False, self._needs.work
        for index, time, span, watts, amps, changed in rows:
            time += delay
            if changed:
                self._change(index, time)
                is_short = bool(work and self._lacking(index))
            if starts:
                if changed or watts != last_watts or amps != last_amps:
                    advance(0.0, watts, amps)
                    last_watts, last_amps = watts, amps
                if (battery.state.cutoff or is_short) and self._stops(index, time, span):
                    break
                state = shown.state
                record([time, state.voltage, state.current, state.percentage, state.temperature])
            is_plain = span <= longest and not (battery.state.cutoff or is_short)
            left = span - advance(span, watts, amps) if is_plain else span
            if left or battery.state.cutoff:
                end = time + span if starts else time
                is_traced = span > longest or left < span
                if not self._carry(index, end, left, watts, amps, is_traced):
                    break
            if not starts:
                state = shown.state
                record([time, state.voltage, state.current, state.percentage, state.temperature])
        else:
            return True
        self.has_stopped = True
        return False

    def start_again(self) -> None:
        """Undo the changes of parameters, for one more lap."""
        if self._wiring.changes:
            self.bus.configure(self._settings)
            for name in self._switched:
                self.bus.connect(name, self._wiring.rules.get(name))

    def _change(self, index: int, time: float) -> None:
        bus, docked = self.bus, self._profile.docked
        for change in self._wiring.changes.get(index, ()):
            if time > self._profile.time_s[0]:
                self._note_between(time)  # the charge may jump
            change.apply(bus)
        if docked is not None:
            if docked[index] and not bus.battery.docked and index and self._profile.rows == 'start':
                self._note_between(time)  # a charger with no limit fills the pack at once
            bus.dock(bool(docked[index]))
        if self._ambient is not None:
            bus.set_ambient(float(self._ambient[index]))
        if self._measured is not None:
            bus.set_temperature(float(self._measured[index]))
        for name, watts in self._switched.items():
            bus.ask(name, float(watts[index]))

    def _carry(
        self, index: int, end: float, left: float, watts: float, amps: float, is_traced: bool
    ) -> bool:
        """Carry the rest of a row that is long, or in which a switch or a cut-off has a part."""
        bus, after_piece = self.bus, left
        while True:
            if is_traced and bus.switches and not bus.battery.cutoff:
                self._note_between(end - left)  # a switch may move, where the curves have a corner
            bus.advance(0.0, watts, amps)
            if self._stops(index, end - left, left):
                return False
            if is_traced:
                self._note_between(end - left)
            if left <= 0.0:
                return True
            if left <= after_piece:
                after_piece = max(left - self._longest, 0.0)
            piece, was_cut_off = left - after_piece, bool(bus.battery.cutoff)
            left = after_piece + (piece - bus.advance(piece, watts, amps))
            if bool(bus.battery.cutoff) != was_cut_off:  # it ends a piece, as a switch does not
                after_piece, is_traced = left, is_traced or not self._past_cutoff

    def _note_between(self, time: float) -> None:
        shown = self.shown
        state = (len(self.states) // 5, time, shown.voltage, shown.current, shown.percentage)
        if state != tuple(self.between[-6:-1]):
            self.between.extend((*state, shown.temperature))

    def _lacking(self, index: int) -> str:
        """Return a consumer that is shed, or is about to be, while a row needs its work."""
        percentage = self.bus.battery.percentage
        for name, rows in self._needs.work.items():
            switch = self.bus.switches.get(name)
            if switch and rows[index] and switch.is_low != switch.is_due(percentage):
                return name
        return ''

    def _stops(self, index: int, time: float, left: float) -> bool:
        """Tell whether the run ends here, with seconds `left` of a row, and if so record that."""
        if self._past_cutoff:
            return False
        bus, shown, needed = self.bus, self.shown, self._needs.power
        if bus.events.ended_by:
            if bus.outages.last != self._outage:
                self._row, self._outage = index, bus.outages.last
            may_wait = needed is not None and not (left and needed[index])
            if may_wait and (bus.outages.ended or index <= self._last_hope):
                self.has_waited = True
                return False
            voltage, current = shown.as_it_tripped()
        elif left and (name := self._lacking(index)):
            self.stopped_by, voltage, current = name, shown.voltage, shown.current
        else:
            return False
        self.states.extend((time, voltage, current, shown.percentage, shown.temperature))
        return True

    def finish(self) -> None:
        """Tell the bus whose the summed loads were."""
        bus, profile, events = self.bus, self._profile, self.bus.events
        for name in dict.fromkeys(self._unknown):
            if bus.extremes.min_percentage < (level := self._wiring.rules[name].low):
                text = (
                    f'{name} is shed at {level:.0%}, which the charge reaches, but its share of '
                    f'the load in {profile.source} is not known'
                )
                fix = (
                    f'give the load in parts, with a column {name}_w, or keep it on with '
                    f'{override(f"{name}.shed_percentage", 0)}'
                )
                self._warn(Notice('never_shed', name, text, fix))
        bus.time = duration = self.states[-5] - float(profile.time_s[0])
        seconds, parts = _seconds_by_row(profile, duration), self._parts
        joules = {name: float(watts @ seconds) for name, watts in parts.items()}
        total, whole = float(self._watts @ seconds), float(self._whole @ seconds)
        in_parts = sum(joules.values()) + whole - total  # the switched ones too
        if not self._is_in_watts:
            others = sum(bus.joules.values()) + sum(self._constant.values()) * duration
            joules = {PROFILE: bus.battery.energy_totals.demand - others}
        elif not (profile.loads_w and math.isclose(in_parts, whole, rel_tol=0.01, abs_tol=1e-6)):
            parts, joules = {PROFILE: self._watts}, {PROFILE: total}
        if not whole and joules == {PROFILE: 0.0} and (self._constant or self._switched):
            parts, joules = {}, {}  # the table has only sources
        last = {name: float(watts[self._row]) for name, watts in parts.items()}
        for name, watts in self._constant.items():
            joules[name] = joules.get(name, 0.0) + watts * duration
            last[name] = last.get(name, 0.0) + watts
        joules |= bus.joules
        order = [name for name in (PROFILE, *self._names, *joules) if name in joules]
        bus.joules = {name: joules[name] for name in order}
        if self._past_cutoff:
            events.ended_by = None
        last |= events.loads_at_end
        has_loads = events.ended_by and self._is_in_watts
        events.loads_at_end = {name: last[name] for name in order if has_loads and name in last}


def _load(profile: Profile, drive: str) -> tuple[Floats | None, Floats | None]:
    """Return the watts or else the amps that are drawn."""
    if drive != 'current' and (watts := profile.watts()) is not None:
        return watts, None
    if profile.current_a is None:
        wanted = 'current_a' if drive == 'current' else 'power_w, NAME_w or current_a'
        raise InputError(f'{profile.source}: has no load to drive by; add {wanted}')
    if drive != 'power':
        return None, 0.0 - profile.current_a
    if (watts := profile.measured_watts()) is None:
        raise InputError(f'{profile.source}: has no power to drive by; add voltage_v or power_w')
    return watts, None


def _seconds_by_row(profile: Profile, duration: float) -> Floats:
    """Return for how long each row's load lasted in the first `duration` seconds of its laps."""
    laps, rest = divmod(duration, profile.duration_s) if profile.duration_s else (0.0, 0.0)
    spans = profile.spans()
    seconds = spans[:-1] if profile.rows == 'start' else spans[1:]
    # In place, as a long profile's columns are tens of megabytes each.
    last = int(profile.time_s[1:].searchsorted(profile.time_s[0] + rest, 'right'))
    seconds[:last] *= laps + 1
    seconds[last:] *= laps
    seconds[last : last + 1] += profile.time_s[0] + rest - profile.time_s[last]
    return spans
