"""What a bank does under either policy: its joint state, its cut-off and its totals."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from sim_power.battery import cutoffs
from sim_power.battery.events import carry_until
from sim_power.battery.model import Battery, BatterySpec, Peaks
from sim_power.battery.state import State

Pack = Battery[Any, Any]


class Member(NamedTuple):
    name: str
    model: Any  # the type of its Battery
    spec: BatterySpec


class Load(NamedTuple):
    watts: float
    amps: float
    supply: float


@dataclass(frozen=True, kw_only=True)
class BankSpec(BatterySpec):
    members: tuple[Member, ...]


@dataclass(slots=True)
class BankState(State):
    packs: tuple[State, ...] = field(default=(), repr=False)  # only in a snapshot
    charged: frozenset[str] = frozenset()  # the packs whose taper has ended on this docking
    load: Load = Load(0.0, 0.0, 0.0)
    steady_for: float = 0.0  # seconds since that load began, or the packs changed their roles
    trips: int = 0  # of its packs within a stride, which may be over again by its end
    # By pack, the voltage and the current at which it last left the load to the next.
    handovers: dict[str, tuple[float, float]] = field(default_factory=dict)
    tripped: tuple[float, float] = (0.0, 0.0)  # voltage and current at the last cut-off


P = TypeVar('P', bound=Pack)


class Bank(Battery[BankSpec, BankState], Generic[P]):
    """A policy says how the packs share a load. Each pack keeps its own limits and cut-off."""

    packs: dict[str, P]

    def __init__(self, spec: BankSpec) -> None:
        self.spec = spec
        self.packs = {m.name: m.model(_own_spec(m, spec)) for m in spec.members}
        self.state = BankState(0.0, math.nan, spec.ambient_temperature)
        self._seat()
        self._weights = list(map(self._weight, self._present))
        self.advance(0.0, 0.0)

    @abstractmethod
    def _share(self, dt: float, load: Load) -> float:
        """Have the packs carry a load for `dt`, and return the joules that it took in all.

        It leaves the bus's voltage and current in `state`.
        """

    @abstractmethod
    def _roles(self, load: Load) -> Hashable:
        """Return what must stay the same throughout a call of `_share`."""

    @abstractmethod
    def _stride(self, load: Load) -> float:
        """Return the longest `dt` for `_share`."""

    @abstractmethod
    def _portions(self) -> list[tuple[P, float]]:
        """Return each pack's share of a load, in the order in which they take what is left."""

    @abstractmethod
    def _lasts(self, watts: float, peaks: Peaks) -> float:
        """Return the seconds for which the packs that are on can give so many watts."""

    def advance(self, dt: float, watts: float, amps: float = 0.0, supply: float = 0.0) -> float:
        load, left, powered = Load(watts, amps, supply), dt, self.cutoff is None
        if load != self.state.load:
            self.state.load, self.state.steady_for = load, 0.0
        self._operate(load)
        while left > 0.0 and not (powered and self.cutoff):
            powered = self.cutoff is None
            left -= self._carry_until_change(min(left, self._stride(load)), load)
        return dt - left

    def _carry_until_change(self, dt: float, load: Load) -> float:
        def roles() -> Hashable:
            cut_off = tuple(pack.cutoff for pack in self._present)
            return self.cutoff, self.state.trips, cut_off, self._roles(load)

        before = roles()
        passed = carry_until(self, dt, partial(self._carry, load), lambda: roles() != before)
        self.state.steady_for = self.state.steady_for + passed if passed == dt else 0.0
        return passed

    def _carry(self, load: Load, dt: float) -> float:
        totals, connected, volts = self.energy_totals, self._left_on(load), self.voltage
        was_pack, was_floor = self._pack_totals()
        passed = self._connect(dt, connected)
        dropped = (load.watts - connected.watts + (load.amps - connected.amps) * volts) * dt
        pack, floor = self._pack_totals()
        totals.demand += passed + dropped
        totals.pack += pack - was_pack
        totals.floor += floor - was_floor
        rest = passed - (pack - was_pack)
        if self.docked or self.cutoff or self.current >= 0.0:
            self._book_rest(dt, dropped, rest)
        else:  # what is left is the error of the step
            totals.pack += rest
            totals.unserved += dropped
        self._operate(load)
        return dt

    def _load_pack(self, pack: P, dt: float, watts: float, amps: float) -> None:
        self.state.trips += pack.advance(dt, watts, amps) < dt

    def _pack_totals(self) -> tuple[float, float]:
        totals = [pack.energy_totals for pack in self._present]
        return sum(each.pack for each in totals), sum(each.floor for each in totals)

    def _left_on(self, load: Load) -> Load:
        return Load(*self._connected(*load), load.supply)

    def _operate(self, load: Load) -> None:
        """Bring the state up to date. A cut-off ends only once the packs can carry the load."""
        was_pack, _ = self._pack_totals()
        drains = self._drains(load.watts + load.amps * self.voltage)
        for pack in self._present:
            pack.state.bank_drains = drains
        if self.cutoff and self._able():
            before = self.snapshot()
            self.state.cutoff = None
            self._share(0.0, load)
            if not self._able():
                self.restore(before)
        if not self.cutoff:
            self._connect(0.0, load)
        if self.cutoff:
            self._share(0.0, self._left_on(load))
        skipped = was_pack - self._pack_totals()[0]  # by the end of a taper
        if skipped:
            self.energy_totals.pack -= skipped
            self._book_charger(skipped)
        self._sum_up()

    def _connect(self, dt: float, load: Load) -> float:
        """Share a load, and cut off if that was too much for the last pack."""
        last = self._able() or self._present
        joules = self._share(dt, load)
        if not (self.cutoff or self._able()):
            self.state.cutoff = last[-1].cutoff if last else cutoffs.ABSENT
            self.state.tripped = self._tripped(last[-1]) if last else (0.0, 0.0)
        return joules

    def _tripped(self, last: P) -> tuple[float, float]:
        return self.voltage, self.current

    @property
    def handovers(self) -> Mapping[str, tuple[float, float]]:
        return self.state.handovers

    def as_it_tripped(self) -> tuple[float, float]:
        return self.state.tripped

    def _able(self) -> list[P]:
        return [pack for pack in self._present if not pack.cutoff]

    def _seat(self) -> None:
        self._present = [pack for pack in self.packs.values() if pack.spec.present]
        self._absent = [pack for pack in self.packs.values() if not pack.spec.present]
        for pack in self._absent:
            pack.docked = pack.state.shares_dock = False

    def _weight(self, pack: P) -> float:
        """Return how much a pack's percentage counts in the bank's."""
        return float(pack.spec.capacity)

    def _withholds(self, pack: P, watts: float) -> bool:
        return pack.cutoff in cutoffs.TRIPS

    def usable_percentage(self, watts: float) -> float:
        shares = [0.0 if self._withholds(p, watts) else p.percentage for p in self._present]
        return self._mean(shares)

    def _rest_absent(self, dt: float) -> None:
        for pack in self._absent:
            pack.step(dt, 0.0)

    def _sum_up(self) -> None:
        state, packs = self.state, self._present
        state.percentage = self._mean(pack.percentage for pack in packs)
        known = [pack.temperature for pack in packs if not math.isnan(pack.temperature)]
        state.temperature = max(known, default=math.nan)
        if state.cutoff and (state.cutoff == cutoffs.ABSENT or not packs):
            reasons = [pack.cutoff for pack in packs if pack.cutoff]
            state.cutoff = reasons[-1] if reasons else cutoffs.ABSENT

    def _mean(self, shares: Iterable[float]) -> float:
        """Weigh a share of each pack that is present by its size."""
        weights = self._weights
        total = sum(share * weight for share, weight in zip(shares, weights, strict=True))
        return total / sum(weights) if weights else 0.0

    def copy(self) -> Bank[P]:
        twin = super().copy()
        twin.packs = {name: pack.copy() for name, pack in self.packs.items()}
        twin._seat()
        return twin

    def snapshot(self) -> BankState:
        state = self.state.copy()
        state.packs = tuple(pack.snapshot() for pack in self.packs.values())
        return state

    def restore(self, state: BankState) -> None:
        for pack, own in zip(self.packs.values(), state.packs, strict=True):
            pack.restore(own)
        self.state, state.packs = state, ()

    def configure(self, spec: BankSpec) -> None:
        self.spec = spec
        for member in spec.members:
            pack, own = self.packs[member.name], _own_spec(member, spec)
            if repr(own) != repr(pack.spec):  # as NaN equals nothing
                pack.configure(own)
                self.state.charged -= {member.name}
        self.state.steady_for = 0.0
        self._seat()
        self._weights = list(map(self._weight, self._present))
        self._sum_up()

    def set_percentage(self, percentage: float) -> None:
        self.set_pack_percentage('', percentage)

    def set_pack_percentage(self, name: str, percentage: float) -> None:
        for each in [name] if name else self.packs:
            self.packs[each].set_percentage(percentage)
            self.state.charged -= {each}
        self.state.steady_for = 0.0
        self._sum_up()

    def set_temperature(self, temperature: float) -> None:
        for pack in self.packs.values():
            pack.set_temperature(temperature)
        self._sum_up()

    @property
    def docked(self) -> bool:
        return self.state.docked

    @docked.setter
    def docked(self, docked: bool) -> None:
        state = self.state
        if docked != state.docked:
            state.docked = docked
            state.dock_spare = state.dock_credit = state.steady_for = 0.0

    @property
    def ambient(self) -> float:
        return self.state.ambient

    @ambient.setter
    def ambient(self, ambient: float) -> None:
        self.state.ambient = ambient
        for pack in self.packs.values():
            pack.ambient = ambient

    def give(self, joules: float, regenerating: bool) -> float:
        if self.cutoff and not regenerating:
            return 0.0
        portions, (_, was_floor) = self._portions(), self._pack_totals()
        served = sum(pack.give(joules * share, regenerating) for pack, share in portions if share)
        for pack, _ in portions:
            if not math.isclose(served, joules):
                served += pack.give(joules - served, regenerating)
        self.energy_totals.pack += served
        self.energy_totals.floor += self._pack_totals()[1] - was_floor
        self._sum_up()
        return served

    def _withdraw(self, joules: float) -> float:
        return self.give(joules, joules < 0.0)

    def time_remaining(self, watts: float, peaks: Peaks = ()) -> float:
        return self._forecast(watts, peaks, self._lasts)

    @property
    def energy_wh(self) -> float:
        return sum(pack.energy_wh for pack in self._present)

    @property
    def charger_voltage(self) -> float:
        return max(pack.charger_voltage for pack in self.packs.values())

    @property
    def percentage_by_voltage(self) -> float:
        return self._mean(pack.percentage_by_voltage for pack in self._present)

    @property
    def accepts_charge(self) -> bool:
        return any(pack.accepts_charge for pack in self._present)

    @property
    def wants_dock(self) -> bool:
        return any(pack.wants_dock for pack in self._present)


def _own_spec(member: Member, bank: BankSpec) -> BatterySpec:
    return member.spec if bank.allow_charging else replace(member.spec, allow_charging=False)
