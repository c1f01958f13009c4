"""A fitted circuit as the parameters of a battery."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim_power.core.rounding import rounded
from sim_power.fit.cells.layout import Layout
from sim_power.fit.cells.runs import Run
from sim_power.fit.cells.unknowns import ACTIVATION_UNIT, RESISTANCE_KNOTS, Unknowns
from sim_power.logs.profile import Floats


def circuit_values(layout: Layout, x: Unknowns) -> dict[str, Any]:
    """State each resistance at half charge, and list the pairs and the modes fastest first."""
    pairs, modes = 1 + x.log_taus.argsort(), x.log_gain_taus.argsort()
    tables = np.exp(x.log_ohms + (np.median(x.log_packs) if x.log_packs.size else 0.0))
    knots = RESISTANCE_KNOTS[: tables.shape[1]]
    ohms = np.array([np.interp(0.5, knots, table) for table in tables])
    values = {
        'capacity': rounded(layout.capacity),
        'ocv_percentages': rounded(layout.knots),
        'ocv_voltages': rounded(np.maximum(x.ocv, layout.guess[0] / 100.0), 5),
        'resistance': rounded(ohms[0]),
        'rc_resistances': rounded(ohms[pairs]),
        'rc_time_constants': rounded(np.exp(x.log_taus[pairs - 1])),
    }
    if x.has_tables:
        factors = tables / ohms[:, None]
        values['resistance_percentages'] = knots.tolist()
        values['resistance_factors'] = rounded(factors[0])
        values['rc_resistance_factors'] = rounded(factors[pairs].ravel())
    if x.activations.size:
        values['resistance_activation'] = _kelvin(x.activations)[0]
        values['rc_activations'] = _kelvin(x.activations[pairs])
    if x.log_kinetic.size:
        values['butler_volmer_voltage'] = rounded(np.exp(x.log_kinetic[0]))
    values['diffusion_gains'] = rounded(np.exp(x.log_gains[modes]))
    values['diffusion_time_constants'] = rounded(np.exp(x.log_gain_taus[modes]))
    if x.gain_activation.size:
        values['diffusion_activation'] = _kelvin(x.gain_activation)[0]
    return {name: value for name, value in values.items() if value != []}


def range_values(runs: list[Run], shares: list[Floats]) -> dict[str, Any]:
    """Return the lowest and highest charge, current and temperature that the runs show."""
    columns = {
        'fitted_percentage_range': [np.clip(share, 0.0, 1.0).round(2) for share in shares],
        'fitted_current_range': [0.0 - run.amps for run in runs],
        'fitted_temperature_range': [
            run.celsius.round() + 0.0 for run in runs if run.knows_celsius
        ],
    }
    return {
        name: rounded([min(map(np.min, parts)), max(map(np.max, parts))], 3)
        for name, parts in columns.items()
        if parts
    }


def _kelvin(activations: Floats) -> list[float]:
    return [float(round(each * ACTIVATION_UNIT, -1)) for each in activations]
