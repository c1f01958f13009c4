"""A consumer that is shed, or a source that is started, when the charge reaches a level."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from sim_power.battery.model import Battery
from sim_power.devices.switch_rule import SwitchRule

DWELL = 0.1  # seconds between two moves of a switch, however fast the charge moves
MEMORY = 60.0  # seconds, of a consumer's mean demand
ROUNDING = 1e-12
MOST_STAGES = 400  # of a forecast


@dataclass
class Switch:
    """It goes by the true charge, whatever the gauge shows. Fuel follows the `time_scale`."""

    rule: SwitchRule
    fuel: float  # joules
    asked: float = 0.0  # watts that it would draw, negative for a source
    is_low: bool = False  # the charge reached the lower level, and not the upper one since
    mean: float = math.nan  # of what it asked for
    hold: float = 0.0  # seconds until it may move again

    @property
    def is_on(self) -> bool:
        if self.rule.is_source:
            return self.fuel > 0.0 and (self.is_low or not self.rule.has_levels)
        return not self.is_low

    @property
    def watts(self) -> float:
        return self.asked if self.is_on else 0.0

    @property
    def burn(self) -> float:
        """The watts of fuel that it uses."""
        return -self.watts / self.rule.efficiency if self.fuel < math.inf else 0.0

    def is_due(self, percentage: float) -> bool:
        if self.is_low:
            return percentage >= self.rule.high - ROUNDING
        return percentage <= self.rule.low + ROUNDING

    def change_rule(self, rule: SwitchRule) -> None:
        old, self.rule = self.rule, rule
        if (old.fuel, old.refills) != (rule.fuel, rule.refills):
            self.fuel = rule.fuel
        if old.low != rule.low:
            self.is_low = False

    def serve(self, joules: float, time_scale: float) -> float:
        """Return how much it draws of the energy that it asked for, and burn the fuel for that."""
        if not self.is_on:
            return 0.0
        if self.fuel < math.inf and time_scale:
            per_joule = time_scale / self.rule.efficiency
            is_last = -joules * per_joule >= self.fuel * (1.0 - ROUNDING)
            joules = -self.fuel / per_joule if is_last else joules
            self.fuel = 0.0 if is_last else self.fuel + joules * per_joule
        return joules

    def age(self, dt: float) -> None:
        self.hold = self.hold - dt if self.hold > dt + ROUNDING else 0.0
        mean = self.asked if math.isnan(self.mean) else self.mean
        self.mean = self.asked + (mean - self.asked) * math.exp(-dt / MEMORY)


def switched_time(
    battery: Battery[Any, Any],
    switches: Iterable[Switch],
    watts: float,
    lasts: Callable[[float], float],
) -> float:
    """Forecast from one move of a switch to the next, with the energy even over the charge.

    `watts` is the mean load with no source and nothing shed, and each source goes on as it is now.
    `lasts` gives the seconds from now under a steady load.
    """
    spec, start = battery.spec, battery.percentage
    if battery.cutoff or not (spec.time_scale and battery.energy_wh > 0.0):
        return lasts(watts)
    per_joule = spec.time_scale * start / (3600.0 * battery.energy_wh)
    dock = spec.charger_power if battery.docked else 0.0
    ahead, lasts = [replace(switch) for switch in switches], functools.cache(lasts)
    level, seconds, seen = start, 0.0, set()
    for _ in range(MOST_STAGES):
        for switch in ahead:
            switch.is_low ^= switch.is_due(level)
        stage = (round(level, 9), *((switch.is_low, switch.fuel) for switch in ahead))
        load = watts + sum(map(_change, ahead))
        if stage in seen or dock == math.inf:
            return math.inf
        seen.add(stage)
        rate = (dock - load) * per_joule
        if rate > 0.0 and (level >= spec.charge_limit or not spec.allow_charging):
            rate = 0.0
        marks = [spec.charge_limit, *(s.rule.high if s.is_low else s.rule.low for s in ahead)]
        spans = [(mark - level) / rate for mark in marks if (mark - level) * rate > 0.0]
        spans += [s.fuel / (s.burn * spec.time_scale) for s in ahead if s.burn > 0.0]
        span = min(spans, default=math.inf)
        if rate < 0.0 and (left := lasts(load) + (start - level) / rate) <= span:
            return seconds + max(left, 0.0)
        if span == math.inf:
            return math.inf
        for switch in ahead:
            switch.serve(switch.asked * span, spec.time_scale)
        level, seconds = round(level + rate * span, 14), seconds + span
    return seconds


def _change(switch: Switch) -> float:
    """Return by how much a switch raises the load over that with no source and nothing shed."""
    if switch.rule.is_source:
        return switch.watts
    return 0.0 if switch.is_on else -(switch.asked if math.isnan(switch.mean) else switch.mean)
