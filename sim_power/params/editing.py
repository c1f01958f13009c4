"""Changing values in a parameter file's text, and leaving all else as it was typed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import yaml

from sim_power.errors import printable
from sim_power.params.reader import Block, parse_blocks
from sim_power.params.writer import yaml_value

_BREAK = re.compile('[\n\x85\u2028\u2029]')  # what YAML counts as the end of a line


def block_for(blocks: Sequence[Block], node: str, name: str) -> Block:
    """Return the last block that names a node, or gives it that parameter."""
    own = [block for block in blocks if block.matches(node)]
    return [block for block in own if name in block.entries or not block.is_for_all][-1]


def with_value(text: str, source: str, node: str, name: str, value: Any, label: str) -> str:
    """Give the node of a full name a value, in the last block that has a say in it.

    Where a line has room for it, a comment gives `label` and the value that was there.
    """
    mapping = block_for(parse_blocks(text, source), node, name).mapping
    starts = [0, *(found.end() for found in _BREAK.finditer(text))]

    def at(mark: Any) -> int:
        return int(starts[mark.line] + mark.column) if mark.line < len(starts) else len(text)

    def line_end(index: int) -> int:
        found = _BREAK.search(text, index)
        return found.start() if found else len(text)

    new, note = yaml_value(value), f'  # {printable(label)}'
    if old := next((item for key, item in mapping.value if key.value == name), None):
        start, end = at(old.start_mark), at(old.end_mark)
        if mapping.flow_style or old.start_mark.line != old.end_mark.line:
            return text[:start] + new + text[end:]
        rest = re.sub(rf'^{re.escape(note)}(, was [^#]*?)?(?=  #|$)', '', text[end : line_end(end)])
        rest = f'  {rest.strip()}' if rest.strip() else ''
        return f'{text[:start]}{new}{note}, was {text[start:end]}{rest}{text[line_end(end) :]}'
    plain = [
        item
        for key, item in mapping.value
        if isinstance(item, yaml.ScalarNode) and item.end_mark.line == key.start_mark.line
    ]
    if mapping.flow_style:
        place = at(plain[-1].end_mark) if plain else text.index('{', at(mapping.start_mark)) + 1
        added = f', {name}: {new}' if plain else f'{name}: {new}' + (', ' if mapping.value else '')
    else:
        first = mapping.value[0][0].start_mark
        place = line_end(at(plain[-1].end_mark)) if plain else starts[first.line] - 1
        added = f'\n{" " * first.column}{name}: {new}{note}'
    return text[:place] + added + text[place:]
