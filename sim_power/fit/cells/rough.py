"""One run, fitted alone to a roomy circuit that is linear in all its unknowns."""

from __future__ import annotations

import numpy as np

from sim_power.fit.cells.layout import USUAL_KNOTS
from sim_power.fit.cells.response import hats, lagged
from sim_power.fit.cells.runs import Run

MOST_ROWS = 4000
SLOW_PAIR = 200.0  # s
RESISTANCE_KNOTS = np.linspace(0.0, 1.0, 6) ** 1.7


def own_error(run: Run) -> float:
    """Return the RMS volts that no circuit is likely to explain."""
    shares = 1.0 - run.drawn / run.drawn.max()
    weights = hats(shares, RESISTANCE_KNOTS)
    shortest = 2.0 * run.interval
    longest = min(run.dt.sum() / 20.0, max(100.0 * shortest, SLOW_PAIR))
    taus = np.geomspace(shortest, longest, max(round(np.log10(longest / shortest)) + 1, 3))
    lags = [lagged(run.dt, tau, weights * run.held[:, None]) for tau in taus]
    design = np.hstack([hats(shares, USUAL_KNOTS), weights * run.amps[:, None], *lags])
    rows = run.some_rows(MOST_ROWS)
    root = np.sqrt(run.weights[rows])
    found = np.linalg.lstsq(design[rows] * root[:, None], run.volts[rows] * root, rcond=1e-6)[0]
    return float(np.sqrt(run.weights @ np.nan_to_num(design @ found - run.volts) ** 2))
