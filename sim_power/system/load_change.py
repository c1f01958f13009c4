"""Telling a lasting change of load from the ups and downs of one that goes on as before."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

SLICE = 10.0  # seconds, of which each of the means below is taken
# These five count slices.
CALM = 6  # the fewest that can show how little a load varies
LASTING = 12  # a load that was not seen before is believed
PHASE = 24  # any routine may have phases this long
LONG = 36  # that load is settled, and one that was seen before is believed
FINAL = 90  # any load is settled, even one that looks like a wait
SPREADS = 4.0  # by which two loads differ, in standard deviations of the calmer one
SLOW_SPREAD = 5.0  # the weight of a spread of long means, of which few are independent
SMALLEST = 0.001  # of the load
WAITING = 0.2  # of the old load, at or under which the robot is probably only waiting
NEAR = 0.25  # of the way from one load to the other
TRIES = 3  # splits, as the likeliest may be the start of an excursion that is over


class Change(NamedTuple):
    first: int  # the index at which the present load began
    is_settled: bool  # whether later changes are to be judged from there


class Routine(NamedTuple):
    """What makes a move to a level one more phase of a routine."""

    moves: int  # to that level or from it, that must have come before
    patience: float  # times the longest stay there, for which the phase may last


# Believing a drop wrongly makes the estimate too long, which strands a robot.
DROP, RISE = Routine(moves=2, patience=3.0), Routine(moves=3, patience=2.0)


def last_change(means: Sequence[float], settled: int) -> Change:
    """Find where the present load began, from the means of slices and the last settled change.

    That is before `settled` if the load there has turned out to be a phase of a routine.
    """
    split = settled
    for _ in range(TRIES):
        split += _likeliest_split(means[split:])
        if len(means) - split <= LASTING:
            break
        if change := _change_at(means, settled, split):
            return change
    return Change(settled, True)


def _change_at(means: Sequence[float], settled: int, split: int) -> Change | None:
    # A change falls within one of the two slices at the split, so they belong to neither load.
    before, after = means[settled : max(split - 1, settled + 1)], means[split + 1 :]
    old, new = _mean(before), _mean(after)
    calmest = min(_spread(before), _spread(after))
    if len(before) >= LONG:  # a quick routine swings widely, about a mean that hardly moves
        calmest = min(calmest, SLOW_SPREAD * _spread(_moving_means(before, LASTING)))
    if abs(new - old) <= max(SPREADS * calmest, SMALLEST * abs(old)):
        return None

    def progress(part: Sequence[float], length: int) -> list[float]:
        """Return the means of `length` slices, as 0 at the old load and 1 at the new."""
        return [(mean - old) / (new - old) for mean in _moving_means(part, length)]

    if min(progress(after, LASTING)) < NEAR:
        return None  # it went back
    routine = DROP if new < old else RISE
    start = _routine_start(progress(means[: split + 1], CALM), len(after), routine)
    if start is not None:
        return Change(min(start, settled), True)
    has_wait = old > 0.0 and min(_moving_means(after, LASTING)) <= WAITING * old
    if has_wait and len(after) < FINAL:
        return None
    if len(after) < FINAL and max(progress(before, len(after)), default=0.0) > 1.0 - NEAR:
        # It has been here before, so a routine may be starting.
        return Change(split + 1, False) if len(after) >= LONG else None
    return Change(split + 1, len(after) >= LONG)


def _routine_start(progress: Sequence[float], length: int, routine: Routine) -> int | None:
    """Return where the routine began that has a phase of this `length` at a progress of 1."""
    moves, is_there = [], False
    for index, share in enumerate(progress):
        if share < NEAR if is_there else share > 1.0 - NEAR:
            moves.append(index)
            is_there = not is_there
    stays = [left - came for came, left in zip(moves[::2], moves[1::2], strict=False)]
    moves = [index for index in moves[: 2 * len(stays)] if index]
    if len(moves) < routine.moves or max(stays) < CALM:
        return None  # it has at most swung through that level
    if length > routine.patience * max(*stays, PHASE):
        return None  # the routine is over
    # What came before the first move belongs to it too, unless that went on for much longer.
    longest = max(b - a for a, b in pairwise((*moves, len(progress))))
    return moves[0] + CALM if moves[0] > routine.patience * max(longest, PHASE) else 0


def _likeliest_split(means: Sequence[float]) -> int:
    """Return the index at which one step fits the means best, by least squares."""
    count, overall = len(means), _mean(means)
    best, split, excess = 0.0, count, 0.0
    for length in range(1, count):
        excess += means[-length] - overall
        if (gain := excess * excess / (length * (count - length))) > best:
            best, split = gain, count - length
    return split


def _mean(means: Sequence[float]) -> float:
    return sum(means) / len(means)


def _spread(means: Sequence[float]) -> float:
    if len(means) < CALM:
        return math.inf
    return math.dist(means, [_mean(means)] * len(means)) / math.sqrt(len(means))


def _moving_means(means: Sequence[float], length: int) -> list[float]:
    sums = list(accumulate(means, initial=0.0))
    return [(end - start) / length for start, end in zip(sums, sums[length:], strict=False)]
