"""Skipping what the installed stack cannot run, and checking that such tests are marked."""

import os
from importlib.util import find_spec

import pytest

# For each marker, the variables that turn its skips into failures.
PROMISES = {
    'rclpy': ['SIM_POWER_REQUIRE_STACK'],
    'full_stack': ['SIM_POWER_REQUIRE_STACK'],
    'gazebo': ['SIM_POWER_REQUIRE_STACK', 'SIM_POWER_REQUIRE_GAZEBO'],
}
running_markers = set()  # those of the running test; conftest.py keeps it current


def check_marked(marker):
    """Fail a test that lacks the marker, whether or not what it needs is installed."""
    if marker not in running_markers:
        pytest.fail(f'mark this test, or this value of its parameter, with pytest.mark.{marker}')


def missing(what, marker):
    """Skip for want of a part of ROS or Gazebo, or fail where all of it is promised."""
    check_marked(marker)
    for promise in PROMISES[marker]:
        if os.environ.get(promise) == '1':
            pytest.fail(f'{what} is not installed, and {promise}=1')
    pytest.skip(f'{what} is not installed')


def require(*modules):
    """Skip without these modules. Any but rclpy counts as a part of the full stack."""
    for module in modules:
        marker = 'rclpy' if module == 'rclpy' else 'full_stack'
        check_marked(marker)
        if find_spec(module) is None:
            missing(module, marker)
