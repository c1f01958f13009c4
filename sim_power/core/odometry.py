"""Cleaning and checking odometry, for the consumers and for the reader of bags."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple

from sim_power.core.geometry import Pose, Quaternion, Vector
from sim_power.core.messages import LARGEST, BadMessage, vector
from sim_power.core.notices import Notice, Warn
from sim_power.core.pose_check import PoseCheck, Step, Watts, travel
from sim_power.core.timing import ROUNDING

# Gazebo's OdometryPublisher reports hundreds of rad/s for ten steps whenever the robot's
# quaternion changes sign, and as many m/s when it is teleported. Its first speed is that of a
# teleport from the origin.
SPIN_GLITCH = 20.0  # rad/s
SPEED_GLITCH = 3.0  # m/s
LONGEST_GLITCH = 0.2  # s
FASTEST = 1e3  # m/s or rad/s

INTERVAL = 0.25  # s between looks
MISMATCH = 0.3  # share of a distance
TELLING = 0.01  # m by which the two readings of a twist must part before the pose can choose
LOST = 2.0  # m by which a pose has left both readings behind
SURE = 5.0  # m of such parting, beyond which a frame gets no more credit
HOP = 0.2  # m by which a pose outruns its speed
HOPS = 12  # in a row, each back to an earlier track; noise does not do that
MOST_TRACKS = 8

# REP 103 names frames whose z points down by a suffix. Each is half a turn from ROS's own.
NED_TO_ENU = Pose(orientation=(math.sqrt(0.5), math.sqrt(0.5), 0.0, 0.0))
FRD_TO_FLU = Pose(orientation=(1.0, 0.0, 0.0, 0.0))
_Z_DOWN = re.compile(r'(?<![a-z])(ned|frd)(?![a-z])', re.I)
STILL: Vector = (0.0, 0.0, 0.0)


class BodyMotion(NamedTuple):
    """In ROS's frames: a pose in a world whose z is up, and speeds in the robot's own axes."""

    place: Pose
    linear: Vector
    angular: Vector


def attitude_of(orientation: Any) -> Quaternion | None:
    """Return a unit quaternion, if there is one. Without it the twist is still worth having."""
    x, y, z, w = orientation.x, orientation.y, orientation.z, orientation.w
    norm = math.hypot(x, y, z, w)
    return (x / norm, y / norm, z / norm, w / norm) if 1e-6 < norm < math.inf else None


def no_orientation(topic: str) -> Notice:
    text = (
        'the orientation is all zeros or not finite, so the robot is taken to be level, or as it '
        'last was'
    )
    return Notice('no_orientation', topic, text, 'publish a unit quaternion')


class TwistReader:
    """Cleans the speeds of odometry, for every consumer that follows their changes."""

    def __init__(self, largest_jump: float = SPEED_GLITCH, fastest: float = FASTEST) -> None:
        self._linear, self._angular = GlitchFilter(largest_jump), GlitchFilter(SPIN_GLITCH)
        self._fastest = fastest
        self._speed = 0.0  # linear and angular together
        self.heard = -math.inf
        self.is_fresh = True  # whether the last speeds do not follow from those before

    def read(self, message: Any, time: float, timeout: float) -> tuple[Vector, Vector] | None:
        """Return the linear and angular speeds to believe, or None if no time has passed."""
        twist = message.twist.twist
        linear, angular = vector(twist.linear, 'a speed'), vector(twist.angular, 'a speed')
        if time - self.heard < ROUNDING:
            return None
        if time - self.heard > timeout + ROUNDING:
            at = message.pose.pose.position
            may_be_leap = 0.0 < math.hypot(at.x, at.y, at.z) < math.hypot(*linear) * LONGEST_GLITCH
            self._linear.restart(from_rest=may_be_leap)
            self._angular.restart(from_rest=True)
        is_first = not (self._linear.has_believed and self._angular.has_believed)
        linear, angular = self._linear.believed(linear, time), self._angular.believed(angular, time)
        speed = math.hypot(*linear, *angular)
        if speed > self._fastest:
            raise BadMessage('a speed is beyond any robot; publish it in m/s and rad/s')
        # How the robot came to its speed is not known after a silence. A dead stop is a crash or
        # the end of a false speed, and returns no energy.
        self.is_fresh = is_first or self._speed - speed > SPEED_GLITCH
        self.heard, self._speed = time, speed
        return linear, angular


class GlitchFilter:
    """Believes a jump of more than `largest` only once it has lasted."""

    def __init__(self, largest: float) -> None:
        self._largest = largest
        self._believed: Vector | None = None
        self._since = math.inf
        self.has_believed = False

    def restart(self, from_rest: bool) -> None:
        self._believed = (0.0, 0.0, 0.0) if from_rest else None
        self._since, self.has_believed = math.inf, False

    def believed(self, value: Vector, time: float) -> Vector:
        if self._believed and math.dist(value, self._believed) > self._largest:
            self._since = min(self._since, time)
            if time - self._since < LONGEST_GLITCH:
                return self._believed
        self._believed, self._since, self.has_believed = value, math.inf, True
        return value


class OdometryReader:
    """Reads odometry by its frames' names, and by what its pose shows of its twist."""

    def __init__(
        self, topic: str, frame: str, warn: Warn, may_be_planar: bool = False, watts: Watts = travel
    ) -> None:
        self.check = PoseCheck(topic, warn, watts)
        self.twist = TwistCheck(topic, frame, warn, self.check, may_be_planar)
        self._hops = HopCheck(topic, warn)
        self.is_checked = True
        self.place = Pose()  # as it was published
        self.has_attitude = self.is_z_down = self._is_frd = False
        self._names = ('', '')

    def look(self, message: Any, time: float) -> None:
        """Take in a message's frames and pose."""
        parent = getattr(getattr(message, 'header', None), 'frame_id', '')
        if (names := (parent, getattr(message, 'child_frame_id', ''))) != self._names:
            self._names = names
            self.is_z_down, self._is_frd = (bool(_Z_DOWN.search(name)) for name in names)
        pose = message.pose.pose
        at, attitude = pose.position, attitude_of(pose.orientation)
        self.place = place = Pose((at.x, at.y, at.z), attitude or self.place.orientation)
        self.has_attitude = attitude is not None
        if self.is_checked:
            speed = message.twist.twist.linear
            linear = (speed.x, speed.y, speed.z)
            self._hops.look(time, place, linear, names[1])
            self.twist.note(linear, time)
            if time >= self.twist.due:
                self.twist.look(place, linear, time, -1.0 if self.is_z_down else 1.0)

    def motion(self, place: Pose, linear: Vector, angular: Vector, frame: str = '') -> BodyMotion:
        """Convert what was published, with its linear speed in `frame` or in the one found."""
        if (frame or self.twist.frame) == 'parent':
            x, y, z, w = place.orientation
            linear = Pose(orientation=(-x, -y, -z, w)).rotate(linear)
        if self._is_frd:
            place = place.compose(FRD_TO_FLU)
            linear, angular = FRD_TO_FLU.rotate(linear), FRD_TO_FLU.rotate(angular)
        return BodyMotion(NED_TO_ENU.compose(place) if self.is_z_down else place, linear, angular)

    def in_world(self, v: Vector) -> Vector:
        """Convert a vector in the odometry's parent frame."""
        return (v[1], v[0], -v[2]) if self.is_z_down else v


class TwistCheck:
    """Finds which frame the twist is in, and hands each step of both to `check`.

    With `may_be_planar`, heights are no evidence unless both have them: wheel odometry has none.
    """

    def __init__(
        self, topic: str, frame: str, warn: Warn, check: PoseCheck, may_be_planar: bool
    ) -> None:
        self._check = check
        self._topic, self._warn, self._may_be_planar = topic, warn, may_be_planar
        self.frame = frame
        self.due = -math.inf  # the time of the next look
        self.confirmed = -math.inf  # until when `frame` is known to give the right motion
        self._last: tuple[float, Pose, Vector, Vector] | None = None
        self._heard, self._linear, self._sum = math.inf, STILL, STILL  # twice the m since a look
        # Since the last verdict: how far the pose went, and the twist as read in each frame.
        self._moved = self._as_child = self._as_parent = STILL
        self._lead, self._dissents = 0.0, 0  # of `frame` in m, and verdicts in a row against it

    @property
    def other_frame(self) -> str:
        return 'parent' if self.frame == 'child' else 'child'

    @property
    def is_sure(self) -> bool:
        return self._lead >= SURE

    def note(self, linear: Vector, time: float) -> None:
        """Sum every message's speed, as the looks alone could beat with an encoder's ticks."""
        if (seconds := time - self._heard) > 0.0:
            (x, y, z), (a, b, c), (i, j, k) = self._sum, self._linear, linear
            self._sum = (x + (a + i) * seconds, y + (b + j) * seconds, z + (c + k) * seconds)
        self._heard, self._linear = time, linear

    def look(self, place: Pose, linear: Vector, time: float, up: float) -> None:
        now = (time, place, place.rotate(linear), linear)
        last, self._last, self.due = self._last, now, time + INTERVAL - ROUNDING
        summed, self._sum = self._sum, STILL
        if not last or time <= last[0]:
            return
        seconds, step = time - last[0], _plus(place.position, last[1].position, -1.0)
        self._moved = _plus(self._moved, step)
        self._as_child = _plus(self._as_child, _plus(last[2], now[2]), seconds / 2.0)
        self._as_parent = _plus(self._as_parent, _plus(last[3], linear), seconds / 2.0)
        if self._judge_frame(time):
            self._moved = self._as_child = self._as_parent = STILL
        a = b = _plus(STILL, summed, 0.25)  # half the way, at the attitude of each end
        is_glitch = math.dist(_plus(STILL, a, 2.0 / seconds), linear) > SPEED_GLITCH
        if self.frame == 'child':
            a, b = last[1].rotate(a), place.rotate(b)
        if math.hypot(*step, *a, *b) < LARGEST and not is_glitch:
            chord, start, end = complex(*step[:2]), complex(*a[:2]), complex(*b[:2])
            by_twist = (start + end, abs(start) + abs(end), up * (a[2] + b[2]))
            changes = (math.dist(last[3], linear), abs(last[2][2] - now[2][2]))
            self._check.add(Step(seconds, chord, abs(chord), up * step[2], *by_twist, *changes))

    def _judge_frame(self, time: float) -> bool:
        """Tell whether the span since the last verdict is done with."""
        own, other, moved, least = self._as_child, self._as_parent, self._moved, TELLING
        if self.frame == 'parent':
            own, other = other, own
        if self._may_be_planar and not (moved[2] and self._as_parent[2]):
            own, other = (own[0], own[1], 0.0), (other[0], other[1], 0.0)
            least = max(least, MISMATCH * math.hypot(*moved))
        parting, miss = math.dist(own, other), math.dist(own, moved)
        if parting < 1e-9 or (parting > least and miss < MISMATCH * parting):
            self._lead, self._dissents = min(self._lead + parting, SURE), 0
            self.confirmed = time
            return True
        other_miss = math.dist(other, moved)
        if not (parting > least and other_miss < MISMATCH * parting):
            return not min(miss, other_miss) < max(parting, LOST)
        self._lead, self._dissents = self._lead - parting, self._dissents + 1
        if self._lead < 0.0 and self._dissents > 2:
            self.frame = self.other_frame
            self._lead, self._dissents = -self._lead, 0
            self._check.restart()
            text = f'the pose shows that the twist is in the {self.frame} frame, so it is read so'
            self._warn(Notice('twist_in_other_frame', self._topic, text))
        return True


class TrackPoint(NamedTuple):
    time: float
    place: Pose
    linear: Vector
    name: str

    def miss(self, later: TrackPoint) -> float:
        """Return by how many metres it fails to lead to another, with its twist in either frame."""
        at, seconds = self.place.position, later.time - self.time
        ends = (_plus(at, v, seconds) for v in (self.linear, self.place.rotate(self.linear)))
        return min(math.dist(end, later.place.position) for end in ends)


class HopCheck:
    """Finds a topic that hops to and fro between robots whose motions differ."""

    def __init__(self, topic: str, warn: Warn) -> None:
        self._topic, self._warn = topic, warn
        self._last: tuple[float, Pose, Vector, str] | None = None
        self._left: list[TrackPoint] = []  # the end of each track that it hopped from
        self._hops, self._shortest, self._worst = 0, math.inf, 0.0  # in a row: hop and miss, in m

    def look(self, time: float, place: Pose, linear: Vector, name: str) -> None:
        last, self._last = self._last, (time, place, linear, name)
        if last:
            far, speed = math.dist(place[0], last[1][0]), math.hypot(*last[2])
            if name != last[3] or far > HOP + 2.0 * speed * (time - last[0]):
                self._hop(TrackPoint(*last), TrackPoint(*self._last), far, speed)
            elif 0 < self._hops < HOPS and name == self._left[-1].name:
                self._worst = max(self._worst, TrackPoint(*last).miss(TrackPoint(*self._last)))

    def _hop(self, last: TrackPoint, now: TrackPoint, far: float, speed: float) -> None:
        back = [
            each
            for each in self._left
            if each.name == now.name and (now.name != last.name or each.miss(now) < far / 5.0)
        ]
        self._left = [*(each for each in self._left if each not in back), last][-MOST_TRACKS:]
        if back and now.name == last.name:  # tracks lie further apart than any of them is wide
            self._shortest = min(self._shortest, far)
            self._worst = max(self._worst, min(each.miss(now) for each in back))
        if not back or self._worst > self._shortest / 5.0:
            self._hops, self._shortest, self._worst = 0, math.inf, 0.0
        elif (
            math.dist(now.linear, last.linear) > max(0.02 * speed, 0.01)
            or abs(now.place.position[2] - last.place.position[2]) > HOP
        ):
            self._hops += 1
            if self._hops == HOPS:
                text = 'it hops to and fro between the motions of several robots or publishers'
                fix = "give each a topic of its own, and set odometry_topic to this robot's"
                self._warn(Notice('mixed_odometry', self._topic, text, fix))


def _plus(a: Vector, b: Vector, times: float = 1.0) -> Vector:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times
