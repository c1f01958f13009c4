"""Finding the rows in which a logger wrote a number, but had no reading."""

from __future__ import annotations

import numpy as np

from sim_power.logs.profile import Floats, Switches

FEWEST_ROWS = 10
FEWEST_JUMPS = 4  # of the load, to show how far the voltage moves with it
CODES = 3  # of the commonest values, each of which may stand for no reading
UNMOVED = 0.2  # of the move that a jump of the load usually makes in the voltage
LIVELY = 0.9  # the share of rows in which a noisy sensor's reading changes
LEAP = 0.005  # of the voltage


def lost_rows(time: Floats, load: Floats, volts: Floats) -> Switches:
    """Mark the rows whose load the voltage shows to be no reading."""
    is_dark = ~(volts > 0)
    lost = np.zeros(len(load), dtype=bool)
    if (~is_dark).sum() < FEWEST_ROWS:
        return lost
    is_blank = np.isin(load, (0.0, 1.0, -1.0))
    # A voltage that is logged less often than the load is missing under any load.
    if (is_dark & ~is_blank).sum() < 0.1 * (~is_blank).sum():
        lost = is_dark & is_blank
    lit = ~is_dark if is_dark.any() else slice(None)  # a slice copies nothing
    time, load, volts = time[lit], load[lit], volts[lit]
    lost[lit] = _coded(load, volts) | _frozen(time, load, volts) | _stuck(time, load, volts)
    return lost


def _runs(is_in: Switches) -> tuple[np.ndarray, np.ndarray]:
    """Return the first index of each stretch that is true, and the one after its last."""
    edges = np.flatnonzero(np.diff(is_in, prepend=False, append=False))
    return edges[::2], edges[1::2]


def _coded(load: Floats, volts: Floats) -> Switches:
    """Find a value, such as -1 or 0, to and from which the load jumps with no move in the volts."""
    lost = np.zeros(len(load), dtype=bool)
    values, counts = np.unique(load, return_counts=True)
    jumps, moves = np.r_[0.0, np.diff(load), 0.0], np.r_[0.0, np.diff(volts), 0.0]
    for value in values[np.argsort(-counts)[:CODES]] if len(values) > FEWEST_ROWS else ():
        if (is_code := load == value).sum() < 2:
            break
        least = 0.1 * np.abs(load).max(where=~is_code, initial=0.0)
        is_real = (np.abs(jumps) > least) & ~(np.r_[False, is_code] | np.r_[is_code, False])
        edges = np.array(_runs(is_code))
        jumped, lengths = np.abs(jumps[edges]), edges[1] - edges[0]
        if is_real.sum() >= FEWEST_JUMPS:
            low, ohms = np.percentile(-moves[is_real] / jumps[is_real], [10, 50])
            if not low > 2 * UNMOVED * ohms > 0:
                continue
            most = UNMOVED * ohms * jumped
        elif value == -1.0 and load[~is_code].min() >= 0:  # a charge would raise the voltage
            most = np.full(edges.shape, 2.0 * np.percentile(np.abs(moves), 90))
        else:
            continue
        is_lost = (jumped.sum(0) > 2 * least) & (np.abs(moves[edges]).sum(0) <= most.sum(0))
        # The true load may jump at one end of a long stretch. A voltage may be a row or two late.
        around = volts.take(edges + 2, mode='clip') - volts.take(edges - 1, mode='clip')
        is_unmoved = (jumped > 2 * least) & (np.abs(around) <= most)
        is_lost |= (lengths >= FEWEST_ROWS) & is_unmoved.any(0)
        lost[is_code] = np.repeat(is_lost, lengths)
    return lost


def _frozen(time: Floats, load: Floats, volts: Floats) -> Switches:
    """Find readings that repeat exactly, until the voltage falls further than the load explains."""
    lost = np.zeros(len(load), dtype=bool)
    jumps, moves = np.diff(load), np.diff(volts)
    starts, stops = _runs((jumps == 0) & (moves == 0))
    is_long = (stops - starts >= FEWEST_ROWS) & (stops < len(moves))
    starts, stops = starts[is_long], stops[is_long]
    is_live = moves != 0
    is_live[stops] = False
    if not len(stops) or is_live.sum() < FEWEST_ROWS * len(stops):
        return lost
    squares = jumps[is_live] @ jumps[is_live]
    ohms = max(-(jumps[is_live] @ moves[is_live]) / squares, 0.0) if squares else 0.0
    falls = -moves - ohms * jumps
    noise = 10.0 * np.percentile(np.abs(falls[is_live]), 90)
    for start, stop in zip(starts, stops, strict=True):
        # The first load after a true rest may sag further than any other.
        is_unknown = not (load[stop] and ohms) or squares < jumps[stop] ** 2
        is_woken = is_unknown and jumps[stop] > abs(load[stop])
        least = max(LEAP * volts[stop], noise, ohms * abs(jumps[stop]) / 2)
        is_sudden = time[stop + 1] - time[stop] < (time[stop] - time[start]) / 4  # and no gap
        lost[start + 1 : stop + 1] = falls[stop] > least and is_sudden and not is_woken
    return lost


def _stuck(time: Floats, load: Floats, volts: Floats) -> Switches:
    """Find a noisy load that stands still, while the voltage steps, or fails to fall."""
    lost = np.zeros(len(load), dtype=bool)
    jumps, moves = np.diff(load), np.diff(volts)
    starts, stops = _runs((jumps == 0) & (load[1:] > 0) & (load[1:] < load.max()))
    is_long = stops - starts >= 3 * FEWEST_ROWS
    starts, stops, is_live = starts[is_long], stops[is_long], load[1:] != 0
    for start, stop in zip(starts, stops, strict=True):
        is_live[start:stop] = False
    if not (len(starts) and is_live.sum() > FEWEST_ROWS and moves.any()):
        return lost
    if (jumps[is_live] != 0).mean() < LIVELY:
        return lost
    ohms = -(jumps[is_live] @ moves[is_live]) / (jumps[is_live] @ jumps[is_live])
    drawn = np.r_[0.0, np.cumsum(load[:-1] * np.diff(time))]
    fall = (volts[0] - volts[-1] - ohms * (load[-1] - load[0])) / (drawn[-1] or np.inf)
    digit, noise = np.abs(moves[moves != 0]).min(), np.median(np.abs(moves[is_live]))
    step = max(0.1 * ohms * load.max(), 8.0 * noise, 3.0 * digit) if ohms > 0 else np.inf
    for start, stop in zip(starts, stops, strict=True):
        own, due = np.abs(moves[start:stop]), fall * (drawn[stop] - drawn[start])
        is_still = not own.any() and due > max(LEAP * volts[stop], 5.0 * digit)
        lost[start + 1 : stop + 1] = is_still or (own[3:-3] > step).sum() >= 2
    return lost
