"""Which of a table's currents and powers are its load, and which way they flow."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.logs.profile import Floats
from sim_power.logs.tables.choice import name_of
from sim_power.logs.tables.headings import CHOSEN, OWN, listed, words_of
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.signs import settle_sign
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.logs.tables.vocabulary import CHARGING, CURRENT, LOAD, NO_PART, POWER, VOLTAGE
from sim_power.logs.voltage_signs import sign_by_voltage

SAME_POWER = 0.05  # of the energy that passes
STEADY_VOLTAGE = 0.25
MOST_AMPS = 1e5
MOST_PARTS = 20  # of which one is looked for as the sum of others
OVERLAP = 0.02  # of a charging current, which may pass in rows that also discharge
_LOAD = re.compile(r'\b(load|consum\w+|draw|discharge|system|batt\w*|pack)\b')
# Beside other watts, these are the whole load, or the same load at another stage.
_WHOLE = re.compile(
    r'(system|sys|robot|vehicle|aircraft|overall|main|all|sum|net|elec\w*al|elec|dc|bus|supply'
    r'|actual|measured|(\w+ )?(in|input|out|output))( (power|pwr|load|draw|consumption))?'
)
_GIVEN_BACK = re.compile(r'\b(regen|recup|recover|harvest)|^(re)?charg(e|ing)( power)?$')
_BOUND = re.compile(
    r'\b(peak|max(imum)?|min(imum)?|budget|limit|rated|allowed|available|headroom|mechanical)\b'
)
_SIDE = re.compile(r'\b(left|right|front|rear|back|port|starboard|[flr]{1,2})\b|[\d ]')


def close_gaps(rows: Rows, series: Series, direction: str) -> None:
    """Allow a gap only in the row that just marks the end, or the start."""
    values = series.values
    marker, neighbour = (-1, -2) if direction == 'start' else (0, 1)
    gaps = np.isnan(values)
    if gaps.sum() > gaps[marker]:
        raise InputError(
            f'{rows.where(int(gaps.argmax()))}: {series.column.heading} has no value, '
            'which may mean zero or no change; fill in every row'
        )
    values[marker] = values[neighbour] if gaps[marker] else values[marker]


def needs_proof(rows: Rows, series: Series) -> bool:
    """Tell whether a column of watts has to agree with a current before it is believed."""
    return series.column.rank > OWN and rows.one(CURRENT) is not None


def read_loads(
    rows: Rows, time: Floats, voltage: Floats | None, unfed: Sequence[str]
) -> dict[str, Any]:
    """Return a profile's current_a, power_w and loads_w. `voltage` is what may show their sign."""
    current, power, parts = rows.one(CURRENT), rows.one(POWER), rows.of(LOAD)
    amps = None
    if current:
        _refuse_a_glitch(rows, current)
        amps = _with_charging(rows, current, settle_sign(rows, current, time, voltage))
    elif charging := rows.one(CHARGING):
        _leave_out_charging(rows, charging, 'the load is in watts')
    watts = power.in_our_unit() if power else None
    if amps is not None:
        if power and watts is not None and not _agrees(watts, amps, time, voltage):
            watts = _contradicted(rows, power, watts, amps, time, voltage)
        unproven = [part for part in parts if needs_proof(rows, part)]
        total = sum((part.in_our_unit() for part in parts), np.zeros(len(time)))
        if unproven and (voltage is None or not _agrees(total, amps, time, voltage)):
            _yield_to_current(rows, unproven)
            parts = [part for part in parts if part not in unproven]
    elif power:
        watts = 0.0 - settle_sign(rows, power, time, voltage)
    elif parts:
        _check_parts(rows, parts, time, voltage)
    if power and watts is not None and parts:
        _check_total(rows, power, watts, parts, unfed)
    loads = {part.column.name: part.in_our_unit() for part in parts}
    return {'current_a': amps, 'power_w': watts, 'loads_w': loads}


def _check_parts(rows: Rows, parts: list[Series], time: Floats, voltage: Floats | None) -> None:
    """Check named loads that are the whole load, with no current or total beside them."""
    total = sum((part.in_our_unit() for part in parts), np.zeros(len(time)))
    if voltage is not None and sign_by_voltage(time, -total, voltage) < 0:
        raise InputError(
            f"{rows.source}: the power's sign is reversed, as the voltage falls when it says "
            'charging; make it positive while discharging, or for the whole load, give '
            + parts[0].column.flag(f'charge_power_{parts[0].column.unit}')
        )
    # A logger's watts may be a source's, a radio's or a total, where our NAME_w is a load.
    is_logged = any(np.nanmax(each.values) > np.nanmin(each.values) for each in rows.of(VOLTAGE))
    for part in parts:
        if part.column.rank != CHOSEN:
            _refuse_no_load(rows, part, len(parts))
            _refuse_a_subtotal(rows, part, parts)
    for part in (part for part in parts if part.column.rank > OWN):
        words, watts = words_of(part.column.heading), part.in_our_unit()
        is_sum = len(parts) > 2 and watts.any() and np.allclose(2 * watts, total, rtol=0.02)
        if is_logged and not (len(parts) == 1 and _LOAD.search(words)):
            problem = 'no current was measured, and {} may not be what the pack gave'
        elif is_sum or NO_PART.search(words):
            problem = '{} may be no load of its own'
        elif len(parts) > 1 and _overlaps(part, parts):
            problem = '{} may hold the same watts as another column'
        else:
            continue
        name = name_of(part.column)
        raise InputError(
            f'{rows.place}: {problem.format(part.heading)}; if one column is the whole load, give '
            f'{_whole_flag(parts)}, and if this is one to add, {part.column.flag(name)}'
        )


def _refuse_no_load(rows: Rows, part: Series, count: int) -> None:
    """Refuse watts that, even under a heading of our own form, are given back or are a bound."""
    words, name = part.column.name.replace('_', ' '), name_of(part.column)
    if _GIVEN_BACK.search(words) and part.values.min() >= 0 and part.values.any():
        problem = 'is positive, so it would be drawn; make it negative if it charges the pack'
    elif count > 1 and _BOUND.search(words):
        problem = f'may be no load of its own; to leave it out, give {caller.column(name, "")}'
    else:
        return
    raise InputError(
        f'{rows.place}: {part.heading} {problem}, and if it is a load to add, give '
        + part.column.flag(name)
    )


def _refuse_a_subtotal(rows: Rows, part: Series, parts: list[Series]) -> None:
    """Refuse a changing load that is in every row the sum of a few others."""
    watts = part.in_our_unit()
    if not 2 < len(parts) <= MOST_PARTS or len(np.unique(watts[:1000])) < 4:
        return
    others = {each.heading: each.in_our_unit() for each in parts if each is not part}
    totals = {heading: total for heading, each in others.items() if (total := each.sum())}
    whole = watts.sum()
    for terms in (each for count in (2, 3, 4) for each in combinations(totals, count)):
        if math.isclose(sum(map(totals.__getitem__, terms)), whole, rel_tol=0.005) and np.allclose(
            sum(map(others.__getitem__, terms)), watts, atol=0.005 * np.abs(watts).max()
        ):
            name = name_of(part.column)
            raise InputError(
                f'{rows.place}: {part.heading} is the sum of {listed(terms)}; to leave it out, '
                f'give {caller.column(name, "")}, and to add it, {part.column.flag(name)}'
            )


def _overlaps(part: Series, parts: list[Series]) -> bool:
    """Tell a column that names the whole, or that has the very noise of another kind of load."""
    name = part.column.name.replace('_', ' ')
    if _WHOLE.fullmatch(name):
        return True
    if len(np.unique(part.values[:1000])) < LOGGED_ROWS / 2:
        return False
    noise = np.diff(part.values)
    for other in (each for each in parts if each.column.rank > OWN):
        moves = np.diff(other.values)
        is_twin = _SIDE.sub('', other.column.name.replace('_', ' ')) == _SIDE.sub('', name)
        if not is_twin and moves @ noise > 0.999 * np.linalg.norm(moves) * np.linalg.norm(noise):
            return True
    return False


def _whole_flag(parts: list[Series]) -> str:
    """Return the flag for the largest column that may be the whole load, or one to fill in."""
    loads = [part for part in parts if not NO_PART.search(words_of(part.column.heading))]
    wholes = [part for part in loads if _WHOLE.fullmatch(part.column.name.replace('_', ' '))]
    if not wholes:
        return caller.column(f'power_{parts[0].column.unit or "w"}', 'HEADING')
    whole = max(wholes, key=lambda part: part.in_our_unit().sum()).column
    return whole.flag(f'power_{whole.unit or "w"}')


def _check_total(
    rows: Rows, power: Series, watts: Floats, parts: list[Series], unfed: Sequence[str]
) -> None:
    """Refuse named loads that may be in a column of power, or on top of it."""
    total = np.sum([np.nan_to_num(part.in_our_unit()) for part in parts], axis=0)
    is_total = rows.one(VOLTAGE) or rows.one(CURRENT) or power.column.name != 'power'
    is_total = is_total or power.column.rank == CHOSEN
    slack = 0.02 * np.abs(watts).sum()
    if is_total or np.abs(total).sum() <= slack or np.abs(total - watts).sum() <= slack:
        return
    unit, first = name_of(power.column).rpartition('_')[2], parts[0].column
    fed = ''.join(f', or {first.flag(f"{n}_{first.unit}")} if {n} gives it' for n in unfed[:1])
    raise InputError(
        f'{rows.place}: {listed([part.heading for part in parts])} may be part of {power.heading}, '
        f'or on top of it; give {power.column.flag(f"power_{unit}")} if that is the whole load, or '
        f'{power.column.flag(f"rest_{unit}")} to add them{fed}'
    )


def _with_charging(rows: Rows, current: Series, amps: Floats) -> Floats:
    """Add the column that some monitors keep for the current into the pack."""
    if not (charging := rows.one(CHARGING)):
        return amps
    factor = charging.column.factor if charging.column.unit else current.column.factor
    inflow = np.abs(np.nan_to_num(charging.values) * factor)
    # One that is on during a discharge is a setting, or a charger that also feeds the load.
    if (amps <= 0).all() and inflow[amps < 0].sum() <= OVERLAP * inflow.sum():
        text = f'the current is {charging.heading} less {current.heading}'
        rows.warn(Notice('currents_joined', rows.source, text))
        return amps + inflow
    _leave_out_charging(rows, charging, f'it flows at the same time as {current.heading}')
    return amps


def _leave_out_charging(rows: Rows, charging: Series, why: str) -> None:
    if np.ptp(np.nan_to_num(charging.values)):  # one that never changes is a setting
        raise InputError(
            f'{rows.place}: {charging.heading} cannot be counted, as {why}; log the net current of '
            f'the pack in one column, or to leave it out, give {caller.column(CHARGING, "")}'
        )
    rows.warn_left_out(charging, 'never changes, so it is taken for a setting')


def _refuse_a_glitch(rows: Rows, current: Series) -> None:
    amps = np.abs(current.in_our_unit())
    if (usual := np.median(amps)) > MOST_AMPS:
        raise InputError(
            f'{rows.place}: {current.heading} is about {usual:,.0f} A as read; give '
            f'{current.column.flag(name_of(current.column, "ua"))} instead'
        )
    if amps.max() > max(MOST_AMPS, 1000.0 * usual):
        raise InputError(
            f'{rows.where(int(amps.argmax()))}: {current.column.heading} is {amps.max():.3g} A, '
            "which is a sensor's glitch; delete the row"
        )


def _agrees(watts: Floats, amps: Floats, time: Floats, voltage: Floats | None) -> bool:
    """Tell whether watts are the current times the voltage, or times any steady voltage."""
    if np.isnan(watts).any():
        return False
    seconds, tolerance = np.gradient(time), SAME_POWER
    if voltage is not None and (known := voltage > 0).any():
        drawn = -amps * np.interp(time, time[known], voltage[known])
    else:
        volts = -(watts @ amps) / (amps @ amps) if amps.any() else 0.0
        drawn, tolerance = -amps * max(volts, 0.5), STEADY_VOLTAGE
    return bool(np.abs(watts - drawn) @ seconds <= tolerance * (np.abs(drawn) @ seconds))


def _contradicted(
    rows: Rows, power: Series, watts: Floats, amps: Floats, time: Floats, voltage: Floats | None
) -> Floats | None:
    """Return the watts to go by, where they are not what the current says."""
    is_turned = _agrees(-watts, amps, time, voltage)
    if needs_proof(rows, power):
        sizes = np.abs(np.nan_to_num(watts))
        is_more = voltage is not None and sizes.sum() > (1 + SAME_POWER) * np.nansum(
            np.abs(amps) * np.where(voltage > 0, voltage, np.nanmax(voltage))
        )
        if is_more and power.column.unit and np.ptp(sizes) and CURRENT not in rows.named:
            current = rows.of(CURRENT)[0]
            is_turned = bool(amps @ current.values < 0)
            raise InputError(
                f'{rows.place}: {power.heading} is more than {current.heading} times the voltage; '
                f'choose the load with {power.column.flag(name_of(power.column))} or '
                + current.column.flag(name_of(current.column, negated=is_turned))
            )
        _yield_to_current(rows, [power], is_turned)
        return None
    is_shown = voltage is not None and sign_by_voltage(time, -watts, voltage) < 0
    if is_turned and power.column.rank == OWN and (is_shown or watts @ np.gradient(time) < 0):
        text = (
            f"the power's sign is reversed: {power.heading} is read as negative while "
            'discharging, by the current'
        )
        rows.warn(Notice('sign_reversed', rows.source, text))
        return 0.0 - watts
    if (voltage is not None or is_turned) and power.column.rank == OWN:
        text = f'{power.heading} does not match the current'
        flags = power.column.flag(POWER), caller.option('drive', 'current')
        fix = f'choose the load with {" or ".join(flags)}'
        rows.warn(Notice('power_and_current_differ', rows.source, text, fix))
    return watts


def _yield_to_current(rows: Rows, unproven: list[Series], is_turned: bool = False) -> None:
    current, first = rows.of(CURRENT)[0], unproven[0].column
    names = listed([series.heading for series in unproven])
    why = f'{names} is signed like it' if is_turned else f'it does not match {names}'
    flag = first.flag(name_of(first, negated=is_turned))
    fix = f'to go by the watts, give {flag}' if np.nan_to_num(unproven[0].values).any() else ''
    text = f'the load is {current.heading}, as {why}'
    rows.warn(Notice('load_is_the_current', rows.source, text, fix))
