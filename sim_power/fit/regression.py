"""Least squares for the circuit.

Once time constants, activations and the logs' offsets are chosen, the voltage is linear in the
OCV table and in every resistance. Those are solved for directly, inside a search over the rest
(variable projection). Resistances cannot be negative and the table cannot fall.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag, cholesky, lapack, solve_triangular
from scipy.optimize import least_squares, nnls

from sim_power.battery.cell import coldness
from sim_power.fit.layout import Layout
from sim_power.fit.runs import ROOM_TEMPERATURE, Run
from sim_power.logs.profile import Floats

MOST_ROWS = 6000  # of one log in the regression; the circuit is still driven by every row
FOLDS, BLOCKS = 5, 20  # each log is cut into BLOCKS stretches, which are dealt out to the folds
# With no slow discharge, a long stretch left out would take a part of the table with it, and that
# error would hide the differences between circuits.
SHORT_BLOCKS = 80

# What the logs leave open stays near the first guess, and smooth. Each is a weight beside the
# logs' total of 1.
MEASURED_OCV_PULL, GUESSED_OCV_PULL = 1e-3, 1e-5
OCV_SMOOTHING = 1e-5
RESISTANCE_SMOOTHING = 1e-3
FAINT_PULL = 1e-7

ACTIVATION_UNIT, STEEPEST_ACTIVATION, STEEPEST_SHARED_ACTIVATION = 3000.0, 12_000.0, 5000.0  # K
LONGEST_TIME_CONSTANT = 1000.0  # seconds


@dataclass(frozen=True)
class Shape:
    """What the voltage is not linear in."""

    knots: Floats  # the states of charge at which resistances are found
    time_constants: tuple[float, ...]
    activations: tuple[float, ...]  # none, one for all, or the series resistance's then each pair's
    offsets: tuple[float, ...]
    pull: float = FAINT_PULL  # of the pairs' resistances towards zero
    stiffness: float = 1.0  # multiplies the pull of the table towards a slow discharge

    def activation(self, element: int) -> float:
        return self.activations[min(element, len(self.activations) - 1)] if self.activations else 0


@dataclass(frozen=True)
class Solution:
    shape: Shape
    ocv: Floats
    resistances: Floats  # a row for the series resistance and for each pair, a column a knot
    error: float  # RMS volts
    validation_error: float


def lagged(dt: Floats, time_constant: float, inputs: Floats) -> Floats:
    """Pass each column through a first-order lag that starts at rest. Exact for held inputs."""
    gone = -np.expm1(-dt / time_constant)
    # y[n] - (1 - gone[n]) y[n-1] = gone[n] u[n] is a bidiagonal system.
    bands = np.stack([np.ones_like(gone), np.roll(gone, -1) - 1.0])
    outputs: Floats = lapack.dtbtrs(bands, (inputs.T * gone).T, uplo='L', diag='U')[0]
    return outputs


def _hats(shares: Floats, knots: Floats) -> Floats:
    """Return the weight of each knot in a table's value at each state of charge."""
    return np.stack([np.interp(shares, knots, unit) for unit in np.eye(len(knots))]).T


class Regression:
    def __init__(self, runs: list[Run], layout: Layout, trust: Sequence[float] = (1.0,)) -> None:
        """`trust` gives each run's share of the total weight."""
        self.runs, self.layout = runs, layout
        self._rows, weights, folds = [], [], []
        blocks = BLOCKS if layout.is_measured else SHORT_BLOCKS
        for run, trusted in zip(runs, trust, strict=True):
            rows = np.flatnonzero(run.measured)
            if len(rows) > MOST_ROWS:  # at random, so as not to fall in step with a cycle
                rows = np.sort(np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False))
            share = run.weights[rows] / run.weights[rows].sum()
            self._rows.append(rows)
            weights.append(share * trusted / sum(trust))
            folds.append(((np.cumsum(share) - share / 2.0) * blocks).astype(int) % FOLDS)
        self._root_weights = np.sqrt(np.concatenate(weights))
        self._folds = np.concatenate(folds)
        volts = [run.volts[rows] for run, rows in zip(runs, self._rows, strict=True)]
        self._target = np.concatenate(volts) * self._root_weights
        self._amps = np.sqrt(np.average([run.weights @ run.amps**2 for run in runs], weights=trust))
        # A pair much faster than the samples, or slower than the logs, cannot be told apart.
        shortest = min(float(np.median(run.dt[run.dt > 0.0])) for run in runs) / 2.0
        longest = min(max(run.dt.sum() for run in runs) / 4.0, LONGEST_TIME_CONSTANT)
        self.time_constants = shortest, max(longest, 4.0 * shortest)
        self._coldness = [np.vectorize(coldness)(run.celsius, ROOM_TEMPERATURE) for run in runs]
        # The table is found as its lowest voltage and its rises, which are not negative.
        self._summing = np.tril(np.ones((len(layout.knots),) * 2))

    def solve(self, shape: Shape) -> Solution:
        """Find the table and the resistances, and the error on stretches left out in turn."""
        design, (penalty, wanted) = self._design(shape), self._penalty(shape)
        parts = [(design[rows], self._target[rows]) for rows in self._folds == np.c_[:FOLDS]]
        grams = [(x.T @ x, x.T @ y) for x, y in parts]
        gram = penalty.T @ penalty + sum(g for g, _ in grams)
        moment = penalty.T @ wanted + sum(m for _, m in grams)
        missed = [
            x @ _non_negative(gram - g, moment - m) - y
            for (x, y), (g, m) in zip(parts, grams, strict=True)
        ]
        found = _non_negative(gram, moment)
        return Solution(
            shape,
            *self._tables(found, shape),
            error=float(np.linalg.norm(design @ found - self._target)),
            validation_error=float(np.linalg.norm(np.concatenate(missed))),
        )

    def refine(self, shape: Shape, place: bool = False) -> Shape:
        """Search for time constants and activations, and with `place` for offsets other than 0."""
        pairs, laws = len(shape.time_constants), len(shape.activations)
        loose = np.flatnonzero(np.array(shape.offsets) * place)
        capacity = self.layout.capacity

        def shape_at(x: Floats) -> Shape:
            offsets = np.array(shape.offsets)
            offsets[loose] = x[pairs + laws :] * capacity
            return replace(
                shape,
                time_constants=tuple(np.exp(x[:pairs])),
                activations=tuple(x[pairs : pairs + laws] * ACTIVATION_UNIT),
                offsets=tuple(offsets),
            )

        start = np.r_[
            np.log(shape.time_constants),
            np.array(shape.activations) / ACTIVATION_UNIT,
            np.array(shape.offsets)[loose] / capacity,
        ]
        if not len(start):
            return shape
        counts, (shortest, longest) = [pairs, laws, len(loose)], self.time_constants
        steepest = STEEPEST_ACTIVATION if laws > 1 else STEEPEST_SHARED_ACTIVATION
        low = np.repeat([np.log(shortest), 0.0, 1e-6], counts)
        high = np.repeat([np.log(longest), steepest / ACTIVATION_UNIT, 1.0], counts)
        penalty, wanted = self._penalty(shape)
        target, scale = np.r_[self._target, wanted], 1e3 / self.layout.guess.mean()
        latest: dict[str, Floats] = {}

        def residuals(x: Floats) -> Floats:
            design = latest['design'] = np.vstack([self._design(shape_at(x)), penalty])
            latest['gram'] = design.T @ design
            latest['found'] = _non_negative(latest['gram'], design.T @ target)
            return np.asarray((design @ latest['found'] - target) * scale)

        def jacobian(x: Floats) -> Floats:
            # Kaufman's form: the voltage's slopes, less what the linear unknowns can take up.
            # least_squares asks for it only at the point whose residuals it has just had.
            design, found, step = latest['design'], latest['found'], 1e-5
            here = self._voltage(shape_at(x), found)
            slopes = np.zeros((len(target), len(x)))
            for i, nudge in enumerate(np.eye(len(x)) * step):
                slopes[: len(here), i] = (self._voltage(shape_at(x + nudge), found) - here) / step
            free, taken = found > 0.0, np.zeros((len(found), len(x)))
            gram = latest['gram'][np.ix_(free, free)]
            taken[free] = np.linalg.lstsq(gram, (design.T @ slopes)[free], rcond=None)[0]
            return np.asarray((slopes - design @ taken) * scale)

        start = np.clip(start, low, high)
        best = least_squares(residuals, start, jacobian, (low, high), ftol=3e-3, max_nfev=15)
        return shape_at(best.x)

    def _tables(self, found: Floats, shape: Shape) -> tuple[Floats, Floats]:
        table, ohms = np.split(found, [len(self._summing)])
        return np.cumsum(table), ohms.reshape(-1, len(shape.knots))

    def _shares(self, index: int, shape: Shape) -> Floats:
        return 1.0 - (self.runs[index].drawn + shape.offsets[index]) / self.layout.capacity

    def _drop(self, index: int, shape: Shape, element: int, ohms: Floats) -> Floats:
        """Return one element's voltage at a run's chosen rows, for each column of `ohms`."""
        run, rows = self.runs[index], self._rows[index]
        factor = np.exp(shape.activation(element) * self._coldness[index])
        if element == 0:
            return np.asarray(ohms[rows] * (run.amps * factor)[rows, None])
        steady = ohms * (run.held * factor)[:, None]
        return lagged(run.dt, shape.time_constants[element - 1], steady)[rows]

    def _design(self, shape: Shape) -> Floats:
        """Return the weighted voltage that a unit of each linear unknown gives at each row."""
        blocks, knots = [], self.layout.knots
        for index, rows in enumerate(self._rows):
            shares = self._shares(index, shape)
            risen = np.clip((shares[rows, None] - knots[:-1]) / np.diff(knots), 0.0, 1.0)
            hats = _hats(shares, shape.knots)
            elements = range(1 + len(shape.time_constants))
            drops = [-self._drop(index, shape, element, hats) for element in elements]
            blocks.append([np.ones((len(rows), 1)), risen, *drops])
        return np.asarray(np.block(blocks) * self._root_weights[:, None])

    def _voltage(self, shape: Shape, found: Floats) -> Floats:
        """Return `_design(shape) @ found`, many times faster."""
        ocv, resistances = self._tables(found, shape)
        parts = []
        for index, rows in enumerate(self._rows):
            shares = self._shares(index, shape)
            volts = np.interp(shares[rows], self.layout.knots, ocv)
            for element, table in enumerate(resistances):
                ohms = np.interp(shares, shape.knots, table)[:, None]
                volts -= self._drop(index, shape, element, ohms)[:, 0]
            parts.append(volts)
        return np.asarray(np.concatenate(parts) * self._root_weights)

    def _penalty(self, shape: Shape) -> tuple[Floats, Floats]:
        """Return rows to add to the regression, and their targets."""
        knots = self.layout.knots
        pull = MEASURED_OCV_PULL * shape.stiffness if self.layout.is_measured else GUESSED_OCV_PULL
        on_ocv = _tether(len(knots), pull, OCV_SMOOTHING / np.diff(knots))
        on_ohms = [
            _tether(len(shape.knots), pull, RESISTANCE_SMOOTHING) * self._amps
            for pull in (FAINT_PULL, *[shape.pull] * len(shape.time_constants))
        ]
        wanted = np.r_[on_ocv @ self.layout.guess, np.zeros(sum(map(len, on_ohms)))]
        return block_diag(on_ocv @ self._summing, *on_ohms), wanted


def _tether(size: int, pull: float, smoothing: float | Floats) -> Floats:
    """Return rows that weigh a table's mean square by `pull` and its steps by `smoothing`."""
    table = np.eye(size)
    return np.vstack([np.sqrt(pull / size) * table, (np.diff(table) * np.sqrt(smoothing)).T])


def _non_negative(gram: Floats, moment: Floats) -> Floats:
    """Solve normal equations with no unknown under zero."""
    scale = np.sqrt(np.diag(gram))
    root = cholesky(gram / np.outer(scale, scale) + 1e-13 * np.eye(len(scale)))
    found: Floats = nnls(root, solve_triangular(root, moment / scale, trans='T'), maxiter=10_000)[0]
    return found / scale
