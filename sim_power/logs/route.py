"""A mission as places to go to, with no times."""

from __future__ import annotations

from dataclasses import dataclass, field

from sim_power.core.notices import Notices
from sim_power.logs.profile import Floats, Switches

MOST_WAYPOINTS = 100_000
FARTHEST = 1e8  # m; UTM coordinates are within it
FASTEST = 1e3  # m/s


@dataclass(frozen=True)
class Route:
    """Each array has an entry for each waypoint."""

    points: Floats  # x, y and z, in metres
    speed_mps: Floats  # of the leg that ends there
    wait_s: Floats
    docked: Switches  # during that wait
    payload_kg: Floats | None = None  # from the arrival there on; NaN until one is given
    source: str = 'the route'
    notices: Notices = field(default_factory=Notices)
    ambient_c: Floats | None = None  # from the arrival there on; NaN until one is given
