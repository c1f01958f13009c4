"""Replays of other people's clocks, stamps and links: the energy is right, or refused."""

import math
import random

import pytest
from pytest import approx

import sim_power
from support import recordings as r
from support.disturbances import STAMPED_TWIST, Load, World
from support.missions import robot_file
from support.notices import codes
from support.packs import P

DRIVE = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 100.0}
MOTOR = {'kind': 'motor_consumer'}
BODY = {'kind': 'mechanical_energy_consumer', 'mass': 10, 'gravity': 10, 'ignore_first_duration': 0}
TF_DOCK = {'kind': 'dock_detector', 'dock_poses': [0.0, 0.0, 0.0], 'world_frame': 'map'}


def clocked(seconds, start=1000.0, step=0.02):
    bag = r.Recorder()
    for tick in range(round(seconds / step) + 1):
        bag.clock(tick * step, start + tick * step)
    return bag


@pytest.fixture
def replay(tmp_path_factory):
    def run(bag, battery=P, run=None, **nodes):
        tmp_path = tmp_path_factory.mktemp('replay')
        params = robot_file(tmp_path, battery, **nodes)
        return sim_power.simulate(params, bag.save(tmp_path / 'bag'), run=run)

    return run


def joules(result):
    return 3600 * sum(result.summary['consumers_wh'].values())


@pytest.mark.parametrize('seed', range(40))
def test_the_energy_is_within_two_percent_unless_loss_hides_it(replay, seed):
    rng, bag, is_clean = random.Random(seed), r.Recorder(), seed % 4 == 0
    world, load = World.random(rng), (Load.clean if is_clean else Load.random)(rng)
    world.record(bag)
    expected = load.record(bag, world, seed)
    try:
        result = replay(bag, run=2 if world.resets else None, load=load.node)
    except sim_power.InputError as error:
        assert load.loses and 'messages_too_far_apart' in str(error), (world, load)
        return
    assert joules(result) == approx(expected, rel=0.02), (world, load)
    assert not (is_clean and [line for line in result.warnings if load.topic() in line])


def test_a_clean_bag_gives_no_warning(replay):
    bag, world = r.Recorder(), World()
    world.record(bag)
    expected = Load().record(bag, world, seed=0)
    result = replay(bag, motor=MOTOR)
    assert (joules(result), result.notices) == (approx(expected), [])


@pytest.mark.parametrize('lag', [0.003, 0.5])
def test_a_second_clock_gives_the_exact_energy_and_one_warning(replay, lag):
    bag = clocked(10, step=0.001 if lag < 0.02 else 0.02)
    bag.messages += [(moment + lag, *rest) for moment, *rest in bag.messages]
    bag.add(0, '/cmd_vel', r.TWIST, linear={'x': 1.0})
    result = replay(bag, drive=DRIVE | {'command_duration': 0.0})
    assert (joules(result), codes(result.notices)) == (approx(1000), ['second_clock'])


@pytest.mark.parametrize(
    'stamp',
    [lambda time: time - 1, lambda time: 1001, lambda time: 970 + time],
    ids=['from 0', 'frozen', '30 s behind'],
)
def test_a_joint_with_wrong_stamps_is_costed_in_full_with_a_warning(replay, stamp):
    bag = clocked(20)
    for tick in range(50, 801):
        state = {'name': ['wheel'], 'velocity': [10.0 * (tick < 800)], 'effort': [10.0]}
        bag.add(tick / 50, '/joint_states', r.JOINTS, header=r.header(stamp(tick / 50)), **state)
    result = replay(bag, motor=MOTOR)
    assert (joules(result), codes(result.notices)) == (approx(1500), ['wrong_stamps'])
    assert result.notices[0].subject.endswith('/joint_states')
    assert result.profile.loads_w['motor'].max() == approx(100)


def test_commands_that_are_stamped_late_draw_their_current(replay):
    bag = clocked(10)
    for time in (tick / 50 for tick in range(501)):
        fields = {'header': r.header(999.85 + time), 'twist': {'linear': {'x': 1.0}}}
        bag.add(time, '/cmd_vel', STAMPED_TWIST, **fields)
    result = replay(bag, drive=DRIVE)
    assert result.profile.loads_w['drive'][:-2] == approx(100) and not result.notices


def commands(times, seconds=30):
    bag = clocked(seconds)
    for time in times:
        bag.add(time + 1e-4, '/cmd_vel', r.TWIST, linear={'x': 1.0})
    return bag


@pytest.mark.parametrize('rate', [10, 5, 1, 0.5, 0.2])
def test_a_command_holds_for_the_period_of_its_stream(replay, rate):
    result = replay(commands(tick / rate for tick in range(round(20 * rate))), drive=DRIVE)
    assert (joules(result), result.notices) == (approx(2000), [])
    assert result.profile.loads_w['drive'].max() == approx(100)


def test_a_stated_command_duration_is_kept(replay):
    result = replay(commands(range(20)), drive=DRIVE | {'command_duration': 0.25})
    assert (joules(result), result.notices) == (approx(500), [])


def test_a_stream_that_slows_down_loses_nothing(replay):
    result = replay(commands([*(t / 20 for t in range(200)), *range(10, 30, 2)], 40), drive=DRIVE)
    assert (joules(result), result.notices) == (approx(3000), [])


@pytest.mark.parametrize('period', [0.02, 2, 5])
def test_slow_odometry_costs_as_much_as_fast(replay, period):
    bag, twist = clocked(40), {'twist': {'linear': {'x': 1.0}}}
    for time in (tick * period for tick in range(round(40 / period))):
        pose = {'pose': r.place() | {'position': {'x': time}}}
        bag.add(time, '/odom', r.ODOMETRY, header=r.header(1000 + time), pose=pose, twist=twist)
    drive = {'kind': 'drive_consumer', 'mass': 100, 'gravity': 10, 'track_width': 0.5}
    result = replay(bag, drive=drive | {'rolling_resistance': 0.02, 'efficiency': 1.0})
    assert (joules(result), result.notices) == (approx(20 * 40), [])


def test_two_slow_publishers_of_joints_are_both_counted(replay):
    bag = clocked(20)
    for time in range(0, 20, 2):
        for name, lag in (('left', 0.0), ('right', 0.02)):
            state = {'name': [name], 'velocity': [10.0], 'effort': [5.0]}
            bag.add(time + lag, '/joint_states', r.JOINTS, header=r.header(1000 + time), **state)
    result = replay(bag, motor=MOTOR)
    assert (joules(result), result.notices) == (approx(2000, rel=0.002), [])


@pytest.mark.parametrize(
    ('times', 'held', 'stopped'),
    [
        ([1], 2900, 50),
        ([25], 500, 50),
        ([*(t / 10 for t in range(50)), *(20 + t / 10 for t in range(50))], 3000, 1080),
    ],
    ids=['one command', 'one near the end', 'two bursts'],
)
def test_commands_that_pause_with_no_zero_need_the_controllers_timeout(
    replay, times, held, stopped
):
    with pytest.raises(sim_power.InputError, match='set command_duration'):
        replay(commands(times), drive=DRIVE)
    for duration, expected in ((0.0, held), (0.5, stopped)):
        result = replay(commands(times), drive=DRIVE | {'command_duration': duration})
        assert (joules(result), result.notices) == (approx(expected), [])


@pytest.mark.parametrize(('seconds', 'is_refused'), [(30, True), (400, False)])
def test_a_gap_is_weighed_against_the_whole_recording(replay, seconds, is_refused):
    bag, state = clocked(seconds, step=0.1), {'name': ['a'], 'velocity': [10.0], 'effort': [10.0]}
    for time in (tick / 5 for tick in range(5 * seconds) if not 25 < tick < 45):
        bag.add(time, '/joint_states', r.JOINTS, header=r.header(1000 + time), **state)
    if is_refused:
        with pytest.raises(sim_power.InputError, match='set input_timeout to 6'):
            replay(bag, motor=MOTOR)
    result = replay(bag, motor=MOTOR | ({'input_timeout': 6.0} if is_refused else {}))
    assert (joules(result), result.notices) == (approx(100 * seconds, rel=0.01), [])


def test_stopping_between_two_drives_is_no_gap(replay):
    bag = clocked(10)
    for tick in (*range(41), *range(160, 200)):
        bag.add(tick / 20, '/cmd_vel', r.TWIST, linear={'x': float(tick != 40)})
    result = replay(bag, drive=DRIVE)
    assert (joules(result), result.notices) == (approx(400, rel=0.01), [])


@pytest.mark.parametrize('has_clock', [True, False])
@pytest.mark.parametrize('moved_by', ['odometry', 'localiser'])
def test_docking_follows_a_localisers_future_transform_at_once(replay, has_clock, moved_by):
    bag = clocked(10) if has_clock else r.Recorder()
    for time in (tick / 20 for tick in range(201)):
        x = 0.0 if 3 <= time < 7 else 2.0
        located, driven = (x, 0.0) if moved_by == 'localiser' else (0.0, x)
        bag.add(time, '/tf', r.TF, transforms=[r.link(1001 + time, 'map', 'odom', x=located)])
        link = r.link(1000 + time, 'odom', 'charging_port', x=driven)
        bag.add(time, '/tf', r.TF, transforms=[link])
    result = replay(bag, dock_detector=TF_DOCK)
    docked = result.profile.time_s[result.profile.docked > 0]
    assert (docked[0], docked[-1] + 0.1) == approx((3, 7), abs=0.11) and not result.notices


def test_one_late_transform_is_no_reset(replay):
    bag = r.Recorder()
    for time in (tick / 10 for tick in range(401)):
        late = 4 if time == 30 else 0
        bag.add(time, '/tf', r.TF, transforms=[r.link(1000 + time - late, 'odom', 'base_link')])
        bag.add(time, '/cmd_vel', r.TWIST, linear={'x': 0.18})
    result = replay(bag, drive=DRIVE)
    assert (result.profile.time_s[-1], joules(result), result.notices) == (40, approx(720), [])


@pytest.mark.parametrize('clock_from', [0, 10])
def test_messages_that_the_clock_does_not_cover_are_refused(replay, clock_from):
    bag = r.Recorder()
    for time in (tick / 20 for tick in range(401)):
        if clock_from <= time <= clock_from + 10:
            bag.clock(time, 1000 + time)
        bag.add(time, '/cmd_vel', r.TWIST, linear={'x': 1.0})
    with pytest.raises(sim_power.InputError, match='180 of the 401 messages on /cmd_vel'):
        replay(bag, drive=DRIVE)


def climb(bag, time, stamp=0.0, height=0.0, speed=1.0):
    """Add odometry of a 10 kg body that gains 100 W."""
    pose = {'pose': r.place() | {'position': {'z': time + height}}}
    twist = {'twist': {'linear': {'x': speed}}}
    header = r.header(1000 + time + stamp)
    bag.add(time, '/ground_truth/odom', r.ODOMETRY, header=header, pose=pose, twist=twist)


@pytest.mark.parametrize(
    'second', [{'height': 0.1}, {'speed': 2.0}, {'height': -0.12}], ids=['z', 'speed', 'a relay']
)
@pytest.mark.parametrize('every', [1, 10])
def test_a_second_source_of_odometry_is_refused(replay, second, every):
    bag = clocked(10)
    for tick in range(200):
        climb(bag, tick / 20)
        if tick % every == 0:
            climb(bag, tick / 20 + 0.02, **second)
    with pytest.raises(sim_power.InputError, match=r'ground_truth/odom.*odometry_zigzags'):
        replay(bag, body=BODY)


@pytest.mark.parametrize('rate', [20, 100])
@pytest.mark.parametrize('periods', [0, 0.8, 1.1, 1.3, 2, 4])
def test_odometry_with_jittering_stamps_is_within_two_percent_or_refused(replay, rate, periods):
    bag, rng = clocked(20), random.Random(rate)
    for tick in range(20 * rate + 1):
        climb(bag, tick / rate, stamp=-rng.uniform(0, periods / rate))
    try:
        result = replay(bag, body=BODY)
    except sim_power.InputError as error:
        assert periods > 1 and 'odometry_zigzags' in str(error)  # the stamps are out of order
    else:
        assert (joules(result), result.notices) == (approx(2000, rel=0.02), [])


@pytest.mark.parametrize(
    'speed',
    [lambda t: math.sin(5 * t), lambda t: t % 1, lambda t: float(t % 1 < 0.5)],
    ids=['swinging', 'hard stops', 'no inertia'],
)
def test_lively_motion_is_not_taken_for_a_second_source(replay, speed):
    bag = clocked(20)
    for time in (tick / 20 for tick in range(401)):
        climb(bag, time, height=-time, speed=speed(time))
    result = replay(bag, body=BODY)
    assert joules(result) > 100 and not result.notices
