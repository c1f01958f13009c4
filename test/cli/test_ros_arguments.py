"""What --ros-args mean to one node and to a whole system, as typed or as launch_ros sends them."""

import pytest
import yaml

from sim_power.cli.executables import configure_alone
from sim_power.cli.ros_args import split_ros_args
from sim_power.config.configuration import configure_system
from sim_power.config.kinds import KINDS
from sim_power.core.errors import InputError
from sim_power.core.params.reader import parse_blocks
from support.parameter_files import block

ROBOT = block('/**/battery', 'capacity: 10') + block('/**/lamp', 'kind: constant_consumer')


def alone(*words, kind='battery'):
    return configure_alone(KINDS[kind], split_ros_args(['--ros-args', *map(str, words)], kind))


def composed(*words):
    args = split_ros_args(['--ros-args', *map(str, words)])
    blocks = parse_blocks(ROBOT, 'f.yaml') + args.blocks
    return configure_system(blocks, [args.namespace], args.rules)


either_way = pytest.mark.parametrize('start', [alone, composed])


def written(path, text):
    path.write_text(text)
    return path


@either_way
@pytest.mark.parametrize(
    'rule',
    [
        'robot_name:=r1',
        'robot_description:=<robot name="a: b">\n\t<link/> {{ *x\n</robot>',
        'footprint:=[[0.1, 0.2], [0.3, 1]]',
        'FollowPath.plugin:=',
        'amcl:max_particles:=2000',
        'mode:=mapping',
        'kind:=differential',
    ],
)
def test_another_packages_parameter_changes_nothing_and_gets_one_warning_at_most(start, rule):
    system = start('-p', rule)
    assert system.nodes == start().nodes
    assert len(system.notices) <= 1 and not any(each.fix.endswith('?') for each in system.notices)


@either_way
@pytest.mark.parametrize(
    ('rule', 'meant'),
    [
        ('capasity:=1', 'capacity'),
        ('battery:Capacity:=1', 'capacity'),
        ('use_simtime:=true', 'use_sim_time'),
        ('batery:capacity:=1', 'battery'),
    ],
)
def test_a_near_miss_runs_and_gets_its_suggestion(start, rule, meant):
    system = start('-p', rule)
    assert system.nodes == start().nodes
    (notice,) = system.notices
    assert notice.code in ('unknown_parameter', 'unknown_node')
    assert notice.fix.endswith(f' {meant}?')


@either_way
@pytest.mark.parametrize('rule', ['capacity:=ten', 'battery:mode:=mapping', 'capacity', ':=1'])
def test_a_bad_value_that_can_only_be_ours_is_refused(start, rule):
    with pytest.raises(InputError, match='write'):
        start('-p', rule)


@either_way
@pytest.mark.parametrize('sent_as', [yaml.dump, str], ids=['Parameter', 'SetParameter'])
@pytest.mark.parametrize(
    ('name', 'value'),
    [
        ('capacity', 40.0),
        ('resistance', 1e-5),
        ('num_cells', 6),
        ('healthy', False),
        ('location', 'rear bay'),
        ('location', 'arrière'),
        ('location', ' '.join(['folded'] * 30)),
        ('location', ''),
        ('serial_number', '0071'),
        ('load_topics', ('arm', 'head/lamp')),
        ('load_topics', ('arm',)),
        ('load_topics', ()),
        ('resistance_temperature_coeffs', (1.0, 0.002)),
    ],
)
def test_a_value_from_launch_ros_arrives_whole(start, sent_as, name, value):
    for form in [value, list(value)] if isinstance(value, tuple) else [value]:
        settings = start('-p', f'{name}:={sent_as(form)}').nodes[0].settings
        assert getattr(settings, name) == value


@either_way
def test_qos_overrides_are_said_to_be_ignored(start, tmp_path):
    name = 'qos_overrides./battery_state.publisher.reliability'
    path = written(tmp_path / 'qos.yaml', block('/**/battery', f'{name}: best_effort'))
    for words in (['-p', f'{name}:=best_effort'], ['--params-file', path]):
        (notice,) = start(*words).notices
        assert notice.code == 'qos_overrides_ignored'


@either_way
def test_an_unknown_name_is_refused_in_a_users_file_but_not_in_launchs_dictionary(start, tmp_path):
    text = block('/battery', 'capacity: 4', 'resistence: 1')
    system = start('--params-file', written(tmp_path / 'launch_params_ab12', text))
    assert system.nodes[0].settings.capacity == 4
    (notice,) = system.notices
    assert notice.code == 'unknown_parameter' and 'resistance' in notice.fix
    with pytest.raises(InputError, match='did you mean resistance'):
        start('--params-file', written(tmp_path / 'mine.yaml', text))


def test_a_file_for_other_nodes_adds_no_warning_to_a_node_that_has_its_values(tmp_path):
    path = written(tmp_path / 'nav.yaml', block('amcl', 'max_particles: 2000'))
    assert alone('--params-file', path, '-p', 'capacity:=4').notices == []
    assert composed('--params-file', path).notices == []


def test_launchs_own_file_does_not_hide_that_a_node_missed_its_block(tmp_path):
    mine = written(tmp_path / 'mine.yaml', block('/**/pack', 'capacity: 4'))
    launchs = written(tmp_path / 'launch_params_ab12', block('/battery', 'use_sim_time: true'))
    (notice,) = alone('--params-file', mine, '--params-file', launchs).notices
    assert notice.code == 'node_without_block'


def test_a_value_for_the_process_by_name_reaches_its_nodes():
    assert composed('-p', 'power_system:power_load:=7').nodes[1].settings.power_load == 7


def test_a_remap_may_not_give_two_nodes_one_name():
    with pytest.raises(InputError, match='two nodes the name /battery'):
        composed('-r', 'lamp:__node:=battery')


def test_a_renamed_node_keeps_its_block():
    node = composed('-r', 'battery:__node:=pack').nodes[0]
    assert (node.full_name, node.settings.capacity) == ('/pack', 10)
