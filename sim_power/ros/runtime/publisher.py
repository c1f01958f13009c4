"""One output of a node, which costs nothing while nobody listens."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.event_handler import PublisherEventCallbacks

from sim_power.ros.runtime.dds import qos
from sim_power.ros.runtime.subscription import Subscription

DEPTH = 20  # DDS allocates a queue whole, and a fleet has a thousand of them
FLEET_DEPTH = 1000  # for a publisher on which every robot may speak in one pass


class Publisher:
    """A PowerNode's reliable publisher. With `direct`, this process gets its messages in memory.

    In a minimal graph it has no endpoint until it is needed, unless it is `essential`.
    """

    def __init__(
        self,
        node: Any,
        message_type: Any,
        topic: str,
        *,
        latched: bool = False,
        direct: bool = False,
        essential: bool = False,
        depth: int = DEPTH,
    ) -> None:
        self.node, self.message_type = node, message_type
        self.name: str = node.resolve(topic)
        self.is_direct = direct
        self.subscriptions: list[Subscription] = []  # those that it hands its messages to
        self._topic, self._latched, self._depth = topic, latched, depth
        self._publisher: Any = None
        self._data = self._message = None  # the last value sent, and its message
        self._kept: Any = None  # a latched message that waits for the endpoint
        if essential or not node.ros.is_minimal:
            self.open()
        else:
            node.process.topics.dormant.append(self)
        if direct:
            node.process.topics.add_direct_publisher(self)

    def open(self) -> None:
        self._publisher = self.node.ros.create_publisher(
            self.message_type,
            self.node.address(self._topic),
            qos(1 if self._latched else self._depth, latched=self._latched),
            event_callbacks=PublisherEventCallbacks(use_default_callbacks=False),
        )
        self._listeners = self._publisher.handle.get_subscription_count
        for subscription in self.subscriptions:
            subscription.local_publishers += 1
        if self._kept is not None:
            self.send(self._kept)

    def join(self, subscription: Subscription) -> None:
        self.subscriptions.append(subscription)
        if self._publisher:
            subscription.local_publishers += 1

    @property
    def is_wanted(self) -> bool:
        return bool(
            self.subscriptions or self._latched or (self._publisher and self._is_wanted_on_dds())
        )

    def has_listeners(self, count: int) -> bool:
        """Tell whether it has that many in this process, or any beyond it."""
        return len(self.subscriptions) >= count or self._is_wanted_on_dds()

    def send(self, message: Any) -> None:
        for subscription in self.subscriptions:
            subscription.hand_over(message, self.node.clock)
        if self._is_wanted_on_dds():
            self._publisher.publish(message)
        elif self._latched:
            self._kept = message

    def send_stand_in(self, value: Any, to_message: Callable[[Any], Any]) -> None:
        """Send a value whose message is built only for those who need the real one."""
        for subscription in self.subscriptions:
            message = value if subscription.source.common_fields else to_message(value)
            subscription.hand_over(message, self.node.clock)
        if self._is_wanted_on_dds():
            self._publisher.publish(to_message(value))

    def send_data(self, data: Any) -> None:
        """Send a std_msgs value."""
        if self.is_wanted:
            if data is not self._data:
                self._data, self._message = data, self.message_type(data=data)
            self.send(self._message)

    def post(self, data: bytes) -> None:
        """Send a serialized message, which only DDS can carry, when this pass ends."""
        self.node.process.topics.outbox.append((self._publisher, data))

    def close(self) -> None:
        self.node.ros.destroy_publisher(self._publisher)

    def _is_wanted_on_dds(self) -> bool:
        if self._publisher is None:
            return False
        return self._latched or self._listeners() > len(self.subscriptions)


def common_publisher(node: Any, message_type: Any, topic: str) -> Publisher:
    """Return the one publisher of a topic that all the hosts of a ROS node speak on."""
    shared, key = node.process.shared, (node.ros, node.resolve(topic))
    if key not in shared:
        depth = FLEET_DEPTH if node.ros.is_minimal else DEPTH
        shared[key] = Publisher(node, message_type, topic, essential=True, depth=depth)
    publisher: Publisher = shared[key]
    return publisher
