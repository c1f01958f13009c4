"""Checks of the levels at which consumers and sources are switched, against their battery's."""

from __future__ import annotations

from sim_power.battery.settings import battery_spec, mode_of
from sim_power.config.nodes import NodeConfig, SystemConfig
from sim_power.core.errors import InputError
from sim_power.devices.switch_rule import TOP, SwitchRule


def check_switches(system: SystemConfig) -> None:
    batteries = {battery.bus: battery for battery in system.batteries}
    for node in system.nodes:
        terms = node.settings.switch_rule() if node.kind.device else None
        if terms and (battery := batteries.get(node.bus)):
            _check(system, node, terms, battery)


def _check(system: SystemConfig, node: NodeConfig, terms: SwitchRule, battery: NodeConfig) -> None:
    mode, spec = mode_of(battery.settings), battery_spec(battery.settings)
    if terms.is_source and not mode.follows_load:
        system.warn(
            f'{node.full_name} charges nothing, as mode {mode.name} ignores the load; give '
            f'{battery.name} mode energy or open_circuit'
        )
    if not terms.has_levels:
        return
    lower, upper, again = ('shed', 'restore', 'come back on')
    if terms.is_source:
        lower, upper, again = ('start', 'stop', 'stop')
    if terms.high > min(spec.charge_limit, TOP) + 1e-12:
        entry = node.sources.get(f'{upper}_percentage') or node.sources.get(f'{lower}_percentage')
        raise InputError(
            f'{entry.place if entry else "defaults"}: {node.full_name}: {upper}_percentage '
            f'({round(terms.high, 2):g}) is over the charge_limit_percentage of {battery.name} '
            f'({spec.charge_limit:g}), so it would never {again}; set it to that or less'
        )
    charges = spec.allow_charging and spec.charge_resume >= min(terms.low, spec.charge_limit)
    if terms.is_source and not charges:
        cause = (
            'charge_resume_percentage is under that'
            if spec.allow_charging
            else 'allow_charging is false'
        )
        system.warn(
            f'{node.full_name} starts at {terms.low:g}, but cannot charge {battery.name} there and '
            f'so may never stop, as its {cause}; change one of the two'
        )
    if terms.low < spec.floor:
        system.warn(
            f'{node.full_name}: {lower}_percentage ({terms.low:g}) is under the floor_percentage '
            f'of {battery.name} ({spec.floor:g}), so it is never reached; lower the floor'
        )
