"""The host of one part in a running system: its clock, its settings, its inputs and its log."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

from sim_power.config.nodes import NodeConfig
from sim_power.core.errors import printable
from sim_power.core.notices import Notice, Notices
from sim_power.core.params.declaration import Settings
from sim_power.core.parts import L, Part, new_faults
from sim_power.core.silence import Wait
from sim_power.core.timing import SECOND, next_update
from sim_power.ros.notice_log import Throttle, log_notice
from sim_power.ros.runtime.clock import LiveClock
from sim_power.ros.runtime.process import Process
from sim_power.ros.runtime.ros_node import RosNode
from sim_power.ros.runtime.subscription import SharedInputs, pump, subscribe
from sim_power.system.faults import FaultReport

P = TypeVar('P', bound=Part[Any])

HEARTBEAT = 4 * SECOND // 10  # of wall time between updates while the clock stands still
MOST_FAULTS = 20  # of one node
# The faults that no reset mends, and that would not be found again after one.
STANDING = {'type_clash', 'unknown_message_type', 'gate_feeds_itself', 'settings_unknown'}
_RUNS = itertools.count()


def follow_clocks(process: Process[PowerNode[Any]]) -> None:
    """Read the clocks, and begin the nodes whose clock has just started or jumped back."""
    process.wall_clock.poll()
    if process.sim_clock:
        process.sim_clock.poll()
    epochs = (len(process.nodes), process.sim_clock.epoch if process.sim_clock else 0)
    if epochs == process.followed:
        return
    process.followed, process.no_clock = epochs, None
    # All begin before any is served, as beginning empties a node's inputs.
    for node in process.nodes:
        if node.clock.epoch != node.epoch:
            node.restart(node.clock.start)


class PowerNode(Generic[P]):
    """A node of the parameter file. All its methods run under the process's lock.

    Its endpoints belong to `ros`, which is its own ROS node or that of the whole process.
    A subclass creates its outputs in `wire`, and sends the part's state on them in `publish`.
    """

    goes_last = False  # in each pass over the nodes

    def __init__(self, ros: RosNode, config: NodeConfig) -> None:
        self.ros, self.config, self.clock = ros, config, ros.clock
        self.process: Process[PowerNode[Any]] = ros.process
        self.full_name, self.namespace = config.full_name, config.namespace
        self.epoch = 0  # of the clock, when the part last began
        self.due = 0.0
        self.next_heartbeat = 0
        self.scope = config.bus or config.namespace
        self.standing_faults = Notices()  # such as those of its parameter file
        self.waits: list[Wait] = []
        self._judged: tuple[Settings, list[Wait]] = config.settings, []  # and the faults of those
        self.clear_faults()
        self._shared: list[SharedInputs] = []
        self._throttle = Throttle()
        self.part: P = config.kind.make_part(config.settings, self)
        ros.add_host(self)
        self.inputs = subscribe(self, self.part.inputs())
        self.wire()

    @cached_property
    def logger(self) -> Any:
        return self.ros.logger_for(self.config)

    def address(self, topic: str) -> str:
        return self.ros.address(self.config, topic)

    def wire(self) -> None:
        """Create the outputs."""

    def publish(self, now: float) -> None:
        """Send what the part has just worked out."""

    def check_graph(self) -> None:
        """Look at the graph; called a few times a second of wall time."""

    def awaited(self) -> Iterator[Wait]:
        """Yield what it is waiting for now, without which its figures are wrong."""
        for subscription in self.inputs:
            yield from subscription.waits()
        if (settings := self.part.settings) is not self._judged[0]:
            self._judged = settings, list(map(Wait, new_faults(self.config.settings, settings)))
        yield from self._judged[1]

    def begin(self, time: float) -> None:
        self.part.begin(time)

    def update(self, now: float) -> bool:
        """Update the part and publish. Returning False asks to be called again soon."""
        for shared in self._shared:
            shared.refresh()
        self.part.update(now)
        self.publish(now)
        return True

    # What a part asks of its host.

    @property
    def wall(self) -> int:
        return self.clock.polled

    def is_overdue(self, heard: int, patience: int) -> bool:
        return self.clock.polled - heard > patience

    def resolve(self, topic: str) -> str:
        return str(self.ros.resolve_topic_name(self.address(topic)))

    def warn(self, notice: Notice) -> None:
        if notice.is_fault:
            self.keep(notice.within(self.full_name), notice.code in STANDING)
        if self._throttle.passes(notice):
            log_notice(self.logger, notice)

    def inform(self, text: str) -> None:
        self.logger.info(printable(text))

    def shared(self, key: Hashable, make: Callable[[], L]) -> L:
        if key not in self.process.shared:
            self.process.shared[key] = SharedInputs(self, make())
        self._shared.append(self.process.shared[key])
        listener: L = self.process.shared[key].listener
        return listener

    def write(self, values: Mapping[str, Any], time: float) -> None:
        self.adopt(self.vetted(values), values, time)

    # What the loop asks of a node.

    @property
    def has_begun(self) -> bool:
        return self.epoch != 0

    def restart(self, start: float) -> None:
        self.epoch, self.due = self.clock.epoch, -math.inf
        self.clear_faults()
        for subscription in self.inputs:
            subscription.restart(start)
        if self.has_begun:
            self.begin(start)
        self.check_waits()

    def serve(self) -> None:
        """Do whatever is due."""
        clock = self.clock
        is_due = clock.now >= self.due
        if not self.epoch or not (is_due or clock.polled >= self.next_heartbeat):
            return
        self.next_heartbeat = clock.polled + HEARTBEAT
        has_heard = pump(self.inputs)
        # Repeating itself while paused shows late subscribers, and parameter changes, the state.
        if is_due or clock.is_paused:
            self.due = next_update(clock.now, self.part.period)
            if not self.update(clock.now):
                self.due = clock.now
        if has_heard and self.waits:
            self.check_waits()

    # Its faults.

    def keep(self, fault: Notice, is_standing: bool = False) -> None:
        """Keep a fault until the node starts afresh, or if it `is_standing` for good."""
        kept = self.standing_faults if is_standing else self.faults
        if len(kept) < MOST_FAULTS:
            kept.add_once(fault)
        self.process.board.troubled[self] = None

    def clear_faults(self) -> None:
        self.faults, self.run = Notices(), f'{self.process.id}.{next(_RUNS)}'

    def check_waits(self) -> None:
        """Log each wait as it becomes overdue, and again when it is over."""
        waits = list(self.awaited()) if self.has_begun else []
        if waits or self.waits:
            before, now = _overdue(self.waits), _overdue(waits)
            for key in now.keys() - before.keys():
                log_notice(self.logger, now[key])
            for code, subject in before.keys() - now.keys() - {('no_clock', '')}:
                self.inform(f'{code} is over' + (subject and f' for {subject}'))
        if self.process.no_clock and self.clock is self.process.sim_clock:
            waits.append(Wait(self.process.no_clock))
        self.waits = waits
        if waits:
            self.process.board.troubled[self] = None

    def fault_report(self) -> FaultReport:
        waits = [
            each
            if each.notice is self.process.no_clock
            else each._replace(notice=each.notice.within(self.full_name))
            for each in self.waits
        ]
        faults = [*self.standing_faults, *self.faults]
        return FaultReport(self.full_name, self.scope, self.run, faults, waits)

    # What a request for a parameter or a service asks of a node.

    def catch_up(self) -> None:
        follow_clocks(self.process)
        for neighbour in self.process.nodes:
            if neighbour.namespace == self.namespace:
                neighbour.serve()
        self.process.topics.flush()
        if self.has_begun:
            pump(self.inputs)

    def vetted(self, values: Mapping[str, Any]) -> Settings:
        settings: Settings = self.part.settings.changed(values).in_namespace(self.namespace)
        self.part.vet(settings)
        return settings

    def adopt(self, settings: Settings, names: Collection[str], time: float) -> None:
        part = self.part
        part.adopt(settings, names)
        self.ros.announce(self, names)
        self.inputs += subscribe(self, part.inputs()[len(self.inputs) :])
        if self.has_begun:
            self.due = min(self.due, time + part.period)
            part.reconfigure(time)

    def follow(self, clock: LiveClock) -> None:
        self.clock = clock
        self.restart(clock.now)


def _overdue(waits: list[Wait]) -> dict[tuple[str, str], Notice]:
    return {(each.code, each.subject): each for each, is_overdue in waits if is_overdue}
