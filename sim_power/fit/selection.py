"""Choosing the circuit's terms by its error on stretches of the logs that it was not fitted to."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sim_power.fit import terms
from sim_power.fit.regression import REPEATABILITY, Regression, Solution
from sim_power.fit.runs import has_several_temperatures
from sim_power.progress import Progress

PAIRS = 3  # at first
FINEST_ERROR = 1e-3  # of the voltage; differences under it mean nothing
MARGIN = 1.005  # by which a larger circuit has to win, as a ratio of errors
# Diffusion extrapolates badly, and at one temperature it is hard to tell from a slow pair.
DIFFUSION_MARGIN, LONE_DIFFUSION_MARGIN = 1.02, 1.15
SEVERAL_PACKS = 0.75  # the ratio of errors under which logs are taken to be of different packs


def best_circuit(regression: Regression, progress: Progress) -> Solution:
    """Add each term that earns its place, then take away each that is not missed."""
    runs, layout = regression.runs, regression.layout
    is_cold_known = has_several_temperatures(runs)
    if all(run.is_steady for run in runs):
        # With no jumps of current there is nothing to choose by.
        x = terms.plain_circuit(regression, 1)
        x = x if is_cold_known else terms.without_activations(x) or x
        return regression.solve(terms.with_tables(x) if layout.is_measured else x)
    additions = [
        (terms.with_kinetics, MARGIN),
        (terms.with_diffusion, DIFFUSION_MARGIN if is_cold_known else LONE_DIFFUSION_MARGIN),
    ]
    removals = [terms.without_tables, *[terms.without_a_pair] * PAIRS]
    if not is_cold_known:
        # Self-heating comes with a low charge and a high current, so it must prove its worth.
        removals.insert(1, terms.without_activations)
    shares = iter(np.linspace(0.3, 1.0, len(additions) + len(removals) + 2))

    progress('Fitting', 0.0)
    solution = tabled_circuit(regression, PAIRS)
    for add, margin in additions:
        progress('Fitting', next(shares))
        larger = regression.solve(add(solution.x))
        if _is_better(larger, solution, margin):
            solution = larger
    richest = solution
    for remove in removals:
        progress('Fitting', next(shares))
        if (start := remove(solution.x)) is None:
            continue
        smaller = regression.solve(start)
        if not _is_better(richest, smaller, MARGIN):
            solution = smaller
        elif remove is terms.without_a_pair:
            break
    if len(solution.x.log_taus) < PAIRS:
        return solution
    progress('Fitting', next(shares))
    larger = regression.solve(terms.with_a_pair(solution.x, regression.time_constants[1]))
    return larger if _is_better(larger, solution, MARGIN) else solution


def tabled_circuit(regression: Regression, pairs: int) -> Solution:
    """Fit resistances that vary with charge, and from run to run if the packs clearly differ."""
    plain = regression.solve(terms.plain_circuit(regression, pairs))
    one = regression.solve(terms.with_tables(plain.x))
    if len(regression.runs) == 1:
        return one
    several = regression.solve(replace(one.x, log_packs=np.zeros(len(regression.runs))))
    return several if several.error < SEVERAL_PACKS * one.error else one


def _is_better(larger: Solution, smaller: Solution, margin: float) -> bool:
    """Compare them against the scatter between runs, which no validation within a run can see."""
    volts, least = larger.x.ocv.mean(), min(larger.validation_error, smaller.validation_error)
    # Cleaner logs are of a more repeatable pack.
    scatter = np.clip(2.0 * least, FINEST_ERROR * volts, REPEATABILITY * volts)
    new, old = (math.hypot(each.validation_error, scatter) for each in (larger, smaller))
    return margin * new < old
