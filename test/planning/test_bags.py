"""Replaying bags through consumers and docks, and reading logs from them."""

import json
import math
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import sim_power as api
from sim_power import InputError
from sim_power.core.geometry import Pose
from sim_power.logs.bags import bag as bags
from sim_power.logs.formats import read_log
from sim_power.logs.libraries import install_line
from support import recordings as r
from support.missions import constant, robot_file
from support.notices import codes, only
from support.packs import P
from support.reading import refusal, sim_power

DRIVE = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 40.0, 'consumer_idle_power': 2.0}
DOCK = {'kind': 'dock_detector', 'dock_poses': [1.0, 2.0, 0.0]}
HALF = {**P, 'initial_percentage': 0.5, 'charge_current': 5.0}
TENTHS = [i / 10 for i in range(101)]


@pytest.fixture
def bag():
    return r.Recorder()


@pytest.fixture
def replay(bag, tmp_path):
    def run(battery=P, run=None, gaps=None, **nodes):
        params = robot_file(tmp_path, battery, **nodes)
        return api.simulate(params, bag.save(tmp_path / 'bag'), run=run, gaps=gaps)

    return run


def joules(result):
    return {name: wh * 3600 for name, wh in result.summary['consumers_wh'].items()}


def seconds_docked(result):
    return result.profile.spans() @ result.profile.docked


def drive(bag, speed=1.0, start=0.0, clock=True, topic='/cmd_vel'):
    """Ten seconds, of which the first five are at 0.5 m/s: 110 J for DRIVE."""
    for time in TENTHS:
        moment = start + time / speed
        if clock:
            bag.clock(moment, time)
        if time < 5:
            bag.add(moment + 0.01 / speed, topic, r.TWIST, linear={'x': 0.5})


@pytest.mark.parametrize('storage', ['MCAP', 'SQLITE3'])
@pytest.mark.parametrize('part', ['.', 'metadata.yaml', 'bag*'])
def test_a_fast_simulation_is_costed_in_its_own_time(capsys, bag, tmp_path, storage, part):
    drive(bag, speed=20)
    folder = bag.save(tmp_path / 'bag', storage)
    path = folder if part == '.' else next(folder.glob(part))
    params = robot_file(tmp_path, P, drive=DRIVE, pc=constant(12))
    code, out, err = sim_power(capsys, 'simulate', params, path, '--json')
    found = json.loads(out)
    assert (code, err, found['duration_s']) == (0, '', 10)
    assert found['consumers_wh'] == approx({'drive': 110 / 3600, 'pc': 120 / 3600})
    assert found['final_percentage'] == approx(1 - 230 / 864_000, abs=1e-12)


def test_with_no_clock_the_stamps_of_any_topic_tell_the_time(bag, replay):
    drive(bag, speed=4, clock=False)
    for time in TENTHS:
        bag.add(time / 4, '/odom', r.ODOMETRY, **r.odometry(time))
    result = replay(drive=DRIVE)
    assert (result.summary['duration_s'], joules(result)['drive']) == approx((10, 110))


def test_with_no_stamps_either_the_recorder_tells_the_time(bag, replay):
    drive(bag, clock=False)
    assert joules(replay(drive=DRIVE))['drive'] == approx(4.9 * 20)


def test_late_messages_count_from_their_stamps(bag, replay):
    rng = random.Random(3)
    for time in TENTHS:
        bag.clock(time, 100 + time)
        state = {'name': ['wheel'], 'velocity': [10.0], 'effort': [2.0 * (time < 4)]}
        late = time + rng.uniform(0, 0.5)
        bag.add(late, '/joint_states', r.JOINTS, header=r.header(100 + time), **state)
    motor = {'kind': 'motor_consumer', 'efficiency': 0.8}
    assert joules(replay(motor=motor))['motor'] == approx(100)


def test_a_motor_that_holds_still_pays_for_its_winding(bag, replay):
    for time in TENTHS:
        bag.clock(time, 100 + time)
        state = {'name': ['hip'], 'velocity': [0.0], 'effort': [30.0]}
        bag.add(time, '/joint_states', r.JOINTS, header=r.header(100 + time), **state)
    motor = {'kind': 'motor_consumer', 'torque_constant': 3.0, 'winding_resistance': 0.4}
    assert joules(replay(motor=motor))['motor'] == approx(400)


def test_stamps_from_another_clock_give_way_to_arrival(bag, replay):
    for time in TENTHS:
        bag.clock(time, time)
        fields = {'header': r.header(r.EPOCH + time), 'twist': {'linear': {'x': 0.5}}}
        bag.add(time, '/cmd_vel', r.TWIST + 'Stamped', **fields)
    result = replay(drive=DRIVE)
    assert joules(result)['drive'] == approx(200)
    assert codes(result.notices) == ['wrong_stamps']


def test_slow_odometry_is_a_steady_climb_and_not_surges(bag, replay):
    for time in range(1, 12):
        bag.add(time, '/ground_truth/odom', r.ODOMETRY, **r.odometry(time, z=0.2 * time))
    lift = {'kind': 'mechanical_energy_consumer', 'mass': 10.0, 'efficiency': 0.5, 'gravity': 9.8}
    result = replay(lift=lift | {'ignore_first_duration': 0.0})
    assert joules(result)['lift'] == approx(392)
    assert result.power_w == approx(39.2)


def test_commands_plain_loads_and_ambient_are_replayed(bag, replay):
    drive(bag)
    bag.add(2, '/pc/power_load_cmd', r.FLOAT, data=30.0)
    bag.add(3, '/pc/power_load_cmd', r.FLOAT, data=math.nan)
    bag.add(6, '/pc/enable', r.BOOL, data=False)
    bag.add(4, '/arm', r.FLOAT, data=7.0)
    bag.add(5, '/air', 'sensor_msgs/msg/Temperature', temperature=-10.0)
    wired = {**P, 'load_topics': ['arm'], 'ambient_temperature_topic': 'air'}
    result = replay(wired, pc=constant(10))
    assert joules(result) == approx({'pc': 140, '/arm': 42})
    assert result.profile.ambient_c[[49, 50]].tolist() == [25, -10]
    assert '/pc/power_load_cmd' in only(result.notices, 'skipped_message')


def test_a_reset_starts_afresh_and_keeps_what_was_set(bag, replay):
    drive(bag)
    bag.add(2, '/pc/power_load_cmd', r.FLOAT, data=30.0)
    drive(bag, start=11)
    result = replay(run=2, drive=DRIVE, pc=constant(10))
    assert joules(result) == approx({'drive': 110, 'pc': 300})
    assert codes(result.notices) == []


@pytest.mark.parametrize(('values', 'seconds'), [({}, 6), ({'dock_powered': False}, 0)])
def test_it_docks_by_odometry_and_holds_on_until_released(bag, replay, values, seconds):
    for time in TENTHS:
        away = 0.06 if time < 2 else 0.04 if time < 4 else 0.06 if time < 8 else 0.08
        bag.add(time, '/ground_truth/odom', r.ODOMETRY, **r.odometry(time + 1, x=0.7 + away, y=2))
    detector = {**DOCK, 'pose_source': 'odometry', 'charging_port_offset_x': 0.3, **values}
    result = replay(HALF, dock_detector=detector)
    assert result.percentage[-1] == approx(0.5 + seconds * 5 / 36_000, abs=1e-9)


def test_it_docks_through_a_chain_of_transforms_until_they_go_stale(bag, replay):
    fixed = [
        r.link(0, 'map', 'odom', x=1, yaw=math.pi / 2),
        r.link(0, 'base', 'charging_port', x=0.5),
    ]
    bag.add(0, '/tf_static', r.TF, transforms=fixed)
    bag.add(0, '/model/docking_station/pose', 'geometry_msgs/msg/Pose', **r.place(x=1, y=2))
    for time in TENTHS:
        bag.clock(time, time)
        if time <= 6:
            bag.add(
                time, '/tf', r.TF, transforms=[r.link(time, 'odom', '/base', x=min(time / 2, 1.5))]
            )
    # Within 5 cm from 2.9 s, and the last transform is good for a second after 6 s.
    assert seconds_docked(
        replay(HALF, gaps='off', dock_detector={'kind': 'dock_detector'})
    ) == approx(4.2)


def test_composing_poses_is_turning_twice():
    rng = np.random.default_rng(4)
    for _ in range(20):
        a, b = (
            Pose(tuple(rng.normal(size=3)), tuple(q / math.hypot(*q)))
            for q in rng.normal(size=(2, 4))
        )
        point = tuple(rng.normal(size=3))
        assert a.compose(b).shifted(point).position == approx(
            a.shifted(b.shifted(point).position).position
        )


def test_frames_that_never_meet_are_refused(bag, replay):
    for time in (1, 2):
        bag.add(time, '/tf', r.TF, transforms=[r.link(time, 'charging_port', 'charging_port')])
    with pytest.raises(InputError, match='no transform joins map to charging_port'):
        replay(dock_detector=DOCK)


def test_a_recorded_charger_stands_in_for_poses(bag, replay):
    for time in TENTHS:
        bag.clock(time, time)
        bag.add(time, '/power/charger_present', r.BOOL, data=2 <= time < 8)
    bag.add(5, '/battery/allow_charging', r.BOOL, data=False)
    result = replay(HALF, dock_detector=DOCK)
    assert seconds_docked(result) == approx(6)
    assert result.percentage[-1] == approx(0.5 + 3 * 5 / 36_000, abs=1e-9)


def test_a_bag_of_another_robot_names_the_flag_and_can_then_be_sized(capsys, bag, tmp_path):
    drive(bag, topic='/r1/cmd_vel')
    files = robot_file(tmp_path, P, drive=DRIVE), bag.save(tmp_path / 'bag')
    assert 'give --robot r1' in refusal(capsys, 'simulate', *files)
    assert api.size(*files, 0.5, robot='r1')['energy_wh'] == approx(220 / 3600, rel=1e-3)


def test_what_is_no_bag_is_refused_with_the_fix(capsys, bag, tmp_path, monkeypatch):
    drive(bag)
    params, path = robot_file(tmp_path, P, drive=DRIVE), bag.save(tmp_path / 'bag')
    (tmp_path / 'old.bag').touch()
    assert 'start as a ROS 1 bag' in refusal(capsys, 'simulate', params, tmp_path / 'old.bag')
    assert 'no metadata.yaml' in refusal(capsys, 'simulate', params, tmp_path)
    assert 'check the path' in refusal(capsys, 'simulate', params, tmp_path / 'none.mcap')
    monkeypatch.setattr(bags, 'MAX_MESSAGES', 10)
    assert 'limit of 10 messages' in refusal(capsys, 'simulate', params, path)
    monkeypatch.setitem(sys.modules, 'rosbags.rosbag2', None)
    assert install_line('rosbags') in refusal(capsys, 'simulate', params, path)


def test_a_rosbags_that_is_too_old_is_named_and_the_bag_is_not_blamed(bag, tmp_path):
    drive(bag)
    (about := tmp_path / 'rosbags-0.10.11.dist-info').mkdir()
    (about / 'METADATA').write_text('Name: rosbags\nVersion: 0.10.11\n')
    words = ['simulate', robot_file(tmp_path, P, drive=DRIVE), bag.save(tmp_path / 'bag')]
    env = os.environ | {'PYTHONPATH': os.pathsep.join([str(tmp_path), *sys.path])}
    done = subprocess.run(
        [sys.executable, '-m', 'sim_power', *words], env=env, capture_output=True, text=True
    )
    assert done.stderr.endswith(f'needs rosbags 0.11 or later; run {install_line("rosbags")}\n')


@pytest.mark.parametrize('storage', ['MCAP', 'SQLITE3'])
def test_a_damaged_bag_is_refused_or_runs(bag, tmp_path, storage):
    for time in (1, 2, 3):
        bag.add(time, '/cmd_vel', r.TWIST, linear={'x': 0.5})
    params, rng = robot_file(tmp_path, P, drive=DRIVE), random.Random(5)
    path = next(bag.save(tmp_path / 'bag', storage).glob('bag*'))
    whole, refused = path.read_bytes(), 0
    for _ in range(20):
        at = rng.randrange(len(whole))
        path.write_bytes(whole[:at] + rng.choice([b'', rng.randbytes(4) + whole[at + 4 :]]))
        try:
            assert math.isfinite(api.simulate(params, path).summary['energy_wh'])
        except InputError:
            refused += 1
    assert refused


def record_states(bag, topic, sign=-1.0, stamped=True):
    for time in range(5):
        state = {'current': sign * 2, 'voltage': 24 - time / 4, 'temperature': math.nan}
        bag.add(time / 2, topic, r.STATE, header=r.header(time * stamped), **state)


def test_a_log_is_read_from_battery_states(bag, tmp_path):
    record_states(bag, '/r1/battery_state')
    record_states(bag, '/gz/state', sign=1.0, stamped=False)
    record_states(bag, '/blind', sign=math.nan)
    path = bag.save(tmp_path / 'bag')
    log = read_log(path, 'end', 'r1/battery_state')
    assert (log.time_s.tolist(), log.voltage_v[-1], log.temperature_c) == (
        [0, 1, 2, 3, 4],
        23,
        None,
    )
    turned = read_log(path, topic='/gz/state')
    assert log.current_a.tolist() == turned.current_a.tolist() == [-2] * 5
    assert turned.duration_s == 2 and codes(turned.notices) == ['sign_reversed']
    with pytest.raises(InputError, match='current sensor'):
        read_log(path, topic='blind')
    with pytest.raises(InputError, match='several batteries; choose one of /blind'):
        read_log(path)
