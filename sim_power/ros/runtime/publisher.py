"""One output of a node, which costs nothing while nobody listens."""

from __future__ import annotations

from typing import Any

from rclpy.event_handler import PublisherEventCallbacks

from sim_power.ros.runtime.dds import qos
from sim_power.ros.runtime.subscription import Subscription

DEPTH = 20  # DDS allocates a queue whole, and a fleet has a thousand of them


class Publisher:
    """A PowerNode's reliable publisher. With `direct`, this process gets its messages in memory."""

    def __init__(
        self,
        node: Any,
        message_type: Any,
        topic: str,
        *,
        latched: bool = False,
        direct: bool = False,
    ) -> None:
        self.message_type = message_type
        self.subscriptions: list[Subscription] = []
        self._node = node
        self._latched = latched
        self._publisher = node.create_publisher(
            message_type,
            topic,
            qos(1 if latched else DEPTH, latched=latched),
            event_callbacks=PublisherEventCallbacks(use_default_callbacks=False),
        )
        self._listeners = self._publisher.handle.get_subscription_count
        self.name: str = self._publisher.topic_name
        if direct:
            node.process.topics.add_direct_publisher(self)

    @property
    def is_wanted(self) -> bool:
        return self._latched or self._listeners() > 0

    def send(self, message: Any) -> None:
        for subscription in self.subscriptions:
            subscription.hand_over(message, self._node.clock.now)
        if self._latched or self._listeners() > len(self.subscriptions):
            self._publisher.publish(message)

    def send_data(self, data: Any) -> None:
        """Send a std_msgs value."""
        if self.subscriptions or self.is_wanted:
            self.send(self.message_type(data=data))

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)
