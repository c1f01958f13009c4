"""A battery with everything that is wired to it, advanced through time in the right order."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable
from typing import Any

from sim_power.battery.model import Battery
from sim_power.bus.ledger import Ledger
from sim_power.bus.load_memory import LoadMemory
from sim_power.bus.logbook import Logbook
from sim_power.bus.peaks import PeakLimit

STREAM_LENGTH = 3  # repeats that tell a detector from one message sent by hand


class Bus:
    def __init__(self, battery: Battery[Any, Any], start: float) -> None:
        self.battery = battery
        self.ledger = Ledger(start, math.inf)
        self.logbook = Logbook(battery, start)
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
        self.logbook = Logbook(battery, self.time)
        self.restarts += 1
        self._loads = LoadMemory(self._loads.window)

    def set_window(self, window: float | None) -> None:
        """Choose the span of `recent_watts`; None is back to the load's last lasting change."""
        if window != self._loads.window:
            self._loads = LoadMemory(window)

    @property
    def recent_watts(self) -> float:
        """The mean load while the pack has been carrying it: off the dock, and not cut off."""
        mean = self._loads.mean
        return sum(self.watts.values()) if mean is None else mean

    def time_remaining(self) -> float:
        """Return the seconds to cut-off, if the load goes on as it has."""
        battery, watts = self.battery, self.recent_watts
        seconds = battery.time_remaining(watts)
        if not seconds and 0.0 < (present := sum(self.watts.values())) < watts:
            return battery.time_remaining(present)  # it carries on, as long as the load stays low
        if 0.0 < seconds < math.inf and (peak := self._loads.peak):
            return self._peak_limit.shorten(seconds, battery, watts, peak)
        return seconds

    def _carry(self, time: float) -> None:
        left = time - self.time
        bill, battery = self.ledger.bill(time), self.battery
        while left > 0.0:  # it stops at a cut-off, which may be over again by `time`
            is_carried = self._is_on_battery
            passed = battery.advance(left, bill.watts, supply=bill.supply)
            if is_carried:
                self._loads.add(passed, bill.watts)
            left -= passed
            self.logbook.note(battery, time - left)
        if bill.arrears:
            if self._is_on_battery:
                self._loads.correct(bill.arrears)
            battery.settle(bill.arrears, bill.regenerating)
            self.logbook.note(battery, time)

    @property
    def _is_on_battery(self) -> bool:
        state = self.battery.state
        return not (state.docked or state.cutoff)
