"""A parameter file that other packages, or several robots, share."""

import json

import pytest

from sim_power.config.robot import load_robot
from support.parameter_files import block, error_of, plan_of
from support.reading import refusal, sim_power

OURS = block('/**/battery', 'capacity: 10') + block(
    '/**/computer', 'kind: constant_consumer', 'power_load: 12'
)
THEIRS = """\
localiser:
  ros__parameters: {use_sim_time: true, tf_topic: tf, particles: 500, particles: 800}
local_costmap:
  local_costmap:
    ros__parameters:
      update_rate: 5.0
      radius: &radius 0.2
      inflation: {enabled: true, radius: *radius}
      footprint: [[0.1, 0.1], [0.1, -0.1]]
      limits: [1, 0.5]
      filters:
/**/docking_server:
  ros__parameters: {dock_plugins: [simple], simple: {use_battery_status: true}}
map_saver:
  ros__parameters: {use_sim_time: true}
"""


@pytest.mark.parametrize('namespace', ['', 'r1', 'local_costmap'])
def test_other_packages_blocks_change_nothing_and_get_no_notice(namespace):
    assert plan_of(THEIRS + OURS, namespace) == plan_of(OURS, namespace)


def test_check_takes_no_other_packages_namespace_for_a_robot(capsys, tmp_path):
    (path := tmp_path / 'shared.yaml').write_text(THEIRS + OURS)
    code, out, err = sim_power(capsys, 'check', path, '--json')
    assert (code, err, list(json.loads(out)['nodes'])) == (0, '', ['/battery', '/computer'])


def test_the_only_robot_of_a_shared_file_is_found(tmp_path):
    (path := tmp_path / 'shared.yaml').write_text(THEIRS + OURS.replace('/**', '/r1'))
    assert list(load_robot(path).consumers) == ['computer']


@pytest.mark.parametrize(
    ('mistake', 'code', 'name'),
    [
        (block('/**/lamp', 'power_load: 3'), 'no_kind', '/r1/lamp'),
        (block('/**/lamp', 'power_lod: 3'), 'no_kind', '/r1/lamp'),
        (block('/**/lamp', 'type: constant_consumer', 'watts: 3'), 'no_kind', '/r1/lamp'),
        (block('/**/computr', 'enabled: false'), 'no_kind', 'computer'),
        (block('computer', 'power_load: 3'), 'unused_block', '/**/computer'),
        (block('/**', 'capasity: 3'), 'unknown_parameter', 'capacity'),
        (block('/**', 'mode: linaer'), 'shared_value_ignored', "mode: 'linaer'"),
    ],
)
def test_a_mistake_in_one_of_our_blocks_is_still_said(mistake, code, name):
    (notice,) = plan_of(THEIRS + OURS + mistake, 'r1').notices
    assert notice.code == code and name in str(notice)


@pytest.mark.parametrize(
    ('mistake', 'words'),
    [
        (block('/**/battery', 'capacity: 1', 'capacity: 2'), 'also given at'),
        (block('/**/battery', 'capacity: *radius'), 'aliases'),
        (block('/**', 'capacity: *radius'), 'aliases'),
        (block('/**/lamp', '<<: *consumer'), 'aliases'),
        ('/**/lamp:\n  ros__parameters: *consumer\n', 'aliases'),
        (block('/**/lamp', 'kind: constant_consumer', 'kind: battery'), 'also given at'),
    ],
)
def test_a_fault_in_what_may_be_our_value_is_still_refused(mistake, words):
    assert words in error_of(THEIRS + OURS + mistake)


def test_set_refuses_a_name_that_no_node_knows(capsys, tmp_path):
    (path := tmp_path / 'shared.yaml').write_text(THEIRS + OURS)
    assert 'no such parameter' in refusal(capsys, 'range', path, '--set', 'robot_name=r1')


def capacities(plan):
    return {node.full_name: node.settings.capacity for node in plan.of_kind('battery')}


@pytest.mark.parametrize('namespace', ['r1', 'fleet/r1'])
@pytest.mark.parametrize('before', ['', OURS])
def test_a_block_that_repeats_the_robots_namespace_is_not_doubled(before, namespace):
    plan = plan_of(before + block('/**/r1/battery', 'kind: battery', 'capacity: 3'), namespace)
    assert (capacities(plan), plan.notices) == ({f'/{namespace}/battery': 3}, [])


def test_an_override_under_a_wildcard_reaches_its_robot_alone():
    plan = plan_of(OURS + block('/**/r1/battery', 'capacity: 3'), 'r1', 'r2')
    assert (capacities(plan), plan.notices) == ({'/r1/battery': 3, '/r2/battery': 10}, [])


def test_a_node_in_a_namespace_of_its_own_is_a_part_of_every_robot():
    plan = plan_of(OURS + block('/**/trailer/battery', 'kind: battery', 'capacity: 3'), 'r1')
    assert (capacities(plan), plan.notices) == ({'/r1/battery': 10, '/r1/trailer/battery': 3}, [])


def test_another_robots_block_does_not_run_inside_this_one_unnoticed():
    text = block('/**/r1/battery', 'kind: battery') + block('/**/r2/battery', 'kind: battery')
    (notice,) = plan_of(text, 'r1').notices
    assert notice.code == 'nested_robot'
    assert '/r1/r2/battery' in notice.text and ' /r2/battery' in notice.fix
    assert plan_of(text, 'r1', 'r2').notices == []
