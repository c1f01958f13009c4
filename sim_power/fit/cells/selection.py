"""Choosing the circuit's terms by its error on stretches of the logs that it was not fitted to."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from sim_power.core.progress import Progress
from sim_power.fit.cells import priors
from sim_power.fit.cells.circuit import ACTIVATION_UNIT, NOTHING, RESISTANCE_KNOTS, Unknowns
from sim_power.fit.cells.regression import Regression, Solution, scatter
from sim_power.fit.cells.runs import shows_the_cold

PAIRS = 3  # at first
FIRST_STAGE = 2  # times as long as each other stage
MARGIN = 1.005  # by which a larger circuit has to win, as a ratio of errors
# Diffusion extrapolates badly, and at one temperature it is hard to tell from a slow pair.
DIFFUSION_MARGIN, LONE_DIFFUSION_MARGIN = 1.02, 1.15
SEVERAL_PACKS = 0.75  # the ratio of errors under which logs are taken to be of different packs

SOME_WARMING = 3.0  # K
FIRST_DIFFUSION = 0.25  # of the usual gains, so that it does not upset what is already fitted


def best_circuit(regression: Regression, progress: Progress) -> Solution:
    """Add each term that earns its place, and take away each that is not missed."""
    runs, layout = regression.runs, regression.layout
    if all(run.is_steady for run in runs):
        # With few jumps of current there is little to choose by, and with none, nothing.
        x = plain_circuit(regression, 1)
        solution = regression.solve(with_tables(x) if layout.is_measured else x)
        has_jumps = any(run.step_resistance() for run in runs)
        return _reduced(without_a_pair, regression, solution) if has_jumps else solution
    margin = DIFFUSION_MARGIN if shows_the_cold(runs) else LONE_DIFFUSION_MARGIN
    stages: list[Callable[[Regression, Solution], Solution]] = [
        partial(_reduced, without_a_pair),
        partial(_extended, with_kinetics, MARGIN),
        partial(_extended, with_diffusion, margin),
        partial(_reduced, without_tables),
        _with_right_pairs,
    ]
    progress('Fitting', 0.0)
    solution = tabled_circuit(regression, PAIRS)
    for done, stage in enumerate(stages, FIRST_STAGE):
        progress('Fitting', done / (FIRST_STAGE + len(stages)))
        solution = stage(regression, solution)
    return solution


def _extended(
    add: Callable[[Unknowns], Unknowns], margin: float, regression: Regression, solution: Solution
) -> Solution:
    larger = regression.solve(add(solution.x))
    return larger if _is_better(larger, solution, margin) else solution


def _reduced(
    remove: Callable[[Unknowns], Unknowns | None], regression: Regression, solution: Solution
) -> Solution:
    """Take a term away, for as long as there is one and it is not missed."""
    smallest = solution
    while (start := remove(smallest.x)) is not None:
        smaller = regression.solve(start)
        if _is_better(solution, smaller, MARGIN):
            break
        smallest = smaller
    return smallest


def _with_right_pairs(regression: Regression, solution: Solution) -> Solution:
    """Drop the pairs that stood in for a new term, or else try one more."""
    if solution.x.log_kinetic.size or solution.x.log_gains.size:
        solution = _reduced(without_a_pair, regression, solution)
    if len(solution.x.log_taus) < PAIRS:
        return solution
    add = partial(with_a_pair, longest=regression.time_constants[1])
    return _extended(add, MARGIN, regression, solution)


def tabled_circuit(regression: Regression, pairs: int) -> Solution:
    """Fit resistances that vary with charge, and from run to run if the packs clearly differ."""
    plain = regression.solve(plain_circuit(regression, pairs))
    one = regression.solve(with_tables(plain.x))
    if len(regression.runs) == 1:
        return one
    several = regression.solve(one.x._replace(log_packs=np.zeros(len(regression.runs))))
    return several if several.error < SEVERAL_PACKS * one.error else one


def _is_better(larger: Solution, smaller: Solution, margin: float) -> bool:
    """Compare them against the scatter between runs, which no validation within a run can see.

    A lower error on the stretches left out can be luck, unless the fitted ones show it too.
    """
    background = scatter(larger.error, larger.x.ocv.mean())
    errors = ((larger.error, smaller.error), (larger.validation_error, smaller.validation_error))
    return all(
        margin * math.hypot(new, background) < math.hypot(old, background) for new, old in errors
    )


# Where each fit starts: a plain circuit, or a fitted one with a term more or less.


def plain_circuit(regression: Regression, pairs: int) -> Unknowns:
    """Return a start that suits most packs, with resistances that do not vary with charge."""
    runs, layout = regression.runs, regression.layout
    warms = np.ptp(np.concatenate([run.celsius for run in runs])) >= SOME_WARMING
    activations = np.array([priors.SERIES_ACTIVATION] + [priors.PAIR_ACTIVATION] * pairs)
    return Unknowns(
        rises=np.diff(layout.guess, prepend=0.0),
        log_ohms=np.full((1 + pairs, 1), np.log(regression.ohms / (1 + pairs))),
        log_taus=np.log(np.geomspace(*regression.time_constants, 2 * pairs + 1)[1::2]),
        offsets=np.array(layout.offsets) / layout.capacity,
        activations=activations / ACTIVATION_UNIT if warms or regression.law else NOTHING,
    )


def with_tables(x: Unknowns) -> Unknowns:
    return x._replace(log_ohms=x.log_ohms.repeat(len(RESISTANCE_KNOTS), axis=1))


def with_kinetics(x: Unknowns) -> Unknowns:
    return x._replace(
        log_kinetic=np.log([priors.KINETIC * x.ocv.mean()] if x.log_taus.size else [])
    )


def with_diffusion(x: Unknowns) -> Unknowns:
    return x._replace(
        log_gains=np.log(FIRST_DIFFUSION * priors.GAINS),
        log_gain_taus=np.log(priors.GAIN_TAUS),
        gain_activation=np.full(x.activations[:1].shape, priors.PAIR_ACTIVATION / ACTIVATION_UNIT),
    )


def with_a_pair(x: Unknowns, longest: float) -> Unknowns:
    """Halve the slowest pair, and put its twin in the widest gap up to `longest` seconds."""
    slowest, log_ohms = 1 + x.log_taus.argmax(), x.log_ohms.copy()
    log_ohms[slowest] -= np.log(2.0)
    edges = np.sort(np.r_[x.log_taus, np.log(3.0 * longest)])
    widest = np.diff(edges).argmax()
    return x._replace(
        log_ohms=np.vstack([log_ohms, log_ohms[slowest]]),
        log_taus=np.r_[x.log_taus, edges[widest : widest + 2].mean()],
        activations=np.r_[x.activations, x.activations[slowest : slowest + 1]],
    )


def without_tables(x: Unknowns) -> Unknowns | None:
    levels = np.median(x.log_ohms, axis=1, keepdims=True)
    return x._replace(log_ohms=levels) if x.has_tables else None


def without_a_pair(x: Unknowns) -> Unknowns | None:
    """Merge the pair that would be missed least into the next faster element."""
    order = np.r_[0, 1 + x.log_taus.argsort()]
    if x.log_kinetic.size:
        order = order[1:]  # the fastest pair stays
    if len(order) < 2:
        return None
    ohms = np.exp(x.log_ohms)
    levels, log_taus = np.median(ohms, axis=1)[order], np.r_[-np.inf, x.log_taus][order]
    # Pairs with nearly one time constant are one pair.
    least = np.argmin(levels[1:] * np.minimum(np.diff(log_taus), 1.0))
    kept, gone = order[least : least + 2]
    ohms[kept] += ohms[gone]
    return x._replace(
        log_ohms=np.log(np.delete(ohms, gone, axis=0)),
        log_taus=np.delete(x.log_taus, gone - 1),
        activations=np.delete(x.activations, gone) if x.activations.size else NOTHING,
    )
