"""Reading ROS 2 parameter files into blocks that remember their lines.

Scalars stay text here. Each parameter parses its own, so `1e3` is a number and a serial number
keeps its leading zeros. A fault in a value is recorded, not raised: the file may be shared, and
only the node that takes the value can tell whether it is ours.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.files import read_text
from sim_power.core.params.declaration import NUMBER
from sim_power.core.params.yaml_tree import ALIAS, BARE_BRACE, documents, place_of

MAX_BYTES = 2**20
MAX_BLOCKS = 2000
PARAMETERS = 'ros__parameters'
COMMAND_LINE = 'command line'  # the place of a block of values that were typed as flags
GIVEN = 'params'  # and of one that a program gave as a dict

_NO_ALIASES = 'ROS cannot read YAML aliases; write the value out'
_QUOTES = ('"', "'")
_INTEGER = re.compile(r'[+-]?\d+', re.A)
_SWITCH = re.compile('[YyNn]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF')
_NAME = re.compile(r'[A-Za-z_/][\w./-]*')
_SEGMENT = re.compile(r'\*\*?|[A-Za-z_]\w{0,199}', re.A)


class Entry(NamedTuple):
    value: Any
    place: str  # file and line, or the flag that gave it
    fault: str = ''  # the error for a node that takes this value


@dataclass
class Block:
    """The parameters under one node name, which may hold the wildcards * and **."""

    pattern: str
    place: str
    entries: dict[str, Entry] = field(default_factory=dict)
    lenient: bool = False  # a name that no node knows gets a warning, not an error
    mapping: Any = field(default=None, compare=False, repr=False)  # its YAML node, in a file

    @property
    def segments(self) -> list[str]:
        return self.pattern.strip('/').split('/')

    @property
    def is_for_all(self) -> bool:
        return self.segments[-1].startswith('*')

    def matches(self, full_name: str) -> bool:
        head, tail = self.pattern.partition('/*')[0], self.pattern.rpartition('*')[2]
        if not (full_name.startswith(head) and full_name.endswith(tail)):
            return False  # the usual case in a fleet's file, decided cheaply
        names = full_name.strip('/').split('/')
        reached = {0}  # how many names the segments so far can have taken
        for segment in self.segments:
            if segment == '**':
                reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
            else:
                reached = {i + 1 for i in reached if i < len(names) and segment in ('*', names[i])}
        return len(names) in reached


def read_blocks(path: str | Path) -> list[Block]:
    return parse_blocks(read_text(path, MAX_BYTES), str(path))


def parse_blocks(text: str, source: str) -> list[Block]:
    blocks = parse_any_blocks(text, source)
    if not blocks:
        raise InputError(
            f"{source}: holds no parameters; add a block such as '/**/battery:' with "
            f"'{PARAMETERS}: {{kind: battery}}' under it"
        )
    return blocks


def blocks_of(nodes: Mapping[str, Any], prefix: str = '') -> list[Block]:
    """Read a dict that is a loaded parameter file, or that has each node's values by its name."""
    blocks = []
    for name, values in nodes.items():
        if not (isinstance(name, str) and _is_node_name(name) and isinstance(values, Mapping)):
            raise InputError(
                f'{GIVEN}: {quoted(name)} is not a node with its parameters; write like '
                "{'battery': {'capacity': 10}}"
            )
        pattern, is_ros = f'{prefix}/{name.strip("/")}', PARAMETERS in values
        if values and not is_ros and all(isinstance(each, Mapping) for each in values.values()):
            blocks += blocks_of(values, pattern)
            continue
        if not (is_ros or prefix or name.startswith('/')):
            pattern = f'/**{pattern}'
        own = values[PARAMETERS] if is_ros else values
        if not isinstance(own, Mapping):
            raise InputError(f'{GIVEN}: the {PARAMETERS} of {name} are no dict; give one')
        blocks.append(Block(pattern, GIVEN, {str(k): Entry(v, GIVEN) for k, v in own.items()}))
    if not blocks:
        raise InputError(f"{GIVEN}: is empty; write like {{'battery': {{'capacity': 10}}}}")
    return blocks


def _is_node_name(key: str) -> bool:
    return '//' not in key and all(map(_SEGMENT.fullmatch, key.strip('/').split('/')))


def parse_any_blocks(text: str, source: str) -> list[Block]:
    """Like `parse_blocks`, for a file that may have none."""
    blocks: list[Block] = []
    for root in documents(text, source):
        if not isinstance(root, yaml.MappingNode):
            if root.value == '':
                continue
            raise InputError(
                f'{place_of(source, root)}: not a parameter file; start with a node name, '
                f"such as '/**/battery:', and put '{PARAMETERS}:' under it"
            )
        blocks += _blocks(source, root, '')
    if len(blocks) > MAX_BLOCKS:
        raise InputError(
            f'{source}: {len(blocks)} blocks are more than the limit of {MAX_BLOCKS}; '
            "let robots share blocks, as in '/**/battery:'"
        )
    return blocks


def parse_assignment(text: str, separator: str, flag: str) -> tuple[str, Entry]:
    """Split a command line's NAME=VALUE, whose value may be quoted as in YAML."""
    name, found, value = text.partition(separator)
    if not found or not name.strip():
        raise InputError(f'{flag} {quoted(text)}: write NAME{separator}VALUE')
    value = value.strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in '\'"':
        value = value[1:-1]
    return name.strip(), Entry(value, flag)


def _pairs(source: str, mapping: yaml.MappingNode) -> Iterator[tuple[str, str, yaml.Node]]:
    for key, value in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(
                f'{place_of(source, key)}: a key must be a plain name; expand any template first'
            )
        yield key.value, place_of(source, key), value


def _blocks(source: str, mapping: yaml.MappingNode, prefix: str) -> Iterator[Block]:
    for key, place, value in _pairs(source, mapping):
        if value.tag == ALIAS:
            raise InputError(f'{place}: {_NO_ALIASES}')
        if key == PARAMETERS:
            if not prefix:
                raise InputError(
                    f"{place}: {PARAMETERS} has no node name; put it under one, like '/**/battery:'"
                )
            if not isinstance(value, yaml.MappingNode):
                raise InputError(
                    f"{place}: {PARAMETERS} has no 'name: value' lines; indent them under it, "
                    'with a space after each colon'
                )
            block = Block(prefix, place_of(source, mapping), mapping=value)
            _collect(source, value, '', block.entries)
            yield block
        elif _is_misspelt(key, value):
            raise InputError(f'{place}: {quoted(key)} is misspelt; write {PARAMETERS}, with two _')
        elif not isinstance(value, yaml.MappingNode):
            raise InputError(
                f"{place}: {quoted(key)} is not under '{PARAMETERS}:'; "
                'put that line under the node name, and indent the parameters under it'
            )
        elif not _is_node_name(key):
            raise InputError(
                f'{place}: {quoted(key)} is not a node name; use letters, digits and '
                'underscores, or * and **, between slashes'
            )
        else:
            yield from _blocks(source, value, f'{prefix}/{key.strip("/")}')


def _is_misspelt(key: str, value: yaml.Node) -> bool:
    """Tell a slip for ros__parameters from a node with a name like it, such as rosapi_params."""
    children = value.value if isinstance(value, yaml.MappingNode) else []
    if any(child.value == PARAMETERS for child, _ in children):
        return False
    return key.lower().startswith('ros') and nearest(key, [PARAMETERS]) is not None


def _collect(source: str, mapping: yaml.MappingNode, prefix: str, into: dict[str, Entry]) -> None:
    for key, place, node in _pairs(source, mapping):
        name = prefix + key
        if key == PARAMETERS:
            raise InputError(
                f"{place}: {PARAMETERS} is inside another node's parameters; indent its node less"
            )
        if name == '<<':  # it could bring in a kind, or any of our names
            raise InputError(f'{place}: {_NO_ALIASES}')
        if name in into:
            fault = f'{place}: {name} is also given at {into[name].place}; keep one'
            into[name] = Entry('', place, fault)
        elif isinstance(node, yaml.MappingNode):
            _collect(source, node, name + '.', into)
        else:
            try:
                into[name] = Entry(_value(place, name, node, mapping), place)
            except InputError as error:
                if mapping.flow_style and not _NAME.fullmatch(key):
                    raise  # a piece of the value before it, as in {capacity: 10,5}
                into[name] = Entry('', place, str(error))


def _value(place: str, name: str, node: Any, parent: yaml.MappingNode) -> str | list[str]:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if any(item.tag == ALIAS for item in items):
        raise InputError(f'{place}: {_NO_ALIASES}')
    if isinstance(node, yaml.SequenceNode):
        return _list(place, name, node)
    if node.value or node.style in _QUOTES:
        return str(node.value)
    if name.endswith('.namespace') and parent.flow_style:
        raise InputError(f'{place}: {BARE_BRACE}')
    raise InputError(
        f"{place}: {name} has no value; write 'name: value', with a space after the colon "
        'and a decimal point in numbers'
    )


def _list(place: str, name: str, node: yaml.SequenceNode) -> list[str]:
    if not all(isinstance(item, yaml.ScalarNode) for item in node.value):
        raise InputError(f'{place}: {name}: ROS cannot read nested lists; write one flat list')
    items = [item.value for item in node.value]
    types = [_ros_type(item) for item in node.value]
    if set(types) == {int, float}:
        floats = (f'{item}.0' if _INTEGER.fullmatch(item) else item for item in items)
        raise InputError(
            f'{place}: ROS cannot read a list that mixes integers and floats; '
            f'write {name}: [{", ".join(floats)}]'
        )
    if len(set(types)) > 1:
        odd = next(item for item, kind in zip(items, types, strict=True) if kind is not types[0])
        raise InputError(
            f'{place}: {name}: ROS reads {quoted(items[0])} and {quoted(odd)} as different types; '
            'write only numbers, or put every entry in quotes'
        )
    return items


def _ros_type(item: yaml.ScalarNode) -> type:
    if item.style in _QUOTES:
        return str
    patterns = ((_SWITCH, bool), (_INTEGER, int), (NUMBER, float))
    return next((kind for pattern, kind in patterns if pattern.fullmatch(item.value)), str)
