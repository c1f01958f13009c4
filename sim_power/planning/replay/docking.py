"""Which dock detectors a replay runs, and what it says when a bag cannot tell them enough."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from sim_power.config.nodes import NodeConfig
from sim_power.config.robot import Robot
from sim_power.core.caller import option, override
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.docking import occupancy
from sim_power.docking.detector import DockDetector
from sim_power.docking.port import Missing
from sim_power.logs.bags.bag import Bag
from sim_power.planning.replay.driver import STEP, BagDriver
from sim_power.planning.replay.inputs import TOLERATED, bring_up
from sim_power.system.hosts import LocalHost


def is_docking_recorded(bag: Bag, robot: Robot) -> bool:
    """Tell whether a bag has what the detectors said, on charger_present, and no pose for them."""
    topic = robot.battery.resolve(robot.settings.bus_topic('charger_present'))
    return topic in bag.types and not any(bag.count(_port(each)[0]) for each in robot.detectors)


class Docking:
    """A robot's detectors, and the other robots' if docks are exclusive and no claims were kept."""

    def __init__(self, driver: BagDriver, robot: Robot, detectors: list[DockDetector]) -> None:
        self._driver, self._detectors = driver, detectors
        self._rivals: list[DockDetector] = []
        self._has_charged = False
        process, types = driver.process, driver.bag.types
        is_exclusive = any(detector.settings.exclusive for detector in detectors)
        self._lacks_claims = is_exclusive and not driver.bag.count(occupancy.TOPIC)
        ports, known = set(map(_port, robot.detectors)), len(process.wires)
        for config in robot.other_detectors(types) if self._lacks_claims else ():
            if driver.bag.count(_port(config)[0]) and _port(config) not in ports:
                ports.add(_port(config))
                self._rivals.append(process.add(config.full_name, config))
        driver.listen(process.wires[known:])
        self._hosts = [host for host in process.hosts if host.part in detectors]
        self._fault: Notice | None = None  # the last input that a detector lacked
        self._was_docked = self._is_lost_on_dock = False
        for host in process.hosts:
            host.is_muted = host.part in self._rivals
        for host in self._hosts:
            host.warn = partial(self._on_notice, host)  # type: ignore[method-assign]
        self._blind_seconds = 0.0

    def _on_notice(self, host: LocalHost, notice: Notice) -> None:
        """A missing input is weighed at the end, as a recording outlasts the robot's nodes."""
        if not notice.is_fault:
            self._driver.notices.add_once(notice.within(host.name))
        elif host.part.settings.dock_powered:
            self._fault = notice.within(host.name)
            self._blind_seconds += max(host.part.period, STEP)
            self._is_lost_on_dock |= self._was_docked

    def update(self, now: float) -> bool:
        """Return whether a charger is present."""
        for detector in (*self._rivals, *self._detectors):
            self._driver.update(detector, now)
        self._was_docked = any(each.is_charging and each.dock for each in self._detectors)
        self._has_charged |= self._was_docked
        return self._was_docked

    def finish(self, duration: float, gaps: str | None) -> None:
        for host, detector in zip(self._hosts, self._detectors, strict=True):
            s = detector.settings
            try:
                detector.port.locate(s)
            except Missing:
                if s.pose_source == 'tf' and s.dock_powered:
                    raise InputError(
                        f'{self._driver.bag.source}: no transform joins {s.world_frame} to '
                        f'{s.charging_port_frame}; record /tf_static too, or set world_frame and '
                        'charging_port_frame, or if it never docked, give '
                        + override(f'{host.name}.dock_powered', False)
                    ) from None
        allowed = TOLERATED * duration if self._is_lost_on_dock else bring_up(duration)
        if (fault := self._fault) and self._blind_seconds > allowed and gaps != 'off':
            fix = f'if it was off its dock then, give {option("gaps", "off")}'
            self._driver.notices.add(
                replace(fault, fix='; or '.join(filter(None, (fault.fix, fix))))
            )
        if self._lacks_claims and self._has_charged and not self._rivals:
            text = 'exclusive is on, but it holds no other robot, so the dock is taken to be free'
            fix = f'record {occupancy.TOPIC} too'
            self._driver.notices.add(Notice('dock_taken_as_free', '', text, fix))


def _port(config: NodeConfig) -> tuple[str, str]:
    """Return the topic and the frame that tell where a detector's port is."""
    s = config.settings
    return config.resolve(s.port_topic), s.charging_port_frame if s.pose_source == 'tf' else ''
