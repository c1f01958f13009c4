"""Numbers, switches and times, as people and spreadsheets write them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import date

from sim_power.logs.csv_headers import unit_word

DAY = 86400.0
MISSING = frozenset(['', 'nan', '-nan', 'na', 'n/a', '#n/a', 'null', 'none', '-'])
SWITCHES = {
    **dict.fromkeys(['1', '1.0', '1,0', 'true', 'yes', 'y', 'on'], 1.0),
    **dict.fromkeys(['0', '0.0', '0,0', 'false', 'no', 'n', 'off'], 0.0),
}
LONGEST_CELL = 100

_NUMBER = re.compile(r"([+-]?[\d.,][\d.,' ]*?(?:e[+-]?\d+)?) ?([^\d.,]*)", re.A)
_COULD_BE_THOUSANDS = re.compile(r'[+-]?[1-9]\d{0,2}[.,]\d{3}')
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*")
_MOMENT = re.compile(
    r'(?:(?P<date>.*?\d)(?:t|,? +))?(?P<a>\d{1,6}):(?P<b>[0-5]\d)(?::(?P<c>[0-5]\d))?'
    r'(?P<fraction>[.,]\d+)? ?(?P<half>[ap]m)? ?(?P<zone>z|utc|[+-]\d\d(?::?\d\d)?)?',
    re.A,
)
_MONTHS = ('jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec')
_DATE = re.compile(r'(\d{1,4})([-/. ])(\d\d?|[a-z]{3,9})\2(\d{1,4})', re.A)


class BadCell(ValueError):
    """A cell that cannot be read. The text goes on from the cell's value, and has the fix."""


def tidy(cell: str) -> str:
    if not cell.isascii():
        # NFKC would make 10² into 102.
        cell = ''.join(c if c in '²³¹' else unicodedata.normalize('NFKC', c) for c in cell)
        cell = cell.replace('\N{MINUS SIGN}', '-').replace('’', "'")
    cell = cell.strip().lower()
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


class Clock:
    """Reads clock times and dates, in order, as seconds from the first.

    dateutil takes ten times as long, refuses 25:00:00 and guesses at 01/02/2024, and strptime takes
    twice as long and refuses 25:00:00 and "1 Sept 2026".
    """

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.passed_midnight = False
        self._first: tuple[float, tuple[bool, bool]] | None = None
        self._previous = 0.0
        self._date = ''
        self._days = 0
        self._first_days: dict[str, int] = {}  # by each order of day and month that still fits

    def read(self, cell: str) -> float:
        found = _MOMENT.fullmatch(tidy(cell))
        if not found:
            raise BadCell('is not a time like 08:30:00 or 2026-03-01T08:30:00; write all alike')
        seconds = self._time_of_day(found)
        form = (bool(found['date']), bool(found['zone']))
        self._first = self._first or (seconds, form)
        if form != self._first[1]:
            raise BadCell('differs from the first row in having a date or a zone; write all alike')
        if found['date']:
            if found['date'] != self._date:
                self._date, self._days = found['date'], self._days_to(found['date'])
        elif self._previous - seconds > DAY / 2 and self._previous <= DAY:
            self._days, self.passed_midnight = self._days + 1, True
        self._previous = seconds
        return round(self._days * DAY + (seconds - self._first[0]), 9)

    def _time_of_day(self, found: re.Match[str]) -> float:
        a, b, c, fraction, half, zone = found.group('a', 'b', 'c', 'fraction', 'half', 'zone')
        hours, minutes, seconds = int(a), int(b), int(c or 0)
        if c is None and not (half or zone or found['date'] or self.unit in ('hh:mm', 'h:mm')):
            if not (fraction or self.unit in ('mm:ss', 'm:ss')):
                raise BadCell(
                    'may be hours and minutes, or minutes and seconds; '
                    "head the column 'time (hh:mm)' or 'time (mm:ss)'"
                )
            hours, minutes, seconds = 0, hours, minutes
        if half:
            hours = hours % 12 + (12 if half == 'pm' else 0)
        if zone and zone[0] in '+-':
            offset = 60 * int(zone[1:3]) + int(zone[3:].lstrip(':') or 0)
            minutes -= offset if zone[0] == '+' else -offset
        return (
            3600 * hours + 60 * minutes + seconds + (float('.' + fraction[1:]) if fraction else 0)
        )

    def _days_to(self, text: str) -> int:
        days = _day_numbers(text)
        first = self._first_days or days
        self._first_days = {order: day for order, day in first.items() if order in days}
        spans = {days[order] - day for order, day in self._first_days.items()}
        if not spans:
            raise BadCell('has no date like 2026-03-01; write every date that way')
        if len(spans) > 1:
            raise BadCell('may have the day or the month first; write dates like 2026-03-01')
        return spans.pop()


def _day_numbers(text: str) -> dict[str, int]:
    """Return a date's day number under each order of day and month in which it is a date."""
    found = _DATE.fullmatch(text)
    if not found or not (found[3].isdigit() or found[3][:3] in _MONTHS):
        return {}
    first, last = int(found[1]), int(found[4])
    middle = int(found[3]) if found[3].isdigit() else _MONTHS.index(found[3][:3]) + 1
    year = last + 2000 if last < 100 else last
    orders = {'dmy': (year, middle, first)}
    if len(found[1]) == 4:
        orders = {'ymd': (first, middle, last)}
    elif found[3].isdigit() and found[2] != '.':
        orders['mdy'] = (year, first, middle)
    if len(found[1]) < 4 and len(found[4]) < 4 and found[2] == '-' and found[3].isdigit():
        orders['ymd'] = (first + 2000, middle, last)
    days = {}
    for order, parts in orders.items():
        try:
            days[order] = date(*parts).toordinal()
        except ValueError:
            continue
    return days
