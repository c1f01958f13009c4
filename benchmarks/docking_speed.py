"""How fast the docking world runs with sim_power, beside the same with Gazebo's own battery."""

from __future__ import annotations

import shutil
import statistics
import time
from typing import Any

from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rig import private_graph

from sim_power.core.files import shipped_file
from sim_power.core.messages import stamp_of
from support.world import has_full_stack

SECONDS, ROUNDS = 12, 3
FLAT_OUT = 1_000_000  # steps a second
CIRCLE = Twist(linear=Vector3(x=0.3), angular=Vector3(z=0.6))
GAZEBO_BATTERY = """
<plugin filename="gz-sim-linearbatteryplugin-system" name="gz::sim::systems::LinearBatteryPlugin">
  <battery_name>pack</battery_name><voltage>25.2</voltage><capacity>10</capacity>
  <open_circuit_voltage_constant_coef>25.2</open_circuit_voltage_constant_coef>
  <open_circuit_voltage_linear_coef>-4.2</open_circuit_voltage_linear_coef>
  <initial_charge>10</initial_charge><resistance>0.15</resistance>
  <smooth_current_tau>1</smooth_current_tau><power_load>30</power_load>
  <start_draining>true</start_draining><fix_issue_225>true</fix_issue_225>
</plugin>
"""
BRIDGED_BATTERY = """
- ros_topic_name: battery_state
  gz_topic_name: /model/robot/battery/pack/state
  ros_type_name: sensor_msgs/msg/BatteryState
  gz_type_name: gz.msgs.BatteryState
  direction: GZ_TO_ROS
"""


def start(graph: Any, ours: bool) -> None:
    sdf = shipped_file('worlds/docking.sdf').read_text()
    topics = shipped_file('config/docking_bridge.yaml').read_text()
    if ours:
        graph.run(shipped_file('config/docking.yaml'), '--ros-args', '-p', 'capacity:=10')
    else:
        before, end, after = sdf.rpartition('</model>')
        sdf, topics = before + GAZEBO_BATTERY + end + after, topics + BRIDGED_BATTERY
    world, bridge = graph.folder / 'world.sdf', graph.folder / 'bridge.yaml'
    world.write_text(sdf)
    bridge.write_text(topics)
    arguments = ['--ros-args', '-p', f'config_file:={bridge}']
    graph.spawn('ros2', 'run', 'ros_gz_bridge', 'parameter_bridge', *arguments)
    graph.spawn('gz', 'sim', '-r', '-s', '-z', FLAT_OUT, world)


def real_time_factor(ours: bool) -> float:
    with private_graph() as graph:
        graph.time = None
        start(graph, ours)
        # Nothing here reads battery_state, as Gazebo's comes at 1 kHz and would slow only the peer.
        poses = graph.record(Odometry, 'ground_truth/odom')
        commands = graph.publisher(Twist, 'cmd_vel_in' if ours else 'cmd_vel')
        poses.first(
            lambda pose: pose.twist.twist.linear.x > 0.25, each=lambda: commands.publish(CIRCLE)
        )
        first, began = stamp_of(poses.next()), time.monotonic()
        time.sleep(SECONDS)
        return (stamp_of(poses.next()) - first) / (time.monotonic() - began)


def main() -> None:
    if not (has_full_stack() and shutil.which('gz')):
        print('The docking world: skipped, as it needs Gazebo, ros_gz_bridge and tf2_msgs')
        return
    rounds = [(real_time_factor(True), real_time_factor(False)) for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(factors) for factors in zip(*rounds, strict=True))
    print(
        f"The docking world: {ours:.2f} times real time, {ours / theirs:.2f} of that with Gazebo's "
        f'own battery ({theirs:.2f})'
    )


if __name__ == '__main__':
    main()
