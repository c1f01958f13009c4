"""Does the robot get home? Copy this file into your package's test/ folder, and change LAUNCH."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from sim_power.testing import Probe

# What starts the simulator, the robot, its mission and sim_power. This is sim_power's demo robot.
# Yours may be ['ros2', 'launch', 'my_robot', 'patrol.launch.py'].
LAUNCH = [sys.executable, '-m', 'sim_power.demo']


@pytest.fixture
def env(monkeypatch):
    """Keep the test on this machine, and off the ROS domain that you work on."""
    monkeypatch.setenv('ROS_AUTOMATIC_DISCOVERY_RANGE', 'LOCALHOST')
    monkeypatch.setenv('ROS_DOMAIN_ID', str(215 + os.getpid() % 18))


@pytest.fixture
def simulation(env):
    process = subprocess.Popen(LAUNCH, start_new_session=True)
    yield
    process.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        process.wait(timeout=20)
    with suppress(ProcessLookupError):  # a launch can leave Gazebo behind
        os.killpg(process.pid, signal.SIGKILL)


def test_a_robot_that_runs_low_gets_home_and_charges(simulation):
    with Probe(timeout=60) as probe:
        probe.wait_until(lambda: not probe.docked, within=120)
        probe.set('battery', set_percentage=0.35)

        probe.wait_until(lambda: probe.docked, within=600)
        probe.wait_until(lambda: probe.percentage > probe.min_percentage + 0.05, within=300)

        probe.check(reserve=0.1, dockings=1)
