"""What a pack's voltage shows about the direction of its current."""

from __future__ import annotations

import numpy as np

from sim_power.logs.profile import Floats

LEAST_SWING = 0.002  # of the voltage; less than this is noise
CONVINCING = 0.3  # as a share of the voltage's variance
CLEAR_STEPS = 0.5  # as a correlation
MANY_STEPS = 6
MOST_SAMPLES = 100_000
RECOVERY = 300.0  # seconds
# A log is averaged over stretches of equal charge: few to find a shallow cycle, many for deep ones.
LEAST_TURN = {40: 0.015, 400: 0.1}  # by the number of stretches, as a share of the voltage
SAG = 0.02  # of the voltage: this far under its resting value, a pack is discharging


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
    if steps:
        return steps if count >= MANY_STEPS or steps != -trend else 0
    # A pack that recovers from a heavy load rises as it drains, for a while.
    rise = voltage[known[-1]] / voltage[known[0]] - 1.0
    is_brief = rise < SAG and time[-1] - time[0] < RECOVERY
    follows_a_drop = count > 0 and trend * (volts @ flow) < -CLEAR_STEPS
    return 0 if rise > 0 and (is_brief or follows_a_drop) else trend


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

    At one current, the voltage of a pack that only drains does not come back up, unless it sags
    less as it warms.
    """
    known = np.flatnonzero(voltage > 0)
    known = known[:: len(known) // MOST_SAMPLES + 1]
    size, voltage = size[known], voltage[known]
    if len(size) < 4 or not (weights := size * np.gradient(time[known])).sum() > 0:
        return False
    return any(_turns(size, voltage, weights, count) for count in LEAST_TURN)


def _turns(size: Floats, voltage: Floats, weights: Floats, count: int) -> bool:
    stretch = (count * (np.cumsum(weights) - weights / 2) / weights.sum()).astype(int)
    _, stretch = np.unique(stretch[weights > 0], return_inverse=True)
    loaded = np.flatnonzero(weights > 0)
    amps, volts, middles = (
        np.bincount(stretch, (weights * values)[loaded]) / np.bincount(stretch, weights[loaded])
        for values in (size, voltage, np.arange(len(size)))
    )
    later = zip(amps, middles.astype(int), strict=True)
    rested = np.array([_next_resting_voltage(size[at:], voltage[at:], a) for a, at in later])
    is_alike = np.triu(np.abs(amps - amps[:, None]) <= 0.1 * amps)
    changes = np.where(is_alike, volts - volts[:, None], 0.0)
    rise = changes[:, rested < (1 + SAG) * volts].max(initial=0.0)
    # After a step down in a charge, the voltage sinks for a while.
    is_settled = [amps[max(i - 3, 0) : i + 1].max() < 2.0 * amps[i] for i in range(len(amps))]
    fall = -changes[is_settled].min()
    noise = 4.0 * np.median(np.abs(np.diff(volts))) if len(volts) >= 10 else 0.0
    if len(volts) >= 10 and (moves := np.abs(np.diff(voltage))).any():
        noise = max(noise, 4.0 * moves[moves > 0].min())  # a coarse sensor's steps
    if rise < LEAST_TURN[count] * volts.mean():
        return False
    # A draining pack rises a little whenever it recovers, but a settled charge does not fall.
    if rise > fall:
        return bool(fall > max(0.1 * rise, 0.5 * noise))
    return bool(rise > max(0.25 * fall, noise))


def _next_resting_voltage(size: Floats, voltage: Floats, amps: float) -> float:
    resting = np.flatnonzero(size < 0.25 * amps)[:5]
    return float(np.median(voltage[resting])) if len(resting) else 0.0


def _unit(values: Floats) -> Floats:
    """Return the variation about the mean, scaled to length 1; zeros if there is none."""
    centred: Floats = values - values.mean()
    length = float(np.linalg.norm(centred))
    return centred / length if length > 1e-9 * max(np.abs(values).max(), 1.0) else centred * 0.0
