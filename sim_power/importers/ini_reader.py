"""Reading YARP's configuration files: `key value` lines in [GROUP]s, with lists in brackets.

configparser gives no key's line, loses a repeated key and joins an indented one to the value above,
and shlex refuses an apostrophe and knows no // comments.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from sim_power.core.errors import InputError, quoted
from sim_power.importers.tree import Element, TreeBuilder

MAX_LINE = 100_000  # characters

_BEFORE_COMMENT = re.compile(r'(?:"[^"]*"|(?!(?<!\S)(?://|#|;)).)*')
_ASSIGNMENT = re.compile(r'([^\s=(]*)\s*=?\s*(.*)')


def read_ini(text: str, source: str) -> Element:
    """Return a root over the groups, and over any keys that come before them."""
    builder = TreeBuilder(source)
    for number, line in _lines(text, source):
        if line.startswith('['):
            if builder.current is not builder.root:
                builder.close()
            builder.open(line.strip('[] \t'), number)
        elif line and (found := _ASSIGNMENT.fullmatch(line)):
            builder.open(found[1], number).text = found[2]
            builder.close()
    return builder.root


def words(text: str, place: str) -> list[str]:
    """Split a value such as (a b), (a, b) or "a b"."""
    if text.count('(') != text.count(')') or text.count('"') % 2:
        raise InputError(f'{place}: {quoted(text)} is not closed; end it on the same line')
    inner = text.strip('() \t')
    if re.search(r'\d,\d', inner) and re.search(r'[^,\s]\s+[^,\s]|,\s', inner):
        raise InputError(
            f'{place}: {quoted(text)} seems to have decimal commas, which YARP takes for '
            'separators; write decimal points'
        )
    return [word.strip('"') for word in re.findall(r'"[^"]*"|[^\s,]+', inner)]


def _lines(text: str, source: str) -> Iterator[tuple[int, str]]:
    """Yield each line without its comment. One that ends in a backslash joins the next."""
    held = ''
    for number, raw in enumerate([*text.split('\n'), ''], 1):
        if len(held) + len(raw) > MAX_LINE:
            raise InputError(
                f'{source}:{number}: longer than the limit of {MAX_LINE} characters; '
                'check that it is the right file'
            )
        found = _BEFORE_COMMENT.match(raw)
        line = (held + (found[0] if found else '')).strip()
        held = line[:-1] + ' ' if line.endswith('\\') else ''
        yield number, '' if held else line
