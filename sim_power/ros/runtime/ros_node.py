"""The rclpy node that owns the endpoints of its hosts, and serves their parameters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rcl_interfaces.msg import ListParametersResult, ParameterEvent, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time
from rclpy.time_source import TimeSource

from sim_power.config.nodes import NodeConfig
from sim_power.core.errors import InputError, printable
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import Param
from sim_power.ros.notice_log import Throttle, log_notice
from sim_power.ros.runtime import parameters
from sim_power.ros.runtime.parameters import Owner
from sim_power.ros.runtime.process import Process


class RosNode(Node):
    """As it stands it is the node of one host. FleetNode extends it to be that of many.

    The hosts' parameters are read from their settings when they are asked for. Declaring them to
    rclpy would make a second copy, which for a large fleet is tens of thousands of objects.
    """

    is_minimal = False  # whether an output that is not essential waits for a subscriber

    def __init__(
        self,
        process: Process[Any],
        name: str,
        namespace: str,
        switches: Mapping[str, bool],
        **options: Any,
    ) -> None:
        self.process = process
        self.hosts: dict[str, Owner] = {}  # by what the names of their parameters start with
        self._throttle = Throttle()
        self.takes_any_clock = 'use_sim_time' not in switches  # until /clock has a publisher
        # Creating services dominates start-up, and standard types need no describing.
        own = {'start_type_description_service': False, **switches}
        super().__init__(
            name,
            namespace=namespace,
            context=process.context,
            parameter_overrides=[Parameter(key, value=value) for key, value in own.items()],
            **options,
        )
        self._events = next(each for each in self.publishers if each.msg_type is ParameterEvent)
        self.clock = process.clock_for(self)
        process.ros_nodes.append(self)

    def warn(self, notice: Notice) -> None:
        if self._throttle.passes(notice):
            log_notice(self.get_logger(), notice)

    def check_graph(self) -> None:
        """Look at the graph; called every few seconds of wall time."""

    # What a host asks of its node.

    def prefix(self, config: NodeConfig) -> str:
        """Return what the names of a host's parameters start with."""
        return ''

    def address(self, config: NodeConfig, topic: str) -> str:
        """Return the name by which to ask this node for a host's topic."""
        return topic

    def logger_for(self, config: NodeConfig) -> Any:
        return self.get_logger()

    def offer(self, service_type: Any, name: str, answer: Callable[[Any, Any], Any]) -> None:
        self.create_service(service_type, name, answer)

    def add_host(self, host: Owner) -> None:
        self.hosts[self.prefix(host.config)] = host
        self.announce(host, parameters.declared(host), 'new_parameters')

    def announce(
        self, host: Owner, names: Iterable[str], field: str = 'changed_parameters'
    ) -> None:
        if self._events.get_subscription_count():
            prefix = self.prefix(host.config)
            values = [self.get_parameter(prefix + name).to_parameter_msg() for name in names]
            event = ParameterEvent(node=self.get_fully_qualified_name(), **{field: values})
            event.stamp = self._present().to_msg()
            self._events.publish(event)

    # What rclpy's parameter services ask of a node.

    def list_parameters(self, prefixes: list[str], depth: int) -> ListParametersResult:
        names = list(super().list_parameters([], 0).names)
        for prefix, host in self.hosts.items():
            names += [prefix + name for name in parameters.declared(host)]
        return parameters.listing(names, prefixes, depth)

    def get_parameter(self, name: str) -> Parameter:
        if found := self._find(name):
            return parameters.to_parameter(name, *found)
        return super().get_parameter(name)

    def get_parameter_type(self, name: str) -> int:
        return int(self.get_parameter(name).type_.value)

    def describe_parameter(self, name: str) -> Any:
        if found := self._find(name):
            return parameters.descriptor(name, found[1])
        return super().describe_parameter(name)

    def set_parameters_atomically(self, parameter_list: list[Parameter]) -> SetParametersResult:
        """Serve `ros2 param set`: bring the hosts up to now, then validate, store and act."""
        with self.process.lock:
            try:
                self._set({parameter.name: parameter.value for parameter in parameter_list})
            except InputError as error:
                return SetParametersResult(successful=False, reason=printable(error))
        return SetParametersResult(successful=True)

    def create_subscription(
        self, msg_type: Any, topic: str, callback: Any, *a: Any, **k: Any
    ) -> Any:
        """Refuse rclpy its own /clock subscription for this node: the runtime has one for all."""
        if isinstance(getattr(callback, '__self__', None), TimeSource):
            return None
        return super().create_subscription(msg_type, topic, callback, *a, **k)

    def route(self, name: str) -> tuple[Owner, str]:
        """Return the host that a parameter to be set is meant for, and its name there."""
        return self.hosts[''], name

    def _find(self, name: str) -> tuple[Owner, Param] | None:
        prefix, dot, last = name.rpartition('.')
        host = self.hosts.get(prefix + dot)
        param = parameters.declared(host).get(last) if host else None
        return (host, param) if host and param else None

    def _set(self, values: dict[str, Any]) -> None:
        sim_time = values.pop('use_sim_time', None)
        if not isinstance(sim_time, bool | None):
            raise InputError('use_sim_time: is a switch; write true or false')
        changes: dict[Owner, dict[str, Any]] = defaultdict(dict)
        for name, value in values.items():
            if self.has_parameter(name):
                parameters.require_unchanged(name, value, self.get_parameter(name).value)
            else:
                host, own_name = self.route(name)
                changes[host][own_name] = value
        for host in changes:
            host.catch_up()
        # All are vetted before any is changed, so that a refusal leaves every host as it was.
        vetted = [(host, *self._vetted(host, wanted)) for host, wanted in changes.items()]
        for host, settings, names in vetted:
            if names:
                host.adopt(settings, names, self.clock.now)
        if sim_time is not None:
            self.switch_clock(sim_time)

    def _vetted(self, host: Owner, values: dict[str, Any]) -> tuple[Any, list[str]]:
        try:
            writable = parameters.without_read_only(host, values)
            return host.vetted(writable), list(writable)
        except InputError as error:
            if len(self.hosts) == 1:
                raise
            raise InputError(f'{host.config.full_name}: {error}') from None

    def switch_clock(self, sim_time: bool) -> None:
        self.takes_any_clock = False
        if sim_time == self.get_parameter('use_sim_time').value:
            return
        self._present()
        super().set_parameters_atomically([Parameter('use_sim_time', value=sim_time)])
        self.clock = self.process.clock_for(self)
        self.clock.poll()
        for host in self.hosts.values():
            host.follow(self.clock)

    def _present(self) -> Any:
        """Return the time, having told it to rclpy's clock, which does not hear /clock."""
        self.get_clock().set_ros_time_override(Time(nanoseconds=int(max(self.clock.now, 0) * 1e9)))
        return self.get_clock().now()
