"""Holding a BatteryState's units, current and stamps to what its own gauge shows."""

from __future__ import annotations

import math

import numpy as np

from sim_power.core.caller import column
from sim_power.core.errors import InputError
from sim_power.logs.bags.clock import SLOWEST, is_too_slow, slow_stamps
from sim_power.logs.checks import gaps
from sim_power.logs.options import Columns
from sim_power.logs.profile import Floats
from sim_power.logs.tables.counters import FEWEST_COUNTS, TOLERANCE

COUNTER = 'discharged_ah'
# What a user may say of a message's fields, as of a table's columns.
FIELDS = {
    'current_a': ('current',),
    'current_ma': ('current',),
    'voltage_v': ('voltage',),
    'voltage_mv': ('voltage',),
    COUNTER: ('charge', ''),
}
MOST_VOLTS, MOST_AMPS, MOST_AH = 1000.0, 1000.0, 1500.0
HIGH_AMPS, LOW_VOLTS = 200.0, 60.0  # a mean that a pack of low voltage seldom gives
LEAST_CHANGE = 0.02  # of a full pack, for a gauge to say anything
PARTS = 5  # of a log, of which one may hold a swap or a jump of the gauge
QUICKEST = (120.0, 300.0)  # s in which no pack is emptied, and in which some are


def in_units(
    source: str, said: Columns, time: Floats, amps: Floats, volts: Floats, share: Floats
) -> None:
    """Convert in place what is said to be in mA or mV, and refuse what only seems to be."""
    amps /= 1000.0 if 'current_ma' in said else 1.0
    volts /= 1000.0 if 'voltage_mv' in said else 1.0
    level = float(np.median(volts[volts > 0.0])) if (volts > 0.0).any() else math.inf
    hours = np.diff(time) * ~gaps(time) / 3600.0
    drawn = np.cumsum(np.nan_to_num(amps[:-1]) * hours)
    mean = float(np.nansum(np.abs(amps[:-1]) * hours) / (hours.sum() or 1.0))
    if (change := _change(share)) >= LEAST_CHANGE:
        is_high = mean > HIGH_AMPS / 10.0 and float(np.ptp(drawn)) > MOST_AH * change
    else:
        is_high = mean > HIGH_AMPS and level < LOW_VOLTS
    for field, unit, value, is_odd in (
        ('voltage', 'V', level, MOST_VOLTS < level < math.inf),
        ('current', 'A', mean, is_high or mean > MOST_AMPS),
    ):
        whole, milli = f'{field}_{unit.lower()}', f'{field}_m{unit.lower()}'
        if is_odd and whole not in said and milli not in said:
            raise InputError(
                f'{source}: a {field} of {value:.0f} {unit} is implausible for this pack; give '
                f'{column(milli, field)} if it is in m{unit}, or {column(whole, field)} if it is '
                'right'
            )


def is_recorder_right(
    source: str, stamps: Floats, recorded: Floats, amps: Floats, share: Floats, charge: Floats
) -> bool:
    """Tell stamps in a wrong unit from those of a simulation, whose gauge keeps to them."""
    stamped, waited = float(np.ptp(stamps)), float(np.ptp(recorded))
    if SLOWEST * waited <= stamped <= waited / SLOWEST:
        return False
    if ratio := _charge_ratio(stamps, amps, charge):
        if _is_near(ratio, 1.0):
            return False
        if _is_near(ratio * stamped, waited):
            return True
    if not is_too_slow(stamps, recorded):
        return False
    change = _change(share) if len(np.unique(share[share > 0.0])) > 2 else 0.0
    if not change or QUICKEST[0] < stamped / change < QUICKEST[1]:
        raise slow_stamps(source, stamped, waited)
    return stamped / change <= QUICKEST[0]


def by_charge(
    source: str, said: Columns, time: Floats, amps: Floats, volts: Floats | None, charge: Floats
) -> Floats:
    """Return the current, or refuse it if `charge` steadily counts another amount."""
    if said.get(COUNTER) == '' or not (ratio := _charge_ratio(time, amps, charge)):
        return amps
    if COUNTER in said:
        return amps * ratio
    # Drivers also give it in mAh, coulombs or Wh.
    units = (1.0, 1000.0, 3600.0, 1.0 if volts is None else float(np.nanmedian(volts)))
    if any(_is_near(ratio, unit) for unit in units):
        return amps
    raise InputError(
        f'{source}: its charge falls {ratio:.3g} times as fast as its current says; give '
        f'{column(COUNTER, "charge")} to scale the current to it, or {column(COUNTER, "")} to go '
        'by the current, as for a simulated battery with a time_scale'
    )


def _is_near(value: float, other: float) -> bool:
    return other / TOLERANCE <= value <= other * TOLERANCE


def _change(share: Floats) -> float:
    """Return the range of a percentage without its noise, as a share of a full pack."""
    if not len(known := share[share > 0.0]):
        return 0.0
    levels = [np.median(part) for part in np.array_split(known, min(len(known), 4 * PARTS))]
    return float(np.ptp(levels)) / (100.0 if max(levels) > 1.5 else 1.0)


def _charge_ratio(time: Floats, amps: Floats, charge: Floats) -> float | None:
    """Return how far `charge` falls for an ampere-hour drawn, if it counts finely and steadily."""
    falls, drawn = -np.diff(charge), -amps[:-1] * np.diff(time) / 3600.0
    is_used = (drawn > 0.0) & (charge[1:] > 0.0) & (charge[:-1] > 0.0) & ~gaps(time)
    falls, drawn = falls[is_used], drawn[is_used]
    if (falls > 0.0).sum() < FEWEST_COUNTS * PARTS / 2:
        return None
    # One that is noisy, or is made from the voltage, often rises under load.
    if (falls < 0.0).sum() > 0.1 * (falls > 0.0).sum():
        return None
    part = ((np.cumsum(drawn) - drawn) * PARTS / drawn.sum()).astype(int).clip(max=PARTS - 1)
    fallen, passed = (np.bincount(part, each, PARTS) for each in (falls, drawn))
    ratios = fallen / np.where(passed > 0.0, passed, math.inf)
    is_usual = np.array([_is_near(ratio, float(np.median(ratios))) for ratio in ratios])
    if is_usual.sum() < PARTS - 1 or not fallen[is_usual].sum() > 0.0:
        return None
    return float(fallen[is_usual].sum() / passed[is_usual].sum())
