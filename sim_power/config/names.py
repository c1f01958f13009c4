"""The full names of nodes: from a file's blocks, and through `__node` and `__ns` remaps."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from sim_power.config.ownership import our_blocks
from sim_power.core.errors import InputError, quoted
from sim_power.core.params.reader import COMMAND_LINE, Block

NAME, NAMESPACE = '__node', '__ns'
T = TypeVar('T')


class NameRule(NamedTuple):
    node: str  # the only node that it applies to, or '' for any
    part: str  # NAME or NAMESPACE
    value: str


def clean_namespace(text: str) -> str:
    """Return '' or '/a/b'."""
    if not re.fullmatch(r'([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?', name := text.strip('/'), re.A):
        raise InputError(
            f'{quoted(text)} is not a namespace; use letters, digits and underscores, '
            'starting with a letter'
        )
    return f'/{name}' if name else ''


def name_rule(remap: str) -> NameRule | None:
    """Read a remap of a node's name or namespace. That of a topic or service gives None."""
    source, found, target = remap.partition(':=')
    node, _, part = source.rpartition(':')
    if not found or part not in (NAME, '__name', NAMESPACE):
        return None
    if node:
        _check_node_name(node)
    if part == NAMESPACE:
        return NameRule(node, NAMESPACE, clean_namespace(target))
    _check_node_name(target)
    return NameRule(node, NAME, target)


def _check_node_name(name: str) -> None:
    if not (name.isascii() and name.isidentifier()):
        raise InputError(f'{quoted(name)} is not a node name; use letters, digits and _')


def first_rule(rules: Sequence[NameRule], part: str, node: str) -> NameRule | None:
    return next((rule for rule in rules if rule.part == part and rule.node in ('', node)), None)


def remapped(full_name: str, rules: Sequence[NameRule]) -> str:
    """Apply the first rule for the name, then the first for the namespace of that new name."""
    namespace, _, name = full_name.rpartition('/')
    if rule := first_rule(rules, NAME, name):
        name = rule.value
    if rule := first_rule(rules, NAMESPACE, name):
        namespace = rule.value
    return f'{namespace}/{name}'


def named_namespaces(blocks: Sequence[Block]) -> list[str]:
    """Return the namespaces that the file singles out, as in /r2/battery or /r2/**."""
    blocks = our_blocks(blocks)  # Nav2's /local_costmap/local_costmap is no robot
    spaces = (block.segments[:-1] for block in blocks)
    literal = (parts for parts in spaces if parts and not any('*' in part for part in parts))
    overridden = (tail_of(block).rpartition('/')[0] for block in deeper_overrides(blocks))
    return list(dict.fromkeys([*('/' + '/'.join(parts) for parts in literal), *overridden]))


def deeper_overrides(blocks: Sequence[Block]) -> list[Block]:
    """Return the blocks that, like /**/r1/battery beside /**/battery, only adjust one robot.

    One whose namespace has a block with a kind, like /**/arm/motor, is a part of every robot.
    """
    wild = [block for block in node_blocks(blocks) if '*' in block.pattern]
    tails = {tail_of(block) for block in wild}
    parts = {tail_of(block).rpartition('/')[0] for block in wild if 'kind' in block.entries}
    found = []
    for block in wild:
        namespace, _, name = tail_of(block).rpartition('/')
        if namespace and namespace not in parts and f'/{name}' in tails:
            found.append(block)
    return found


def node_names(blocks: Sequence[Block], spaces: Sequence[str]) -> Iterator[str]:
    """Yield, once each, the nodes that the blocks name under the robots' namespaces."""
    overrides = {block.pattern for block in deeper_overrides(blocks)}
    named = node_blocks(blocks)
    owned = _owned(named, spaces)
    seen = set()
    for space in spaces:
        for block in named:
            tail = tail_of(block)
            if tail == block.pattern:
                # Under another robot's name, a block with no kind of its own is only an override.
                is_here = tail.rpartition('/')[0] == space
                is_below = tail.startswith(space + '/') and 'kind' in block.entries
                name = tail if is_here or is_below else ''
            elif block.pattern in owned:
                name = _in_robot(block, space)
            else:
                name = '' if block.pattern in overrides else space + tail
            if name and name not in seen and block.matches(name):
                seen.add(name)
                yield name


def nested_robots(blocks: Sequence[Block], spaces: Sequence[str]) -> list[Block]:
    """Return the blocks like /**/r2/battery, where /**/r1/battery is read as the robot r1's."""
    deep = [block for block in node_blocks(blocks) if tail_of(block).count('/') > 1]
    wild = [block for block in deep if '*' in block.pattern]
    owned = _owned(wild, spaces)
    names = {block.segments[-1] for block in wild if block.pattern in owned}
    return [block for block in wild if block.pattern not in owned and block.segments[-1] in names]


def _owned(blocks: Sequence[Block], spaces: Sequence[str]) -> set[str]:
    return {block.pattern for block in blocks if any(_in_robot(block, space) for space in spaces)}


def node_blocks(blocks: Sequence[Block]) -> list[Block]:
    """Return those that name a node in a file."""
    return [block for block in blocks if not block.is_for_all and block.place != COMMAND_LINE]


def tail_of(block: Block) -> str:
    """Return what follows the last wildcard."""
    return block.pattern.rpartition('*')[2]


def _in_robot(block: Block, space: str) -> str:
    """Return the node of a block that repeats the end of this namespace: /**/r1/battery in /r1."""
    if '*' not in block.pattern:
        return ''
    tail = tail_of(block)
    shared = tail.rpartition('/')[0]
    while shared:
        name = space + tail.removeprefix(shared)
        if space.endswith(shared) and block.matches(name):
            return name
        shared = shared.rpartition('/')[0]
    return ''


def by_own_name(values: Mapping[str, T]) -> dict[str, T]:
    """Key them by the nodes' own names, or by their full names if two of those are alike."""
    short = {name.rpartition('/')[2]: value for name, value in values.items()}
    return short if len(short) == len(values) else dict(values)
