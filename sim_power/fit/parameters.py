"""A fitted circuit as the parameters of a battery."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim_power.fit.layout import Layout
from sim_power.fit.regression import Solution
from sim_power.logs.profile import Floats

SMALLEST_FACTOR = 0.001  # the series resistance may not vanish at a knot
TREND_SPAN = 0.1  # of the capacity
LARGEST_GROWTH = 4.0


def rounded(value: Any, digits: int = 4) -> Any:
    """Round a number, or each of an array's, to significant digits."""
    if np.ndim(value):
        return [rounded(item, digits) for item in value]
    return float(f'{value:.{digits}g}')


def circuit_values(layout: Layout, solution: Solution) -> dict[str, Any]:
    """State each resistance at its mean over the knots, and list the pairs fastest first."""
    shape = solution.shape
    means = solution.resistances.mean(axis=1)
    pairs = [i + 1 for i in np.argsort(shape.time_constants) if means[i + 1] > 1e-4 * means.sum()]
    values = {
        'capacity': rounded(layout.capacity),
        'ocv_percentages': rounded(layout.knots),
        'ocv_voltages': rounded(np.maximum(solution.ocv, layout.guess[0] / 100.0), 5),
        'resistance': rounded(means[0]),
        'rc_resistances': rounded(means[pairs]),
        'rc_time_constants': [rounded(shape.time_constants[i - 1]) for i in pairs],
    }
    if len(shape.knots) > 1:
        knots, ohms = _down_to_empty(shape.knots, solution.resistances)
        factors = (ohms / np.maximum(means, 1e-12)[:, None]).round(3)
        values['resistance_percentages'] = knots.round(6).tolist()
        values['resistance_factors'] = np.maximum(factors[0], SMALLEST_FACTOR).tolist()
        values['rc_resistance_factors'] = factors[pairs].ravel().tolist()
    activations = [float(round(shape.activation(i), -1)) for i in (0, *pairs)]
    if any(activations):
        values['resistance_activation'], *values['rc_activations'] = activations
    return {name: value for name, value in values.items() if value != []}


def _down_to_empty(knots: Floats, ohms: Floats) -> tuple[Floats, Floats]:
    """Carry the resistance's rise on below the charge that the logs reach.

    Logs under load stop at the cut-off, where it is climbing fast. Held level from there, it would
    let a gentler load run on to the slow discharge's capacity, which real cells do not reach.
    """
    lowest, above = np.interp([knots[0], knots[0] + TREND_SPAN], knots, ohms.sum(axis=0))
    if knots[0] < 0.01 or not 0.0 < above < lowest:
        return knots, ohms
    growth = min((lowest / above) ** (knots[0] / TREND_SPAN), LARGEST_GROWTH)
    return np.r_[0.0, knots], np.c_[growth * ohms[:, 0], ohms]
