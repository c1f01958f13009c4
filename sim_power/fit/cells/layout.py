"""Where the logs lie between full and empty, and what that shows of capacity and cut-off."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sim_power.fit.cells.chemistry import Match
from sim_power.fit.cells.runs import Run, without_voltages
from sim_power.logs.profile import Floats

# Chargers, rest and cold scatter a full pack's voltage by as much as this share of charge does.
NEARLY_FULL = 0.03
LAST_STRETCH = 0.03  # of the charge drawn
KNEE = 3.0  # how many times steeper than in the middle the voltage falls as a pack empties
LEAST_FALL = 0.05  # of the voltage
TRIPPED_FALL = 0.15
USUAL_SAG = 0.04  # of the voltage, under a load whose start the log does not show
BINS = 40
SPARE = 1.002  # so that rounding cannot empty the pack before the deepest log ends

# The table's states of charge with no slow discharge: close where real curves bend.
USUAL_KNOTS = np.array([0, 1, 2.5, 5, 7.5, *range(10, 100, 5), 97.5, 99, 100]) / 100.0
MOST_KNOTS = 45
KNOT_TOLERANCE = 3e-4  # of the voltage


@dataclass(frozen=True)
class Layout:
    capacity: float  # Ah
    offsets: tuple[float, ...]  # Ah under full at each run's fullest moment
    lowest: float  # the lowest state of charge that a run reaches
    knots: Floats  # the OCV table's states of charge
    guess: Floats  # a first open-circuit voltage at each
    origin: str  # of that guess: a 'slow' discharge, a 'chemistry' or a 'line'

    @property
    def is_measured(self) -> bool:
        return self.origin == 'slow'


def lay_out(
    runs: list[Run],
    slow: Run | None,
    offsets: tuple[float, ...],
    capacity: float | None,
    typical: Match | None = None,
) -> Layout:
    """Choose the capacity, the OCV table's knots and a first guess at its voltages."""
    if typical:
        offsets = tuple(offset + typical.head for offset in offsets)
    deepest = deepest_ah(runs, offsets)
    capacity = max(capacity or (slow.drawn.max() if slow else 0.0), deepest * SPARE)
    knots = USUAL_KNOTS
    if slow:
        shares, volts = _slow_curve(slow)
        knots = _bends(shares, volts)
        origin, guess = 'slow', np.interp(knots, shares, volts)
    elif typical:
        origin, guess = (
            'chemistry',
            typical.volts_at(1.0 - (1.0 - knots) * capacity / typical.capacity),
        )
    else:
        drawn, volts = pooled(runs, offsets)
        slope, full = np.polyfit(drawn, volts, 1)
        line = full + min(slope, 0.0) * (1.0 - knots) * capacity
        origin, guess = 'line', np.maximum(line, volts.min() / 2.0)
    return Layout(float(capacity), offsets, 1.0 - deepest / capacity, knots, guess, origin)


def deepest_ah(runs: list[Run], offsets: tuple[float, ...]) -> float:
    return float(max(run.drawn.max() + ah for run, ah in zip(runs, offsets, strict=True)))


def rough_offsets(runs: list[Run], slow: Run | None) -> tuple[float, ...]:
    """Place each run by sliding its voltages along those of the runs that start fuller."""
    tops = [top_voltage(run) for run in runs]
    placed, offsets = ([slow], [0.0]) if slow else ([], [])
    found = [0.0] * len(runs)
    for i in np.argsort(tops)[::-1]:
        if placed:
            found[i] = _offset(runs[i], *binned(*pooled(placed, tuple(offsets))), slow)
        if not slow:
            placed.append(runs[i])
            offsets.append(found[i])
    return tuple(found)


def cutoff_voltage(runs: list[Run]) -> float | None:
    """Return the lowest voltage of the runs that are seen to end empty, if any are."""
    lows = []
    for run in runs:
        drawn, volts = run.rough_ocv()
        span, last = drawn.max(), drawn > (1.0 - LAST_STRETCH) * drawn.max()
        if not last.any():
            continue
        early, middle, late = np.interp(np.array([0.2, 0.7, 0.85]) * span, *binned(drawn, volts))
        fall = late - np.sort(volts[last])[:3].max()  # the third lowest, which is no glitch
        has_knee = fall / 0.15 > KNEE * abs(early - middle) / 0.5 and fall > LEAST_FALL * late
        # Under a varying load it is no chance if a long fall ends on its very lowest voltage.
        loaded = run.volts[run.measured]
        tripped = loaded[drawn > 0.999 * span].min() < 1.01 * loaded.min() and not run.is_steady
        if has_knee or (tripped and early - volts[last].mean() > TRIPPED_FALL * early):
            lows.append(float(loaded[drawn > 0.8 * span].min()))
    return min(lows, default=None)


def without_rebound(run: Run) -> Run:
    """Leave out the rest after a steady run has emptied the pack.

    That one jump would set the resistance at every charge to an empty pack's, many times too high.
    """
    if not (run.is_steady and cutoff_voltage([run])):
        return run
    rows = np.arange(len(run.volts))
    rebound = (rows > np.nanargmin(run.volts)) & (np.abs(run.amps) < 0.1 * run.amps.max())
    return without_voltages(run, rebound)


def top_voltage(run: Run) -> float:
    drawn, volts = run.rough_ocv()
    top = np.argmin(drawn)
    hidden_sag = run.amps[run.measured][top] > 0.5 * run.amps.max() and not run.step_resistance()
    return float(volts[top]) * (1.0 + USUAL_SAG * hidden_sag)


def pooled(runs: list[Run], offsets: tuple[float, ...]) -> tuple[Floats, Floats]:
    drawn, volts = zip(*(run.rough_ocv() for run in runs), strict=True)
    shifted = [ah + offset for ah, offset in zip(drawn, offsets, strict=True)]
    return np.concatenate(shifted), np.concatenate(volts)


def binned(drawn: Floats, volts: Floats) -> tuple[Floats, Floats]:
    """Return mean Ah and mean volts over equal stretches of charge."""
    bins = np.digitize(drawn, np.linspace(drawn.min(), drawn.max(), BINS + 1)[1:-1])
    counts = np.bincount(bins)
    used = counts > 0
    ah, mean = (np.bincount(bins, column)[used] / counts[used] for column in (drawn, volts))
    return ah, mean


def _offset(run: Run, known_ah: Floats, known_volts: Floats, slow: Run | None) -> float:
    span = known_ah[-1]
    if top_voltage(run) >= np.interp(NEARLY_FULL * span, known_ah, known_volts):
        return 0.0
    ah, volts = binned(*run.rough_ocv())
    # Past the known curve's end, carry on at its mean slope.
    beyond = 2.0 * known_volts[-1] - known_volts[0]
    known_ah, known_volts = np.append(known_ah, 2.0 * span), np.append(known_volts, beyond)

    def mismatch(offset: float) -> float:
        return float(np.abs(np.interp(ah + offset, known_ah, known_volts) - volts).mean())

    grid = np.linspace(0.0, max(span - ah[-1], NEARLY_FULL * span) if slow else 2.0 * span, 201)
    return float(max(min(grid, key=mismatch), grid[1]))


def _slow_curve(slow: Run) -> tuple[Floats, Floats]:
    """Return rising states of charge and voltages along a slow discharge, without its rests."""
    rows = np.arange(len(slow.drawn))
    end = int(np.argmax(slow.drawn - np.minimum.accumulate(slow.drawn)))
    start = int(np.argmin(slow.drawn[: end + 1]))
    moving = slow.measured & (np.diff(slow.drawn, prepend=0.0) > 0.0) & (slow.amps > 0.0)
    chosen = moving & (rows >= start) & (rows <= end)
    chosen[start] = slow.measured[start]
    shares = (slow.drawn[end] - slow.drawn[chosen]) / (slow.drawn[end] - slow.drawn[start])
    order = np.argsort(shares)
    return shares[order], slow.volts[chosen][order]


def _bends(shares: Floats, volts: Floats) -> Floats:
    """Return the few states of charge between which a curve is straight."""
    grid = np.linspace(0.0, 1.0, 401)
    curve = np.interp(grid, shares, volts)
    chosen = list(range(0, len(grid), 40))
    while len(chosen) < MOST_KNOTS:
        error = np.abs(curve - np.interp(grid, grid[chosen], curve[chosen]))
        if error.max() < KNOT_TOLERANCE * curve.mean():
            break
        chosen = sorted([*chosen, int(error.argmax())])
    return grid[chosen]
