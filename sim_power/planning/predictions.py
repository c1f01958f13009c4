"""What a mission asks of its robot, and what a summary gains when the load is a prediction."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from sim_power.config.robot import Robot
from sim_power.core.caller import option
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, ignore
from sim_power.devices.metered import MeteredDevice
from sim_power.devices.true_motion import motion_type
from sim_power.logs.profile import SPEEDS, Profile
from sim_power.planning.mission import Mission
from sim_power.planning.motion.driving import TimedRoute
from sim_power.planning.results import ProfileRun
from sim_power.planning.stepping import Needs
from sim_power.system.summary import PROFILE

CLOSED, CLOSED_SHARE = 1.0, 0.02  # m from a route's end to its start, and of its length
STILL = 0.01  # m/s or rad/s
IDLE = 0.02  # of its idle power, by which a consumer's may differ while it does no work


def needs_of(robot: Robot, mission: Mission) -> Needs:
    """Find when a mission needs work, which is what a consumer does above its idle power.

    A constant consumer does none. A table of watts is a timetable, which goes on after an outage.
    But the robot has then missed whatever took it to a later dock.
    """
    profile, never = mission.profile, np.zeros(len(mission.profile.time_s), dtype=bool)
    columns = {name.lower(): watts for name, watts in profile.loads_w.items()}
    speeds = (getattr(profile, name) for name in SPEEDS)
    moves = np.any([never, *(abs(each) > STILL for each in speeds if each is not None)], axis=0)
    work, may_work, movers = {}, never, []
    for name, node in robot.consumers.items():
        assert node.kind.consumer
        device = MeteredDevice(node.kind.consumer, node.settings, 0.0, ignore)
        watts, idle = columns.pop(name.lower(), None), device.watts(0.0)
        is_mover = node.settings.enabled and any(map(motion_type, device.inputs))
        if device.inputs and watts is not None:
            work[name] = (watts > idle + IDLE * abs(idle) + 1e-6) | (watts < min(idle, 0.0) - 1e-6)
            if is_mover:
                work[name] |= moves
        elif device.inputs and node.settings.enabled:
            may_work = ~never
            movers += [name] if is_mover and name in mission.wiring.rules else []
    works = np.any([never, *work.values()], axis=0)
    power = moves | (works & mission.is_predicted)
    if (docked := profile.docked) is not None:
        may_work = np.any([may_work, works, *(each > 0.0 for each in columns.values())], axis=0)
        power |= may_work & ~docked & np.logical_or.accumulate(docked[::-1])[::-1]
    work = {name: work[name] for name in mission.wiring.switchable if name in work}
    return Needs(work, power, tuple(movers) if columns else ())


def check_closed(timed: TimedRoute) -> None:
    """Refuse to repeat a route whose next lap could not begin."""
    apart = np.linalg.norm(timed.route.points[-1] - timed.route.points[0])
    if apart > min(CLOSED, CLOSED_SHARE * timed.marks[-1]):
        raise InputError(
            f'{timed.route.source}: ends {apart:.4g} m from its start, so it cannot be repeated; '
            f'add the way back to its first waypoint, or leave {option("repeat", True)} out'
        )


def add_measured(run: ProfileRun, log: Profile | None) -> None:
    """Add the energy that the log measured off the dock, in the time that was run."""
    if log is None or (watts := log.measured_watts()) is None:
        return
    if log.docked is not None:
        watts = watts * ~log.docked
    lasting = watts[:-1] if log.rows == 'start' else watts[1:]
    so_far = np.r_[0.0, np.cumsum(lasting * np.diff(log.time_s))] / 3600.0
    laps, rest = divmod(run.summary['duration_s'], run.profile.duration_s)
    part = np.interp(rest, log.time_s - log.time_s[0], so_far)
    run.summary['measured_energy_wh'] = float(laps * so_far[-1] + part)


def add_route(run: ProfileRun, timed: TimedRoute | None) -> None:
    if timed is None:
        return
    run.route, summary, lap = timed, run.summary, timed.profile.duration_s
    laps, rest = divmod(summary['duration_s'], lap)
    part = np.interp(rest, timed.profile.time_s, timed.distance)
    summary['distance_m'] = float(laps * timed.marks[-1] + part)
    if (reached := summary.get('reserve_reached_s')) is not None:
        summary['reserve_reached_at_m'] = timed.places(np.array(reached % lap)).tolist()


def add_whole(run: ProfileRun, mission: Mission) -> None:
    """Add what all of a mission needs, with nothing shed, if the run did not do all of it."""
    summary, profile = run.summary, mission.profile
    if 'laps' in summary or (summary['ended_by'] == PROFILE and 'outages' not in summary):
        return
    joules = sum(float(watts @ profile.spans()) for watts in profile.loads_w.values())
    joules += sum(mission.wiring.constant_w.values()) * profile.duration_s
    summary.update(whole_energy_wh=joules / 3600.0, whole_duration_s=profile.duration_s)
    if mission.route:
        summary['whole_distance_m'] = float(mission.route.marks[-1])


def add_interval(
    run: ProfileRun, mission: Mission, uncertainty: float, rerun: Callable[[Profile], ProfileRun]
) -> None:
    if not (high_end := mission.at_high_end(uncertainty)):
        return
    summary, uncertainty = run.summary, uncertainty + mission.doubt
    energy = summary.get('whole_energy_wh', summary['energy_wh'])
    ends = (energy * max(1.0 - uncertainty, 0.0), energy * (1.0 + uncertainty))
    summary['energy_interval_wh'] = sorted(ends)
    if 'reserve' not in summary:
        return
    # The interval holds the prediction too. Its top may cut off sooner, and so with more charge.
    top = rerun(high_end).summary
    lowest = min(top['min_percentage'], summary['min_percentage'])
    summary['reserve_kept_at_high_end'] = top['reserve_kept'] and summary['reserve_kept']
    summary['min_percentage_at_high_end'] = lowest
    if top['ended_by'] != PROFILE:
        summary['duration_at_high_end_s'] = min(top['duration_s'], summary['duration_s'])
    if summary['reserve_kept'] and not top['reserve_kept']:
        text = (
            f'the reserve is kept as predicted, but not with {uncertainty:.1%} more load, which '
            'is within the interval'
        )
        fix = 'sim-power size gives the pack that keeps it there too'
        run.notices.add(Notice('reserve_within_uncertainty', '', text, fix))
