"""Skipping what the installed stack cannot run."""

import importlib.util
import os

import pytest


def missing(what, promises=('SIM_POWER_REQUIRE_STACK',)):
    """Skip for want of a part of ROS or Gazebo, or fail where all of it is promised."""
    for promise in promises:
        if os.environ.get(promise) == '1':
            pytest.fail(f'{what} is not installed, and {promise}=1')
    pytest.skip(f'{what} is not installed')


def require(*modules):
    for module in modules:
        if importlib.util.find_spec(module) is None:
            missing(module)
