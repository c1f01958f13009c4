"""Sharing a wrench among load cells that each measure force along their link's z axis.

The wrench is the one that the cells carry, so compression is positive: 100 N that presses at
(x, y) is Fz = 100, Mx = 100 y and My = -100 x.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim_power.models.geometry import Pose, Vector, cross

Array = NDArray[np.float64]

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
        self._cells = np.array(cells, dtype=np.float64)
        # About the centroid, force and moments are independent, so a moment that the cells
        # cannot carry takes nothing from their sum.
        self._centroid = self._cells.mean(axis=0)
        offsets = self._cells[:, :2] - self._centroid[:2]
        modes, spreads, axes = np.linalg.svd(offsets, full_matrices=False)
        kept = spreads > NARROWEST * spreads[0]
        self.axes: Array = axes[kept]  # the directions in which the cells are spread: 0, 1 or 2
        # An orthonormal basis of the rows (1, y, -x), so its transpose is its pseudo-inverse.
        self._level = len(cells) ** -0.5
        self._modes = np.column_stack([np.full(len(cells), self._level), modes[:, kept]])
        self._tilts = self.axes / spreads[kept, None]
        self._outline = _convex_hull([complex(*p) for p in offsets @ self.axes.T @ self.axes])

    def forces(self, wrench: Wrench, compression_only: bool = False) -> list[float]:
        (fx, fy, fz), (mx, my, _) = wrench
        x, y, z = self._centroid
        # The sums of force × offset that balance the moments about the centroid.
        leverage = np.array([z * fx - x * fz - my, z * fy - y * fz + mx])
        forces = self._modes @ np.array([self._level * fz, *self._tilts @ leverage])
        if compression_only and forces.min() < 0.0:
            if fz < LEAST_FORCE:
                return [0.0] * len(forces)
            centre = _nearest_within(self._outline, complex(*leverage / fz))
            load = np.array([self._level, *self._tilts @ (centre.real, centre.imag)])
            forces = fz * _shares_without_tension(self._modes, load)
        return [float(force) + 0.0 for force in forces]

    def center_of_pressure(self, forces: Sequence[float]) -> Vector:
        """Return where the cells' forces act, in their plane; zeros if they carry nothing."""
        total = math.fsum(forces)
        if abs(total) < LEAST_FORCE:
            return ZERO
        x, y, _ = np.array(forces) @ self._cells / total
        return (float(x), float(y), float(self._centroid[2]))


def _sum(*vectors: Vector) -> Vector:
    x, y, z = map(sum, zip(*vectors, strict=True))
    return (x, y, z)


def _shares_without_tension(modes: Array, load: Array) -> Array:
    """Sink and tilt the plate to its least energy, by Newton's method. Cells may lift off."""

    def slope(sink: Array) -> Array:
        return modes.T @ np.maximum(modes @ sink, 0.0) + SOFTNESS * sink - load

    sink = load
    for _ in range(MAX_STEPS):
        unbalanced = slope(sink)
        if np.abs(unbalanced).max() < 1e-12:
            break
        bearing = modes[modes @ sink > 0.0]
        step = np.linalg.solve(bearing.T @ bearing + SOFTNESS * np.eye(len(load)), -unbalanced)
        # The energy is convex, so it has fallen for as long as it is still falling.
        while slope(sink + step) @ step > 1e-9 * abs(unbalanced @ step):
            step = step / 2.0
        sink = sink + step
    return np.maximum(modes @ sink, 0.0)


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
