"""Importing a multicopter's rotors, from its own file or from those that it includes."""

import json

import pytest
from pytest import approx

from sim_power.core.errors import InputError
from sim_power.importers.formats import import_file, import_text
from support.notices import codes, only
from support.reading import sim_power
from support.recordings import JOINTS, Recorder, header
from support.sources import (
    FULL,
    GZ,
    imported,
    left_out,
    model,
    outcomes_of_damage,
    plugin,
    said,
    world,
)

MOTOR = 'filename="gz-sim-multicopter-motor-model-system" name="motor"'
PROPELLER = {'motorConstant': '9e-06', 'momentConstant': 0.02, 'rotorVelocitySlowdownSim': 10}
SWITCHES = {'fix_issue_225': 'true', 'start_draining': 'true'}
PACK = plugin(GZ, {FULL: 15, 'capacity': 4, 'power_load': 5} | SWITCHES)


def motor(joint='prop_a', attributes=MOTOR, **changes):
    return plugin(attributes, {'jointName': joint} | PROPELLER | changes)


DRONE = model(motor(), PACK)


def test_the_drone_gets_its_rotors_beside_its_battery():
    nodes, notices = imported(DRONE)
    rotors = nodes['/rotors']
    assert (rotors.torque_coefficient, rotors.rotor_velocity_slowdown) == (1.8e-7, 10)
    assert (rotors.joints, rotors.joint_states_topic) == (('prop_a',), 'joint_states')
    assert (nodes['/battery'].capacity, nodes['/load'].power_load) == (4, 5)
    assert 'gz-sim-joint-state-publisher-system' in said(notices, 'setup_needed', '/rotors')


def test_gazebos_slowed_joints_draw_the_power_of_the_true_speed(capsys, tmp_path):
    recorder, params = Recorder(), tmp_path / 'power.yaml'
    joints = {'name': ['gimbal', 'prop_a'], 'velocity': [9.0, -60.0], 'effort': [0.0, 0.0]}
    for step in range(21):
        recorder.add(step / 2, '/joint_states', JOINTS, header=header(step / 2), **joints)
    params.write_text(import_text(DRONE, 'drone').text, encoding='utf-8')
    _, out, _ = sim_power(capsys, 'simulate', params, recorder.save(tmp_path / 'bag'), '--json')
    assert json.loads(out)['consumers_wh']['rotors'] * 360 == approx(1.8e-7 * 600**3, rel=1e-3)


@pytest.mark.parametrize(
    'attributes',
    [
        'filename="libignition-gazebo-multicopter-motor-model-system.so" name="a"',
        'filename="libgazebo_motor_model.so" name="front"',
        'filename="librotors_gazebo_motor_model.so" name="front"',
    ],
)
def test_every_name_of_the_plugin_is_known(attributes):
    drone = model(motor(attributes=attributes, robotNamespace='iris'), PACK)
    assert imported(drone)[0] == imported(DRONE)[0]


@pytest.mark.parametrize('nothing', [None, ''])
def test_missing_constants_are_the_plugins_defaults(nothing):
    nodes, notices = imported(model(motor(**dict.fromkeys(PROPELLER, nothing)), PACK))
    assert nodes['/rotors'].torque_coefficient == approx(8.54858e-06 * 0.016)
    assert nodes['/rotors'].rotor_velocity_slowdown == 10
    assert 'momentConstant 0.016' in only(notices, 'plugin_default_used')


def test_each_kind_of_propeller_gets_a_consumer():
    mirrored, pusher = motor('b', motorConstant=-9e-6), motor('c', rotorVelocitySlowdownSim=20)
    nodes, notices = imported(model(motor('a'), mirrored, pusher, motor('d', motorType='position')))
    assert (nodes['/rotors'].joints, nodes['/rotors_2'].joints) == (('a', 'b'), ('c',))
    assert nodes['/rotors_2'].rotor_velocity_slowdown == 20 and len(nodes) == 3
    assert 'negative' in only(notices, 'source_unclear')
    assert 'source:20' in only(notices, 'part_not_imported')


def test_a_tag_is_listed_once_and_a_slip_in_any_motor_is_listed():
    slip = motor('b', motorNumber=1, motorConstant=8.54858e-06, motorconstant=1)
    _, notices = imported(model(motor(motorNumber=0, motorConstant=8.54858e-06), slip, PACK))
    assert left_out(notices) == ['motorNumber', 'motorconstant']


def test_a_drone_with_no_battery_gets_one_that_is_called_a_guess():
    nodes, notices = imported(model(motor(robotNamespace='iris')))
    assert list(nodes) == ['/battery', '/rotors']
    assert '5 Ah' in only(notices, 'battery_guessed')


def test_rotors_never_drain_another_robots_battery():
    nodes, notices = imported(world(model(PACK), model(motor(), name='drone')))
    assert list(nodes) == ['/battery', '/load']
    assert 'source:13' in only(notices, 'rotors_without_battery')
    nodes, _ = imported(world(model(PACK), model(motor(), PACK, name='drone')))
    assert '/drone/rotors' in nodes and '/rover/rotors' not in nodes


@pytest.mark.parametrize(
    ('tags', 'advice'),
    [
        ({'topic': '/drone/joints'}, "joint_states: bridge '/drone/joints'"),
        ({'joint_name': 'gimbal'}, "add 'prop_a' to the joints of the publisher on line 2"),
    ],
)
def test_a_notice_says_what_the_joint_state_publisher_lacks(tags, advice):
    publisher = plugin('filename="gz-sim-joint-state-publisher-system" name="a"', tags)
    assert advice in said(imported(model(publisher, motor(), PACK))[1], 'setup_needed')


@pytest.mark.parametrize(
    ('changes', 'message'),
    [
        ({'motorConstant': 'big'}, "source:4: motorConstant: 'big' is not a number"),
        ({'momentConstant': 'nan'}, 'source:5: momentConstant: nan is out of range'),
        ({'motorConstant': '1e9'}, 'source:2: motorConstant × momentConstant: .*out of range'),
        ({'rotorVelocitySlowdownSim': 0}, 'source:6: rotorVelocitySlowdownSim: 0 is out of range'),
        ({'jointName': None}, 'source:2: the motor has no jointName'),
    ],
)
def test_a_faulty_motor_is_refused_with_or_without_a_battery(changes, message):
    with pytest.raises(InputError, match=message):
        imported(model(motor(**changes)))
    with pytest.raises(InputError, match=message):
        imported(model(motor(**changes), motor('b'), PACK))


def include(name):
    return f'<include merge="true"><uri>model://{name}</uri></include>\n'


def import_models(folder, **models):
    """Save models side by side, and import the first."""
    for name, body in models.items():
        (folder / name).mkdir()
        (folder / name / 'model.sdf').write_text(f'<sdf>{model(body, name=name)}</sdf>')
    result = import_file(folder / next(iter(models)) / 'model.sdf')
    return {node.full_name: node.settings for node in result.system.nodes}, result


def test_the_rotors_of_an_included_frame_draw_from_the_files_battery(tmp_path):
    nodes, result = import_models(tmp_path, survey=include('frame') + PACK, frame=motor())
    assert nodes == imported(DRONE)[0] and 'line 2 of frame/model.sdf' in result.text


def test_a_file_of_includes_alone_gives_what_they_have(tmp_path):
    nodes, _ = import_models(tmp_path, a=include('b'), b=include('c') + PACK, c=motor())
    assert nodes == imported(DRONE)[0]


@pytest.mark.parametrize(
    ('other', 'code'),
    [
        ({'frame': '<link>'}, 'include_not_read'),
        ({}, 'include_not_read'),
    ],
)
def test_an_unread_include_does_not_stop_the_files_own_battery(tmp_path, other, code):
    nodes, result = import_models(tmp_path, survey=include('frame') + PACK, **other)
    assert nodes == imported(model(PACK))[0] and code in codes(result.notices)
    assert only(result.notices, code)[:40] in result.text


def test_the_loads_in_a_robots_own_includes_are_imported(tmp_path):
    lamp = '<plugin filename="lamp" name="lamp"><power_load>7</power_load>'
    lamp += '<battery_name>main</battery_name></plugin>'
    nodes, _ = import_models(tmp_path, survey=include('frame') + PACK, frame=lamp)
    assert nodes['/lamp'].power_load == 7


def test_a_damaged_file_is_imported_or_refused_with_its_name():
    assert outcomes_of_damage(model(motor('a'), motor('b')), 200, seed=12) == {dict, InputError}
