"""The dock detector as a part: from poses and forces to whether a charger is present."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import Any

from sim_power.core import messages
from sim_power.core.geometry import Pose, wrap_angle
from sim_power.core.inputs import PartInput
from sim_power.core.notices import Notice
from sim_power.core.parts import Host, Part
from sim_power.core.timing import ROUNDING, SECOND
from sim_power.docking.contact import Contact, find_contact
from sim_power.docking.occupancy import Claim, DockBoard
from sim_power.docking.port import Missing, OdometryPort, TfPort
from sim_power.docking.settings import DEFAULT_TIMEOUT, DockSettings
from sim_power.docking.transforms import TIMELESS, Sighting

PATIENCE = 3 * SECOND // 10  # of wall time, for a pose that may only be late
GRACE = 2 * SECOND  # before a warning, as inputs need a moment to be discovered
LIFT_OFF = 0.5  # s for which the force must stay too low, as a robot rocks and its cells are noisy
SLOWEST = 5.0  # s between messages, allowed until a stream has shown its own period

# A tag's z axis points into the dock and its y axis up. Nav2's stock rotation undoes this.
TAG = Pose(orientation=(0.5, 0.5, 0.5, 0.5))


class Stale(Missing):
    """An input that docking needs has stopped."""


class DockDetector(Part[DockSettings]):
    is_charging = False  # whether it, or another detector of its driver, feeds its bus
    status = ''  # which dock it is on, or why not
    has_had_poses = False  # of both its port and a dock
    detection: Sighting | None = None  # of the nearest dock's tag, from the robot's base

    def __init__(self, settings: DockSettings, host: Host) -> None:
        super().__init__(settings, host)
        self.port = (TfPort if settings.pose_source == 'tf' else OdometryPort)(settings, host)
        self.board = host.shared(DockBoard, lambda: DockBoard(host))
        self.bus = host.resolve(settings.power_bus)
        self._dock_topics = [host.resolve(topic) for topic in settings.pose_topics]
        self._port_topic = host.resolve(settings.port_topic)
        self._forces_topic = host.resolve(settings.contact_force_topic)
        self._seen_docks: dict[str, Pose] = {}

    def inputs(self) -> list[PartInput]:
        s, inputs = self.settings, self.port.inputs()
        # A lone dock's silence is in the status. One of several would go unnoticed.
        is_lone = len(s.pose_topics) + len(s.fixed_docks) == 1
        for topic, name in zip(s.pose_topics, self._dock_topics, strict=True):
            inputs.append(
                PartInput(
                    'geometry_msgs/msg/Pose',
                    topic,
                    partial(self._on_dock, name),
                    latest_only=True,
                    lasting=True,
                    reports_silence=is_lone,
                )
            )
        if s.min_contact_force:
            forces, topic = 'std_msgs/msg/Float64MultiArray', s.contact_force_topic
            inputs.append(PartInput(forces, topic, self._on_forces, reports_silence=True))
        return inputs

    def begin(self, time: float) -> None:
        self.port.begin(time)
        self._dock: str | None = None  # the one that the port is on, live or not
        self._since = time
        self._force: tuple[float, float] | None = None  # newtons, and when
        self._pressed = -math.inf  # when the force was last enough
        # The last few of each source, and when the latest was first seen.
        self._stamps: dict[str, tuple[tuple[float, ...], int]] = {}
        self._complete = self.host.wall  # when no input was last missing
        self.reconfigure(time)

    def reconfigure(self, time: float) -> None:
        self._limits, self._fixed_docks = self.settings.limits, self.settings.fixed_docks

    def _on_dock(self, name: str, message: Any, time: float) -> None:
        self._seen_docks[name] = messages.pose(message.position, message.orientation)

    def _on_forces(self, message: Any, time: float) -> None:
        if not len(message.data):
            raise messages.BadMessage('it is empty; publish a force for each load cell')
        self._force = (messages.finite(sum(message.data), 'the force'), time)
        if self._force[0] >= self.settings.min_contact_force:
            self._pressed = time

    def update(self, now: float) -> None:
        host = self.host
        self.detection = None
        try:
            dock, status = self._find_contact(now)
            self._complete = host.wall
        except Missing as missing:
            dock, status = None, str(missing)
            if self._dock or host.wall - self._complete > GRACE:
                topic, text = self._awaited, f'not docked: {status}'
                if isinstance(missing, Stale):
                    host.warn(Notice('dock_input_stale', topic, text))
                else:
                    host.warn(Notice('dock_input_missing', topic, text))
        if dock != self._dock:
            self._dock, self._since = dock, now
            host.inform(status if dock else f'undocked: {status}')
        robot = host.namespace or host.full_name
        claim = Claim(robot, dock, self._since, host.full_name)
        served = self.board.claim(claim, self.settings.exclusive)
        fault = self._why_no_power(now, served, robot) if dock else None
        self.board.announce(claim, served == robot, self.bus, bool(dock and not fault))
        self.is_charging = any(self.board.feeding[self.bus].values())
        self.status = f'on {dock}, but {fault}' if fault else status

    @property
    def docks(self) -> dict[str, Pose]:
        return self._fixed_docks | self._seen_docks

    @property
    def dock(self) -> str | None:
        """The dock that the port is on, whether or not it gives power."""
        return self._dock

    def _detect(self, port: Sighting, now: float) -> None:
        try:
            base = self.port.locate_base(self.settings)
        except Missing as missing:
            text = f'cannot publish detected_dock_pose: {missing}'
            self.host.warn(Notice('no_base_pose', '', text))
            return
        if tag := detect(self.settings, base.pose, port.pose, self.docks.values()):
            self.detection = Sighting(tag, min(base.time, now))

    def clearance(self) -> float:
        """Return how far the port must go at least to reach a dock. Its pose must be known."""
        x, y, _ = self.port.locate(self.settings).pose.position
        contacts = (dock.shifted(self._limits.contacts_offset) for dock in self.docks.values())
        nearest = min((math.dist((x, y), each.position[:2]) for each in contacts), default=math.inf)
        return nearest - self._limits.tolerance

    def _find_contact(self, now: float) -> Contact:
        """Return the dock that the port is on, or raise Missing for the topic `_awaited`."""
        docks, self._awaited = self.docks, self._port_topic
        topics = '' if docks else ', '.join(self._dock_topics)
        no_dock = f'no dock pose on {topics}; bridge it, or give dock_poses'
        try:
            port = self.port.locate(self.settings)
        except Missing as missing:
            raise Missing(missing if docks else f'{no_dock}; and {missing}') from None
        if not docks:
            self._awaited = topics
            raise Missing(no_dock)
        self.has_had_poses = True
        if port.time != TIMELESS:
            self._require_fresh(self.port.source, port.time, now)
        if self.settings.publish_detected_pose:
            self._detect(port, now)
        contact = find_contact(self._limits, port.pose, docks, self._dock)
        if contact.dock and (least := self.settings.min_contact_force):
            self._awaited = self._forces_topic
            if self._force is None:
                raise Missing(f'no forces on {self._forces_topic}; run a load_cell_array there')
            newtons, stamp = self._force
            self._require_fresh(self._forces_topic, stamp, now)
            is_held = contact.dock == self._dock and stamp - self._pressed < LIFT_OFF
            if newtons < least and not is_held:
                return Contact(
                    None, f'{newtons:.1f} N on the contacts, at least {least:.1f} needed'
                )
        return contact

    def _require_fresh(self, source: str, stamp: float, now: float) -> None:
        stamps, heard = self._stamps.get(source, ((), 0))
        if stamps[-1:] != (stamp,):
            stamps, heard = self._stamps[source] = (*stamps[-2:], stamp), self.host.wall
        age, timeout = now - stamp, self.settings.pose_timeout
        if age <= timeout + ROUNDING:
            return
        if timeout == DEFAULT_TIMEOUT:
            timeout = min((2.0 * (b - a) for a, b in pairwise(stamps)), default=SLOWEST)
        if age > timeout + ROUNDING and self.host.is_overdue(heard, PATIENCE):
            raise Stale(
                f'{source} is stale, {age:.1f} s old; check its publisher, or raise pose_timeout'
            )

    def _why_no_power(self, now: float, served: str | None, robot: str) -> str | None:
        s = self.settings
        if not s.dock_powered:
            return 'the dock has no power'
        if served != robot:
            return f'it is serving {served}'
        return 'the contacts bounce' if s.bounces(self.host.full_name, now) else None


def detect(settings: DockSettings, base: Pose, port: Pose, docks: Iterable[Pose]) -> Pose | None:
    """Return the tag of the nearest dock in range, in the frame of the robot's `base`.

    The tag is placed from where that base stands when docked, so one Nav2 file fits any robot.
    """
    offset = settings.limits.contacts_offset
    contacts = min(
        (dock.shifted(offset) for dock in docks),
        key=lambda each: math.dist(each.position, base.position),
    )
    if math.dist(contacts.position, base.position) > settings.detection_range:
        return None
    heading = contacts.yaw + settings.yaw_offset
    if math.isinf(settings.limits.yaw_tolerance) and abs(wrap_angle(port.yaw - heading)) > 2:
        heading += math.pi  # any heading docks, so this dock can be entered from either end
    port_on_robot = base.inverse().compose(port)
    docked_port = Pose(contacts.position, Pose.planar(0.0, 0.0, heading).orientation)
    docked_base = docked_port.compose(port_on_robot.inverse())
    docks_backwards = port_on_robot.position[0] < -settings.tolerance
    way_in = docked_base.compose(Pose.planar(0.0, 0.0, math.pi if docks_backwards else 0.0))
    tag = way_in.shifted((settings.detection_offset, 0.0, 0.0)).compose(TAG)
    return base.inverse().compose(tag)
