"""A fitted circuit as the parameters of a battery."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim_power.offline.fit.layout import Layout
from sim_power.offline.fit.regression import Solution

SMALLEST_FACTOR = 0.001  # the series resistance may not vanish at a knot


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
        factors = (solution.resistances / np.maximum(means, 1e-12)[:, None]).round(3)
        values['resistance_percentages'] = shape.knots.round(6).tolist()
        values['resistance_factors'] = np.maximum(factors[0], SMALLEST_FACTOR).tolist()
        values['rc_resistance_factors'] = factors[pairs].ravel().tolist()
    activations = [float(round(shape.activation(i), -1)) for i in (0, *pairs)]
    if any(activations):
        values['resistance_activation'], *values['rc_activations'] = activations
    return {name: value for name, value in values.items() if value != []}
