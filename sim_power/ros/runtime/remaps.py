"""rcl's rules for remapping topics, for nodes that rcl does not know of.

A minimal graph has one ROS node, but `-r cmd_vel:=x` must still mean each robot's own cmd_vel.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from rclpy.expand_topic_name import expand_topic_name

# A rule for services, or for a node's name or namespace, does not fit.
_TOPIC_RULE = re.compile(r'(?:(\w+):)?(?:rostopic://)?(?!__(?:ns|node|name):=)([^:]+):=(.+)')


class Remaps:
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
