"""Running one node or hundreds in a process: one loop for data, and one thread for services."""

from __future__ import annotations

import gc
import math
import threading
import time
from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from sim_power.config.nodes import NodeConfig
from sim_power.core.notices import Notice
from sim_power.ros.notice_log import log_notice
from sim_power.ros.runtime.clock import LiveClock
from sim_power.ros.runtime.dds import Alarm, Reader, Services, Waiter
from sim_power.ros.runtime.fleet_node import FleetNode
from sim_power.ros.runtime.graph_checks import GraphChecks
from sim_power.ros.runtime.node import PowerNode, follow_clocks
from sim_power.ros.runtime.process import Process
from sim_power.ros.runtime.ros_node import RosNode
from sim_power.ros.runtime.subscription import pump

SHORTEST_WAIT, LONGEST_WAIT = 0.004, 0.1  # s of wall time between passes
YOUNG_OBJECTS = 50_000  # between garbage collections
OVERSLEEP = 0.001  # waking just early would cost a second pass


class Runtime(Process[PowerNode[Any]]):
    def __init__(self, ros_args: Sequence[str] = ()) -> None:
        super().__init__(ros_args)
        self._graph_checks = GraphChecks(self)
        self._fleet: FleetNode | None = None
        self._dues: dict[LiveClock, float] = {}  # when the first node on each clock is due again
        self._ranks: dict[str, int] = {}  # of the nodes' names, in the order of the file

    def __enter__(self) -> Runtime:
        return self

    def __exit__(self, *error: object) -> None:
        for subscription in self.topics.all_subscriptions():
            subscription.close()
        self.board.close()
        if self.sim_clock:
            self.sim_clock.reader.close()
        for ros_node in self.ros_nodes:
            ros_node.destroy_node()
        self.context.try_shutdown()

    def use_one_node(self, full_name: str, configs: Sequence[NodeConfig]) -> None:
        """Make the graph minimal: `configs`, which are yet to be added, will share one ROS node."""
        self._fleet = FleetNode(self, full_name, configs)

    def add(self, node_type: type[PowerNode[Any]], config: NodeConfig) -> None:
        ros = self._fleet or RosNode(self, config.name, config.namespace, config.ros_parameters)
        node = node_type(ros, config)
        # A fleet's pass is faster if nodes that run the same code follow each other.
        self._ranks.setdefault(config.name, len(self._ranks))
        insort(self.nodes, node, key=lambda each: (each.goes_last, self._ranks[each.config.name]))

    def add_file_faults(self, faults: Iterable[Notice]) -> None:
        """Give each to the node that it is about, or else to all."""
        for fault in faults:
            about = [node for node in self.nodes if node.full_name == fault.subject.split(': ')[0]]
            for node in about or self.nodes:
                node.keep(fault, is_standing=True)

    def spin_once(self) -> None:
        """Make one pass over all nodes. A request can get the lock between any two."""
        with self.lock:
            follow_clocks(self)
            self._graph_checks.run()
        dues = self._dues = {}
        for node in self.nodes:
            clock = node.clock
            if clock.now >= node.due or clock.polled >= node.next_heartbeat:
                with self.lock:
                    node.serve()
            if node.epoch and node.due < dues.get(clock, math.inf):
                dues[clock] = node.due
        with self.lock:
            self.topics.flush()
            self._pump_urgent()

    def spin(self, until: Callable[[], bool]) -> None:
        # A pass leaves next to no cycles, and a full collection would walk the whole fleet.
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS)
        with self._watching_idle_inputs(), self._answering_requests():
            while not until():
                cpu = time.thread_time()
                self.spin_once()
                ended, worked = time.monotonic(), time.thread_time() - cpu
                # Resting as long as the pass worked leaves the simulator its share of the machine.
                with self.lock:
                    pause = max(self._until_due(), worked, SHORTEST_WAIT)
                self._rest(ended + pause)

    def _until_due(self) -> float:
        waits = (clock.wall_seconds_until(due) + OVERSLEEP for clock, due in self._dues.items())
        return min([LONGEST_WAIT, *waits])

    def _rest(self, until: float) -> None:
        """Sleep, while passing urgent messages on. A clock that was silent ends the sleep."""
        clock = [self.sim_clock.reader] if self.sim_clock and self.sim_clock.is_quiet else []
        while (left := until - time.monotonic()) > 0.0:
            with self.lock:
                groups = self.topics.urgent.values()
                urgent = [each.reader for group in groups for each in group if each.reader]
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
        for subscriptions in self.topics.urgent.values():
            pump(subscriptions)

    def _watching_idle_inputs(self) -> AbstractContextManager[None]:
        if not self._fleet:
            return nullcontext()
        inputs = self.topics.all_subscriptions()
        readers = [each.reader for each in inputs if each.reader and each.is_occasional]
        return IdleWatch(self.context, self.lock, readers)

    @contextmanager
    def _answering_requests(self) -> Iterator[None]:
        services, done = Services(self.context, self.ros_nodes), threading.Event()

        def answer() -> None:
            while not done.is_set():
                try:
                    services.answer_next()
                except Exception as error:  # one malformed request must not end all services
                    text = f'a service request failed with {error!r}'
                    log_notice(self.logger, Notice('failed_request', '', text))

        thread = threading.Thread(target=answer, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            services.alarm.ring()
            thread.join()
            services.close()


class IdleWatch:
    """Spares the loop the inputs on which nothing has ever come, which are most of a fleet's.

    It marks readers as idle, and sleeps on them in a thread until each has its first message.
    """

    def __init__(self, context: Any, lock: Any, readers: Iterable[Reader]) -> None:
        self._context, self._lock, self._readers = context, lock, list(readers)
        self._alarm, self._is_done = Alarm(context), False
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> None:
        for reader in self._readers:
            reader.is_idle, reader.on_close = True, self._alarm.ring
        self._thread.start()

    def __exit__(self, *error: object) -> None:
        self._is_done = True
        self._alarm.ring()
        self._thread.join()
        self._alarm.close()

    def _watch(self) -> None:
        try:
            while not self._is_done:
                with self._lock:
                    idle = [reader for reader in self._readers if reader.is_idle]
                    waiter = Waiter(self._context, idle, self._alarm)
                for reader in waiter.wait(None):
                    reader.is_idle = False
        finally:
            for reader in self._readers:
                reader.is_idle, reader.on_close = False, None
