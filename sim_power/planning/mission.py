"""From what a user names as a mission to the load that is run."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sim_power.battery.settings import battery_spec
from sim_power.config.robot import Robot
from sim_power.core.caller import option, override
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice, Notices, ignore
from sim_power.core.progress import Progress
from sim_power.devices.metered import MeteredDevice
from sim_power.devices.true_motion import ODOMETRY, motion_type
from sim_power.logs.bags.bag import is_bag, open_bag
from sim_power.logs.bags.battery_states import BATTERY_STATE, read_battery_states
from sim_power.logs.bags.motion import MotionTopics
from sim_power.logs.formats import read_log_or_route
from sim_power.logs.options import LogOptions
from sim_power.logs.profile import Profile
from sim_power.logs.route import Route
from sim_power.planning.motion.driving import TimedRoute, travel
from sim_power.planning.motion_loads import players_of, with_loads
from sim_power.planning.replay.replay import replay
from sim_power.planning.wiring import Wiring, measured_load, take_sources

DRIVES = ('auto', 'power', 'current', 'motion')


@dataclass(frozen=True)
class Request:
    """How a mission is to be read."""

    rows: str
    drive: str
    options: LogOptions
    topic: str | None
    progress: Progress | None
    judges_reserve: bool
    needs_voltage: bool = False

    def __post_init__(self) -> None:
        if self.drive not in DRIVES:
            raise InputError(f'drive is {quoted(self.drive)}; write one of {", ".join(DRIVES)}')


@dataclass
class Mission:
    profile: Profile
    notices: Notices
    wiring: Wiring
    is_predicted: bool = False  # the load is the consumers', and not the profile's own
    log: Profile | None = None  # as it was measured
    route: TimedRoute | None = None

    def at_high_end(self, uncertainty: float) -> Profile | None:
        """Return the profile with its loads raised by the uncertainty, if that concerns them."""
        if not self.is_predicted or math.isnan(uncertainty):
            return None
        loads = {name: w + uncertainty * abs(w) for name, w in self.profile.loads_w.items()}
        return dataclasses.replace(self.profile, loads_w=loads)


def read_mission(robot: Robot, source: str | Path | Profile, request: Request) -> Mission:
    r = request
    if isinstance(source, Profile):
        profile = source if r.rows == 'start' else dataclasses.replace(source, rows=r.rows)
        mission = _of_profile(robot, profile, r)
    elif is_bag(source) and _is_replayed(robot, source, r):
        mission = _replayed(robot, source, r)
    else:
        motion = motion_topics(robot) if r.drive == 'motion' else None
        found = read_log_or_route(source, r.rows, r.topic, r.progress, r.options, motion)
        if isinstance(found, Route):
            mission = _of_route(robot, found, r)
        else:
            mission = _of_profile(robot, found, r)
    if (scale := battery_spec(robot.settings).time_scale) != 1.0:
        fix = f'for real run times, give {override("time_scale", 1)}'
        mission.notices.add(Notice('time_scaled', '', f'time_scale is {scale:g}', fix))
    notices = Notices()
    notices.add(*robot.notices, *mission.profile.notices, *mission.notices)
    return dataclasses.replace(mission, notices=notices)


def motion_topics(robot: Robot) -> MotionTopics:
    """Return the topics that the robot's consumers follow its motion on."""
    odometry, armed, in_parent = [], [], []
    for node in robot.consumers.values():
        assert node.kind.consumer
        can = node.settings.abilities()
        inputs = MeteredDevice(node.kind.consumer, node.settings, 0.0, ignore).inputs
        own = [node.resolve(source.topic) for source in inputs if motion_type(source) == ODOMETRY]
        in_parent += own if can.twist_frame == 'parent' else []
        if node.settings.enabled:
            odometry += own
            armed += [node.resolve(can.armed_topic)] if can.armed_topic else []
    return MotionTopics(odometry, armed, in_parent)


def _is_replayed(robot: Robot, path: str | Path, request: Request) -> bool:
    """Consumers get a bag's own messages if it has theirs, and else the motion that it shows."""
    if request.drive != 'motion':
        return request.drive != 'current' and not request.topic
    wanted = motion_topics(robot).odometry
    with open_bag(path) as bag:
        return not wanted or any(map(bag.count, wanted)) or not bag.topics_of(BATTERY_STATE)


def _replayed(robot: Robot, path: str | Path, request: Request) -> Mission:
    profile, wiring = replay(robot, path, request.progress, needs_input=request.judges_reserve)
    mission = Mission(profile, Notices(request.options.unused(path, 'a bag')), wiring, True)
    if request.drive != 'motion' and not request.needs_voltage:
        return mission
    with open_bag(path) as bag:
        if not (bag.topics_of(BATTERY_STATE) or request.needs_voltage or request.topic):
            return mission
    mission.log = log = read_battery_states(
        path, request.rows, request.topic, request.progress, needs_current=False
    )
    mission.notices.add(*log.notices)
    return mission


def _of_route(robot: Robot, route: Route, request: Request) -> Mission:
    if request.drive not in ('auto', 'motion'):
        raise InputError(
            f'{route.source}: a route has no {request.drive}; leave {option("drive")} out'
        )
    notices = Notices()
    players = players_of(robot, notices.add)
    timed = travel(route, players.values())
    profile = with_loads(players, timed.profile, request.progress)
    profile, wiring = take_sources(robot, profile, notices.add)
    return Mission(profile, notices, wiring, is_predicted=True, route=timed)


def _of_profile(robot: Robot, whole: Profile, request: Request) -> Mission:
    notices, source = Notices(), whole.source
    profile, wiring = take_sources(robot, whole, notices.add)
    is_in_parts = profile.power_w is None and profile.current_a is None and profile.has_motion
    is_only_motion = is_in_parts and not profile.loads_w
    parts = ' + '.join(f'{name}_w' for name in profile.loads_w) if is_in_parts else ''
    if request.drive == 'motion' or (request.drive == 'auto' and is_only_motion):
        if parts:
            text = (
                f"{parts} is taken as the measured power, and is not added to the consumers' load"
            )
            fix = 'to add a load, give the file a consumer for it'
            notices.add(Notice('columns_taken_as_measured', source, text, fix))
        loaded = with_loads(players_of(robot, notices.add), profile, request.progress)
        return Mission(loaded, notices, wiring, True, measured_load(robot, whole, notices.add))
    wiring = dataclasses.replace(wiring, constant_w=robot.constant_watts())
    notices.add(*_counted_twice(profile, wiring, request.drive))
    by_parts = profile.loads_w and profile.power_w is None and request.drive != 'current'
    if by_parts and profile.current_a is not None:
        text = (
            f'the load is {", ".join(f"{n}_w" for n in profile.loads_w)}, so current_a is not used'
        )
        fix = 'to go by the current, remove the columns of watts'
        notices.add(Notice('current_not_used', source, text, fix))
    if parts:
        text = f'the load is {parts}, and its motion is not costed'
        fix = f'for that in its place, give {option("drive", "motion")}'
        notices.add(Notice('motion_not_used', source, text, fix))
    return Mission(profile, notices, wiring, log=profile)


def _counted_twice(profile: Profile, wiring: Wiring, drive: str) -> Iterator[Notice]:
    def without(name: str, what: str) -> str:
        return f'for the {what} alone, give {override(f"{name}.enabled", False)}'

    added = [name for name, watts in wiring.constant_w.items() if watts]
    for name in added:
        if name in profile.loads_w:
            text = f'{name} is both a column and a constant consumer, and both are counted'
            yield Notice('column_and_consumer', name, text, without(name, 'column'))
    if profile.voltage_v is None:
        return
    if added:
        text = f'{", ".join(added)} is added to a measured log, which may hold it already'
        yield Notice('added_to_measured', '', text, without(added[0], 'log'))
    for name in wiring.supplies if profile.watts() is None or drive == 'current' else ():
        text = f"{name} is added to a battery's measured current, which may hold it already"
        yield Notice('added_to_measured', name, text, without(name, 'log'))
