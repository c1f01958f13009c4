"""Choosing the circuit's size by its error on stretches of the logs that it was not fitted to."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sim_power.fit.layout import Layout, lay_out, rough_offsets
from sim_power.fit.regression import FAINT_PULL, Regression, Shape, Solution
from sim_power.fit.runs import Run
from sim_power.logs.profile import Floats

MOST_PAIRS = 4
KNOT_COUNTS = (1, 4, 8, 14)
TWINS = 1.15  # time constants within this ratio are one pair, split to dodge the pull on it
STIFF = 300.0
PULLS = (1e-2, 3e-3, 1e-3, 1e-4, 1e-5, FAINT_PULL)

# Two runs of one cell differ by about this share of the voltage, which no validation within one
# run can see. A larger model has to win against that background, by this margin.
REPEATABILITY = 0.003
MARGIN = 1.02

# Logs this far apart give each element its own activation; self-heating gives one for all.
SEVERAL_TEMPERATURES, SOME_WARMING = 8.0, 3.0  # K
MILD_ACTIVATION, STEEP_ACTIVATION = 1500.0, 9000.0  # K, where searches start


def place(runs: list[Run], slow: Run | None, capacity: float | None) -> Layout:
    """Find the capacity, and how far under full each run is."""
    layout = lay_out(runs, slow, rough_offsets(runs, slow), capacity)
    # A supple table would bend to a misplaced log, so it starts stiff. Each pass moves the knots.
    for stiffness in (STIFF, math.sqrt(STIFF)) if any(layout.offsets) else ():
        regression = Regression(runs, layout, [1.0] * len(runs))
        shape = regression.refine(replace(_probe(regression, 4), stiffness=stiffness), place=True)
        layout = lay_out(runs, slow, shape.offsets, capacity)
    return layout


def own_error(run: Run) -> float:
    """Return the error that a roomy circuit leaves when it is fitted to this run alone."""
    regression = Regression([run], lay_out([run], None, (0.0,), None))
    return regression.solve(_probe(regression, KNOT_COUNTS[-1])).error


def best_circuit(runs: list[Run], layout: Layout) -> Solution:
    """Add pairs one at a time, then take the smallest circuit that validates as well as any."""
    scatter = REPEATABILITY * float(layout.guess.mean())
    # A log that no circuit describes well, such as a cold one, must not bend the fit to the rest.
    trust = [1.0 / math.hypot(own_error(run), scatter / 2.0) ** 2 for run in runs]
    # A steady log suits any circuit, so its small error earns it nothing.
    trust = [min(trust) / 10.0 if r.is_steady else x for r, x in zip(runs, trust, strict=True)]
    regression = Regression(runs, layout, trust)

    def first_good(solutions: list[Solution]) -> Solution:
        least = min(solution.validation_error for solution in solutions)
        background = min(scatter, 2.0 * least)  # cleaner logs are of a more repeatable pack
        bar = MARGIN * math.hypot(least, background)
        return next(s for s in solutions if math.hypot(s.validation_error, background) <= bar)

    # With no jumps of current, only the slow discharge tells the table from the resistance.
    is_steady = all(run.is_steady for run in runs)
    probe = replace(_probe(regression, KNOT_COUNTS[-1]), stiffness=STIFF if is_steady else 1.0)
    pull = first_good([regression.solve(replace(probe, pull=pull)) for pull in PULLS]).shape.pull
    shape = replace(probe, time_constants=(), activations=probe.activations[:1], pull=pull)
    candidates = []
    for pairs in range((1 if is_steady else MOST_PAIRS) + 1):
        shape = regression.refine(_with_another_pair(regression, shape) if pairs else shape)
        if (np.diff(np.log(sorted(shape.time_constants))) < math.log(TWINS)).any():
            continue
        for count in KNOT_COUNTS:
            candidates.append(regression.solve(replace(shape, knots=_knots(layout, count))))
    chosen = first_good(sorted(candidates, key=lambda solution: solution.resistances.size))
    solution = regression.solve(regression.refine(chosen.shape))
    if has_several_temperatures(runs):
        return solution
    # Self-heating comes with a low charge and a high current, so it must prove its worth.
    flat = regression.solve(regression.refine(replace(solution.shape, activations=())))
    return min(flat, solution, key=lambda each: each.validation_error)


def has_several_temperatures(runs: list[Run]) -> bool:
    return bool(np.ptp([run.weights @ run.celsius for run in runs]) >= SEVERAL_TEMPERATURES)


def _knots(layout: Layout, count: int) -> Floats:
    """Spread knots over the charge that the runs cover, closer towards empty."""
    lowest = min(layout.lowest, 0.99)
    return lowest + (1.0 - lowest) * np.linspace(0.0, 1.0, count) ** 1.7


def _usual_time_constants(regression: Regression) -> tuple[float, ...]:
    return tuple(np.geomspace(*regression.time_constants, 9)[[2, 4, 6]])


def _probe(regression: Regression, knots: int) -> Shape:
    """Return a shape that suits most packs without any search."""
    runs, layout = regression.runs, regression.layout
    if has_several_temperatures(runs):
        activations: tuple[float, ...] = (MILD_ACTIVATION, STEEP_ACTIVATION) * 2
    else:
        warms = np.ptp(np.concatenate([run.celsius for run in runs])) >= SOME_WARMING
        activations = (MILD_ACTIVATION,) if warms else ()
    time_constants = _usual_time_constants(regression)
    return Shape(_knots(layout, knots), time_constants, activations, layout.offsets)


def _with_another_pair(regression: Regression, shape: Shape) -> Shape:
    """Try a new pair in a few places, since the search finds only the nearest minimum."""
    laws = [shape.activations]
    if has_several_temperatures(regression.runs):
        laws = [(*shape.activations, new) for new in (MILD_ACTIVATION, STEEP_ACTIVATION)]
    trials = (
        replace(shape, time_constants=(*shape.time_constants, tau), activations=activations)
        for tau in _usual_time_constants(regression)
        for activations in laws
    )
    return min(trials, key=lambda trial: regression.solve(trial).error)
