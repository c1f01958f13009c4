"""Whether a charging port is on a dock's contacts."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sim_power.core.geometry import Pose, Vector, wrap_angle

RELEASE_RATIO = 1.4
ROUNDING = 1e-9  # a port exactly on a limit is within it


@dataclass(frozen=True)
class DockLimits:
    contacts_offset: Vector
    tolerance: float
    release_tolerance: float
    height_tolerance: float
    yaw_tolerance: float = math.inf
    yaw_offset: float = 0.0


class Contact(NamedTuple):
    """The dock that the port is on, or None; and the same in words, with the reason if not."""

    dock: str | None
    status: str


def find_contact(
    limits: DockLimits, port: Pose, docks: Mapping[str, Pose], held: str | None
) -> Contact:
    """Test `port` against one or more docks. `held` is the dock that it was on last time."""
    misses = []
    for name in sorted(docks, key=lambda name: name != held) if held else docks:
        contacts = docks[name].shifted(limits.contacts_offset)
        why_not = _why_not(limits, port, contacts, name == held)
        if why_not is None:
            return Contact(name, f'docked at {name}')
        misses.append((math.dist(port.position, contacts.position), why_not))
    return Contact(None, min(misses)[1])


def _why_not(limits: DockLimits, port: Pose, contacts: Pose, held: bool) -> str | None:
    # Every limit widens once docked, so that none of them can chatter.
    reach, slack = (limits.release_tolerance, RELEASE_RATIO) if held else (limits.tolerance, 1.0)
    distance = math.dist(port.position[:2], contacts.position[:2])
    if distance > reach + ROUNDING:
        return f'{distance * 100:.1f} cm from the contacts, limit {limits.tolerance * 100:.1f}'
    height = port.position[2] - contacts.position[2]
    if abs(height) > limits.height_tolerance * slack + ROUNDING:
        side, limit = 'above' if height > 0 else 'below', limits.height_tolerance
        return f'{abs(height) * 100:.1f} cm {side} the contacts, limit {limit * 100:.1f}'
    turn = abs(wrap_angle(port.yaw - contacts.yaw - limits.yaw_offset))
    if turn > limits.yaw_tolerance * slack + ROUNDING:
        return f'turned {turn:.2f} rad from the dock, limit {limits.yaw_tolerance:.2f}'
    return None
