"""Where a robot's charging port is, from TF or from odometry."""

from __future__ import annotations

from typing import Any, NamedTuple

from rclpy.time import Time

from sim_power import messages
from sim_power.docking.settings import DockSettings
from sim_power.errors import InputError
from sim_power.geometry import Pose
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.subscription import Subscription

LATEST = Time()
TF_MESSAGE = ('tf2_msgs/msg/TFMessage',)


class Missing(Exception):
    """An input that docking needs is not there. The text names it and the cure."""


class Sighting(NamedTuple):
    pose: Pose
    stamp: float | None  # None if it cannot grow old


class OdometryPort:
    def __init__(self, node: PowerNode[DockSettings]) -> None:
        self._node = node
        self._base: Sighting | None = None
        self._inbox = node.listen(
            'nav_msgs/msg/Odometry',
            node.settings.odometry_topic,
            self._on_odometry,
            depth=1,
            lean=True,
        )
        self.source = self._inbox.name

    def forget(self) -> None:
        self._base = None

    def locate(self) -> Sighting:
        if self._base is None:
            raise Missing(f'no odometry on {self.source}; publish it, or set odometry_topic')
        return Sighting(self._base.pose.shifted(self._node.settings.port_offset), self._base.stamp)

    def _on_odometry(self, message: Any, time: float) -> None:
        pose = message.pose.pose
        self._base = Sighting(messages.pose(pose.position, pose.orientation), time)


class TfPort:
    def __init__(self, node: PowerNode[DockSettings]) -> None:
        s = node.settings
        self._frames = (s.world_frame.lstrip('/'), s.charging_port_frame.lstrip('/'))
        key = (TfFeed, node.resolve_topic_name(s.tf_topic))
        self._feed = node.runtime.shared(key, lambda: TfFeed(node, s.tf_topic))
        self.source = 'the transform from {} to {}'.format(*self._frames)

    def forget(self) -> None:
        """The feed starts afresh by itself, once for all who share it."""

    def locate(self) -> Sighting:
        return self._feed.look_up(*self._frames)


class TfFeed:
    """A tf2_ros buffer that is filled in batches. TransformListener would need an executor."""

    def __init__(self, node: PowerNode[Any], topic: str) -> None:
        try:
            import tf2_ros
        except ImportError:
            raise InputError(
                f'{node.config.full_name}: pose_source: tf needs tf2_ros, which is not installed; '
                'source a full ROS 2, or set pose_source: odometry'
            ) from None
        self._tf2, self._node = tf2_ros, node
        self._static: dict[str, Any] = {}
        self._run: object = None
        self._pumped = 0
        self._moving = Subscription(node, TF_MESSAGE, topic, self._on_moving, stamp=_first_stamp)
        self._fixed = Subscription(
            node, TF_MESSAGE, f'{topic}_static', self._on_fixed, latched=True, lasting=True
        )

    def look_up(self, world: str, port: str) -> Sighting:
        self._refresh()
        try:
            found = self._buffer.lookup_transform_core(world, port, LATEST)
        except self._tf2.TransformException:
            raise Missing(
                f'no transform from {world} to {port} on {self._moving.name}; '
                'publish it, or set world_frame and charging_port_frame'
            ) from None
        pose = messages.pose(found.transform.translation, found.transform.rotation)
        return Sighting(pose, messages.stamp_of(found))

    def _refresh(self) -> None:
        timeline = self._node.timeline
        if self._run != (timeline, timeline.epoch):
            # A buffer keeps the old run's transforms, and refuses the new run's as too old.
            self._run, self._buffer = (timeline, timeline.epoch), self._tf2.Buffer()
            self._moving.restart()
            for transform in self._static.values():
                self._buffer.set_transform_static(transform, 'sim_power')
        if self._pumped != timeline.polled:
            self._pumped = timeline.polled
            self._node.pump([self._fixed, self._moving])

    def _on_moving(self, message: Any, time: float) -> None:
        for transform in message.transforms:
            self._buffer.set_transform(_checked(transform), 'sim_power')

    def _on_fixed(self, message: Any, time: float) -> None:
        for transform in message.transforms:
            self._buffer.set_transform_static(_checked(transform), 'sim_power')
            self._static[transform.child_frame_id] = transform


def _first_stamp(message: Any) -> float | None:
    return messages.stamp_of(message.transforms[0]) if message.transforms else None


def _checked(transform: Any) -> Any:
    messages.pose(transform.transform.translation, transform.transform.rotation)
    return transform
