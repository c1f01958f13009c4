"""What a run has beside its pack and its load: sources, and consumers that are shed."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sim_power.config.nodes import NodeConfig
from sim_power.config.robot import Robot
from sim_power.core.errors import InputError, nearest
from sim_power.core.params.declaration import params_of
from sim_power.devices.metered import MeteredConsumer
from sim_power.devices.sources.base import SourceSettings
from sim_power.devices.switch_rule import SwitchRule
from sim_power.logs.profile import Floats, Profile

NOISE = 0.01  # of a source's highest power, by which its sensor may read under zero
LIKE_A_SOURCE = re.compile('solar|sun|panel|generator|tether|fuel|source|^pv', re.IGNORECASE)
UNKNOWN_SUPPLY = (
    'what {name} gave is not in the log, so the measured load is too low by that; add the column '
    '{name}_w, or use a log in which it was off'
)


@dataclass(frozen=True)
class Wiring:
    terms: Mapping[str, SwitchRule] = field(default_factory=dict)
    supplies: Mapping[str, Floats | float] = field(default_factory=dict)  # watts, if switched on
    constant: frozenset[str] = frozenset()  # the consumers that do nothing but draw
    focus: str = ''  # the pack of a bank that the result is about


def take_sources(robot: Robot, profile: Profile, notices: list[str]) -> tuple[Profile, Wiring]:
    """Take the columns that are named after sources out of a profile's loads."""
    loads = dict(profile.loads_w)
    supplies: dict[str, Floats | float] = {}
    for name, node in robot.sources.items():
        heading = next((each for each in loads if each.lower() == name.lower()), None)
        if heading is not None:
            column = _positive(loads.pop(heading), f'{profile.source}: {heading}_w')
            supplies[name] = column * node.settings.tank()[1]
            if unused := _set_in_vain(node):
                notices.append(
                    f'{profile.source}: {heading}_w says what {name} gives, so its {unused[0]} has '
                    'no effect; change the column'
                )
        elif node.settings.enabled:
            supplies[name] = _steady(robot, name, profile, notices)
    if len(loads) < len(profile.loads_w):
        profile = dataclasses.replace(profile, loads_w=loads)
        if not (profile.has_load or profile.has_motion):
            profile.power_w = np.zeros(len(profile.time_s))
    terms = robot.terms()
    supplies = {name: watts for name, watts in supplies.items() if name in terms}
    return profile, Wiring(terms, supplies, frozenset(robot.standing_watts()), robot.focus)


def measured_load(robot: Robot, log: Profile, notices: list[str]) -> Profile:
    """Return a log of what the consumers drew: what the battery gave, and the sources too."""
    if not robot.sources:
        return log
    log, wiring = take_sources(robot, log, [])
    if log.watts() is not None or (watts := log.measured_watts()) is None:
        return log  # columns of watts are the load already
    for name, given in wiring.supplies.items():
        if isinstance(given, np.ndarray):
            watts = watts + given
        elif (text := UNKNOWN_SUPPLY.format(name=name)) not in notices:
            notices.append(text)
    return dataclasses.replace(log, power_w=watts)


def _positive(watts: Floats, place: str) -> Floats:
    if watts.min() < -NOISE * watts.max():
        raise InputError(
            f'{place} feeds a source, but goes down to {watts.min():.4g} W; write what a source '
            'gives as positive watts'
        )
    return np.maximum(watts, 0.0)


def _set_in_vain(node: NodeConfig) -> list[str]:
    """Return the parameters that a flag changes, and a source's column takes the place of."""
    acting = {*params_of(SourceSettings), 'fuel_wh'}
    if node.settings.tank()[1] != 1.0:
        acting.add('efficiency')
    return [n for n, entry in node.sources.items() if entry.place == '--set' and n not in acting]


def _steady(robot: Robot, name: str, profile: Profile, notices: list[str]) -> float:
    node = robot.sources[name]
    assert node.kind.source
    source = MeteredConsumer(node.kind.source, node.settings, 0.0, notices.append)
    watts = 0.0 - source.watts(0.0)
    others = [each for each in profile.loads_w if each not in robot.consumers]
    sounding = (each for each in others if LIKE_A_SOURCE.search(each))
    if guess := nearest(name, others) or next(sounding, None):
        notices.append(f'{profile.source}: {guess}_w feeds no source; for that, name it {name}_w')
    if not (watts or source.inputs):
        notices.append(f'{name} gives nothing; set its power, or give a column {name}_w')
    if source.inputs:
        notices.append(
            f'{name} gets no messages here, so it gives a steady {watts:.4g} W throughout; for '
            f'what changes, such as day and night, give a profile with the column {name}_w'
        )
    return watts
