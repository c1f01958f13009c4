import os
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.processes import private_environment, turn_to_run
from support.stack import require, running_markers

ROS_IMPORT = re.compile(
    r'^(from|import) (rclpy|\w+_(msgs|srvs|interfaces)|support\.graph)\b', re.MULTILINE
)


@pytest.fixture(scope='session')
def data():
    """The folder of reference measurements."""
    folder = os.environ.get('SIM_POWER_DATA')
    if not folder:
        pytest.skip('SIM_POWER_DATA does not name the folder of reference measurements')
    return Path(folder)


@pytest.fixture(scope='session', autouse=True)
def quick_acks():
    """Fast DDS reads its profiles once, for a process's first node, whichever test makes that."""
    with pytest.MonkeyPatch.context() as patch:
        for library in ('fastrtps', 'fastdds'):
            profiles = Path(__file__).parent / f'support/quick_acks_{library}.xml'
            patch.setenv(f'{library.upper()}_DEFAULT_PROFILES_FILE', str(profiles))
        yield


@pytest.fixture
def env(tmp_path):
    """The environment for processes on a ROS domain of this test's own."""
    with private_environment(tmp_path) as variables:
        yield variables


@pytest.fixture
def graph(env, tmp_path, monkeypatch):
    """A real ROS graph of this test's own. No node on it may print a traceback."""
    from support.graph import Graph

    for name in ('ROS_AUTOMATIC_DISCOVERY_RANGE', 'ROS_LOG_DIR'):
        monkeypatch.setenv(name, env[name])
    graph = Graph(env, tmp_path)
    yield graph
    graph.close()
    assert 'Traceback' not in graph.output, graph.output


@cache
def imports_ros(path):
    return bool(ROS_IMPORT.search(path.read_text(encoding='utf-8')))


class SkippedModule(pytest.Module):
    """A file that cannot be imported without ROS. The summary names it."""

    def collect(self):
        pytest.skip(f'{self.nodeid}: rclpy is not installed')


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path, parent):
    optional = os.environ.get('SIM_POWER_REQUIRE_STACK') != '1'
    if optional and not find_spec('rclpy') and imports_ros(module_path):
        return SkippedModule.from_parent(parent, path=module_path)
    return None


def pytest_itemcollected(item):
    """Mark `rclpy` what needs more than rclpy, takes a ROS domain, or is in a file of ROS code."""
    needs_more = item.get_closest_marker('gazebo') or item.get_closest_marker('full_stack')
    if needs_more or 'env' in getattr(item, 'fixturenames', ()) or imports_ros(item.path):
        item.add_marker('rclpy')


def is_world(item):
    return bool(item.get_closest_marker('gazebo'))


def pytest_collection_modifyitems(items):
    items.sort(key=is_world)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    if not hasattr(item.config, 'workerinput'):  # no other worker runs beside it
        yield
        return
    with turn_to_run(Path(item.config.option.basetemp).parent, is_world(item)):
        yield


def pytest_runtest_setup(item):
    running_markers.clear()
    running_markers.update(marker.name for marker in item.iter_markers())
    if 'rclpy' in running_markers:
        require('rclpy')
