"""The power of a multirotor in still air, by momentum theory."""

from __future__ import annotations

import math
from typing import NamedTuple

from sim_power.core.geometry import Vector

STILL = (0.0, 0.0, 0.0)


class Multirotor(NamedTuple):
    mass: float  # with the payload
    gravity: float
    disc_area: float  # of all the rotors
    drag_area: float
    air_density: float
    induced_factor: float
    profile_factor: float

    def watts(self, velocity: Vector = STILL, acceleration: Vector = STILL) -> float:
        """Return the electrical power in flight. Both vectors are in the world's axes, z up."""
        (vx, vy, vz), (ax, ay, az), mass = velocity, acceleration, self.mass
        speed = math.hypot(vx, vy, vz)
        drag = 0.5 * self.air_density * self.drag_area * speed
        fx, fy = mass * ax + drag * vx, mass * ay + drag * vy
        fz = mass * (az + self.gravity) + drag * vz
        thrust = math.hypot(fx, fy, fz)
        if not thrust:
            return 0.0
        hover = math.sqrt(thrust / (2.0 * self.air_density * self.disc_area))
        axial = (vx * fx + vy * fy + vz * fz) / thrust
        edgewise = math.sqrt(max(speed * speed - axial * axial, 0.0))
        climb = max(axial, 0.0)  # the theory fails in a descent, and real logs show no saving
        induced = hover * induced_share(edgewise / hover, climb / hover)
        return thrust * (self.induced_factor * (induced + climb) + self.profile_factor * hover)


def induced_share(edgewise: float, climb: float) -> float:
    """Solve v² (edgewise² + (climb + v)²) = 1. All speeds are in units of a hover's induced one."""
    # The left side is convex and this start is not below the root, so Newton's steps only fall.
    v = 1.0 / max(math.hypot(edgewise, climb), 1.0)
    while True:
        flow = edgewise * edgewise + (climb + v) ** 2
        step = (v * v * flow - 1.0) / (2.0 * v * (flow + v * (climb + v)))
        v -= step
        if not step > 1e-6 * v:
            return v
