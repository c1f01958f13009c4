"""Who takes part in the demo: the docking world's robot, or a fleet with too few docks."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from sim_power.config.configuration import configure_system
from sim_power.config.nodes import SystemConfig
from sim_power.core.files import shipped_file
from sim_power.core.params.reader import Block, Entry, read_blocks

ROBOTS_PER_DOCK = 5
DOCK_SPACING = 2.0


@dataclass(frozen=True)
class Scenario:
    system: SystemConfig
    starts: dict[str, tuple[float, float]]  # by namespace
    duration: float
    step: float


def one_robot() -> Scenario:
    blocks = [
        *read_blocks(shipped_file('config/docking.yaml')),
        *read_blocks(shipped_file('config/docking_pilot.yaml')),
        _block('/**', use_sim_time=True, pose_source='odometry', dock_poses=[2.5, 0.0, math.pi]),
    ]
    return Scenario(configure_system(blocks), {'': (0.0, 0.0)}, duration=330.0, step=0.1)


def fleet(count: int) -> Scenario:
    docks = math.ceil(count / ROBOTS_PER_DOCK)
    poses = [number for dock in range(docks) for number in (2.0, dock * DOCK_SPACING, 0.0)]
    blocks = [
        *read_blocks(shipped_file('config/fleet.yaml')),
        _block('/**', use_sim_time=True, dock_poses=poses),
    ]
    starts = {}
    for i in range(count):
        namespace, y = f'/r{i + 1}', i % docks * DOCK_SPACING
        # Uneven steps spread the robots' charge and range evenly, with no randomness.
        charge, reach = 0.4 + 0.6 * (i * 0.618 % 1.0), 1.0 + 11.0 * (i * 0.754 % 1.0)
        starts[namespace] = (0.0, y)
        blocks += [
            _block(f'{namespace}/battery', initial_percentage=charge),
            _block(
                f'{namespace}/pilot',
                kind='pilot',
                waypoints=[-reach - 2.0, y, -reach - 5.0, y + 0.5],
                docked_pose=[2.0, y, 0.0],
            ),
        ]
    return Scenario(configure_system(blocks, list(starts)), starts, duration=160.0, step=0.25)


def _block(pattern: str, **values: Any) -> Block:
    return Block(pattern, 'demo', {name: Entry(value, 'demo') for name, value in values.items()})
