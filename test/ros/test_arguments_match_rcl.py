"""The same --ros-args, given to a plain rclpy node and to ours."""

import pytest
import rclpy
import yaml

from sim_power.cli.executables import configure_alone
from sim_power.cli.ros_args import split_ros_args
from sim_power.config.kinds import KINDS
from support.packs import P

VALUES = {'capacity': 40.0, 'location': "it's: #1", 'load_topics': ['a', 'b'], 'healthy': False}


@pytest.mark.parametrize(
    'words',
    [
        ['-r', 'other:__ns:=/x', '-r', 'other:__node:=y'],
        ['-r', '__ns:=/first', '-r', '__ns:=/second'],
        ['-r', '__node:=first', '--remap', '__name:=second'],
        ['-r', 'other:__ns:=/x', '-r', 'battery:__ns:=/mine', '-r', '__ns:=/all'],
        ['-r', 'battery:__ns:=/old', '-r', 'pack:__ns:=/new', '-r', 'battery:__node:=pack'],
        ['-r', '__ns:=/', '--', '--ros-args', '-r', '__ns:=/late'],
        ['-p', 'battery:capacity:=1.0', '-p', 'capacity:=2.0', '-p', 'other:capacity:=3.0'],
        ['-p', 'capacity:=2.0', '--param', 'battery:capacity:=1.0'],
        ['-p', 'battery:capacity:=1.0', '-r', '__node:=pack'],
        [word for name in VALUES for word in ('-p', f'{name}:={yaml.dump(VALUES[name])}')],
    ],
)
def test_a_node_gets_the_name_and_values_that_rcl_gives(env, monkeypatch, words):
    for name in ('ROS_AUTOMATIC_DISCOVERY_RANGE', 'ROS_LOG_DIR'):
        monkeypatch.setenv(name, env[name])
    words, context = ['--ros-args', *words], rclpy.Context()
    context.init(words, domain_id=int(env['ROS_DOMAIN_ID']), initialize_logging=False)
    plain = rclpy.create_node(
        'battery',
        context=context,
        enable_rosout=False,
        start_parameter_services=False,
        automatically_declare_parameters_from_overrides=True,
    )
    full_name = plain.get_fully_qualified_name()
    given = {name: plain.get_parameter(name).value for name in VALUES if plain.has_parameter(name)}
    plain.destroy_node()
    context.shutdown()

    (ours,) = configure_alone(KINDS['battery'], split_ros_args(words, 'battery')).nodes
    assert (ours.full_name, ours.stated) == (full_name, set(given))
    for name, value in given.items():
        assert getattr(ours.settings, name) == (tuple(value) if name == 'load_topics' else value)


def test_a_system_runs_among_arguments_for_others_and_applies_those_for_one_node(graph):
    flags = ['-r', 'other:__ns:=/x', '-r', '__ns:=/a', '-r', '__ns:=/b', '-r', 'lamp:__node:=led']
    flags += ['-p', 'robot_name:=r1', '-p', f'power_load:={yaml.dump(48.0)}']
    process = graph.run({'battery': P, 'lamp': {'kind': 'constant_consumer'}}, '--ros-args', *flags)
    assert 'running /a/battery, /a/led' in process.output
    graph.battery('/a/battery_state').first(lambda state: state.current == -2)
