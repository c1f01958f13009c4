"""Checked numbers out of ROS messages, whether they come from rclpy or from a bag."""

from __future__ import annotations

import math
from typing import Any

from sim_power.core.geometry import Pose, Vector

TWISTS = ('geometry_msgs/msg/Twist', 'geometry_msgs/msg/TwistStamped')
TF = 'tf2_msgs/msg/TFMessage'
MOST_POSES = 100_000  # of a Path
LARGEST = 1e12  # beyond any physical value, and small enough that products stay finite


class BadMessage(ValueError):
    """A message that cannot be used. It is skipped, with this text as a warning."""


def finite(value: float, name: str) -> float:
    if not -LARGEST <= value <= LARGEST:
        raise BadMessage(f'{name} is {value:g}; publish a finite, physical number')
    return float(value)


def vector(field: Any, name: str) -> Vector:
    x, y, z = field.x, field.y, field.z
    if abs(x) + abs(y) + abs(z) <= LARGEST:
        return (x, y, z)
    return (finite(x, name), finite(y, name), finite(z, name))


def speeds(message: Any) -> tuple[float, ...]:
    """Return the six speeds of a Twist or a TwistStamped."""
    twist = getattr(message, 'twist', message)
    return vector(twist.linear, 'a speed') + vector(twist.angular, 'a speed')


def pose(position: Any, orientation: Any) -> Pose:
    x, y, z = vector(orientation, 'the orientation')
    w = finite(orientation.w, 'the orientation')
    norm = math.hypot(x, y, z, w)
    if norm < 1e-6:
        raise BadMessage('the orientation is all zeros; publish a unit quaternion')
    return Pose(vector(position, 'the position'), (x / norm, y / norm, z / norm, w / norm))


def stamp_of(message: Any) -> float | None:
    """Return the stamp in seconds, for TF its first transform's; None if it has none, or zero."""
    header = getattr(message, 'header', None)
    if header is None:
        transforms = getattr(message, 'transforms', None)
        return stamp_of(transforms[0]) if isinstance(transforms, list) and transforms else None
    return header.stamp.sec + header.stamp.nanosec / 1e9 or None
