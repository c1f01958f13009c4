"""Travel that a robot's own odometry shows, and that no consumer's input accounts for."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

import numpy as np

from sim_power.core.caller import option, override
from sim_power.core.errors import InputError
from sim_power.core.messages import TWISTS
from sim_power.core.notices import Notices, ignore
from sim_power.devices.consumers.base import BaseConsumer
from sim_power.devices.consumers.cmd_vel import CmdVelConsumer, CmdVelSettings
from sim_power.devices.device import DeviceSettings
from sim_power.devices.part import DevicePart
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.clock import RecordedClock
from sim_power.logs.bags.motion import ODOMETRY, pose_samples, samples
from sim_power.logs.checks import TOLERANCE
from sim_power.logs.profile import Floats, Switches
from sim_power.planning.replay.leaps import Leaps

WINDOW = 10  # rows that are judged together, which evens out noise
SAMPLES = 4  # of the odometry in a window, at least
LAG = 2  # windows by which a robot may follow its commands
COASTING = 0.97  # of the last window's speed, under which a robot is still slowing down
MOVING, TURNING = 0.04, 0.1  # m/s and rad/s
ACCOUNTED = 0.5  # of what the odometry's speeds would cost
# Namespaces that name a part of a robot, and not another robot.
PARTS = re.compile(
    r'/(odometry|\w*(controller|drive|base|mux|wheel)s?|platform|commands|ground_truth|mavros'
    r'|local_position|setpoint_velocity)(?=/)'
)


class TravelCheck:
    """It follows the consumers through a replay, if any of them goes by commanded speeds."""

    def __init__(self, bag: Bag, devices: Mapping[str, DevicePart]) -> None:
        self._bag = bag
        self._loads = {
            name: part
            for name, part in devices.items()
            if isinstance(part.metered.consumer, BaseConsumer) and part.metered.inputs
        }
        self._odometry = {
            name: topic
            for name, part in self._loads.items()
            if isinstance(settings := part.settings, CmdVelSettings)
            and (topic := _own_odometry(bag, part.host.resolve(settings.cmd_vel_topic)))
        }
        self._settings: dict[str, list[DeviceSettings]] = {name: [] for name in self._odometry}
        self._idle: list[float] = []

    def note(self) -> None:
        """Keep what holds at the start of a window."""
        if self._odometry:
            self._idle.append(sum(part.metered.watts(math.inf) for part in self._loads.values()))
            for name, kept in self._settings.items():
                kept.append(self._loads[name].settings)

    def settle(
        self,
        clock: RecordedClock,
        leaps: Leaps,
        rows: Floats,
        joules: Mapping[str, Floats],
        gaps: str | None,
    ) -> None:
        """Refuse such travel, unless `gaps` tells whether to add its cost to `joules`."""
        edges = np.r_[rows[:-1:WINDOW], rows[-1]]
        seconds, total = np.diff(edges), sum(abs(each[-1]) for each in joules.values())
        for name, topic in self._odometry.items() if gaps != 'off' else ():
            used = np.interp(edges, rows, sum(joules[each] for each in self._loads))
            drawn = np.abs(np.diff(used) / seconds - self._idle[: len(seconds)])
            speeds = _mean_speeds(self._bag, topic, clock, leaps, edges)
            due = np.array(list(map(_cost, self._settings[name], speeds.tolist())))
            is_short = drawn < ACCOUNTED * due
            is_driven = is_short & ~_follows(due, drawn)
            missed = (due - drawn) * seconds
            if is_driven.sum() <= LAG or missed[is_driven].sum() <= TOLERANCE * total:
                continue
            if not gaps:
                raise self._refusal(name, topic, float(seconds[is_driven].sum()))
            stretch = np.cumsum(~is_short)
            missed *= is_short & np.isin(stretch, stretch[is_driven])
            joules[name][:] += np.interp(rows, edges, np.r_[0.0, np.cumsum(missed)])

    def _refusal(self, name: str, odometry: str, seconds: float) -> InputError:
        part = self._loads[name]
        topic = part.host.resolve(part.metered.inputs[0].topic)
        twists = (other for kind in TWISTS for other in self._bag.topics_of(kind))
        others = [each for each in twists if each != topic and _owner(each) == _owner(topic)]
        fixes = [
            f'give {option("gaps", "hold")} to cost the speeds of its odometry there',
            f'{option("gaps", "off")} if it was carried or drifted',
        ]
        if getattr(part.settings, 'command_duration', 0.0) > 0.0:
            fixes.append(f'if a command lasts, {override(f"{name}.command_duration", 0.0)}')
        if others:
            how = override(f'{name}.cmd_vel_topic', others[0])
            fixes.append(f'if one of {", ".join(others[:8])} has all its commands, {how}')
        return InputError(
            f'{self._bag.source}: {odometry} shows {seconds:.0f} s of travel that {topic} does not '
            f'command, so what {name} drew then is unknown; {", or ".join(fixes)}'
        )


def _owner(topic: str) -> str:
    return PARTS.sub('', topic).rpartition('/')[0]


def _own_odometry(bag: Bag, commands: str) -> str | None:
    topics = (topic for topic in bag.topics_of(ODOMETRY) if bag.count(topic) and '/odom' in topic)
    return min((each for each in topics if _owner(each) == _owner(commands)), key=len, default=None)


def _mean_speeds(bag: Bag, topic: str, clock: RecordedClock, leaps: Leaps, edges: Floats) -> Floats:
    """Return the speeds forward, left, up and of turning in each window; 0 where it has none."""
    stride, found = max(bag.count(topic) // (SAMPLES * len(edges)), 1), Notices()
    table = samples(bag, topic, False, found.add, stride)
    is_belied = any(notice.code == 'pose_contradicts_twist' for notice in found)
    if is_belied or not table[:, 2:6].any():
        table = pose_samples(bag, topic, stride)
        table[:, 2:5] *= is_belied  # or else it only turns, and the rest is noise
    table = table[(clock.reset <= table[:, 1] * 1e9) & (table[:, 1] * 1e9 <= clock.until)]
    times = [leaps.closed(clock.at(round(wall * 1e9))) for wall in table[:, 1].tolist()]
    counts = np.histogram(times, edges)[0]
    sums = [np.histogram(times, edges, weights=speeds)[0] for speeds in table[:, 2:6].T]
    windows = np.arange(len(counts))
    last = np.maximum.accumulate(windows * (counts > 0))  # slow odometry holds for a while
    means: Floats = (sums / np.maximum(counts, 1))[:, last] * (windows - last <= LAG)
    return means.T


def _cost(settings: DeviceSettings, speeds: list[float]) -> float:
    """Return the watts over its idle power that a consumer would draw for these commands."""
    assert isinstance(settings, CmdVelSettings)
    x, y, z, turn = speeds
    if not settings.enabled or (math.hypot(x, y, z) < MOVING and abs(turn) < TURNING):
        return 0.0
    consumer = CmdVelConsumer(settings, ignore)
    consumer.speeds = (x, y, z, 0.0, 0.0, turn)
    return max(consumer.demand() - consumer.idle(), 0.0)


def _follows(due: Floats, drawn: Floats) -> Switches:
    """Mark the windows in which a robot may be late to obey, or coasting after a command."""
    marks, last = np.zeros(len(due), dtype=bool), -1  # commands may precede the recording
    for at in range(len(due)):
        if drawn[at] >= ACCOUNTED * due[at] and drawn[at] > 1e-3:
            last = at
        marks[at] = at - last <= LAG or (marks[at - 1] and 0.0 < due[at] < COASTING * due[at - 1])
    return marks
