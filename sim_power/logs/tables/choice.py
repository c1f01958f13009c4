"""Which columns are read: those that --column names, and the most trusted for each other use."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence

from sim_power.core import caller
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.notices import Notice, Notices
from sim_power.logs.profile import MEASURED
from sim_power.logs.tables import units
from sim_power.logs.tables.headings import (
    CHOSEN,
    DURATION,
    END,
    OWN,
    SPARE,
    Column,
    last_unit,
    read_heading,
    route_column,
    sum_flag,
    tidy_heading,
    unnamed,
)
from sim_power.logs.tables.vocabulary import (
    CURRENT,
    DATE,
    EVIDENCE,
    INSTANCE,
    LOAD,
    LOADS,
    POWER,
    QUANTITIES,
    STATE,
    TIME,
)

MOST_CLOCKS = 4
MOST_STATES = 3
MOST_SENSORS = 8
STEP_TIME = 'step_time'
# Names that only --column takes, as a heading in these words may mean something else.
FLAG_ONLY = {
    **dict.fromkeys((STEP_TIME, DURATION, END), ('time', 1.0)),
    'charge_power': ('power', -1.0),
}
EXAMPLES = 'time_ms, current_ma, discharge_current_a, voltage_mv, power_w, drive_w or state'


def read_flags(columns: Mapping[str, str | int]) -> list[Column]:
    """Return a column for each NAME, with the HEADING as it was given and no position yet."""
    flags = [
        _named(str(name).strip())._replace(heading=tidy_heading(str(h)))
        for name, h in columns.items()
    ]
    for i, flag in enumerate(flags):
        for other in flags[:i]:
            if flag.key == other.key and not are_seconds_and_nanoseconds(flag, other):
                raise InputError(
                    f'{caller.column()}: {flag.key} is named twice; name one column for it'
                )
    return flags


def _named(name: str) -> Column:
    stem = next((stem for stem in FLAG_ONLY if re.match(rf'{stem}(_[a-z]+)?$', name.lower())), '')
    stem = '' if stem in (DURATION, END) and last_unit(name) in units.WATTS else stem
    usual, sign = FLAG_ONLY.get(stem, ('', 1.0))
    column = read_heading(usual + name[len(stem) :]) or route_column(0, name, '')
    if not column or column.problem:
        close = nearest(name, [*QUANTITIES, 'discharge_current_a'])
        advice = f'did you mean {close}? Other' if close else 'the'
        raise InputError(
            f'{caller.column()} {quoted(name)}: not the name of a column; '
            f'{advice} names are like {EXAMPLES}'
        )
    name = stem if usual else column.name
    return column._replace(name=name, factor=sign * column.factor, rank=CHOSEN)


def are_seconds_and_nanoseconds(a: Column, b: Column) -> bool:
    """Tell whether two columns are the halves of one ROS stamp."""
    is_one = a.quantity == b.quantity == TIME and (a.name, a.battery) == (b.name, b.battery)
    return is_one and bool(a.unit and b.unit) and {a.factor, b.factor} == {1.0, 1e-9}


def find(flag: Column, headings: Sequence[str]) -> list[int]:
    """Return the positions that a flag's HEADING may mean."""
    if is_numbered(flag) and flag.heading.isdigit():
        return [int(flag.heading) - 1] if 0 < int(flag.heading) <= len(headings) else []
    exact = [i for i, heading in enumerate(headings) if heading == flag.heading]
    return exact or [i for i, h in enumerate(headings) if _folded(h) == _folded(flag.heading)]


def terms_of(flag: Column, headings: Sequence[str]) -> list[Column]:
    """Return a flag for each of the columns that a load's HEADING adds up, as in `Left+Right`."""
    if flag.quantity not in (CURRENT, POWER) or (find(flag, headings) and not is_numbered(flag)):
        return [flag]
    terms = [flag._replace(heading=term.strip()) for term in flag.heading.split('+')]
    return terms if all(term.heading for term in terms) else [flag]


def is_numbered(flag: Column) -> bool:
    return bool(re.fullmatch(r'[0-9]{1,6}( ?\+ ?[0-9]{1,6})*', flag.heading))


def _folded(heading: str) -> str:
    return ''.join(unicodedata.normalize('NFKC', heading).casefold().split())


def with_flags(
    known: Sequence[Column], flags: Sequence[Column], headings: Sequence[str]
) -> list[Column] | None:
    """Put the flags' columns in the place of those that we know; None if a HEADING is absent."""
    batteries = {column.position: column.battery for column in known}
    chosen: list[Column] = []
    displaced = set()
    for flag in (term for each in flags for term in terms_of(each, headings)):
        displaced.add(flag.key)
        if not flag.heading:
            continue
        if not (positions := find(flag, headings)):
            return None
        at = positions[0]
        problem = ''
        if len(positions) > 1:
            problem = (
                f'{len(positions)} columns have this heading; give its number, such as {at + 1}'
            )
        elif twin := next((column for column in chosen if column.position == at), None):
            problem = f'{quoted(flag.heading)} is named as both {twin.key} and {flag.key}; choose'
        heading, battery = headings[at] or unnamed(at), batteries.get(at, '')
        chosen.append(flag._replace(position=at, heading=heading, battery=battery, problem=problem))
    taken = {column.position for column in chosen}
    left = [c for c in known if c.position not in taken and not displaced & {c.key, c.quantity}]
    # A load that is asked for by name is the load, whatever other columns of watts there are.
    if (loads := {column.quantity for column in chosen} & {*LOADS}) - {LOAD}:
        left = [c for c in left if c.quantity != POWER]
        if LOAD not in loads:
            left = [c._replace(rank=SPARE) if c.quantity == LOAD else c for c in left]
    return chosen + left


def is_essential(column: Column) -> bool:
    """Tell whether a fault in this column refuses the file, or only leaves the column out."""
    is_used = column.quantity in (*LOADS, 'docked', 'voltage_v') and column.rank != SPARE
    return is_used or column.rank == CHOSEN or (column.quantity in MEASURED and column.rank == OWN)


def most_trusted(columns: Sequence[Column], place: str, notices: Notices) -> list[Column]:
    """Keep one column for each use, but several clocks, states and sensors, for their values."""
    rivals: dict[str, list[Column]] = {}
    for column in sorted(columns, key=lambda c: (c.quantity not in LOADS, c.rank, c.position)):
        rivals.setdefault(column.key, []).append(column)
    kept: list[Column] = []
    for key, group in rivals.items():
        if kept and (same := [c for c in group if c.battery == kept[0].battery]) and key != TIME:
            group = same if group[0].rank >= 0 else group
        best = [c for c in group if c.rank == group[0].rank]
        if key in (CURRENT, POWER) and best[0].rank == CHOSEN:
            kept += best  # to be added up
            continue
        best = [c for c in best if c.heading.lower() == key] or best
        if key == TIME:
            kept += best if best[0].rank < 0 else group[:MOST_CLOCKS]
        elif key == STATE:
            kept += group[:MOST_STATES]
        elif (
            best[0].problem
            and best[0].quantity in (POWER, LOAD)
            and not _must_choose(best[0], rivals)
        ):
            continue
        elif key in MEASURED:
            kept += best[:MOST_SENSORS]
        elif len(best) == 1 or key in (*EVIDENCE, DATE):
            kept.append(best[0])
        elif key != INSTANCE and (best[0].quantity not in LOADS or _must_choose(best[0], rivals)):
            raise InputError(f'{place}: {both(best)}')
    for column in kept:
        if column.problem and is_essential(column):
            raise InputError(f'{place}: column {quoted(column.heading)}: {column.problem}')
        _check_unit(column, place, notices)
    return sorted(kept, key=lambda column: column.position)


def _must_choose(column: Column, rivals: Mapping[str, list[Column]]) -> bool:
    is_loggers = column.quantity in (POWER, LOAD) and column.rank >= 0
    return column.rank != SPARE and not (is_loggers and 'current_a' in rivals)


def both(rivals: Sequence[Column]) -> str:
    """Word the problem of two columns for one use, and its fix."""
    first, second = rivals[:2]
    flag = first.flag(name_of(first))
    if first.heading == second.heading:
        flag = first._replace(heading='').flag(name_of(first))
    if first.quantity == CURRENT and len({each.factor for each in rivals}) == 1:
        places = {each.position: each.heading for each in rivals}
        flag += f', or if the load is their sum, give {sum_flag(name_of(first), places)}'
    return (
        f'{quoted(first.heading)} and {quoted(second.heading)} are both {first.key}; '
        f'choose one, as with {flag}'
    )


def name_of(column: Column, unit: str = '', negated: bool | None = None) -> str:
    """Return the NAME that reads a column as it is read now, or in another unit or sign."""
    known = column.known_units
    if not known:
        return column.key
    stem = column.key.rpartition('_')[0]
    if column.factor < 0 if negated is None else negated:
        stem = {'current': 'discharge_current', 'power': 'charge_power'}.get(stem, 'velocity_down')
    scale = (abs(column.factor), column.offset)
    return f'{stem}_{unit or next(word for word in known if known[word] == scale)}'


def _check_unit(column: Column, place: str, notices: Notices) -> None:
    """A flag may overrule the unit in a heading, but our plain name for a column does not."""
    known, stated = column.known_units, last_unit(column.heading)
    if column.rank != CHOSEN or not known or known.get(stated) == known.get(column.unit, (1, 0)):
        return
    if stated not in (*known, *units.UNCONVERTED) or stated == column.heading.lower():
        return
    if (abs(column.factor), column.offset) == (1.0, 0.0):
        fix = f'give {column.flag(name_of(column, stated))}' if stated in known else 'convert it'
        raise InputError(
            f'{place}: {quoted(column.heading)} is not in the unit of {name_of(column)}; {fix}, '
            'or correct its heading'
        )
    text = f'{quoted(column.heading)} is read as {name_of(column)}, as {caller.column()} says'
    notices.add(Notice('unit_overruled', place, text))
