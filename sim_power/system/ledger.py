"""The battery's side of metering: turning consumers' readings into a load that adds up."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from typing import NamedTuple

from sim_power.core.timing import ROUNDING
from sim_power.devices.meter import Reading
from sim_power.devices.switch_rule import SwitchRule

MAX_WAITING = 1000


class Bill(NamedTuple):
    """An interval's load: `watts` throughout, and `arrears` joules that were reported late."""

    watts: float
    supply: float
    arrears: float
    regenerating: bool
    switched: dict[str, tuple[float, float]]  # watts and arrears that are in none of the above


class Account:
    """One meter: its last reading, and how many of its joules are booked."""

    def __init__(self, reading: Reading, booked: float) -> None:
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
        age = max(time - last.stamp, 0.0)
        if self.waiting:
            return last.joules + self._see_mean(self.waiting[0]) * age
        return self.booked if self.replaced else last.joules + last.watts * min(age, timeout)

    def watts(self, time: float, timeout: float) -> float:
        return 0.0 if self.is_over(time, timeout) else self.last.watts

    def is_over(self, time: float, timeout: float) -> bool:
        return not self.waiting and (self.replaced or time > self.last.stamp + timeout + ROUNDING)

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
    """Sums consumers from `start` on, and settles against the joules that they report."""

    def __init__(self, start: float, timeout: float) -> None:
        self.start = self.time = start
        self.timeout = timeout
        self.totals: dict[str, float] = defaultdict(float)  # joules by consumer
        self.shared_names: set[str] = set()  # seen on two meters at once
        self._accounts: dict[str, dict[float, Account]] = defaultdict(dict)
        self.terms: dict[
            str, SwitchRule
        ] = {}  # of those that are switched, whose totals it leaves out
        self._plain: dict[str, float] = {}
        self._latest: dict[str, float] = {}  # by consumer, the newest stamp of its readings

    def hold(self, name: str, watts: float) -> None:
        """Draw plain watts, with no meter behind them, from the ledger's time on."""
        self._plain[name] = watts

    def record(self, reading: Reading) -> None:
        meters = self._accounts[reading.name]
        if reading.stamp >= self._latest.get(reading.name, -math.inf):
            self._latest[reading.name] = reading.stamp
            if reading.terms:
                self.terms[reading.name] = reading.terms
            elif self.terms:
                self.terms.pop(reading.name, None)
        account = meters.get(reading.meter_id)
        if account is None:
            meters[reading.meter_id] = self._open(reading, meters)
        elif reading.stamp >= (account.waiting[-1] if account.waiting else account.last).stamp:
            if account.replaced and reading.stamp > self._newest(meters).last.stamp:
                self._revive(reading.name, meters)
            account.waiting.append(reading)

    def _open(self, reading: Reading, meters: dict[float, Account]) -> Account:
        """Open an account, owing what the meter counted since the ledger started."""
        owed = reading.watts * (reading.stamp - self.start)
        started = reading.started
        is_new = abs(reading.joules) < abs(owed) if started is None else started >= self.start
        if is_new:
            owed = reading.joules
        elif not owed * reading.joules or abs(owed) > abs(reading.joules):
            owed = 0.0 if not owed * reading.joules else reading.joules
        account = Account(reading, reading.joules - owed)
        if started is None:
            started = reading.stamp - (reading.joules / reading.watts if reading.watts else 0.0)
        for old in meters.values():
            if not old.replaced and owed > 0.0:
                billed_until = min(self.time, old.last.stamp + self.timeout)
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

    def bill(self, time: float) -> Bill:
        """Bill the load up to `time`.

        The bill's power stays within what was really drawn, so that a late reading cannot look
        like a surge and trip the pack. What that leaves over is in the arrears.
        """
        dt, self.time = time - self.time, time
        total = supply = arrears = middle = 0.0
        switched = dict.fromkeys(self.terms, (0.0, 0.0))
        for name, watts in self._plain.items():
            self.totals[name] += watts * dt
            total, supply, middle = total + watts, supply + min(watts, 0.0), middle + watts
        for name, meters in self._accounts.items():
            for account in meters.values():
                account.catch_up(time)
                joules = account.joules(time, self.timeout)
                owed, account.booked = joules - account.booked, joules
                now = account.watts(time, self.timeout)
                low, high = min(account.low, now), max(account.high, now)
                watts = min(max(owed / dt, low), high) if dt > 0.0 else 0.0
                account.low = account.high = now
                if name in switched:
                    others, late = switched[name]
                    switched[name] = others + watts, late + owed - watts * dt
                    continue
                self.totals[name] += owed
                total, supply = total + watts, supply + min(watts, 0.0)
                arrears, middle = arrears + owed - watts * dt, middle + (low + high) / 2.0
            if len(meters) > 2:
                self._forget_replaced(meters)
        return Bill(total, supply, arrears, middle < 0.0, switched)

    def _forget_replaced(self, meters: dict[float, Account]) -> None:
        for meter_id, account in list(meters.items())[:-2]:
            if account.replaced and self.time > account.last.stamp + self.timeout:
                del meters[meter_id]

    def watts(self) -> dict[str, float]:
        """Return what each consumer draws at the ledger's time."""
        metered = {
            name: sum(account.watts(self.time, self.timeout) for account in meters.values())
            for name, meters in self._accounts.items()
        }
        return self._plain | metered

    def covered_until(self, name: str) -> float:
        """Return the time at which a consumer times out unless it reports again."""
        return self._latest.get(name, math.inf) + self.timeout

    def restart(self) -> None:
        """Count from the ledger's time on, as if the battery had just started."""
        self.start = self.time
        self.totals.clear()
