"""Running a scenario as fast as the nodes can follow, and keeping what its batteries log."""

from __future__ import annotations

import itertools
import json
import os
import time
from collections.abc import Callable
from typing import Any

import rclpy
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

from sim_power.demo.history import History
from sim_power.demo.robot import KinematicRobot
from sim_power.demo.scenario import Scenario
from sim_power.docking import occupancy
from sim_power.ros.conversions import to_stamp
from sim_power.ros.nodes.battery import BatteryNode
from sim_power.ros.nodes.registry import node_type
from sim_power.ros.runtime.dds import Reader, qos
from sim_power.ros.runtime.loop import Runtime
from sim_power.ros.watch.span import WatchedSpan

QUIET = [
    '--ros-args',
    '--log-level',
    'error',
    '--disable-rosout-logs',
    '--disable-external-lib-logs',
]
DISCOVERY_PATIENCE = 30.0  # s


def run_scenario(
    scenario: Scenario, progress: Callable[[float], bool]
) -> tuple[dict[str, WatchedSpan], dict[str, History]]:
    """Return both by namespace. `progress` gets the time, and returns False to stop early."""
    # The demo publishes /clock and cmd_vel, which must never reach a real robot or simulator.
    os.environ['ROS_AUTOMATIC_DISCOVERY_RANGE'] = 'OFF'
    os.environ.pop('ROS_LOCALHOST_ONLY', None)
    with Runtime(QUIET) as runtime:
        world = _start(runtime, scenario)
        batteries = {n.namespace: n for n in runtime.nodes if isinstance(n, BatteryNode)}
        spans = {space: WatchedSpan(batteries[space].logbook_entry()) for space in scenario.starts}
        histories = {space: History() for space in spans}
        for space, span in spans.items():
            histories[space].note(span)
        for i in range(1, round(scenario.duration / scenario.step) + 1):
            world.step(now := i * scenario.step, scenario.step)
            runtime.spin_once()
            world.hear_claims()
            for space, span in spans.items():
                if batteries[space].part.bus.time > span.last.snapshot.time_s:
                    span.add(batteries[space].logbook_entry())
                    histories[space].note(span)
                histories[space].note_dock(now, *world.claims[space])
            if not progress(now):
                break
        return spans, histories


def serve_scenario(scenario: Scenario, speed: float, until: Callable[[], bool]) -> None:
    """Run it with no end at up to `speed` times real time, for others on this machine to see."""
    os.environ['ROS_AUTOMATIC_DISCOVERY_RANGE'] = 'LOCALHOST'
    with Runtime() as runtime:
        world = _start(runtime, scenario)

        def play() -> bool:
            for i in itertools.count(1):
                due = time.monotonic() + scenario.step / speed
                world.step(i * scenario.step, scenario.step)
                runtime.spin_once()
                if until():
                    break
                time.sleep(max(due - time.monotonic(), 0.0))
            return True

        # The world and the nodes take turns inside one call, while `spin` answers their services.
        runtime.spin(until=play)


def _start(runtime: Runtime, scenario: Scenario) -> World:
    for config in scenario.system.nodes:
        runtime.add(node_type(config), config)
    node = rclpy.create_node('world', context=runtime.context, start_parameter_services=False)
    world = World(node, scenario)
    _connect(runtime, world)
    return world


class World:
    def __init__(self, node: Any, scenario: Scenario) -> None:
        has_brush = bool(scenario.system.of_kind('motor_consumer'))
        spaces = scenario.starts
        # The dock that each robot is at, if any, and whether that serves it.
        self.claims: dict[str, tuple[str | None, bool]] = dict.fromkeys(spaces, (None, False))
        self._robots = [KinematicRobot(node, space, *spaces[space], has_brush) for space in spaces]
        self._clock = node.create_publisher(Clock, '/clock', 10)
        self._claims = Reader(node, String, occupancy.TOPIC, qos(1000))

    def step(self, now: float, dt: float) -> None:
        stamp = to_stamp(now)
        self._clock.publish(Clock(clock=stamp))
        for robot in self._robots:
            robot.step(dt, stamp)

    def hear_claims(self) -> None:
        for message, _ in self._claims.take():
            claim = json.loads(message.data)
            space = claim['robot'] if claim['robot'] in self.claims else ''
            self.claims[space] = claim['dock'], claim['served']


def _connect(runtime: Runtime, world: World) -> None:
    """Hold the clock at zero until every input has found its topic's type."""
    deadline = time.monotonic() + DISCOVERY_PATIENCE
    inputs = runtime.topics.all_subscriptions()
    while not all(node.has_begun for node in runtime.nodes) or not all(i.reader for i in inputs):
        if time.monotonic() > deadline:
            raise RuntimeError('the nodes of the demo did not find each other')
        world.step(0.0, 0.0)
        runtime.spin_once()
        time.sleep(0.01)
