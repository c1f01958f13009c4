"""Reading YAML as a flat list of values, since ROS writes a.b and a: {b} for the same name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import yaml

from sim_power.core.params.yaml_tree import ALIAS, documents

MOST_DOTS = 4  # at which one key is split

_NULLS = ('~', 'null', 'Null', 'NULL')


class Leaf(NamedTuple):
    path: tuple[str, ...]  # the document's number, then keys and positions in lists
    lines: tuple[int, ...]  # of each part of the path
    text: str
    is_alias: bool  # which is never followed


def read_yaml(text: str, source: str) -> list[Leaf]:
    """Return every scalar as text. Null, {} and [] are empty, and repeated keys are all kept."""
    roots = enumerate(documents(text, source))
    return [leaf for number, root in roots for leaf in _leaves(root, (str(number),), (1,))]


def _leaves(node: yaml.Node, path: tuple[str, ...], lines: tuple[int, ...]) -> Iterator[Leaf]:
    if isinstance(node, yaml.ScalarNode):
        is_null = not node.style and node.value in _NULLS
        yield Leaf(path, lines, '' if is_null else node.value.strip(), node.tag == ALIAS)
    elif not node.value:
        yield Leaf(path, lines, '', False)
    elif isinstance(node, yaml.SequenceNode):
        for number, item in enumerate(node.value):
            yield from _leaves(item, (*path, str(number)), (*lines, item.start_mark.line + 1))
    else:
        for key, value in node.value:
            parts = key.value.split('.', MOST_DOTS) if isinstance(key, yaml.ScalarNode) else ['?']
            line = key.start_mark.line + 1
            yield from _leaves(value, (*path, *parts), lines + (line,) * len(parts))
