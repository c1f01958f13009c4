"""The package as colcon installs it."""

import os
from pathlib import Path

import pytest

from sim_power.config.kinds import KINDS


def test_executables_and_examples_are_where_ros_looks_for_them(graph):
    prefixes = [Path(p) for p in os.environ.get('AMENT_PREFIX_PATH', '').split(os.pathsep) if p]
    prefix = next((p for p in prefixes if (p / 'share/sim_power/package.xml').exists()), None)
    if prefix is None:
        pytest.skip('sim_power is not in a sourced colcon workspace')
    programs = prefix / 'lib/sim_power'
    assert {'sim-power', 'power_system', *KINDS} <= {path.name for path in programs.iterdir()}
    assert (prefix / 'share/sim_power/launch/power.launch.py').exists()
    assert (prefix / 'share/sim_power/worlds/docking.sdf').exists()
    graph.time = None
    graph.spawn(programs / 'power_system', prefix / 'share/sim_power/config/robot.yaml')
    assert graph.battery()[0].current < 0
