"""Validate a parameter file and describe its packs in plain figures."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator, Sequence
from typing import Any

from sim_power.battery.model import Battery
from sim_power.battery.settings import make_battery, mode_of
from sim_power.cli.output import duration, print_json, say, warn
from sim_power.config.configuration import configure_system
from sim_power.config.names import named_namespaces
from sim_power.config.nodes import NodeConfig, SystemConfig
from sim_power.config.robot import resting_watts
from sim_power.core.errors import InputError, printable
from sim_power.core.notices import Notice, as_json, refuse_faults
from sim_power.core.params.reader import Block, read_blocks
from sim_power.system.constant_load import LONGEST_CHARGE, charge_up, run_down


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('params', metavar='PARAMS', help='a ROS 2 parameter file')
    parser.add_argument('--robots', metavar='R1,R2', help='check it under these namespaces')
    parser.add_argument('--json', action='store_true', help='print one JSON object')


def run(args: argparse.Namespace) -> int:
    blocks = read_blocks(args.params)
    if args.robots:
        system = checked(blocks, args.robots.replace(' ', '').split(','))
    else:
        system = checked_everywhere(blocks)
    packs = {battery.full_name: describe(system, battery) for battery in system.batteries}
    refuse_faults(system.notices)
    for notice in system.notices:
        warn(notice)
    if args.json:
        kinds = {node.full_name: node.kind.name for node in system.nodes}
        print_json({'nodes': kinds, 'batteries': packs, **as_json(system.notices)})
        return 0
    say(f'{printable(args.params)} is valid.')
    width = max(len(node.full_name) for node in system.nodes)
    for node in system.nodes:
        say(f'  {node.full_name:{width}}  {node.kind.name}')
    for name, pack in packs.items():
        say(f'\n{name} ({pack["mode"]})\n{in_words(pack)}')
    return 0


def checked(blocks: Sequence[Block], namespaces: Sequence[str]) -> SystemConfig:
    system = configure_system(blocks, namespaces)
    for node in system.unpowered():
        text, fix = f'no battery in this file is on the bus {node.bus}', 'add one, or set power_bus'
        if system.batteries:
            system.warn(Notice('no_battery_on_bus', node.full_name, text, fix))
        elif node.kind.device:
            system.warn(Notice('no_battery_in_file', str(node.bus), text, 'run one beside it'))
    for gate in system.gates_without_consumer() if system.batteries else ():
        text = f'{gate.full_name} follows {gate.follows}, which is no consumer in this file'
        fix = "add it, or set consumer to the name of a consumer's node"
        system.warn(Notice('gate_without_consumer', gate.full_name, text, fix))
    refuse_faults(system.notices)
    return system


def checked_everywhere(blocks: Sequence[Block]) -> SystemConfig:
    """A fleet's shared blocks need not make a whole robot without those of a named one."""
    spaces = every_namespace(blocks)
    try:
        return checked(blocks, spaces)
    except InputError:
        if not spaces[1:]:
            raise
    return checked(blocks, spaces[1:])


def every_namespace(blocks: Sequence[Block]) -> list[str]:
    """Return enough namespaces for every block to be used. `robot` stands for a lone *."""
    spaces = ['', *named_namespaces(blocks)]
    for block in blocks:
        head = block.pattern[: block.pattern.rfind('*') + 1]
        if not block.is_for_all:
            spaces.append(head.replace('/**', '').replace('*', 'robot'))
    return list(dict.fromkeys(spaces))


def describe(system: SystemConfig, node: NodeConfig) -> dict[str, Any]:
    devices = [*system.consumers_of(node), *system.sources_of(node)]
    loads = tuple(
        (resting_watts(each, system.warn), each.settings.switch_rule()) for each in devices
    )
    drawing = tuple((watts, rule) for watts, rule in loads if not (rule and rule.is_source))
    at_rest = sum(watts for watts, _ in drawing)
    start, end = make_battery(node.settings), run_down(node.settings, drawing)
    for notice in end.notices:
        system.warn(notice.within(node.full_name))
    full, empty = (make_battery(node.settings.changed({'initial_percentage': p})) for p in (1, 0))
    pack = {
        'mode': mode_of(node.settings).name,
        'capacity_ah': full.spec.capacity,
        'energy_wh': full.energy_wh,
        'full_voltage_v': full.voltage,
        'empty_voltage_v': empty.voltage,
        'initial_percentage': start.percentage,
        'standing_load_w': at_rest,
        'standing_time_s': end.seconds,
        'standing_cutoff': end.cutoff,
        'standing_cutoff_percentage': end.percentage,
    }
    if any(rule for _, rule in drawing):
        pack['shed_w'] = sum(watts for watts, rule in drawing if rule)
    if drawing != loads:
        pack['sources_w'] = 0.0 - sum(watts for watts, rule in loads if rule and rule.is_source)
        pack['time_with_sources_s'] = run_down(node.settings, loads).seconds
    if start.spec.time_scale != 1.0:
        pack['time_scale'] = start.spec.time_scale
    modes = mode_of(node.settings).packs.values()
    if names := dict.fromkeys(name for mode in modes for name in mode.settings.left_at_defaults()):
        pack['not_stated'] = list(names)
    if start.packs:
        pack['packs'] = {name: _of_pack(each) for name, each in start.packs.items()}
    if start.spec.charger_power <= at_rest:
        text = (
            f'charger_power ({start.spec.charger_power:g} W) is no more than the standing load '
            f'({at_rest:.4g} W), so a dock alone does not charge it'
        )
        system.warn(Notice('dock_too_weak', node.full_name, text, 'check both'))
    amps, seconds, share = charge_up(node.settings.changed({'initial_percentage': 0}))
    return pack | {'charge_current_a': amps, 'charge_time_s': seconds, 'charges_to': share}


def _of_pack(pack: Battery[Any, Any]) -> dict[str, Any]:
    return {
        'capacity_ah': pack.spec.capacity,
        'initial_percentage': pack.percentage,
        'initial_current_a': pack.current,
        'present': pack.spec.present,
    }


def in_words(pack: dict[str, Any]) -> str:
    share, seconds = pack['charges_to'], pack['charge_time_s']
    filling = f'empty to {share:.0%} in {duration(seconds)}'
    if math.isinf(seconds):
        days = LONGEST_CHARGE // 86400
        filling = f'from empty, it is at {share:.0%} and still charging after {days:g} days'
    charging = f'{pack["charge_current_a"]:.3g} A; {filling}'
    cutoff = ''
    if pack['standing_cutoff']:
        cutoff = (
            f'  cuts off  at {pack["standing_cutoff_percentage"]:.1%} under that load: '
            f'{pack["standing_cutoff"]}\n'
        )
    return (
        f'  pack      {pack["capacity_ah"]:.4g} Ah, {pack["energy_wh"]:.4g} Wh, '
        f'{pack["full_voltage_v"]:.4g} V full, {pack["empty_voltage_v"]:.4g} V empty\n'
        f'  starts    at {pack["initial_percentage"]:.0%}\n'
        f'  standing  {pack["standing_load_w"]:.4g} W from its consumers; '
        f'run time {duration(pack["standing_time_s"])}\n'
        f'{cutoff}{"".join(_about_the_system(pack))}'
        f'  charging  {charging if pack["charge_current_a"] > 0.0 else "none"}'
    )


def _about_the_system(pack: dict[str, Any]) -> Iterator[str]:
    if 'not_stated' in pack:
        names = ', '.join(pack['not_stated'])
        yield f'  defaults  {names}; a node runs on these; simulate needs any that it uses\n'
    if 'time_scale' in pack:
        yield f'  speed     these times are with time_scale {pack["time_scale"]:g}\n'
    if 'shed_w' in pack:
        yield f'  shedding  {pack["shed_w"]:.4g} W of that load can be shed, which is counted\n'
    if 'sources_w' in pack:
        yield (
            f'  sources   {pack["sources_w"]:.4g} W at rest; if they keep that up, run time '
            f'{duration(pack["time_with_sources_s"])}\n'
        )
    for name, each in pack.get('packs', {}).items():
        state = f'starts at {each["initial_percentage"]:.0%}' if each['present'] else 'not present'
        if abs(amps := each['initial_current_a']) >= 0.005:
            state += f', {"taking" if amps > 0.0 else "giving"} {abs(amps):.3g} A with no load'
        yield f'  in it     {name}: {each["capacity_ah"]:.4g} Ah, {state}\n'
