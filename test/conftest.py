import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.processes import private_environment
from support.stack import require


@pytest.fixture(scope='session')
def data():
    """The folder of reference measurements."""
    folder = os.environ.get('SIM_POWER_DATA')
    if not folder:
        pytest.skip('SIM_POWER_DATA does not name the folder of reference measurements')
    return Path(folder)


@pytest.fixture
def env(tmp_path):
    with private_environment(tmp_path) as variables:
        yield variables


@pytest.fixture
def graph(env, tmp_path, monkeypatch):
    """A real ROS graph of this test's own. No node on it may print a traceback."""
    require('rclpy')
    from support.graph import Graph

    for name in ('ROS_AUTOMATIC_DISCOVERY_RANGE', 'ROS_LOG_DIR'):
        monkeypatch.setenv(name, env[name])
    profiles = Path(__file__).parent / 'support/quick_acks.xml'
    monkeypatch.setenv('FASTRTPS_DEFAULT_PROFILES_FILE', str(profiles))
    graph = Graph(env, tmp_path)
    yield graph
    graph.close()
    assert 'Traceback' not in graph.output, graph.output


def pytest_ignore_collect(collection_path):
    """Leave out test/ros, whose modules import messages, where there is no ROS at all."""
    optional = os.environ.get('SIM_POWER_REQUIRE_STACK') != '1'
    if optional and collection_path.parent.name == 'ros' and not find_spec('rclpy'):
        return True
    return None


def pytest_report_header():
    return None if find_spec('rclpy') else 'test/ros is skipped: rclpy is not installed'
