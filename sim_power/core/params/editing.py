"""Changing values in a parameter file's text, and leaving all else as it was typed."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import yaml

from sim_power.core.errors import printable
from sim_power.core.params.reader import Block, parse_blocks
from sim_power.core.params.writer import comment, yaml_entry, yaml_value

_BREAK = re.compile('[\n\x85\u2028\u2029]')  # what YAML counts as the end of a line
_COMMENT = re.compile(r'(?<!\S)#.*')
_FLOW_INDENT = ' ' * 4


class _Places:
    """Where in a text its YAML nodes are."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = [0, *(found.end() for found in _BREAK.finditer(text)), len(text)]

    def start(self, node: Any) -> int:
        return self._at(node.start_mark)

    def end(self, node: Any) -> int:
        """YAML itself ends what has no brackets at the next key, past any comments."""
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            last = node.value[-1]
            return self.end(last[1] if isinstance(node, yaml.MappingNode) else last)
        return len(self._text[: self._at(node.end_mark)].rstrip())

    def line_start(self, node: Any) -> int:
        return int(self._lines[node.start_mark.line])

    def line_end(self, index: int) -> int:
        found = _BREAK.search(self._text, index)
        return found.start() if found else len(self._text)

    def _at(self, mark: Any) -> int:
        return int(self._lines[mark.line] + mark.column)


def block_for(blocks: Sequence[Block], node: str, name: str | None = None) -> Block:
    """Return the last block that names a node, or gives it that parameter."""
    own = [block for block in blocks if block.matches(node)]
    return [block for block in own if name in block.entries or not block.is_for_all][-1]


def span_of(text: str, blocks: Sequence[Block], block: Block) -> tuple[int, int]:
    """Return where a block starts and ends, with the comments above it."""
    places, index = _Places(text), blocks.index(block)
    return places.end(blocks[index - 1].mapping) if index else 0, places.end(block.mapping)


def with_value(text: str, source: str, node: str, name: str, value: Any, label: str) -> str:
    """Give the node of a full name a value, in the last block that has a say in it.

    Where a line has room for it, a comment gives `label` and the value that was there.
    """
    mapping, places = block_for(parse_blocks(text, source), node, name).mapping, _Places(text)
    new, note = yaml_value(value), f'  # {printable(label)}'
    for key, old in mapping.value:
        if key.value != name:
            continue
        start, end = places.start(old), places.end(old)
        if isinstance(old, yaml.SequenceNode) and not old.flow_style:
            return f'{text[: places.end(key)]}: {new}{text[end:]}'
        if mapping.flow_style or _BREAK.search(text, start, end):
            return text[:start] + new + text[end:]
        line_end = places.line_end(end)
        rest = re.sub(rf'^{re.escape(note)}(, was [^#]*?)?(?=  #|$)', '', text[end:line_end])
        rest = f'  {rest.strip()}' if rest.strip() else ''
        return f'{text[:start]}{new}{note}, was {text[start:end]}{rest}{text[line_end:]}'
    plain = [
        item
        for key, item in mapping.value
        if isinstance(item, yaml.ScalarNode) and item.end_mark.line == key.start_mark.line
    ]
    if mapping.flow_style:
        place = places.end(plain[-1]) if plain else text.index('{', places.start(mapping)) + 1
        added = f', {name}: {new}' if plain else f'{name}: {new}' + (', ' if mapping.value else '')
    else:
        first = mapping.value[0][0]
        place = places.line_end(places.end(plain[-1])) if plain else places.line_start(first) - 1
        added = f'\n{" " * first.start_mark.column}{name}: {new}{note}'
    return text[:place] + added + text[place:]


def with_entries(
    text: str,
    block: Block,
    removed: Collection[str],
    added: Mapping[str, Any],
    notes: Mapping[str, Sequence[str]],
) -> str:
    """Remove some entries of a block, and add others at its end, each under its notes.

    Every comment stays. A removed entry that has one stays too, as a comment, to give it sense.
    """

    def new_lines(indent: str, comma: str = '') -> str:
        return ''.join(
            ''.join(comment(line, indent) for line in notes.get(name, ()))
            + f'{yaml_entry(name, value, indent)}{comma}\n'
            for name, value in added.items()
        )

    mapping, places = block.mapping, _Places(text)
    if mapping.flow_style:
        start, end = text.index('{', places.start(mapping)) + 1, places.end(mapping) - 1
        kept = _kept_in_flow(text, mapping, removed, start, end)
        return f'{text[:start]}\n{kept}{new_lines(_FLOW_INDENT, ",")}{_FLOW_INDENT}{text[end:]}'
    indent, end = ' ' * mapping.value[0][0].start_mark.column, places.line_end(places.end(mapping))
    kept = _kept_in_block(text, mapping, removed, indent, end)
    return (kept + new_lines(indent))[:-1] + text[end:]


def _kept_in_flow(text: str, mapping: Any, removed: Collection[str], start: int, end: int) -> str:
    """Return what stays of the text between the braces, an entry or a comment to a line."""
    places, kept, done = _Places(text), '', start
    for key, value in mapping.value:
        first, last = places.start(key), places.end(value)
        if key.value in removed:
            kept += _comments(text[done:last])
        else:
            kept += f'{_comments(text[done:first])}{_FLOW_INDENT}{text[first:last]},\n'
        done = last
    return kept + _comments(text[done:end])


def _kept_in_block(text: str, mapping: Any, removed: Collection[str], indent: str, end: int) -> str:
    """Return the lines that stay of the text up to `end`, where the mapping's last line ends."""
    places, kept, done = _Places(text), '', 0
    for key, value in mapping.value:
        if key.value in removed:
            first, last = places.line_start(key), places.line_end(places.end(value))
            kept += text[done:first]
            lines, above = text[first:last], kept[:-1].rpartition('\n')[2].lstrip()
            if _COMMENT.search(lines) or re.match('#(?! was )', above):
                kept += re.sub('(?m)^ *', f'{indent}# was ', lines) + '\n'
            done = last + 1
    return kept + (text[done:end] + '\n' if done < end else '')


def _comments(text: str) -> str:
    return ''.join(f'{_FLOW_INDENT}{each}\n' for each in _COMMENT.findall(text))
