"""The robot's clock through a recording: from /clock, one topic's stamps, or the recorder."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

import numpy as np

from sim_power.core.clock_follower import JITTER, ClockFollower, second_clock_notice
from sim_power.core.errors import InputError
from sim_power.core.messages import TF, TWISTS, stamp_of
from sim_power.core.notices import Notice, Warn
from sim_power.core.timing import OTHER_CLOCK, REWIND, SECOND, WITNESSES
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.storage import Key
from sim_power.logs.checks import TOLERANCE
from sim_power.logs.profile import Floats
from sim_power.logs.runs import NEGLIGIBLE, choose_runs, several_runs

CLOCK = 'rosgraph_msgs/msg/Clock'
EARLIEST_WALL_TIME = 1e8  # s; a clock that starts before 1973 does not tell the date
SLOWEST = 0.005  # the real-time factor under which stamps may be in the wrong unit
FEWEST_TICKS = 10  # with fewer, a topic has no steady pace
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
    until = sys.maxsize  # the wall time at which its run ends, if another follows
    commands: Key | None = None  # the topic that it ticks with, if that may well fall silent

    def __init__(self, jitter: float = JITTER, witnesses: int = 1) -> None:
        super().__init__(jitter, witnesses)
        self.earlier: list[tuple[int, float]] = []  # each run before this: its `until` and seconds

    def restart(self, wall: int, time: float) -> None:
        if self.epoch:
            self.earlier.append((self.moved, self.now - self.start))
        super().restart(wall, time)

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


def _along(xs: Sequence[float], ys: Sequence[float], x: float, outer_slope: float) -> float:
    after = bisect_right(xs, x)
    i, slope = max(after - 1, 0), outer_slope
    if 0 < after < len(xs):
        slope = (ys[after] - ys[i]) / (xs[after] - xs[i])
    return ys[i] + slope * (x - xs[i])


def read_clock(bag: Bag, preferred: Collection[str], run: int | None, warn: Warn) -> RecordedClock:
    """Return the clock of one run. With no /clock, `preferred` topics tell it.

    A reset puts the robot back to its start, so the runs of a bag are never joined.
    """
    follow: Callable[[int], RecordedClock]
    if '/clock' in bag.topics_of(CLOCK):
        follow = partial(_from_ticks, bag, warn)
    else:
        follow = partial(_from_stamps, bag, preferred)
    clock = follow(sys.maxsize)
    seconds = [*(seconds for _, seconds in clock.earlier), clock.now - clock.start]
    chosen, *others = choose_runs(bag.source, seconds, 's', run)
    problem = f'its clock starts again, as at a world reset, so it holds {len(seconds)} runs'
    if others:
        raise several_runs(bag.source, problem, seconds, 's')
    if run is None and clock.earlier:
        text = f'{problem}; those that make under {NEGLIGIBLE:.0%} of it are left out'
        warn(Notice('several_runs', '', text))
    if chosen < len(clock.earlier):
        until = clock.earlier[chosen][0]
        clock = follow(until)
        clock.until = until
    return clock


def _from_ticks(bag: Bag, warn: Warn, until: int) -> RecordedClock:
    clock, lag = RecordedClock(), 0.0
    first = last = -1
    for _, last, message in bag.messages([('/clock', CLOCK)]):
        first = last if first < 0 else first
        if last <= until:
            clock.tick(last, message.clock.sec + message.clock.nanosec / 1e9)
            lag = max(lag, clock.lag)
    clock.settle(sys.maxsize)
    slack = max(SECOND, 2 * (last - first) // max(bag.count('/clock') - 1, 1))
    clock.heard = (first - slack, last + slack)
    if lag:
        warn(second_clock_notice(lag))
    return clock


def _from_stamps(bag: Bag, preferred: Collection[str], until: int) -> StampClock:
    keepers = [(topic, kind) for kind in TIMEKEEPERS for topic in bag.topics_of(kind)]
    keepers = [key for key in keepers if not key[0].endswith('_static')]
    keepers.sort(key=lambda key: key[0] not in preferred)
    for key in keepers:
        if clock := _of_topic(bag, key, until):
            break
    else:
        return _from_recorder(bag)
    times, walls = np.array(clock.times), np.array(clock.walls) / SECOND
    # Odometry that is read is held to its pose, which shows whether its stamps are right.
    if not (key[0] in preferred and key[1] == TIMEKEEPERS[0]) and is_too_slow(times, walls):
        raise slow_stamps(f'{bag.source} ({key[0]})', np.ptp(times), np.ptp(walls))
    # A node that lacks use_sim_time stamps with the date, while the simulator keeps its own time.
    for key in keepers if clock.start >= EARLIEST_WALL_TIME else ():
        _, _, first = next(bag.messages([key]), (0, 0, None))
        is_witness = key[1] in TIMEKEEPERS[:2] or clock.commands
        if is_witness and (stamp_of(first) or 0.0) < EARLIEST_WALL_TIME:
            other = _of_topic(bag, key, until)
            pace = other.pace * SECOND if other and other.start < EARLIEST_WALL_TIME else 1.0
            if other and SLOWEST < pace < 1.0 / SLOWEST and abs(pace - 1.0) > TOLERANCE:
                return other
    return clock


def is_too_slow(stamps: Floats, recorded: Floats) -> bool:
    """Tell whether stamps may be in a wrong unit. The median leaves out a simulation's pauses."""
    if len(stamps) <= FEWEST_TICKS:
        return False
    waited = min(np.ptp(recorded), np.median(np.diff(recorded)) * len(recorded))
    return bool(np.ptp(stamps) < SLOWEST * waited)


def slow_stamps(source: str, stamped: float, waited: float) -> InputError:
    return InputError(
        f'{source}: its stamps span {stamped:.3g} s of a recording of {waited:.0f} s; correct '
        'their unit, or if a simulation was that slow, record /clock too'
    )


def _of_topic(bag: Bag, key: Key, until: int) -> StampClock | None:
    clock = StampClock(jitter=REWIND, witnesses=WITNESSES)
    clock.commands = key if key[1] in TWISTS else None
    for wall, stamp in _stamps(bag, key):
        if wall <= until:
            clock.tick(wall, stamp)
    clock.settle(sys.maxsize)
    if len(clock.times) <= 1 and not clock.earlier:
        return None
    first, recorded = clock.walls[0], clock.walls[-1] - clock.walls[0]
    # A simulation is taken to keep its mean pace.
    if recorded and abs(clock.start - bag.start - first / 1e9) >= OTHER_CLOCK:
        clock.pace = _pace(clock)
    return clock


def _pace(clock: StampClock) -> float:
    """Return the mean seconds for a wall nanosecond, without the steps in which it was set."""
    steps, waits = np.diff(clock.times), np.diff(clock.walls)
    is_usual = steps <= max(10.0 * np.median(steps), OTHER_CLOCK)
    return float(steps[is_usual].sum() / max(waits[is_usual].sum(), 1))


def _from_recorder(bag: Bag) -> StampClock:
    """It ticks with the busiest topic, and with commands only if there is no other."""
    keys = [(topic, kind) for topic in bag.types for kind in bag.types[topic]]
    keys = [key for key in keys if bag.count(key[0]) > FEWEST_TICKS]
    busiest = sorted(keys, key=lambda key: (key[1] not in TWISTS, bag.count(key[0])))[-1:]
    ticks = [(times * 1e9).round().astype(int) for times in bag.stored_times(busiest).values()]
    clock = StampClock()
    clock.commands = next((key for key in busiest if key[1] in TWISTS), None)
    clock.walls.extend(np.unique(np.concatenate([[0, bag.duration], *ticks])).tolist())
    clock.times.extend(wall / 1e9 for wall in clock.walls)
    return clock


def _stamps(bag: Bag, key: Key) -> Iterator[tuple[int, float]]:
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
