"""The robot's clock through a recording: from /clock, one topic's stamps, or the recorder."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from sim_power.core.clock_follower import ClockFollower, second_clock_notice
from sim_power.core.messages import TF, stamp_of
from sim_power.core.notices import Notice, Warn
from sim_power.core.timing import OTHER_CLOCK, REWIND, SECOND, WITNESSES
from sim_power.logs.bags.bag import Bag

CLOCK = 'rosgraph_msgs/msg/Clock'
# Small messages whose stamps tell the time where no clock was recorded, the most trusted first.
TIMEKEEPERS = (
    'nav_msgs/msg/Odometry',
    'sensor_msgs/msg/JointState',
    'sensor_msgs/msg/BatteryState',
    'sensor_msgs/msg/Imu',
    'geometry_msgs/msg/WrenchStamped',
    'geometry_msgs/msg/TwistStamped',
    TF,
)


class RecordedClock(ClockFollower):
    """A /clock that is known to its end. Its wall times are nanoseconds into the recording."""

    heard = (0, sys.maxsize)  # the wall times between which it tells the time

    def wall_at(self, time: float) -> int:
        """Return when it went past a time."""
        return self.walls[min(bisect_right(self.times, time), len(self.walls) - 1)]


class StampClock(RecordedClock):
    """A clock that is known only at some stamps, and runs evenly between them."""

    pace = 1e-9  # seconds a wall nanosecond, before the first stamp and after the last

    def at(self, wall: int) -> float:
        return _along(self.walls, self.times, max(wall, self.reset), self.pace)

    def wall_at(self, time: float) -> int:
        return round(_along(self.times, self.walls, time, 1.0 / self.pace))

    def largest_leap(self) -> float:
        """Return the most seconds by which a step of the stamps outruns ten times their pace."""
        steps, waits = np.diff(self.times), np.diff(self.walls)
        pace = np.median(steps) / max(np.median(waits), 1.0)
        return float((steps - waits * pace)[steps > 10.0 * waits * pace].max(initial=0.0))


def _along(xs: Sequence[float], ys: Sequence[float], x: float, outer_slope: float) -> float:
    after = bisect_right(xs, x)
    i, slope = max(after - 1, 0), outer_slope
    if 0 < after < len(xs):
        slope = (ys[after] - ys[i]) / (xs[after] - xs[i])
    return ys[i] + slope * (x - xs[i])


def read_clock(bag: Bag, preferred: Collection[str], warn: Warn) -> RecordedClock:
    """Return the clock since it last jumped back. With no /clock, `preferred` topics tell it."""
    if CLOCK in bag.types.get('/clock', ()):
        clock, lag = RecordedClock(), 0.0
        first = last = -1
        for _, last, message in bag.messages([('/clock', CLOCK)]):
            first = last if first < 0 else first
            clock.tick(last, message.clock.sec + message.clock.nanosec / 1e9)
            lag = max(lag, clock.lag)
        clock.settle(sys.maxsize)
        slack = max(SECOND, 2 * (last - first) // max(bag.count('/clock') - 1, 1))
        clock.heard = (first - slack, last + slack)
        if lag:
            warn(second_clock_notice(lag))
    else:
        clock = stamps = _from_stamps(bag, preferred)
        if (leap := stamps.largest_leap()) > OTHER_CLOCK:
            text = f'its stamps leap {leap:.0f} s ahead, which is costed as time that passed'
            fix = 'if a clock was set there, cut the bag at that moment'
            warn(Notice('bag_clock_leaps', '', text, fix))
    if clock.epoch > 1:
        text = 'its clock jumps back, which resets the robot; only what follows the last is run'
        warn(Notice('bag_clock_reset', '', text))
    return clock


def _from_stamps(bag: Bag, preferred: Collection[str]) -> StampClock:
    keepers = [(topic, kind) for kind in TIMEKEEPERS for topic in bag.topics_of(kind)]
    keepers = [key for key in keepers if not key[0].endswith('_static')]
    for key in sorted(keepers, key=lambda key: key[0] not in preferred):
        clock = StampClock(jitter=REWIND, witnesses=WITNESSES)
        for wall, stamp in _stamps(bag, key):
            clock.tick(wall, stamp)
        clock.settle(sys.maxsize)
        if len(clock.times) > 1:
            first, recorded = clock.walls[0], clock.walls[-1] - clock.walls[0]
            # A simulation is taken to keep its mean pace.
            if recorded and abs(clock.start - bag.start - first / 1e9) >= OTHER_CLOCK:
                clock.pace = (clock.now - clock.start) / recorded
            return clock
    clock = StampClock()
    clock.walls.extend((0, bag.duration))
    clock.times.extend((0.0, bag.duration / 1e9))
    return clock


def _stamps(bag: Bag, key: tuple[str, str]) -> Iterator[tuple[int, float]]:
    """Yield a topic's wall times and stamps. Of TF it takes one link, as their delays differ."""
    links: dict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
    for _, wall, message in bag.messages([key]):
        if key[1] != TF:
            if (stamp := stamp_of(message)) is not None:
                yield wall, stamp
            continue
        for link in message.transforms:
            if (stamp := stamp_of(link)) is not None:
                links[link.header.frame_id, link.child_frame_id].append((wall, stamp))

    def trust(link: tuple[str, str]) -> tuple[bool, int]:
        is_localiser = link[0].rpartition('/')[2] == 'map'  # which stamps ahead of time
        return not is_localiser and len(links[link]) > 1, len(links[link])

    if links:
        yield from links[max(links, key=trust)]
