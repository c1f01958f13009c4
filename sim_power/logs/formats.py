"""Choosing the reader for a log. Every command that takes a log reads it through here."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from sim_power.core.errors import InputError
from sim_power.core.progress import Progress
from sim_power.logs.bags.bag import is_bag
from sim_power.logs.bags.battery_states import read_battery_states
from sim_power.logs.bags.motion import MotionTopics
from sim_power.logs.checks import no_current
from sim_power.logs.flight.reader import is_flight_log, read_flight_log
from sim_power.logs.options import LogOptions, not_used
from sim_power.logs.profile import Profile
from sim_power.logs.route import Route
from sim_power.logs.tables.reader import read_table


def read_log(
    path: str | Path,
    rows: str = 'start',
    topic: str | None = None,
    progress: Progress | None = None,
    options: LogOptions | None = None,
    motion: MotionTopics | None = None,
    *,
    needs_load: bool = True,
) -> Profile:
    """Read a CSV, a workbook, a flight log or a bag, of whose batteries `topic` chooses one.

    A bag's motion takes another pass over it, so it is read only if `motion` asks for it.
    Unless it `needs_load`, a voltage whose current is absent, unknown or zero throughout is a log
    too, with no `current_a`.
    """
    found = _read(path, rows, topic, progress, options, motion, needs_load)
    if isinstance(found, Route):
        raise InputError(f'{path}: is a route, with no time; give a log that was measured')
    if not (needs_load or found.has_load) and found.voltage_v is None:
        raise InputError(
            f'{found.source}: has no measured voltage or current; log at least the voltage'
        )
    return found


def read_log_or_route(
    path: str | Path,
    rows: str,
    topic: str | None,
    progress: Progress | None,
    options: LogOptions | None,
    motion: MotionTopics | None,
) -> Profile | Route:
    """Read a mission. With `motion` it is that which will be costed, so it needs no load."""
    return _read(path, rows, topic, progress, options, motion, needs_load=not motion)


def _read(
    path: str | Path,
    rows: str,
    topic: str | None,
    progress: Progress | None,
    options: LogOptions | None,
    motion: MotionTopics | None,
    needs_load: bool,
) -> Profile | Route:
    options = replace(options or LogOptions(), runs_load=needs_load, runs_motion=bool(motion))
    profile: Profile | Route
    if is_bag(path):
        profile = read_battery_states(
            path,
            rows,
            topic,
            progress,
            motion=motion,
            needs_current=needs_load and not motion,
            options=options,
        )
        profile.notices.extend(options.unused(path, 'a bag', 'run', 'columns'))
    elif is_flight_log(path):
        profile = read_flight_log(path, rows, options.instance, progress, needs_load, options)
        profile.notices.extend(options.unused(path, 'a flight log', 'instance', 'run'))
    else:
        profile = read_table(path, rows, options, progress)
        needs_load = False  # a table of motion alone is a mission, so its reader decides
    if needs_load and isinstance(profile, Profile) and not profile.has_load:
        raise no_current(profile.source, profile.has_motion)
    if topic and not is_bag(path):
        profile.notices.add(not_used(path, 'topic', 'this is no bag'))
    return profile
