"""Telling when a mission that is repeated can go on for ever."""

from __future__ import annotations

import math
from typing import NamedTuple

from sim_power.system.bus import PowerBus

# A lap that changes no more than this can go on for ever.
STEADY_PERCENTAGE, STEADY_KELVIN_PER_SECOND = 1e-12, 1e-6
SETTLED, SAME_DIGITS = 1e-9, 7  # for a charge that must come back to where it was
MOST_TURNS = 300  # from gaining to losing or back, in a system whose laps are never alike


class Start(NamedTuple):
    """The state in which a lap begins."""

    charges: tuple[float, ...]
    temperature: float
    fuel: float
    latches: tuple[bool, ...]

    @property
    def key(self) -> tuple[float, ...]:
        return (*(round(charge, SAME_DIGITS) for charge in self.charges), self.fuel, *self.latches)


class Laps:
    """With more charge a lap goes no worse, unless something is switched by the charge."""

    def __init__(self, bus: PowerBus, seconds: float) -> None:
        self._bus, self._seconds = bus, seconds
        self._packs = list(bus.battery.packs.values()) or [bus.battery]
        self._resuming = [p for p in self._packs if p.spec.charge_resume < p.spec.charge_limit]
        self._last = self._now()
        self._seen = {self._last.key}
        self._gain, self._turns = 0.0, 0

    @property
    def is_irregular(self) -> bool:
        return self._turns >= MOST_TURNS

    def _now(self) -> Start:
        switches = self._bus.switches.values()
        moved = (switch.is_low for switch in switches if switch.rule.has_levels)
        fuel = sum(switch.fuel for switch in switches if switch.fuel < math.inf)
        latches = (*moved, *(pack.state.at_limit for pack in self._resuming))
        charges = tuple(pack.percentage for pack in self._packs)
        return Start(charges, self._bus.battery.temperature, fuel, latches)

    def are_enough(self) -> bool:
        """Call it after each lap."""
        last, now = self._last, self._now()
        self._last, is_known = now, now.key != last.key and now.key in self._seen
        gains = [after - before for after, before in zip(now.charges, last.charges, strict=True)]
        warming = abs(now.temperature - last.temperature)  # NaN where there is no temperature
        if now.fuel < last.fuel:
            self._turns = 0
            return False
        holds = min(gains) >= -STEADY_PERCENTAGE
        holds &= not warming > STEADY_KELVIN_PER_SECOND * self._seconds
        if not now.latches:
            return holds
        self._seen.add(now.key)
        gain = math.fsum(gains)
        if abs(gain) > SETTLED:
            self._turns, self._gain = self._turns + (gain * self._gain < 0.0), gain
        is_settled = holds and max(gains) <= SETTLED and now.latches == last.latches
        return is_settled or is_known or self.is_irregular
