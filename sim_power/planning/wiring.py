"""What a run has beside its pack and its profile: constant loads, sources, shedding and changes."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sim_power.battery.settings import mode_of
from sim_power.config.nodes import NodeConfig
from sim_power.config.robot import Robot
from sim_power.core.caller import override
from sim_power.core.errors import InputError, nearest
from sim_power.core.notices import Notice, Warn, ignore
from sim_power.core.params.declaration import params_of
from sim_power.devices.metered import MeteredDevice
from sim_power.devices.sources.base import SourceSettings
from sim_power.devices.switch_rule import SwitchRule
from sim_power.logs.profile import Floats, Profile
from sim_power.system.bus import PowerBus

NOISE = 0.01  # of a source's highest power, by which its sensor may read under zero
LIKE_A_SOURCE = re.compile('solar|sun|panel|generator|tether|fuel|source|^pv', re.IGNORECASE)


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
    only_draw: frozenset[str] = frozenset()  # the consumers whose shedding stops no work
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


def take_sources(robot: Robot, profile: Profile, warn: Warn) -> tuple[Profile, Wiring]:
    """Take the columns that are named after sources out of a profile's loads."""
    loads = dict(profile.loads_w)
    supplies: dict[str, Floats | float] = {}
    for name, node in robot.sources.items():
        heading = next((each for each in loads if each.lower() == name.lower()), None)
        if heading is not None:
            column = _positive(loads.pop(heading), f'{profile.source}: {heading}_w')
            supplies[name] = column * node.settings.tank()[1]
            if unused := _set_in_vain(node):
                text = f'{heading}_w says what {name} gives, so its {unused[0]} has no effect'
                warn(Notice('column_replaces_value', profile.source, text, 'change the column'))
        elif node.settings.enabled:
            _check_unclaimed(robot, name, profile, warn)
            supplies[name] = steady_supply(name, node, warn)
    if len(loads) < len(profile.loads_w):
        profile = dataclasses.replace(profile, loads_w=loads)
        if not (profile.has_load or profile.has_motion):
            profile.power_w = np.zeros(len(profile.time_s))
    rules = robot.switch_rules()
    supplies = {name: watts for name, watts in supplies.items() if name in rules}
    return profile, Wiring({}, rules, supplies, frozenset(robot.constant_watts()), robot.focus)


def measured_load(robot: Robot, log: Profile, warn: Warn) -> Profile:
    """Return a log of what the consumers drew: what the battery gave, and the sources too."""
    if not robot.sources:
        return log
    log, wiring = take_sources(robot, log, ignore)
    if log.watts() is not None or (watts := log.measured_watts()) is None:
        return log  # columns of watts are the load already
    for name, given in wiring.supplies.items():
        if isinstance(given, np.ndarray):
            watts = watts + given
        else:
            text = f'what {name} gave is not in the log, so the measured load is too low by that'
            fix = f'add the column {name}_w, or use a log in which it was off'
            warn(Notice('source_not_logged', name, text, fix))
    return dataclasses.replace(log, power_w=watts)


def steady_supply(name: str, node: NodeConfig, warn: Warn) -> float:
    """Return what a source gives where no column and no message tells."""
    assert node.kind.source
    source = MeteredDevice(node.kind.source, node.settings, 0.0, warn)
    watts = 0.0 - source.watts(0.0)
    if source.inputs:
        text = f'{name} gets no messages here, so it gives a steady {watts:.4g} W throughout'
        fix = f'for what changes, such as day and night, give a profile with the column {name}_w'
        warn(Notice('source_held_steady', name, text, fix))
    elif not watts:
        fix = f'set its power, or give a column {name}_w'
        warn(Notice('source_gives_nothing', name, f'{name} gives nothing', fix))
    return watts


def _positive(watts: Floats, place: str) -> Floats:
    if watts.min() < -NOISE * watts.max():
        raise InputError(
            f'{place} feeds a source, but goes down to {watts.min():.4g} W; write what a source '
            'gives as positive watts'
        )
    return np.maximum(watts, 0.0)


def _set_in_vain(node: NodeConfig) -> list[str]:
    """Return the parameters that are overridden, and a source's column takes the place of."""
    acting = {*params_of(SourceSettings), 'fuel_wh'}
    if node.settings.tank()[1] != 1.0:
        acting.add('efficiency')
    given = (name for name, entry in node.sources.items() if entry.place == override())
    return [name for name in given if name not in acting]


def _check_unclaimed(robot: Robot, name: str, profile: Profile, warn: Warn) -> None:
    others = [each for each in profile.loads_w if each not in robot.consumers]
    sounding = (each for each in others if LIKE_A_SOURCE.search(each))
    if guess := nearest(name, others) or next(sounding, None):
        text, fix = f'{guess}_w feeds no source', f'for that, name it {name}_w'
        warn(Notice('column_feeds_no_source', profile.source, text, fix))
