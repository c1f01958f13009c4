"""`PowerBus`: a battery with watts on it by name. Every way of running advances one of these."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from sim_power.battery.cutoffs import TRIPS
from sim_power.battery.events import carry_until
from sim_power.battery.model import Battery
from sim_power.battery.settings import battery_spec, make_battery, mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.devices.switch_rule import SwitchRule
from sim_power.system.history import Events, Extremes, Shedding
from sim_power.system.switches import DWELL, Switch, switched_time

LAST_DROP = 1e-9  # seconds that any fuel lasts at least, so that time always passes


class Outages(NamedTuple):
    """The times in which a cut-off left a load without power. They are seconds since the start."""

    ended: int = 0  # how many it has woken from
    seconds: float = 0.0  # of those
    first: float = 0.0  # when the first began
    last: float = 0.0  # and the latest, which goes on while the bus's `events.ended_by` is set


class PowerBus:
    """A battery or a bank, its switches and its dock, with all totals and events.

    Watts are positive where they draw. Arguments are not checked: `PowerSystem` does that.
    """

    def __init__(self, settings: StoreSettings, time: float = 0.0) -> None:
        self.settings, self.time = settings, time
        self.fixed: dict[str, float] = {}  # the watts that are not switched
        self.switches: dict[str, Switch] = {}
        self.on_change: Callable[[], None] | None = None  # called whenever the charge may turn
        self.on_move: Callable[[str, Switch], None] | None = None
        self.on_outage: Callable[[], None] | None = None  # called as one begins or ends
        self._may_be_docked = False
        self._start()

    def _start(self) -> None:
        battery = self.battery = make_battery(self.settings)
        self.start = self.time
        self.joules = dict.fromkeys((*self.fixed, *self.switches), 0.0)  # drawn, by name
        self.events = Events()
        self.extremes = Extremes(battery.percentage, battery.percentage)
        self.pack_extremes = {
            name: Extremes(pack.percentage, pack.percentage) for name, pack in battery.packs.items()
        }
        self.outages = Outages()
        self.min_usable = 1.0  # a bank's lowest charge in the packs that could give theirs
        self._cutoff: str | None = None
        self._is_stale = True  # something has changed since the battery last advanced

    def restart(self) -> None:
        """Put in a fresh battery and full tanks. What is plugged in stays plugged in."""
        docked, switches = self.battery.docked, self.switches
        self._start()
        self.battery.docked, self.switches = docked, {}
        self.may_be_docked(self._may_be_docked)
        for name, switch in switches.items():
            self.connect(name, switch.rule)
            self.ask(name, switch.asked)

    def copy(self) -> PowerBus:
        """Return a bus that goes on from here by itself, with nobody watching."""
        twin = copy.copy(self)
        twin.battery, twin.events = self.battery.copy(), self.events.copy()
        twin.fixed, twin.joules = dict(self.fixed), dict(self.joules)
        twin.switches = {name: replace(switch) for name, switch in self.switches.items()}
        twin.extremes = replace(self.extremes)
        twin.pack_extremes = {name: replace(each) for name, each in self.pack_extremes.items()}
        twin.on_change = twin.on_move = twin.on_outage = None
        return twin

    # What is on the bus.

    def ask(self, name: str, watts: float) -> None:
        """Have a load ask for watts from now on. It gets them unless it is switched off."""
        if switch := self.switches.get(name):
            self._is_stale |= switch.asked != watts
            switch.asked = watts
        elif self.fixed.get(name) != watts:
            self.fixed[name], self._is_stale = watts, True
            self.joules.setdefault(name, 0.0)

    def connect(self, name: str, rule: SwitchRule | None) -> None:
        """Have a load switched by a rule, or with None no longer."""
        switch = self.switches.get(name)
        if rule == (switch and switch.rule):
            return
        if switch and rule:
            switch.change_rule(rule)
        elif switch:
            self.fixed[name] = self.switches.pop(name).asked
        elif rule:
            self.switches[name] = Switch(rule, rule.fuel, self.fixed.pop(name, 0.0))
            self.joules.setdefault(name, 0.0)
            if not rule.is_source:
                self.events.shed.setdefault(name, Shedding())
        self._note_shedding(name)
        self._is_stale = True

    def put_switch(self, name: str, is_on: bool, fuel: float) -> None:
        """Put a switch where that of another bus is."""
        switch = self.switches[name]
        switch.is_low = switch.rule.has_levels and is_on == switch.rule.is_source
        switch.fuel, self._is_stale = min(fuel, switch.fuel), True
        self._note_shedding(name)

    def dock(self, is_present: bool) -> None:
        """Connect a charger, or take it away."""
        if is_present != self.battery.docked:
            self.battery.docked, self._is_stale = is_present, True
            if is_present:
                self.events.see_contact(self.time - self.start)
            self.may_be_docked(self._may_be_docked)

    def may_be_docked(self, may: bool) -> None:
        """Say whether the robot may be on a dock though it has no charger, which is no leaving."""
        self._may_be_docked = may
        self.events.see_whereabouts(may or self.battery.docked, self.time - self.start)

    def configure(self, settings: StoreSettings) -> None:
        self.settings, self._is_stale = settings, True
        self.battery.configure(battery_spec(settings))

    def set_percentage(self, percentage: float, pack: str = '') -> None:
        """Move the charge of the battery, or of one pack of a bank."""
        battery = self.battery
        self.events.refills += percentage > battery.packs.get(pack, battery).percentage
        battery.set_pack_percentage(pack, percentage)
        self._is_stale = True
        self._note_charge()

    def set_ambient(self, celsius: float) -> None:
        self.battery.ambient, self._is_stale = celsius, True

    def set_temperature(self, celsius: float) -> None:
        self.battery.set_temperature(celsius)
        self._is_stale = True

    # Time.

    def step(self, until: float, on_carry: Callable[[float], None] | None = None) -> None:
        """Go on to a time, through any cut-off. `on_carry` is told of seconds off the charger."""
        if self._is_stale:
            self.advance(0.0)
        left = until - self.time
        while left > 0.0:
            is_on_battery = on_carry and self.is_on_battery
            left -= (passed := self.advance(left))
            if on_carry and is_on_battery:
                on_carry(passed)
            if self.switches:
                self.advance(0.0)
        self.time = until

    def advance(self, dt: float, watts: float = 0.0, amps: float = 0.0) -> float:
        """Carry all loads for `dt`, or until a cut-off, a waking or a switch; return the seconds.

        `watts` and `amps` are a further load with no name. With a `dt` of 0 it only brings the
        switches, the voltage and the current up to date.
        """
        if is_stale := self._is_stale:
            loads, self._is_stale = self.fixed.values(), False
            self._watts = sum(loads)
            is_fed = loads and min(loads) < 0.0
            self._supply = sum(each for each in loads if each < 0.0) if is_fed else 0.0
        battery = self.battery
        if self.switches or self._cutoff:
            passed = self._advance_switched(dt, watts + self._watts, amps)
        else:
            passed = battery.advance(dt, watts + self._watts, amps, self._supply)
        state, extremes = battery.state, self.extremes
        if passed:
            self.time += passed
            if self.fixed:
                for name, each in self.fixed.items():
                    self.joules[name] += each * passed
            extremes.see(state)
        elif is_stale or not (  # a new load alone moves only these two, and each row has one
            extremes.min_current <= state.current <= extremes.max_current
            and extremes.min_voltage <= state.voltage
        ):
            extremes.see(state)
        if state.cutoff or self._cutoff or self.pack_extremes:
            self._note_cutoffs(watts, amps)
        if self.on_change:
            self.on_change()
        return passed

    def _advance_switched(self, dt: float, watts: float, amps: float) -> float:
        battery, supply, watched = self.battery, self._supply, []
        scale, has_charge = battery.spec.time_scale, battery.spec.present
        for name, switch in self.switches.items():
            if has_charge and not switch.hold and switch.is_due(battery.percentage):
                switch.is_low, switch.hold = not switch.is_low, DWELL
                self._note_move(name, switch)
            drawn = switch.watts
            watts, supply = watts + drawn, supply + min(drawn, 0.0)
            if (burn := switch.burn * scale) > 0.0:
                dt = min(dt, max(switch.fuel / burn, LAST_DROP))
            if switch.hold:
                dt = min(dt, switch.hold)
            elif has_charge and switch.rule.has_levels:
                watched.append(switch)

        is_out, is_cut_short = self.events.ended_by and battery.cutoff, False

        def carry(span: float) -> float:
            nonlocal is_cut_short
            passed = battery.advance(span, watts, amps, supply)
            is_cut_short = passed < span
            return passed

        def is_due() -> bool:
            if is_out and (is_cut_short or not battery.cutoff):  # only one that woke cuts off
                return True
            return any(switch.is_due(battery.percentage) for switch in watched)

        is_watched = dt and (watched or is_out)
        passed = carry_until(battery, dt, carry, is_due) if is_watched else carry(dt)
        for name, switch in self.switches.items() if passed else ():
            switch.age(passed)
            self._serve(name, switch, switch.asked * passed, passed)
        return passed

    def _serve(self, name: str, switch: Switch, asked: float, seconds: float) -> float:
        """Book the joules that a switched load asked for in some seconds, and return its draw."""
        was_on = switch.is_on
        drawn = switch.serve(asked, self.battery.spec.time_scale)
        self.joules[name] += drawn
        if was_on and not switch.is_on:
            self._note_move(name, switch)
        elif not was_on and (shed := self.events.shed.get(name)):
            shed.seconds, shed.joules = shed.seconds + seconds, shed.joules + asked
        return drawn

    def settle(self, name: str, joules: float, usual_watts: float) -> None:
        """Take energy that a load drew before it said so, at about `usual_watts`, or refund it."""
        if switch := self.switches.get(name):
            joules = self._serve(name, switch, joules, 0.0)
            is_negative = switch.rule.is_source or switch.asked < 0.0
        else:
            self.joules[name] += joules
            is_negative = sum(self.fixed.values()) - self.fixed[name] + usual_watts < 0.0
        self.battery.settle(joules, is_negative)
        self._is_stale = True
        self._note_charge()

    # The present, and the future.

    @property
    def watts(self) -> dict[str, float]:
        """What each load draws, or asks for in vain after a cut-off. A source's is negative."""
        return self.fixed | {name: switch.watts for name, switch in self.switches.items()}

    @property
    def demand(self) -> float:
        """The watts of all loads, with no source and nothing shed."""
        asked = (switch.asked for switch in self.switches.values() if not switch.rule.is_source)
        return sum(asked, sum(self.fixed.values()))

    @property
    def is_on_battery(self) -> bool:
        state = self.battery.state
        return not (state.docked or state.cutoff)

    def is_source(self, name: str) -> bool:
        return name in self.switches and self.switches[name].rule.is_source

    def time_remaining(
        self, watts: float | None = None, lasts: Callable[[float], float] | None = None
    ) -> float:
        """Forecast the seconds to cut-off under a mean `demand`, by default the present one.

        `lasts` stands in for the battery's own forecast under a steady load.
        """
        watts, lasts = self.demand if watts is None else watts, lasts or self.battery.time_remaining
        if self.switches:
            return switched_time(self.battery, self.switches.values(), watts, lasts)
        return lasts(watts)

    # Events.

    def _note_charge(self) -> None:
        """Take note of a jump, after which the voltage and the current are not up to date."""
        for battery, extremes in self._with_extremes():
            extremes.min_percentage = min(extremes.min_percentage, battery.percentage)
        if self.on_change:
            self.on_change()

    def _with_extremes(self) -> list[tuple[Battery[Any, Any], Extremes]]:
        packs = zip(self.battery.packs.values(), self.pack_extremes.values(), strict=True)
        return [(self.battery, self.extremes), *packs]

    def _note_cutoffs(self, watts: float, amps: float) -> None:
        battery, events, seconds = self.battery, self.events, self.time - self.start
        for name, pack in battery.packs.items():
            self.pack_extremes[name].see(pack.state)
            if pack.cutoff in TRIPS and not battery.cutoff:
                events.trips.setdefault(name, (seconds, pack.cutoff))
        if battery.packs and not battery.cutoff:
            load = 0.0 if battery.docked else watts + amps * battery.voltage
            self.min_usable = min(self.min_usable, battery.usable_percentage(load))
        for name, tripped in battery.handovers.items():
            self.extremes.see_trip(*tripped)
            self.pack_extremes[name].see_trip(*tripped)
        was, self._cutoff = self._cutoff, battery.cutoff
        if self._cutoff and not was:
            events.cutoffs, events.last_cutoff = events.cutoffs + 1, (seconds, self._cutoff)
        if not (self._cutoff or events.ended_by):
            return
        draws, has_power = self._demand_is_met(watts, amps)
        ended, off, first, last = self.outages
        if events.ended_by and has_power:
            events.ended_by, events.loads_at_end = None, {}
            self.outages = Outages(ended + (seconds > last), off + seconds - last, first, last)
        elif not (events.ended_by or has_power) and draws:  # else a flat pack may rest, or charge
            self.outages = Outages(ended, off, first if ended else seconds, seconds)
            events.ended_by = self._cutoff
            events.loads_at_end = {n: w for n, w in self.watts.items() if not self.is_source(n)}
            for each, extremes in self._with_extremes():
                extremes.see_trip(*each.as_it_tripped())
        else:
            return
        if self.on_outage:
            self.on_outage()

    def _demand_is_met(self, watts: float, amps: float) -> tuple[bool, bool]:
        """Tell whether anything draws, and whether the pack or a dock would carry it."""
        net = self._watts + watts + amps * self.battery.voltage
        loads = net - self._supply
        for switch in self.switches.values():
            loads, net = loads + max(switch.watts, 0.0), net + switch.watts
        draws = loads > 0.0 or not mode_of(self.settings).follows_load
        return draws, not self._cutoff or self.battery.dock_carries(net)

    def _note_move(self, name: str, switch: Switch) -> None:
        self.events.moves += 1
        self._note_shedding(name)
        if self.on_move:
            self.on_move(name, switch)

    def _note_shedding(self, name: str) -> None:
        shed, switch = self.events.shed.get(name), self.switches.get(name)
        if shed and len(shed.times) % 2 != bool(switch and not switch.is_on):
            shed.times.append(self.time - self.start)
