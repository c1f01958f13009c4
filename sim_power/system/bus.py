"""A battery with everything that is wired to it, advanced through time in the right order."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from sim_power.battery.model import Battery
from sim_power.system.ledger import Bill, Ledger
from sim_power.system.load_memory import LoadMemory
from sim_power.system.logbook import Logbook
from sim_power.system.outlook import switched_time
from sim_power.system.peaks import PeakLimit
from sim_power.system.switchboard import Switchboard

STREAM_LENGTH = 3  # repeats that tell a detector from one message sent by hand


class Bus:
    def __init__(self, battery: Battery[Any, Any], start: float) -> None:
        self.battery = battery
        self.ledger = Ledger(start, math.inf)
        self.logbook = Logbook(battery, start)
        self.board = Switchboard()
        self.restarts = 0
        self.charger_timeout = math.inf
        self.watts: dict[str, float] = {}  # by consumer, at `time`
        self._events: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._charger = False
        self._charger_heard = -math.inf
        self._charger_repeats = 0
        self._loads, self._peak_limit = LoadMemory(), PeakLimit()

    @property
    def time(self) -> float:
        return self.ledger.time

    def schedule(self, time: float, action: Callable[[], None]) -> None:
        """Have `action` happen once the bus reaches `time`."""
        heapq.heappush(self._events, (time, next(self._order), action))

    def hear_charger(self, present: bool, time: float) -> None:
        if present != self._charger:
            self._charger, self._charger_repeats = present, 1
            self.schedule(time, lambda: setattr(self.battery, 'docked', present))
        elif time > self._charger_heard:
            self._charger_repeats += 1
        self._charger_heard = time

    @property
    def charger_deadline(self) -> float:
        """When a charger that kept announcing itself counts as gone. A lone message holds."""
        streaming = self._charger and self._charger_repeats >= STREAM_LENGTH
        return self._charger_heard + self.charger_timeout if streaming else math.inf

    def advance(self, time: float) -> None:
        if time > self.charger_deadline:
            self.hear_charger(False, self.charger_deadline)
        while self._events and self._events[0][0] <= time:
            when, _, action = heapq.heappop(self._events)
            if when > self.time:
                self._carry(when)
            action()
            self.logbook.note(self.battery, self.time)
        self._carry(max(time, self.time))
        self.watts = self.ledger.watts()
        if switches := self.board.switches:
            self.board.ask(self.watts)
            self.board.follow(self.battery)
            self.watts |= {name: switch.watts for name, switch in switches.items()}
        loads = self.watts.values()
        self.battery.step(0.0, sum(loads), supply=sum(watts for watts in loads if watts < 0.0))
        self.logbook.note(self.battery, self.time)

    def set_percentage(self, percentage: float) -> None:
        if percentage > self.battery.percentage:
            self.logbook.refills += 1
        self.battery.set_percentage(percentage)

    def restart(self, battery: Battery[Any, Any]) -> None:
        """Swap in a fresh battery. What is plugged in stays plugged in."""
        battery.docked = self.battery.docked
        self.battery = battery
        self.ledger.restart()
        self.board.restart()
        self.logbook = Logbook(battery, self.time)
        self.restarts += 1
        self._loads = LoadMemory(self._loads.window)

    def set_window(self, window: float | None) -> None:
        """Choose the span of `recent_watts`; None is back to the load's last lasting change."""
        if window != self._loads.window:
            self._loads = LoadMemory(window)

    @property
    def recent_watts(self) -> float:
        """The mean load while the pack has been carrying it, with no source and nothing shed."""
        mean = self._loads.mean
        return self._demand if mean is None else mean

    @property
    def _demand(self) -> float:
        switched = {n: s.asked * (not s.terms.is_source) for n, s in self.board.switches.items()}
        return sum((self.watts | switched).values())

    def time_remaining(self) -> float:
        """Return the seconds to cut-off, if the load goes on as it has."""
        if switches := self.board.switches.values():
            return switched_time(self.battery, switches, self.recent_watts, self._lasts)
        return self._lasts(self.recent_watts)

    def _lasts(self, watts: float) -> float:
        battery = self.battery
        seconds = battery.time_remaining(watts)
        if not seconds and 0.0 < (present := sum(self.watts.values())) < watts:
            return battery.time_remaining(present)  # it carries on, as long as the load stays low
        if 0.0 < seconds < math.inf and watts == self.recent_watts and (peak := self._loads.peak):
            return self._peak_limit.shorten(seconds, battery, watts, peak)
        return seconds

    def _carry(self, time: float) -> None:
        left = time - self.time
        bill, battery = self.ledger.bill(time), self.battery
        is_switched = bool(bill.switched or self.board.switches)
        advance = partial(self.board.advance, battery) if is_switched else battery.advance
        demand = bill.watts + (self._wire(bill) if is_switched else 0.0)
        while left > 0.0:  # it stops at a cut-off, which may be over again by `time`
            is_carried = self._is_on_battery
            passed = advance(left, bill.watts, 0.0, bill.supply)
            if is_carried:
                self._loads.add(passed, demand)
            left -= passed
            self.logbook.note(battery, time - left)
        if bill.arrears:
            if self._is_on_battery:
                self._loads.correct(bill.arrears)
            battery.settle(bill.arrears, bill.regenerating)
            self.logbook.note(battery, time)
        if is_switched:
            self._settle_switched(bill)

    def _wire(self, bill: Bill) -> float:
        """Give the switchboard its part of a bill, and return what its consumers ask for."""
        board, terms = self.board, self.ledger.terms
        for name in board.switches.keys() - terms.keys():
            del board.switches[name]
        for name, each in terms.items():
            board.connect(name, each)
        board.ask({name: watts for name, (watts, _) in bill.switched.items()})
        board.follow(self.battery)
        self._counted = {name: switch.joules for name, switch in board.switches.items()}
        return sum(s.asked for s in board.switches.values() if not s.terms.is_source)

    def _settle_switched(self, bill: Bill) -> None:
        for name, switch in self.board.switches.items():
            if late := bill.switched[name][1]:
                if self._is_on_battery and not switch.terms.is_source:
                    self._loads.correct(late)
                drawn = switch.count(late, self.battery.spec.time_scale)
                self.battery.settle(drawn, switch.terms.is_source or switch.asked < 0.0)
            self.ledger.totals[name] += switch.joules - self._counted[name]
        self.logbook.note(self.battery, self.time)

    @property
    def _is_on_battery(self) -> bool:
        state = self.battery.state
        return not (state.docked or state.cutoff)
