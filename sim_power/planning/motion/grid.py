"""The line that a grid planner's path stands for. No robot drives its steps one by one."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from sim_power.logs.profile import Floats, Switches

FEWEST_CELLS = 8
ON_GRID = 0.03  # of a cell, by which a waypoint may have been rounded
LONGEST_STEP = 2  # cells; a longer jog is a real one
TOLERANCE = 0.75  # cells from the middle of a step to a straight line
SCATTER = 0.25  # cells from those middles to a curve, as the root of the mean square
CORNER = np.radians(30.001)
REACH = 7.0  # cells on each side, over which a corner must show
LEVEL = np.array([1.0, 1.0, 0.0])
MOST_AT_ONCE = 2000  # waypoints on one curve, which bounds the work


def straightened(points: Floats, fixed: Switches) -> tuple[Floats, float]:
    """Return the waypoints moved onto the line, and the size of a cell, or 0 if they are no grid.

    A step is a jog of a cell or two, after which the path goes on as before. The line runs through
    the middles of the steps, and keeps the real corners and the `fixed` waypoints.
    """
    legs = np.diff(points, axis=0)
    along = np.r_[0.0, np.cumsum(np.linalg.norm(legs, axis=1))]
    moves = np.flatnonzero(np.diff(along) > 0.0)
    if len(moves) < FEWEST_CELLS or not (cell := float(np.median(abs(legs[moves, :2]).max(1)))):
        return points, 0.0
    cells = legs[moves, :2] / cell
    way = np.rint(cells)
    is_unit = (abs(cells - way).max(1) <= ON_GRID) & (abs(way).max(1) == 1)
    if is_unit.sum() < FEWEST_CELLS:
        return points, 0.0
    # Cells in one direction make a run. Turn n is between runs n and n + 1.
    firsts = np.flatnonzero(np.r_[True, np.diff(way, axis=0).any(1) | ~is_unit[1:] | ~is_unit[:-1]])
    counts, way, is_unit = np.diff(firsts, append=len(moves)), way[firsts], is_unit[firsts]
    ends = along[np.r_[moves[firsts], len(legs)]]
    turns = (np.diff(np.rint(np.arctan2(*way.T[::-1]) / (np.pi / 4))) + 4) % 8 - 4  # in eighths
    is_of_grid = (abs(turns) == 1) | ((abs(turns) == 2) & ~way[1:].all(1))
    is_of_grid &= is_unit[1:] & is_unit[:-1]
    is_step = (counts[1:-1] <= LONGEST_STEP) & (turns[1:] == -turns[:-1])
    is_step &= is_of_grid[1:] & is_of_grid[:-1]
    is_about = np.r_[False, abs(turns[1:] + turns[:-1]) >= 4, False]
    is_step &= ~(is_about[:-2] & is_about[2:])  # a short lane between two about-turns is meant
    if not is_step.any():
        return points, 0.0
    is_corner = ~(np.r_[False, is_step] | np.r_[is_step, False])
    # A path may begin or end within a step, or off the grid.
    is_corner &= np.minimum(ends[1:-1], along[-1] - ends[1:-1]) > 1.5 * cell
    kept = np.r_[0.0, along[-1], along[fixed], ends[1:-1][is_corner]]
    knots = np.union1d(kept, ((ends[1:-2] + ends[2:-1]) / 2.0)[is_step])
    middles = places_at(along, knots, places_at(knots, along, points))
    # Steps across a slope give the heights a ripple, which their middles do not have.
    gaps = np.diff(knots)[np.clip(knots.searchsorted(along) - 1, 0, len(knots) - 2)]
    line = np.where((gaps <= REACH * cell)[:, None], middles, points)
    is_kept = _with_corners(points * LEVEL, middles * LEVEL, along, np.isin(along, kept), cell)
    middles[is_kept] = line[is_kept] = points[is_kept]
    is_kept[::MOST_AT_ONCE] = True
    for first, last in pairwise(np.flatnonzero(is_kept)):
        part = slice(first, last + 1)
        line[part, :2] = _smooth(middles[part, :2], along[part] - along[first], cell)
    return line, cell


def places_at(wanted: Floats, along: Floats, points: Floats) -> Floats:
    return np.array([np.interp(wanted, along, column) for column in points.T]).T


def angles_between(before: Floats, after: Floats) -> Floats:
    """Return by how much a path bends at points, from which these two lead back and ahead."""
    sine = np.linalg.norm(np.cross(before, after), axis=1)
    angles: Floats = np.arctan2(sine, 0.0 - (before * after).sum(axis=1))
    return angles


def _with_corners(
    points: Floats, middles: Floats, along: Floats, is_kept: Switches, cell: float
) -> Switches:
    """Mark also the corners that lie among steps: of each sharp bend, its sharpest waypoint."""

    def bends(at: Floats, reach: float) -> Floats:
        return angles_between(*(places_at(along + s * reach, along, middles) - at for s in (-1, 1)))

    reach = REACH * cell
    near, sharp = bends(middles, reach), bends(points, reach)
    # A curve bends twice as much over twice the reach, and a corner no more.
    is_alone = bends(middles, 2.0 * reach) < 1.4 * near
    is_alone &= np.minimum(along, along[-1] - along) > 1.5 * reach
    found = np.flatnonzero(near > np.where(is_alone, CORNER, 2.0 * CORNER))
    firsts, lasts = along.searchsorted(along - reach), along.searchsorted(along + reach)
    is_kept = is_kept.copy()
    for index in found[np.argsort(-sharp[found])]:
        is_kept[index] |= not is_kept[firsts[index] : lasts[index]].any()
    return is_kept


def _smooth(places: Floats, along: Floats, cell: float) -> Floats:
    """Return the chord from the first place to the last if all are near it, or else a curve."""
    chord, moved = places[-1] - places[0], places - places[0]
    off = abs(moved[:, 0] * chord[1] - moved[:, 1] * chord[0])
    distinct, rows = np.unique(along, return_index=True)
    if len(rows) < 4:
        return places
    if off.max() < TOLERANCE * cell * np.linalg.norm(chord):
        return places_at(along, along[[0, -1]], places[[0, -1]])
    from scipy.interpolate import splev, splprep

    weights = np.r_[1e3, np.ones(len(rows) - 2), 1e3]
    scatter = len(rows) * SCATTER**2
    (curve, _), *_ = splprep(moved[rows].T / cell, weights, distinct, s=scatter, full_output=True)
    smoothed: Floats = places[0] + cell * np.array(splev(along, curve)).T
    smoothed[along == 0.0], smoothed[along == along[-1]] = places[0], places[-1]
    return smoothed
