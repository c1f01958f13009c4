"""Which values a node takes from the blocks that match it, and what no node takes.

What is left over gets a notice, unless it is plainly another package's.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from sim_power.config.kinds import KINDS, Kind, installed_kinds
from sim_power.config.names import deeper_overrides, nested_robots, node_blocks, node_names, tail_of
from sim_power.config.ownership import COMMON_NAMES, Vocabulary, names_of, slip_for
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import Param, SettingError, params_of
from sim_power.core.params.reader import COMMAND_LINE, Block, Entry

ROS_SWITCHES = {
    name: Param(name, False, bool, '')
    for name in ('use_sim_time', 'start_type_description_service')
}
QOS_OVERRIDES = 'qos_overrides.'


def entries_for(kind: Kind, blocks: Iterable[Block], warn: Warn) -> dict[str, Entry]:
    """Return a node's values by name. Later blocks win."""
    given: dict[str, list[tuple[Block, Entry]]] = {}
    for block in blocks:
        for key, entry in block.entries.items():
            if _is_taken(kind, block, key, warn):
                if entry.fault:
                    raise InputError(entry.fault)
                given.setdefault(key, []).append((block, entry))
    for key, (*hidden, (last_block, last)) in given.items():
        for block, entry in hidden:
            if entry.value != last.value and _is_shadowed(block, last_block):
                text = f'{key} is overridden by {last.place}, as later blocks win'
                fix = 'remove one, or move the override to the end'
                warn(Notice('overridden_value', entry.place, text, fix))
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
        text = f"{problem}; it is ignored, as it may be another package's"
        warn(Notice('shared_value_ignored', entry.place, text))
        return False
    return key in declared or key in ROS_SWITCHES or key == 'kind'


def _problem(kind: Kind, key: str, entry: Entry) -> SettingError | None:
    """Return why a node could not take a value, if it has that parameter."""
    declared = params_of(kind.settings_type).get(key)
    if key == 'kind':
        declared = Param(key, '', str, '', choices=tuple(installed_kinds() | {kind.name: kind}))
    try:
        if declared:
            declared.parse(entry.value)
    except SettingError as error:
        return error
    return None


def _is_shadowed(earlier: Block, later: Block) -> bool:
    """Tell whether a value is hidden by a later block of its file that is no more specific."""

    def literals(block: Block) -> int:
        return sum('*' not in segment for segment in block.segments)

    same_file = earlier.place.rpartition(':')[0] == later.place.rpartition(':')[0] != ''
    return same_file and literals(earlier) >= literals(later)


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
    yield from check_unused_values(blocks, nodes)


def check_unused_values(blocks: Sequence[Block], nodes: Mapping[str, Kind]) -> Iterator[Notice]:
    """Yield a notice for each name that no node knows. One given by --set is refused."""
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
                guess = words.node_meant(block)
                is_slip = guess and guess != block.segments[-1]
                fix = f'did you mean {guess}?' if is_slip else f'this process runs {names}'
                flag = f'-p {", ".join(block.entries)}'
                yield Notice('unknown_node', flag, f'{problem}, so it is ignored', fix)


def _unknown_names(block: Block, kinds: Sequence[Kind]) -> Iterator[Notice]:
    known = names_of(kinds) | {'kind', *ROS_SWITCHES}
    for key, entry in block.entries.items():
        if key in known or key.startswith(QOS_OVERRIDES):
            continue
        problem = f'{key[:80]}: no such parameter'
        if block.place == COMMAND_LINE and not block.lenient:
            guess = nearest(key, known)
            fix = f'did you mean {guess}?' if guess else 'see docs/nodes.md for the names'
            raise InputError(f'{entry.place}: {problem}; {fix}')
        # A name of another of our kinds is no slip: its node may run in another process.
        guess = None if key in names_of(KINDS.values()) else slip_for(key, known)
        if guess:
            text = f'{problem}, so it is ignored'
            yield Notice('unknown_parameter', entry.place, text, f'did you mean {guess}?')
        elif block.lenient:
            yield Notice('unknown_parameter', entry.place, f'{problem} here, so it is ignored')


def _blocks_not_run(
    blocks: Sequence[Block], nodes: Mapping[str, Kind], spaces: Sequence[str]
) -> Iterator[Notice]:
    not_run = [name for name in node_names(blocks, spaces) if name not in nodes]
    words = Vocabulary(nodes)
    overrides = {block.pattern for block in deeper_overrides(blocks)}
    for block in node_blocks(blocks):
        name = block.segments[-1]
        kindless = next(filter(block.matches, not_run), None)
        is_left_in_root = block.segments == [name] and '' not in spaces
        is_idle = block.pattern in overrides and not any(map(block.matches, nodes))
        if not (kindless or is_left_in_root or is_idle) or not words.looks_ours(block):
            continue
        if kindless:
            guess = words.node_meant(block) or nearest(name, words.nodes)
            fix = 'give it one if it is ours'
            if guess and guess != name:
                fix += f', or did you mean {guess}?'
            yield Notice('no_kind', kindless, 'has no kind, so it is not run', fix)
        elif is_left_in_root:
            text = f'{name} is in the root namespace, so it is left out of {spaces[0]}'
            yield Notice('unused_block', block.place, text, f'name the block /**/{name}')
        else:
            fix = (
                'give it a kind if it is a node of its own, or write '
                f"{tail_of(block)} if it is another robot's"
            )
            yield Notice('unused_block', block.place, f'{block.pattern} matches no node here', fix)
