"""Feeding a part, or a listener that parts share, from its subscriptions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sim_power.core.inputs import PartInput
from sim_power.core.notices import Notice
from sim_power.core.parts import Listener
from sim_power.core.timing import Stream, deliver
from sim_power.ros.runtime.subscription import Subscription


def subscribe(node: Any, sources: Sequence[PartInput]) -> list[Subscription]:
    subscriptions = [Subscription(node, source) for source in sources]
    for subscription in subscriptions:
        node.process.topics.add_subscription(subscription)
    return subscriptions


def pump(subscriptions: Sequence[Subscription]) -> None:
    """Hand the messages whose time has come to their handlers."""
    if deliveries := [delivery for each in subscriptions for delivery in each.due()]:
        deliver(deliveries, _skip)


def _skip(stream: Stream, why: str) -> None:
    stream.warn(Notice('skipped_message', stream.name, f'skipped a message{why}'))


class SharedInputs:
    """A listener that serves a whole process, on the clock of the node that first asked for it."""

    def __init__(self, node: Any, listener: Listener) -> None:
        self.listener = listener
        self._node = node
        self._subscriptions = subscribe(node, listener.inputs())
        self._run: object = None
        self._pumped = 0

    def refresh(self) -> None:
        clock = self._node.clock
        if self._run != (clock, clock.epoch):
            self._run = (clock, clock.epoch)
            for subscription in self._subscriptions:
                subscription.restart()
            self.listener.begin(clock.start)
        if self._pumped != clock.polled:
            self._pumped = clock.polled
            pump(self._subscriptions)
