"""Noticing odometry whose twist does not account for how its pose moves."""

from __future__ import annotations

import math
from collections.abc import Callable

from sim_power.core.geometry import Pose, Vector

INTERVAL = 0.5  # s between looks
SLOWEST = 0.1  # m/s of the pose, under which its drift could mislead
MISMATCH = 0.3  # share of the pose's speed
WITNESSES = 10  # looks in a row; a teleport or a sharp turn spoils only one or two


class TwistCheck:
    """Compares the pose's velocity with the twist, read in each frame. It warns once."""

    def __init__(self, topic: str, frame: str, warn: Callable[[str], None]) -> None:
        self._topic, self._frame, self._warn = topic, frame, warn
        self._other = 'parent' if frame == 'child' else 'child'
        self.due = -math.inf  # the time of the next look
        self._last: tuple[float, Vector, dict[str, Vector]] | None = None
        self._misses = self._other_fits = 0  # in a row
        self._credit = 0  # looks that fitted, less those that did not

    def look(self, place: Pose, linear: Vector, time: float) -> None:
        readings = {'child': place.rotate(linear), 'parent': linear}
        last, self._last, self.due = self._last, (time, place.position, readings), time + INTERVAL
        if not last:
            return
        then, position, earlier = last
        moved = [(b - a) / (time - then) for a, b in zip(position, place.position, strict=True)]
        speed = math.hypot(*moved)

        def fits(frame: str) -> bool:
            mean = [(a + b) / 2.0 for a, b in zip(earlier[frame], readings[frame], strict=True)]
            return math.dist(mean, moved) <= MISMATCH * speed

        is_moving, is_fit = speed > SLOWEST, fits(self._frame)
        if is_moving:
            self._credit += 1 if is_fit else -1
        if is_fit or not is_moving:
            self._misses = self._other_fits = 0
            return
        self._misses += 1
        self._other_fits += fits(self._other)
        if self._misses >= WITNESSES and (complaint := self._complaint()):
            self.due = math.inf
            self._warn(complaint)

    def _complaint(self) -> str | None:
        if self._other_fits > self._misses / 2:
            return (
                f'the twist on {self._topic} seems to be in the {self._other} frame, so the power '
                f'may be wrong; set twist_frame to {self._other}'
            )
        if self._credit >= 0:  # it has mostly fitted, so this is a passing drift
            return None
        return (
            f'the pose on {self._topic} does not move as its twist says, and the power follows '
            'the twist; use odometry from one publisher that fills in both'
        )
