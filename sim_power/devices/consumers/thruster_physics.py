"""A propeller in water: its thrust, the watts behind it, and the drag that it works against."""

from __future__ import annotations

import math

from sim_power.core.geometry import Pose, Vector


def propeller_thrust(speed: float, density: float, coefficient: float, diameter: float) -> float:
    """Return the newtons at `speed`, which is in rad/s as in Gazebo's Thruster."""
    return density * coefficient * diameter**4 * speed * abs(speed)


def momentum_power(thrust: float, advance: float, density: float, diameter: float) -> float:
    """Return the watts that an ideal disc gives the water, moving at `advance` along its axis."""
    # Momentum theory fails for a disc that backs into its own wake, so braking costs as at rest.
    inflow = max(advance if thrust > 0.0 else -advance, 0.0)
    loading = abs(thrust) / (2.0 * density * math.pi * diameter**2 / 4.0)
    return abs(thrust) * (inflow / 2.0 + math.sqrt(inflow**2 / 4.0 + loading))


def bollard_power(thrust: float, forward: float, reverse: float) -> float:
    """Return the watts of a maker's curve, k·thrust^1.5, with a k for each direction."""
    return (forward if thrust > 0.0 else reverse) * abs(thrust) * math.sqrt(abs(thrust))


def advance_speed(axis: Vector, velocity: Vector, body: Pose, current: Vector) -> float:
    """Return the speed through the water along `axis`.

    `axis` and `velocity` are in the body's frame, as in odometry; `current` is in the world's.
    """
    flow = body.inverse().rotate(current)
    along = sum(a * (v - f) for a, v, f in zip(axis, velocity, flow, strict=True))
    return along / math.hypot(*axis)


def hull_drag(speed: float, quadratic: float, linear: float) -> float:
    """Return the newtons that hold a forward speed. Both coefficients are positive."""
    return (quadratic * speed + linear) * speed


def top_speed(thrust: float, quadratic: float, linear: float) -> float:
    """Return the speed at which `hull_drag` equals a positive thrust."""
    return 2.0 * thrust / (linear + math.sqrt(linear**2 + 4.0 * quadratic * thrust))
