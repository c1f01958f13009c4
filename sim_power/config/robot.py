"""One battery of a parameter file, with what is wired to it."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sim_power.battery.settings import battery_spec, with_every_pack
from sim_power.battery.shared_settings import StoreSettings
from sim_power.config.configuration import configure_system
from sim_power.config.kinds import PACK
from sim_power.config.names import named_namespaces
from sim_power.config.nodes import NodeConfig, SystemConfig
from sim_power.config.ownership import our_blocks
from sim_power.core.caller import option, override
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice, Notices, Warn
from sim_power.core.params.declaration import UNSET, params_of
from sim_power.core.params.reader import COMMAND_LINE, GIVEN, Block, Entry, blocks_of, read_blocks
from sim_power.devices.metered import MeteredDevice
from sim_power.devices.switch_rule import SwitchRule

Params = str | Path | Mapping[str, Any]  # a parameter file, or its content as a dict


class NoBatteryError(InputError):
    """A parameter file that describes no battery."""


@dataclass(frozen=True)
class Robot:
    battery: NodeConfig
    consumers: dict[str, NodeConfig]  # by name, or by full name where two share one
    detectors: list[NodeConfig]
    notices: Notices
    blocks: Sequence[Block]  # of the file and of its overrides
    namespace: str  # that the file was read under
    sources: dict[str, NodeConfig]  # named like the consumers
    packs: list[NodeConfig]  # if `battery` is a bank
    focus: str  # the name of the pack to report on, or ''

    @property
    def settings(self) -> StoreSettings:
        settings: StoreSettings = self.battery.settings
        return settings

    def require_pack(
        self, *, sizes: bool = False, in_amps: bool = False, judges: bool = False
    ) -> None:
        """Refuse a battery that is left at a default which the caller's answer would use.

        One who `sizes` it needs no capacity, and a store of joules needs a voltage only for a load
        that is `in_amps`. One who `judges` a reserve needs a pack that is no guess.
        """
        needless = ['capacity', 'total_capacity'] if sizes else []
        needless += [] if in_amps else ['nominal_voltage']
        for node in self.packs or [self.battery]:
            names = [name for name in node.settings.left_at_defaults() if name not in needless]
            if names:
                params = params_of(type(node.settings))
                lines = ' and '.join(f"'{name}: X' (in {params[name].unit})" for name in names)
                raise InputError(
                    f'{node.full_name}: has no {" and no ".join(names)}, and the answer depends on '
                    f'that; add {lines} to its block'
                )
            if judges and node.settings.guessed:
                raise InputError(
                    f'{node.sources["guessed"].place}: {node.full_name} is a guess, so no reserve '
                    'can be judged; correct the figures that the file marks as guesses, and remove '
                    'this line'
                )

    def without_floor(self) -> StoreSettings:
        """Return its battery for a question that a floor under the charge would leave open."""
        if not battery_spec(self.settings).floor:
            return self.settings
        text = 'floor_percentage is left out, as any pack lasts for ever with it'
        self.notices.add(Notice('floor_left_out', '', text))
        return with_every_pack(self.settings, {'floor_percentage': UNSET})

    @property
    def source_names(self) -> frozenset[str]:
        return frozenset(name.lower() for name in self.sources)

    def switch_rules(self) -> dict[str, SwitchRule]:
        """Return those of the enabled consumers and sources that the battery switches."""
        nodes = (self.consumers | self.sources).items()
        found = {name: node.settings.switch_rule() for name, node in nodes if node.settings.enabled}
        return {name: rule for name, rule in found.items() if rule}

    def other_detectors(self, topics: Iterable[str]) -> list[NodeConfig]:
        """Return the detectors that the file gives the robots next to this one in `topics`."""
        own = self.battery.namespace
        sibling = re.compile(re.escape(own.rpartition('/')[0]) + r'/[A-Za-z_]\w*(?=/)', re.A)
        found = {match[0] for match in map(sibling.match, topics) if match and own}
        system = configure_system(self.blocks, sorted({own, *found}))
        return [node for node in system.of_kind('dock_detector') if node.bus != self.battery.bus]


def resting_watts(consumer: NodeConfig, warn: Warn) -> float:
    """Return what a consumer draws before any message has come; for a source, the negative."""
    assert consumer.kind.device
    return MeteredDevice(consumer.kind.device, consumer.settings, 0.0, warn).watts(0.0)


def load_robot(
    path: Params,
    overrides: Mapping[str, Any] | None = None,
    namespace: str | None = None,
    battery: str | None = None,
) -> Robot:
    """Plan a file under one namespace. An override is the battery's NAME, or NODE.NAME."""
    if not isinstance(path, str | os.PathLike | Mapping):
        raise InputError(f"params is {quoted(path)}; give a parameter file's path, or a dict")
    if not isinstance(overrides, Mapping | None):
        raise InputError(f"overrides is {quoted(overrides)}; give a dict, like {{'capacity': 20}}")
    if not (isinstance(namespace, str | None) and isinstance(battery, str | None)):
        raise InputError('robot and battery are names; give them as text')
    blocks = blocks_of(path) if isinstance(path, Mapping) else read_blocks(path)
    path = GIVEN if isinstance(path, Mapping) else path
    namespace = namespace_for(blocks, namespace, battery)
    system = configure_system(blocks, [namespace])
    chosen = _choose(system, str(path), battery)
    if overrides:
        blocks += [_override(system, chosen, key, value) for key, value in overrides.items()]
        system = configure_system(blocks, [namespace])
        chosen = _choose(system, str(path), chosen.full_name)
    focus = chosen.name if chosen.kind is PACK else ''
    chosen = _bank_of(system, chosen)
    for node in system.unpowered():
        if node.kind.device or node.kind.name == 'dock_detector':
            text = f'{node.full_name} is not counted, as no battery is on its bus {node.bus}'
            fix = f"set its power_bus, or give the battery's namespace as {option('robot')}"
            system.warn(Notice('no_battery_on_bus', node.full_name, text, fix))
    packs = system.packs_of(chosen)
    buses = {None, *(other.bus for other in system.batteries)} - {chosen.bus}
    apart = {node.full_name for node in system.nodes if node.bus in buses and node not in packs}
    notices = Notices(n for n in system.notices if not _is_beside_the_point(n, apart))
    consumers, sources = system.consumers_of(chosen), system.sources_of(chosen)
    names = Counter(node.name for node in (*consumers, *sources))

    def by_name(nodes: list[NodeConfig]) -> dict[str, NodeConfig]:
        return {node.name if names[node.name] == 1 else node.full_name: node for node in nodes}

    return Robot(
        chosen,
        by_name(consumers),
        [node for node in system.of_kind('dock_detector') if node.bus == chosen.bus],
        notices,
        blocks,
        namespace,
        by_name(sources),
        packs,
        focus,
    )


def _is_beside_the_point(notice: Notice, apart: set[str]) -> bool:
    """Tell a fault of the topics, or of one of the nodes that are `apart` from the battery."""
    is_elsewhere = notice.subject.partition(':')[0] in apart
    return notice.is_fault and (is_elsewhere or notice.code == 'shared_state_topic')


def _bank_of(system: SystemConfig, battery: NodeConfig) -> NodeConfig:
    return next((bank for bank in system.batteries if battery in system.packs_of(bank)), battery)


def namespace_for(blocks: Sequence[Block], robot: str | None, battery: str | None) -> str:
    """Return the namespace that is asked for, or that of a file's only robot, or the root."""
    if robot is not None:
        return robot
    if namespace := (battery or '').rpartition('/')[0]:
        return namespace
    spaces = named_namespaces(blocks)
    ours = our_blocks(blocks) if spaces else []
    own = (b.is_for_all or b.pattern.startswith(f'{spaces[0]}/') for b in ours)
    return spaces[0] if len(spaces) == 1 and all(own) else ''


def _choose(system: SystemConfig, path: str, name: str | None) -> NodeConfig:
    packs = [node for node in system.nodes if name and node.kind is PACK]
    return choose_battery(system.batteries + packs, path, name)


def choose_battery(batteries: Sequence[NodeConfig], path: str, name: str | None) -> NodeConfig:
    if not batteries:
        raise NoBatteryError(f"{path}: has no battery; add a block with 'kind: battery'")
    fitting = [b for b in batteries if not name or name.strip('/') in (b.name, b.full_name[1:])]
    if len(fitting) != 1:
        problem = 'has several batteries' if fitting else f'has no battery {quoted(name)}'
        names = ', '.join(node.full_name for node in batteries)
        raise InputError(f'{path}: {problem}; choose one of {names} with {option("battery")}')
    return fitting[0]


def _override(system: SystemConfig, battery: NodeConfig, key: str, value: Any) -> Block:
    node, _, name = str(key).rpartition('.')
    whose = 'bank' if battery.kind.name == 'battery_bank' else 'battery'
    if not node and name not in params_of(battery.kind.settings_type):
        for owner in system.nodes:
            if name in params_of(owner.kind.settings_type):
                raise InputError(
                    f"{override()} {name}: not the {whose}'s; write {owner.name}.{name}"
                )
    pattern = node if node.startswith('/') else f'/**/{node}' if node else battery.full_name
    return Block(pattern, COMMAND_LINE, {name: Entry(value, override())})
