"""Packs in order: the first that can carries the load, and the first that can is charged."""

from __future__ import annotations

from collections.abc import Hashable

from sim_power.battery.bank.base import Bank, Load, Pack
from sim_power.battery.model import Peaks

FIRST_STRIDE = 60.0  # s; they then double, as one with an event in it is taken again
TRICKLE = 1e-5  # C; at the end of a taper a smaller current comes and goes
SPILL_STRIDE = 0.002  # of a pack's capacity, over which what spills into it counts as steady


class PriorityBank(Bank[Pack]):
    def _lead(self, load: Load) -> Pack | None:
        """Return the pack that is switched to the bus."""
        watts, present = load.watts + load.amps * self.voltage, self._present
        able = self._able()
        if self.dock_carries(watts):
            chosen = [pack for pack in present if pack.wants_dock]
        elif watts < 0.0:
            chosen = [pack for pack in present if pack.accepts_charge]
        else:
            chosen = [pack for pack in able if pack.percentage > pack.spec.floor]
        return next(iter(chosen or able or reversed(present)), None)

    def _weight(self, pack: Pack) -> float:
        """Its Wh when full, as the packs' voltages may differ."""
        full = pack.copy()
        full.state.percentage = 1.0
        return full.energy_wh

    def _withholds(self, pack: Pack, watts: float) -> bool:
        """A pack that waits for its turn is no reserve if it could not carry the load alone."""
        is_too_weak = pack.current >= 0.0 and pack.max_power_off_dock() < watts
        return is_too_weak or super()._withholds(pack, watts)

    def max_power_off_dock(self) -> float:
        able = self._able()
        chosen = [pack for pack in able if pack.percentage > pack.spec.floor] or able
        return chosen[0].max_power_off_dock() if chosen else 0.0

    def _roles(self, load: Load) -> Hashable:
        charging = (pack.current > TRICKLE * pack.spec.capacity for pack in self._present)
        return self._lead(self._left_on(load)), *charging

    def _stride(self, load: Load) -> float:
        lead = self._lead(self._left_on(load))
        rates = (pack.current * pack.spec.drain for pack in self._present if pack is not lead)
        spills = [SPILL_STRIDE / rate for rate in rates if rate > 0.0]
        return min([FIRST_STRIDE + self.state.steady_for, *spills])

    def _share(self, dt: float, load: Load) -> float:
        lead = self._lead(load)
        self._rest_absent(dt)
        if lead is None:
            self.state.voltage = self.state.current = 0.0
            return load.watts * dt
        demand, turned_away = lead.energy_totals.demand, lead.energy_totals.turned_away
        self._switch_to(lead)
        was_on = not lead.cutoff
        self._load_pack(lead, dt, load.watts, load.amps)
        if dt and was_on and lead.cutoff:
            name = next(name for name, pack in self.packs.items() if pack is lead)
            self.state.handovers = self.state.handovers | {name: lead.as_it_tripped()}
        joules = lead.energy_totals.demand - demand
        if not dt and (self.cutoff or self._able()) and self._lead(load) is not lead:
            return self._share(0.0, load)  # it has tripped, or finished charging
        spare = max(-load.watts - lead.voltage * (load.amps + lead.current), 0.0)
        spare = (lead.energy_totals.turned_away - turned_away) / dt if dt else spare
        for pack in self._present:
            if pack is not lead:
                spare = _spill(pack, dt, spare)
        watts = sum(pack.voltage * pack.current for pack in self._present)
        self.state.voltage, self.state.current = (
            lead.voltage,
            watts / lead.voltage if watts else 0.0,
        )
        return joules

    def _switch_to(self, lead: Pack) -> None:
        """Put the dock on a pack. One that has finished stays on it, or it would start again."""
        for pack in self._present:
            pack.docked = self.docked and (pack is lead or not pack.wants_dock)
            pack.state.shares_dock = self.docked

    def _tripped(self, last: Pack) -> tuple[float, float]:
        return last.as_it_tripped()

    def _portions(self) -> list[tuple[Pack, float]]:
        busiest = max(self._present, key=lambda pack: abs(pack.current), default=None)
        return [(pack, float(pack is busiest)) for pack in self._present]

    def _lasts(self, watts: float, peaks: Peaks) -> float:
        # A pack that is on the dock takes its supply off by itself.
        return sum(
            pack.time_remaining(watts + (self.spec.charger_power if pack.docked else 0.0), peaks)
            for pack in self._able()
        )


def _spill(pack: Pack, dt: float, watts: float) -> float:
    """Offer a pack some watts, and return those that it turns away."""
    offered = watts if watts > 1e-9 and not pack.docked else 0.0
    before = pack.energy_totals.pack
    pack.step(dt, -offered, 0.0, -offered)
    return watts - ((before - pack.energy_totals.pack) / dt if dt else pack.voltage * pack.current)
