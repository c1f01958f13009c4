"""The parameter file again, with a calibration's values in it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from sim_power.config.configuration import configure_system
from sim_power.config.robot import Robot
from sim_power.core.errors import InputError
from sim_power.core.params.editing import block_for, with_value
from sim_power.core.params.reader import parse_blocks
from sim_power.fit.consumers.calibration import Calibration

UNCERTAINTY = 'energy_uncertainty'


def calibrated_file(text: str, source: str, robot: Robot, found: Calibration) -> str:
    """What --set gave is written too, as the fit holds only with it."""
    nodes = {node.full_name: node for node in (robot.battery, *robot.consumers.values())}
    changes: dict[tuple[str, str], tuple[Any, str]] = {
        (node.full_name, name): (getattr(node.settings, name), 'set for the calibration')
        for node in nodes.values()
        for name, entry in node.sources.items()
        if entry.place == '--set' and hasattr(node.settings, name)
    }
    for unknown, value in found.fitted.items():
        changes[robot.consumers[unknown.node].full_name, unknown.name] = (value, 'calibrated')
    # An earlier calibration's interval says nothing of this one.
    if not (math.isnan(found.uncertainty) and math.isnan(robot.settings.energy_uncertainty)):
        changes[robot.battery.full_name, UNCERTAINTY] = (found.uncertainty, 'calibrated')
    for (node, name), (value, label) in changes.items():
        text = with_value(text, source, node, name, value, label)
    if robot.namespace and (shared := _shared(text, source, robot.namespace, changes)):
        found.notices.append(
            f'the values for {robot.namespace} are written into {", ".join(shared)}, so other '
            f'robots get them too; if they differ, first give {robot.namespace} blocks of its own'
        )

    for written in configure_system(parse_blocks(text, source), [robot.namespace]).nodes:
        for name in {name for _, name in changes} if written.full_name in nodes else ():
            before = getattr(nodes[written.full_name].settings, name, None)
            wanted = changes.get((written.full_name, name), (before,))[0]
            if repr(getattr(written.settings, name, None)) != repr(wanted):
                raise InputError(
                    f'{written.sources[name].place}: {name} is given to several nodes at once, '
                    "which need different values; move it into each node's own block"
                )
    return text


def _shared(
    text: str, source: str, namespace: str, changes: Iterable[tuple[str, str]]
) -> list[str]:
    blocks = parse_blocks(text, source)
    used = (block_for(blocks, node, name).pattern for node, name in changes)
    return list(dict.fromkeys(pattern for pattern in used if f'{namespace}/' not in pattern))
