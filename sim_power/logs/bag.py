"""Reading a ROS 2 bag through rosbags, and placing its messages in the robot's time."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.errors import InputError
from sim_power.messages import stamp_of

MAX_MESSAGES = 20_000_000  # of the topics that are read at once
MAX_METADATA_BYTES = 2**22
SUFFIXES = ('.mcap', '.db3', '.bag')
CLOCK = 'rosgraph_msgs/msg/Clock'
TF = 'tf2_msgs/msg/TFMessage'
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
REWIND = 3.0  # seconds that a stream's stamps must fall to count as a reset
OTHER_CLOCK = 60.0  # seconds between stamp and arrival that only another clock explains


def is_bag(path: str | Path) -> bool:
    path = Path(path)
    return path.suffix.lower() in SUFFIXES or path.name == 'metadata.yaml' or path.is_dir()


class Bag:
    def __init__(self, source: str, reader: Any, store: Any) -> None:
        self.source, self._reader, self._store = source, reader, store
        self.connections = [c for c in reader.connections if c.msgcount]
        self.types: dict[str, set[str]] = {}
        for connection in self.connections:
            self.types.setdefault(connection.topic, set()).add(connection.msgtype)
        if not self.connections:
            raise InputError(f'{source}: holds no messages; record it again')
        self.start = reader.start_time / 1e9
        self.duration = (reader.end_time - 1 - reader.start_time) / 1e9

    def topics_of(self, type_name: str) -> list[str]:
        return sorted(topic for topic, types in self.types.items() if type_name in types)

    def count(self, topic: str) -> int:
        return sum(c.msgcount for c in self.connections if c.topic == topic)

    def messages(self, wanted: Collection[tuple[str, str]]) -> Iterator[tuple[Any, float, Any]]:
        """Yield topic and type, seconds into the recording, and message, as they were recorded."""
        chosen = [c for c in self.connections if (c.topic, c.msgtype) in wanted]
        if sum(c.msgcount for c in chosen) > MAX_MESSAGES:
            raise InputError(
                f'{self.source}: has more than the limit of {MAX_MESSAGES:,} messages to read; '
                'split it with ros2 bag convert'
            )
        if not chosen:
            return
        start, decode = self._reader.start_time, self._store.deserialize_cdr
        with _blaming(self.source):
            for connection in chosen:
                self._learn(connection)
            for connection, nanoseconds, data in self._reader.messages(chosen):
                key = (connection.topic, connection.msgtype)
                yield key, (nanoseconds - start) / 1e9, decode(data, connection.msgtype)

    def _learn(self, connection: Any) -> None:
        """Take a type that is not a standard one from the bag's own definition."""
        from rosbags.typesys import get_types_from_msg

        if connection.msgtype not in self._store.fielddefs:
            found = get_types_from_msg(connection.msgdef.data, connection.msgtype)
            known = self._store.fielddefs
            self._store.register({name: d for name, d in found.items() if name not in known})


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    # A damaged bag surfaces as the errors of rosbags, SQLite, YAML, struct or a decompressor.
    try:
        yield
    except Exception as error:
        raise InputError(
            f'{source}: not a readable bag ({str(error)[:200] or type(error).__name__}); '
            'if its recording was cut short, mend it with ros2 bag reindex or mcap recover'
        ) from None


@contextmanager
def open_bag(path: str | Path) -> Iterator[Bag]:
    place = Path(path).parent if Path(path).name == 'metadata.yaml' else Path(path)
    metadata = place / 'metadata.yaml'
    if not place.exists():
        raise InputError(f'{path}: cannot be read (No such file or directory); check the path')
    if place.is_dir() and not metadata.is_file():
        raise InputError(
            f'{path}: a folder with no metadata.yaml; name a CSV file, a bag, or its .mcap or .db3'
        )
    if place.is_dir() and metadata.stat().st_size > MAX_METADATA_BYTES:
        raise InputError(f'{metadata}: larger than the limit of 4 MiB; name the .mcap or .db3')
    if place.is_file() and place.suffix.lower() == '.bag':
        raise InputError(f'{path}: a ROS 1 bag; turn it into a ROS 2 bag with rosbags-convert')
    try:
        from rosbags.rosbag2 import Reader
        from rosbags.typesys import Stores, get_typestore
    except ImportError:
        raise InputError(f'{path}: reading a bag needs rosbags; run pip install rosbags') from None
    with _blaming(str(path)):
        reader = Reader(place)
        reader.open()
    try:
        yield Bag(str(path), reader, get_typestore(Stores.ROS2_JAZZY))
    finally:
        reader.close()


def stamp_in(message: Any) -> float | None:
    if hasattr(message, 'clock'):
        return float(message.clock.sec + message.clock.nanosec / 1e9)
    if hasattr(message, 'transforms'):
        return stamp_of(message.transforms[0]) if message.transforms else None
    return stamp_of(message)


class Timeline:
    """The robot's time at each moment of a recording, since it last jumped back.

    It comes from /clock, else from the stamps of one topic, else from the recorder.
    """

    def __init__(self, bag: Bag, preferred: Collection[str], warn: Callable[[str], None]) -> None:
        self.since = 0.0  # seconds into the recording
        self._warn = warn
        self._recorded, self._times = array('d'), array('d')
        self._longest_step = 0.0
        self._holds = CLOCK in bag.types.get('/clock', ())
        keepers = [(topic, kind) for kind in TIMEKEEPERS for topic in bag.topics_of(kind)]
        keepers = [key for key in keepers if not key[0].endswith('_static')]
        keepers.sort(key=lambda key: key[0] not in preferred)
        for key in [('/clock', CLOCK)] if self._holds else keepers:
            self._follow(bag, key)
            if self._holds or len(self._times) > 1:
                break
        else:
            self.since = 0.0
            self._recorded = self._times = array('d', [0.0, bag.duration])
        if self.since:
            warn('its clock jumps back, which resets the robot; only what follows the last is run')
        if not self._holds and (leap := self._largest_leap()) > OTHER_CLOCK:
            warn(
                f'its stamps leap {leap:.0f} s ahead, which is costed as time that passed; '
                'if a clock was set there, cut the bag at that moment'
            )
        recorded = self._recorded[-1] - self._recorded[0]
        # Before the first stamp and after the last, a simulation is taken to keep its mean pace.
        is_real_time = abs(self._times[0] - bag.start - self._recorded[0]) < OTHER_CLOCK
        passed = self._times[-1] - self._times[0]
        self._rate = passed / recorded if recorded and not is_real_time else 1.0
        self.start, self.end = self.at(self.since), self.at(bag.duration)

    def _follow(self, bag: Bag, key: tuple[str, str]) -> None:
        recorded, times, latest = array('d'), array('d'), -math.inf
        for _, moment, message in bag.messages([key]):
            time = stamp_in(message)
            if time is None:
                continue
            if time < latest - (0.0 if self._holds else REWIND):
                recorded, times, self.since = array('d'), array('d'), moment
            elif time <= latest:
                continue
            if times:
                self._longest_step = max(self._longest_step, time - latest)
            recorded.append(moment)
            times.append(latest := time)
        self._recorded, self._times = recorded, times

    def _largest_leap(self) -> float:
        """Return the most seconds by which a step of the stamps outruns ten times their pace."""
        steps, waits = np.diff(self._times), np.diff(self._recorded)
        pace = np.median(steps) / max(np.median(waits), 1e-9)
        return float((steps - waits * pace)[steps > 10.0 * waits * pace].max(initial=0.0))

    def at(self, moment: float) -> float:
        recorded, times = self._recorded, self._times
        after = bisect_right(recorded, moment)
        i = max(after - 1, 0)
        if self._holds:
            return times[i]
        rate = self._rate
        if 0 < after < len(times):
            rate = (times[after] - times[i]) / (recorded[after] - recorded[i])
        return times[i] + rate * (moment - recorded[i])

    def place(self, topic: str, message: Any, arrival: float) -> float:
        """Return a message's time: its stamp, or the robot's time when it arrived."""
        stamp = stamp_in(message)
        if stamp is None:
            return arrival
        if abs(stamp - arrival) > OTHER_CLOCK + self._longest_step:
            self._warn(f'the stamps on {topic} are from another clock, so arrival times are used')
            return arrival
        return stamp
