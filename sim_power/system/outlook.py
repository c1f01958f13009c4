"""The time to cut-off of a battery whose load will be switched on the way."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from sim_power.battery.model import Battery
from sim_power.system.switchboard import Switch

MOST_STAGES = 400


def switched_time(
    battery: Battery[Any, Any],
    switches: Iterable[Switch],
    watts: float,
    lasts: Callable[[float], float],
) -> float:
    """Go from one move of a switch to the next, with the energy spread evenly over the charge.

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
        marks = [spec.charge_limit, *(s.terms.high if s.is_low else s.terms.low for s in ahead)]
        spans = [(mark - level) / rate for mark in marks if (mark - level) * rate > 0.0]
        spans += [s.fuel / (s.burn * spec.time_scale) for s in ahead if s.burn > 0.0]
        span = min(spans, default=math.inf)
        if rate < 0.0 and (left := lasts(load) + (start - level) / rate) <= span:
            return seconds + max(left, 0.0)
        if span == math.inf:
            return math.inf
        for switch in ahead:
            switch.count(switch.asked * span, spec.time_scale)
        level, seconds = round(level + rate * span, 14), seconds + span
    return seconds


def _change(switch: Switch) -> float:
    """Return by how much a switch raises the load over that with no source and nothing shed."""
    if switch.terms.is_source:
        return switch.watts
    return 0.0 if switch.is_on else -(switch.asked if math.isnan(switch.mean) else switch.mean)
