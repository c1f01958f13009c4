"""YAML text as a tree of nodes that remember their lines, with its faults put in plain words."""

from __future__ import annotations

import re
from typing import Any

import yaml

from sim_power.core.errors import InputError

MAX_DEPTH = 20
ALIAS = 'alias'  # the tag of the scalar that stands for an alias, which is never followed
BARE_BRACE = 'YAML takes { for the start of a map; put a name with {namespace} in quotes'

_TOO_DEEP = f'nested deeper than {MAX_DEPTH} levels; flatten it'
_NO_BREAK_SPACE = 'there are no-break spaces here, as from a web page; type plain ones'
_Loader = getattr(yaml, 'CSafeLoader', yaml.SafeLoader)


def place_of(source: str, node: Any) -> str:
    return f'{source}:{node.start_mark.line + 1}'


def documents(text: str, source: str) -> list[yaml.Node]:
    """Return the root of each document in a text."""
    if space := re.search('^ *\xa0', text, re.M):
        number = text.count('\n', 0, space.start()) + 1
        raise InputError(f'{source}:{number}: {_NO_BREAK_SPACE}')
    try:
        return _compose(text, source)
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
            problem = BARE_BRACE
        else:
            problem = f'not valid YAML ({error.problem}); check indentation, colons and brackets'
        raise InputError(f'{source}:{number + 1}: {problem}') from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError(f'{source}: holds control characters; save it as plain text') from None


def _compose(text: str, source: str) -> list[yaml.Node]:
    """Build the tree here, as PyYAML's own would expand aliases and recurse without a limit."""
    roots: list[Any] = []
    unfinished: list[Any] = []
    for event in yaml.parse(text, Loader=_Loader):
        siblings = unfinished[-1].value if unfinished else roots
        mark: Any = event.start_mark  # libyaml's has a class of its own
        if isinstance(event, yaml.ScalarEvent):
            end: Any = event.end_mark
            siblings.append(yaml.ScalarNode('', event.value, mark, end, event.style))
        elif isinstance(event, yaml.AliasEvent):
            siblings.append(yaml.ScalarNode(ALIAS, f'*{event.anchor}', mark, mark))
        elif isinstance(event, yaml.CollectionStartEvent):
            is_map = isinstance(event, yaml.MappingStartEvent)
            node_type = yaml.MappingNode if is_map else yaml.SequenceNode
            siblings.append(node_type('', [], mark, flow_style=event.flow_style))
            unfinished.append(siblings[-1])
            if len(unfinished) > MAX_DEPTH:
                raise InputError(f'{place_of(source, event)}: {_TOO_DEEP}')
        elif isinstance(event, yaml.CollectionEndEvent):
            node = unfinished.pop()
            node.end_mark = event.end_mark
            if isinstance(node, yaml.MappingNode):
                node.value = list(zip(siblings[::2], siblings[1::2], strict=True))
    return roots
