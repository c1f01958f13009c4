"""The battery's side of metering: turning consumers' readings into a load that adds up."""

from __future__ import annotations

import math
from collections import defaultdict, deque

from sim_power.core.timing import ROUNDING
from sim_power.devices.meter import Reading
from sim_power.system.bus import PowerBus

MAX_WAITING = 1000
NOISE = 1e-12  # of a meter's joules; so little is left over only by rounding


class Account:
    """One meter: its last reading, and how many of its joules are booked."""

    def __init__(self, reading: Reading, booked: float, is_local: bool) -> None:
        self.is_local = is_local  # it is read only when it changes, and never times out
        self.last = reading
        self.booked = booked
        self.waiting: deque[Reading] = deque(maxlen=MAX_WAITING)  # stamped ahead of the ledger
        self.replaced = False
        self.overlap = 0.0  # joules forgiven because its predecessor was billed for the same time
        self.low = self.high = reading.watts  # the range of power seen since the last bill
        self._lowest = self._highest = reading.watts  # and ever reported

    def catch_up(self, time: float) -> None:
        while self.waiting and self.waiting[0].stamp <= time + ROUNDING:
            watts = self.waiting[0].watts
            if not self._lowest <= watts <= self._highest:
                self._lowest, self._highest = min(self._lowest, watts), max(self._highest, watts)
            self._see(watts)
            self._see_mean(self.waiting[0])
            self.last = self.waiting.popleft()

    def joules(self, time: float, timeout: float) -> float:
        last = self.last
        age, timeout = max(time - last.stamp, 0.0), math.inf if self.is_local else timeout
        if self.waiting:
            return last.joules + self._see_mean(self.waiting[0]) * age
        return self.booked if self.replaced else last.joules + last.watts * min(age, timeout)

    def watts(self, time: float, timeout: float) -> float:
        return 0.0 if self.is_over(time, timeout) else self.last.watts

    def is_over(self, time: float, timeout: float) -> bool:
        is_silent = not self.is_local and time > self.last.stamp + timeout + ROUNDING
        return not self.waiting and (self.replaced or is_silent)

    def _see_mean(self, reading: Reading) -> float:
        span = reading.stamp - self.last.stamp
        if span <= ROUNDING:
            return 0.0
        mean = (reading.joules - self.last.joules) / span
        # Input that reached the consumer late lands between two readings all at once.
        self._see(min(max(mean, self._lowest), self._highest))
        return mean

    def _see(self, watts: float) -> None:
        if watts < self.low:
            self.low = watts
        elif watts > self.high:
            self.high = watts


class Ledger:
    """Puts meters' readings on a bus as watts, and settles against the joules that they report."""

    def __init__(self, bus: PowerBus) -> None:
        self._bus = bus
        self.timeout = math.inf
        self.shared_names: set[str] = set()  # seen on two meters at once
        self.open: dict[str, dict[float, Account]] = {}  # the accounts whose watts may change
        self._accounts: dict[str, dict[float, Account]] = defaultdict(dict)
        self._latest: dict[str, float] = {}  # by consumer, the newest stamp of its readings

    def record(self, reading: Reading, is_local: bool = False) -> None:
        name = reading.name
        meters = self._open_all(name)
        if reading.stamp >= self._latest.get(name, -math.inf):
            self._latest[name] = reading.stamp
            self._bus.connect(name, reading.rule)
        account = meters.get(reading.meter_id)
        if account is None:
            meters[reading.meter_id] = self._new_account(reading, meters, is_local)
        elif reading.stamp >= (account.waiting[-1] if account.waiting else account.last).stamp:
            if account.replaced and reading.stamp > self._newest(meters).last.stamp:
                self._revive(name, meters)
            account.waiting.append(reading)

    def release(self, name: str) -> None:
        """Let a meter that was local time out like any other."""
        for account in self._open_all(name).values():
            account.is_local = False

    def forget(self, name: str) -> None:
        for known in (self.open, self._accounts, self._latest):
            known.pop(name, None)

    def _open_all(self, name: str) -> dict[float, Account]:
        if name not in self.open:
            self.open[name] = self._accounts[name]
            for account in self.open[name].values():  # the bus has carried their steady watts
                account.booked = account.joules(self._bus.time, self.timeout)
        return self.open[name]

    def _new_account(
        self, reading: Reading, meters: dict[float, Account], is_local: bool
    ) -> Account:
        """Return one that owes what the meter has counted since the bus started."""
        owed = reading.watts * (reading.stamp - self._bus.start)
        started = reading.started
        is_new = abs(reading.joules) < abs(owed) if started is None else started >= self._bus.start
        if is_new:
            owed = reading.joules
        elif not owed * reading.joules or abs(owed) > abs(reading.joules):
            owed = 0.0 if not owed * reading.joules else reading.joules
        account = Account(reading, reading.joules - owed, is_local)
        if started is None:
            started = reading.stamp - (reading.joules / reading.watts if reading.watts else 0.0)
        for old in meters.values():
            if old.is_local:  # it is known to be running
                self.shared_names.add(reading.name)
                continue
            if not old.replaced and owed > 0.0:
                billed_until = min(self._bus.time, old.last.stamp + self.timeout)
                twice = old.last.watts * (billed_until - max(started, old.last.stamp))
                account.overlap = min(max(twice, 0.0), owed)
            old.replaced = True
        account.booked += account.overlap
        return account

    @staticmethod
    def _newest(meters: dict[float, Account]) -> Account:
        return next(reversed(meters.values()))

    def _revive(self, name: str, meters: dict[float, Account]) -> None:
        """Bill every meter of a name after all: it was not a restart."""
        self.shared_names.add(name)
        for account in meters.values():
            account.replaced = False
            account.booked -= account.overlap
            account.overlap = 0.0

    def ask_means(self, time: float) -> list[tuple[str, float, float]]:
        """Ask the bus for each load's mean watts up to `time`, and return what to `settle` then.

        A mean stays within what was really drawn, so that a late reading cannot look like a surge
        and trip the pack. The joules that this leaves over are the ones to settle.
        """
        dt, late = time - self._bus.time, []
        for name, meters in self.open.items():
            mean = rest = usual = noise = 0.0
            for account in meters.values():
                account.catch_up(time)
                joules = account.joules(time, self.timeout)
                owed, account.booked = joules - account.booked, joules
                now = account.watts(time, self.timeout)
                low, high = min(account.low, now), max(account.high, now)
                watts = min(max(owed / dt, low), high) if dt > 0.0 else now
                account.low = account.high = now
                noise += NOISE * abs(joules)
                if abs(owed - now * dt) <= noise:
                    watts = now
                mean, rest, usual = mean + watts, rest + owed - watts * dt, usual + (low + high) / 2
            self._bus.ask(name, mean)
            if abs(rest) > noise:
                late.append((name, rest, usual))
            if len(meters) > 2:
                self._forget_replaced(meters, time)
        return late

    def _forget_replaced(self, meters: dict[float, Account], time: float) -> None:
        for meter_id, account in list(meters.items())[:-2]:
            if account.replaced and time > account.last.stamp + self.timeout:
                del meters[meter_id]

    def ask_present(self) -> None:
        """Ask the bus for what each load draws at its time, and close the steady accounts."""
        bus = self._bus
        for name, meters in list(self.open.items()):
            watts, is_steady = 0.0, True
            for account in meters.values():
                watts += account.watts(bus.time, self.timeout)
                is_steady &= account.is_local and not account.waiting
            bus.ask(name, watts)
            if is_steady:
                del self.open[name]

    def covered_until(self, name: str) -> float:
        """Return the time at which a consumer times out unless it reports again."""
        if any(account.is_local for account in self._accounts.get(name, {}).values()):
            return math.inf
        return self._latest.get(name, math.inf) + self.timeout
