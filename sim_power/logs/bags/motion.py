"""A measured log's motion columns, from the odometry that was recorded beside its battery."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.messages import stamp_of
from sim_power.core.notices import Notice, Notices, Warn, ignore
from sim_power.core.odometry import (
    FASTEST,
    LONGEST_GLITCH,
    SPEED_GLITCH,
    SPIN_GLITCH,
    STILL,
    OdometryReader,
    no_orientation,
)
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.storage import Key
from sim_power.logs.profile import Floats, Switches

ODOMETRY = 'nav_msgs/msg/Odometry'
BOOL = 'std_msgs/msg/Bool'
MAVROS_ODOMETRY = 'local_position/odom'  # of its several, the one with its twist in base_link
COLUMNS = ('velocity_x_mps', 'velocity_y_mps', 'velocity_z_mps', 'angular_z_radps', 'slope_rad')
NEAR = 0.5  # s from a row to the nearest odometry
SAME_CLOCK = 1.0  # s by which two topics' stamps may differ for what was recorded together


@dataclass(frozen=True)
class MotionTopics:
    """The topics to prefer, where a bag has them."""

    odometry: Sequence[str] = ()
    armed: Sequence[str] = ()
    in_parent_frame: Sequence[str] = ()  # odometry whose linear velocity is in header.frame_id


def read_motion(
    bag: Bag, battery: Key, named: MotionTopics, stamps: Floats | None, recorded: Floats, warn: Warn
) -> dict[str, Floats]:
    """Return the columns at a battery's rows, which have these stamps and times of recording."""
    topics = bag.topics_of(ODOMETRY)
    if not topics:
        return {}
    topic = next((name for name in named.odometry if name in topics), None)
    if not (topic := topic or _choose(topics, battery[0], bag.topics_of(battery[1]))):
        raise InputError(
            f'{bag.source}: none of {", ".join(topics[:5])} clearly goes with {battery[0]}; make '
            "one of them the consumer's odometry_topic"
        )
    if named.odometry and topic not in named.odometry:
        text = f'the motion is that on {topic}, as it has no {named.odometry[0]}'
        fix = "for another, set the consumer's odometry_topic"
        warn(Notice('other_odometry_used', bag.source, text, fix))
    table = samples(bag, topic, topic in named.in_parent_frame, warn)
    if not len(table):
        raise InputError(f'{bag.source}: {topic} has no usable speed; fill in its twist')
    rows, times = recorded, table[:, 1]
    if stamps is not None and _share_a_clock(stamps, recorded, table[:, 0], table[:, 1]):
        rows, times = stamps, table[:, 0]
    order = times.argsort(kind='stable')
    order = order[~_glitches(times[order], table[order, 2:5], SPEED_GLITCH)]
    order = order[~_glitches(times[order], table[order, 5:6], SPIN_GLITCH)]
    times = times[order]
    is_near = times.searchsorted(rows - NEAR) < times.searchsorted(rows + NEAR, 'right')
    columns = {
        name: np.where(is_near, np.interp(rows, times, table[order, column]), math.nan)
        for column, name in enumerate(COLUMNS, 2)
    }
    return columns | _armed(bag, named.armed, recorded)


def _armed(bag: Bag, topics: Sequence[str], recorded: Floats) -> dict[str, Floats]:
    keys = [(topic, BOOL) for topic in topics[:1] if topic in bag.topics_of(BOOL)]
    said = [(at / 1e9, message.data) for _, at, message in bag.messages(keys)] if keys else []
    if not said:
        return {}
    times, armed = np.array([(-math.inf, False), *said]).T
    return {'flying': armed[times.searchsorted(recorded, 'right') - 1]}


def _choose(topics: list[str], battery: str, batteries: list[str]) -> str | None:
    """Return the odometry in the battery's namespace, or else in the nearest one around that."""
    paths, spaces = list(map(PurePosixPath, topics)), PurePosixPath(battery).parents
    own = [path for path in paths if spaces[0] in (path.parent, _mavros_root(path))]
    nested = ([path for path in paths if space in path.parents] for space in spaces)
    found = own or next(filter(None, nested), [])
    other_robots = {PurePosixPath(topic).parent for topic in batteries} - set(spaces)
    return str(found[0]) if len(found) == 1 and other_robots.isdisjoint(found[0].parents) else None


def _mavros_root(path: PurePosixPath) -> PurePosixPath | None:
    return path.parents[1] if path.match(MAVROS_ODOMETRY) else None


def samples(bag: Bag, topic: str, is_in_parent: bool, warn: Warn, stride: int = 1) -> Floats:
    """Return a row for each message: its stamp, when it was recorded, and the columns."""
    values, found = array('d'), Notices()
    reader = OdometryReader(topic, 'parent' if is_in_parent else 'child', found.add, True)
    for _, nanoseconds, message in bag.messages([(topic, ODOMETRY)], stride):
        twist = message.twist.twist
        linear, turn = (twist.linear.x, twist.linear.y, twist.linear.z), twist.angular.z
        if not math.hypot(*linear, turn) <= FASTEST:
            continue
        stamp, recorded = stamp_of(message), nanoseconds / 1e9
        reader.look(message, stamp or recorded)
        if not reader.has_attitude:
            found.add(no_orientation(topic))
        place, own, angular = reader.motion(reader.place, linear, (0.0, 0.0, turn), 'child')
        nose, yaw = place.rotate((1.0, 0.0, 0.0)), place.yaw
        cos, sin = math.cos(yaw), math.sin(yaw)
        values.extend((stamp or 0.0, recorded))
        # In both frames, as the pose may tell only later which is right.
        for east, north, up in (place.rotate(own), reader.in_world(linear)):
            values.extend((cos * east + sin * north, cos * north - sin * east, up))
        values.append(angular[2] * math.copysign(1.0, place.rotate((0.0, 0.0, 1.0))[2]))
        values.append(math.atan2(nose[2], math.hypot(nose[0], nose[1])))
    reader.check.report_faults(has_ended=True)
    for notice in found:
        warn(notice.within(bag.source))
    wrong = slice(2, 5) if reader.twist.frame == 'parent' else slice(5, 8)
    return np.delete(np.frombuffer(values).reshape(-1, 5 + len(COLUMNS)), wrong, axis=1)


def pose_samples(bag: Bag, topic: str, stride: int) -> Floats:
    """Return rows like those of `samples`, without the slope, from how the pose changes."""
    values, reader = array('d'), OdometryReader(topic, 'child', ignore)
    reader.is_checked = False
    for _, nanoseconds, message in bag.messages([(topic, ODOMETRY)], stride):
        reader.look(message, 0.0)
        place, recorded = reader.motion(reader.place, STILL, STILL).place, nanoseconds / 1e9
        values.extend((stamp_of(message) or recorded, recorded, *place.position, place.yaw))
    poses = np.frombuffer(values).reshape(-1, 6)
    poses = poses[np.isfinite(poses).all(axis=1)]
    poses[:, 5] = np.unwrap(poses[:, 5])
    steps = np.diff(poses, axis=0)
    table, steps = poses[1:][steps[:, 0] > 0.0], steps[steps[:, 0] > 0.0]
    level = (steps[:, 2] + 1j * steps[:, 3]) * np.exp(-1j * (table[:, 5] - steps[:, 5] / 2.0))
    table[:, 2:] = np.c_[level.real, level.imag, steps[:, 4:]] / steps[:, :1]
    kept: Floats = table[~_glitches(table[:, 1], table[:, 2:], SPEED_GLITCH)]
    return kept


def _share_a_clock(
    stamps: Floats, recorded: Floats, theirs: Floats, their_recorded: Floats
) -> bool:
    """Tell whether the odometry's stamps run with the battery's, where both were recorded."""
    is_shared = (their_recorded[0] <= recorded) & (recorded <= their_recorded[-1])
    if not theirs[1:].all() or theirs[0] == theirs[-1]:  # unset or frozen; a simulation starts at 0
        return False
    offsets = (np.interp(recorded, their_recorded, theirs) - stamps)[is_shared]
    return bool(offsets.size and np.quantile(np.abs(offsets), 0.9) < SAME_CLOCK)


def _glitches(times: Floats, values: Floats, largest: float) -> Switches:
    """Mark what is far from the values shortly before and after it, while those agree."""
    before = values[np.maximum(times.searchsorted(times - LONGEST_GLITCH) - 1, 0)]
    after = values[np.minimum(times.searchsorted(times + LONGEST_GLITCH), len(times) - 1)]
    jump = np.minimum(*(np.linalg.norm(values - side, axis=1) for side in (before, after)))
    found: Switches = (jump > largest) & (np.linalg.norm(after - before, axis=1) <= largest)
    return found
