"""Packs that share one terminal voltage, and so exchange current until they are level."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence

from sim_power.battery import cutoffs
from sim_power.battery.bank.base import Bank, Load, Pack
from sim_power.battery.bank.node_voltage import Branch, most_power, node_voltage
from sim_power.battery.model import Peaks
from sim_power.battery.modes.open_circuit.model import OpenCircuitBattery

FIRST_STRIDE, STRIDE_GROWTH = 1.0, 0.3  # s, and what each second that a load has lasted adds
MAX_PERCENTAGE_STRIDE = 0.003
FIRST_LEVELLING = 0.1  # of its time constant
NEGLIGIBLE = 1e-6  # of the capacity; a stride that moves less may be as long as it likes
LEAST_RESISTANCE = 1e-9
FORECASTS = 3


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
