"""Which dock detectors a replay runs, and what it says when a bag cannot tell them enough."""

from __future__ import annotations

from functools import partial

from sim_power.config.nodes import NodeConfig
from sim_power.config.robot import Robot
from sim_power.docking import occupancy
from sim_power.docking.detector import DockDetector
from sim_power.docking.port import Missing
from sim_power.planning.replay.driver import BagDriver


class Docking:
    """A robot's detectors, unless the bag has only what they said, on charger_present."""

    def __init__(self, driver: BagDriver, robot: Robot) -> None:
        self._driver, self._robot = driver, robot
        topic = robot.battery.resolve(robot.settings.bus_topic('charger_present'))
        self.is_recorded = topic in driver.bag.types and not any(
            map(self._has_pose, robot.detectors)
        )
        self.detectors: list[DockDetector] = []
        for config in () if self.is_recorded else robot.detectors:
            warn = partial(self._warn_of, len(self.detectors), config.name)
            self.detectors.append(driver.add(config, warn))
        self._rivals: list[DockDetector] = []
        self._is_exclusive = any(detector.settings.exclusive for detector in self.detectors)
        self._has_claims = occupancy.TOPIC in driver.bag.types
        self._has_charged = False

    def add_rivals(self) -> None:
        """Run the other robots' detectors too, if docks are exclusive and no claims were kept."""
        if not self._is_exclusive or self._has_claims:
            return
        ports = set(map(_port, self._robot.detectors))
        for config in self._robot.other_detectors(self._driver.bag.types):
            if self._has_pose(config) and _port(config) not in ports:
                ports.add(_port(config))
                self._rivals.append(self._driver.add(config, lambda text: None))

    def update(self, now: float) -> bool | None:
        """Return whether a charger is present, or None if no detector speaks at this time."""
        for rival in self._rivals:
            self._driver.update(rival, now)
        present = None
        for detector in self.detectors:
            if self._driver.update(detector, now):
                present = detector.is_charging
                self._has_charged = self._has_charged or present
        return present

    def finish(self) -> None:
        for detector in self.detectors:
            s = detector.settings
            try:
                detector.port.locate(s)
            except Missing:
                if s.pose_source == 'tf':
                    self._driver.warn(
                        f'no transform joins {s.world_frame} to {s.charging_port_frame}, so it '
                        'never docks; record /tf_static too, or set world_frame and '
                        'charging_port_frame'
                    )
        if self._is_exclusive and self._has_charged and not (self._has_claims or self._rivals):
            self._driver.warn(
                'exclusive is on, but it holds no other robot, so the dock is taken to be free; '
                f'record {occupancy.TOPIC} too'
            )

    def _has_pose(self, config: NodeConfig) -> bool:
        return _port(config)[0] in self._driver.bag.types

    def _warn_of(self, index: int, name: str, text: str) -> None:
        # Poses that never come are named once, as missing topics or by `finish`.
        if self.detectors[index].has_had_poses:
            self._driver.warn(f'{name}: {text}')


def _port(config: NodeConfig) -> tuple[str, str]:
    """Return the topic and the frame that tell where a detector's port is."""
    s = config.settings
    return config.resolve(s.port_topic), s.charging_port_frame if s.pose_source == 'tf' else ''
