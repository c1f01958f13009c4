"""A ROS node around one part: its clock, its parameters, its inputs and its warnings."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time
from rclpy.time_source import TimeSource

from sim_power.errors import InputError, printable, without_figures
from sim_power.params.declaration import params_of
from sim_power.parts import L, Part
from sim_power.ros.runtime import parameters
from sim_power.ros.runtime.inputs import SharedInputs, pump, subscribe
from sim_power.ros.runtime.process import Process
from sim_power.system.configuration import NodeConfig
from sim_power.timing import SECOND, next_update

P = TypeVar('P', bound=Part[Any])

WARNING_PERIOD = 10.0  # s of wall time
HEARTBEAT = 4 * SECOND // 10  # of wall time between updates while the clock stands still


def follow_clocks(process: Process[PowerNode[Any]]) -> None:
    """Read the clocks, and begin the nodes whose clock has just started or jumped back."""
    process.wall_clock.poll()
    if process.sim_clock:
        process.sim_clock.poll()
    # All begin before any is served, as beginning empties a node's inputs.
    for node in process.nodes:
        if node.clock.epoch != node.epoch:
            node.restart(node.clock.start)


class PowerNode(Node, Generic[P]):
    """The host of a part in a running system. All its methods run under the process's lock.

    A subclass creates its outputs in `wire`, and sends the part's state on them in `publish`.
    """

    goes_last = False  # in each pass over the nodes

    def __init__(self, process: Process[PowerNode[Any]], config: NodeConfig) -> None:
        self.process, self.config = process, config
        self.full_name, self.namespace = config.full_name, config.namespace
        self.epoch = 0  # of the clock, when the part last began
        self.due = 0.0
        self._started = 0.0
        self._served = 0
        self._shared: list[SharedInputs] = []
        self._warned: dict[str, float] = {}
        # Creating services dominates start-up, and standard types need no describing.
        own = {'start_type_description_service': False} | config.ros_parameters
        super().__init__(
            config.name,
            namespace=config.namespace,
            context=process.context,
            parameter_overrides=[Parameter(name, value=value) for name, value in own.items()],
        )
        self.clock = process.clock_for(self)
        parameters.declare(self, config.kind.name, config.settings)
        self.part: P = config.kind.make_part(config.settings, self)
        self.inputs = subscribe(self, self.part.inputs())
        self.wire()

    def wire(self) -> None:
        """Create the outputs."""

    def publish(self, now: float) -> None:
        """Send what the part has just worked out."""

    def check_graph(self) -> None:
        """Look at the graph; called a few times a second of wall time."""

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
        return str(self.resolve_topic_name(topic))

    def warn(self, text: str) -> None:
        """Log a warning, unless one that differs only in its figures was logged just now."""
        key, now = without_figures(text), time.monotonic()
        if now - self._warned.get(key, -math.inf) >= WARNING_PERIOD:
            if len(self._warned) > 1000:
                self._warned.clear()
            self._warned[key] = now
            self.get_logger().warning(printable(text))

    def inform(self, text: str) -> None:
        self.get_logger().info(printable(text))

    def shared(self, key: Hashable, make: Callable[[], L]) -> L:
        if key not in self.process.shared:
            self.process.shared[key] = SharedInputs(self, make())
        self._shared.append(self.process.shared[key])
        listener: L = self.process.shared[key].listener
        return listener

    def write(self, values: Mapping[str, Any], time: float) -> None:
        part = self.part
        settings = part.settings.changed(values).in_namespace(self.namespace)
        part.vet(settings)
        declared = params_of(type(settings))
        self._store([parameters.to_parameter(declared[n], getattr(settings, n)) for n in values])
        part.settings = settings
        self.inputs += subscribe(self, part.inputs()[len(self.inputs) :])
        if self.has_begun:
            self.due = min(self.due, time + part.period)
            part.reconfigure(time)

    # What the loop asks of a node.

    @property
    def has_begun(self) -> bool:
        return self.epoch != 0

    def restart(self, start: float) -> None:
        self.epoch, self._started, self.due = self.clock.epoch, start, -math.inf
        for subscription in self.inputs:
            subscription.restart()
        if self.has_begun:
            self.begin(start)

    def serve(self) -> None:
        """Do whatever is due."""
        clock = self.clock
        is_due = clock.now >= self.due
        if not self.epoch or not (is_due or clock.polled - self._served > HEARTBEAT):
            return
        self._served = clock.polled
        pump(self.inputs)
        # Repeating itself while paused shows late subscribers, and parameter changes, the state.
        if is_due or clock.is_paused:
            self.due = next_update(clock.now, self.part.period)
            if not self.update(clock.now):
                self.due = clock.now

    def check_inputs(self) -> None:
        for subscription in self.inputs:
            subscription.check_silence(self._started)

    # What rclpy asks of a node.

    def catch_up(self) -> None:
        """Come up to this moment, so that a request acts neither early nor late."""
        follow_clocks(self.process)
        for neighbour in self.process.nodes:
            if neighbour.namespace == self.namespace:
                neighbour.serve()
        if self.has_begun:
            pump(self.inputs)

    def _store(self, stored: list[Parameter]) -> None:
        self.get_clock().set_ros_time_override(Time(nanoseconds=int(max(self.clock.now, 0) * 1e9)))
        result = super().set_parameters_atomically(stored)
        if not result.successful:
            raise InputError(result.reason)

    def set_parameters(self, parameter_list: list[Parameter]) -> list[SetParametersResult]:
        return [self.set_parameters_atomically([parameter]) for parameter in parameter_list]

    def set_parameters_atomically(self, parameter_list: list[Parameter]) -> SetParametersResult:
        """Serve `ros2 param set`: bring the node up to now, then validate, store and act."""
        values = {parameter.name: parameter.value for parameter in parameter_list}
        with self.process.lock:
            self.catch_up()
            try:
                self._set(values)
            except InputError as error:
                return SetParametersResult(successful=False, reason=printable(error))
        return SetParametersResult(successful=True)

    def _set(self, values: dict[str, Any]) -> None:
        values = parameters.without_read_only(self, self.part.settings, values)
        sim_time = values.pop('use_sim_time', None)
        if not isinstance(sim_time, bool | None):
            raise InputError('use_sim_time: is a switch; write true or false')
        if values:
            self.write(values, self.clock.now)
        if sim_time not in (None, self.get_parameter('use_sim_time').value):
            self._store([Parameter('use_sim_time', value=sim_time)])
            self.clock = self.process.clock_for(self)
            self.clock.poll()
            self.restart(self.clock.now)

    def create_subscription(
        self, msg_type: Any, topic: str, callback: Any, *a: Any, **k: Any
    ) -> Any:
        """Refuse rclpy its own /clock subscription for this node: the runtime has one for all."""
        if isinstance(getattr(callback, '__self__', None), TimeSource):
            return None
        return super().create_subscription(msg_type, topic, callback, *a, **k)
