"""The line that a grid planner's path stands for. No robot drives its steps one by one."""

from __future__ import annotations

import numpy as np

from sim_power.logs.profile import Floats, Switches

FEWEST_CELLS = 8
ON_GRID = 0.03  # of a cell, by which a waypoint may have been rounded
LONGEST_STEP = 2  # cells; a longer jog is a real one
TOLERANCE = 0.75  # cells from the middle of a step to the line
MOST_AT_ONCE = 200  # steps on one line, which bounds the work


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
    is_about = abs(turns[1:] + turns[:-1]) >= 4
    is_of_grid &= ~(np.r_[False, is_about] | np.r_[is_about, False])[: len(turns)]
    is_step = (counts[1:-1] <= LONGEST_STEP) & (turns[1:] == -turns[:-1])
    is_step &= is_of_grid[1:] & is_of_grid[:-1]
    if not is_step.any():
        return points, 0.0
    is_corner = ~(np.r_[False, is_step] | np.r_[is_step, False])
    # A path may begin or end within a step, or off the grid.
    is_corner &= np.minimum(ends[1:-1], along[-1] - ends[1:-1]) > 1.5 * cell
    kept = np.r_[0.0, along[-1], along[fixed], ends[1:-1][is_corner]]
    knots = np.union1d(kept, ((ends[1:-2] + ends[2:-1]) / 2.0)[is_step])
    places = _at(knots, along, points)
    is_kept = np.isin(knots, kept)
    is_kept[::MOST_AT_ONCE] = True
    _keep_bends(places[:, :2], is_kept, TOLERANCE * cell)
    line = _at(along, knots[is_kept], places[is_kept])
    line[:, 2] = _heights(points, along, knots, places)
    return line, cell


def _at(wanted: Floats, along: Floats, points: Floats) -> Floats:
    return np.array([np.interp(wanted, along, column) for column in points.T]).T


def _heights(points: Floats, along: Floats, knots: Floats, places: Floats) -> Floats:
    """Return the heights without the ripple that steps across a slope give them."""
    gaps = np.diff(knots)[np.clip(knots.searchsorted(along) - 1, 0, len(knots) - 2)]
    is_close = gaps <= FEWEST_CELLS * np.median(np.diff(along))
    return np.where(is_close, np.interp(along, knots, places[:, 2]), points[:, 2])


def _keep_bends(places: Floats, is_kept: Switches, tolerance: float) -> None:
    """Keep the places that the line must pass, by Douglas and Peucker's method."""
    while True:
        kept = np.flatnonzero(is_kept)
        piece = np.minimum(np.cumsum(is_kept) - 1, len(kept) - 2)
        start, chord = places[kept[piece]], places[kept[piece + 1]] - places[kept[piece]]
        share = ((places - start) * chord).sum(1) / np.maximum((chord**2).sum(1), 1e-30)
        off = np.linalg.norm(places - start - share.clip(0.0, 1.0)[:, None] * chord, axis=1)
        is_farthest = (off > tolerance) & (off == np.maximum.reduceat(off, kept[:-1])[piece])
        if not is_farthest.any():
            return
        is_kept |= is_farthest
