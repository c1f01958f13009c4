"""From what a user names as a mission to the load that is run."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass, field
from pathlib import Path

from sim_power.battery.settings import battery_spec
from sim_power.config.robot import Robot
from sim_power.core.errors import InputError, quoted
from sim_power.core.progress import Progress
from sim_power.devices.consumers.odometry import OdometrySettings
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
    notices: list[str]
    standing: dict[str, float] = field(default_factory=dict)  # watts to add to its load
    is_predicted: bool = False  # the load is the consumers', and not the profile's own
    log: Profile | None = None  # as it was measured
    journey: TimedRoute | None = None
    wiring: Wiring = field(default_factory=Wiring)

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
        mission.notices.append(
            f'time_scale is {scale:g}; for real run times, give --set time_scale=1'
        )
    mission.notices[:0] = [*robot.notices, *mission.profile.notices]
    return mission


def motion_topics(robot: Robot) -> MotionTopics:
    """Return the topics that the robot's consumers follow its motion on."""

    def named(parameter: str) -> list[str]:
        nodes = (node for node in robot.consumers.values() if node.settings.enabled)
        topics = ((node, getattr(node.settings, parameter, '')) for node in nodes)
        return [node.resolve(topic) for node, topic in topics if topic]

    in_parent = [
        node.resolve(node.settings.odometry_topic)
        for node in robot.consumers.values()
        if isinstance(node.settings, OdometrySettings) and node.settings.twist_frame == 'parent'
    ]
    return MotionTopics(named('odometry_topic'), named('armed_topic'), in_parent)


def _is_replayed(robot: Robot, path: str | Path, request: Request) -> bool:
    """Consumers get a bag's own messages if it has theirs, and else the motion that it shows."""
    if request.drive != 'motion':
        return request.drive != 'current' and not request.topic
    wanted = motion_topics(robot).odometry
    with open_bag(path) as bag:
        return not wanted or any(map(bag.count, wanted)) or not bag.topics_of(BATTERY_STATE)


def _replayed(robot: Robot, path: str | Path, request: Request) -> Mission:
    profile = replay(robot, path, request.progress, needs_input=request.judges_reserve)
    notices = request.options.unused(path, 'a bag')
    profile, wiring = take_sources(robot, profile, notices)
    mission = Mission(profile, notices, is_predicted=True, wiring=wiring)
    if request.drive != 'motion' and not request.needs_voltage:
        return mission
    with open_bag(path) as bag:
        if not (bag.topics_of(BATTERY_STATE) or request.needs_voltage or request.topic):
            return mission
    mission.log = log = read_battery_states(
        path, request.rows, request.topic, request.progress, needs_current=False
    )
    mission.notices += [text for text in log.notices if text not in profile.notices]
    return mission


def _of_route(robot: Robot, route: Route, request: Request) -> Mission:
    if request.drive not in ('auto', 'motion'):
        raise InputError(f'{route.source}: a route has no {request.drive}; leave --drive out')
    notices: list[str] = []
    players = players_of(robot, notices)
    journey = travel(route, players.values())
    profile = with_loads(players, journey.profile, request.progress)
    profile, wiring = take_sources(robot, profile, notices)
    return Mission(profile, notices, is_predicted=True, journey=journey, wiring=wiring)


def _of_profile(robot: Robot, profile: Profile, request: Request) -> Mission:
    notices: list[str] = []
    whole = profile
    profile, wiring = take_sources(robot, whole, notices)
    is_in_parts = profile.power_w is None and profile.current_a is None and profile.has_motion
    is_only_motion = is_in_parts and not profile.loads_w
    parts = ' + '.join(f'{name}_w' for name in profile.loads_w) if is_in_parts else ''
    if request.drive == 'motion' or (request.drive == 'auto' and is_only_motion):
        if parts:
            notices.append(
                f'{profile.source}: {parts} is taken as the measured power, and is not added to '
                "the consumers' load; to add a load, give the file a consumer for it"
            )
        loaded = with_loads(players_of(robot, notices), profile, request.progress)
        log = measured_load(robot, whole, notices)
        return Mission(loaded, notices, is_predicted=True, log=log, wiring=wiring)
    standing = robot.standing_watts()
    notices += _doubts(profile, standing, request.drive)
    if profile.voltage_v is not None and (profile.watts() is None or request.drive == 'current'):
        notices += [
            f"{name} is added to a battery's measured current, which may hold it already; for the "
            f'log alone, give --set {name}.enabled=false'
            for name in wiring.supplies
        ]
    if parts:
        notices.append(
            f'{profile.source}: the load is {parts}, and its motion is not costed; for that in '
            'its place, give --drive motion'
        )
    return Mission(profile, notices, standing, log=profile, wiring=wiring)


def _doubts(profile: Profile, standing: dict[str, float], drive: str) -> list[str]:
    doubts = [
        f'{name} is both a column and a constant consumer, and both are counted; '
        f'for the column alone, give --set {name}.enabled=false'
        for name, watts in standing.items()
        if watts and name in profile.loads_w
    ]
    if profile.voltage_v is not None and (added := [name for name in standing if standing[name]]):
        doubts.append(
            f'{", ".join(added)} is added to a measured log, which may hold it already; '
            f'for the log alone, give --set {added[0]}.enabled=false'
        )
    by_parts = profile.loads_w and profile.power_w is None and drive != 'current'
    if by_parts and profile.current_a is not None:
        names = ', '.join(f'{name}_w' for name in profile.loads_w)
        doubts.append(
            f'{profile.source}: the load is {names}, so current_a is not used; '
            'to go by the current, remove the columns of watts'
        )
    return doubts
