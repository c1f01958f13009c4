"""What a summary gains when its load is the consumers' prediction."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from sim_power.core.caller import option
from sim_power.core.notices import Notice
from sim_power.logs.profile import Profile
from sim_power.planning.mission import Mission
from sim_power.planning.motion.driving import TimedRoute
from sim_power.planning.results import ProfileRun

CLOSED = 1.0  # m from a route's end to its start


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
    apart = np.linalg.norm(timed.route.points[-1] - timed.route.points[0])
    if 'laps' in summary and apart > CLOSED:
        text = f'ends {apart:.4g} m from its start, and the way back is not counted'
        fix = f'for {option("repeat", True)}, make its last waypoint the first'
        run.notices.add(Notice('route_not_closed', timed.route.source, text, fix))


def add_interval(
    run: ProfileRun, mission: Mission, uncertainty: float, rerun: Callable[[Profile], ProfileRun]
) -> None:
    if not (high_end := mission.at_high_end(uncertainty)):
        return
    summary = run.summary
    energy = summary['energy_wh']
    ends = (energy * max(1.0 - uncertainty, 0.0), energy * (1.0 + uncertainty))
    summary['energy_interval_wh'] = sorted(ends)
    if 'reserve' in summary:
        worst = rerun(high_end).summary
        summary['reserve_kept_at_high_end'] = worst['reserve_kept']
        summary['min_percentage_at_high_end'] = worst['min_percentage']
