"""Time and memory of reading a ROS 1 bag of 10 minutes, and one of ten times that.

Exits 1 if the longer bag costs over 12 times the CPU time, or needs 500 MB.
"""

from __future__ import annotations

import math
import multiprocessing
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore
from tenfold import is_too_dear, run_python

USUAL_SECONDS, RATE, EPOCH = 600, 100, 1_600_000_000
MESSAGES_A_SECOND = 180
ROBOT = """/**/battery:
  ros__parameters: {kind: battery, capacity: 100.0, constant_coef: 24.0}
/**/wheels:
  ros__parameters: {kind: drive_consumer, mass: 50.0}
/**/commands:
  ros__parameters: {kind: cmd_vel_consumer, power_load_rate_x: 5.0}
"""
TYPES = {
    '/imu': 'sensor_msgs/msg/Imu',
    '/odom': 'nav_msgs/msg/Odometry',
    '/cmd_vel': 'geometry_msgs/msg/Twist',
    '/battery_state': 'sensor_msgs/msg/BatteryState',
}
READ_LOG = """import json
from sim_power.logs.bags.battery_states import read_battery_states
from sim_power.logs.bags.motion import MotionTopics
log = read_battery_states('run.bag', 'start', None, motion=MotionTopics())
assert log.velocity_x_mps is not None
print(json.dumps({'duration_s': log.duration_s}))
"""
JOBS = {
    'replay': ['-m', 'sim_power', 'simulate', 'robot.yaml', 'run.bag', '--json'],
    'battery and motion': ['-c', READ_LOG],
}


def messages(tick: int) -> Iterator[tuple[str, bytes]]:
    """Yield an IMU at 100 Hz, odometry at 50, commands at 20 and a battery at 10, serialized."""
    time, (seconds, part) = tick / RATE, divmod(tick, RATE)
    header = struct.pack('<4I', tick, EPOCH + seconds, part * 10**9 // RATE, 0)
    speed, x = 1.0 - math.cos(time / 5.0), time - 5.0 * math.sin(time / 5.0)
    twist, covariance = struct.pack('<6d', speed, 0, 0, 0, 0, 0), bytes(36 * 8)
    yield '/imu', header + bytes(37 * 8)
    if tick % 2 == 0:
        pose = struct.pack('<7d', x, 0, 0, 0, 0, 0, 1)
        yield '/odom', header + bytes(4) + pose + covariance + twist + covariance
    if tick % 5 == 0:
        yield '/cmd_vel', twist
    if tick % 10 == 0:
        state = struct.pack('<3f', 25.0 - 0.1 * speed - time / 1e4, 20.0, -1.0 - speed)
        yield '/battery_state', header + state + bytes(36)


def write_bag(path: Path, seconds: int) -> None:
    store = get_typestore(Stores.ROS1_NOETIC)
    path.unlink(missing_ok=True)
    with Writer(path) as writer:
        connections = {
            key[0]: writer.add_connection(*key, typestore=store) for key in TYPES.items()
        }
        for tick in range(seconds * RATE + 1):
            for topic, data in messages(tick):
                writer.write(connections[topic], EPOCH * 10**9 + tick * 10**9 // RATE, data)


def measure(folder: Path, words: list[str], seconds: int) -> tuple[float, float]:
    """Return the CPU seconds and peak megabytes of a job."""
    summary, cpu, megabytes = run_python(folder, *words)
    if round(summary['duration_s']) != seconds:
        sys.exit(f'the run ended early: {summary}')
    return cpu, megabytes


def main() -> int:
    runs: dict[str, list[tuple[float, float]]] = {job: [] for job in JOBS}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / 'robot.yaml').write_text(ROBOT)
        for seconds in (USUAL_SECONDS, 10 * USUAL_SECONDS):
            # A child's peak memory starts at its parent's, so the writer gets a process of its own.
            with multiprocessing.Pool(1) as pool:
                pool.apply(write_bag, (folder / 'run.bag', seconds))
            for job, words in JOBS.items():
                cpu, megabytes = measure(folder, words, seconds)
                runs[job].append((cpu, megabytes))
                count = seconds * MESSAGES_A_SECOND
                print(f'{job:<18} {count:>9,} messages  {cpu:5.1f} s of CPU  {megabytes:4.0f} MB')
    has_failed = False
    for job, ((short, _), (long, peak)) in runs.items():
        print(f'{job}: ten times the messages cost {long / short:.1f} times the time')
        has_failed |= is_too_dear(long / short, peak)
    return int(has_failed)


if __name__ == '__main__':
    sys.exit(main())
