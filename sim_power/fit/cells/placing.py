"""Finding the capacity, and how far under full each run is."""

from __future__ import annotations

import numpy as np

from sim_power.fit.cells.chemistry import Clues, Match, Stretch, identify
from sim_power.fit.cells.layout import (
    SPARE,
    Layout,
    binned,
    cutoff_voltage,
    deepest_ah,
    lay_out,
    pooled,
    rough_offsets,
    top_voltage,
)
from sim_power.fit.cells.priors import SAG_AT_1C
from sim_power.fit.cells.regression import Regression
from sim_power.fit.cells.runs import Run
from sim_power.fit.cells.selection import tabled_circuit
from sim_power.logs.profile import Floats

SLOW_SHARE = 0.2  # of the sag under a mean load builds too slowly for changes of current to show


def place(runs: list[Run], slow: Run | None, clues: Clues) -> tuple[Layout, list[Match]]:
    """Return the layout, and with no slow discharge the chemistries that would suit it."""
    offsets = rough_offsets(runs, slow)
    if slow:
        if any(offsets):
            offsets = _fitted(runs, lay_out(runs, slow, offsets, clues.capacity))[0]
        return lay_out(runs, slow, offsets, clues.capacity), []
    if all(run.is_steady for run in runs):
        ah, volts = binned(*pooled(runs, offsets))
    else:
        offsets, ah, volts = _fitted(runs, lay_out(runs, None, offsets, None))
    rate = np.mean([run.weights @ run.amps for run in runs]) / (clues.capacity or ah[-1])
    unseen = SLOW_SHARE if any(run.step_resistance() for run in runs) else 1.0
    volts = volts * (1.0 + unseen * SAG_AT_1C * np.clip(rate, 0.0, 1.0))
    # In the cold, yet more of the sag passes for a lower open-circuit voltage.
    top = max([volts[0], *(top_voltage(run) for run in runs if not run.is_steady)])
    known_rate = float(rate) if clues.capacity else 0.0
    span = SPARE * deepest_ah(runs, offsets)
    matches = identify(Stretch(ah, volts, top, span, known_rate), clues)
    if matches and matches[0].top < 1.0 and not (clues.capacity or cutoff_voltage(runs)):
        matches = []  # a stretch with neither end, and no scale, could lie almost anywhere
    return lay_out(runs, None, offsets, clues.capacity, *matches[:1]), matches


def _fitted(runs: list[Run], layout: Layout) -> tuple[tuple[float, ...], Floats, Floats]:
    """Return the offsets that suit a small circuit, and its open-circuit voltage by Ah drawn."""
    x = tabled_circuit(Regression(runs, layout, placing=True), 2).x
    drawn = (1.0 - layout.knots) * layout.capacity
    return tuple(x.offsets * layout.capacity), drawn[::-1], x.ocv[::-1]
