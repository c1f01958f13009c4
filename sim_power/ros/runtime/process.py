"""What the nodes of one process share: the ROS context, the lock, the clocks and the topics."""

from __future__ import annotations

import threading
import uuid
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, Generic, TypeVar

from rclpy.logging import get_logger

from sim_power.core.notices import Notice
from sim_power.ros.runtime.clock import LiveClock, SimClock, WallClock
from sim_power.ros.runtime.dds import start_context
from sim_power.ros.runtime.fault_board import FaultBoard
from sim_power.ros.runtime.publisher import Publisher
from sim_power.ros.runtime.subscription import Subscription

N = TypeVar('N')


class Process(Generic[N]):
    def __init__(self, ros_args: Sequence[str] = ()) -> None:
        self.ros_args = ros_args
        self.context = start_context(ros_args)
        self.logger = get_logger('sim_power')
        self.lock = threading.RLock()
        self.nodes: list[N] = []
        self.ros_nodes: list[Any] = []  # one for each of `nodes`, or one for all
        self.topics = Topics()
        self.wall_clock = WallClock()
        self.sim_clock: SimClock | None = None
        self.followed = (0, 0)  # the count of nodes and the sim clock's epoch, when all last began
        self.shared: dict[Hashable, Any] = {}  # such as the listener of a TF topic
        self.id, self.board = uuid.uuid4().hex, FaultBoard(self)
        self.no_clock: Notice | None = None  # while the nodes that follow /clock wait for it

    def clock_for(self, node: Any) -> LiveClock:
        if not node.get_parameter('use_sim_time').value:
            return self.wall_clock
        self.sim_clock = self.sim_clock or SimClock(node)
        return self.sim_clock


class Topics:
    """The subscriptions of a process, and the publishers that hand them messages in memory."""

    def __init__(self) -> None:
        self.urgent: dict[object, list[Subscription]] = defaultdict(list)  # by node
        self.dormant: list[Publisher] = []  # those of a minimal graph that have no endpoint yet
        self.outbox: list[tuple[Any, bytes]] = []  # each with its rclpy publisher
        self._subscriptions: dict[str, list[Subscription]] = defaultdict(list)
        self._publishers: dict[str, list[Publisher]] = defaultdict(list)

    def all_subscriptions(self) -> list[Subscription]:
        return [each for group in self._subscriptions.values() for each in group]

    def readers_of(self, topic: str) -> int:
        return sum(bool(each.reader) for each in self._subscriptions[topic])

    def direct_publishers(self, topic: str) -> list[Publisher]:
        return self._publishers[topic]

    def add_subscription(self, subscription: Subscription) -> None:
        self._subscriptions[subscription.name].append(subscription)
        if subscription.source.urgent:
            self.urgent[subscription.node].append(subscription)
        for publisher in self._publishers[subscription.name]:
            _join(publisher, subscription)

    def add_direct_publisher(self, publisher: Publisher) -> None:
        self._publishers[publisher.name].append(publisher)
        for subscription in self._subscriptions[publisher.name]:
            _join(publisher, subscription)

    def flush(self) -> None:
        """Send the outbox. One burst costs less than waking its listeners for every message."""
        batch, self.outbox = self.outbox, []
        for publisher, data in batch:
            publisher.publish(data)

    def release(self, topic: str, for_type: str) -> None:
        """Close the readers that could take a topic's new type, as a process can hold only one."""
        for each in self._subscriptions[topic]:
            if each.reader and each.type_name != for_type and each.accepts(for_type):
                each.close()


def _join(publisher: Publisher, subscription: Subscription) -> None:
    if subscription.reader and subscription.reader.message_type is publisher.message_type:
        publisher.join(subscription)
