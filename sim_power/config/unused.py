"""Reporting the blocks and values that no node takes, unless they are plainly another package's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from sim_power.config.kinds import KINDS, Kind
from sim_power.config.names import deeper_overrides, nested_robots, node_names
from sim_power.config.ownership import Vocabulary, names_of, slip_for
from sim_power.config.values import QOS_OVERRIDES, ROS_SWITCHES
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.notices import Notice
from sim_power.core.params.reader import COMMAND_LINE, Block


def check_unused(
    blocks: Sequence[Block], nodes: Mapping[str, Kind], spaces: Sequence[str]
) -> Iterator[Notice]:
    """Yield the notices for a whole system, whose `nodes` are given by full name."""
    yield from _blocks_not_run(blocks, nodes, spaces)
    for block in nested_robots(blocks, spaces):
        if name := next(filter(block.matches, nodes), None):
            text = f'{block.pattern} runs as {name}, a part of this robot'
            fix = f"write {block.pattern.rpartition('*')[2]} if it is another robot's"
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
    named = [block for block in blocks if not block.is_for_all and block.place != COMMAND_LINE]
    not_run = [name for name in node_names(blocks, spaces) if name not in nodes]
    words = Vocabulary(nodes)
    overrides = {block.pattern for block in deeper_overrides(blocks)}
    for block in named:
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
                f"{block.pattern.rpartition('*')[2]} if it is another robot's"
            )
            yield Notice('unused_block', block.place, f'{block.pattern} matches no node here', fix)
