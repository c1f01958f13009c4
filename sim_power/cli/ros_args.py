"""Taking parameters and names out of --ros-args.

We read parameter files ourselves, since rcl drops unknown names silently and reports a bad file
with a traceback. The remaining arguments go to rclpy untouched.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from sim_power.errors import InputError, quoted
from sim_power.params.reader import Block, parse_assignment, read_blocks
from sim_power.system.configuration import COMMAND_LINE, clean_namespace

TAKEN = ('--params-file', '-p', '--param', '-r', '--remap')


@dataclass
class RosArgs:
    blocks: list[Block] = field(default_factory=list)
    name: str | None = None
    namespace: str = ''
    others: list[str] = field(default_factory=list)  # for rclpy


def split_ros_args(words: Sequence[str]) -> RosArgs:
    args, inside, rest = RosArgs(others=['--ros-args']), False, iter(words)
    for word in rest:
        if word in ('--ros-args', '--'):
            inside = word == '--ros-args'
        elif not inside:
            raise InputError(
                f'{quoted(word)} is not understood here; write --ros-args, then '
                '--params-file FILE or -p NAME:=VALUE'
            )
        elif word not in TAKEN:
            args.others.append(word)
        elif (value := next(rest, None)) is None:
            raise InputError(f'{word} has no value; write one after it')
        elif word == '--params-file':
            args.blocks += read_blocks(value)
        elif word in ('-p', '--param'):
            target, entry = parse_assignment(value, ':=', word)
            node, _, name = target.rpartition(':')
            args.blocks.append(Block(f'/**/{node}' if node else '/**', COMMAND_LINE, {name: entry}))
        else:
            _remap(args, value)
    return args


def _remap(args: RosArgs, rule: str) -> None:
    source, _, target = rule.partition(':=')
    special = source.rpartition(':')[2]
    if special == '__ns':
        args.namespace = clean_namespace(target)
    elif special in ('__node', '__name'):
        if not (target.isascii() and target.isidentifier()):
            raise InputError(f'{quoted(target)} is not a node name; use letters, digits and _')
        args.name = target
    else:
        args.others += ['-r', rule]
