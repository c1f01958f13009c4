"""The headings of a route, which has places where a log has a time."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from sim_power.core.errors import quoted
from sim_power.logs.tables import units
from sim_power.logs.tables.headings import OWN, Column, tidy_heading

# By our heading: the other names for it, and its units.
NAMES: dict[str, tuple[str, units.Units]] = {
    'x_m': (r'(position|pos)?x|east(ing)?', units.METRES),
    'y_m': (r'(position|pos)?y|north(ing)?', units.METRES),
    'z_m': (r'(position|pos)?z|up|height|alt(itude)?|elevation', units.METRES),
    'speed_mps': (r'speed|velocity', units.SPEEDS),
    'wait_s': (r'(wait|pause|dwell)(time)?', units.SECONDS),
    'payload_kg': (r'payload', units.KILOGRAMS),
    'docked': (r'(is)?docked|(on)?dock', {}),
}
ROUTE_ONLY = ('x_m', 'y_m', 'z_m', 'speed_mps', 'wait_s')
REQUIRED = ('x_m', 'y_m', 'speed_mps')


def route_columns(cells: Sequence[str], below: Sequence[str] = ()) -> list[Column]:
    """Return a route's columns, or none if the row does not name both x and y."""
    columns: dict[str, Column] = {}
    for position, cell in enumerate(cells):
        unit = below[position] if position < len(below) else ''
        if not (column := _read(position, tidy_heading(cell), unit)):
            continue
        if twin := columns.get(column.quantity):
            problem = f'it is {column.key}, as is {quoted(twin.heading)}; remove one'
            column = column._replace(problem=problem)
        columns[column.quantity] = column
    return list(columns.values()) if {'x_m', 'y_m'} <= columns.keys() else []


def is_route(columns: Sequence[Column]) -> bool:
    return any(column.quantity == 'x_m' for column in columns)


def route_names(headings: Sequence[str]) -> set[str]:
    """Return which of a route's columns a row of headings has."""
    return {column.quantity for heading in headings if (column := _read(0, heading, ''))}


def _read(position: int, heading: str, below: str) -> Column | None:
    text = unicodedata.normalize('NFKC', heading).lower()
    if found := re.fullmatch(r'(.*?)\s*[(\[](.*)[)\]]', text):
        readings = [(found[1], found[2], True)]
    else:
        found = re.fullmatch(r'(.*?)[ _/]+(?:in )?(\w+(?:/\w+)?)', text)
        readings = [(text, below, True), *([(found[1], found[2], False)] if found else [])]
    for name, typed, is_unit in readings:
        unit = units.unit_word(typed).replace('m_s', 'm/s')
        for key, (names, known) in NAMES.items():
            if re.fullmatch(names, re.sub(r'[\s_.-]', '', name)) and (is_unit or unit in known):
                column = Column(position, heading, key, key, unit, rank=OWN)
                if unit in known:
                    return column._replace(factor=known[unit][0])
                if unit and known and unit not in units.NONE:
                    problem = f'the unit {quoted(typed)} is unknown here; convert it to {key}'
                    return column._replace(problem=problem)
                return column._replace(unit='')
    return None
