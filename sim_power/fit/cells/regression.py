"""Least squares for a circuit's unknowns, with a robust loss, priors and bounds."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear

from sim_power.fit.cells.circuit import ACTIVATION_UNIT, Response, Unknowns, hats, lagged
from sim_power.fit.cells.layout import USUAL_KNOTS, Layout
from sim_power.fit.cells.priors import SAG_AT_1C, penalty
from sim_power.fit.cells.runs import Indices, Run
from sim_power.logs.profile import Floats

MOST_ROWS = 30_000  # of all logs in the regression; the circuit is still driven by every row
FOLDS, BLOCKS = 5, 80  # each log is cut into BLOCKS stretches, which are dealt out to the folds
# A log's errors run together, so against the priors it counts as this many measurements.
INDEPENDENT_ROWS = 100.0
OUTLIER = 4.0  # times a log's expected error; past it a miss counts by its size, not its square
REPEATABILITY = 0.003  # of the voltage, by which two runs of one cell differ
FINEST_ERROR = 1e-3  # of the voltage; differences under it mean nothing
STEADY_DISTRUST = 1.5  # a steady log suits any circuit, so its small error earns it no trust

MOST_STEPS, SETTLED = 40, 1e-3  # it stops when two steps each gain under this share of the cost
LONGEST_STEP = 1.0  # in a logarithm
DAMPINGS = 10.0 ** np.arange(-9, 3)
STEEPEST_ACTIVATION = 12_000.0  # K
LONGEST_PAIR, LONGEST_DIFFUSION = 1000.0, 3000.0  # s

# The roomy circuit of `own_error`.
ROOMY_ROWS, ROOMY_PAIR = 4000, 200.0  # the most rows, and a slow pair in seconds
ROOMY_KNOTS = np.linspace(0.0, 1.0, 6) ** 1.7


@dataclass(frozen=True)
class Solution:
    x: Unknowns
    error: float  # RMS volts
    validation_error: float  # on stretches of the logs that were left out in turn


class Regression:
    def __init__(
        self,
        runs: list[Run],
        layout: Layout,
        placing: bool = False,
        law: tuple[float, float] | None = None,
    ) -> None:
        """With `placing`, it also finds how far under full the runs are.

        `law` fixes the activations, in K, of the series resistance and of all that is slower.
        """
        self.runs, self.layout, self._placing, self.law = runs, layout, placing, law
        volts = float(layout.guess.mean())
        self._errors = _expected_errors(runs, volts)
        seen = [2.0 * ohms for run in runs if (ohms := run.step_resistance())]
        self.ohms = min(seen, default=SAG_AT_1C * volts / layout.capacity)  # roughly, in all
        self._rows = [run.some_rows(MOST_ROWS // max(len(runs), FOLDS)) for run in runs]
        self._weights, self._folds = [], []
        for run, rows, error in zip(runs, self._rows, self._errors, strict=True):
            share = run.weights[rows] / run.weights[rows].sum()
            self._weights.append(share * INDEPENDENT_ROWS / error**2)
            self._folds.append(((np.cumsum(share) - share / 2.0) * BLOCKS).astype(int) % FOLDS)
        # A pair much faster than the samples, or slower than the logs, cannot be told apart.
        shortest = min(run.interval for run in runs) / 2.0
        longest = min(max(run.dt.sum() for run in runs) / 4.0, LONGEST_PAIR)
        self.time_constants = shortest, max(longest, 4.0 * shortest)

    def responses(self, x: Unknowns) -> list[Response]:
        return [Response(run, index, self.layout, x) for index, run in enumerate(self.runs)]

    def solve(self, start: Unknowns) -> Solution:
        """Go from `start` to the nearest minimum, by Levenberg and Marquardt's method.

        SciPy's least_squares factors all the rows at each step, which takes ten times as long.
        """
        (low, high), (rows, targets) = self._bounds(start), penalty(start, self.layout, self.ohms)
        reach = np.full(len(low), LONGEST_STEP)
        reach[start.places().rises] = np.inf

        def trial(values: Floats) -> tuple[float, Floats, list[Response]]:
            responses = self.responses(start.filled(values))
            return self._loss(responses) + np.sum((rows @ values - targets) ** 2), values, responses

        cost, values, responses = trial(np.clip(start.flat(), low, high))
        costs, lightest = [np.inf, cost], len(DAMPINGS) // 2
        for _ in range(MOST_STEPS):
            folds, squares = self._linearised(responses)
            expected = np.c_[rows, targets - rows @ values]
            whole = folds.sum(axis=0) + expected.T @ expected
            limits = np.maximum(low - values, -reach), np.minimum(high - values, reach)
            for level in range(lightest, len(DAMPINGS)):
                tried = trial(values + _bounded_step(whole, DAMPINGS[level], *limits))
                if tried[0] < cost:
                    (cost, values, responses), lightest = tried, max(level - 1, 0)
                    break
            costs.append(cost)
            if cost == costs[-2] or costs[-3] - cost < 2.0 * SETTLED * cost:
                break
        free = np.flatnonzero((low < values) & (values < high))
        missed = squares + sum(_growth_if_left_out(fold, whole, free) for fold in folds)
        total = sum(weights.sum() for weights in self._weights)
        errors = (math.sqrt(max(each, 0.0) / total) for each in (squares, missed))
        return Solution(start.filled(values), *errors)

    def _misses(self, responses: list[Response]) -> list[Floats]:
        each = zip(self.runs, responses, self._rows, strict=True)
        return [(run.volts - response.volts)[rows] for run, response, rows in each]

    def _loss(self, responses: list[Response]) -> float:
        """Return the pseudo-Huber loss, summed over the runs."""
        knees = OUTLIER * self._errors
        each = zip(self._misses(responses), self._weights, knees, strict=True)
        return float(sum(2.0 * k * weights @ (np.hypot(miss, k) - k) for miss, weights, k in each))

    def _linearised(self, responses: list[Response]) -> tuple[Floats, float]:
        """Return each fold's normal equations, and the weighted sum of all squared misses.

        The equations are one matrix, whose last row and column are those of the misses.
        """
        grams, squares = [], 0.0
        for index, miss in enumerate(self._misses(responses)):
            weights, folds = self._weights[index], self._folds[index]
            robust = weights / np.hypot(1.0, miss / (OUTLIER * self._errors[index]))
            table = np.c_[responses[index].slopes(self._rows[index]), miss]
            table *= np.sqrt(robust)[:, None]
            grams.append([part.T @ part for part in (table[folds == k] for k in range(FOLDS))])
            squares += weights @ miss**2
        return np.sum(grams, axis=0), squares

    def _bounds(self, x: Unknowns) -> tuple[Floats, Floats]:
        at, size = x.places(), len(x.flat())
        low, high = np.full(size, -np.inf), np.full(size, np.inf)
        low[at.rises] = 0.0
        low[at.log_taus], high[at.log_taus] = np.log(self.time_constants)
        high[at.log_gain_taus] = np.log(LONGEST_DIFFUSION)
        activations = np.r_[at.activations, at.gain_activation]
        low[activations], high[activations] = 0.0, STEEPEST_ACTIVATION / ACTIVATION_UNIT
        if self.law:
            fixed = np.where(activations == activations[0], *self.law) / ACTIVATION_UNIT
            low[activations] = high[activations] = fixed
        low[at.offsets] = high[at.offsets] = x.offsets
        if self._placing:
            loose = at.offsets[np.array(self.layout.offsets) > 0.0]
            low[loose], high[loose] = 0.0, 1.0
        return low, high


def scatter(error: float, volts: float) -> float:
    """Return the volts by which runs of a pack differ, which are fewer where logs are clean."""
    return float(np.clip(4.0 * error, FINEST_ERROR * volts, REPEATABILITY * volts))


def _expected_errors(runs: list[Run], volts: float) -> Floats:
    """A log that no circuit describes well, such as a cold one, must not bend the fit."""
    own = [own_error(run) for run in runs]
    errors = np.hypot(own, scatter(max(own), volts))
    return np.where([run.is_steady for run in runs], STEADY_DISTRUST * errors.max(), errors)


def _bounded_step(equations: Floats, damping: float, low: Floats, high: Floats) -> Floats:
    """Solve damped normal equations within bounds, which may be equal."""
    step, free = np.zeros(len(low)), np.flatnonzero(low < high)
    gram, scale = equations[np.ix_(free, free)], np.sqrt(np.diag(equations)[free])
    root = cholesky(gram / np.outer(scale, scale) + damping * np.eye(len(free)))
    target = solve_triangular(root, equations[free, -1] / scale, trans='T')
    step[free] = lsq_linear(root, target, (low[free] * scale, high[free] * scale), 'bvls').x / scale
    return np.asarray(np.clip(step, low, high))


def _growth_if_left_out(fold: Floats, whole: Floats, free: Indices) -> float:
    """Return how a fold's squared misses grow after one step of a fit to the other folds."""
    rest, step = whole - fold, np.zeros(len(whole))
    step[free], step[-1] = np.linalg.solve(rest[np.ix_(free, free)], rest[free, -1]), -1.0
    return float(step @ fold @ step - fold[-1, -1])


def own_error(run: Run) -> float:
    """Return the RMS volts that even a roomy linear circuit, fitted to it alone, leaves."""
    shares = 1.0 - run.drawn / run.drawn.max()
    weights = hats(shares, ROOMY_KNOTS)
    shortest = 2.0 * run.interval
    longest = min(run.dt.sum() / 20.0, max(100.0 * shortest, ROOMY_PAIR))
    taus = np.geomspace(shortest, longest, max(round(np.log10(longest / shortest)) + 1, 3))
    lags = [lagged(run.dt, tau, weights * run.held[:, None]) for tau in taus]
    design = np.hstack([hats(shares, USUAL_KNOTS), weights * run.amps[:, None], *lags])
    rows = run.some_rows(ROOMY_ROWS)
    root = np.sqrt(run.weights[rows])
    found = np.linalg.lstsq(design[rows] * root[:, None], run.volts[rows] * root, rcond=1e-6)[0]
    return float(np.sqrt(run.weights @ np.nan_to_num(design @ found - run.volts) ** 2))
