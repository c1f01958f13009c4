"""What must hold among the nodes of a bus: its bank, its one battery and its switching levels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sim_power.battery.bank.checks import BANKS_OWN
from sim_power.battery.settings import battery_spec, mode_of
from sim_power.config.kinds import PACK
from sim_power.config.nodes import NodeConfig, SystemConfig
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import SettingError
from sim_power.core.params.reader import Block
from sim_power.devices.switch_rule import TOP, SwitchRule

NEEDED_BY_THE_BANK = ('load_topics', 'ambient_temperature_topic')
HARMLESS_ON_A_PACK = ('update_rate', 'marker_frame', 'marker_height', 'power_bus')


def form_banks(system: SystemConfig) -> None:
    for bank in system.of_kind('battery_bank'):
        try:
            packs = [_find(system, bank, name) for name in bank.settings.batteries]
            members = [_as_member(system, bank, pack) for pack in packs]
            settings = replace(bank.settings, packs=tuple(pack.settings for pack in members))
            settings.validate()
        except SettingError as error:
            entry = bank.sources.get(error.name) or bank.sources['batteries']
            raise InputError(f'{entry.place}: {bank.full_name}: {error}') from None
        system.warn_of(bank.full_name, settings)
        formed = {node.full_name: node for node in (*members, replace(bank, settings=settings))}
        system.nodes[:] = [formed.get(node.full_name, node) for node in system.nodes]


def _find(system: SystemConfig, bank: NodeConfig, name: str) -> NodeConfig:
    nearby = {n.name: n for n in system.of_kind('battery') if n.namespace == bank.namespace}
    if name not in nearby:
        guess = nearest(name, nearby)
        fix = f'did you mean {guess}?' if guess else "give it a block with 'kind: battery'"
        raise SettingError('batteries', f'{quoted(name)} is no battery in its namespace; {fix}')
    if nearby[name].kind is PACK:
        raise SettingError('batteries', f'{name} is in another bank too; list it in one')
    return nearby[name]


def _as_member(system: SystemConfig, bank: NodeConfig, pack: NodeConfig) -> NodeConfig:
    """A value that both get from one block, such as /**, is the bank's and needs no word."""
    own = {name for name in pack.stated if pack.sources[name] is not bank.sources.get(name)}
    for name in sorted(own & {*BANKS_OWN, *bank.settings.handed_down, 'power_bus'}):
        if getattr(pack.settings, name) == getattr(bank.settings, name):
            continue
        if name in NEEDED_BY_THE_BANK:
            raise SettingError(name, f'is set on its pack {pack.name}; move it to the bank')
        text = f'{name} has no effect on {pack.full_name}, as {bank.full_name} decides it'
        place = pack.sources[name].place
        # The bank's value wins by rule, but not over a flag, whose place has no line.
        is_lost = name not in bank.stated or (':' in bank.sources[name].place and ':' not in place)
        if is_lost and name not in HARMLESS_ON_A_PACK:
            system.warn(Notice('lost_on_a_pack', place, text, 'set it on the bank alone'))
        else:
            system.warn(Notice('set_by_the_bank', place, text, 'set it on the bank alone'))
    changes = {} if 'state_topic' in own else {'state_topic': '~/battery_state'}
    settings = replace(pack.settings, **changes)
    if pack.resolve(settings.state_topic) == bank.resolve(bank.settings.state_topic):
        raise SettingError('state_topic', f'is that of its pack {pack.name} too; remove one')
    return replace(pack, kind=PACK, settings=settings, ros_parameters=bank.ros_parameters)


def check_buses(system: SystemConfig, blocks: Sequence[Block]) -> None:
    batteries: dict[str | None, str] = {}
    publishers: dict[str, str] = {}
    for node in system.batteries:
        if batteries.setdefault(node.bus, node.full_name) != node.full_name:
            own = (b for b in blocks if not b.is_for_all and b.matches(node.full_name))
            place = next(own, blocks[0]).place  # a remap may have renamed it
            raise InputError(
                f'{place}: {batteries[node.bus]} and {node.full_name} are both on the '
                f'bus {node.bus}; give one of them its own power_bus and state_topic, or list '
                'both in the batteries of a battery_bank'
            )
        topic = node.resolve(node.settings.state_topic)
        if publishers.setdefault(topic, node.full_name) != node.full_name:
            text = f'{publishers[topic]} and {node.full_name} both publish on {topic}'
            fix = 'give one of them its own state_topic'
            system.warn(Notice('shared_state_topic', '', text, fix))


def check_switches(system: SystemConfig) -> None:
    batteries = {battery.bus: battery for battery in system.batteries}
    for node in system.nodes:
        rule = node.settings.switch_rule() if node.kind.device else None
        if rule and (battery := batteries.get(node.bus)):
            _check_switch(system, node, rule, battery)


def _check_switch(
    system: SystemConfig, node: NodeConfig, rule: SwitchRule, battery: NodeConfig
) -> None:
    mode, spec = mode_of(battery.settings), battery_spec(battery.settings)
    if rule.is_source and not mode.follows_load:
        text = f'charges nothing, as mode {mode.name} ignores the load'
        fix = f'give {battery.name} mode energy or open_circuit'
        system.warn(Notice('source_cannot_charge', node.full_name, text, fix))
    if not rule.has_levels:
        return
    lower, upper, again = ('shed', 'restore', 'come back on')
    if rule.is_source:
        lower, upper, again = ('start', 'stop', 'stop')
    if rule.high > min(spec.charge_limit, TOP) + 1e-12:
        entry = node.sources.get(f'{upper}_percentage') or node.sources.get(f'{lower}_percentage')
        raise InputError(
            f'{entry.place if entry else "defaults"}: {node.full_name}: {upper}_percentage '
            f'({round(rule.high, 2):g}) is over the charge_limit_percentage of {battery.name} '
            f'({spec.charge_limit:g}), so it would never {again}; set it to that or less'
        )
    charges = spec.allow_charging and spec.charge_resume >= min(rule.low, spec.charge_limit)
    if rule.is_source and not charges:
        cause = (
            'charge_resume_percentage is under that'
            if spec.allow_charging
            else 'allow_charging is false'
        )
        text = (
            f'starts at {rule.low:g}, but cannot charge {battery.name} there and so may never '
            f'stop, as its {cause}'
        )
        system.warn(Notice('source_never_stops', node.full_name, text, 'change one of the two'))
    if rule.low < spec.floor:
        text = (
            f'{lower}_percentage ({rule.low:g}) is under the floor_percentage of {battery.name} '
            f'({spec.floor:g}), so it is never reached'
        )
        system.warn(Notice('level_under_floor', node.full_name, text, 'lower the floor'))
