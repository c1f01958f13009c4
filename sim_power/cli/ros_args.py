"""Taking parameters and names out of --ros-args.

We read parameter files ourselves, since rcl drops unknown names silently and reports a bad file
with a traceback. The remaining arguments go to rclpy untouched.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sim_power.config.names import NAME, NAMESPACE, NameRule, first_rule, name_rule
from sim_power.config.values import QOS_OVERRIDES
from sim_power.core.errors import InputError, quoted
from sim_power.core.params.reader import Block
from sim_power.core.params.ros_sources import parameter_file, parameter_rule

TAKEN = ('--params-file', '-p', '--param', '-r', '--remap')
WHOLE_SYSTEM = 'power_system'


@dataclass
class RosArgs:
    blocks: list[Block] = field(default_factory=list)
    name: str | None = None
    namespace: str = ''
    rules: list[NameRule] = field(default_factory=list)  # for single nodes of a whole system
    others: list[str] = field(default_factory=list)  # for rclpy


def split_ros_args(words: Sequence[str], node: str = WHOLE_SYSTEM) -> RosArgs:
    """Read the arguments of a process. A remap's prefix knows it by the name `node`."""
    args, inside, rest = RosArgs(others=['--ros-args']), False, iter(words)
    rules = []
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
            args.blocks += parameter_file(value)
        elif word in ('-p', '--param'):
            args.blocks.append(parameter_rule(value, word))
        elif rule := name_rule(value):
            rules.append(rule)
        else:
            args.others += ['-r', value]
    _apply_rules(args, rules, node)
    if node == WHOLE_SYSTEM:
        _share_own_blocks(args)
    return args


def _apply_rules(args: RosArgs, rules: Sequence[NameRule], node: str) -> None:
    """As in rcl, the first rule wins, and a namespace's prefix is the name after its remap."""
    if rule := first_rule(rules, NAME, node):
        args.name = rule.value
    if rule := first_rule(rules, NAMESPACE, args.name or node):
        args.namespace = rule.value
    settled = set()
    for rule in rules:
        if not rule.node:
            settled.add(rule.part)
        elif rule.part not in settled:
            args.rules.append(rule)


def _share_own_blocks(args: RosArgs) -> None:
    """Give every node what launch_ros, or a -p, addresses to the process by its name."""
    for block in args.blocks:
        own_name = f'{args.namespace}/{args.name or WHOLE_SYSTEM}'
        if block.lenient and not block.is_for_all and block.matches(own_name):
            block.pattern = '/**'


def spread_over_nodes(blocks: Iterable[Block], fleet: str) -> Iterator[Block]:
    """Give each ROBOT.NODE.NAME that is meant for a minimal graph's node `fleet` to /ROBOT/NODE."""
    for block in blocks:
        # A file's wildcard block may hold another package's dotted names.
        if block.matches(fleet) and (block.lenient or not block.is_for_all):
            yield from _split(block, fleet.rpartition('/')[0])
        else:
            yield block


def _split(block: Block, namespace: str) -> Iterable[Block]:
    parts = {'': Block('/**', block.place, lenient=block.lenient)}
    for key, entry in block.entries.items():
        path, _, name = ('', '', key) if key.startswith(QOS_OVERRIDES) else key.rpartition('.')
        pattern = f'{namespace}/{path.replace(".", "/")}'
        part = parts.setdefault(path, Block(pattern, block.place, lenient=block.lenient))
        part.entries[name] = entry
    return parts.values()
