"""A bag that says nothing of the robot's loads keeps no reserve and sizes no pack."""

import math

import pytest
from pytest import approx

import sim_power as api
from support import recordings as r
from support.missions import constant, robot_file
from support.notices import only
from support.packs import P
from support.reading import refusal

DRIVE = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 36.0, 'consumer_idle_power': 2.0}
MOTOR = {'kind': 'motor_consumer', 'joints': ['wheel']}
WRENCHED = {**MOTOR, 'wrench_topics': ['torque']}
DOCK = {'kind': 'dock_detector', 'dock_poses': [2.0, 0.0, 0.0], 'pose_source': 'odometry'}
ARM = {**P, 'load_topics': ['arm']}
MESSAGES = {
    'clock': None,
    'odometry': ('/ground_truth/odom', r.ODOMETRY, {'pose': {'pose': r.place()}}),
    'charger': ('/power/charger_present', r.BOOL, {'data': False}),
    'enable': ('/drive/enable', r.BOOL, {'data': True}),
    'standstill': ('/cmd_vel', r.TWIST, {}),
    'bad speed': ('/cmd_vel', r.TWIST, {'linear': {'x': math.nan}}),
    'other joint': ('/joint_states', r.JOINTS, {'name': ['arm'], 'velocity': [1.0]}),
    'torque': ('/torque', 'geometry_msgs/msg/WrenchStamped', {}),
    'no watts': ('/arm', r.FLOAT, {'data': 0.0}),
    'bad watts': ('/arm', r.FLOAT, {'data': math.nan}),
    'set watts': ('/pc/power_load_cmd', r.FLOAT, {'data': 30.0}),
}


def record(folder, *names):
    bag = r.Recorder()
    for time in range(4):
        bag.clock(time, time)
        for topic, type_name, fields in filter(None, map(MESSAGES.get, names)):
            bag.add(time, topic, type_name, **fields)
    return bag.save(folder / 'bag')


@pytest.mark.parametrize(
    ('messages', 'battery', 'nodes', 'reason'),
    [
        ('odometry', P, {'drive': DRIVE, 'dock': DOCK}, 'no Twist or TwistStamped on /cmd_vel'),
        ('charger', P, {'drive': DRIVE, 'pc': constant(9)}, 'no Twist or TwistStamped'),
        ('enable', P, {'drive': DRIVE}, 'no Twist or TwistStamped'),
        ('bad speed', P, {'drive': DRIVE}, 'a speed is nan'),
        ('other joint', P, {'motor': MOTOR}, 'motor used none of the 4 messages'),
        ('torque', P, {'motor': WRENCHED}, 'no JointState on /joint_states'),
        ('bad watts', ARM, {}, 'skipped messages on /arm'),
        ('standstill', P, {'drive': {**DRIVE, 'enabled': False}}, 'add or enable a consumer'),
        ('odometry', P, {'dock': DOCK}, 'add or enable a consumer'),
        ('clock', P, {'pc': constant(0)}, 'add or enable a consumer'),
    ],
)
def test_a_bag_that_gives_no_consumer_any_input_keeps_no_reserve(
    capsys, tmp_path, messages, battery, nodes, reason
):
    files = robot_file(tmp_path, battery, **nodes), record(tmp_path, messages)
    for command in ('simulate', 'size'):
        error = refusal(capsys, command, *files, '--reserve', 0.2)
        assert 'gives no consumer any input' in error and reason in error
    with pytest.raises(api.InputError, match='no consumer any input'):
        api.simulate(*files, reserve=0)
    assert api.simulate(*files).summary['duration_s'] == 3


def test_a_bag_of_the_clock_alone_keeps_no_reserve(capsys, tmp_path):
    files = robot_file(tmp_path, P, drive=DRIVE), record(tmp_path, 'clock')
    assert 'on /cmd_vel' in refusal(capsys, 'simulate', *files, '--reserve', 0.2)


@pytest.mark.parametrize(
    ('messages', 'battery', 'nodes', 'watts'),
    [
        ('clock', P, {'pc': constant(9)}, 9),
        ('charger', P, {'pc': constant(9), 'drive': {**DRIVE, 'enabled': False}}, 9),
        ('standstill', P, {'drive': DRIVE, 'motor': MOTOR}, 2),
        ('no watts', ARM, {}, 0),
        ('set watts', P, {'pc': constant(0), 'drive': DRIVE}, 32),
    ],
)
def test_constant_loads_or_one_input_are_enough(tmp_path, messages, battery, nodes, watts):
    files = robot_file(tmp_path, battery, **nodes), record(tmp_path, messages)
    summary = api.simulate(*files, reserve=0.2).summary
    assert summary['reserve_kept'] and summary['energy_wh'] == approx(watts * 3 / 3600)


def test_a_consumer_that_uses_none_of_its_messages_is_named(tmp_path):
    params = robot_file(tmp_path, P, drive=DRIVE, motor=MOTOR)
    result = api.simulate(params, record(tmp_path, 'standstill', 'other joint'), reserve=0.2)
    assert '4 messages on /joint_states' in only(result.notices, 'messages_unused')
