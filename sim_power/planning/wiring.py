"""What a run has beside its pack and its profile: constant loads, sources, shedding and changes."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sim_power.battery.settings import mode_of
from sim_power.config.nodes import NodeConfig
from sim_power.config.robot import Robot
from sim_power.core.caller import column, override
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import params_of
from sim_power.devices.metered import MeteredDevice
from sim_power.devices.sources.base import BaseSource, SourceSettings
from sim_power.devices.switch_rule import SwitchRule
from sim_power.logs.profile import Floats, Profile
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.logs.tables.unread import unnamed_source
from sim_power.planning.overrides import refuse_all_but
from sim_power.planning.start_charge import has_voltage
from sim_power.system.bus import PowerBus
from sim_power.system.summary import PROFILE

NOISE = 0.01  # of a source's highest power, by which its sensor may read under zero
MATTERS = 0.02  # of an answer


class BatteryChange(NamedTuple):
    """Parameters that were set on the battery, or on the `pack` of a bank."""

    pack: str
    values: dict[str, Any]

    def apply(self, bus: PowerBus) -> None:
        values = dict(self.values)
        percentage = values.pop('set_percentage', -1.0)
        if values:
            if self.pack:
                values = mode_of(bus.settings).with_packs({self.pack: values})
            bus.configure(dataclasses.replace(bus.settings, **values))
        if percentage >= 0.0:
            bus.set_percentage(percentage, self.pack)


class RuleChange(NamedTuple):
    name: str
    rule: SwitchRule | None

    def apply(self, bus: PowerBus) -> None:
        bus.connect(self.name, self.rule)


@dataclass(frozen=True)
class Wiring:
    constant_w: Mapping[str, float] = field(default_factory=dict)  # added to the profile's load
    rules: Mapping[str, SwitchRule] = field(default_factory=dict)
    supplies: Mapping[str, Floats | float] = field(default_factory=dict)  # watts, if switched on
    focus: str = ''  # the pack of a bank that the result is about
    changes: Mapping[int, Sequence[BatteryChange | RuleChange]] = field(
        default_factory=dict
    )  # by row

    @property
    def switchable(self) -> list[str]:
        """The names that have a rule at any time."""
        changes = (change for row in self.changes.values() for change in row)
        later = (change.name for change in changes if isinstance(change, RuleChange))
        return list(dict.fromkeys((*self.rules, *later)))


def heading_of(name: str, headings: Iterable[str]) -> str | None:
    return next((each for each in headings if each.lower() == name.lower()), None)


def is_of_battery(table: Profile) -> bool:
    """Tell whether a table's load is a current, or a power that was measured with the voltage."""
    return table.current_a is not None or (table.power_w is not None and has_voltage(table))


def take_sources(robot: Robot, profile: Profile, warn: Warn) -> tuple[Profile, Wiring]:
    """Take the columns that are named after sources out of a profile's loads.

    What was measured with the battery's voltage is net of the sources, so they add nothing to it.
    """
    profile, supplies = _without_sources(robot, profile)
    rules = robot.switch_rules()
    if is_of_battery(profile) and has_voltage(profile):
        rules = {name: rule for name, rule in rules.items() if not rule.is_source}
    names = [name for name in robot.sources if name in rules]
    amps = profile.current_a
    if names and amps is not None and (len(amps) >= LOGGED_ROWS or amps.max() > 0.0):
        raise InputError(
            f"{profile.source}: its current may be the battery's, which holds what {names[0]} "
            f"gave, or the load's; give {override(f'{names[0]}.enabled', False)} for the first, "
            'or write the load as power_w'
        )
    for name in (name for name in names if name not in supplies):
        supplies[name] = steady_supply(name, robot.sources[name], profile.has_motion, warn)
    supplies = {name: watts for name, watts in supplies.items() if name in rules}
    return profile, Wiring({}, rules, supplies, focus=robot.focus)


def _without_sources(robot: Robot, profile: Profile) -> tuple[Profile, dict[str, Floats | float]]:
    """Return a profile without its sources' columns, and what each of those delivers."""
    loads = dict(profile.loads_w)
    supplies: dict[str, Floats | float] = {}
    for name, node in robot.sources.items():
        if heading := heading_of(name, loads):
            share = node.settings.tank()[1]
            supplies[name] = share * _positive(loads.pop(heading), f'{profile.source}: {heading}_w')
            acting = {*params_of(SourceSettings), 'fuel_wh', 'efficiency' if share != 1.0 else ''}
            reason = f'{heading}_w in {profile.source} says what it gives'
            refuse_all_but(node, acting, reason, 'change that column')
    if not (is_of_battery(profile) and has_voltage(profile)):
        unfed = [n for n, s in robot.sources.items() if n not in supplies and s.settings.enabled]
        _refuse_unclaimed(robot, unfed, loads, profile.source)
    if supplies:
        profile = dataclasses.replace(profile, loads_w=loads)
        if not (profile.has_load or profile.has_motion):
            profile.loads_w = {PROFILE: np.zeros(len(profile.time_s))}
    return profile, supplies


def measured_load(robot: Robot, log: Profile, warn: Warn) -> Profile:
    """Return a log of what the consumers drew: what the battery gave, and the sources too."""
    log, supplies = _without_sources(robot, log)
    if not is_of_battery(log):
        return log  # columns of watts are the load already
    log = dataclasses.replace(log, loads_w={})
    rules = {name: rule for name, rule in robot.switch_rules().items() if rule.is_source}
    if not rules or (watts := log.measured_watts()) is None:
        return log
    for name, rule in rules.items():
        if name not in supplies:
            supplies[name] = steady = steady_supply(name, robot.sources[name], True, warn)
            if rule.has_levels or rule.fuel * rule.efficiency < steady * log.duration_s:
                raise InputError(
                    f'{log.source}: does not say when {name} ran; add the column {name}_w, or if '
                    'it was off, write enabled: false for it'
                )
        watts = watts + supplies[name]
    return dataclasses.replace(log, power_w=watts)


def steady_supply(name: str, node: NodeConfig, turns: bool, warn: Warn) -> float:
    """Return what a source gives where no column and no message tells, on a robot that `turns`."""
    assert node.kind.source
    source = MeteredDevice(node.kind.source, node.settings, 0.0, warn)
    watts = 0.0 - source.watts(0.0)
    assert isinstance(source.consumer, BaseSource)
    if lack := source.consumer.why_not_steady(node.stated, turns):
        raise InputError(
            f'nothing says what {name} gives, as {lack}; or give a profile with the column {name}_w'
        )
    if source.inputs:
        text = f'{name} gives a steady {watts:.4g} W throughout, as its parameters say'
        fix = f'for what changes, such as day and night, give a profile with the column {name}_w'
        warn(Notice('source_held_steady', name, text, fix))
    return watts


def _positive(watts: Floats, place: str) -> Floats:
    if watts.min() < -NOISE * watts.max():
        raise InputError(
            f'{place} feeds a source, but goes down to {watts.min():.4g} W; write what a source '
            'gives as positive watts'
        )
    return np.maximum(watts, 0.0)


def _refuse_unclaimed(
    robot: Robot, unfed: Sequence[str], loads: Mapping[str, Floats], source: str
) -> None:
    """Refuse a column that would be drawn, though it looks like what a source gives."""
    for heading, watts in loads.items():
        if heading_of(heading, robot.consumers) or (watts.max() <= 0.0 and not unfed):
            continue
        if problem := unnamed_source(heading, unfed, 'w', partial(column, heading=f'{heading}_w')):
            raise InputError(f'{source}: {heading}_w {problem}')
