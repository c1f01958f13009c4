"""What a launch file will run, given all that it inherits from the file that includes it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim_power.config.configuration import NoNodeError, configure_system
from sim_power.config.names import NAMESPACE, clean_namespace, first_rule, name_rule
from sim_power.config.nodes import SystemConfig
from sim_power.config.ownership import COMMON_NAMES
from sim_power.config.values import ROS_SWITCHES
from sim_power.core.notices import Notice, Notices
from sim_power.core.params.reader import Block, Entry, read_blocks
from sim_power.core.params.ros_sources import parameter_file, parameter_rule

# An environment variable for the nodes whose launch file has logged their warnings.
ALREADY_WARNED = 'SIM_POWER_ALREADY_WARNED'


@dataclass(frozen=True)
class LaunchPlan:
    system: SystemConfig
    namespace: str | None  # in full; None if nothing gives one
    use_sim_time: bool
    notices: Notices  # of what only the launch file can see


def plan_launch(
    params_file: str, namespace: str, use_sim_time: bool | None, inherited: Mapping[str, Any]
) -> LaunchPlan:
    """Plan a file. `inherited` holds the launch configurations, where launch_ros keeps its own."""
    full_namespace = _namespace(namespace, inherited)
    own, outer = read_blocks(params_file), list(_outer_blocks(inherited))
    try:
        system = configure_system(own + outer, [full_namespace or ''])
    except NoNodeError as error:
        raise NoNodeError(
            f"{error}. If it is another package's file, params_file was inherited; "
            "give sim_power's include a params_file of its own"
        ) from None
    notices = Notices(_names_taken_by_chance(system, outer))
    outer_clock = _clocks(system, outer)[-1:]
    if use_sim_time is None:
        overruled = _clocks(system, own)
        use_sim_time = (overruled + outer_clock)[-1].value if overruled or outer_clock else True
    else:
        overruled = outer_clock
    for entry in overruled:
        if entry.value != use_sim_time:
            text = 'use_sim_time is overridden by the launch file'
            fix = f'give its include use_sim_time:={str(entry.value).lower()} to use that'
            notices.add(Notice('overridden_value', entry.place, text, fix))
    return LaunchPlan(system, full_namespace, use_sim_time, notices)


def _namespace(argument: str, inherited: Mapping[str, Any]) -> str | None:
    pushed = clean_namespace(inherited.get('ros_namespace', ''))
    if argument.startswith('/'):
        return clean_namespace(argument) or '/'
    own = clean_namespace(argument)
    # A parent that pushes its own `namespace` argument also hands that argument down.
    if pushed and f'{own}/' in f'{pushed}/':
        return pushed
    if own:
        return pushed + own
    remaps = (name_rule(f'{old}:={new}') for old, new in inherited.get('ros_remaps', ()))
    rule = first_rule([rule for rule in remaps if rule], NAMESPACE, '')
    return rule.value or '/' if rule else None


def _outer_blocks(inherited: Mapping[str, Any]) -> Iterator[Block]:
    """Read SetParameter and SetParametersFromFile as launch_ros will send them."""
    for item in inherited.get('global_params', ()):
        if isinstance(item, tuple):
            name, value = item
            yield parameter_rule(f'{name}:={value}', 'SetParameter')
        else:
            yield from parameter_file(os.path.abspath(item))


def _clocks(system: SystemConfig, blocks: Sequence[Block]) -> list[Entry]:
    """Return each use_sim_time that reaches one of our nodes."""
    found = []
    for block in blocks:
        entry = block.entries.get('use_sim_time')
        if entry and any(block.matches(node.full_name) for node in system.nodes):
            found.append(Entry(ROS_SWITCHES['use_sim_time'].parse(entry.value), entry.place))
    return found


def _names_taken_by_chance(system: SystemConfig, outer: Sequence[Block]) -> Iterator[Notice]:
    for block in (block for block in outer if block.is_for_all):
        for key, entry in block.entries.items():
            takers = [
                node.name
                for node in system.nodes
                if key in COMMON_NAMES and node.sources.get(key) is entry
            ]
            if takers:
                yield Notice(
                    'inherited_value',
                    entry.place,
                    f"{key} is set for every node, so sim_power's {', '.join(takers)} took it",
                    f"if that is meant, write SetParameter('{takers[0]}:{key}', ...), and if not, "
                    'put it in a group without sim_power',
                )
