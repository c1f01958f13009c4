"""From a parameter file's blocks to the nodes that it describes, each with checked settings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sim_power.errors import InputError, nearest, quoted
from sim_power.params.declaration import BusSettings, Param, SettingError, Settings, params_of
from sim_power.params.reader import Block, Entry, read_blocks
from sim_power.system.kinds import KINDS, Kind, find_kind

MAX_NODES = 2000
MAX_GUESSES = 30  # nodes whose names are tried against a misspelt one
ROS_SWITCHES = ('use_sim_time', 'start_type_description_service')
COMMAND_LINE = 'command line'  # the place of a block of values that were typed as flags


@dataclass(frozen=True)
class NodeConfig:
    name: str
    namespace: str  # '' or '/a/b'
    kind: Kind
    settings: Any
    ros_parameters: dict[str, bool] = field(default_factory=dict)
    stated: frozenset[str] = frozenset()  # the parameters that the file or a flag gives
    warnings: tuple[str, ...] = ()  # those of the system that concern this node alone

    @property
    def full_name(self) -> str:
        return f'{self.namespace}/{self.name}'

    def resolve(self, topic: str) -> str:
        """Return a topic's full name, remaps aside."""
        if topic.startswith('~'):
            return self.full_name + topic[1:]
        return topic if topic.startswith('/') else f'{self.namespace}/{topic}'

    @property
    def bus(self) -> str | None:
        on_bus = isinstance(self.settings, BusSettings)
        return self.resolve(self.settings.power_bus) if on_bus else None


@dataclass
class SystemConfig:
    nodes: list[NodeConfig] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def of_kind(self, name: str) -> list[NodeConfig]:
        return [node for node in self.nodes if node.kind.name == name]

    def consumers_of(self, battery: NodeConfig) -> list[NodeConfig]:
        return [node for node in self.nodes if node.kind.consumer and node.bus == battery.bus]

    def unpowered(self) -> list[NodeConfig]:
        """Return the nodes on a bus that has no battery."""
        powered = {battery.bus for battery in self.of_kind('battery')}
        return [node for node in self.nodes if node.bus and node.bus not in powered]

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


def clean_namespace(text: str) -> str:
    """Return '' or '/a/b'."""
    if not re.fullmatch(r'([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?', name := text.strip('/'), re.A):
        raise InputError(
            f'{quoted(text)} is not a namespace; use letters, digits and underscores, '
            'starting with a letter'
        )
    return f'/{name}' if name else ''


def read_system(path: str | Path, namespaces: Sequence[str] = ('',)) -> SystemConfig:
    return configure_system(read_blocks(path), namespaces)


def configure_system(blocks: Sequence[Block], namespaces: Sequence[str] = ('',)) -> SystemConfig:
    """Plan the file once for each namespace. A node named in full runs where it is named."""
    spaces = [clean_namespace(namespace) for namespace in namespaces]
    if len(set(spaces)) < len(spaces):
        raise InputError('a robot is named twice; give each namespace once')
    names: dict[str, None] = {}
    for space in spaces:
        names.update(dict.fromkeys(_node_names(blocks, space)))
        if len(names) > MAX_NODES:
            raise InputError(f'more nodes than the limit of {MAX_NODES}; run fewer robots at once')
    system = SystemConfig()
    for full_name in names:
        if kind := _kind_of(blocks, full_name):
            configure_node(system, blocks, full_name, kind)
        else:
            system.warn(_no_kind(full_name, system))
    if not system.nodes:
        where = ', '.join(space or '/' for space in spaces)
        raise InputError(
            f'{blocks[0].place}: describes no node for the namespace {where}; '
            "name blocks like '/**/battery:' and give each a kind, like 'kind: battery'"
        )
    _check_buses(system, blocks)
    _check_root_blocks(system, blocks, spaces)
    check_flags_are_used(system, blocks)
    return system


def configure_node(
    system: SystemConfig, blocks: Sequence[Block], full_name: str, kind: Kind
) -> None:
    """Add one node to a system, with the values of every block that matches it. Later ones win."""
    known = params_of(kind.settings_type)
    entries: dict[str, Entry] = {}
    sources: dict[str, Block] = {}
    warnings: list[str] = []
    for block in blocks:
        if not block.matches(full_name):
            continue
        for key, entry in block.entries.items():
            if block.is_for_all and key not in known and key not in ('kind', *ROS_SWITCHES):
                continue
            differs = key in entries and entries[key].value != entry.value
            if differs and _is_shadowed(sources[key], block):
                warnings.append(
                    f'{entries[key].place}: {key} is overridden by {entry.place}, as later '
                    'blocks win; remove one, or move the override to the end'
                )
            entries[key], sources[key] = entry, block
    values = {key: e.value for key, e in entries.items() if not key.startswith('qos_overrides.')}
    namespace, _, name = full_name.rpartition('/')
    try:
        if (named := values.pop('kind', kind.name)) != kind.name:
            raise SettingError('kind', f'is {quoted(named)}, but this is a {kind.name}; run that')
        switches = {
            key: Param(key, False, bool, '').parse(values.pop(key))
            for key in ROS_SWITCHES
            if key in values
        }
        settings: Settings = kind.settings_type.from_values(values).in_namespace(namespace)
    except SettingError as error:
        # A default can be at fault too; the nearest place is then the node's last value.
        entry = entries.get(error.name) or next(reversed(entries.values()), Entry('', 'defaults'))
        raise InputError(f'{entry.place}: {full_name}: {error}') from None
    warnings += [f'{full_name}: {caution}' for caution in settings.cautions()]
    for text in warnings:
        system.warn(text)
    system.nodes.append(
        NodeConfig(name, namespace, kind, settings, switches, frozenset(values), tuple(warnings))
    )


def check_flags_are_used(system: SystemConfig, blocks: Sequence[Block]) -> None:
    """Refuse a name typed on the command line that no node knows."""
    known = {name for node in system.nodes for name in params_of(node.kind.settings_type)}
    for block in (block for block in blocks if block.place == COMMAND_LINE):
        if not any(block.matches(node.full_name) for node in system.nodes):
            names = ', '.join(sorted({node.name for node in system.nodes}))
            raise InputError(f'there is no node {quoted(block.segments[-1])}; use one of {names}')
        for key, entry in block.entries.items():
            if key not in {*known, 'kind', *ROS_SWITCHES} and not key.startswith('qos_overrides.'):
                guess = nearest(key, [*known, *ROS_SWITCHES])
                fix = f'did you mean {guess}?' if guess else 'see docs/nodes.md for the names'
                if not guess and any(node.kind.name not in KINDS for node in system.nodes):
                    fix = "remove it, or declare it in your consumer's settings_type"
                raise InputError(f'{entry.place}: {key}: no such parameter; {fix}')


def named_namespaces(blocks: Sequence[Block]) -> list[str]:
    """Return the namespaces that the file singles out, as in /r2/battery or /r2/**."""
    spaces = (block.segments[:-1] for block in blocks)
    literal = (parts for parts in spaces if parts and not any('*' in part for part in parts))
    return list(dict.fromkeys('/' + '/'.join(parts) for parts in literal))


def _node_names(blocks: Sequence[Block], namespace: str) -> Iterator[str]:
    for block in blocks:
        if block.is_for_all or block.place == COMMAND_LINE:
            continue
        tail = block.pattern.rpartition('*')[2]
        if tail != block.pattern:
            if block.matches(namespace + tail):
                yield namespace + tail
        elif tail.startswith(namespace + '/'):
            # Under another robot's name, a block with no kind of its own is only an override.
            here = tail.rpartition('/')[0] == namespace
            if here or 'kind' in block.entries:
                yield tail


def _kind_of(blocks: Sequence[Block], full_name: str) -> Kind | None:
    for block in reversed(blocks):
        if 'kind' in block.entries and block.matches(full_name):
            entry = block.entries['kind']
            try:
                return find_kind(str(entry.value))
            except SettingError as error:
                raise InputError(f'{entry.place}: {full_name}: {error}') from None
    return KINDS.get(full_name.rpartition('/')[2])


def _no_kind(full_name: str, system: SystemConfig) -> str:
    ours = dict.fromkeys(node.name for node in system.nodes[:MAX_GUESSES])
    guess = nearest(full_name.rpartition('/')[2], [*ours, *KINDS])
    fix = 'give it one if it is ours' + (f', or did you mean {guess}?' if guess else '')
    return f'{full_name} has no kind, so it is not run; {fix}'


def _is_shadowed(earlier: Block, later: Block) -> bool:
    """Tell whether a value is hidden by a later block of its file that is no more specific."""

    def literals(block: Block) -> int:
        return sum('*' not in segment for segment in block.segments)

    same_file = earlier.place.rpartition(':')[0] == later.place.rpartition(':')[0] != ''
    return same_file and literals(earlier) >= literals(later)


def _check_root_blocks(
    system: SystemConfig, blocks: Sequence[Block], spaces: Sequence[str]
) -> None:
    """Warn of a bare `name:`, which ROS matches in the root namespace alone."""
    for block in () if '' in spaces else blocks:
        name, *deeper = block.segments
        if not deeper and '*' not in name and ('kind' in block.entries or name in KINDS):
            system.warn(
                f'{block.place}: {name} is in the root namespace, so it is left out of '
                f'{spaces[0]}; name the block /**/{name}'
            )


def _check_buses(system: SystemConfig, blocks: Sequence[Block]) -> None:
    batteries: dict[str | None, str] = {}
    publishers: dict[str, str] = {}
    for node in system.of_kind('battery'):
        if batteries.setdefault(node.bus, node.full_name) != node.full_name:
            own = (b for b in blocks if not b.is_for_all and b.matches(node.full_name))
            raise InputError(
                f'{next(own).place}: {batteries[node.bus]} and {node.full_name} are both on the '
                f'bus {node.bus}; give one of them its own power_bus and state_topic'
            )
        topic = node.resolve(node.settings.state_topic)
        if publishers.setdefault(topic, node.full_name) != node.full_name:
            system.warn(
                f'{publishers[topic]} and {node.full_name} both publish on {topic}; '
                'give one of them its own state_topic'
            )
