"""Which values a node takes from the blocks that match it, and what no node takes.

What is left over is a fault, unless it is plainly another package's.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from sim_power.config.kinds import KINDS, Kind, installed_kinds
from sim_power.config.names import (
    deeper_overrides,
    nested_robots,
    node_blocks,
    node_names,
    tail_of,
)
from sim_power.config.ownership import COMMON_NAMES, OTHER, Vocabulary, names_of, slip_for
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import Param, SettingError, params_of
from sim_power.core.params.reader import COMMAND_LINE, Block, Entry

ROS_SWITCHES = {
    name: Param(name, False, bool, '')
    for name in ('use_sim_time', 'start_type_description_service')
}
QOS_OVERRIDES = 'qos_overrides.'
RATES = ('update_rate', 'period')  # no energy depends on them
_ELSE_MOVE_IT = "if it is another package's, give it to that package's nodes alone"


def entries_for(kind: Kind, blocks: Iterable[Block], warn: Warn) -> dict[str, Entry]:
    """Return a node's values by name. Later blocks win."""
    given: dict[str, list[tuple[Block, Entry]]] = {}
    for block in blocks:
        for key, entry in block.entries.items():
            if _is_taken(kind, block, key, warn):
                if entry.fault:
                    raise InputError(entry.fault)
                given.setdefault(key, []).append((block, entry))
    for key, (*hidden, (last_block, _)) in given.items():
        for block, _ in hidden:
            if notice := _overridden(key, block, last_block):
                warn(notice)
    return {key: sources[-1][1] for key, sources in given.items()}


def _is_taken(kind: Kind, block: Block, key: str, warn: Warn) -> bool:
    entry, declared = block.entries[key], params_of(kind.settings_type)
    if key.startswith(QOS_OVERRIDES):
        text = 'qos_overrides are ignored by sim_power, whose QoS is fixed'
        warn(Notice('qos_overrides_ignored', block.place, text))
        return False
    if not (block.is_for_all or block.lenient):
        return True  # so that an unknown name is refused
    if entry.fault:
        # A bare {namespace} reads as a map under the parameter's name.
        key = key.removesuffix('.namespace')
    elif block.is_for_all and key in COMMON_NAMES and (problem := _problem(kind, key, entry)):
        if key in RATES or not _is_meant_for(params_of(kind.settings_type).get(key), entry):
            text = f"{problem}; it is taken to be another package's"
            warn(Notice('shared_value_ignored', entry.place, text))
        else:
            warn(Notice('shared_value_invalid', entry.place, str(problem), _ELSE_MOVE_IT))
        return False
    return key in declared or key in ROS_SWITCHES or key == 'kind'


def _problem(kind: Kind, key: str, entry: Entry) -> SettingError | None:
    """Return why a node could not take a value, if it has that parameter."""
    declared = params_of(kind.settings_type).get(key)
    if key == 'kind':
        declared = Param(key, '', str, '', choices=tuple(installed_kinds() | {kind.name: kind}))
    return _problem_with(declared, entry) if declared else None


def _problem_with(declared: Param, entry: Entry) -> SettingError | None:
    try:
        declared.parse(entry.value)
    except SettingError as error:
        return error
    return None


def _is_meant_for(declared: Param | None, entry: Entry) -> bool:
    """Tell whether a value is of a parameter's sort, valid or not."""
    first = str(entry.value[0] if isinstance(entry.value, list) and entry.value else entry.value)
    if not declared or (isinstance(entry.value, list) and not declared.is_list):
        return False
    if declared.choices:
        return slip_for(first, frozenset(declared.choices)) is not None
    if declared.item is bool:
        return first.lower() in ('0', '1') or not _problem_with(declared, entry)
    is_number = bool(re.match(r'\[?[+-]?\.?\d', first))
    return is_number if declared.item is not str else not _problem_with(declared, entry)


def _overridden(key: str, earlier: Block, later: Block) -> Notice | None:
    """Tell of a value that a later block of its file hides, unless that one is more specific."""

    def literals(block: Block) -> int:
        return sum('*' not in segment for segment in block.segments)

    same_file = earlier.place.rpartition(':')[0] == later.place.rpartition(':')[0] != ''
    entry, last = earlier.entries[key], later.entries[key]
    if not same_file or literals(earlier) < literals(later):
        return None
    if key == 'kind' and earlier.pattern == later.pattern:
        text = f'{earlier.pattern} is given a kind again at {last.place}, but is one node'
        return Notice('node_defined_twice', entry.place, text, 'rename one, or join the two')
    if entry.value == last.value:
        return None
    text = f'{key} is overridden by {last.place}, as later blocks win'
    if literals(earlier) > literals(later):
        return Notice('override_hidden', entry.place, text, 'move its block to the end')
    return Notice('overridden_value', entry.place, text)


def check_unused(
    blocks: Sequence[Block], nodes: Mapping[str, Kind], spaces: Sequence[str]
) -> Iterator[Notice]:
    """Yield the notices for a whole system, whose `nodes` are given by full name."""
    yield from _blocks_not_run(blocks, nodes, spaces)
    for block in nested_robots(blocks, spaces):
        if name := next(filter(block.matches, nodes), None):
            text = f'{block.pattern} runs as {name}, a part of this robot'
            fix = f"write {tail_of(block)} if it is another robot's"
            yield Notice('nested_robot', block.place, text, fix)
    yield from check_unused_values(blocks, nodes, is_whole=True)


def check_unused_values(
    blocks: Sequence[Block], nodes: Mapping[str, Kind], is_whole: bool = False
) -> Iterator[Notice]:
    """Yield a notice for each name that no node knows. One given by --set is refused.

    Unless `nodes` are the whole system, a flag may be for a node in another process.
    """
    for block in blocks:
        is_flag = block.place == COMMAND_LINE
        if not (is_flag or block.is_for_all or block.lenient):
            continue  # its node has refused any unknown name
        kinds = [kind for name, kind in nodes.items() if block.matches(name)]
        if kinds:
            yield from _unknown_names(block, kinds)
        elif is_flag:
            names = ', '.join(sorted({name.rpartition('/')[2] for name in nodes}))
            problem = f'there is no node {quoted(block.pattern.removeprefix("/**/"))}'
            if not block.lenient:
                raise InputError(f'{problem}; use one of {names}')
            if (words := Vocabulary(nodes)).looks_ours(block):
                guess, name = words.node_meant(block), block.segments[-1]
                is_slip = guess and guess.rstrip('0123456789') != name.rstrip('0123456789')
                fix = f'did you mean {guess}?' if is_slip else f'this process runs {names}'
                flag = f'-p {", ".join(block.entries)}'
                if is_slip or (is_whole and all(n.rpartition('/')[2] != name for n in nodes)):
                    yield Notice('unknown_node', flag, problem, fix)
                else:
                    yield Notice('foreign_value', flag, f'{problem} here, so it is ignored', fix)


def _unknown_names(block: Block, kinds: Sequence[Kind]) -> Iterator[Notice]:
    declared = {name: p for kind in kinds for name, p in params_of(kind.settings_type).items()}
    known = frozenset({*declared, 'kind', *ROS_SWITCHES})
    for key, entry in block.entries.items():
        if key in known or key.startswith(QOS_OVERRIDES):
            continue
        problem = f'{key[:80]}: no such parameter'
        if block.place == COMMAND_LINE and not (block.lenient and block.is_for_all):
            guess = nearest(key, known)
            fix = f'did you mean {guess}?' if guess else 'see docs/nodes.md for the names'
            if not block.lenient:
                raise InputError(f'{entry.place}: {problem}; {fix}')
            yield Notice('unknown_parameter', entry.place, problem, fix)
            continue
        # A name of another of our kinds is no slip: its node may run in another process.
        guess = None if key in names_of(KINDS.values()) else slip_for(key, known)
        if guess and (guess not in COMMON_NAMES or _is_meant_for(declared.get(guess), entry)):
            fix = f'{_ELSE_MOVE_IT}; or did you mean {guess}?'
            yield Notice('unknown_parameter', entry.place, problem, fix)
        elif block.lenient:
            text = f"{problem} here, so it is taken to be another node's"
            yield Notice('foreign_value', entry.place, text)


def _blocks_not_run(
    blocks: Sequence[Block], nodes: Mapping[str, Kind], spaces: Sequence[str]
) -> Iterator[Notice]:
    not_run = [name for name in node_names(blocks, spaces) if name not in nodes]
    words = Vocabulary(nodes)
    overrides = deeper_overrides(blocks)
    if any(block.matches(name) for block in overrides for name in nodes):
        overrides = []  # this robot is named in that way, so the rest are other robots'
    theirs = [block for block in blocks if 'kind' in block.entries and not words.looks_ours(block)]
    for block in node_blocks(blocks):
        name = block.segments[-1]
        kindless = next(filter(block.matches, not_run), None)
        is_left_in_root = block.segments == [name] and '' not in spaces and f'/{name}' not in nodes
        is_idle = block in overrides
        if any(other.matches(kindless or block.pattern) for other in theirs):
            continue
        if not (kindless or is_left_in_root or is_idle) or not words.looks_ours(block):
            continue
        if kindless:
            guess = words.node_meant(block) or nearest(name, words.nodes)
            fix = f"give it one, which is {OTHER} if it is another package's"
            if guess and guess != name:
                fix += f', or did you mean {guess}?'
            yield Notice('no_kind', kindless, 'has no kind, so it is not run', fix)
        elif is_left_in_root:
            text = f'{name} is in the root namespace, so it is left out of {spaces[0]}'
            fix = f"name the block /**/{name}, or if it is another package's write kind: {OTHER}"
            yield Notice('unused_block', block.place, text, fix)
        else:
            fix = (
                'give it a kind if it is a node of its own, or write '
                f"{tail_of(block)} if it is another robot's"
            )
            yield Notice('unused_block', block.place, f'{block.pattern} matches no node here', fix)
