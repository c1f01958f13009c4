"""Choosing the circuit's terms by its error on stretches of the logs that it was not fitted to."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from sim_power.core.progress import Progress
from sim_power.fit.cells import terms
from sim_power.fit.cells.regression import Regression, Solution, scatter
from sim_power.fit.cells.runs import has_several_temperatures
from sim_power.fit.cells.unknowns import Unknowns

PAIRS = 3  # at first
FIRST_STAGE = 2  # times as long as each other stage
MARGIN = 1.005  # by which a larger circuit has to win, as a ratio of errors
# Diffusion extrapolates badly, and at one temperature it is hard to tell from a slow pair.
DIFFUSION_MARGIN, LONE_DIFFUSION_MARGIN = 1.02, 1.15
SEVERAL_PACKS = 0.75  # the ratio of errors under which logs are taken to be of different packs


def best_circuit(regression: Regression, progress: Progress) -> Solution:
    """Add each term that earns its place, and take away each that is not missed."""
    runs, layout = regression.runs, regression.layout
    is_cold_known = has_several_temperatures(runs)
    if all(run.is_steady for run in runs):
        # With few jumps of current there is little to choose by, and with none, nothing.
        x = terms.plain_circuit(regression, 1)
        x = x if is_cold_known else terms.without_activations(x) or x
        solution = regression.solve(terms.with_tables(x) if layout.is_measured else x)
        has_jumps = any(run.step_resistance() for run in runs)
        return _reduced(terms.without_a_pair, regression, solution) if has_jumps else solution
    margin = DIFFUSION_MARGIN if is_cold_known else LONE_DIFFUSION_MARGIN
    # Self-heating comes with a low charge and a high current, so alone it must prove its worth.
    cold = [] if is_cold_known else [partial(_reduced, terms.without_activations)]
    stages: list[Callable[[Regression, Solution], Solution]] = [
        partial(_reduced, terms.without_a_pair),
        partial(_extended, terms.with_kinetics, MARGIN),
        partial(_extended, terms.with_diffusion, margin),
        partial(_reduced, terms.without_tables),
        *cold,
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
        solution = _reduced(terms.without_a_pair, regression, solution)
    if len(solution.x.log_taus) < PAIRS:
        return solution
    add = partial(terms.with_a_pair, longest=regression.time_constants[1])
    return _extended(add, MARGIN, regression, solution)


def tabled_circuit(regression: Regression, pairs: int) -> Solution:
    """Fit resistances that vary with charge, and from run to run if the packs clearly differ."""
    plain = regression.solve(terms.plain_circuit(regression, pairs))
    one = regression.solve(terms.with_tables(plain.x))
    if len(regression.runs) == 1:
        return one
    several = regression.solve(replace(one.x, log_packs=np.zeros(len(regression.runs))))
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
