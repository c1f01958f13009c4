"""A bag's files: damaged, split, compressed or oddly named, it is costed right or refused."""

import random
import shutil
import sqlite3
import struct
import tempfile
from contextlib import closing

import pytest
from pytest import approx

import sim_power as api
from sim_power import InputError
from sim_power.logs.bags.ros2 import _zstd
from sim_power.logs.formats import read_log
from support import recordings as r
from support.damage import editing_metadata, save_split, spoiled, storage_files
from support.missions import robot_file
from support.packs import P
from support.reading import refusal, sim_power

DRIVE = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 36.0, 'command_duration': 1.0}
WH = 0.2  # 36 W for 20 s
STORAGES = pytest.mark.parametrize('storage', ['MCAP', 'SQLITE3'])


def recording(topic='/cmd_vel'):
    bag = r.Recorder()
    for i in range(201):
        bag.add(i / 10, topic, r.TWIST, linear={'x': 1.0})
        bag.add(i / 10, '/battery_state', r.STATE, current=-1.5, voltage=24 - i / 100)
    return bag


@pytest.fixture(scope='module')
def bag():
    return recording()


@pytest.fixture
def params(tmp_path):
    return robot_file(tmp_path, P, drive=DRIVE)


@pytest.fixture
def cost(params):
    def run(path):
        result = api.simulate(params, path)
        return result.summary['energy_wh'], result.notices

    return run


def delete_rows(folder, condition):
    with closing(sqlite3.connect(storage_files(folder)[0])) as database, database:
        database.execute(f'DELETE FROM messages WHERE {condition}')


def packed(file):
    path = file.with_name(f'{file.name}.zstd')
    path.write_bytes(_zstd().compress(file.read_bytes()))
    file.unlink()
    return path


def test_a_zeroed_page_that_rosbags_passes_over_is_refused_by_every_command(
    capsys, bag, params, tmp_path
):
    folder = bag.save(tmp_path / 'bag')
    file = storage_files(folder)[0]
    data = file.read_bytes()
    # Zeros are read as empty records of nine bytes, so these swallow nine of each message.
    size = 9 * sum(31 + len(message[3]) for message in bag.messages[:2])
    at = data.index((r.EPOCH * 10**9 + 5 * 10**9).to_bytes(8, 'little')) - 15
    file.write_bytes(data[:at] + bytes(size) + data[at + size :])
    for path in (folder, shutil.copy(file, tmp_path)):
        for words in (
            ('simulate', params, path),
            ('size', params, path, '--reserve', 0.2),
            ('fit', path, '-o', tmp_path / 'out.yaml'),
        ):
            assert 'counts 201 messages on /' in refusal(capsys, *words)


@STORAGES
def test_a_bag_with_a_spoiled_stretch_is_costed_right_or_refused(bag, cost, tmp_path, storage):
    lone = tmp_path / (file := storage_files(bag.save(tmp_path / 'bag', storage))[0]).name
    whole, rng, refused = file.read_bytes(), random.Random(1), 0
    for _ in range(25):
        data = spoiled(whole, rng)
        file.write_bytes(data)
        lone.write_bytes(data)
        try:
            assert cost(rng.choice((file.parent, lone)))[0] == approx(WH)
        except InputError:
            refused += 1
    assert refused


def test_messages_that_only_the_metadata_knows_of_are_refused(bag, cost, tmp_path):
    folder = bag.save(tmp_path / 'bag', 'SQLITE3')
    delete_rows(folder, 'id BETWEEN 101 AND 200')
    for path in (folder, storage_files(folder)[0]):
        with pytest.raises(InputError, match='holds 151 of the 201 messages'):
            cost(path)
        with pytest.raises(InputError, match=r'holds 151 of the 201 .* on /battery_state'):
            read_log(path)


def test_an_optional_topic_that_is_wholly_lost_is_refused(cost, tmp_path):
    (bag := recording()).add(5, '/drive/enable', r.BOOL, data=True)
    delete_rows(folder := bag.save(tmp_path / 'bag', 'SQLITE3'), 'topic_id = 3')
    with pytest.raises(InputError, match=r'holds 0 of the 1 messages .* on /drive/enable'):
        cost(folder)


def test_a_loss_on_other_topics_matters_only_if_it_shortens_the_run(cost, tmp_path):
    bag = recording()
    for time in (21, 22):
        bag.add(time, '/other', r.BOOL)
    folder = bag.save(tmp_path / 'bag', 'SQLITE3')
    whole = cost(folder)
    delete_rows(folder, 'id = 403')
    assert cost(folder) == whole
    delete_rows(folder, 'id = 404')
    with pytest.raises(InputError, match=r'holds 0 of the 2 messages .* on /other'):
        cost(folder)


@STORAGES
@pytest.mark.parametrize('edit', ['qos', 'hash', 'fewer', 'zero', 'no topics', 'file twice'])
def test_metadata_that_misdescribes_whole_files_changes_nothing(bag, cost, tmp_path, storage, edit):
    with editing_metadata(folder := bag.save(tmp_path / 'bag', storage)) as about:
        entry = about['topics_with_message_count'][0]
        topic = entry['topic_metadata']
        if edit == 'qos':
            topic['offered_qos_profiles'] = [{'history': 'keep_last', 'depth': 7}]
        elif edit == 'hash':
            topic['type_description_hash'] = 'RIHS01_00'
        elif edit == 'no topics':
            about['topics_with_message_count'] = []
        elif edit == 'file twice':
            about['relative_file_paths'] *= 2
        else:
            about['message_count'] = entry['message_count'] = {'fewer': 7, 'zero': 0}[edit]
    assert cost(folder) == (approx(WH), [])


@STORAGES
def test_a_split_bag_is_costed_whole_though_humble_gives_it_one_splits_duration(
    bag, cost, tmp_path, storage
):
    folder = save_split(bag, tmp_path / 'bag', storage, 3)
    assert cost(folder) == (approx(WH), [])
    with editing_metadata(folder) as about:
        about['duration']['nanoseconds'] //= 3
        about['starting_time']['nanoseconds_since_epoch'] += 13 * 10**9
    assert cost(folder) == (approx(WH), [])


@STORAGES
def test_a_split_that_is_missing_empty_or_out_of_order_is_named(bag, cost, tmp_path, storage):
    folder = save_split(bag, tmp_path / 'bag', storage, 3)
    first, second, third = storage_files(folder)
    for read in (cost, read_log):
        with pytest.raises(InputError, match='only one of the 3 files'):
            read(second)
    assert cost(shutil.copy(second, tmp_path))[0] == approx(WH / 3, rel=0.02)
    for files, message in [
        ((first, third, second), 'if its files are only out of order, sort them'),
        ((first, third), 'is not listed'),
        ((first, second, third, tmp_path / 'gone.mcap'), 'gone.mcap is missing'),
    ]:
        with editing_metadata(folder) as about:
            about['relative_file_paths'] = [file.name for file in files]
        with pytest.raises(InputError, match=message):
            cost(folder)
    with editing_metadata(folder) as about:
        about['relative_file_paths'].pop()
    second.write_bytes(b'')
    with pytest.raises(InputError, match=f'{second.name}: not a readable bag'):
        cost(folder)


def test_a_file_that_the_metadata_does_not_list_is_refused(bag, cost, tmp_path):
    folder = bag.save(tmp_path / 'bag')
    shutil.copy(folder / 'bag.mcap', folder / 'bag_1.mcap')
    with pytest.raises(InputError, match=r'bag_1\.mcap is not listed.* reindex'):
        cost(folder)


@pytest.mark.parametrize('text', ['', '[', '- a', 'rosbag2_bagfile_information: {version: 9}'])
def test_unreadable_metadata_is_named_and_its_file_can_still_be_read(bag, cost, tmp_path, text):
    ((folder := bag.save(tmp_path / 'bag')) / 'metadata.yaml').write_text(text)
    with pytest.raises(InputError, match=r'metadata\.yaml: not readable .* reindex'):
        cost(folder)
    assert cost(folder / 'bag.mcap') == (approx(WH), [])


def test_messages_left_in_the_write_ahead_log_are_not_passed_over(bag, cost, tmp_path):
    file = shutil.copy(bag.save(tmp_path / 'bag', 'SQLITE3') / 'bag.db3', tmp_path)
    with closing(sqlite3.connect(file, isolation_level=None)) as recorder:
        recorder.execute('PRAGMA journal_mode=WAL')
        recorder.execute(
            'INSERT INTO messages (topic_id, timestamp, data) '
            'SELECT topic_id, timestamp + 20000000000, data FROM messages'
        )
        with pytest.raises(InputError, match=r'still in bag\.db3-wal'):
            cost(file)
    assert cost(file)[0] == approx(2 * WH)


@STORAGES
def test_a_bag_is_read_whatever_its_name(bag, cost, tmp_path, storage):
    folder = bag.save(tmp_path / 'bag', storage).rename(tmp_path / 'run #2? 100%41 é')
    assert cost(folder) == (approx(WH), [])
    file = storage_files(folder)[0]
    assert cost(file.rename(tmp_path / f'#1?%20{file.suffix.upper()}')) == (approx(WH), [])


@STORAGES
def test_a_compressed_file_is_read_alone_or_in_its_folder_and_leaves_nothing(
    bag, cost, tmp_path, monkeypatch, storage
):
    (temporary := tmp_path / 'tmp').mkdir()
    monkeypatch.setattr(tempfile, 'tempdir', str(temporary))
    folder = bag.save(tmp_path / 'bag', storage)
    file = packed(storage_files(folder)[0])
    with editing_metadata(folder) as about:
        about.update(compression_mode='FILE', relative_file_paths=[file.name])
    assert cost(folder) == cost(file) == (approx(WH), [])
    assert read_log(file).duration_s == approx(20)
    file.write_bytes(file.read_bytes()[:-50])
    with pytest.raises(InputError, match='cut short'):
        cost(file)
    temporary.rmdir()
    with pytest.raises(InputError, match='set TMPDIR'):
        cost(file)


def test_compressed_messages_are_read_with_no_metadata_to_say_so(cost, tmp_path):
    bag = recording()
    bag.messages = [(*message[:3], _zstd().compress(message[3])) for message in bag.messages]
    file = shutil.copy(bag.save(tmp_path / 'bag') / 'bag.mcap', tmp_path)
    assert cost(file) == (approx(WH), [])


@STORAGES
def test_a_topic_with_no_slash_is_in_the_root_namespace(capsys, params, tmp_path, storage):
    folder = recording('cmd_vel').save(tmp_path / 'bag', storage)
    code, out, err = sim_power(capsys, 'simulate', params, folder)
    assert (code, err) == (0, '') and '0.2 Wh' in out and 'whole 20 s' in out


def test_an_unrelated_topic_needs_no_definition(cost, tmp_path):
    (bag := recording()).add(1, '/other', r.BOOL)
    file = storage_files(bag.save(tmp_path / 'sqlite', 'SQLITE3'))[0]
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(
            "UPDATE message_definitions SET encoding = '', encoded_message_definition = ''"
        )
    assert cost(file) == (approx(WH), [])
    file = storage_files(bag.save(tmp_path / 'mcap'))[0]
    file.write_bytes(file.read_bytes().replace(b'Bool\7\0\0\0ros2msg', b'Bool\7\0\0\0unknown'))
    assert b'unknown' in file.read_bytes() and cost(file) == (approx(WH), [])


@STORAGES
def test_spare_bytes_after_a_message_are_no_damage(cost, tmp_path, storage):
    bag = recording()
    bag.messages = [(*message[:3], message[3] + b'\xc1' * 12) for message in bag.messages]
    assert cost(bag.save(tmp_path / 'bag', storage)) == (approx(WH), [])


def test_an_mcap_with_no_index_may_be_a_little_out_of_order(cost, tmp_path):
    def record(kind, *fields):
        return struct.pack('<BQ', kind, sum(map(len, fields))) + b''.join(fields)

    def texts(*values):
        return b''.join(struct.pack('<I', len(each)) + each.encode() for each in values)

    commands = [message for message in recording().messages if message[1] == '/cmd_vel']
    commands[50], commands[51] = commands[51], commands[50]
    times = [r.EPOCH * 10**9 + round(message[0] * 1e9) for message in commands]
    parts = [
        record(1, texts('ros2', '')),
        record(3, b'\1\0', texts(r.TWIST, 'ros2msg', '')),
        record(4, b'\1\0\1\0', texts('/cmd_vel', 'cdr', '')),
        *(
            record(5, struct.pack('<HIQQ', 1, 0, t, t), m[3])
            for t, m in zip(times, commands, strict=True)
        ),
        record(2, bytes(20)),
    ]
    (path := tmp_path / 'a.mcap').write_bytes(b''.join(parts).join([b'\x89MCAP0\r\n'] * 2))
    assert cost(path) == (approx(WH), [])
