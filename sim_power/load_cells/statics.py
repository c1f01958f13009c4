"""Sharing a wrench among load cells that each measure force along their link's z axis.

The wrench is the one that the cells carry, so compression is positive: 100 N that presses at
(x, y) is Fz = 100, Mx = 100 y and My = -100 x. Points in the cells' plane are complex.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sim_power.core.geometry import Pose, Vector, cross

ZERO = (0.0, 0.0, 0.0)
NARROWEST = 1e-3  # of the array's length; any narrower and it is a line with rounded coordinates
LEAST_FORCE = 1e-6  # N; what a tare leaves over has no centre
SOFTNESS = 1e-13  # keeps Newton's matrix regular while fewer than three cells bear
MAX_STEPS = 100


class Wrench(NamedTuple):
    force: Vector = ZERO
    torque: Vector = ZERO  # about the link's origin

    def plus(self, force: Vector, point: Vector, torque: Vector = ZERO) -> Wrench:
        """Return this wrench and a force that acts at `point`, with any torque about it."""
        return Wrench(_sum(self.force, force), _sum(self.torque, torque, cross(point, force)))


def contact_wrench(link: Pose, contacts: Iterable[tuple[Vector, Vector]]) -> Wrench:
    """Add up contacts, each a position and a force in the world, on a link that lies at `link`."""
    world, wrench = link.inverse(), Wrench()
    for position, force in contacts:
        x, y, z = world.rotate(force)
        # Gazebo does not say which body a force acts on, but a contact can only press.
        pressing = (x, y, z) if z >= 0.0 else (-x, -y, -z)
        wrench = wrench.plus(pressing, world.shifted(position).position)
    return wrench


class LoadCellArray:
    """Equally stiff cells under a rigid plate, whose forces are those of least norm."""

    def __init__(self, cells: Sequence[Vector]) -> None:
        self._cells = cells
        # About the centroid, force and moments are independent, so a moment that the cells
        # cannot carry takes nothing from their sum.
        x, y, self._height = (total / len(cells) for total in _sum(*cells))
        self._centroid = complex(x, y)
        offsets = [complex(x, y) - self._centroid for x, y, _ in cells]
        self.heading = cmath.phase(sum(offset**2 for offset in offsets)) / 2.0  # of the long axis
        self._to_axes = cmath.rect(1.0, -self.heading)
        points = [offset * self._to_axes for offset in offsets]
        length = math.hypot(*(point.real for point in points))
        width = math.hypot(*(point.imag for point in points))
        self.dimensions = (length > 0.0) + (width > NARROWEST * length)
        if self.dimensions < 2:
            points, length, width = [complex(p.real) for p in points], length or math.inf, math.inf
        self._norms = (math.sqrt(len(cells)), length, width)
        # Scaled so, the rows (1, x, y) are orthonormal: their transpose is their pseudo-inverse.
        self._columns = [self._column(1.0, point) for point in points]
        self._outline = _convex_hull(points)

    def forces(self, wrench: Wrench, compression_only: bool = False) -> list[float]:
        (fx, fy, fz), (mx, my, _) = wrench
        # The sum of force × offset that balances the moments about the centroid.
        leverage = complex(-my, mx) + self._height * complex(fx, fy) - self._centroid * fz
        leverage *= self._to_axes
        load = self._column(fz, leverage)
        forces = [_dot(column, load) for column in self._columns]
        if not compression_only or min(forces) >= 0.0:
            return forces
        if fz < LEAST_FORCE:
            return [0.0] * len(forces)
        load = self._column(1.0, _nearest_within(self._outline, leverage / fz))
        return [fz * share for share in _shares_without_tension(self._columns, load)]

    def center_of_pressure(self, forces: Sequence[float]) -> Vector:
        """Return where the cells' forces act, in their plane; zeros if they carry nothing."""
        total = math.fsum(forces)
        if abs(total) < LEAST_FORCE:
            return ZERO
        x, y, _ = _sum(*map(_scaled, self._cells, forces))
        return (x / total, y / total, self._height)

    def _column(self, force: float, leverage: complex) -> Vector:
        level, length, width = self._norms
        return (force / level, leverage.real / length, leverage.imag / width)


def _sum(*vectors: Vector) -> Vector:
    x, y, z = map(sum, zip(*vectors, strict=True))
    return (x, y, z)


def _scaled(v: Vector, factor: float) -> Vector:
    return (v[0] * factor, v[1] * factor, v[2] * factor)


def _dot(a: Vector, b: Vector) -> float:
    return 0.0 + a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _shares_without_tension(columns: Sequence[Vector], load: Vector) -> list[float]:
    """Sink and tilt the plate to its least energy, by Newton's method. Cells may lift off."""

    def shares(sink: Vector) -> list[float]:
        return [max(_dot(column, sink), 0.0) for column in columns]

    def unbalanced(sink: Vector) -> Vector:
        carried = _sum(*map(_scaled, columns, shares(sink)), _scaled(sink, SOFTNESS))
        return _sum(load, _scaled(carried, -1.0))

    sink = load
    for _ in range(MAX_STEPS):
        rest = unbalanced(sink)
        if math.hypot(*rest) < 1e-11:
            break
        step = _deflection([column for column in columns if _dot(column, sink) > 0.0], rest)
        # The energy is convex, so it has fallen for as long as it is still falling.
        while _dot(unbalanced(_sum(sink, step)), step) < -1e-3 * abs(_dot(rest, step)):
            step = _scaled(step, 0.5)
        sink = _sum(sink, step)
    return shares(sink)


def _deflection(bearing: Sequence[Vector], load: Vector) -> Vector:
    """Solve stiffness × deflection = load for the cells that bear, by Gauss-Jordan elimination."""
    rows = [
        [
            *(sum(c[i] * c[j] for c in bearing) + (SOFTNESS if i == j else 0.0) for j in range(3)),
            load[i],
        ]
        for i in range(3)
    ]
    for i in range(3):
        pivot = [entry / rows[i][i] for entry in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return (rows[0][3], rows[1][3], rows[2][3])


def _turn(a: complex, b: complex, c: complex) -> float:
    """Positive if the way from a through b to c turns left."""
    return ((b - a).conjugate() * (c - a)).imag


def _convex_hull(points: Sequence[complex]) -> list[complex]:
    """Return the corners anticlockwise, by Andrew's monotone chain."""
    ordered, corners = sorted(points, key=lambda p: (p.real, p.imag)), []
    for side in (ordered, ordered[::-1]):
        chain: list[complex] = []
        for point in side:
            while len(chain) > 1 and _turn(chain[-2], chain[-1], point) <= 0.0:
                chain.pop()
            chain.append(point)
        corners += chain[:-1]
    return corners or ordered


def _nearest_within(outline: Sequence[complex], point: complex) -> complex:
    edges = list(zip(outline, [*outline[1:], outline[0]], strict=True))
    if all(_turn(a, b, point) > 0.0 for a, b in edges):
        return point
    feet = (
        a + (b - a) * min(max(((point - a) / (b - a)).real, 0.0), 1.0) if a != b else a
        for a, b in edges
    )
    return min(feet, key=lambda foot: abs(foot - point))
