"""Reading JSON with comments and trailing commas.

The json5 package gives no value's line, refuses # comments and `False`, and at 30 kB/s would take
minutes over a file at our limit.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NoReturn

from sim_power.core.errors import InputError, quoted
from sim_power.importers.tree import Element, TreeBuilder, refuse_templates

ITEM = ''  # the name of an array's entries

_TOKEN = re.compile(
    r'(?P<skip>\s+|(?://|#)[^\n]*|/\*.*?\*/)|"[^"\\\n]*(?:\\.[^"\\\n]*){0,1000}"|[\w.+-]+|.', re.S
)
_WORD = re.compile(r'[\w.+-]+')


def read_json(text: str, source: str) -> Element:
    """Return the top value. Scalars stay text, null is empty, and repeated keys are all kept."""
    reader = _Reader(text, source)
    reader.value(ITEM)
    if reader.token:
        reader.refuse('the end of the file')
    return reader.builder.root.children[0]


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for found in _TOKEN.finditer(text):
        if found['skip']:
            line += found[0].count('\n')
        else:
            yield found[0], line
    yield '', line


class _Reader:
    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source
        self.builder = TreeBuilder(source)
        self._tokens = _tokens(text)
        self.token, self.line = next(self._tokens)

    def take(self, mark: str) -> bool:
        """Move past the next token if it is `mark`."""
        if self.token != mark:
            return False
        self.token, self.line = next(self._tokens)
        return True

    def refuse(self, wanted: str) -> NoReturn:
        refuse_templates(self.text, self.source)
        found = quoted(self.token) if self.token else 'the end of the file'
        raise InputError(
            f'{self.source}:{self.line}: not valid JSON (found {found} for {wanted}); '
            'check commas, double quotes and brackets, and write numbers with a decimal point'
        )

    def value(self, name: str) -> None:
        element = self.builder.open(name, self.line)
        if self.take('{'):
            self.members('}')
        elif self.take('['):
            self.members(']')
        elif _WORD.fullmatch(word := self.token):
            element.text = '' if word == 'null' else word
            self.take(word)
        else:
            element.text = self.string('a value').strip()
        self.builder.close()

    def members(self, end: str) -> None:
        while not self.take(end):
            name = ITEM
            if end == '}':
                name = self.string('a key')
                if not self.take(':'):
                    self.refuse('a colon')
            self.value(name)
            if not self.take(',') and self.token != end:
                self.refuse(f'a comma or {end}')

    def string(self, wanted: str) -> str:
        if not self.token.startswith('"'):
            self.refuse(wanted)
        try:
            text: str = json.loads(self.token, strict=False)
        except ValueError:
            self.refuse(wanted)
        self.take(self.token)
        return text
