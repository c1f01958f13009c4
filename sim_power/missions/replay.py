"""Replaying a bag through a robot's consumers and docks, which gives a profile."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.errors import InputError
from sim_power.logs.bag import Bag, Timeline, open_bag
from sim_power.logs.profile import Floats, Profile
from sim_power.messages import BadMessage
from sim_power.missions.dock_track import DockTrack
from sim_power.missions.tracks import (
    AmbientTrack,
    ConsumerTrack,
    Feed,
    LoadTrack,
    SwitchTrack,
    Track,
)
from sim_power.progress import Progress
from sim_power.system.robot import Robot

STEP = 0.1  # seconds a row, as the live battery books them by default
MOST_ROWS = 1_000_000  # a longer recording gets longer rows
LATENESS = 5.0  # seconds for which messages are held back, to be put in the order of their stamps
MOST_WARNINGS = 40

Warn = Callable[[str], None]


def replay(robot: Robot, path: str | Path, progress: Progress | None = None) -> Profile:
    """Return a profile with a load for each consumer: its mean watts over each row."""
    warnings: list[str] = []

    def warn(text: str) -> None:
        if (line := f'{path}: {text}') not in warnings and len(warnings) < MOST_WARNINGS:
            warnings.append(line)

    with open_bag(path) as bag:
        inputs = _loads(robot, np.zeros(1), warn).values()
        timeline = Timeline(bag, [feed.topic for track in inputs for feed in track.feeds()], warn)
        grid = _grid(bag, timeline)
        loads, others = _loads(robot, grid, warn), _surroundings(robot, bag, grid, warn)
        tracks = [*loads.values(), *(track for _, track in others)]
        _check_topics(robot, bag, tracks, warn)
        _play(bag, timeline, tracks, warn, progress)
    columns: dict[str, Any] = {}
    for name, track in others:
        columns[name] = np.maximum(columns.get(name, -math.inf), track.values)
    watts = {name: np.diff(track.values) / np.diff(grid) for name, track in loads.items()}
    return Profile(
        time_s=np.round(grid - grid[0], 6),
        power_w=None if watts else np.zeros(len(grid)),
        loads_w={name: np.append(load, load[-1]) for name, load in watts.items()},
        source=str(path),
        warnings=warnings,
        **columns,
    )


def _grid(bag: Bag, timeline: Timeline) -> Floats:
    duration = timeline.end - timeline.start
    if not duration > 1e-3:
        raise InputError(f'{bag.source}: no time passes in it; record while the clock runs')
    step = max(STEP, duration / MOST_ROWS)
    rows = max(math.ceil(duration / step - 0.01), 1)
    return np.append(timeline.start + step * np.arange(rows), timeline.end)


def _loads(robot: Robot, grid: Floats, warn: Warn) -> dict[str, Track]:
    def warn_of(name: str, text: str) -> None:
        warn(f'{name}: {text}')

    loads: dict[str, Track] = {
        name: ConsumerTrack(grid, node, partial(warn_of, name))
        for name, node in robot.consumers.items()
    }
    for topic in map(robot.battery.resolve, robot.settings.load_topics):
        loads[topic] = LoadTrack(grid, topic)
    return loads


def _surroundings(robot: Robot, bag: Bag, grid: Floats, warn: Warn) -> list[tuple[str, Track]]:
    """Return the tracks other than loads, each with the profile's column that it fills."""
    s, resolve = robot.settings, robot.battery.resolve
    docks = [DockTrack(grid, node, warn) for node in robot.detectors]
    tracks: list[tuple[str, Track]] = [('docked', dock) for dock in docks]
    present = resolve(s.bus_topic('charger_present'))
    if present in bag.types and not any(dock.port_topic in bag.types for dock in docks):
        tracks = [('docked', SwitchTrack(grid, present, False, s.charger_timeout))]
    if (topic := resolve('~/allow_charging')) in bag.types:
        tracks.append(('allow_charging', SwitchTrack(grid, topic, s.allow_charging)))
    if s.ambient_temperature_topic:
        topic = resolve(s.ambient_temperature_topic)
        tracks.append(('ambient_c', AmbientTrack(grid, topic, s.ambient_temperature)))
    return tracks


def _check_topics(robot: Robot, bag: Bag, tracks: Sequence[Track], warn: Warn) -> None:
    feeds = [feed for track in tracks for feed in track.feeds()]
    absent = [feed for feed in feeds if bag.types.get(feed.topic, set()).isdisjoint(feed.types)]
    problems = [_missing(robot, bag, feed) for feed in absent if feed.required]
    if len(absent) == len(feeds):
        if problems:
            raise InputError(f'{bag.source}: has nothing that the robot reads: {problems[0]}')
        warn('the robot reads none of its topics; add consumers that do, such as cmd_vel_consumer')
    for problem in problems:
        warn(problem)


def _missing(robot: Robot, bag: Bag, feed: Feed) -> str:
    wanted = ' or '.join(name.rpartition('/')[2] for name in feed.types)
    others = [topic for name in feed.types for topic in bag.topics_of(name)]
    own = feed.topic.removeprefix(robot.battery.namespace)
    cure = 'record it, or check its name in the parameter file'
    if spaces := [topic.removesuffix(own) for topic in others if topic.endswith(own)]:
        cure = f'for {spaces[0]}{own}, give --robot {spaces[0].strip("/") or "/"}'
    elif others:
        cure = f'name one of {", ".join(others[:5])} in the parameter file, or with --set'
    return f'no {wanted} on {feed.topic}; {cure}'


def _play(
    bag: Bag, timeline: Timeline, tracks: Sequence[Track], warn: Warn, progress: Progress | None
) -> None:
    readers: dict[tuple[str, str], list[tuple[Track, Feed]]] = {}
    for track in tracks:
        for feed in track.feeds():
            for type_name in feed.types:
                readers.setdefault((feed.topic, type_name), []).append((track, feed))
    waiting: list[tuple[float, int, int, Track, Feed, Any]] = []
    complained = set()

    def deliver(until: float) -> None:
        while waiting and waiting[0][0] <= until:
            time, _, _, track, feed, message = heapq.heappop(waiting)
            track.fill_before(time)
            try:
                feed.handler(message, time)
            except BadMessage as error:
                if feed.topic not in complained:
                    complained.add(feed.topic)
                    warn(f'skipped messages on {feed.topic}: {error}')

    for number, (key, moment, message) in enumerate(bag.messages(readers)):
        arrival = timeline.at(max(moment, timeline.since))
        for place, (track, feed) in enumerate(readers[key]):
            if feed.lasting or moment >= timeline.since:
                time = arrival if feed.lasting else timeline.place(feed.topic, message, arrival)
                heapq.heappush(waiting, (time, number, place, track, feed, message))
        deliver(arrival - LATENESS)
        if progress and not number % 2000:
            progress('Replaying', moment / bag.duration if bag.duration else 0.0)
    deliver(timeline.end + 1e-6)
    for track in tracks:
        track.fill_before(math.inf)
