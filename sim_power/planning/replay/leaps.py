"""Leaps of a bag's clock over which nothing was recorded. The devices never see them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.messages import TWISTS
from sim_power.core.notices import Notice, Warn
from sim_power.core.timing import OTHER_CLOCK, SECOND, WITNESSES
from sim_power.logs import checks
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.clock import FEWEST_TICKS, RecordedClock, StampClock
from sim_power.logs.profile import Floats

OUTRUN = 10.0  # times its usual pace, at which a clock has been set
UNEVEN = 4.0  # times its usual step, which a steady topic seldom takes
TOLERATED = 0.015  # the share of a run's time that its leaps may make up


class Leap(NamedTuple):
    start: float
    seconds: float
    is_held: bool  # the loads went on through it, and otherwise it is cut out


class Leaps(list[Leap]):
    """It turns times on the robot's clock into those with the leaps closed, and back."""

    def closed(self, time: float) -> float:
        return time - sum(min(max(time - leap.start, 0.0), leap.seconds) for leap in self)

    def opened(self, time: float) -> float:
        for leap in self:
            time += leap.seconds * (time > leap.start)
        return time

    def with_held(self, rows: Floats, step: float) -> Floats:
        """Return closed times, with the row before each leap that is held lasting through it."""
        times = rows.copy()
        for leap in self:
            after = int(rows.searchsorted(self.closed(leap.start) - step / 2.0))
            times[max(after, 1) :] += leap.seconds * leap.is_held
        return times


def find_leaps(bag: Bag, clock: RecordedClock, gaps: str | None, warn: Warn) -> Leaps:
    """Return the leaps that matter, or refuse if neither the bag nor `gaps` tells what they are."""
    times, walls = np.array(clock.times), np.array(clock.walls) / SECOND
    steps, waits = np.diff(times), np.diff(walls)
    if len(steps) < FEWEST_TICKS:
        return Leaps()
    step, wait = float(np.median(steps)), max(float(np.median(waits)), 1e-9)
    long = np.flatnonzero(checks.gaps(times))
    if steps[long].sum() <= TOLERATED * steps.sum() or FEWEST_TICKS * len(long) > len(steps):
        return Leaps()
    stored = bag.stored_times([(topic, kind) for topic in bag.types for kind in bag.types[topic]])
    recorded = np.sort(np.concatenate(list(stored.values())))
    found, is_stamps = Leaps(), isinstance(clock, StampClock)
    commands = bag.messages([clock.commands]) if clock.commands else ()
    moves = {wall for key, wall, message in commands if not is_a_stop(key[1], message)}
    is_steady = np.percentile(steps, 80) < UNEVEN * step
    for at in long:
        leap = Leap(times[at] + step, steps[at] - step, gaps == 'hold')
        place = f'{leap.seconds:.0f} s, from {times[at] - times[0]:.0f} s into the run'
        margin = max(1.0, 0.1 * waits[at])
        first, last = recorded.searchsorted((walls[at] + margin, walls[at + 1] - margin))
        is_unseen = steps[at] / step > OUTRUN * waits[at] / wait  # by the recorder
        if is_stamps and is_unseen:
            text = f'its stamps leap by {place}, but the recorder ran on, so that is no time'
            warn(Notice('bag_clock_leaps', '', text))
            leap = leap._replace(is_held=False)
        elif is_stamps and (last - first >= WITNESSES or not is_steady):
            continue  # only that topic is silent
        elif clock.commands and (
            gaps == 'hold' or leap.seconds < OTHER_CLOCK or clock.walls[at] not in moves
        ):
            continue  # the time passed, and the last command's duration says what was drawn
        elif not is_unseen and last - first >= WITNESSES:
            raise InputError(
                f'{bag.source}: /clock is missing for {place}, while other topics go on; record '
                'it throughout, or take it out of the bag with ros2 bag convert'
            )
        elif not gaps:
            raise checks.gap_error(bag.source, *np.round(times[at : at + 2] - times[0], 1))
        found.append(leap)
    return found


def is_a_stop(type_name: str, message: Any) -> bool:
    if type_name not in TWISTS:
        return False
    twist = getattr(message, 'twist', message)
    return not any(getattr(part, axis) for part in (twist.linear, twist.angular) for axis in 'xyz')
