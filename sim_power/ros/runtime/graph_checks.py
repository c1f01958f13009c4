"""The runtime's slow look at the graph: topics' types, publishers' QoS, and what stays silent."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from sim_power.core.notices import Notice
from sim_power.ros.notice_log import log_notice
from sim_power.ros.runtime.dds import TypeClash
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.process import Process
from sim_power.ros.runtime.publisher import Publisher
from sim_power.ros.runtime.subscription import Subscription, type_clash

PERIOD = 0.25  # s of wall time
UNFED_PERIOD = 0.05
CPU_SHARE = 0.003  # the most of a core that a look at all of a large graph may take
UNFED_CPU_SHARE = 0.01  # and one at the inputs that are still waiting for a publisher
CLASH_PERIOD = 2.0
CLASH_CPU_SHARE = 0.001
DEMAND_PERIOD = 0.5
CLOCK_PATIENCE = 5.0


class GraphChecks:
    def __init__(self, process: Process[PowerNode[Any]]) -> None:
        self._process = process
        self._next = self._next_unfed = self._next_clashes = self._next_demand = 0.0
        self._had_clock: float | None = None
        self._epoch = 1
        self._unfed: list[Subscription] = []
        self._needed: list[Publisher] = []

    def run(self) -> None:
        now = time.monotonic()
        if now >= self._next:
            self._check_clock(now)
            self._next = now + _run_paced(self._check_nodes, PERIOD, CPU_SHARE)
        if now >= self._next_unfed:
            self._look_for_clock()
            self._process.board.exchange()
            self._next_unfed = now + _run_paced(self._connect_unfed, UNFED_PERIOD, UNFED_CPU_SHARE)
        if now >= self._next_clashes and self._process.nodes:
            pause = _run_paced(self._report_clashes, CLASH_PERIOD, CLASH_CPU_SHARE)
            self._next_clashes = now + pause
        if now >= self._next_demand and self._process.topics.dormant:
            pause = _run_paced(self._find_needed_outputs, DEMAND_PERIOD, CPU_SHARE)
            self._next_demand = now + pause
            self._open_needed_outputs()  # done once for each, so it need not delay the next look

    def _check_nodes(self) -> None:
        subscriptions = self._process.topics.all_subscriptions()
        self._unfed = [s for s in subscriptions if not (s.is_occasional or s.is_connected)]
        for subscription in subscriptions:
            subscription.match_publishers()
        for node in self._process.nodes:
            node.check_graph()
            node.check_waits()

    def _look_for_clock(self) -> None:
        undecided = [node for node in self._process.ros_nodes if node.takes_any_clock]
        if undecided and undecided[0].count_publishers(undecided[0].resolve_topic_name('/clock')):
            self._process.logger.info('/clock is published, so the power system follows it')
            for node in undecided:
                node.switch_clock(True)

    def _check_clock(self, now: float) -> None:
        sim = self._process.sim_clock
        node = next((node.ros for node in self._process.nodes[::-1] if node.clock is sim), None)
        if sim is None or node is None:
            return
        if self._had_clock is None or (sim.epoch and sim.reader.publisher_count()):
            self._had_clock = now
        if now - self._had_clock > CLOCK_PATIENCE:
            if not self._process.no_clock:
                text = 'use_sim_time is on but nothing publishes /clock, so no time passes'
                fix = 'start the simulator and bridge its clock, or set use_sim_time to false'
                self._process.no_clock = Notice('no_clock', '', text, fix)
                log_notice(node.get_logger(), self._process.no_clock)
            return
        self._process.no_clock = None
        if sim.epoch > self._epoch:
            self._epoch = sim.epoch
            self._process.logger.info('the clock jumped back, so the power system starts afresh')

    def _connect_unfed(self) -> None:
        self._unfed = [each for each in self._unfed if not each.is_connected]
        for subscription in self._unfed:
            subscription.match_publishers()
        if flexible := [each for each in self._unfed if each.is_flexible]:
            self._resolve_types(flexible)

    def _resolve_types(self, unfed: list[Subscription]) -> None:
        """Subscribe with whichever of its types a topic has. Subscribing with two would fail."""
        graph = dict(unfed[0].node.ros.get_topic_names_and_types())
        for subscription in unfed:
            found = graph.get(subscription.name, [])
            if len(found) > 1:
                publishers = subscription.node.ros.get_publishers_info_by_topic(subscription.name)
                found = [info.topic_type for info in publishers] or found
            usable = [name for name in found if subscription.accepts(name)]
            if usable and not (subscription.reader and subscription.type_name in usable):
                self._process.topics.release(subscription.name, usable[0])
                subscription.open(usable[0])

    def _report_clashes(self) -> None:
        """Warn of a publisher whose type an input cannot read. DDS drops its messages unseen."""
        for ros_node in self._process.ros_nodes:
            ros_node.check_graph()
        graph = dict(self._process.ros_nodes[0].get_topic_names_and_types())
        for subscription in self._process.topics.all_subscriptions():
            types = graph.get(subscription.name, ()) if subscription.is_needed else ()
            if not any(map(subscription.types_instead_of, types)):
                continue
            for info in subscription.node.ros.get_publishers_info_by_topic(subscription.name):
                if wanted := subscription.types_instead_of(info.topic_type):
                    text = f'cannot read the {info.topic_type} that is published on it'
                    fix = f'publish {" or ".join(wanted)}'
                    subscription.node.warn(
                        Notice('wrong_message_type', subscription.name, text, fix)
                    )

    def _find_needed_outputs(self) -> None:
        graph = dict(self._process.ros_nodes[0].get_topic_names_and_types())
        self._needed = [each for each in self._process.topics.dormant if _is_needed(each, graph)]

    def _open_needed_outputs(self) -> None:
        for publisher in self._needed:
            self._process.topics.dormant.remove(publisher)
            try:
                publisher.open()
            except TypeClash:
                publisher.node.warn(type_clash(publisher.name, 'publish it'))


def _is_needed(publisher: Publisher, graph: dict[str, list[str]]) -> bool:
    """Tell whether an output has a subscriber that it cannot reach in memory."""
    in_memory = len(publisher.subscriptions)
    if publisher.is_direct and not in_memory:
        return True  # its battery is in another process, which should not have to wait
    name = publisher.name
    return name in graph and publisher.node.ros.count_subscribers(name) > in_memory


def _run_paced(work: Callable[[], None], period: float, cpu_share: float) -> float:
    """Do the work, and return how long to wait so that it keeps to its share of a core."""
    cpu = time.thread_time()
    work()
    return max(period, (time.thread_time() - cpu) / cpu_share)
