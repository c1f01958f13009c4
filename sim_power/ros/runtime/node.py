"""What all our nodes share: parameters, inputs in time order, resets and throttled warnings."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time
from rclpy.time_source import TimeSource

from sim_power.errors import InputError, printable
from sim_power.messages import BadMessage
from sim_power.params.declaration import Settings, params_of
from sim_power.ros.runtime import parameters
from sim_power.ros.runtime.clock import Timeline
from sim_power.ros.runtime.subscription import Subscription
from sim_power.system.configuration import NodeConfig

if TYPE_CHECKING:
    from sim_power.ros.runtime.loop import Runtime

S = TypeVar('S', bound=Settings)

WARNING_PERIOD = 10.0  # s of wall time
HEARTBEAT = 400_000_000  # ns of wall time between updates while the clock stands still
SCALAR_TYPES: dict[type, str] = {bool: 'std_msgs/msg/Bool', float: 'std_msgs/msg/Float64'}


class PowerNode(Node, Generic[S]):
    """A node that the runtime drives. All its methods run under the runtime's lock.

    A subclass creates its topics in `wire`, its state in `begin`, and publishes in `update`.
    """

    def __init__(self, runtime: Runtime, config: NodeConfig) -> None:
        self.runtime = runtime
        self.config = config
        self.settings: S = config.settings
        self.inboxes: list[Subscription] = []
        self.due = 0.0
        self._started = 0.0
        self._epoch = 0
        self._served = 0
        self._warned: dict[str, float] = {}
        # Creating services dominates start-up, and standard types need no describing.
        own = {'start_type_description_service': False} | config.ros_parameters
        super().__init__(
            config.name,
            namespace=config.namespace,
            context=runtime.context,
            parameter_overrides=[Parameter(name, value=value) for name, value in own.items()],
        )
        self.timeline: Timeline = runtime.timeline_for(self)
        parameters.declare(self, config.kind.name, self.settings)
        self.wire()

    def wire(self) -> None:
        """Create inputs and outputs."""

    def begin(self, time: float) -> None:
        """Take the initial state: at the start, and whenever the clock jumps back."""

    def update(self, now: float) -> bool | None:
        """Publish. Returning False asks to be called again soon."""
        return None

    def reconfigure(self, time: float) -> None:
        """Act on `self.settings`, which changed at `time`."""

    def survey(self) -> None:
        """Look at the graph; called a few times a second of wall time."""

    @property
    def period(self) -> float:
        return 1.0 / float(getattr(self.settings, 'update_rate', 10.0))

    @property
    def has_begun(self) -> bool:
        return self._epoch != 0

    def listen(
        self,
        types: str | Sequence[str],
        topic: str,
        handler: Callable[[Any, float], object],
        **options: Any,
    ) -> Subscription:
        """Have `handler(message, time)` called for each message. Options are Subscription's."""
        names = (types,) if isinstance(types, str) else tuple(types)
        self.inboxes.append(Subscription(self, names, topic, handler, **options))
        return self.inboxes[-1]

    def listen_for_parameter(self, topic: str, name: str) -> None:
        """Let a Bool or Float64 topic write a parameter."""

        def on_command(message: Any, time: float) -> None:
            if message.data != getattr(self.settings, name):
                self.write({name: message.data}, time)

        item = params_of(type(self.settings))[name].item
        self.listen(SCALAR_TYPES[item], topic, on_command, lasting=True)

    def warn(self, text: str) -> None:
        """Log a warning, unless one that differs only in its figures was logged just now."""
        key, now = re.sub(r'(?<![\w/])-?(\d[\d.e+]*|nan|inf)', '', text), time.monotonic()
        if now - self._warned.get(key, -math.inf) >= WARNING_PERIOD:
            if len(self._warned) > 1000:
                self._warned.clear()
            self._warned[key] = now
            self.get_logger().warning(printable(text))

    def follow_clock(self) -> None:
        """Begin, if the clock has just started or jumped back."""
        if self.timeline.epoch != self._epoch:
            self._restart(self.timeline.start)

    def serve(self) -> None:
        """Do whatever is due. The runtime calls this on every pass."""
        timeline = self.timeline
        is_due = timeline.now >= self.due
        if not self._epoch or not (is_due or timeline.polled - self._served > HEARTBEAT):
            return
        self._served = timeline.polled
        self.pump(self.inboxes)
        # Repeating itself while paused shows late subscribers, and parameter changes, the state.
        if is_due or timeline.is_paused:
            now, period = timeline.now, self.period
            # On a common grid, so that a battery is updated in the same pass as its consumers.
            self.due = (math.floor(now / period + 1e-4) + 1.0 - 1e-5) * period
            if self.update(now) is False:
                self.due = now

    def pump(self, inboxes: Sequence[Subscription]) -> None:
        """Hand the waiting messages to their handlers, oldest first."""
        deliveries = [delivery for inbox in inboxes for delivery in inbox.due()]
        deliveries.sort(key=itemgetter(0, 1))
        for when, _, inbox, message in deliveries:
            try:
                inbox.handler(message, when)
            except (BadMessage, InputError) as error:
                self.warn(f'skipped a message on {inbox.name}: {error}')
            except Exception as error:  # a user's handler must not take the other nodes down
                self.warn(f'skipped a message on {inbox.name}, as its handler raised {error!r}')

    def check_inputs(self) -> None:
        for inbox in self.inboxes:
            inbox.check_silence(self._started)

    def _restart(self, start: float) -> None:
        self._epoch, self._started, self.due = self.timeline.epoch, start, -math.inf
        for inbox in self.inboxes:
            inbox.restart()
        if self._epoch:
            self.begin(start)

    def write(self, values: dict[str, Any], time: float) -> None:
        """Change parameters together as of `time`, or raise InputError and change none."""
        settings = self.settings.changed(values).in_namespace(self.config.namespace)
        declared = params_of(type(settings))
        stored = [parameters.to_parameter(declared[n], getattr(settings, n)) for n in values]
        self._store(stored)
        self.settings = settings
        if self.has_begun:
            self.due = min(self.due, time + self.period)
            self.reconfigure(time)

    def _store(self, stored: list[Parameter]) -> None:
        self.get_clock().set_ros_time_override(
            Time(nanoseconds=int(max(self.timeline.now, 0) * 1e9))
        )
        result = super().set_parameters_atomically(stored)
        if not result.successful:
            raise InputError(result.reason)

    def set_parameters(self, parameter_list: list[Parameter]) -> list[SetParametersResult]:
        return [self.set_parameters_atomically([parameter]) for parameter in parameter_list]

    def set_parameters_atomically(self, parameter_list: list[Parameter]) -> SetParametersResult:
        """Serve `ros2 param set`: bring the node up to now, then validate, store and act."""
        values = {parameter.name: parameter.value for parameter in parameter_list}
        with self.runtime.lock:
            self.runtime.catch_up(self)
            try:
                self._set(values)
            except InputError as error:
                return SetParametersResult(successful=False, reason=printable(error))
        return SetParametersResult(successful=True)

    def _set(self, values: dict[str, Any]) -> None:
        declared = params_of(type(self.settings))
        for name in list(values):
            is_fixed = declared[name].read_only if name in declared else self.has_parameter(name)
            if not is_fixed or name == 'use_sim_time':
                continue
            # Its own value is let through, so that `ros2 param load` takes a whole dump.
            if values.pop(name) != self.get_parameter(name).value:
                raise InputError(f'{name}: is read-only; change it in the file and start again')
        sim_time = values.pop('use_sim_time', None)
        if not isinstance(sim_time, bool | None):
            raise InputError('use_sim_time: is a switch; write true or false')
        if values:
            self.write(values, self.timeline.now)
        if sim_time not in (None, self.get_parameter('use_sim_time').value):
            self._store([Parameter('use_sim_time', value=sim_time)])
            self.timeline = self.runtime.timeline_for(self)
            self.timeline.poll()
            self._restart(self.timeline.now)

    def create_subscription(
        self, msg_type: Any, topic: str, callback: Any, *a: Any, **k: Any
    ) -> Any:
        """Refuse rclpy its own /clock subscription for this node: the runtime has one for all."""
        if isinstance(getattr(callback, '__self__', None), TimeSource):
            return None
        return super().create_subscription(msg_type, topic, callback, *a, **k)
