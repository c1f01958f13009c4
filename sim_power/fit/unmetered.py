"""A log with a voltage and no current, read as a run-down under a steady load."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sim_power.errors import InputError
from sim_power.fit.chemistry import Clues, Stretch, possible
from sim_power.fit.layout import binned
from sim_power.fit.runs import FEWEST_ROWS
from sim_power.logs.profile import Profile

LEAST_FALL = 0.02  # of the voltage
MOST_RISE = 0.15  # of that fall; more is a charge, or a load that is not steady


def with_steady_load(log: Profile, clues: Clues) -> tuple[Profile, Clues, str]:
    """Return the log with the current that would explain it, the pack that it is, and a warning."""
    problem = f'{log.source}: this robot measures no current'
    if not clues.capacity:
        raise InputError(
            f'{problem}, so there is no discharge to count; log the pack with a current sensor, '
            'or give --capacity to get the voltage curve from a steady run-down'
        )
    assert log.voltage_v is not None
    known, hours = log.voltage_v > 0.0, log.duration_s / 3600.0
    if known.sum() < FEWEST_ROWS or not hours:
        raise InputError(f'{problem}, and has {known.sum()} voltages; give at least {FEWEST_ROWS}')
    # In hours, which are the Ah that one ampere would draw.
    time, volts = binned((log.time_s[known] - log.time_s[0]) / 3600.0, log.voltage_v[known])
    fall, rise = volts[0] - volts[-1], (volts - np.minimum.accumulate(volts)).max()
    if fall < LEAST_FALL * volts[0] or rise > MOST_RISE * fall:
        raise InputError(
            f'{problem}, and its voltage does not fall steadily; log one run-down from full to '
            'empty under a steady load'
        )
    matches = possible(Stretch(time, volts, volts[0], hours), replace(clues, capacity=None))
    if not matches:
        raise InputError(
            f'{problem}, and a fall from {volts[0]:.4g} to {volts[-1]:.4g} V suits no usual pack; '
            'log the pack with a current sensor'
        )
    # A run-down is mostly logged until the robot stops, so take the pack that it drains furthest.
    match = min(matches, key=lambda each: each.capacity)
    amps = clues.capacity / match.capacity
    warning = (
        f'{problem}, so it is taken to draw a steady {amps:.3g} A, which drains '
        f'{hours / match.capacity:.0%} of {match.in_words}; if it has others, give --chemistry and '
        '--cells'
    )
    loaded = replace(log, current_a=np.full(len(log.time_s), -amps))
    return loaded, Clues(clues.capacity, match.chemistry, match.cells), warning
