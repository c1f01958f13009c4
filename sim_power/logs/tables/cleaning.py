"""Leaving out what a table holds besides one battery's log: other rows, and unusable columns."""

from __future__ import annotations

import re

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice
from sim_power.logs import checks
from sim_power.logs.checks import held as held
from sim_power.logs.options import not_used
from sim_power.logs.profile import MEASURED, MOTION, SPEEDS, Floats
from sim_power.logs.tables.choice import both
from sim_power.logs.tables.headings import OWN
from sim_power.logs.tables.loads import close_gaps, needs_proof
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.logs.tables.vocabulary import (
    CHARGING,
    CURRENT,
    INSTANCE,
    LOAD,
    LOADS,
    POWER,
    VOLTAGE,
)

_NUMBERED = re.compile(r'\D*(\d{1,9})(?:[.,]0*)?\D*', re.A)
SWITCHES = ('docked', 'flying')
CARRIED = (*MEASURED, *MOTION, *SWITCHES)  # into the profile as they are
UNKNOWN_CURRENT = -1.0  # in PX4's and MAVLink's messages
MAVROS_UNKNOWN = (1.0, 0.01)  # what MAVROS makes of that
SAME_VOLTAGE, SAME_TEMPERATURE = 0.02, 5.0  # a share, and kelvin
FEW_ROWS = 20


def keep_one_battery(rows: Rows, instance: int | None) -> None:
    series = rows.one(INSTANCE)
    if not series or not series.names:
        if instance is not None:
            rows.warn(not_used(rows.source, 'instance', 'no column numbers the batteries'))
        return
    numbers, listed = _numbered(series.names)
    if instance is not None:
        if instance not in numbers:
            raise InputError(
                f'{rows.source}: has no battery {instance}; its batteries are {listed}'
            )
        rows.keep(series.values == numbers.index(instance))
    # Batteries take turns in a log. A number that never comes back counts rows or steps.
    elif np.count_nonzero(np.diff(series.values[~np.isnan(series.values)])) > 2 * len(numbers):
        raise InputError(
            f'{rows.source}: {series.heading} shows several batteries ({listed}); choose one with '
            f'{caller.option("instance")}, or if it means something else, give '
            + caller.column('instance', '')
        )


def _numbered(names: list[str]) -> tuple[list[int], str]:
    """Return the number in each name, as in MAVROS's id0, or else count them from 0."""
    numbers = [int(found[1]) for name in names if (found := _NUMBERED.fullmatch(name))]
    if len(set(numbers)) == len(names):
        return numbers, ', '.join(map(str, sorted(numbers)))
    listed = (f'{number} is {quoted(name)}' for number, name in enumerate(names))
    return list(range(len(names))), ', '.join(listed)


def close_gaps_in_current(rows: Rows) -> None:
    """Hold a logger's current over the rows that lack it, and drop those before the first."""
    current, voltage = rows.one(CURRENT), rows.one(VOLTAGE)
    if not current:
        return
    if _is_from_an_autopilot(rows, current):
        current.values = np.where(current.values == UNKNOWN_CURRENT, np.nan, current.values)
    if 'mavros' in current.column.battery and np.isin(current.values, MAVROS_UNKNOWN).all():
        current.values = np.full(len(rows), np.nan)
    gaps = np.isnan(current.values)
    is_logged = voltage is not None or bool(current.column.battery)
    if gaps.all() or not gaps.any() or not is_logged:
        return
    if current.column.rank == OWN and not _is_from_an_autopilot(rows, current):
        return  # in a profile that someone typed, a gap may mean zero
    text = f'{current.heading} has no value in {gaps.sum():,} rows, where the last one holds'
    rows.warn(Notice('rows_without_current', rows.source, text))
    rows.keep(~gaps if not voltage else ~gaps | ~np.isnan(voltage.values))
    # Where it lacks for long, the rows go too, and the rule for gaps in time decides.
    is_lost = checks.long_stretches(np.isnan(current.values))
    current.values = held(current.values, from_start=True)
    rows.keep(~is_lost)


def _is_from_an_autopilot(rows: Rows, current: Series) -> bool:
    is_px4 = any(s.column.heading.lower().endswith('discharged_mah') for s in rows.series)
    others_are_positive = not (current.values[current.values != UNKNOWN_CURRENT] < 0).any()
    has_stamps = any(s.column.heading.lower() in ('timestamp', '__time') for s in rows.series)
    return current.column.unit == 'ca' or (is_px4 and has_stamps and others_are_positive)


def is_plan(rows: Rows) -> bool:
    """Tell a table that someone wrote from one that a logger did."""
    voltage, current = rows.one(VOLTAGE), rows.one(CURRENT)
    if voltage and (len(rows) > FEW_ROWS or len(set(voltage.values[voltage.values > 0])) > 1):
        return False
    power = rows.one(POWER)
    if power and rows.of(*SPEEDS) and len(np.unique(power.values[:1000])) > FEW_ROWS:
        return False
    is_sensed = (current and current.column.rank != OWN) or rows.one('temperature_c')
    return not (is_sensed and len(rows) >= LOGGED_ROWS)


def drop_dead_loads(rows: Rows, is_written: bool, needs_load: bool) -> bool:
    """Leave out the loads that no sensor feeds, and tell whether that leaves none."""
    current, voltage = rows.one(CURRENT), rows.one(VOLTAGE)
    loads = rows.of(*LOADS, CHARGING)
    is_ours = not current and all(series.column.rank == OWN for series in loads)
    is_sensed = not is_written or (len(rows) > FEW_ROWS and not is_ours)
    is_sensed |= bool(current and current.column.rank > OWN)
    dead = [series for series in loads if not np.nan_to_num(series.values).any()]
    is_empty = voltage and all(np.isnan(series.values).all() for series in dead)
    if not dead or not (is_sensed or is_empty or not needs_load):
        return False
    if len(dead) == len(loads):
        rows.series = [series for series in rows.series if series not in dead]
    elif current in dead and not rows.one(CHARGING):
        rows.warn_left_out(current, 'is 0 throughout, so it is taken as not measured')
        rows.series.remove(current)
    return len(dead) == len(loads)


def drop_unusable(rows: Rows, direction: str, runs_motion: bool) -> None:
    """Leave out the columns that hold nothing to go by, and check the rest for gaps."""
    for series in [s for s in rows.series if s.column.quantity in (*LOADS, CHARGING, *CARRIED)]:
        quantity = series.column.quantity
        if quantity == VOLTAGE:
            series.values = _measured_volts(rows, series)
        is_idle = quantity in (*MOTION, 'flying') and not runs_motion
        # A sensor that is not there reports one code throughout.
        cells = set(rows.sampled(series.column.position)) if series.fault else ()
        is_idle |= quantity in MEASURED and len(cells) == 1 and bool(rows.one(VOLTAGE))
        if series.fault and not is_idle:
            fix = f'to leave the column out, give {caller.column(quantity, "")}'
            raise InputError(f'{series.fault}; {fix}')
        if series.fault or (is_idle and quantity == 'flying' and np.isnan(series.values).any()):
            pass
        elif np.isnan(series.values).all():
            if quantity not in MEASURED:
                rows.warn_left_out(series, 'is empty, so it is left out')
        elif _is_unplugged(rows, series):
            rows.warn_left_out(series, 'is 0 throughout, so it is taken as not measured')
        else:
            continue
        rows.series.remove(series)
    for series in rows.of(*LOADS, *SWITCHES):
        if series.column.quantity not in (POWER, LOAD) or not needs_proof(rows, series):
            close_gaps(rows, series, direction)
    for quantity in MEASURED:
        _keep_one_sensor(rows, rows.of(quantity))


def _keep_one_sensor(rows: Rows, sensors: list[Series]) -> None:
    for other in sensors[1:]:
        usual, its = (np.nanmean(series.in_our_unit()) for series in (sensors[0], other))
        slack = SAME_VOLTAGE * usual if other.column.quantity == VOLTAGE else SAME_TEMPERATURE
        if abs(its - usual) > slack:
            raise InputError(f'{rows.place}: {both([sensors[0].column, other.column])}')
        rows.series.remove(other)


def _measured_volts(rows: Rows, series: Series) -> Floats:
    """A monitor that has not read the pack reports 0 V."""
    is_measured = series.values > 0
    if not is_measured.any() and (series.values <= 0).any():
        rows.warn_left_out(series, 'is never above 0, so it is left out')
    elif negative := int((series.values < 0).sum()):
        text = f'{series.heading} is negative in {negative:,} rows, which count as not measured'
        rows.warn(Notice('negative_voltage', rows.source, text))
    return np.where(is_measured, series.values, np.nan)


def _is_unplugged(rows: Rows, series: Series) -> bool:
    """Tell a logger's temperature that no sensor feeds."""
    is_temperature = series.column.quantity in ('temperature_c', 'ambient_c')
    is_logged = rows.one(VOLTAGE) is not None and series.column.rank >= 0
    return is_temperature and is_logged and not np.nan_to_num(series.values).any()
