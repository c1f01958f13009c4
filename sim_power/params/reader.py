"""Reading ROS 2 parameter files into blocks that remember their lines.

Scalars stay text here. Each parameter parses its own, so `1e3` is a number and a serial number
keeps its leading zeros.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from sim_power.errors import InputError, nearest, quoted
from sim_power.files import read_text
from sim_power.params.declaration import NUMBER

MAX_BYTES = 2**20
MAX_DEPTH = 20
MAX_BLOCKS = 2000
PARAMETERS = 'ros__parameters'

_BARE_BRACE = 'YAML takes { for the start of a map; put a name with {namespace} in quotes'
_TOO_DEEP = f'nested deeper than {MAX_DEPTH} levels; flatten it'
_NO_BREAK_SPACE = 'there are no-break spaces here, as from a web page; type plain ones'
_QUOTES = ('"', "'")
_Loader = getattr(yaml, 'CSafeLoader', yaml.SafeLoader)
_INTEGER = re.compile(r'[+-]?\d+', re.A)
_SWITCH = re.compile('[YyNn]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF')
_SEGMENT = re.compile(r'\*\*?|[A-Za-z_]\w{0,199}', re.A)


class Entry(NamedTuple):
    value: Any
    place: str  # file and line, or the flag that gave it


@dataclass
class Block:
    """The parameters under one node name, which may hold the wildcards * and **."""

    pattern: str
    place: str
    entries: dict[str, Entry] = field(default_factory=dict)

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
    blocks: list[Block] = []
    for root in _documents(text, source):
        if not isinstance(root, yaml.MappingNode):
            if root.value == '':
                continue
            raise InputError(
                f'{_place(source, root)}: not a parameter file; start with a node name, '
                f"such as '/**/battery:', and put '{PARAMETERS}:' under it"
            )
        blocks += _blocks(source, root, '')
    if len(blocks) > MAX_BLOCKS:
        raise InputError(
            f'{source}: {len(blocks)} blocks are more than the limit of {MAX_BLOCKS}; '
            "let robots share blocks, as in '/**/battery:'"
        )
    if not blocks:
        raise InputError(
            f"{source}: holds no parameters; add a block such as '/**/battery:' with "
            f"'{PARAMETERS}: {{kind: battery}}' under it"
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


def _place(source: str, node: Any) -> str:
    return f'{source}:{node.start_mark.line + 1}'


def _documents(text: str, source: str) -> list[yaml.Node]:
    if space := re.search('^ *\xa0', text, re.M):
        number = text.count('\n', 0, space.start()) + 1
        raise InputError(f'{source}:{number}: {_NO_BREAK_SPACE}')
    try:
        depth = 0
        for event in yaml.parse(text, Loader=_Loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise InputError(f'{_place(source, event)}: {_TOO_DEEP}')
            if isinstance(event, yaml.AliasEvent):
                raise InputError(
                    f'{_place(source, event)}: ROS cannot read YAML aliases; write the value out'
                )
        return list(yaml.compose_all(text, Loader=_Loader))
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        lines = text.split('\n')
        line = ''.join(lines[number : number + 1])
        if 'nesting' in str(error.problem):  # some builds of libyaml have a limit of their own
            problem = _TOO_DEEP
        elif '\t' in line:
            problem = 'YAML allows no tab here; indent with spaces'
        elif '\xa0' in ''.join(lines[max(number - 1, 0) : number + 1]):
            problem = _NO_BREAK_SPACE
        elif line.lstrip().startswith('*'):
            problem = 'YAML takes a leading * for an alias; start the name with a slash'
        elif '{namespace}' in line and not re.search('[\'"]', line):
            problem = _BARE_BRACE
        else:
            problem = f'not valid YAML ({error.problem}); check indentation, colons and brackets'
        raise InputError(f'{source}:{number + 1}: {problem}') from None
    except yaml.YAMLError:
        raise InputError(f'{source}: holds control characters; save it as plain text') from None


def _pairs(source: str, mapping: yaml.MappingNode) -> Iterator[tuple[str, str, yaml.Node]]:
    for key, value in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(
                f'{_place(source, key)}: a key must be a plain name; expand any template first'
            )
        yield key.value, _place(source, key), value


def _blocks(source: str, mapping: yaml.MappingNode, prefix: str) -> Iterator[Block]:
    for key, place, value in _pairs(source, mapping):
        if key == PARAMETERS:
            if not prefix:
                raise InputError(
                    f"{place}: {PARAMETERS} has no node name; put it under one, like '/**/battery:'"
                )
            block = Block(prefix, _place(source, mapping))
            if not isinstance(value, yaml.MappingNode):
                raise InputError(
                    f"{place}: {PARAMETERS} has no 'name: value' lines; indent them under it, "
                    'with a space after each colon'
                )
            _collect(source, value, '', block.entries)
            yield block
        elif _is_misspelt(key, value):
            raise InputError(f'{place}: {quoted(key)} is misspelt; write {PARAMETERS}, with two _')
        elif not isinstance(value, yaml.MappingNode):
            raise InputError(
                f"{place}: {quoted(key)} is not under '{PARAMETERS}:'; "
                'put that line under the node name, and indent the parameters under it'
            )
        elif '//' in key or not all(map(_SEGMENT.fullmatch, key.strip('/').split('/'))):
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
        if name in into:
            raise InputError(f'{place}: {name} is also given at {into[name].place}; keep one')
        if key == PARAMETERS:
            raise InputError(
                f"{place}: {PARAMETERS} is inside another node's parameters; indent its node less"
            )
        if isinstance(node, yaml.MappingNode):
            _collect(source, node, name + '.', into)
        elif isinstance(node, yaml.SequenceNode):
            into[name] = Entry(_list(place, name, node), place)
        elif node.value == '' and node.style not in _QUOTES:  # type: ignore[attr-defined]
            if key == 'namespace' and mapping.flow_style:
                raise InputError(f'{place}: {_BARE_BRACE}')
            raise InputError(
                f"{place}: {name} has no value; write 'name: value', with a space after the colon "
                'and a decimal point in numbers'
            )
        else:
            into[name] = Entry(node.value, place)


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
