"""Running one node or hundreds in a process: one loop for data, and one thread for services."""

from __future__ import annotations

import importlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import rclpy
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions

from sim_power.errors import InputError
from sim_power.ros.runtime.clock import SimTimeline, Timeline
from sim_power.ros.runtime.dds import Services, Waiter
from sim_power.ros.runtime.graph_checks import GraphChecks
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher
from sim_power.ros.runtime.subscription import Subscription
from sim_power.system.configuration import NodeConfig

T = TypeVar('T')

SHORTEST_WAIT, LONGEST_WAIT = 0.004, 0.1  # s of wall time between passes
OVERSLEEP = 0.001  # waking just early would cost a second pass


class Runtime:
    def __init__(self, ros_args: Sequence[str] = ()) -> None:
        self.context = rclpy.Context()
        try:
            rclpy.init(
                args=['sim_power', *ros_args],
                context=self.context,
                signal_handler_options=SignalHandlerOptions.NO,
            )
        except RuntimeError as error:
            cause = str(error).split(', at ')[0].strip()
            raise InputError(f'ROS did not start ({cause}); check the --ros-args') from None
        self.logger = get_logger('sim_power')
        self.lock = threading.RLock()
        self.nodes: list[PowerNode[Any]] = []
        self.inboxes: dict[str, list[Subscription]] = defaultdict(list)
        self.wall = Timeline()
        self.sim: SimTimeline | None = None
        self._outlets: dict[str, list[Publisher]] = defaultdict(list)
        self._urgent: dict[PowerNode[Any], list[Subscription]] = defaultdict(list)
        self._shared: dict[object, Any] = {}
        self._survey = GraphChecks(self)

    def __enter__(self) -> Runtime:
        return self

    def __exit__(self, *error: object) -> None:
        for inboxes in self.inboxes.values():
            for inbox in inboxes:
                inbox.close()
        if self.sim:
            self.sim.reader.close()
        for node in self.nodes:
            node.destroy_node()
        self.context.try_shutdown()

    def add(self, config: NodeConfig) -> PowerNode[Any]:
        module, _, name = config.kind.node.partition(':')
        node_type = getattr(importlib.import_module(f'sim_power.ros.nodes.{module}'), name)
        node: PowerNode[Any] = node_type(self, config)
        self.nodes.append(node)
        # Batteries go last, so that they bill what the others reported in the same pass.
        self.nodes.sort(key=lambda node: node.config.kind.name == 'battery')
        return node

    def timeline_for(self, node: PowerNode[Any]) -> Timeline:
        if not node.get_parameter('use_sim_time').value:
            return self.wall
        self.sim = self.sim or SimTimeline(node)
        return self.sim

    def shared(self, key: object, make: Callable[[], T]) -> T:
        """Return the process's one object for `key`, such as the listener of a TF topic."""
        if key not in self._shared:
            self._shared[key] = make()
        made: T = self._shared[key]
        return made

    def add_inbox(self, inbox: Subscription) -> None:
        self.inboxes[inbox.name].append(inbox)
        if inbox.urgent:
            self._urgent[inbox.node].append(inbox)
        for outlet in self._outlets[inbox.name]:
            _join(outlet, inbox)

    def add_direct_outlet(self, outlet: Publisher) -> None:
        self._outlets[outlet.name].append(outlet)
        for inbox in self.inboxes[outlet.name]:
            _join(outlet, inbox)

    def release(self, topic: str, for_type: str) -> None:
        """Close the inboxes that could take a topic's new type, as a process can hold only one."""
        for inbox in self.inboxes[topic]:
            if inbox.reader and inbox.type_name != for_type and for_type in inbox.types:
                inbox.close()

    def spin_once(self) -> None:
        """Make one pass over all nodes. A request can get the lock between any two."""
        with self.lock:
            self._poll_clocks()
            self._survey.run()
        for node in self.nodes:
            with self.lock:
                node.serve()
        with self.lock:
            self._pump_urgent()

    def catch_up(self, node: PowerNode[Any]) -> None:
        """Bring a node up to this moment, so that a request acts neither early nor late."""
        self._poll_clocks()
        for neighbour in self.nodes:
            if neighbour.config.namespace == node.config.namespace:
                neighbour.serve()
        if node.has_begun:
            node.pump(node.inboxes)

    def spin(self, until: Callable[[], bool]) -> None:
        with self._answering_requests():
            while not until():
                began = time.monotonic()
                self.spin_once()
                ended = time.monotonic()
                # Resting as long as the pass took leaves the simulator its share of the machine.
                with self.lock:
                    pause = max(self._until_due(), ended - began, SHORTEST_WAIT)
                self._rest(ended + pause)

    def _poll_clocks(self) -> None:
        self.wall.poll()
        if self.sim:
            self.sim.poll()
        # All begin before any is served, as beginning empties a node's inboxes.
        for node in self.nodes:
            node.follow_clock()

    def _until_due(self) -> float:
        dues: dict[Timeline, float] = {}
        for node in self.nodes:
            if node.has_begun and node.due < dues.get(node.timeline, float('inf')):
                dues[node.timeline] = node.due
        waits = (timeline.wall_seconds_until(due) + OVERSLEEP for timeline, due in dues.items())
        return min([LONGEST_WAIT, *waits])

    def _rest(self, until: float) -> None:
        """Sleep, while passing urgent messages on. A clock that was silent ends the sleep."""
        clock = [self.sim.reader] if self.sim and self.sim.is_quiet else []
        while (left := until - time.monotonic()) > 0.0:
            with self.lock:
                urgent = [i.reader for ins in self._urgent.values() for i in ins if i.reader]
                waiter = Waiter(self.context, clock + urgent) if clock or urgent else None
            if waiter is None:
                time.sleep(left)
                return
            waiter.wait(left)
            if clock:
                return
            with self.lock:
                self._pump_urgent()

    def _pump_urgent(self) -> None:
        for node, inboxes in self._urgent.items():
            node.pump(inboxes)

    @contextmanager
    def _answering_requests(self) -> Iterator[None]:
        services, done = Services(self.context, self.nodes), threading.Event()

        def answer() -> None:
            while not done.is_set():
                try:
                    services.answer_next()
                except Exception as error:  # one malformed request must not end all services
                    self.logger.warning(f'a service request failed with {error!r}')

        thread = threading.Thread(target=answer, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            services.wake()
            thread.join()
            services.close()


def _join(outlet: Publisher, inbox: Subscription) -> None:
    if inbox.reader and inbox.reader.message_type is outlet.message_type:
        outlet.inboxes.append(inbox)
        inbox.local_outlets += 1
