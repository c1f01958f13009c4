"""Every enabled load gets its input from a bag, from start to end, or there is no answer."""

import math

import pytest
from pytest import approx

import sim_power as api
from sim_power import InputError
from support import recordings as r
from support.missions import constant, robot_file
from support.notices import codes
from support.packs import P
from support.reading import refusal

DRIVE = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 36.0, 'consumer_idle_power': 2.0}
MOTOR = {'kind': 'motor_consumer', 'joints': ['wheel']}
WRENCHED = {**MOTOR, 'wrench_topics': ['torque']}
DOCK = {'kind': 'dock_detector', 'dock_poses': [2.0, 0.0, 0.0], 'pose_source': 'odometry'}
TETHER = {'kind': 'power_source', 'power': 50.0, 'power_topic': 'tether'}
ARM = {**P, 'load_topics': ['arm']}
TURNING = {'name': ['wheel'], 'velocity': [10.0], 'effort': [10.0]}  # 100 W
MESSAGES = {
    'clock': None,
    'odometry': ('/ground_truth/odom', r.ODOMETRY, {'pose': {'pose': r.place()}}),
    'standstill': ('/cmd_vel', r.TWIST, {}),
    'other commands': ('/base/twist', r.TWIST, {'linear': {'x': 1.0}}),
    'bad speed': ('/cmd_vel', r.TWIST, {'linear': {'x': math.nan}}),
    'wheel': ('/joint_states', r.JOINTS, TURNING),
    'other joint': ('/joint_states', r.JOINTS, {'name': ['arm'], 'velocity': [1.0]}),
    'no watts': ('/arm', r.FLOAT, {'data': 0.0}),
    'bad watts': ('/arm', r.FLOAT, {'data': math.nan}),
    'battery': ('/battery_state', r.STATE, {'current': -3.0, 'voltage': 24.0}),
}


def record(folder, *names, silent=()):
    bag = r.Recorder()
    for time in range(4):
        bag.clock(time, time)
        for topic, type_name, fields in filter(None, map(MESSAGES.get, names)):
            bag.add(time, topic, type_name, **fields)
    return bag.save(folder / 'bag', silent=[MESSAGES[name][:2] for name in silent])


@pytest.mark.parametrize(
    ('messages', 'battery', 'nodes', 'reason'),
    [
        ('wheel', P, {'drive': DRIVE, 'motor': MOTOR}, 'no Twist or TwistStamped on /cmd_vel'),
        ('standstill', P, {'drive': DRIVE, 'motor': MOTOR}, 'add a constant_consumer'),
        ('wheel', P, {'motor': WRENCHED}, 'no WrenchStamped on /torque'),
        ('wheel', ARM, {'motor': MOTOR}, 'take it out of load_topics'),
        ('wheel', P, {'motor': MOTOR, 'tether': TETHER}, '--set tether.enabled=false'),
        ('wheel', P, {'motor': MOTOR, 'dock': DOCK}, '--set dock.dock_powered=false'),
        ('wheel', P | {'ambient_temperature_topic': 'air'}, {'motor': MOTOR}, 'on /air'),
        ('bad speed', P, {'drive': DRIVE}, 'a speed is nan'),
        ('other joint', P, {'motor': MOTOR}, 'motor can use none of the 4 messages'),
        ('bad watts', ARM, {}, '4 of the 4 messages on /arm'),
        ('battery', P, {}, '--topic /battery_state'),
        ('battery', P, {'pc': constant(9)}, '--topic /battery_state'),
        ('battery', P, {'drive': DRIVE}, '--topic /battery_state'),
    ],
)
def test_a_bag_that_lacks_one_input_is_refused(capsys, tmp_path, messages, battery, nodes, reason):
    files = robot_file(tmp_path, battery, **nodes), record(tmp_path, messages)
    assert reason in refusal(capsys, 'simulate', *files)
    assert reason in refusal(capsys, 'size', *files, '--reserve', 0.2)


def test_each_fix_for_a_missing_topic_gives_the_right_energy(capsys, tmp_path):
    nodes, path = (
        {'drive': DRIVE, 'motor': MOTOR},
        record(tmp_path, 'wheel', 'other commands', 'battery'),
    )
    error = refusal(capsys, 'simulate', robot_file(tmp_path, P, **nodes), path)
    assert 'one of /base/twist as in --set drive.cmd_vel_topic=/base/twist' in error

    def watts(more=(), **fix):
        result = api.simulate({'battery': P, **nodes, **dict(more)}, path, **fix)
        return result.summary['energy_wh'] * 1200

    assert watts(overrides={'drive.cmd_vel_topic': '/base/twist'}) == approx(136)
    assert watts({'stand_in': constant(20)}, overrides={'drive.enabled': False}) == approx(120)
    assert watts(topic='/battery_state') == approx(72)


def test_a_command_topic_that_is_silent_is_a_robot_at_rest(tmp_path):
    path = record(tmp_path, 'clock', silent=['standstill', 'wheel'])
    result = api.simulate({'battery': P, 'drive': DRIVE}, path, reserve=0.2)
    assert (result.summary['energy_wh'] * 1200, result.notices) == (approx(2), [])
    with pytest.raises(InputError, match='no JointState on /joint_states'):
        api.simulate({'battery': P, 'motor': MOTOR}, path)


@pytest.mark.parametrize(
    ('messages', 'battery', 'nodes', 'watts'),
    [
        ('clock', P, {'pc': constant(9)}, 9),
        ('wheel', P, {'motor': MOTOR, 'drive': DRIVE | {'enabled': False}}, 100),
        ('wheel', P, {'motor': MOTOR, 'dock': DOCK | {'dock_powered': False}}, 100),
        ('standstill', P, {'drive': DRIVE}, 2),
        ('no watts', ARM, {}, 0),
    ],
)
def test_what_is_constant_or_off_needs_no_topic(tmp_path, messages, battery, nodes, watts):
    files = robot_file(tmp_path, battery, **nodes), record(tmp_path, messages)
    summary = api.simulate(*files, reserve=0.2).summary
    assert summary['reserve_kept'] and summary['energy_wh'] == approx(watts * 3 / 3600)


@pytest.mark.parametrize('nodes', [{'drive': DRIVE | {'enabled': False}}, {'dock': DOCK}])
def test_a_robot_with_no_load_keeps_no_reserve(capsys, tmp_path, nodes):
    files = robot_file(tmp_path, P, **nodes), record(tmp_path, 'standstill', 'odometry')
    assert 'add or enable a consumer' in refusal(capsys, 'simulate', *files, '--reserve', 0.2)


def turning(folder, start, stop, speed=10.0, seconds=100):
    """Return a run in which the wheel's states come only from `start` to `stop`."""
    bag = r.Recorder()
    for time in (tick / 2 for tick in range(2 * seconds + 1)):
        bag.clock(time, 1000 + time)
        if start <= time <= stop:
            state = TURNING | {'velocity': [speed], 'header': r.header(1000 + time)}
            bag.add(time, '/joint_states', r.JOINTS, **state)
    path = bag.save(folder / 'bag')
    return lambda **options: api.simulate({'battery': P, 'motor': MOTOR}, path, **options)


@pytest.mark.parametrize(
    ('start', 'stop', 'words'),
    [(0, 60, 'stops 40 s before the end'), (40, 100, 'starts 40 s late')],
)
def test_a_stream_that_stops_early_or_starts_late_is_refused(tmp_path, start, stop, words):
    run = turning(tmp_path, start, stop)
    with pytest.raises(InputError, match=f"/joint_states {words}.*gaps='off'.*gaps='hold'"):
        run()
    assert run(gaps='hold').summary['energy_wh'] * 3600 == approx(10_000)
    assert run(gaps='off').summary['energy_wh'] * 3600 == approx(6000, rel=0.02)


def test_a_stream_that_stops_for_long_at_rest_shows_no_rest(tmp_path):
    with pytest.raises(InputError, match='stops 80 s before the end'):
        turning(tmp_path, 0, 20, speed=0.0)()


@pytest.mark.parametrize(('start', 'stop', 'speed'), [(1, 99, 10.0), (15, 90, 0.0)])
def test_a_recorder_may_start_before_the_robot_and_stop_after_it(tmp_path, start, stop, speed):
    result = turning(tmp_path, start, stop, speed)()
    assert result.summary['energy_wh'] * 3600 == approx(1000 * speed, rel=0.02)
    assert codes(result.notices) == []


def test_a_fault_that_a_device_finds_refuses_the_replay(tmp_path):
    bag = r.Recorder()
    for time in range(30):
        state = TURNING | {'effort': [], 'header': r.header(100 + time)}
        bag.add(time, '/joint_states', r.JOINTS, **state)
    with pytest.raises(InputError, match='default_effort'):
        api.simulate({'battery': P, 'motor': MOTOR}, bag.save(tmp_path / 'bag'))
