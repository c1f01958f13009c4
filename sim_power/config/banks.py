"""Putting the batteries of a system into the banks that name them."""

from __future__ import annotations

from dataclasses import replace

from sim_power.battery.bank.checks import BANKS_OWN
from sim_power.config.kinds import PACK
from sim_power.config.nodes import NodeConfig, SystemConfig
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import SettingError

NEEDED_BY_THE_BANK = ('load_topics', 'ambient_temperature_topic')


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
        system.warn(Notice('set_by_the_bank', place, text, 'set it on the bank alone'))
    changes = {} if 'state_topic' in own else {'state_topic': '~/battery_state'}
    settings = replace(pack.settings, **changes)
    if pack.resolve(settings.state_topic) == bank.resolve(bank.settings.state_topic):
        raise SettingError('state_topic', f'is that of its pack {pack.name} too; remove one')
    return replace(pack, kind=PACK, settings=settings, ros_parameters=bank.ros_parameters)
