"""Checks of the levels at which consumers and sources are switched, against their battery's."""

from __future__ import annotations

from sim_power.battery.settings import battery_spec, mode_of
from sim_power.config.nodes import NodeConfig, SystemConfig
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.devices.switch_rule import TOP, SwitchRule


def check_switches(system: SystemConfig) -> None:
    batteries = {battery.bus: battery for battery in system.batteries}
    for node in system.nodes:
        rule = node.settings.switch_rule() if node.kind.device else None
        if rule and (battery := batteries.get(node.bus)):
            _check(system, node, rule, battery)


def _check(system: SystemConfig, node: NodeConfig, rule: SwitchRule, battery: NodeConfig) -> None:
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
