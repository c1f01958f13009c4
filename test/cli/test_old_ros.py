"""Humble has no wheels, so the installed rclpy stands in, less the module that Humble lacks."""

import sys
from pathlib import Path

import pytest
import rclpy

from sim_power.core.files import shipped_file
from support.processes import Process, executable, importing_from

COMMAND = [sys.executable, '-m', 'sim_power']
ROBOT = shipped_file('config/robot.yaml')


@pytest.mark.parametrize(
    'command',
    [executable('battery'), [*COMMAND, 'run', ROBOT], [*COMMAND, 'top'], [*COMMAND, 'demo']],
    ids=['battery', 'run', 'top', 'demo'],
)
def test_humble_is_told_in_one_line_that_jazzy_is_needed(env, tmp_path, command):
    (old := tmp_path / 'rclpy').mkdir()
    for path in Path(rclpy.__file__).parent.iterdir():
        if path.name not in ('event_handler.py', '__pycache__'):
            (old / path.name).symlink_to(path)
    process = Process(command, importing_from(tmp_path, env), tmp_path)
    assert process.wait() == 2
    assert process.output == 'error: this ROS 2 is too old; sim_power needs Jazzy or later\n'
