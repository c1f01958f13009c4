"""Replaying a bag through a robot's power system, which gives a profile."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from sim_power.config.robot import Robot
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices
from sim_power.core.progress import Progress
from sim_power.docking import occupancy
from sim_power.logs.bags.bag import Bag, open_bag
from sim_power.logs.bags.clock import RecordedClock, read_clock
from sim_power.logs.bags.resets import check_one_run
from sim_power.logs.options import LogOptions
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.replay.docking import Docking, is_docking_recorded
from sim_power.planning.replay.driver import STEP, BagDriver
from sim_power.planning.replay.inputs import StreamEnds, check_loads, check_topics
from sim_power.planning.replay.leaps import Leaps, find_leaps
from sim_power.planning.replay.parameters import Parameters
from sim_power.planning.replay.travel import WINDOW, TravelCheck
from sim_power.planning.wiring import BatteryChange, RuleChange, Wiring
from sim_power.system.power_system import PowerSystem

MOST_ROWS = 1_000_000  # a longer recording gets longer rows
MOST_NOTICES = 40
READ_AHEAD = 5.0  # seconds; it takes memory, so it is only raised for a bag that needs more


def replay(
    robot: Robot,
    path: str | Path,
    progress: Progress | None = None,
    needs_input: bool = False,
    options: LogOptions | None = None,
) -> tuple[Profile, Wiring]:
    """Return a profile with each consumer's mean watts over each row, and what else was wired."""
    options = options or LogOptions()
    with open_bag(path) as bag:
        bag.on_progress = partial(progress, 'Reading') if progress else None
        check_one_run(bag)
        run = BagReplay(bag, robot, options, READ_AHEAD)
        run.play(progress)
        if (lateness := max(stream.lateness for stream in run.driver.streams)) > READ_AHEAD:
            run = BagReplay(bag, robot, options, lateness)
            run.play(progress)
        notices = run.finish(needs_input)
    means = {name: np.diff(joules) / np.diff(run.rows) for name, joules in run.joules.items()}
    watts = {name: np.append(each, each[-1]) for name, each in means.items()}
    supplies = {name: np.maximum(-watts.pop(name), 0.0) for name in robot.sources}
    profile = Profile(
        time_s=np.round(run.driver.leaps.with_held(run.rows, STEP) - run.rows[0], 6),
        power_w=None if watts else np.zeros(len(run.rows)),
        loads_w=watts,
        docked=run.docked if robot.detectors or run.docked.any() else None,
        ambient_c=run.ambient if robot.settings.ambient_temperature_topic else None,
        source=str(path),
        notices=Notices(notice.within(str(path)) for notice in notices),
    )
    # One that starts disabled counts if it was enabled later.
    nodes = (robot.consumers | robot.sources).items()
    used = ((name, node) for name, node in nodes if node.settings.enabled or means[name].any())
    rules = {name: rule for name, node in used if (rule := node.settings.switch_rule())}
    supplies = {name: each for name, each in supplies.items() if name in rules}
    return profile, Wiring({}, rules, supplies, focus=robot.focus, changes=run.changes)


class BagReplay:
    """A robot's system on a bag, and what it showed at each row.

    Of the battery, only what it was plugged into is kept: `simulate` and `size` run the profile
    on packs of their own. For the same reason the loads are read straight off their meters.
    """

    def __init__(self, bag: Bag, robot: Robot, options: LogOptions, read_ahead: float) -> None:
        self._gaps = options.gaps
        s, battery, is_recorded = robot.settings, robot.battery, is_docking_recorded(bag, robot)
        self._robot = replace(robot, detectors=[]) if is_recorded else robot
        system = self.system = PowerSystem(self._robot)
        driver = self.driver = BagDriver(bag, system.process, read_ahead)
        unread = ['loads'] if is_recorded else ['loads', 'charger_present']
        unread = [battery.resolve(s.bus_topic(name)) for name in unread]
        driver.listen([wire for wire in system.process.wires if wire.topic not in unread])
        read = [source for part in system.devices.values() for source in part.inputs()]
        preferred = [stream.name for stream in driver.streams if stream.source in read]
        self._own = [stream for stream in driver.streams if stream.name != occupancy.TOPIC]
        check_topics(bag, self._robot, self._own, system)
        self._clock = read_clock(bag, preferred, options.run, driver.notices.add)
        driver.leaps = find_leaps(bag, self._clock, options.gaps, driver.notices.add)
        self.rows = _rows(bag, self._clock, driver.leaps)
        self._parameters = Parameters(system)
        self._parameters.reset_at = float(self.rows[0]) if self._clock.epoch > 1 else None
        driver.listen([self._parameters.wire])
        self._docking = Docking(driver, robot, system.part.detectors)

        column = partial(np.zeros, len(self.rows))
        self._plain_loads = [battery.resolve(topic) for topic in s.load_topics]
        self.joules = {name: column() for name in (*system.devices, *self._plain_loads)}
        self.docked, self.ambient = np.zeros(len(self.rows), dtype=bool), column()
        self.changes: dict[int, list[BatteryChange | RuleChange]] = {}  # by row
        self._filled = 0
        self._travel = TravelCheck(bag, system.devices)
        self._ends = [
            StreamEnds(name, device, stream)
            for name, device in system.devices.items()
            for stream in driver.streams
            if stream.source.steady and any(stream.source is each for each in device.inputs())
        ]
        for name, device in system.devices.items():
            device.on_look_back = partial(self._spread, self.joules[name])

    def play(self, progress: Progress | None) -> None:
        part, parameters = self.system.part, self._parameters
        self.driver.bag.on_progress = None  # the driver tells of this pass
        for row, now in self.driver.play(self._clock, self.rows, progress):
            part.update(now)
            if part.detectors:
                part.bus.dock(self._docking.update(now))
            for name, device in self.system.devices.items():
                self.joules[name][row] = device.metered.joules(now)
            for topic in self._plain_loads:
                self.joules[topic][row] = part.bus.joules.get(topic, 0.0)
            self.docked[row], self.ambient[row] = part.bus.battery.docked, part.bus.battery.ambient
            if parameters.changes:
                self.changes[row], parameters.changes = parameters.changes, []
            if not row % WINDOW:
                self._travel.note()
            self._filled = row + 1

    def finish(self, needs_load: bool) -> list[Notice]:
        """Refuse what the bag left open, and return the notices, with any faults first."""
        driver, bag, notices = self.driver, self.driver.bag, self.driver.notices
        driver.check_messages(self._gaps)
        check_loads(bag, self._robot, self.system, self._own, needs_load, notices.add)
        self._docking.finish(self.rows[-1] - self.rows[0], self._gaps)
        for device in self.system.devices.values():
            device.check_gaps(float(self.rows[-1]), has_ended=True)
        total = sum(abs(joules[-1]) for joules in self.joules.values())
        for ends in self._ends:
            ends.settle(bag.source, self.rows, self.joules[ends.name], total, self._gaps)
        notices.add(*bag.notices, *self.system.process.notices)
        if not any(notice.is_fault for notice in notices):
            self._travel.settle(self._clock, driver.leaps, self.rows, self.joules, self._gaps)
        return sorted(notices, key=lambda notice: not notice.is_fault)[:MOST_NOTICES]

    def _spread(self, column: Floats, since: float, until: float, joules: float) -> None:
        """Put energy that was measured in hindsight into its rows, or it would be a surge."""
        passed = slice(int(self.rows.searchsorted(since, 'right')), self._filled)
        column[passed] += joules * np.minimum((self.rows[passed] - since) / (until - since), 1.0)


def _rows(bag: Bag, clock: RecordedClock, leaps: Leaps) -> Floats:
    start, end = clock.at(clock.reset), leaps.closed(clock.at(min(bag.duration, clock.until)))
    duration = end - start
    if not duration > 1e-3:
        raise InputError(f'{bag.source}: no time passes in it; record while the clock runs')
    step = max(STEP, duration / MOST_ROWS)
    rows = max(math.ceil(duration / step - 0.01), 1)
    return np.append(start + step * np.arange(rows), end)
