"""Refusing a bag that holds several runs on top of each other.

A recorder on simulated time logs each message at the clock's value. After a world reset it logs
the same times again, and a reader, which goes by those times, would blend the runs.
"""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.messages import TF, stamp_of
from sim_power.core.notices import Notice
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.clock import CLOCK, EARLIEST_WALL_TIME, TIMEKEEPERS
from sim_power.logs.bags.ros1 import REWRITE
from sim_power.logs.bags.storage import Key
from sim_power.logs.profile import Floats

CLOCK_KEY = ('/clock', CLOCK)
DISORDER = 1.0  # s by which messages may be out of order
SLIGHT = 0.01  # the share of a recording that may overlap with only a notice
WINDOW = 10  # ticks that are judged together
CURES = {  # by the version of ROS
    1: 'record each run in a bag of its own, or with /use_sim_time false',
    2: 'record each run in a bag of its own, or without --use-sim-time',
}


def check_one_run(bag: Bag) -> None:
    """Raise InputError if runs overlap in a bag, or add to its notices if too little does."""
    has_clock = '/clock' in bag.topics_of(CLOCK)
    keys = [(topic, kind) for topic, kinds in bag.types.items() for kind in kinds]
    stored = bag.stored_times([CLOCK_KEY] if has_clock else keys)
    falls = {key: fall for key, times in stored.items() if (fall := _deepest_fall(times))}
    # TF may be stored link by link, whereas a reset shows on the other topics too.
    is_alone = sum(len(times) > WINDOW for times in stored.values()) <= 1
    if falls and (is_alone or any(kind != TF for _, kind in falls)):
        _report_fall(bag, falls)
    elif bag.start < EARLIEST_WALL_TIME:
        if not has_clock:
            _check_sorted_stamps(bag)
        elif len(_behind(stored[CLOCK_KEY])) < WINDOW:  # else it has two clocks, and is not sorted
            _check_sorted_clock(bag)


def _behind(times: Floats) -> list[tuple[float, Floats]]:
    """Return each stretch of times that is far behind an earlier one, and how far it fell."""
    depth = np.maximum.accumulate(times) - times
    edges = np.flatnonzero(np.diff(depth > DISORDER, prepend=False, append=False))
    return [
        (float(depth[start:end].max()), times[start:end]) for start, end in edges.reshape(-1, 2)
    ]


def _deepest_fall(times: Floats) -> float:
    """Return the most by which times fall back and then run on, as a late one does not."""
    return max((fall for fall, run in _behind(times) if np.ptp(run) > DISORDER / 2.0), default=0.0)


def _report_fall(bag: Bag, falls: dict[Key, float]) -> None:
    key = max(falls, key=falls.__getitem__)
    problem = (
        f'the times at which {key[0]} was recorded fall back by {falls[key]:.3g} s, '
        'as after a world reset'
    )
    cure = CURES[bag.ros_version]
    if bag.ros_version == 1:
        cure += f'; if it is only stored out of order, sort it with {REWRITE}'
    elif bag.is_split:
        cure += '; if its files are only out of order, sort them in metadata.yaml'
    if falls[key] > SLIGHT * bag.duration / 1e9:
        raise InputError(f'{bag.source}: {problem}, so its runs would be blended; {cure}')
    text = f'{problem}; that is under {SLIGHT:.0%} of it, so it is read as one run'
    bag.notices.add(Notice('runs_may_overlap', '', text))


def _check_sorted_clock(bag: Bag) -> None:
    """A tool may have sorted the runs into each other, which makes their ticks come doubled."""
    times = _ticks(bag, CLOCK_KEY)
    clock, steps = _Layers(times, bag), np.diff(times)
    if not clock.doubled:
        return
    # A second publisher doubles the clock alone, whereas a second run doubles every topic.
    witness = _witness(bag)
    stamps = _Layers(_ticks(bag, witness), bag) if witness else None
    if stamps and stamps.covers(clock) and not stamps.doubled:
        return
    if clock.thins_out or (witness and stamps and stamps.doubled and _disagrees(bag, witness)):
        raise _blended(bag, '/clock', clock)
    if (steps >= 0.0).all():  # a clock that steps back gets its notice as it is followed
        text = '/clock gives each time twice from start to end, which is taken as two publishers'
        fix = f'if the world was reset, {CURES[bag.ros_version]}'
        bag.notices.add(Notice('runs_may_overlap', '', text, fix))


def _check_sorted_stamps(bag: Bag) -> None:
    if not (witness := _witness(bag)):
        return
    stamps = _Layers(_ticks(bag, witness), bag)
    if stamps.thins_out or (stamps.doubled and _disagrees(bag, witness)):
        raise _blended(bag, witness[0], stamps)


def _blended(bag: Bag, topic: str, layers: _Layers) -> InputError:
    return InputError(
        f'{bag.source}: the times on {topic} come doubled for {layers.doubled:.3g} s, as after a '
        f'world reset, so its runs would be blended; {CURES[bag.ros_version]}'
    )


class _Layers:
    """How many times over a series of ticks covers each stretch of time."""

    def __init__(self, times: Floats, bag: Bag) -> None:
        self.doubled = 0.0  # seconds that are covered more than once
        self.thins_out = False  # whether a part is covered twice as often as the end
        self._middle = self._first = self._last = np.nan
        distinct = np.unique(times)
        if len(distinct) <= WINDOW:
            return
        # Two runs need not tick in step, so what is much closer than the last ticks is one tick.
        period = np.median(np.diff(distinct[-WINDOW:]))
        times = np.sort(times)
        starts = np.flatnonzero(np.diff(times, prepend=-np.inf) > 0.45 * period)
        windows = (len(starts) - 1) // WINDOW
        if not windows:
            return
        starts = starts[-windows * WINDOW - 1 :]
        counts = np.sort(np.diff(starts).reshape(windows, WINDOW))
        edges = times[starts[::WINDOW]]
        # The least but one, as a tick may be lost, and a pause repeats a single tick.
        layers, spans = counts[:, 1], np.diff(edges)
        least = max(DISORDER / 2.0, SLIGHT * bag.duration / 1e9)
        self._first, self._last = times[0], times[-1]
        if (doubled := float(spans[layers > 1].sum())) > least:
            self.doubled, self._middle = doubled, np.median(edges[:-1][layers > 1])
            # The end is judged a little early, as one of two publishers may stop first.
            at_end = np.median(counts[edges[1:] > times[-1] - 2.0 * DISORDER][0])
            self.thins_out = bool(spans[layers >= 2 * at_end].sum() > least)

    def covers(self, other: _Layers) -> bool:
        """Tell whether this series was running while the other came doubled."""
        return bool(self._first <= other._middle <= self._last)


def _witness(bag: Bag) -> Key | None:
    """Return the stamped topic that is most likely to tick once at each time."""
    for kind in TIMEKEEPERS:
        if topics := [topic for topic in bag.topics_of(kind) if bag.count(topic) > WINDOW]:
            return max(topics, key=bag.count), kind
    return None


def _sender(message: Any) -> object:
    """Return what tells apart the nodes that share a topic, as on /tf and /joint_states."""
    first = next(iter(getattr(message, 'transforms', ())), message)
    return getattr(first, 'child_frame_id', None), *getattr(message, 'name', ())


def _ticks(bag: Bag, key: Key) -> Floats:
    """Return the times that a topic's busiest sender gives, where they are the recorder's too."""
    ticks: dict[object, array[float]] = defaultdict(lambda: array('d'))
    for _, wall, message in bag.messages([key]):
        is_clock = key == CLOCK_KEY
        time = message.clock.sec + message.clock.nanosec / 1e9 if is_clock else stamp_of(message)
        if time is not None and abs(time - bag.start - wall / 1e9) < DISORDER:
            ticks[None if is_clock else _sender(message)].append(time)
    return np.array(max(ticks.values(), key=len, default=array('d')))


def _disagrees(bag: Bag, key: Key) -> bool:
    """Tell whether a sender says two things of one moment, as a topic bridged twice does not."""
    messages = (message for _, _, message in bag.messages([key]))
    return any(
        stamp_of(a) == stamp_of(b) and _sender(a) == _sender(b) and _content(a) != _content(b)
        for a, b in pairwise(messages)
    )


def _content(message: Any) -> str:
    """Leave out the `seq` of a ROS 1 header, which each publisher counts for itself."""
    return re.sub(r'\bseq=\d+', '', repr(message))
