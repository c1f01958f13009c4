"""Refusing a table because of a column that is not read, but could change the answer."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.notices import Notice
from sim_power.logs.checks import TOLERANCE
from sim_power.logs.options import LogOptions
from sim_power.logs.profile import SPEEDS, SWITCHES, Floats, Profile
from sim_power.logs.tables import units
from sim_power.logs.tables.cells import MISSING, MOST_BATTERIES, BadCell, read_number, tidy
from sim_power.logs.tables.choice import name_of, read_flags
from sim_power.logs.tables.headings import (
    OWN,
    Column,
    column_flag,
    last_unit,
    listed,
    read_heading,
    stated_unit,
    sum_flag,
    units_of,
    words_of,
)
from sim_power.logs.tables.series import Rows
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.logs.tables.vocabulary import CURRENT, INSTANCE, LOAD, LOADS, POWER, STATE, VOLTAGE

UNMODELLED = 'what no column holds'
# By quantity, the words in a heading that suggest it. A unit counts as a word.
_PAYLOAD = r'payload|cargo|freight|weight|mass|carried|kg|lbs?|tonnes?|(?<! [xyz] )g$'
_HEIGHT = r'(^|pos\w* |local )z|^h( c?m| ft)?$|alt(itude)?|height|elev(ation)?|agl|a?msl|depth'
_SLOPE = r'slope|grade|gradient|incline|inclination'
_WAIT = r'wait(ing)?|pause|dwell|hold|delay|hover|loiter|stop|duration'
_DOCKED = r'dock(ed|ing)?|charger|(re)?charging|plugged|(re|^)charge$'
_AMBIENT = r'ambient|outside|(air|outdoor|room) temp\w*|(c|degc|celsius)$'
IN_A_ROUTE = {
    'payload_kg': rf'{_PAYLOAD}|load',
    'speed_mps': r'speed|vel|velocity|v|vx|mps|kmh|kph|mph',
    'wait_s': rf'{_WAIT}|(?<!m )(?<!eta )(s|sec|min)$',
    'z_m': rf'{_HEIGHT}|{_SLOPE}|climb|pitch',
    'docked': _DOCKED,
    'ambient_c': rf'{_AMBIENT}|temp(erature)?',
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
    'ambient_c': _AMBIENT,
    LOAD: r'power|watts?|kw|mw|hp|current|amps?|ma|a$',
}
# A height tells nothing more if one of these is read.
ALIKE = {'velocity_z_mps': 'slope_rad', 'slope_rad': 'velocity_z_mps'}
_CURRENT = re.compile(r'\b(current|curr?|amps?|amperage|i)\b(?! ?(h|step|cycle|time|mode|state))')
# Of a part, or no measurement: it may be above the pack's current.
_OTHER = re.compile(
    r'motor|phase|\b([dq]|esc|m\d|raw|adc|set|ref|cmd)\b|lim|max|min|peak|target|setpoint|range'
    r'|charg|solar|pv|\d ?v\b|rail|out|tot\b|consumed|used|scale|offset'
)
_PLACE = r'(aux\w*|ext\w*|add\w*|other|left|right|front|rear|top|bottom|upper|lower|b|[2-9])'
_SECOND = re.compile(
    rf'\b(second(ary)?|2nd|back ?up|spare|reserve|{_PLACE} (bat\w*|pack)|(bat\w*|pack) {_PLACE})\b'
)
_WHOLE = re.compile(r'batt|pack|total|bms')
A_SOURCE = re.compile(r'solar|photovolt|mppt|generator|alternator|(^|_)pv(?![a-z])', re.IGNORECASE)
LIKE_A_SOURCE = re.compile('sun|panel|array|tether|fuel|source|supply|harvest|^gen', re.IGNORECASE)
_SUNLIGHT = re.compile(r'\b(irradia\w+|insolation|ghi|dni|poa|sun\w*|daylight|cloud\w*|w m2)\b')
_SWITCH = re.compile(r'\b(on|off|enabled?|active|running|duty)\b')
_FACTOR = re.compile(
    r'\b(duty|eff\w*|factor|margin|count|qty|quantity|repeats?|times|percent|pct)\b'
)
_REMARK = re.compile(
    r'(note|comment|remark|label|name|description|activity|state|status|mode|day|date|frame|id|idx'
    r'|index|no|nr|seq|row|line|step|phase|task|leg|segment|waypoint|wp|point|receive time)s?'
    r'( (id|index|no|nr|number|name|\d+))?|(percent |pct |share )?of total'
)
# What follows from the places or the speeds, as a planner or an odometer writes it.
_GEOMETRY = re.compile(
    r'((pos\w*|ori\w*|q) ?)?[xyzw]( m)?|s m|.*\bflag|(yaw|heading|theta|psi|roll|pitch|kappa'
    r'|curvature|(leg |total |cum\w* )?dist(ance)?|(\w+ )?tolerance|lat|latitude|lon|longitude)'
    r'( (m|km|rad|deg|radpm))?'
)
_NUMBER = re.compile(r'[\Wx]?\d[\d.,]*(e[+-]?\d+)? ?[a-z%°/]{0,5}|yes|no|y|n|true|false|on|off|x')
_NOTHING = re.compile(r'[\W0]*|no|n|false|off')
LEVEL = 0.002  # a mean pitch in rad, under which it is a recorded pose's noise
FEW_LOADS = 20  # different values, which a long plan repeats and a sensor does not


def split_columns(options: LogOptions) -> tuple[list[Column], list[str]]:
    """Return the flags that name a column of ours, and the other headings that are left out."""
    named, others = dict(options.columns or {}), []
    for name in [name for name, heading in named.items() if heading == '']:
        try:
            read_flags({name: ''})
        except InputError:
            others.append(name)
            del named[name]
    return read_flags(named), others


def leave_out(rows: Rows, headings: Collection[str]) -> None:
    for name in headings:
        found = [at for at, h in enumerate(rows.headings) if name in (h, str(at + 1))]
        if not found:
            read_flags({name: ''})  # which says what names there are
        for position in found:
            rows.unread.pop(position, None)


def unnamed_source(name: str, unfed: Sequence[str], unit: str, flag: Callable[[str], str]) -> str:
    """Word the problem of a column of watts that looks like what a source gives, if it does."""
    meant = nearest(name, unfed)
    if not (meant or A_SOURCE.search(name) or (unfed and LIKE_A_SOURCE.search(name))):
        return ''
    fix = f'add a power_source named {name}'
    if unfed:
        fix = f'give {flag(f"{meant or unfed[0]}_{unit}")}'
    return (
        f'has the name of no source; if it is one, {fix}, and if it is a load, add a '
        f'constant_consumer named {name}'
    )


def unfed_sources(rows: Rows, options: LogOptions) -> list[str]:
    return sorted(options.sources - {series.column.name for series in rows.of(LOAD)})


def refuse_unnamed_sources(rows: Rows, options: LogOptions) -> None:
    """Refuse a source under another name, before it is taken for a part of the load."""
    unfed = unfed_sources(rows, options)
    for series in rows.of(LOAD) if unfed or rows.one(POWER) else ():
        column = series.column
        if column.name in options.sources | options.consumers or not (unfed or series.values.any()):
            continue
        if problem := unnamed_source(column.name, unfed, column.unit, column.flag):
            raise InputError(f'{rows.place}: {column.heading} {problem}')


def refuse_devices(rows: Rows, options: LogOptions) -> None:
    """Refuse a plan's unread column that is about one of the robot's sources or consumers."""
    unfed, fed = unfed_sources(rows, options), {s.column.name for s in rows.of(LOAD)}
    added = frozenset() if rows.one(CURRENT) else options.consumers - fed
    for position, heading in rows.unread.items():
        words, cells = words_of(heading), _filled(rows, position)
        if not cells or _is_settled(rows, heading):
            continue
        names = [*unfed, *sorted(added if _are_numbers(cells) else ())]
        is_light = _SUNLIGHT.search(words)
        named = [name for name in names if words_of(name) == _SWITCH.sub('', words).strip()]
        if not named and _are_numbers(cells) and (is_light or A_SOURCE.search(heading)):
            named = sorted(unfed, key=lambda name: not re.search('solar|pv|panel', name))
        if not named:
            continue
        name = f'{named[0]}_w'
        fix = f'replace it with a column {name}, which has the watts of {named[0]} in each row'
        if is_light:
            fix += " (the irradiance times the panel's area and efficiency)"
        elif _may_be_watts(heading, cells):
            fix = f'if it is in watts, give {column_flag(name, heading, position)}, and else {fix}'
        raise InputError(
            f'{rows.place}: {quoted(heading)} is not read, but may change the answer; {fix}'
        )


def refuse_the_rest(rows: Rows, plan: Profile | None = None) -> None:
    """Refuse a column of numbers in a route or a typed plan, where none is there for nothing."""
    loads = rows.of(*LOADS)
    is_typed = not plan or len(rows) <= LOGGED_ROWS / (4 if rows.one(CURRENT) else 2)
    if loads and not is_typed and not rows.of(*SPEEDS, CURRENT):
        is_typed = all(len(np.unique(each.values[:10_000])) <= FEW_LOADS for each in loads)
    has_places = not plan or plan.has_motion
    found = {}
    for position, heading in rows.unread.items():
        words, cells = words_of(heading), _filled(rows, position)
        if not _are_numbers(cells) or _REMARK.fullmatch(words) or _is_settled(rows, heading):
            continue
        is_off = _SWITCH.search(words) or _SUNLIGHT.search(words) or A_SOURCE.search(words)
        if _is_index(words, cells) or (all(map(_NOTHING.fullmatch, cells)) and not is_off):
            continue
        is_geometry = has_places and _GEOMETRY.fullmatch(words)
        if not (is_geometry or _is_derived(rows, position, plan)):
            found[position] = heading
    if not found:
        return
    names = listed([quoted(heading) for heading in found.values()])
    if not is_typed:
        fix = f'{caller.column("NAME", "HEADING")} reads one'
        rows.warn(Notice('unknown_columns', rows.source, f'not used: {names}', fix))
        return
    position, heading = next(iter(found.items()))
    fix = 'set it in the parameter file, or work it into the other columns'
    if plan and _SUNLIGHT.search(words_of(heading)):
        fix = 'add a solar_panel, and write its watts in a column that is named after it'
    elif plan and plan.has_load:
        fix = 'work it into the watts'
        if _may_be_watts(heading, _filled(rows, position)):
            flag = column_flag(words_of(heading).replace(' ', '_') + '_w', heading, position)
            fix = f'if it is a load in watts, give {flag}, and else {fix}'
    out = [caller.column(str(at + 1) if '=' in h else h, '') for at, h in found.items()]
    raise InputError(
        f'{rows.place}: {names} {"are" if out[1:] else "is"} not read, but may change the answer; '
        f'{fix}; for a mere remark, give ' + ' '.join(out).replace('} columns={', ', ')
    )


def _filled(rows: Rows, position: int) -> list[str]:
    return [cell for cell in map(tidy, rows.sampled(position)) if cell not in MISSING]


def _are_numbers(cells: list[str]) -> bool:
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells) > 0


def _is_index(words: str, cells: list[str]) -> bool:
    counts = any(cells == [str(first + n) for n in range(len(cells))] for first in (0, 1))
    return counts and (len(cells) > 3 or len(words) < 2 or words.startswith('unnamed'))


def _may_be_watts(heading: str, cells: list[str]) -> bool:
    """A switch, a share or a number in another unit must not be offered as watts."""
    words = words_of(heading)
    has_unit = stated_unit(heading) or re.search(r'[(\[%]', heading)
    if has_unit or last_unit(heading) in (*units.METRES, *units.UNCONVERTED, *units.WATT_HOURS):
        return False
    is_other = any(each.search(words) for each in (_FACTOR, _SWITCH, _SUNLIGHT))
    return not is_other and any(re.match(r'[2-9]|1\d', cell) for cell in cells)


def _is_settled(rows: Rows, heading: str) -> bool:
    """Tell a column of ours that gave way to another, or one that the user has left out."""
    if (column := read_heading(heading)) and column.quantity != STATE:
        return column.quantity in rows.named or bool(rows.of(column.quantity))
    words, suspects = words_of(heading), (IN_A_ROUTE, IN_MOTION, IN_A_PLAN)
    named = rows.named - {series.column.quantity for series in rows.series}
    return any(re.search(rf'\b({s[q]})\b', words) for s in suspects for q in named & s.keys())


def _is_derived(rows: Rows, position: int, plan: Profile | None) -> bool:
    """Tell a spreadsheet's own energy, charge or duration, by row or as a running total."""
    if not plan:
        return False
    unit = last_unit(rows.unread[position])
    if unit in units.SECONDS:
        known, total = units.SECONDS, plan.spans().sum()
    elif unit in units.AMP_HOURS and plan.current_a is not None:
        known, total = units.AMP_HOURS, np.abs(plan.current_a) @ plan.spans() / 3600.0
    elif unit in units.WATT_HOURS and (watts := plan.watts()) is not None:
        known, total = units.WATT_HOURS, np.abs(watts) @ plan.spans() / 3600.0
    else:
        return False
    cells = _sizes(rows, position) * known[unit][0]
    return bool(np.isclose([cells.sum(), cells.max()], total, rtol=TOLERANCE).any())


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
            + _fix(rows, quantity, position, suspects[quantity])
        )


def _may_matter(rows: Rows, quantity: str, position: int, words: str) -> bool:
    cells = {cell.strip().lower() for cell in rows.sampled(position)}
    is_set = r'.*[1-9].*|yes|y|true|on|x' if quantity in SWITCHES else r'\W*[\d.,]*[1-9].*'
    if not any(re.fullmatch(is_set, cell) for cell in cells):
        return False
    if 'pitch' in words and _sizes(rows, position).mean() < LEVEL:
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


def _fix(rows: Rows, quantity: str, position: int, pattern: str) -> str:
    heading = rows.unread[position]
    words = words_of(heading)
    if quantity == UNMODELLED:
        return 'a route cannot have it, so write out what it stands for, or delete it'
    if quantity == LOAD:
        return 'if it is a load, give it in watts under a heading like lift_w, and else delete it'
    if read := rows.one(quantity):
        keep = read.column.flag(name_of(read.column))
        verb = 'work it into' if quantity == 'z_m' else 'add it to'
        return f'{verb} {read.heading}, or to read that alone, give {keep}'
    leave = f'or to leave it out, give {caller.column(quantity, "")}'
    unit, known = last_unit(heading), units_of(quantity)
    other = {'velocity_z_mps': _HEIGHT, 'z_m': f'{_SLOPE}|climb|depth|pitch', 'flying': 'landed'}
    is_other = re.search(rf'\b({other.get(quantity, "$^")})\b', words) or 'vd' in words.split()
    if quantity == 'slope_rad' and unit not in known:
        return f'convert it to a column slope_deg (a grade of 10% is 5.71), {leave}'
    # A last word that does not name the quantity may be a unit that is unknown here.
    is_plain = re.search(rf'\b({pattern})$', words) and not re.search(r'[(\[%]', heading)
    is_plain = is_plain or not known or ' ' not in words or unit in known
    if is_other or unit in units.UNCONVERTED or not is_plain:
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
        is_current = (unit in units.AMPS or _CURRENT.search(words)) and not _OTHER.search(words)
        is_twin |= bool(is_current and _SECOND.search(words))
        is_whole = column.rank == OWN or _WHOLE.search(own)
        if not is_twin and (is_whole or not is_current):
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
            add = 'add them up in one column'
            if factor == abs(column.factor):
                add = f'give {sum_flag(name, {column.position: column.heading, position: heading})}'
            alone = column.flag(name)
            if not is_twin or ratio > 1.0:
                alone = f'{column_flag(name, heading, position)} or {alone}'
            raise InputError(
                f'{rows.place}: {quoted(heading)} is {ratio:.3g} times {current.heading}, so the '
                f"pack's current is unclear; if one is the whole load, give {alone}, and if the "
                f'load is their sum, {add}'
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
