"""Where each fit starts: a plain circuit, or a fitted one with a term more or less."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sim_power.fit.cells import priors
from sim_power.fit.cells.regression import Regression
from sim_power.fit.cells.unknowns import ACTIVATION_UNIT, RESISTANCE_KNOTS, Unknowns

SOME_WARMING = 3.0  # K
FIRST_DIFFUSION = 0.25  # of the usual gains, so that it does not upset what is already fitted
NOTHING = np.zeros(0)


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
        activations=activations / ACTIVATION_UNIT if warms else NOTHING,
    )


def with_tables(x: Unknowns) -> Unknowns:
    return replace(x, log_ohms=x.log_ohms.repeat(len(RESISTANCE_KNOTS), axis=1))


def with_kinetics(x: Unknowns) -> Unknowns:
    return replace(
        x, log_kinetic=np.log([priors.KINETIC * x.ocv.mean()] if x.log_taus.size else [])
    )


def with_diffusion(x: Unknowns) -> Unknowns:
    return replace(
        x,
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
    return replace(
        x,
        log_ohms=np.vstack([log_ohms, log_ohms[slowest]]),
        log_taus=np.r_[x.log_taus, edges[widest : widest + 2].mean()],
        activations=np.r_[x.activations, x.activations[slowest : slowest + 1]],
    )


def without_tables(x: Unknowns) -> Unknowns | None:
    levels = np.median(x.log_ohms, axis=1, keepdims=True)
    return replace(x, log_ohms=levels) if x.has_tables else None


def without_activations(x: Unknowns) -> Unknowns | None:
    return replace(x, activations=NOTHING, gain_activation=NOTHING) if x.activations.size else None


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
    return replace(
        x,
        log_ohms=np.log(np.delete(ohms, gone, axis=0)),
        log_taus=np.delete(x.log_taus, gone - 1),
        activations=np.delete(x.activations, gone) if x.activations.size else NOTHING,
    )
