"""What gazebo.launch.py makes of a parameter file and of the robot that it found."""

import math
from dataclasses import replace

import pytest
import yaml
from pytest import approx

from sim_power.config.configuration import configure_system
from sim_power.core.errors import InputError
from sim_power.core.geometry import Pose
from sim_power.core.params.reader import parse_blocks
from sim_power.core.params.writer import yaml_block
from sim_power.ros.gazebo.attachment import Attachment, dock_at, dock_pose, pick_robot
from sim_power.ros.gazebo.connections import TRUTH, connect, own_nodes
from sim_power.ros.gazebo.scene import Front, SceneModel
from support.notices import codes, only
from support.packs import P

ROBOT = Attachment('yard', 'rover', True, Front(0.3, -0.1, True), ['docking_station'])
DRIVE = {'kind': 'drive_consumer', 'mass': 10.0}


def connected(robot=ROBOT, published=(), **nodes):
    blocks = {'battery': P, **nodes}
    text = ''.join(yaml_block(f'/r1/{name}', values) for name, values in blocks.items())
    system = configure_system(parse_blocks(text, 'power.yaml'), ['r1'])
    return connect(own_nodes(system, '/r1'), robot, published)


def ros_topics(connections):
    return {entry['ros_topic_name'] for entry in yaml.safe_load(connections.bridge_file)}


def model(name, pose=None, plugins=b'', is_dock=False):
    return SceneModel(1, name, pose or Pose(), not plugins, is_dock, plugins, ())


def test_the_clock_is_bridged_only_if_nothing_publishes_it():
    assert '/clock' in ros_topics(connected())
    assert '/clock' not in ros_topics(connected(published={'/clock'}))


def test_a_consumer_reads_the_true_pose_unless_its_file_names_a_live_topic():
    assert connected(drive=DRIVE).parameters['/r1/drive'] == {'odometry_topic': TRUTH}
    own = {**DRIVE, 'odometry_topic': 'ekf', 'twist_frame': 'parent'}
    assert '/r1/drive' not in connected(published={'/r1/ekf'}, drive=own).parameters
    dead = connected(drive=own)
    assert dead.parameters['/r1/drive'] == {'odometry_topic': TRUTH, 'twist_frame': 'child'}
    assert '/r1/ekf' in only(dead.notices, 'true_pose_used')


def test_a_dock_brings_a_detector_with_its_port_at_the_front_of_the_robot():
    detector = connected().parameters['/r1/dock_detector']
    assert (detector['charging_port_offset_x'], detector['charging_port_offset_z']) == (0.3, -0.1)
    assert detector['publish_detected_pose']
    assert not connected(replace(ROBOT, docks=[])).parameters


def test_what_the_file_says_of_its_detector_is_kept():
    stated = {'charging_port_offset_x': -0.2, 'publish_detected_pose': False}
    changed = connected(dock_detector=stated).parameters['/r1/dock_detector']
    assert not changed.keys() & stated.keys()
    assert changed['yaw_offset'] == math.pi


def test_a_drive_that_gazebo_cannot_stop_gets_a_notice_unless_it_has_a_gate():
    robot = replace(ROBOT, has_diff_drive=False)
    assert codes(connected(robot).notices) == ['drive_not_stopped']
    assert not connected(robot, gate={'kind': 'power_gate'}).notices


def test_the_gate_of_a_sensor_does_not_pass_for_that_of_the_drive():
    robot = replace(ROBOT, has_diff_drive=False)
    loads = {'drive': DRIVE, 'lidar': {'kind': 'constant_consumer'}}
    on_lidar = connected(robot, **loads, gate={'kind': 'power_gate', 'consumer': 'lidar'})
    assert codes(on_lidar.notices) == ['drive_not_stopped']
    assert not connected(robot, **loads, gate={'kind': 'power_gate', 'consumer': 'drive'}).notices


def test_a_body_that_was_not_measured_gets_a_notice():
    robot = replace(ROBOT, front=Front(0.1, 0.0, False))
    line = only(connected(robot).notices, 'front_not_measured')
    assert '0.100 m' in line and 'charging_port_offset_x' in line


def test_docks_of_any_names_get_a_valid_topic_each():
    names = ['dock 1', 'dock-1', '1dock', 'a__b', 'x: [y]']
    connections = connected(replace(ROBOT, docks=names))
    (_, detector) = configure_system(
        parse_blocks(yaml_block('/r1/battery', P) + connections.parameter_file, 'gazebo.yaml'),
        ['r1'],
    ).nodes
    assert len(set(detector.settings.pose_topics) & ros_topics(connections)) == len(names)


@pytest.mark.parametrize('text', ['1 -2 0.5', '1, -2, 0.5', '[1, -2, 0.5]', '"1 -2 0 0.5"'])
def test_a_dock_is_read_as_people_type_it(text):
    pose = dock_pose(text)
    assert (*pose.position, pose.yaw) == approx((1, -2, 0, 0.5))


@pytest.mark.parametrize(
    ('text', 'advice'),
    [
        ('1', 'with the quotes'),
        ('1,5 2 0', 'x y yaw'),
        ('nan 0 0', 'x y yaw'),
        ('0 0 90', '1.5708'),
    ],
)
def test_a_bad_dock_is_refused_with_the_right_form(text, advice):
    with pytest.raises(InputError, match=advice):
        dock_pose(text)


def test_a_dock_in_the_same_place_is_shared_and_one_that_overlaps_is_refused():
    docks = [model('home', Pose.planar(1, 2, math.pi), is_dock=True)]
    assert dock_at(docks, dock_pose('1 2 -3.1416')).name == 'home'
    assert dock_at(docks, dock_pose('1 3 0')) is None
    with pytest.raises(InputError, match=r'dock:="1 2 3\.142"'):
        dock_at(docks, dock_pose('1.1 2 0'))


def test_the_only_robot_needs_no_name():
    models = [model('floor'), model('rover', plugins=b'DiffDrive')]
    assert pick_robot(models, '').name == 'rover'
    with pytest.raises(InputError, match=r'several robots.*rover.*other'):
        pick_robot([*models, model('other', plugins=b'DiffDrive')], '')
