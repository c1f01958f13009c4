"""The one ROS node of a process with a minimal graph."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from rclpy.expand_topic_name import expand_topic_name

from sim_power.config.nodes import NodeConfig
from sim_power.core.errors import InputError, nearest
from sim_power.core.notices import Notice
from sim_power.ros.runtime.parameters import Owner
from sim_power.ros.runtime.process import Process
from sim_power.ros.runtime.ros_node import RosNode

OWN_TOPICS = ('/clock', '/parameter_events', '/rosout')
# A rule for services, or for a node's name or namespace, does not fit.
_TOPIC_RULE = re.compile(r'(?:(\w+):)?(?:rostopic://)?(?!__(?:ns|node|name):=)([^:]+):=(.+)')


class FleetNode(RosNode):
    is_minimal = True

    def __init__(
        self, process: Process[Any], full_name: str, configs: Sequence[NodeConfig]
    ) -> None:
        self._space, _, name = full_name.rpartition('/')
        self._remaps = Remaps(process.ros_args, name)
        # The hosts' topics come remapped, so rcl must not apply the process's rules once more.
        own_rules = ['--ros-args']
        for topic in OWN_TOPICS:
            own_rules += ['-r', f'{topic}:={self._remaps.resolve(topic, name, self._space)}']
        switches = _common_switches(configs)
        super().__init__(
            process, name, self._space, switches, cli_args=own_rules, use_global_arguments=False
        )

    def check_graph(self) -> None:
        own = (self.get_name(), self.get_namespace())
        if self.get_node_names_and_namespaces().count(own) > 1:
            name = self.get_fully_qualified_name()
            text = f'a second node is called {name}, so either may answer for parameters'
            fix = 'give each process its own name with -r __node:=NAME'
            self.warn(Notice('duplicate_node_name', '', text, fix))

    def prefix(self, config: NodeConfig) -> str:
        return config.full_name.removeprefix(f'{self._space}/').lstrip('/').replace('/', '.') + '.'

    def address(self, config: NodeConfig, topic: str) -> str:
        return self._remaps.resolve(topic, config.name, config.namespace)

    def logger_for(self, config: NodeConfig) -> Any:
        """Return a child of this node's logger, as no other would reach /rosout."""
        return self.get_logger().get_child(self.prefix(config).removesuffix('.'))

    def offer(self, service_type: Any, name: str, answer: Callable[[Any, Any], Any]) -> None:
        """Leave a host's service out."""

    def add_host(self, host: Owner) -> None:
        """Add it with no event, as every C++ node would have to read a whole fleet's parameters."""
        self.hosts[self.prefix(host.config)] = host

    def route(self, name: str) -> tuple[Owner, str]:
        prefix, dot, last = name.rpartition('.')
        if last == 'use_sim_time':
            raise InputError(f'{name[:80]}: all share one clock; set use_sim_time')
        if host := self.hosts.get(prefix + dot):
            return host, last
        guess = nearest(prefix + dot, self.hosts)
        fix = f'write ROBOT.NODE.NAME, as in {next(iter(self.hosts))}kind'
        if guess:
            fix = f'did you mean {guess}{last[:80]}?'
        raise InputError(f'{name[:80]}: names no node of this process; {fix}')


def _common_switches(configs: Sequence[NodeConfig]) -> dict[str, bool]:
    """Return ROS's own parameters for the one node: each is on if any of `configs` has it on."""
    by_clock = {each.ros_parameters.get('use_sim_time'): each for each in configs}
    if True in by_clock and False in by_clock:
        raise InputError(
            f'use_sim_time is true for {by_clock[True].full_name} but not for '
            f'{by_clock[False].full_name}, and a minimal graph has one clock; set it for all, '
            'with -p use_sim_time:=true'
        )
    stated = (item for each in configs for item in each.ros_parameters.items())
    return dict(sorted(stated))


class Remaps:
    """rcl's rules for remapping topics, for nodes that rcl does not know of.

    A minimal graph has one ROS node, but `-r cmd_vel:=x` must still mean each robot's own cmd_vel.
    """

    def __init__(self, ros_args: Sequence[str], ros_node: str) -> None:
        """Take the rules out of arguments that rcl has accepted. Those for `ros_node` fit all."""
        self._ros_node = ros_node
        rules = (rule for flag, rule in pairwise(ros_args) if flag in ('-r', '--remap'))
        self._rules = [match.groups() for match in map(_TOPIC_RULE.fullmatch, rules) if match]

    def resolve(self, topic: str, node: str, namespace: str) -> str:
        """Return the full name that a topic has for a node. The first rule that fits applies."""

        def expand(name: str) -> str:
            return str(expand_topic_name(name, node, namespace or '/'))

        full_name = expand(topic)
        for only_node, source, target in self._rules:
            if only_node in (None, self._ros_node, node) and expand(source) == full_name:
                return expand(target)
        return full_name
