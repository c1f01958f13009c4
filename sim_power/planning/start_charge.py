"""The charge that a log starts with, from the first voltage that it shows at rest."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sim_power.battery.settings import make_battery, mode_of, with_every_pack
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.caller import override
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import UNSET
from sim_power.logs.profile import SPEEDS, Floats, Profile, Switches
from sim_power.planning.motion.track import Indices
from sim_power.system.bus import PowerBus

RESTING = 0.2  # times the capacity in an hour; the drop under so small a load is put back
READINGS = 5.0  # s of them are taken, as one may be noise
RECOVERY = 60.0  # s of a rest that follows a load, after which they are taken
OUT_OF_RANGE = 0.03  # of the voltage
METER_ERROR, VAGUE = 0.005, 0.1  # of the voltage, and what that may do to the charge
LEVELS = np.linspace(0.0, 1.0, 401)


def start_percentage(settings: StoreSettings, log: Profile | None, warn: Warn) -> float:
    if log is None or log.voltage_v is None or not (log.voltage_v > 0).any():
        raise InputError(
            f'{log.source if log else "a route"}: has no voltage to start from; add voltage_v, '
            f'or {_give_start()}'
        )
    capacity = make_battery(settings).spec.capacity
    amps = _drawn_amps(log)
    rows = _first_rest(log, _is_still(log) if amps is None else np.abs(amps) <= RESTING * capacity)
    if not len(rows):
        raise InputError(
            f'{log.source}: has no voltage at rest, off a dock and under {RESTING * capacity:.3g} '
            f'A; start logging before the robot moves, or {_give_start()}'
        )
    volts, load, used = float(np.median(log.voltage_v[rows])), 0.0, 0.0
    before = slice(0, rows[len(rows) // 2])
    if amps is not None:
        load = float(np.median(amps[rows]))
        used = float(amps[before] @ log.spans()[before]) / 3600.0 / capacity
    elif not log.has_motion or not _is_still(log)[before].all():
        text = (
            f'has no current, so the pack is taken to rest at {volts:.4g} V, and to have given '
            'nothing before'
        )
        fix = 'if it was under load, it starts too low'
        warn(Notice('start_taken_at_rest', log.source, text, fix))
    celsius = log.filled(log.temperature_c)
    if celsius is not None:
        settings = replace(settings, **mode_of(settings).held_at(float(celsius[rows[0]])))
    return min(max(_level(settings, volts, load, log.source, warn) + used, 0.0), 1.0)


def _give_start() -> str:
    return f'give {override("initial_percentage")}'


def _drawn_amps(log: Profile) -> Floats | None:
    if log.current_a is not None:
        return -log.current_a
    watts, volts = log.watts(), log.filled(log.voltage_v)
    return None if watts is None or volts is None else watts / np.maximum(volts, 1e-3)


def _is_still(log: Profile) -> Switches:
    still = np.ones(len(log.time_s), dtype=bool) if log.flying is None else ~log.flying
    for name in SPEEDS:
        if (speed := getattr(log, name)) is not None:
            still &= ~(np.abs(speed) > 0.1)
    return still


def _first_rest(log: Profile, is_resting: Switches) -> Indices:
    """Return the rows to read: the first of a rest at the start, and else its last."""
    assert log.voltage_v is not None
    if log.docked is not None:
        is_resting = is_resting & ~log.docked
    usable = np.flatnonzero(is_resting & (log.voltage_v > 0))
    rests = np.cumsum(~is_resting)[usable]
    found: list[Indices] = np.split(usable, np.flatnonzero(np.diff(rests)) + 1)
    for rows in found if len(usable) else []:
        time: Floats = log.time_s[rows] - log.time_s[rows[0]]
        if is_resting[: rows[0]].all():
            return rows[time <= READINGS]
        if time[-1] >= READINGS:
            end = float(time[time <= RECOVERY][-1])
            return rows[(end - READINGS <= time) & (time <= end)]
    return usable[:0]


def _level(settings: StoreSettings, volts: float, amps: float, source: str, warn: Warn) -> float:
    """Return the charge at which the pack shows a voltage under a small current."""
    settings = replace(settings, **mode_of(settings).without_limits(), allow_charging=True)
    bus = PowerBus(with_every_pack(settings, {'charge_limit_percentage': UNSET}))
    curve = np.empty(len(LEVELS))
    for index, level in enumerate(LEVELS):
        bus.set_percentage(max(float(level), 1e-9))
        bus.advance(0.0, 0.0, amps)
        curve[index] = bus.battery.voltage
    curve = np.maximum.accumulate(curve)
    if curve[0] == curve[-1]:
        raise InputError(
            f"the pack's voltage is {curve[0]:.4g} V at any charge, so it cannot show the start; "
            f'set mode: open_circuit, or {_give_start()}'
        )
    if not (1.0 - OUT_OF_RANGE) * curve[0] <= volts <= (1.0 + OUT_OF_RANGE) * curve[-1]:
        raise InputError(
            f'{source}: rests at {volts:.4g} V, but the pack goes from {curve[0]:.4g} V empty to '
            f'{curve[-1]:.4g} V full; check its series and preset'
        )
    low, level, high = np.interp(volts * (1.0 + METER_ERROR * np.arange(-1, 2)), curve, LEVELS)
    if high - low > 2.0 * VAGUE:
        text = (
            f'the voltage is flat around {volts:.4g} V, so the start may be anywhere from '
            f'{low:.0%} to {high:.0%}'
        )
        warn(Notice('start_charge_vague', source, text, f'if you know it, {_give_start()}'))
    return float(level)
