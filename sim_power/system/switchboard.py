"""Shedding consumers, and starting and stopping sources, at the moment that the charge asks."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sim_power.battery.events import carry_until
from sim_power.battery.model import Battery
from sim_power.devices.switch_rule import SwitchRule

DWELL = 0.1  # seconds between two moves of a switch, however fast the charge moves
MEMORY = 60.0  # seconds, of a consumer's mean demand
LAST_DROP = 1e-9  # seconds that any fuel lasts at least, so that time always passes
ROUNDING = 1e-12


@dataclass
class Switch:
    terms: SwitchRule
    fuel: float  # joules
    is_low: bool = False  # the charge reached the lower level, and not the upper one since
    asked: float = 0.0  # watts that it would draw, negative for a source
    mean: float = math.nan  # of those
    joules: float = 0.0  # that it has drawn
    missed: float = 0.0  # joules that it asked for while it was off
    off_for: float = 0.0  # seconds in all
    hold: float = 0.0  # seconds until it may move again

    @property
    def is_on(self) -> bool:
        if self.terms.is_source:
            return self.fuel > 0.0 and (self.is_low or not self.terms.has_levels)
        return not self.is_low

    @property
    def watts(self) -> float:
        return self.asked if self.is_on else 0.0

    @property
    def burn(self) -> float:
        """The watts of fuel that it uses."""
        return -self.watts / self.terms.efficiency if self.fuel < math.inf else 0.0

    def is_due(self, percentage: float) -> bool:
        if self.is_low:
            return percentage >= self.terms.high - ROUNDING
        return percentage <= self.terms.low + ROUNDING

    def count(self, joules: float, time_scale: float) -> float:
        """Take note of what it asked for, and return what it drew."""
        if not self.is_on:
            self.missed += joules
            return 0.0
        if self.fuel < math.inf and time_scale:
            per_joule = time_scale / self.terms.efficiency
            is_last = -joules * per_joule >= self.fuel * (1.0 - ROUNDING)
            joules = -self.fuel / per_joule if is_last else joules
            self.fuel = 0.0 if is_last else self.fuel + joules * per_joule
        self.joules += joules
        return joules


class Switchboard:
    """It goes by the true charge, whatever the gauge shows. Fuel follows the `time_scale`."""

    def __init__(self) -> None:
        self.switches: dict[str, Switch] = {}
        self.on_move: Callable[[str, Switch], None] | None = None

    def connect(self, name: str, terms: SwitchRule) -> None:
        """Add a consumer or a source, or change its terms."""
        switch = self.switches.setdefault(name, Switch(terms, terms.fuel))
        old, switch.terms = switch.terms, terms
        if (old.fuel, old.refills) != (terms.fuel, terms.refills):
            switch.fuel = terms.fuel
        if old.low != terms.low:
            switch.is_low = False

    def restart(self) -> None:
        self.switches = {name: Switch(s.terms, s.terms.fuel) for name, s in self.switches.items()}

    def ask(self, watts: Mapping[str, float]) -> None:
        for name, switch in self.switches.items():
            switch.asked = watts.get(name, 0.0)

    def load(self, watts: float, supply: float) -> tuple[float, float]:
        """Add what is switched on to a load, and to the part of it that is negative."""
        for switch in self.switches.values():
            drawn = switch.watts
            watts, supply = watts + drawn, supply + min(drawn, 0.0)
        return watts, supply

    def follow(self, battery: Battery[Any, Any]) -> None:
        if not battery.spec.present:  # there is no charge to go by
            return
        for name, switch in self.switches.items():
            if not switch.hold and switch.is_due(battery.percentage):
                switch.is_low, switch.hold = not switch.is_low, DWELL
                self._tell(name, switch)

    def advance(
        self,
        battery: Battery[Any, Any],
        dt: float,
        watts: float,
        amps: float = 0.0,
        supply: float = 0.0,
    ) -> float:
        """Like the battery's own, with the switched loads added. It also stops at a switch."""
        self.follow(battery)
        watts, supply = self.load(watts, supply)
        scale, watched = battery.spec.time_scale, []
        for switch in self.switches.values():
            if (burn := switch.burn * scale) > 0.0:
                dt = min(dt, max(switch.fuel / burn, LAST_DROP))
            if switch.hold:
                dt = min(dt, switch.hold)
            elif switch.terms.has_levels and battery.spec.present:
                watched.append(switch)

        def carry(span: float) -> float:
            return battery.advance(span, watts, amps, supply)

        def is_due() -> bool:
            return any(switch.is_due(battery.percentage) for switch in watched)

        passed = carry_until(battery, dt, carry, is_due) if dt and watched else carry(dt)
        for name, switch in self.switches.items() if passed else ():
            was_on = switch.is_on
            _age(switch, passed)
            switch.count(switch.asked * passed, scale)
            if was_on and not switch.is_on:
                self._tell(name, switch)
        return passed

    def _tell(self, name: str, switch: Switch) -> None:
        if self.on_move:
            self.on_move(name, switch)


def _age(switch: Switch, dt: float) -> None:
    switch.hold = switch.hold - dt if switch.hold > dt + ROUNDING else 0.0
    switch.off_for += 0.0 if switch.is_on else dt
    kept = math.exp(-dt / MEMORY)
    mean = switch.asked if math.isnan(switch.mean) else switch.mean
    switch.mean = switch.asked + (mean - switch.asked) * kept
