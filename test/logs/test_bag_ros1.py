"""A ROS 1 bag gives what a ROS 2 bag of the same messages gives, or is refused."""

import bz2
import random
import struct
import sys

import numpy as np
import pytest
from pytest import approx

import sim_power as api
from sim_power import InputError
from sim_power.logs.bags import ros1
from sim_power.logs.bags.bag import open_bag
from sim_power.logs.bags.battery_states import read_battery_states
from sim_power.logs.bags.ros1 import decoder
from sim_power.logs.libraries import install_line
from support import recordings as r
from support.damage import spoiled
from support.missions import robot_file
from support.packs import P
from support.reading import refusal

DRIVE = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 36.0, 'command_duration': 1.0}
WH = 0.2  # 36 W for 20 s
HALVES = [i / 2 for i in range(41)]
AS_ADDED = {'order': lambda message: 0}


def drive(bag, topic='/cmd_vel'):
    for time in HALVES:
        bag.add(time, topic, r.TWIST, linear={'x': 1.0})
        state = {'header': r.header(100 + time), 'current': -1.5, 'voltage': 24 - time / 8}
        bag.add(time, '/battery_state', r.STATE, **state)
    return bag


@pytest.fixture(scope='module')
def bag():
    return drive(r.Ros1Recorder())


@pytest.fixture
def path(tmp_path):
    return tmp_path / 'run.bag'


@pytest.fixture
def params(tmp_path):
    return robot_file(tmp_path, P, drive=DRIVE)


@pytest.fixture
def cost(params):
    def run(path):
        result = api.simulate(params, path)
        return result.summary['energy_wh'], result.notices

    return run


def read(path):
    return read_battery_states(path, 'start', None)


def replace_field(path, name, value):
    """Overwrite the value of a field of the bag's own header."""
    head, mark, tail = path.read_bytes().partition(name + b'=')
    path.write_bytes(head + mark + value + tail[len(value) :])


def test_a_mission_costs_the_same_in_both_versions_of_ros(tmp_path, path):
    def record(bag, old_tf, slash):
        bag.add(0, 'tf_static', r.TF, transforms=[r.link(0, f'{slash}map', f'{slash}odom', x=1)])
        bag.publisher = '/robot_state_publisher'
        bag.add(0, '/tf_static', r.TF, transforms=[r.link(0, 'base', f'{slash}charging_port', x=1)])
        for time in HALVES:
            x, speed = min(time, 10) / 2, 0.5 * (time < 10)
            bag.clock(time, 50 + time)
            bag.add(time, 'odom', r.ODOMETRY, **r.odometry(50 + time, speed, x=x))
            link = r.link(50 + time, f'{slash}odom', f'{slash}base', x=x)
            bag.add(time, '/tf', old_tf if time % 4 else r.TF, transforms=[link])
        return drive(bag)

    nodes = {
        'drive': DRIVE,
        'wheels': {'kind': 'drive_consumer', 'mass': 50.0},
        'dock': {'kind': 'dock_detector', 'dock_poses': [7.0, 0.0, 0.0]},
    }
    params = robot_file(tmp_path, {**P, 'initial_percentage': 0.5}, **nodes)
    paths = (
        record(r.Ros1Recorder(), r.OLD_TF, '/').save(path),
        record(r.Recorder(), r.TF, '').save(tmp_path / 'bag'),
    )
    old, new = (api.simulate(params, each) for each in paths)
    np.testing.assert_equal(old.summary, new.summary)
    assert not old.notices
    assert old.summary['consumers_wh']['drive'] == approx(WH)
    assert old.profile.spans() @ old.profile.docked == approx(10)
    old_log, new_log = map(read, paths)
    for name in ('time_s', 'current_a', 'voltage_v'):
        assert getattr(old_log, name).tolist() == getattr(new_log, name).tolist()


@pytest.mark.parametrize(
    ('name', 'packing'), [('a.bag', 'BZ2'), ('#1 é.BAG', 'LZ4'), ('reindexed.Bag.active', None)]
)
def test_a_bag_is_read_whatever_its_name_and_compression(bag, params, tmp_path, name, packing):
    found = api.size(params, bag.save(tmp_path / name, packing), 0.5)
    assert found['energy_wh'] == approx(2 * WH, rel=1e-3)


def test_a_ros_2_folder_may_be_named_like_a_ros_1_bag(cost, path):
    assert cost(drive(r.Recorder()).save(path)) == (approx(WH), [])


def test_each_connection_is_decoded_by_its_own_definition(path):
    bag = r.Ros1Recorder()
    bag.add(0, '/battery', r.STATE, voltage=24.5, temperature=30.0, current=-2.0)
    bag.store = r.ros1_types(r.SINCE_NOETIC)
    assert bag.store.generate_msgdef(r.STATE)[1] == '476f837fa6771f6e16e3bf4ef96f8770'  # Melodic's
    bag.add(1, '/battery', r.STATE, voltage=24.25, current=-2.0)
    log = read(bag.save(path))
    assert (log.voltage_v.tolist(), log.current_a.tolist()) == ([24.5, 24.25], [-2, -2])
    assert log.temperature_c == approx([30, np.nan], nan_ok=True)


def test_a_definition_that_lacks_a_standard_field_is_refused(path):
    bag = r.Ros1Recorder()
    bag.store = r.ros1_types(('current',))
    for time in (0, 1):
        bag.add(time, '/battery', r.STATE)
    with pytest.raises(InputError, match='BatteryState lacks the standard current'):
        read(bag.save(path))


def test_a_standard_type_needs_no_definition_and_another_is_read_by_its_own(bag):
    assert decoder(r.FLOAT, '')(struct.pack('<d', 7.5)).data == 7.5
    assert decoder('my_msgs/msg/Lift', 'float32 kg\n')(struct.pack('<f', 2.5)).kg == 2.5
    with pytest.raises(ValueError, match='definition of my_msgs/msg/Lift is incomplete'):
        decoder('my_msgs/msg/Lift', 'Fork fork\n')


def test_any_layout_gives_every_message_by_time_and_then_as_written(tmp_path):
    rng = random.Random(12)
    for trial in range(15):
        bag = r.Ros1Recorder()
        for number in range(rng.randint(1, 60)):
            bag.publisher = rng.choice(('/one', '/two'))
            bag.add(rng.randrange(20) / 4, rng.choice(('/a', 'a', '/b')), r.FLOAT, data=number)
        packing, chunk = rng.choice((None, 'BZ2', 'LZ4')), rng.choice((0, 300, 10**6))
        sent = [(m[0], number) for number, m in enumerate(bag.messages) if m[1] != '/b']
        key, start = ('/a', r.FLOAT), min(message[0] for message in bag.messages)
        with open_bag(bag.save(tmp_path / f'{trial}.bag', packing, chunk=chunk, **AS_ADDED)) as got:
            heard = [(start + wall / 1e9, message.data) for _, wall, message in got.messages([key])]
            stored = start + got.stored_times([key])[key]
        assert (heard, stored.tolist()) == (sorted(sent), [time for time, _ in sent])


def test_a_bag_stored_topic_by_topic_unpacks_a_chunk_once_for_each_topic_in_it(
    bag, cost, path, monkeypatch
):
    assert cost(bag.save(path, 'BZ2', order=lambda message: message[1])) == (approx(WH), [])
    unpackers = []
    known = sys.modules['rosbags.rosbag1.reader'].decompressors
    monkeypatch.setitem(known, 'bz2', lambda data: unpackers.append(1) or bz2.decompress(data))
    with open_bag(path) as opened:
        assert (
            len(list(opened.messages([('/cmd_vel', r.TWIST), ('/battery_state', r.STATE)]))) == 82
        )
    assert len(unpackers) == path.read_bytes().count(b'compression=bz2') + 1  # one has both


def test_two_runs_on_simulated_time_are_refused_in_the_words_of_ros_1(cost, path):
    bag = drive(drive(r.Ros1Recorder()))
    with pytest.raises(InputError, match=r'fall back by 20 s.*/use_sim_time false.*rosbag filter'):
        cost(bag.save(path, epoch=1, **AS_ADDED))


def test_a_topic_that_is_relayed_twice_is_no_second_run_though_its_seq_differs(cost, path):
    bag = drive(r.Ros1Recorder())
    for time in HALVES:
        for seq in (1, 2):
            bag.add(time, '/odom', r.ODOMETRY, header={**r.header(1 + time), 'seq': seq})
    assert cost(bag.save(path, epoch=1)) == (approx(WH), [])


def test_a_bag_that_was_never_closed_or_is_cut_off_names_reindex(capsys, bag, params, path):
    whole = bag.save(path).read_bytes()
    replace_field(path, b'index_pos', bytes(8))
    active = path.rename(path.with_suffix('.bag.active'))
    assert 'never closed it' in (line := refusal(capsys, 'simulate', params, active))
    assert 'rosbag reindex' in line
    for size in (20, 4117, len(whole) // 2, len(whole) - 200, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match='rosbag reindex'):
            read(path)


def test_an_index_that_counts_too_few_chunks_is_no_shorter_run(bag, cost, path):
    replace_field(bag.save(path), b'chunk_count', struct.pack('<I', 2))
    with pytest.raises(InputError, match='its index contradicts itself'):
        cost(path)


@pytest.mark.parametrize('packing', [None, 'BZ2'])
def test_damaged_bytes_give_the_whole_log_or_a_refusal(bag, path, packing):
    whole, rng, refused = bag.save(path, packing).read_bytes(), random.Random(3), 0
    volts = read(path).voltage_v.tolist()
    for trial in range(120):
        at = rng.randrange(4117, len(whole))
        is_slip = trial % 2  # of four bytes, which within a plain message nothing can show
        slipped = whole[:at] + rng.randbytes(4) + whole[at + 4 :]
        path.write_bytes(slipped if is_slip else spoiled(whole, rng))
        try:
            log = read(path)
        except InputError as error:
            refused += 1
            assert str(error).isprintable()
        else:
            assert len(log.time_s) == 41 or log.notices
            assert (is_slip and not packing) or (log.voltage_v.tolist(), log.duration_s) == (
                volts,
                20,
            )
    assert 60 < refused < 120


def test_zeros_that_start_in_a_command_and_end_in_another_topic_are_refused(bag, cost, path):
    data = bag.save(path).read_bytes()
    at = data.index(bag.messages[0][3])
    path.write_bytes(data[:at] + bytes(100) + data[at + 100 :])
    with pytest.raises(InputError, match='something other than messages'):
        cost(path)


def test_the_size_that_a_chunk_states_is_not_relied_on(bag, cost, path):
    replace_field(bag.save(path), b'size', struct.pack('<I', 1))
    assert cost(path) == (approx(WH), [])


def test_too_many_messages_are_refused_with_the_fix(bag, path, monkeypatch):
    monkeypatch.setattr(ros1, 'MAX_MESSAGES', 81)
    with pytest.raises(InputError, match=r'limit of 81 .* rosbag filter'):
        read(bag.save(path, 'BZ2'))


def test_what_is_no_readable_bag_is_refused_with_the_fix(bag, path, monkeypatch):
    with pytest.raises(InputError, match='check the path'):
        read(path)
    fields = b'\x04\0\0\0op=\x03' + b'\x0d\0\0\0encryptor=AES'
    for data, words in [
        (b'time_s,power_w\n', 'does not start as a ROS 1 bag'),
        (b'#ROSRECORD V1.2\n', 'format 1'),
        (b'#ROSBAG V2.0\n' + struct.pack('<I', len(fields)) + fields, 'rosbag decrypt'),
    ]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=words):
            read(path)
    with pytest.raises(InputError, match='holds no messages'):
        read(r.Ros1Recorder().save(path.with_name('empty.bag')))
    monkeypatch.setitem(sys.modules, 'rosbags.rosbag1', None)
    path.write_bytes(b'#ROSBAG V2.0\n')
    with pytest.raises(InputError) as caught:
        read(path)
    assert str(caught.value).endswith(install_line('rosbags'))
