"""What a pack's voltage shows about the direction of its current."""

from __future__ import annotations

import numpy as np

from sim_power.logs.profile import Floats

LEAST_SWING = 0.002  # of the voltage; less than this is noise
CONVINCING = 0.3  # as a share of the voltage's variance
CLEAR_STEPS = 0.5  # as a correlation
MANY_STEPS = 6
MOST_SAMPLES = 100_000
STRETCHES = 40
LEAST_TURN = 0.015  # of the voltage


def sign_by_voltage(time: Floats, inflow: Floats, voltage: Floats) -> int:
    """Return 1 if `inflow` is positive while charging, -1 if while discharging, 0 if unknown.

    A pack's voltage rises with the charge that has flowed in, and jumps with the flow itself.
    """
    known = np.flatnonzero(voltage > 0)
    if len(known) < 3 or np.ptp(voltage[known]) < LEAST_SWING * voltage[known].mean():
        return 0
    steps, count = _by_steps(inflow[known], voltage[known])
    charge = np.cumsum((inflow + np.roll(inflow, 1)) * np.diff(time, prepend=time[0]))
    known = known[:: len(known) // MOST_SAMPLES + 1]
    volts, stored, flow = (_unit(values[known]) for values in (voltage, charge, inflow))
    # The charge and the flow each explain a share of the voltage's variance, with a sign.
    shares = np.array([volts @ stored, volts @ _unit(flow - (flow @ stored) * stored)])
    share = float(shares @ np.abs(shares))
    trend = int(np.sign(share)) if abs(share) > CONVINCING else 0
    # A pack that recovers from a heavy load rises as it drains, but it still steps the right way.
    if steps and (count >= MANY_STEPS or steps != -trend):
        return steps
    return 0 if steps else trend


def _by_steps(inflow: Floats, voltage: Floats) -> tuple[int, int]:
    """Return the sign that the jumps of the flow show, if they clearly do, and their number."""
    jumps, moves = np.diff(inflow), np.diff(voltage)
    at = np.abs(jumps) > 0.1 * np.abs(inflow).max()
    if not at.any():
        return 0, 0
    usual = float(np.median(np.abs(moves[~at]))) if not at.all() else 0.0
    jumps, moves = jumps[at], moves[at]
    lengths = float(np.linalg.norm(jumps) * np.linalg.norm(moves))
    stands_out = np.abs(moves).mean() > 3.0 * usual
    # Among a few jumps, noise correlates by chance.
    least = max(CLEAR_STEPS, min(0.9, 3.0 / np.sqrt(len(jumps))))
    is_clear = stands_out and abs(jumps @ moves) > least * lengths
    return int(np.sign(jumps @ moves)) if is_clear else 0, len(jumps)


def both_rises_and_falls(time: Floats, size: Floats, voltage: Floats) -> bool:
    """Tell whether a current that has one sign throughout hides both a charge and a discharge.

    At one current, the voltage of a pack that only drains does not come back up.
    """
    known = voltage > 0
    size, voltage = size[known], voltage[known]
    if len(size) < 4:
        return False
    weights = size * np.gradient(time[known])
    if not weights.sum() > 0:
        return False
    stretch = (STRETCHES * (np.cumsum(weights) - weights / 2) / weights.sum()).astype(int)
    total = np.bincount(stretch, weights)
    amps, volts = (np.bincount(stretch, weights * v)[total > 0] for v in (size, voltage))
    amps, volts = amps / total[total > 0], volts / total[total > 0]
    alike = np.triu(np.abs(amps - amps[:, None]) <= 0.1 * amps)
    changes = (volts - volts[:, None])[alike] / volts.mean()
    less, more = sorted((changes.max(), -changes.min()))
    return bool(less > max(LEAST_TURN, 0.25 * more))


def _unit(values: Floats) -> Floats:
    """Return the variation about the mean, scaled to length 1; zeros if there is none."""
    centred: Floats = values - values.mean()
    length = float(np.linalg.norm(centred))
    return centred / length if length > 1e-9 * max(np.abs(values).max(), 1.0) else centred * 0.0
