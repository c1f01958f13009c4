"""`Snapshot`: a power system at one moment."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from sim_power.battery.model import Battery
from sim_power.system.bus import PowerBus


class PackSnapshot(NamedTuple):
    """One pack of a bank."""

    percentage: float
    voltage_v: float
    current_a: float
    temperature_c: float
    present: bool
    cutoff: str | None


class Snapshot(NamedTuple):
    """The charge is the true one, whatever a gauge shows."""

    time_s: float
    percentage: float  # from 0 to 1
    voltage_v: float
    current_a: float  # negative while discharging
    temperature_c: float  # NaN where none is known
    powered: bool
    docked: bool
    cutoff: str | None  # the reason, while it is not powered
    loads_w: dict[str, float]  # what each asks for; 0 while it is shed
    sources_w: dict[str, float]  # what each gives
    shed: tuple[str, ...]
    packs: dict[str, PackSnapshot]
    max_power_w: float  # the most that all loads together could draw now, within every limit


def snapshot(bus: PowerBus) -> Snapshot:
    battery = bus.battery
    state, loads, sources, most = battery.state, bus.fixed.copy(), {}, battery.max_power
    shed: tuple[str, ...] = ()
    for name, switch in bus.switches.items():
        if switch.rule.is_source:
            sources[name] = 0.0 - switch.watts
            most += 0.0 if state.cutoff else sources[name]
        else:
            loads[name] = switch.watts
            shed += () if switch.is_on else (name,)
    return Snapshot(
        bus.time,
        state.percentage,
        state.voltage,
        state.current,
        one_nan(state.temperature),
        state.cutoff is None,
        state.docked,
        state.cutoff,
        loads,
        sources,
        shed,
        {name: _of_pack(pack) for name, pack in battery.packs.items()} if battery.packs else {},
        most,
    )


def _of_pack(pack: Battery[Any, Any]) -> PackSnapshot:
    celsius = one_nan(pack.temperature)
    return PackSnapshot(
        pack.percentage, pack.voltage, pack.current, celsius, pack.spec.present, pack.cutoff
    )


def one_nan(value: float) -> float:
    """Give every NaN as the same object, so that tuples and dicts that hold one can be equal."""
    return value if value == value else math.nan
