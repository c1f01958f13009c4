"""Leaving out what a table holds besides one battery's log: other rows, and unusable columns."""

from __future__ import annotations

import re

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice
from sim_power.logs.options import not_used
from sim_power.logs.profile import MEASURED, MOTION, SPEEDS, Floats
from sim_power.logs.tables.choice import is_essential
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


def check_turns(rows: Rows) -> None:
    """Notice a voltage that is nearer to that of a few rows before than to the last one."""
    voltage = rows.one(VOLTAGE)
    if not voltage or len(volts := voltage.values[voltage.values > 0]) < LOGGED_ROWS:
        return
    jump, *later = (np.median(np.abs(volts[lag:] - volts[:-lag])) for lag in (1, 2, 3, 4))
    if jump > max(5 * min(later), 0.005 * np.median(volts)):
        text = f'{voltage.heading} goes back and forth, as if several batteries took turns'
        fix = f'if so, give {caller.column("instance", "HEADING")} for the column that names them'
        rows.warn(Notice('batteries_may_alternate', rows.source, text, fix))


def close_gaps_in_current(rows: Rows) -> None:
    """Hold a logger's current over the rows that lack it, and drop those before the first."""
    current, voltage = rows.one(CURRENT), rows.one(VOLTAGE)
    if not current:
        return
    if _is_from_an_autopilot(rows, current):
        current.values = np.where(current.values == UNKNOWN_CURRENT, np.nan, current.values)
    gaps = np.isnan(current.values)
    is_logged = voltage is not None or bool(current.column.battery)
    if gaps.all() and is_logged and len(gaps) > 1:
        rows.warn_left_out(current, 'was never measured')
        rows.series.remove(current)
    if gaps.all() or not gaps.any() or not is_logged:
        return
    if current.column.rank == OWN and not _is_from_an_autopilot(rows, current):
        return  # in a profile that someone typed, a gap may mean zero
    text = f'{current.heading} has no value in {gaps.sum():,} rows, where the last one holds'
    rows.warn(Notice('rows_without_current', rows.source, text))
    current.values = held(current.values)
    measured = ~gaps if not voltage else ~gaps | ~np.isnan(voltage.values)
    rows.keep(measured & ~np.isnan(current.values))


def _is_from_an_autopilot(rows: Rows, current: Series) -> bool:
    is_px4 = any(s.column.heading.lower().endswith('discharged_mah') for s in rows.series)
    others_are_positive = not (current.values[current.values != UNKNOWN_CURRENT] < 0).any()
    has_stamps = any(s.column.heading.lower() in ('timestamp', '__time') for s in rows.series)
    return current.column.unit == 'ca' or (is_px4 and has_stamps and others_are_positive)


def held(values: Floats) -> Floats:
    return values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]


def drop_idle_loads(rows: Rows) -> None:
    """Leave the loads out if none is ever other than 0, as where no sensor measures them."""
    loads = rows.of(*LOADS, CHARGING)
    if not any(np.nan_to_num(series.values).any() for series in loads):
        rows.series = [series for series in rows.series if series not in loads]


def drop_unusable(rows: Rows, direction: str, needs_load: bool) -> None:
    """Leave out the columns that hold nothing to go by, and check the rest for gaps."""
    for series in [s for s in rows.series if s.column.quantity in (*LOADS, CHARGING, *CARRIED)]:
        quantity = series.column.quantity
        if quantity == VOLTAGE:
            series.values = _measured_volts(rows, series)
        if series.fault and quantity in (*MOTION, 'flying') and needs_load and not rows.of(*LOADS):
            raise series.fault
        if series.fault:
            rows.warn(Notice('column_left_out', '', f'{series.fault}; the column is left out'))
        elif np.isnan(series.values).all():
            if quantity not in MEASURED:
                rows.warn_left_out(series, 'is empty, so it is left out')
        elif _is_unplugged(rows, series, needs_load):
            rows.warn_left_out(series, 'is 0 throughout, so it is taken as not measured')
        elif quantity == 'flying' and not is_essential(series.column) and _has_gaps(series):
            rows.warn_left_out(series, 'has gaps, so it is left out')
        else:
            continue
        rows.series.remove(series)
    for series in rows.of(*LOADS, *SWITCHES):
        if series.column.quantity not in (POWER, LOAD) or not needs_proof(rows, series):
            close_gaps(rows, series, direction)
    current = rows.one(CURRENT)
    if current and rows.one(VOLTAGE) and len(rows.of(*LOADS)) == 1 and not current.values.any():
        text = f'{current.heading} is 0 throughout, as it is where no sensor measures it'
        rows.warn(Notice('zero_current', rows.source, text))
    if needs_load and not rows.of(*LOADS, *SPEEDS):
        measured = 'its load is empty; fill in power_w, NAME_w or current_a'
        if rows.one(VOLTAGE):
            measured = 'its load is empty, as no current was measured; log it with a current sensor'
        raise InputError(f'{rows.source}: {measured}')


def _measured_volts(rows: Rows, series: Series) -> Floats:
    """A monitor that has not read the pack reports 0 V."""
    is_measured = series.values > 0
    if not is_measured.any() and (series.values <= 0).any():
        rows.warn_left_out(series, 'is never above 0, so it is left out')
    elif negative := int((series.values < 0).sum()):
        text = f'{series.heading} is negative in {negative:,} rows, which count as not measured'
        rows.warn(Notice('negative_voltage', rows.source, text))
    return np.where(is_measured, series.values, np.nan)


def _has_gaps(series: Series) -> bool:
    return bool(np.isnan(series.values).any())


def _is_unplugged(rows: Rows, series: Series, needs_load: bool) -> bool:
    """Tell a logger's temperature or current that no sensor feeds."""
    if np.nan_to_num(series.values).any():
        return False
    if series.column.quantity == CURRENT:
        return any(np.nan_to_num(s.values).any() for s in rows.of(POWER) if needs_proof(rows, s))
    is_temperature = series.column.quantity in ('temperature_c', 'ambient_c')
    is_logged = rows.one(VOLTAGE) is not None and (rows.one(CURRENT) is not None or not needs_load)
    return is_temperature and is_logged and series.column.rank >= 0
