"""Recognising a table that has a row for each topic or quantity, where we need a column."""

from __future__ import annotations

import re
from contextlib import suppress

from sim_power.core import caller
from sim_power.core.errors import InputError, quoted
from sim_power.logs.tables.cells import MOST_BATTERIES, BadCell, tidy
from sim_power.logs.tables.choice import name_of
from sim_power.logs.tables.headings import column_flag, read_heading
from sim_power.logs.tables.vocabulary import INSTANCE, LOADS

VALUE = re.compile(r'_?(value|val|reading|data)s?', re.IGNORECASE)


def refuse_long_form(place: str, headings: list[str], sample: list[list[str]]) -> None:
    """Refuse a table with one column of values, and a column that says what each row's is."""
    values = [i for i, heading in enumerate(headings) if VALUE.fullmatch(heading)]
    for position, heading in enumerate(headings if values else ()):
        names = list(dict.fromkeys(_texts(sample, position)))
        if not names or not all(re.match(r'[\W_]*[^\W\d]', name) for name in names):
            continue
        columns = [read_heading(name) for name in names]
        loads = [(n, c) for n, c in enumerate(columns) if c and c.quantity in LOADS]
        if not (loads or len(names) > 1 or heading.lower() == 'topic'):
            continue
        fix = 'export it with a column for each'
        if (
            len(loads) == 1
            and len(names) <= MOST_BATTERIES
            and not re.search(r'\d', ''.join(names))
        ):
            number, load = loads[0]
            flags = (
                column_flag(INSTANCE, heading, position),
                column_flag(name_of(load), headings[values[0]], values[0]),
            )
            fix += (
                f', or to read {quoted(names[number])} alone, give '
                f'{" ".join(flags).replace("} columns={", ", ")} '
                + caller.option('instance', number)
            )
        raise InputError(f'{place}: has a row for each {quoted(heading)}; {fix}')


def _texts(sample: list[list[str]], position: int) -> list[str]:
    texts = []
    for row in sample:
        with suppress(BadCell, IndexError):
            texts.append(tidy(row[position]))
    return list(filter(None, texts))
