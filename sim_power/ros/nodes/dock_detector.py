"""The `dock_detector` node."""

from __future__ import annotations

from functools import partial
from typing import Any

from std_msgs.msg import Bool, String

from sim_power import messages
from sim_power.docking.contact import Claim, find_contact
from sim_power.docking.settings import DockSettings
from sim_power.geometry import Pose
from sim_power.ros.nodes.occupancy import OccupancyBoard
from sim_power.ros.nodes.port_pose import Missing, OdometryPort, TfPort
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher

# Nanoseconds of wall time. In a fast simulation a pose grows old while it is on its way, and at
# the start the inputs need a moment to be discovered.
PATIENCE = 300_000_000
GRACE = 2_000_000_000


class DockDetectorNode(PowerNode[DockSettings]):
    def wire(self) -> None:
        s = self.settings
        self.present = Publisher(self, Bool, s.bus_topic('charger_present'), direct=True)
        self.status = Publisher(self, String, '~/status')
        self.port = TfPort(self) if s.pose_source == 'tf' else OdometryPort(self)
        self.board = self.runtime.shared(OccupancyBoard, lambda: OccupancyBoard(self))
        self.seen_docks: dict[str, Pose] = {}
        self.dock_topics = [self.resolve_topic_name(topic) for topic in s.pose_topics]
        # A lone dock's silence is in the status. One of several would go unnoticed.
        options = {'expect': 'once'} if len(s.pose_topics) + len(s.fixed_docks) > 1 else {}
        for topic, name in zip(s.pose_topics, self.dock_topics, strict=True):
            on_dock = partial(self.on_dock, name)
            self.listen('geometry_msgs/msg/Pose', topic, on_dock, depth=1, lasting=True, **options)
        self.forces_topic = ''

    def begin(self, time: float) -> None:
        self.port.forget()
        self.dock: str | None = None  # the one that the port is on, live or not
        self.since = time
        self.force: tuple[float, float] | None = None  # newtons, and when
        self._stamps: dict[str, tuple[float, int]] = {}
        self._complete = self.timeline.polled  # when no input was last missing
        self.reconfigure(time)

    def reconfigure(self, time: float) -> None:
        s = self.settings
        self.limits, self.fixed_docks = s.limits, s.fixed_docks
        if s.min_contact_force and not self.forces_topic:
            forces = 'std_msgs/msg/Float64MultiArray'
            self.forces_topic = self.listen(forces, s.contact_force_topic, self.on_forces).name

    def on_dock(self, name: str, message: Any, time: float) -> None:
        self.seen_docks[name] = messages.pose(message.position, message.orientation)

    def on_forces(self, message: Any, time: float) -> None:
        if not message.data:
            raise messages.BadMessage('it is empty; publish a force for each load cell')
        self.force = (messages.finite(sum(message.data), 'the force'), time)

    def update(self, now: float) -> None:
        try:
            dock, status = self._find_contact(now)
            self._complete = self.timeline.polled
        except Missing as missing:
            dock, status = None, str(missing)
            if self.timeline.polled - self._complete > GRACE:
                self.warn(f'not docked: {status}')
        if dock != self.dock:
            self.dock, self.since = dock, now
            self.get_logger().info(status if dock else f'undocked: {status}')
        robot = self.config.namespace or self.config.full_name
        served = self.board.claim(Claim(robot, dock, self.since), self.settings.exclusive)
        fault = self._why_no_power(now, served, robot) if dock else None
        self.present.send_data(bool(dock and not fault))
        self.status.send_data(f'on {dock}, but {fault}' if fault else status)

    def _find_contact(self, now: float) -> tuple[str | None, str]:
        docks = self.fixed_docks | self.seen_docks
        no_dock = f'no dock pose on {", ".join(self.dock_topics)}; bridge it, or give dock_poses'
        try:
            port = self.port.locate()
        except Missing as missing:
            raise Missing(missing if docks else f'{no_dock}; and {missing}') from None
        if not docks:
            raise Missing(no_dock)
        if port.stamp is not None:
            self._require_fresh(self.port.source, port.stamp, now)
        dock, status = find_contact(self.limits, port.pose, docks, self.dock)
        if dock and (least := self.settings.min_contact_force):
            if self.force is None:
                raise Missing(f'no forces on {self.forces_topic}; run a load_cell_array there')
            newtons, stamp = self.force
            self._require_fresh(self.forces_topic, stamp, now)
            if newtons < least:
                return None, f'{newtons:.1f} N on the contacts, at least {least:.1f} needed'
        return dock, status

    def _require_fresh(self, source: str, stamp: float, now: float) -> None:
        wall = self.timeline.polled
        known, changed = self._stamps.get(source, (None, 0))
        if stamp != known:
            changed = wall
            self._stamps[source] = (stamp, wall)
        age = now - stamp
        if abs(age) > self.settings.pose_timeout and wall - changed > PATIENCE:
            raise Missing(f'{source} is stale, {age:.1f} s old; check its publisher')

    def _why_no_power(self, now: float, served: str | None, robot: str) -> str | None:
        s = self.settings
        if not s.dock_powered:
            return 'the dock has no power'
        if served != robot:
            return f'it is serving {served}'
        return 'the contacts bounce' if s.bounces(self.config.full_name, now) else None
