"""What is expected of a cell before its logs are seen. It holds where they say little."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim_power.fit.cells.circuit import ACTIVATION_UNIT, RESISTANCE_KNOTS, Unknowns
from sim_power.fit.cells.layout import Layout
from sim_power.logs.profile import Floats

# Each spread is a standard deviation. Those of the OCV table are shares of its voltage.
OCV_SPREADS = {  # of its distance from the first guess, and of that distance's slope
    'slow': (0.002, 0.015),
    'chemistry': (0.02, 0.06),
    'line': (1.0, 1.0),
}
FULL_SPREAD = 0.004  # makers' curves differ, but their chargers stop at nearly one voltage
# Where the curve is steep, a small shift in charge changes a rise by this share of itself.
STEEP = 0.2
SAG_AT_1C = 0.04  # of the voltage
# Of a resistance's logarithm: its level, and its change over the whole charge.
OHMS_SPREAD, TABLE_SPREAD = 0.45, 2.2
NEAR = 0.1  # of the charge
USUAL_TABLE = np.log1p(2.0 * np.exp(-RESISTANCE_KNOTS / 0.06))  # it climbs towards empty
TAU, TAU_SPREAD = 20.0, 3.0  # s, and of the logarithm
FAST_TAU, FAST_TAU_SPREAD = 0.7, 0.5  # of a pair with Butler-Volmer kinetics
SERIES_ACTIVATION, PAIR_ACTIVATION, ACTIVATION_SPREAD = 2000.0, 4000.0, 3000.0  # K
KINETIC, KINETIC_SPREAD = 0.06, 0.7  # of the voltage, and of the logarithm
GAINS, GAIN_TAUS, DIFFUSION_SPREAD = np.array([0.01, 0.02]), np.array([30.0, 1000.0]), 0.5  # h, s
PACK_SPREAD = 0.3
OFFSET_SPREAD = 0.3


def penalty(x: Unknowns, layout: Layout, ohms: float) -> tuple[Floats, Floats]:
    """Return rows and their targets, whose squared misses are added to the logs' errors.

    `ohms` is a rough total resistance.
    """
    unit = np.eye(len(x.flat()))
    at, rows, targets = x.places(), [], []

    def expect(what: Floats, value: Any, spread: Any) -> None:
        rows.append((what.T / spread).T)
        targets.append(np.broadcast_to(value / spread, len(what)))

    volts, knots = layout.guess.mean(), layout.knots
    level, slope = (spread * volts for spread in OCV_SPREADS[layout.origin])
    expect(unit[at.rises].cumsum(axis=0), layout.guess, level / np.sqrt(np.gradient(knots)))
    rises = np.diff(layout.guess)
    expect(unit[at.rises[1:]], rises, slope * np.sqrt(np.diff(knots)) + STEEP * np.abs(rises))
    top = 1.0 - min(layout.offsets) / layout.capacity
    if layout.origin == 'chemistry' and top < 1.0:
        expect(unit[at.rises].sum(axis=0, keepdims=True), layout.guess[-1], FULL_SPREAD * volts)
    # A knot that no log comes near must not be used to meet the expected level.
    covered = np.abs(np.clip(RESISTANCE_KNOTS, layout.lowest, top) - RESISTANCE_KNOTS) <= NEAR
    for table in unit[at.log_ohms]:
        level_of = table[covered] if x.has_tables else table
        expect(level_of.mean(axis=0, keepdims=True), np.log(ohms / len(x.log_ohms)), OHMS_SPREAD)
        if x.has_tables:
            spreads = TABLE_SPREAD * np.sqrt(np.diff(RESISTANCE_KNOTS))
            expect(np.diff(table, axis=0), np.diff(USUAL_TABLE), spreads)
    expect(unit[at.log_taus], np.log(TAU), TAU_SPREAD)
    if x.log_kinetic.size:
        expect(unit[at.log_taus[[x.log_taus.argmin()]]], np.log(FAST_TAU), FAST_TAU_SPREAD)
        expect(unit[at.log_kinetic], np.log(KINETIC * volts), KINETIC_SPREAD)
    spread = ACTIVATION_SPREAD / ACTIVATION_UNIT
    expect(unit[at.activations[:1]], SERIES_ACTIVATION / ACTIVATION_UNIT, spread)
    pairs = np.r_[at.activations[1:], at.gain_activation]
    expect(unit[pairs], PAIR_ACTIVATION / ACTIVATION_UNIT, spread)
    if x.log_gains.size:
        expect(unit[at.log_gains], np.log(GAINS), DIFFUSION_SPREAD)
        expect(unit[at.log_gain_taus], np.log(GAIN_TAUS), DIFFUSION_SPREAD)
    expect(unit[at.log_packs], 0.0, PACK_SPREAD)
    expect(unit[at.offsets], np.array(layout.offsets) / layout.capacity, OFFSET_SPREAD)
    return np.vstack(rows), np.concatenate(targets)
