"""What a column's heading says: which quantity it holds, and in which unit."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from sim_power.errors import InputError, quoted

LOAD = 'NAME_w'
DATE = 'date'
CLOCK_UNITS = ('hh:mm:ss', 'h:mm:ss', 'hh:mm', 'h:mm', 'mm:ss', 'm:ss', 'utc', 'iso')

Units = dict[str, tuple[float, float]]  # by spelling: the factor and offset that give our unit


def _units(*groups: tuple[str, float], offset: float = 0.0) -> Units:
    return {word: (factor, offset) for words, factor in groups for word in words.split()}


_SECONDS = _units(
    ('s sec secs second seconds', 1.0),
    ('ms msec milliseconds', 1e-3),
    ('us μs', 1e-6),
    ('ns', 1e-9),
    ('min mins minute minutes', 60.0),
    ('h hr hrs hour hours', 3600.0),
    ('d day days', 86400.0),
) | dict.fromkeys(CLOCK_UNITS, (1.0, 0.0))
_WATTS = _units(('w watt watts', 1.0), ('kw', 1e3), ('mw', 1e-3))
_CELSIUS = (
    _units(('c degc celsius', 1.0))
    | _units(('k kelvin', 1.0), offset=-273.15)
    | _units(('f degf fahrenheit', 5 / 9), offset=-160 / 9)
)
# By column: its units, ours first, and the names that it goes by.
_QUANTITIES: dict[str, tuple[Units, str]] = {
    'time_s': (_SECONDS, r't|(elapsed |test |total |sim |date ?)?time( ?stamp)?|stamp|elapsed'),
    'power_w': (_WATTS, r'(total |battery |pack )?power|total( load)?'),
    'current_a': (
        _units(('a amp amps ampere amperes', 1.0), ('ma', 1e-3)),
        r'i|(battery |pack |cell |discharge )?current',
    ),
    'voltage_v': (
        _units(('v volt volts', 1.0), ('mv', 1e-3)),
        r'[uv]|(battery |pack |cell |terminal )?voltage',
    ),
    'temperature_c': (_CELSIUS, r'(battery |pack |cell )?temp(erature)?'),
    'ambient_c': (_CELSIUS, r'ambient( temp(erature)?)?'),
    'docked': ({}, r'(is )?docked|(on )?dock'),
    DATE: ({}, r'date'),
}
_ALL_UNITS = {unit for units, _ in _QUANTITIES.values() for unit in units}
_BRACKETED = re.compile(r'(.*)[(\[]([^()\[\]]*)[)\]]')
_SUFFIXED = re.compile(r'(.*?)(?: in |[ _/,.-]|(?=°))(°? ?[^ _/,.-]+)')
LONGEST_HEADING = 200


class Column(NamedTuple):
    position: int
    heading: str
    quantity: str  # a profile's column name, LOAD or DATE
    name: str  # the heading without its unit, in lower case
    unit: str  # '' where none is stated
    factor: float = 1.0
    offset: float = 0.0
    problem: str = ''  # why it cannot be read


def unit_word(text: str) -> str:
    return re.sub(r'[\s°()\[\]]', '', unicodedata.normalize('NFKC', text)).lower()


def is_units_row(cells: Sequence[str]) -> bool:
    """Tell whether the row under the headings gives their units."""
    return any(unit_word(cell) in _ALL_UNITS for cell in cells) and not any(
        re.match(r'\s*[+-]?\.?\d', cell) for cell in cells
    )


def read_heading(position: int, heading: str, unit_below: str = '') -> Column | None:
    """Return what a heading names, or None for a column that is none of ours."""
    heading = heading.strip().lstrip('#\ufeff').strip()[:LONGEST_HEADING]
    name, unit = unicodedata.normalize('NFKC', heading), ''
    if found := _BRACKETED.fullmatch(name):
        name, unit = found[1].strip(), found[2]
    found = _SUFFIXED.fullmatch(name)
    if found and unit_word(found[2]) in _ALL_UNITS:
        name, unit, unit_below = found[1], found[2], unit_below or unit
    typed = (unit or unit_below).strip(' ()[]')
    unit, second = unit_word(typed), unit_word(unit_below)
    words = re.sub(r'[\s_/,-]+', ' ', name.lower()).strip()

    quantity = next((q for q, (_, names) in _QUANTITIES.items() if re.fullmatch(names, words)), '')
    is_foreign = quantity and unit and unit not in _QUANTITIES[quantity][0]
    if is_foreign and (len(words) == 1 or unit in _WATTS):
        quantity = ''  # T (°C) is not a time, and dock_w is a load
    if not quantity and not (words and unit in _WATTS):
        return None
    units = _QUANTITIES[quantity][0] if quantity else _WATTS
    factor, offset = units.get(unit, (1.0, 0.0))
    problem = ''
    if units and unit and unit not in units:
        problem = f'the unit {quoted(typed)} is unknown here; convert it, and name it {quantity}'
    elif second in units and units[second] != (factor, offset):
        problem = f'it is also said to be in {quoted(unit_below)}; state one unit'
    elif typed == 'MW':
        problem = 'MW may be milliwatts or megawatts; write mW, or convert it to kW'
    if words == 'discharge current':
        factor = -factor
    name = words.replace(' ', '_')
    return Column(position, heading, quantity or LOAD, name, unit, factor, offset, problem)


def read_headings(cells: Sequence[str], units: Sequence[str] = ()) -> list[Column]:
    below = [*units, *[''] * len(cells)]
    return [column for i, cell in enumerate(cells) if (column := read_heading(i, cell, below[i]))]


def one_of_each(columns: Sequence[Column], place: str) -> list[Column]:
    """Refuse two columns for one thing, unless just one of them has our own name for it."""
    rivals: dict[str, list[Column]] = {}
    for column in columns:
        key = f'{column.name}_w' if column.quantity == LOAD else column.quantity
        rivals.setdefault(key, []).append(column)
    chosen = []
    for key, group in rivals.items():
        first, *others = [c for c in group if c.heading.lower() == key] or group
        if others:
            raise InputError(
                f'{place}: {quoted(first.heading)} and {quoted(others[0].heading)} are both '
                f'{key}; keep one, or give just one of them that name'
            )
        if first.problem:
            raise InputError(f'{place}: column {quoted(first.heading)}: {first.problem}')
        chosen.append(first)
    return chosen
