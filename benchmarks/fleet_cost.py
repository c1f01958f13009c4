"""Fleets with --minimal-graph: the CPU to start 20 and 200, and to run 100 beside an idle node."""

from __future__ import annotations

import gc
import statistics
import sys
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from node_cost import SMALL_ROBOT, TICK, idle_node, measure
from rig import cpu_seconds, megabytes, private_graph, stamp
from sensor_msgs.msg import BatteryState

from sim_power.core.messages import stamp_of

FEW, RUNNING, MANY = 20, 100, 200
MOST_START_RATIO, MOST_CPU_RATIO, MOST_MEGABYTES = 15.0, 1.0, 400.0
PERIOD = 50  # ticks between a robot's commands, and between its poses
STATE_PERIOD = 0.1
SPEED = 0.5
ROUNDS = 3
# A command outlasts the next by half a period, so one that is lost leaves that much undriven.
OVERLAP = PERIOD * TICK / 2
DURATION = PERIOD * TICK + OVERLAP
ROBOT = SMALL_ROBOT | {'drive': SMALL_ROBOT['drive'] | {'command_duration': DURATION}}
DRIVE_WATTS = ROBOT['drive']['power_load_rate_x'] * SPEED


def start(graph: Any, count: int) -> tuple[Any, list[str]]:
    robots = [f'/r{i}' for i in range(count)]
    return graph.run(ROBOT, '--robots', ','.join(robots), '--minimal-graph'), robots


def start_up(count: int) -> tuple[float, float]:
    """Return the CPU until all inputs are open and the last battery speaks, and its stop time."""
    with private_graph() as graph:
        process, robots = start(graph, count)
        commands = [graph.publisher(Twist, f'{robot}/cmd_vel', listeners=0) for robot in robots]
        graph.wait_for(lambda: all(each.get_subscription_count() for each in commands))
        graph.battery(f'{robots[-1]}/battery_state')
        cpu, began = cpu_seconds(process), time.monotonic()
        assert process.stop() == 0, process.output
        return cpu, time.monotonic() - began


class Traffic:
    """Commands and odometry at 20 Hz for each robot, spread evenly over the ticks."""

    def __init__(self, graph: Any, robots: list[str]) -> None:
        self._poses = [graph.publisher(Odometry, f'{r}/ground_truth/odom', 0) for r in robots]
        self._commands = [graph.publisher(Twist, f'{r}/cmd_vel', 0) for r in robots]
        publishers = self._poses + self._commands
        graph.wait_for(lambda: all(each.get_subscription_count() for each in publishers))
        self._pose, self._command = Odometry(), Twist()
        self._command.linear.x = SPEED
        self.sent = [0] * len(robots)

    def __call__(self, now: float) -> None:
        self._pose.header.stamp = stamp(now)
        for i in range(round(now / TICK) % PERIOD, len(self.sent), PERIOD):
            self._poses[i].publish(self._pose)
            self._commands[i].publish(self._command)
            self.sent[i] += 1


def books(graph: Any, robots: list[str]) -> list[dict[str, str]]:
    """Return each battery's diagnostic values at the present time."""
    heard, found = graph.record(DiagnosticArray, '/diagnostics'), {}

    def has_all() -> bool:
        while heard:
            if (stamp_of(message := heard.pop()) or 0.0) >= graph.time - 1e-6:
                found[message.status[0].name] = {v.key: v.value for v in message.status[0].values}
        return len(found) == len(robots)

    graph.wait_for(has_all)
    return [found[f'{robot}/battery'] for robot in robots]


def running() -> tuple[float, float, list[str]]:
    """Return CPU, memory, and whatever was wrong."""
    with private_graph() as graph:
        process, robots = start(graph, RUNNING)
        states = [graph.record(BatteryState, f'{robot}/battery_state') for robot in robots]
        graph.wait_for(lambda: all(states))
        traffic = Traffic(graph, robots)
        graph.play(graph.time + 0.5, TICK, traffic, speed=1)  # until then, poses are missed
        quiet_from = len(process.output)
        cpu, memory = measure(graph, process, traffic), megabytes(process)
        notices = [line for line in process.output[quiet_from:].splitlines() if 'WARN' in line]
        driven = graph.time
        graph.play(driven + 0.1, TICK, speed=1)
        standing = ROBOT['computer']['power_load'] * graph.time
        lost = error = 0.0
        for sent, values in zip(traffic.sent, books(graph, robots), strict=True):
            (drive,) = (float(v) * 3600 for k, v in values.items() if k.endswith('/drive (Wh)'))
            driving = DRIVE_WATTS * (sent * PERIOD * TICK + OVERLAP)
            lost += round(abs(driving - drive) / (DRIVE_WATTS * OVERLAP))
            expected = standing + driving
            error = max(error, abs(float(values['from pack (Wh)']) * 3600 / expected - 1.0))
        updates = min(len({stamp_of(state) for state in each}) for each in states)
        print(
            f'  {lost:.0f} of {sum(traffic.sent)} commands lost; energy within {error:.1e} of the '
            f'closed form; {updates} or more states from each battery in {driven:.0f} s'
        )
        checks = {
            'commands were lost': lost > 0,
            'the energy is wrong': error > 1e-4,
            'batteries skipped updates': updates < driven / STATE_PERIOD,
        }
        return cpu, memory, [fault for fault, failed in checks.items() if failed] + notices[:3]


def main() -> int:
    gc.disable()  # a collection over the recorded states would stall the clock
    (few, _), (many, stop) = start_up(FEW), start_up(MANY)
    print(
        f'Starting {FEW} robots: {few:.1f} s of CPU; {MANY}: {many:.1f} s, {many / few:.1f} times '
        f'that; the {MANY} stop in {stop:.1f} s'
    )
    ratios, memory, faults = [], 0.0, []
    for _ in range(ROUNDS):  # in turns, as the machine's speed drifts
        idle, (cpu, resident, wrong) = idle_node(), running()
        print(f'  {cpu:.1%} of a core, and one idle rclpy node on a 1 kHz clock {idle:.1%}')
        ratios.append(cpu / idle)
        memory, faults = max(memory, resident), faults + wrong
    ratio = statistics.median(ratios)
    print(f'{RUNNING} robots: {ratio:.2f} of the idle node, as a median; {memory:.0f} MB')
    targets = {
        f'starting takes over {MOST_START_RATIO:g} times the CPU': many / few > MOST_START_RATIO,
        'running takes more CPU than the idle node': ratio > MOST_CPU_RATIO,
        f'running takes over {MOST_MEGABYTES:g} MB': memory > MOST_MEGABYTES,
    }
    faults += [target for target, missed in targets.items() if missed]
    for fault in faults:
        print(f'FAILED: {fault}')
    return 1 if faults else 0


if __name__ == '__main__':
    sys.exit(main())
