"""Replaying a bag through a robot's parts, which gives a profile."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.config.robot import Robot
from sim_power.core.errors import InputError
from sim_power.core.progress import Progress
from sim_power.devices.part import ConsumerPart
from sim_power.docking import occupancy
from sim_power.logs.bags.bag import Bag, open_bag
from sim_power.logs.bags.clock import RecordedClock, read_clock
from sim_power.logs.bags.resets import check_one_run
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.replay.docking import Docking
from sim_power.planning.replay.driver import BagDriver
from sim_power.planning.replay.loads import Loads
from sim_power.planning.replay.topics import check_topics
from sim_power.system.battery_part import BatteryPart

STEP = 0.1  # seconds a row, as the live battery is updated by default
MOST_ROWS = 1_000_000  # a longer recording gets longer rows
MOST_WARNINGS = 40
READ_AHEAD = 5.0  # seconds; it takes memory, so it is only raised for a bag that needs more


def replay(
    robot: Robot, path: str | Path, progress: Progress | None = None, needs_input: bool = False
) -> Profile:
    """Return a profile with a load for each consumer: its mean watts over each row."""
    notices: list[str] = []

    def warn(text: str) -> None:
        if (line := f'{path}: {text}') not in notices and len(notices) < MOST_WARNINGS:
            notices.append(line)

    with open_bag(path) as bag:
        bag.on_progress = partial(progress, 'Reading') if progress else None
        check_one_run(bag)
        driver = BagDriver(bag, warn, READ_AHEAD)
        run = _Replay(driver, robot)
        run.play(progress)
        if (lateness := max(stream.lateness for stream in driver.streams)) > READ_AHEAD:
            notices.clear()
            run = _Replay(BagDriver(bag, warn, lateness), robot)
            run.play(progress)
        loads = run.loads()
        loads.warn_of_unused(bag, warn)
        if needs_input:
            loads.require_input(bag, notices)
        loads.point_to_measured(bag, notices)
    watts = {name: np.diff(joules) / np.diff(run.rows) for name, joules in run.joules.items()}
    for name, source in robot.sources.items():  # a source's column is what it takes in
        watts[name] = np.maximum(-watts[name], 0.0) / source.settings.tank()[1]
    return Profile(
        time_s=np.round(run.rows - run.rows[0], 6),
        power_w=None if watts else np.zeros(len(run.rows)),
        loads_w={name: np.append(load, load[-1]) for name, load in watts.items()},
        source=str(path),
        notices=notices,
        **run.surroundings(),
    )


class _Replay:
    """A robot's parts on a bag, and what they showed at each row.

    Of the battery, only what it was plugged into is kept: `simulate` and `size` run the profile
    on packs of their own. For the same reason the loads are read straight off their meters.
    """

    def __init__(self, driver: BagDriver, robot: Robot) -> None:
        self._driver, self._robot = driver, robot
        s, bag = robot.settings, driver.bag
        self._consumers: dict[str, ConsumerPart] = {
            name: driver.add(config, partial(self._warn_of, name))
            for name, config in robot.consumers.items()
        }
        self._sources: dict[str, ConsumerPart] = {
            name: driver.add(config, partial(self._warn_of, name))
            for name, config in robot.sources.items()
        }
        self._plain_loads = [robot.battery.resolve(topic) for topic in s.load_topics]
        self._clock = read_clock(bag, [stream.name for stream in driver.streams], driver.warn)
        self.rows = _rows(bag, self._clock)
        self._docking = Docking(driver, robot)
        unread = [s.bus_topic('loads')]
        if not self._docking.is_recorded:
            unread.append(s.bus_topic('charger_present'))
        warn = partial(self._warn_of, robot.battery.name)
        self._battery: BatteryPart[Any] = driver.add(robot.battery, warn, unread)
        own = [stream for stream in driver.streams if stream.name != occupancy.TOPIC]
        check_topics(bag, own, robot.battery.namespace, driver.warn)
        self._docking.add_rivals()

        column = partial(np.zeros, len(self.rows))
        self._metered = self._consumers | self._sources
        self.joules = {name: column() for name in (*self._metered, *self._plain_loads)}
        self._columns: dict[str, Floats] = defaultdict(column)
        self._filled = 0
        for name, consumer in self._metered.items():
            consumer.on_look_back = partial(self._spread, self.joules[name])

    def play(self, progress: Progress | None) -> None:
        battery, columns = self._battery, self._columns
        self._driver.bag.on_progress = None  # the driver tells of this pass
        for row, now in self._driver.play(self._clock, self.rows, progress):
            if (present := self._docking.update(now)) is not None:
                battery.hear_charger(present, now)
            battery.update(now)
            for name, consumer in self._metered.items():
                self.joules[name][row] = consumer.metered.joules(now)
            for topic in self._plain_loads:
                self.joules[topic][row] = battery.bus.ledger.totals[topic]
            columns['docked'][row] = battery.bus.battery.docked
            columns['ambient_c'][row] = battery.bus.battery.ambient
            columns['allow_charging'][row] = battery.settings.allow_charging
            self._filled = row + 1
        self._docking.finish()

    def loads(self) -> Loads:
        return Loads(self._robot, self._consumers, self._battery.bus.ledger.watts(), self.rows[-1])

    def surroundings(self) -> dict[str, Any]:
        """Return the columns other than loads that the bag had a say in."""
        switch = self._robot.battery.resolve('~/allow_charging')
        is_told = {
            'docked': self._docking.is_recorded or self._docking.detectors,
            'ambient_c': self._robot.settings.ambient_temperature_topic,
            'allow_charging': switch in self._driver.bag.types,
        }
        return {name: values for name, values in self._columns.items() if is_told[name]}

    def _spread(self, column: Floats, since: float, until: float, joules: float) -> None:
        """Put energy that was measured in hindsight into its rows, or it would be a surge."""
        passed = slice(int(self.rows.searchsorted(since, 'right')), self._filled)
        column[passed] += joules * np.minimum((self.rows[passed] - since) / (until - since), 1.0)

    def _warn_of(self, name: str, text: str) -> None:
        self._driver.warn(f'{name}: {text}')


def _rows(bag: Bag, clock: RecordedClock) -> Floats:
    start, end = clock.at(clock.reset), clock.at(bag.duration)
    duration = end - start
    if not duration > 1e-3:
        raise InputError(f'{bag.source}: no time passes in it; record while the clock runs')
    step = max(STEP, duration / MOST_ROWS)
    rows = max(math.ceil(duration / step - 0.01), 1)
    return np.append(start + step * np.arange(rows), end)
