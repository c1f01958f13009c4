"""What a column's heading says: which quantity it holds, and in which unit."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sim_power.core import caller
from sim_power.core.errors import quoted
from sim_power.logs.tables import units, vocabulary
from sim_power.logs.tables.units import unit_word
from sim_power.logs.tables.vocabulary import DATE, LOAD, POWER, QUANTITIES, TIME, squeezed

LONGEST_HEADING = 200
MEAN_WATTS = ('p', 'avg power', 'average power', 'mean power')
CHOSEN, OWN = -2, -1  # the ranks of a column that --column names, and of one with our own heading
SPARE = 99  # of a NAME_w that --column displaces as a load, and which is read only as a source

_BRACKETED = re.compile(r'(.*)[(\[]([^()\[\]]*[^()\[\]\d][^()\[\]]*|)[)\]]')
_SUFFIXED = re.compile(r'(.*?)(?: in |[ _/,.-]|(?=°))(°? ?[^ _/,.-]+|m?A\.h)')
_HUMPED = re.compile(r'(.*[a-z])([A-Z][A-Za-z]+|[AVS])')
_PREFIXED = re.compile(r'(m?ah|ms)[ _]?(consumed|used|drawn|charged|today)', re.IGNORECASE)
_AMP_HOURS = re.compile(r'amp(ere)?[ _-]?(hr|hour)s?', re.IGNORECASE)
_FIELD = re.compile(r'(?:(.*?)[./])??(header[./]stamp|[^./]+?)(?:[./](?:data|value))?', re.I)
_TOTAL_WATTS = re.compile(r'(total |battery |pack )?power|total( load)?')
_OWN_LOAD = re.compile(r'[^()\[\]]*_w', re.IGNORECASE)
# A route has places where a log has a time. By our heading: its other names, and its units.
ROUTE_NAMES: dict[str, tuple[str, units.Units]] = {
    'x_m': (r'(position|pos)?x|east(ing)?', units.METRES),
    'y_m': (r'(position|pos)?y|north(ing)?', units.METRES),
    'z_m': (r'(position|pos)?z|up|height|alt(itude)?|elevation', units.METRES),
    'speed_mps': (r'speed|velocity', units.SPEEDS),
    'wait_s': (r'(wait|pause|dwell)(time)?', units.SECONDS),
    'payload_kg': (r'payload', units.KILOGRAMS),
    'docked': (r'(is)?docked|(on)?dock', {}),
    'ambient_c': (r'ambient(temp(erature)?)?', units.CELSIUS),
}
ROUTE_ONLY = ('x_m', 'y_m', 'z_m', 'speed_mps', 'wait_s')
ROUTE_NEEDS = ('x_m', 'y_m', 'speed_mps')
START, DURATION, END = 'start', 'duration', 'end'  # of a plan's task
_ROLES = {
    START: r'(time[ _]?|t_)?(start|begin|from(?=[ _]))([ _]?time)?',
    DURATION: r'(task[ _]?|step[ _]?|phase[ _]?|time[ _]?)?(duration|dur(?![a-z]))',
    END: r'(time[ _]?|t_)?(end|finish|until|(stop|to)(?=[ _]))([ _]?time)?',
}


class Column(NamedTuple):
    position: int
    heading: str
    quantity: str  # a key of QUANTITIES, or LOAD
    name: str  # the heading without its unit, in lower case
    unit: str  # '' where none is stated
    factor: float = 1.0
    offset: float = 0.0
    problem: str = ''  # why it cannot be read
    rank: int = 0  # among the columns for one quantity, the lowest is read
    battery: str = ''  # the topic or the number that tells one battery's columns from another's

    @property
    def key(self) -> str:
        """The heading that it would have in a clean file."""
        return f'{self.name}_w' if self.quantity == LOAD else self.quantity

    @property
    def known_units(self) -> units.Units:
        return units_of(self.quantity)

    def flag(self, name: str) -> str:
        """Return the option to give for this column to be read as `name`."""
        return column_flag(name, self.heading, self.position)


def column_flag(name: str, heading: str, position: int) -> str:
    is_typable = heading.isprintable() and 0 < len(heading) <= 80 and not heading.isdigit()
    is_typable &= heading != unnamed(position)
    return caller.column(name, heading if is_typable else position + 1)


def sum_flag(name: str, headings: dict[int, str]) -> str:
    """Return the option that reads the sum of these columns, by position, as `name`."""
    texts = list(headings.values())
    is_typable = all(h.isprintable() and '+' not in h and texts.count(h) == 1 for h in texts)
    return caller.column(name, '+'.join(texts if is_typable else (str(i + 1) for i in headings)))


def unnamed(position: int) -> str:
    return f'column {position + 1}'


def listed(names: Sequence[str], most: int = 8, between: str = ', ') -> str:
    more = f' and {len(names) - most} more' if len(names) > most else ''
    return between.join(names[:most]) + more


def tidy_heading(heading: str) -> str:
    return heading.strip().lstrip('#~\ufeff').strip()[:LONGEST_HEADING]


def is_units_row(cells: Sequence[str]) -> bool:
    """Tell whether the row under the headings gives their units."""
    return not any(re.match(r'\s*[+-]?\.?\d', cell) for cell in cells) and any(
        unit_word(cell) in units.ALL for cell in cells
    )


def read_headings(cells: Sequence[str], below: Sequence[str] = ()) -> list[Column]:
    """Return the columns that we know, given a row of headings and any row of units."""
    headings = [tidy_heading(cell) for cell in cells]
    lowered = {heading.lower() for heading in headings}
    is_rostopic = '%time' in lowered and any(heading.startswith('field') for heading in lowered)
    columns = []
    for position, heading in enumerate(headings):
        unit = below[position] if position < len(below) else ''
        if is_rostopic and heading.lower().endswith(('%time', '.stamp')):
            unit = 'ns'
        elif heading.lower() == '__time':
            unit = 's'
        column = read_heading(heading, unit)
        if column and not (column.quantity == LOAD and _is_quaternion(heading.lower(), lowered)):
            columns.append(column._replace(position=position))
    return columns


def _is_quaternion(heading: str, row: set[str]) -> bool:
    return heading.endswith('w') and all(heading[:-1] + axis in row for axis in 'xyz')


@lru_cache(maxsize=4096)
def read_heading(heading: str, unit_below: str = '') -> Column | None:
    """Return what a heading names, or None for a column that is none of ours."""
    name, typed, second = _split_unit(unicodedata.normalize('NFKC', heading), unit_below)
    unit, words, source = unit_word(typed), _words(name), ''
    if unit in units.WATTS:
        is_own = bool(_OWN_LOAD.fullmatch(heading))
        is_total = _TOTAL_WATTS.fullmatch(words) or (words in MEAN_WATTS and not is_own)
        if not words:
            return None
        quantity, rank = POWER if is_total else LOAD, OWN if is_own else 0
    else:
        source, words, unit = _field(name, unit)
        found = vocabulary.look_up(words, unit)
        fitting = [(q, rank) for q, rank in found if not unit or _takes(q, unit)]
        # T (°C) is not a time in a wrong unit, but Power (hp) is a power in one.
        found = fitting or [f for f in found if len(words) > 1 and unit not in units.ALL]
        if not (words and found) or not vocabulary.is_about_a_battery(source, words):
            return None
        quantity, rank = found[0]
        rank = OWN if heading.lower() == quantity else rank
    known = units_of(quantity)
    factor, offset = known.get(unit, (1.0, 0.0))
    problem = ''
    if unit and not _takes(quantity, unit):
        problem = f'the unit {quoted(typed)} is unknown here; convert it, and name it {quantity}'
    elif known.get(unit_word(second), (factor, offset)) != (factor, offset):
        problem = f'it is also said to be in {quoted(second)}; state one unit'
    elif typed == 'MW':
        problem = 'MW may be milliwatts or megawatts; write mW, or convert it to kW'
    if problem and rank >= 0:
        rank += 1
    if any(name in squeezed(words) for name in vocabulary.NEGATED):
        factor = -factor
    battery = source.lower() + vocabulary.battery_number(words)
    name = words.replace(' ', '_')
    return Column(0, heading, quantity, name, unit, factor, offset, problem, rank, battery)


def stated_unit(heading: str) -> str:
    return unit_word(_split_unit(unicodedata.normalize('NFKC', heading), '')[1])


def last_unit(heading: str) -> str:
    """Return the unit that a heading states, or else its last word, which may be one."""
    return stated_unit(heading) or words_of(heading).rpartition(' ')[2]


def words_of(heading: str) -> str:
    spaced = re.sub(r'(?<=[a-z]{2})(?=[A-Z\d])', ' ', heading)
    return re.sub(r'[\W_]+', ' ', spaced.lower()).strip()


def units_of(quantity: str) -> units.Units:
    if quantity in ROUTE_ONLY:
        return ROUTE_NAMES[quantity][1]
    return units.WATTS if quantity == LOAD else QUANTITIES[quantity][0]


def _takes(quantity: str, unit: str) -> bool:
    if not (known := units_of(quantity)):
        return quantity in ('docked', DATE) or unit not in units.ALL
    return unit in known or (quantity == TIME and units.is_clock(unit))


def _split_unit(heading: str, below: str) -> tuple[str, str, str]:
    """Return the name, the unit as it is typed, and any second statement of the unit."""
    name, unit = heading, ''
    if found := _BRACKETED.fullmatch(name):
        name, unit = found[1].strip(), found[2]
    name = _AMP_HOURS.sub('ah', name)
    found = _SUFFIXED.fullmatch(name)
    if found and unit_word(found[2]) in units.ALL:
        name, unit, below = found[1], found[2], below or unit
    unit = (unit or below).strip(' ()[]')
    return name, '' if unit.lower() in units.NONE else unit, below


def _words(name: str) -> str:
    return re.sub(r'[\s_/,-]+', ' ', name.lower()).strip()


def _field(name: str, unit: str) -> tuple[str, str, str]:
    """Return the topic or message that a name starts with, its own words, and its unit."""
    source = ''
    if ' ' not in name and (found := _FIELD.fullmatch(name)):
        source, name = found.groups('')
    name = name.strip('%<>')
    if not unit and name.lower() in vocabulary.IMPLIED:
        name = name.lower()
    elif not unit and (found := _PREFIXED.fullmatch(name)):
        unit, name = found[1].lower(), found[2]
    elif not unit and (found := _HUMPED.fullmatch(name)) and found[2].lower() in units.ALL:
        name, unit = found[1], found[2].lower()
    words = _words(re.sub(r'(?<=[a-z\d]{2})(?=[A-Z])|(?<=[A-Z][a-z])(?=[A-Z])|\.', ' ', name))
    if not unit and squeezed(words) in vocabulary.IMPLIED:
        words, unit = vocabulary.IMPLIED[squeezed(words)]
    return source, words, unit


def task_columns(headings: Sequence[str]) -> dict[str, Column]:
    """Return a table's start, duration and end, as far as it has them and in that order."""
    found: dict[str, Column] = {}
    for role, pattern in _ROLES.items():
        for position, heading in enumerate(headings):
            as_time, count = re.subn(f'^{pattern}', 'time', heading, flags=re.IGNORECASE)
            if count and (column := read_heading(as_time)) and column.quantity == TIME:
                found.setdefault(
                    role, column._replace(position=position, heading=heading, name=role, rank=0)
                )
    return found


def route_columns(cells: Sequence[str], below: Sequence[str] = ()) -> list[Column]:
    """Return the columns that we know in a route."""
    columns: dict[str, Column] = {}
    for position, cell in enumerate(cells):
        unit = below[position] if position < len(below) else ''
        if not (column := route_column(position, tidy_heading(cell), unit)):
            continue
        if twin := columns.get(column.quantity):
            problem = f'it is {column.key}, as is {quoted(twin.heading)}; remove one'
            column = column._replace(problem=problem)
        columns[column.quantity] = column
    return list(columns.values())


def is_route(columns: Sequence[Column]) -> bool:
    return {'x_m', 'y_m'} <= {column.quantity for column in columns}


def route_names(headings: Sequence[str]) -> set[str]:
    """Return which of a route's columns a row of headings has."""
    return {column.quantity for heading in headings if (column := route_column(0, heading, ''))}


def route_column(position: int, heading: str, below: str) -> Column | None:
    text = unicodedata.normalize('NFKC', heading).lower()
    if found := re.fullmatch(r'(.*?)\s*[(\[](.*)[)\]]', text):
        readings = [(found[1], found[2], True)]
    else:
        found = re.fullmatch(r'(.*?)[ _/]+(?:in )?(\w+(?:/\w+)?)', text)
        readings = [(text, below, True), *([(found[1], found[2], False)] if found else [])]
    for name, typed, is_unit in readings:
        unit = units.unit_word(typed).replace('m_s', 'm/s')
        for key, (names, known) in ROUTE_NAMES.items():
            if re.fullmatch(names, re.sub(r'[\s_.-]', '', name)) and (is_unit or unit in known):
                column = Column(position, heading, key, key, unit, rank=OWN)
                if unit in known:
                    return column._replace(factor=known[unit][0], offset=known[unit][1])
                if unit and known and unit not in units.NONE:
                    problem = f'the unit {quoted(typed)} is unknown here; convert it to {key}'
                    return column._replace(problem=problem)
                return column._replace(unit='')
    return None
