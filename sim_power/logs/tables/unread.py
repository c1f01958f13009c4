"""Refusing a table because of a column that is not read, but could change the answer."""

from __future__ import annotations

import difflib
import re
from contextlib import suppress

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError, quoted
from sim_power.logs.checks import TOLERANCE
from sim_power.logs.profile import SWITCHES, Floats
from sim_power.logs.tables import units
from sim_power.logs.tables.cells import MOST_BATTERIES, BadCell, read_number
from sim_power.logs.tables.choice import name_of
from sim_power.logs.tables.headings import (
    OWN,
    column_flag,
    last_unit,
    read_heading,
    units_of,
    words_of,
)
from sim_power.logs.tables.series import Rows
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.logs.tables.vocabulary import CURRENT, INSTANCE, LOAD, LOADS, VOLTAGE

UNMODELLED = 'what no column holds'
# By quantity, the words in a heading that suggest it. A unit counts as a word.
_PAYLOAD = r'payload|cargo|freight|weight|mass|carried|kg|lbs?|tonnes?|(?<! [xyz] )g$'
_HEIGHT = r'(^|pos\w* |local )z|^h( c?m| ft)?$|alt(itude)?|height|elev(ation)?|agl|a?msl|depth'
_SLOPE = r'slope|grade|gradient|incline|inclination'
_DOCKED = r'dock(ed|ing)?|charger|(re)?charging|plugged|(re|^)charge$'
IN_A_ROUTE = {
    'payload_kg': rf'{_PAYLOAD}|load',
    'speed_mps': r'speed|vel|velocity|v|vx|mps|kmh|kph|mph',
    'wait_s': r'wait(ing)?|pause|dwell|hold|delay|hover|loiter|stop|duration|(?<!m )(s|sec|min)$',
    'z_m': rf'{_HEIGHT}|{_SLOPE}|climb',
    'docked': _DOCKED,
    UNMODELLED: r'(head|tail)?wind|laps?|repeats?',
}
IN_MOTION = {
    'payload_kg': _PAYLOAD,
    'velocity_z_mps': rf'vz|vd|vertical|climb|(vel|velocity|linear) (z|up|down)|{_HEIGHT}',
    'velocity_y_mps': r'vy|lateral|(vel|velocity|linear) y',
    'velocity_x_mps': r'vx|speed|forward|(vel|velocity|linear) x',
    'angular_z_radps': r'(yaw|turn) ?rate|omega|wz|angular( velocity)?( z|$)',
    'slope_rad': _SLOPE,
    'flying': r'armed|airborne|in air|landed',
}
IN_A_PLAN = {
    'docked': _DOCKED,
    'ambient_c': r'ambient|outside|(air|outdoor|room) temp\w*|(c|degc|celsius)$',
    LOAD: r'power|watts?|kw|mw|hp|(?<!energy )k?wh|current|amps?|ma|a$|irradiance',
}
# A height tells nothing more if one of these is read.
ALIKE = {'velocity_z_mps': 'slope_rad', 'slope_rad': 'velocity_z_mps'}
_CURRENT = re.compile(r'\b(current|curr?|amps?|amperage|i)\b(?! ?(h|step|cycle|time|mode|state))')
# Of a part, or no measurement: it may be above the pack's current.
_OTHER = re.compile(
    r'motor|phase|\b([dq]|esc|m\d|raw|adc|set|ref|cmd)\b|lim|max|min|peak|target|setpoint|range'
    r'|charg|solar|pv|\d ?v\b|rail|out|tot\b|consumed|used|scale|offset'
)
_WHOLE = re.compile(r'batt|pack|total|bms')


def refuse_unread(rows: Rows, suspects: dict[str, str]) -> None:
    """Refuse a column whose heading suggests one of `suspects`, or is one of them misspelt."""
    for position, heading in rows.unread.items():
        words = words_of(heading)
        close = difflib.get_close_matches(heading.lower(), suspects, 1, 0.8)
        fitting = [q for q, pattern in suspects.items() if re.search(rf'\b({pattern})\b', words)]
        if not (quantity := next(iter(fitting or close), '')) or quantity in rows.named:
            continue
        if (column := read_heading(heading)) and column.quantity in rows.named:
            continue
        if not _may_matter(rows, quantity, position, words):
            continue
        raise InputError(
            f'{rows.place}: {quoted(heading)} is not read, but may change the answer; '
            + _fix(rows, quantity, position, words)
        )


def _may_matter(rows: Rows, quantity: str, position: int, words: str) -> bool:
    cells = {cell.strip().lower() for cell in rows.sampled(position)}
    is_set = r'.*[1-9].*|yes|y|true|on|x' if quantity in SWITCHES else r'\W*[\d.,]*[1-9].*'
    if not any(re.fullmatch(is_set, cell) for cell in cells):
        return False
    if quantity == LOAD:
        return not (rows.one(CURRENT) or rows.named & {*LOADS})
    if quantity == 'velocity_z_mps' and len(cells) == 1 and re.search(rf'\b({_HEIGHT})\b', words):
        return False
    # A second speed or height is the same one again, but a second mass or wait may add.
    read = rows.of(quantity, ALIKE.get(quantity, ''))
    if read and quantity == 'z_m':
        return len(cells) > 1 and not np.ptp(np.nan_to_num(read[0].values))
    return not read or quantity in ('payload_kg', 'wait_s')


def _fix(rows: Rows, quantity: str, position: int, words: str) -> str:
    heading = rows.unread[position]
    if quantity == UNMODELLED:
        return 'a route cannot have it, so write out what it stands for, or delete it'
    if quantity == LOAD:
        return 'if it is a load, give it in watts under a heading like lift_w, and else delete it'
    if read := rows.one(quantity):
        keep = read.column.flag(name_of(read.column))
        return f'add it to {read.heading}, or to read that alone, give {keep}'
    leave = f'or to leave it out, give {caller.column(quantity, "")}'
    unit, known = last_unit(heading), units_of(quantity)
    other = {'velocity_z_mps': _HEIGHT, 'z_m': f'{_SLOPE}|climb|depth', 'flying': 'landed'}
    is_other = re.search(rf'\b({other.get(quantity, "$^")})\b', words) or 'vd' in words.split()
    if is_other or unit in units.UNCONVERTED:
        return f'convert it to a column {quantity}, {leave}'
    name = f'{quantity.rpartition("_")[0]}_{unit}' if unit in known else quantity
    return f'to read it, give {column_flag(name, heading, position)}, {leave}'


def refuse_another_current(rows: Rows) -> None:
    """Refuse a second pack's current, or a larger one, of which the one read may be a part."""
    current = rows.one(CURRENT)
    if not current or CURRENT in rows.named:
        return
    column, own = current.column, words_of(current.column.heading)
    for position, heading in rows.unread.items():
        words, unit = words_of(heading), last_unit(heading)
        is_twin = re.sub(r'[\d ]', '', words) == re.sub(r'[\d ]', '', own)
        is_whole = column.rank == OWN or _WHOLE.search(own)
        if not is_twin and (is_whole or not _CURRENT.search(words) or _OTHER.search(words)):
            continue
        if unit in units.ALL and unit not in units.AMPS:
            continue
        factor = units.AMPS[unit][0] if unit in units.AMPS else abs(column.factor)
        read, other = _sizes(rows, column.position), _sizes(rows, position)
        ratio = factor * other.sum() / (abs(column.factor) * read.sum() or np.inf)
        if ratio > (TOLERANCE if is_twin else 1.0 + 5 * TOLERANCE) and np.ptp(other):
            name = name_of(column)
            stem = 'current' if (current.values < 0).sum() > len(rows) / 2 else 'discharge_current'
            name = f'{stem}_{name.rpartition("_")[2]}'
            raise InputError(
                f'{rows.place}: {quoted(heading)} is {ratio:.3g} times {current.heading}, so the '
                f"pack's current is unclear; give {column_flag(name, heading, position)} or "
                f'{column.flag(name)}, or add them up in one column'
            )


def _sizes(rows: Rows, position: int) -> Floats:
    sizes = np.zeros(len(cells := rows.sampled(position)))
    for row, cell in enumerate(cells):
        with suppress(BadCell):
            sizes[row] = abs(read_number(cell, rows.mark or '.', ''))
    return np.nan_to_num(sizes, posinf=0.0)


def refuse_turns(rows: Rows, time: Floats) -> None:
    """Refuse the rows of several batteries or devices that no known column tells apart."""
    if not rows.unread or INSTANCE in rows.named:
        return
    fix = f'or if all rows are of one, give {caller.column(INSTANCE, "")}'
    same = np.flatnonzero(np.diff(time[: rows.unbroken]) == 0)
    for position, heading in rows.unread.items() if len(same) > 0.4 * rows.unbroken else ():
        cells = rows.sampled(position)
        is_named = len(set(cells)) <= MOST_BATTERIES and not any(c[:1].isdigit() for c in cells)
        if is_named and len(set(cells)) <= len(cells) / 2 and _are_turns(cells, same):
            raise InputError(
                f'{rows.place}: has a row for each {quoted(heading)} at each time; give each a '
                f'column, or to choose one, give {column_flag(INSTANCE, heading, position)}, {fix}'
            )
    voltage = rows.one(VOLTAGE)
    if not voltage or len(volts := voltage.values[voltage.values > 0]) < LOGGED_ROWS / 5:
        return
    jump, *later = (np.median(np.abs(volts[lag:] - volts[:-lag])) for lag in (1, 2, 3, 4))
    if jump > max(5 * min(later), 0.005 * np.median(volts)):
        raise InputError(
            f'{rows.place}: {voltage.heading} goes back and forth, as if several batteries took '
            f'turns; give {caller.column(INSTANCE, "HEADING")} for the column that names them, '
            + fix
        )


def _are_turns(cells: list[str], same: np.ndarray) -> bool:
    """A plan that draws its steps has a phase's name at both of its ends, so twice in a row."""
    changes = np.array(cells[1:]) != np.array(cells[:-1])
    return bool(changes[same].all() and changes.mean() > 0.9)
