"""Packs that share one terminal voltage, and so exchange current until they are level."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sim_power.battery import cutoffs
from sim_power.battery.bank.base import Bank, Load, Pack
from sim_power.battery.cell import current_for_power
from sim_power.battery.model import Peaks
from sim_power.battery.modes.open_circuit.model import OpenCircuitBattery

FIRST_STRIDE, STRIDE_GROWTH = 1.0, 0.3  # s, and what each second that a load has lasted adds
MAX_PERCENTAGE_STRIDE = 0.003
FIRST_LEVELLING = 0.1  # of its time constant
NEGLIGIBLE = 1e-6  # of the capacity; a stride that moves less may be as long as it likes
LEAST_RESISTANCE = 1e-9
FORECASTS = 3

ROUNDING = 1e-12  # of the voltage


class ParallelBank(Bank[OpenCircuitBattery]):
    def _roles(self, load: Load) -> Hashable:
        takers = tuple(self._takes(name, pack) for name, pack in self.packs.items())
        return takers, tuple(pack.percentage <= pack.spec.floor for pack in self._present)

    def _takes(self, name: str, pack: Pack) -> bool:
        return pack.accepts_charge and name not in self.state.charged

    def max_power_off_dock(self) -> float:
        branches = self._branches(0.0)
        limits = [
            pack.spec.protection.lowest_voltage(branch.emf, branch.resistance)
            for pack, branch in zip(self._present, branches, strict=True)
            if branch.gives
        ]
        return most_power(branches, max(limits)) if limits else 0.0

    def _stride(self, load: Load) -> float:
        grown = STRIDE_GROWTH * self.state.steady_for
        stride = FIRST_STRIDE + grown
        for pack in self._present:
            if not _is_floored(pack) and (rate := abs(pack.current) * pack.spec.drain):
                elastance = abs(pack.cell.slope) * pack.spec.drain
                # The time constant with which it follows the others.
                levelling = pack.cell.resistance / elastance if elastance else math.inf
                gentle = max(min(levelling, FIRST_LEVELLING * levelling + grown), NEGLIGIBLE / rate)
                stride = min(stride, MAX_PERCENTAGE_STRIDE / rate, gentle)
        return stride

    def _share(self, dt: float, load: Load) -> float:
        self._rest_absent(dt)
        if not self.docked or self.current < 0.0:
            self.state.charged = frozenset()
        if dt:
            return (load.watts + load.amps * self._drive(dt, load)) * dt
        while True:  # a pack that trips leaves its share to the others
            able = self._able()
            self._drive(0.0, load)
            if not self._able():
                return 0.0
            if len(self._able()) >= len(able) and not self._finish_a_charge():
                return 0.0

    def _drive(self, dt: float, load: Load) -> float:
        """Give each pack its mean current for `dt`, and return the mean voltage."""
        branches = self._branches(dt)
        volts = self._voltage(branches, load)
        currents = [0.0 if volts is None else branch.current(volts) for branch in branches]
        for pack, amps in zip(self._present, currents, strict=True):
            pack.state.shares_dock = self.docked
            self._load_pack(pack, dt, 0.0, amps)
        if volts is None:
            for pack in self._able():
                pack.trip(cutoffs.BROWNOUT)
            volts = max((branch.emf for branch in branches), default=0.0)
        net = sum(currents)
        is_exchange = abs(net) <= 1e-6 * max(map(abs, currents), default=0.0)
        self.state.voltage, self.state.current = volts, 0.0 if is_exchange else -net
        return volts

    def _branches(self, dt: float) -> list[Branch]:
        packs = self.packs.items()
        return [self._branch(name, pack, dt) for name, pack in packs if pack.spec.present]

    def _branch(self, name: str, pack: OpenCircuitBattery, dt: float) -> Branch:
        cell = pack.cell
        emf, ohms = cell.emf, cell.resistance
        if dt:
            drain = 0.0 if _is_floored(pack) else pack.spec.drain
            emf, ohms = cell.mean_source(dt, drain, -pack.current)
        return Branch(emf, max(ohms, LEAST_RESISTANCE), not pack.cutoff, self._takes(name, pack))

    def _voltage(self, branches: Sequence[Branch], load: Load) -> float | None:
        """Return the bus's voltage, or None in a brown-out."""
        watts = load.watts - (self.spec.charger_power if self.docked else 0.0)
        free = math.inf if watts == -math.inf else node_voltage(branches, watts, load.amps)
        if free is None or (free < math.inf and watts + load.amps * free >= 0.0):
            return free
        # What charges them is held back, until no pack is past a limit of its own.
        ceiling = math.inf
        for pack, branch in zip(self._present, branches, strict=True):
            if branch.takes:
                charger = pack.spec.charger if self.docked else pack.intake
                limit = branch.emf + charger.max_current * branch.resistance
                ceiling = min(ceiling, limit, charger.voltage - charger.drop)
        measured = 0.0 if self.docked or ceiling == math.inf else min(load.amps, 0.0)
        alone = node_voltage(branches, 0.0, measured)
        if alone is None or ceiling == math.inf:
            return alone
        return max(min(free, ceiling), alone)

    def _finish_a_charge(self) -> bool:
        """End the taper of one pack, if that is due."""
        state = self.state
        for name, pack in self.packs.items() if self.docked else ():
            if self._takes(name, pack):
                pushed = pack.spec.charger.current(pack.cell.emf, pack.cell.resistance)
                if pack.has_tapered(pushed, self.dock_spare):
                    joules = pack.finish_charge()
                    state.charged |= {name}
                    state.dock_spare = max(state.dock_spare - joules, 0.0)
                    return True
        return False

    def _portions(self) -> list[tuple[OpenCircuitBattery, float]]:
        weights = [abs(pack.current) for pack in self._present]
        if not any(weights):
            weights = [pack.spec.capacity for pack in self._present]
        total = sum(weights)
        return [(pack, each / total) for pack, each in zip(self._present, weights, strict=True)]

    def _lasts(self, watts: float, peaks: Peaks) -> float:
        """Look for the shares of the load with which all the packs end together."""
        packs = self._able()
        joules = [3600.0 * pack.energy_wh for pack in packs]
        for _ in range(FORECASTS):
            if not 0.0 < (total := sum(joules)) < math.inf:
                break
            shares = [each / total for each in joules]
            joules = [
                share * watts * _seconds(pack, share, watts, peaks) if share else 0.0
                for pack, share in zip(packs, shares, strict=True)
            ]
        return sum(joules) / watts


def _is_floored(pack: Pack) -> bool:
    return pack.current < 0.0 and pack.percentage <= pack.spec.floor


def _seconds(pack: Pack, share: float, watts: float, peaks: Peaks) -> float:
    return pack.time_remaining(share * watts, [(share * peak, lasts) for peak, lasts in peaks])


class Branch(NamedTuple):
    """A source behind a resistance, and switches that each let current through in one direction."""

    emf: float
    resistance: float
    gives: bool
    takes: bool

    def current(self, volts: float) -> float:
        """Return the amps out of it at a terminal voltage."""
        drop = self.emf - volts
        conducts = self.gives if drop > 0.0 else self.takes
        return drop / self.resistance if conducts and abs(drop) > ROUNDING * self.emf else 0.0


def _spans(branches: Sequence[Branch]) -> Iterator[tuple[float, float, tuple[float, float] | None]]:
    """Yield each span of voltages in which the same branches conduct, from the top down.

    With its ends come the emf and the resistance of those branches as one, if there are any.
    """
    corners = sorted({b.emf for b in branches if b.gives != b.takes}, reverse=True)
    for high, low in pairwise([math.inf, *corners, 0.0]):
        if active := [b for b in branches if (b.gives if b.emf >= high else b.takes)]:
            resistance = 1.0 / sum(1.0 / b.resistance for b in active)
            yield high, low, (resistance * sum(b.emf / b.resistance for b in active), resistance)
        else:
            yield high, low, None


def node_voltage(branches: Sequence[Branch], watts: float, amps: float) -> float | None:
    """Return the highest voltage at which they give a load between them.

    It is infinite if none takes what is pushed, and None if they are too weak.
    """
    for high, low, source in _spans(branches):
        if source is None:
            if watts + amps * low < 0.0:
                return high
        elif (current := current_for_power(*source, watts, amps)) is not None:
            volts = source[0] - current * source[1]
            if low * (1.0 - ROUNDING) <= volts <= high * (1.0 + ROUNDING):
                return volts
    return None


def most_power(branches: Sequence[Branch], lowest: float) -> float:
    """Return the most watts that they give at any voltage over `lowest`."""
    most = 0.0
    for high, low, source in _spans(branches):
        if source and high >= lowest:
            emf, resistance = source
            volts = min(max(emf / 2.0, low, lowest), high)
            most = max(most, volts * (emf - volts) / resistance)
    return most
