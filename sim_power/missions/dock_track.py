"""Whether a recorded robot was on a live dock, by a dock detector's settings."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from sim_power import messages
from sim_power.docking.contact import find_contact
from sim_power.docking.settings import DockSettings
from sim_power.geometry import Pose
from sim_power.logs.bag import TF
from sim_power.logs.profile import Floats
from sim_power.missions.tracks import Feed, Track
from sim_power.system.configuration import NodeConfig

TIMELESS = math.inf  # the stamp of what cannot grow old


class Frames:
    """The latest recorded transform of each frame."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Pose, float]] = {}

    def take(self, is_static: bool, message: Any, time: float) -> None:
        for link in message.transforms:
            pose = messages.pose(link.transform.translation, link.transform.rotation)
            parent, stamp = link.header.frame_id.lstrip('/'), TIMELESS if is_static else time
            self._links[link.child_frame_id.lstrip('/')] = (parent, pose, stamp)

    def locate(self, frame: str, world: str) -> tuple[Pose, float] | None:
        """Return a frame's pose in another, and the stamp of the oldest link between them."""
        of_world = self._in_ancestors(world)
        for ancestor, (pose, stamp) in self._in_ancestors(frame).items():
            if ancestor in of_world:
                origin, its_stamp = of_world[ancestor]
                return origin.inverse().compose(pose), min(stamp, its_stamp)
        return None

    def _in_ancestors(self, frame: str) -> dict[str, tuple[Pose, float]]:
        found: dict[str, tuple[Pose, float]] = {}
        frame, pose, oldest = frame.lstrip('/'), Pose(), TIMELESS
        while frame not in found:
            found[frame] = (pose, oldest)
            if frame in self._links:
                frame, link, stamp = self._links[frame]
                pose, oldest = link.compose(pose), min(oldest, stamp)
        return found


class DockTrack(Track):
    def __init__(self, grid: Floats, node: NodeConfig, warn: Callable[[str], None]) -> None:
        super().__init__(grid)
        self.node, self._warn = node, warn
        self.settings: DockSettings = node.settings
        self._limits, self._docks = self.settings.limits, self.settings.fixed_docks
        self._frames = Frames()
        self._odometry: tuple[Pose, float] | None = None
        self._force = (0.0, -math.inf)
        self._held: str | None = None
        self._has_located = False

    @property
    def port_topic(self) -> str:
        s = self.settings
        return self.node.resolve(s.tf_topic if s.pose_source == 'tf' else s.odometry_topic)

    def feeds(self) -> list[Feed]:
        s, topic = self.settings, self.port_topic
        feeds = [Feed(topic, ('nav_msgs/msg/Odometry',), self._on_odometry)]
        if s.pose_source == 'tf':
            feeds = [
                Feed(topic, (TF,), partial(self._frames.take, False)),
                Feed(f'{topic}_static', (TF,), partial(self._frames.take, True), False, True),
            ]
        for name in map(self.node.resolve, s.pose_topics):
            on_dock = partial(self._on_dock, name)
            feeds.append(Feed(name, ('geometry_msgs/msg/Pose',), on_dock, lasting=True))
        if s.min_contact_force:
            forces = self.node.resolve(s.contact_force_topic)
            feeds.append(Feed(forces, ('std_msgs/msg/Float64MultiArray',), self._on_forces))
        return feeds

    def value(self, time: float) -> float:
        s, port, held = self.settings, self._odometry, self._held
        if s.pose_source == 'tf':
            port = self._frames.locate(s.charging_port_frame, s.world_frame)
        self._has_located = self._has_located or port is not None
        if time == self.grid[-1] and s.pose_source == 'tf' and not self._has_located:
            self._warn(
                f'no transform joins {s.world_frame} to {s.charging_port_frame}, so it never '
                'docks; record /tf_static too, or set world_frame and charging_port_frame'
            )
        newtons, pressed = self._force
        presses = newtons >= s.min_contact_force and time - pressed <= s.pose_timeout
        self._held, touches = None, presses or not s.min_contact_force
        if port and self._docks and touches and time - port[1] <= s.pose_timeout:
            self._held = find_contact(self._limits, port[0], self._docks, held).dock
        is_live = s.dock_powered and not s.bounces(self.node.full_name, time)
        return float(self._held is not None and is_live)

    def _on_odometry(self, message: Any, time: float) -> None:
        base = messages.pose(message.pose.pose.position, message.pose.pose.orientation)
        self._odometry = (base.shifted(self.settings.port_offset), time)

    def _on_dock(self, name: str, message: Any, time: float) -> None:
        self._docks[name] = messages.pose(message.position, message.orientation)

    def _on_forces(self, message: Any, time: float) -> None:
        self._force = (messages.finite(sum(message.data), 'the force'), time)
