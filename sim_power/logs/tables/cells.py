"""Numbers, switches and states, as people and spreadsheets write them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from sim_power.logs.tables.units import unit_word

MISSING = frozenset(['', 'nan', '-nan', 'na', 'n/a', '#n/a', 'null', 'none', '-', '--', '--.--'])
SWITCHES = {
    **dict.fromkeys(['1', '1.0', '1,0', 'true', 'yes', 'y', 'on'], 1.0),
    **dict.fromkeys(['0', '0.0', '0,0', 'false', 'no', 'n', 'off'], 0.0),
}
LONGEST_CELL = 100
MOST_BATTERIES = 16

_NUMBER = re.compile(r"([+-]?[\d.,][\d.,' ]*?(?:e[+-]?\d+)?) ?([^\d.,]*)", re.A)
_COULD_BE_THOUSANDS = re.compile(r'[+-]?[1-9]\d{0,2}[.,]\d{3}')
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*")
_MODE = r'(c[cvpr]|cc ?cv|rate|constant \w+)?'
_CHARGING = re.compile(rf'{_MODE} ?(c|cha|chg|chrg|charge|charging) ?{_MODE}')
_DISCHARGING = re.compile(rf'{_MODE} ?(d|dch|dchg|dsg|dis|dischg|discharge|discharging) ?{_MODE}')


class BadCell(ValueError):
    """A cell that cannot be read. The text goes on from the cell's value, and has the fix."""


def tidy(cell: str) -> str:
    if not cell.isascii():
        # NFKC would make 10² into 102.
        cell = ''.join(c if c in '²³¹' else unicodedata.normalize('NFKC', c) for c in cell)
        cell = cell.replace('\N{MINUS SIGN}', '-').replace('’', "'")
    cell = cell.strip().lower()
    if cell.startswith('="'):  # as loggers write what a spreadsheet must not reformat
        cell = cell[1:].strip('"')
    if len(cell) > LONGEST_CELL:
        raise BadCell('is too long; write one number')
    return cell


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that the cells prove, if any does: 1.250 and 1,250 prove nothing."""
    for cell in cells:
        found = len(cell) <= LONGEST_CELL and _NUMBER.fullmatch(tidy(cell))
        if found and not _COULD_BE_THOUSANDS.fullmatch(found[1]):
            marks = re.findall('[.,]', found[1])
            if marks:
                repeated = marks.count(marks[-1]) > 1
                return {'.': ',', ',': '.'}[marks[-1]] if repeated else str(marks[-1])
    return None


def read_number(cell: str, mark: str | None, unit: str) -> float:
    """Read a number whose decimal mark is `mark`, or is not known. What is missing is NaN."""
    text = tidy(cell)
    if text in MISSING:
        return math.nan
    found = _NUMBER.fullmatch(text)
    if not found:
        raise BadCell('is not a number; write one, or delete the row')
    digits, suffix = found.groups()
    if suffix and unit_word(suffix) != unit:
        raise BadCell('is not a plain number; write the number alone, and its unit in the heading')
    if mark is None and _COULD_BE_THOUSANDS.fullmatch(digits):
        raise BadCell(
            f'may be {digits.replace(",", ".")} with decimals or {re.sub("[.,]", "", digits)}; '
            'save it without thousands separators, or with another number of decimals'
        )
    whole, point, decimals = digits.partition(mark or '.')
    if _GROUPED.fullmatch(whole):
        whole = re.sub("[.,' ]", '', whole)
    try:
        if '.' not in whole:
            return float(f'{whole}.{decimals}' if point else whole)
    except ValueError:
        pass
    kind = 'comma' if mark == ',' else 'point'
    raise BadCell(f'is not a number with a decimal {kind}, as the others are; write all alike')


def read_switch(cell: str) -> float:
    text = tidy(cell)
    if text not in SWITCHES and text not in MISSING:
        raise BadCell('is not a switch; write 1 or 0, or true or false')
    return SWITCHES.get(text, math.nan)


@lru_cache(maxsize=256)
def read_state(cell: str) -> float:
    """Return 1 for a word that says charging, -1 for discharging, and 0 for any other."""
    words = re.sub(r'[\W_]+', ' ', cell[:LONGEST_CELL].lower()).strip()
    return -1.0 if _DISCHARGING.fullmatch(words) else float(bool(_CHARGING.fullmatch(words)))


def read_cell_voltages(cell: str) -> float:
    """Add up MAVLink's list of millivolts, in which 65535 is a cell that is not there."""
    volts = [float(number) for number in re.findall(r'\d+', cell[: 2 * LONGEST_CELL])]
    return sum(number for number in volts if number != 65535) or math.nan


def read_instance(cell: str, names: list[str]) -> float:
    """Return a battery's place in `names`, which grows as they appear."""
    name = tidy(cell)
    if name in MISSING:
        return math.nan
    if name not in names:
        if len(names) == MOST_BATTERIES:
            raise BadCell(f'is past the limit of {MOST_BATTERIES} batteries; split the log')
        names.append(name)
    return float(names.index(name))


def read_supply_status(cell: str) -> float:
    """Read a BatteryState's power_supply_status as `read_state` reads a word."""
    return {'1': 1.0, '2': -1.0}.get(cell.strip().partition('.')[0], 0.0)
