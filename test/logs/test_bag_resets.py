"""A bag recorded on simulated time across a world reset is never costed as one run."""

import random

import pytest
from pytest import approx

import sim_power as api
from sim_power import InputError
from sim_power.logs.formats import read_log
from support import recordings as r
from support.damage import editing_metadata, save_split, storage_files
from support.missions import robot_file
from support.notices import only
from support.packs import P
from support.reading import refusal

DRIVE = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 36.0, 'command_duration': 1.0}
WH = 0.2  # 36 W for 20 s
STORAGES = pytest.mark.parametrize('storage', ['MCAP', 'SQLITE3'])
AS_WRITTEN = {'epoch': 0, 'order': lambda message: 0}
BY_TOPIC = {'epoch': 0, 'order': lambda message: message[1]}
SORTED = {'epoch': 0}


def ticks(start, end):
    return [start + i / 10 for i in range(round(10 * (end - start)) + 1)]


def record(*runs, topics='clock odom', lag=None):
    """Each run is a start and an end, and goes at a speed of its own. `lag` adds a clock."""
    bag = r.Recorder()
    for speed, run in enumerate(runs, 1):
        for time in ticks(*run):
            if 'clock' in topics:
                bag.clock(time, time)
            if lag is not None and time - lag >= run[0]:
                bag.clock(time - lag, time - lag)
            bag.add(time, '/cmd_vel', r.TWIST, linear={'x': float(speed)})
            if 'odom' in topics:
                bag.add(time, '/odom', r.ODOMETRY, **r.odometry(time, speed))
            if 'state' in topics:
                bag.add(time, '/battery', r.STATE, header=r.header(time), current=-speed)
    return bag


@pytest.fixture
def params(tmp_path):
    return robot_file(tmp_path, P, drive=DRIVE)


@pytest.fixture
def cost(params, tmp_path):
    def run(bag, how, storage='MCAP'):
        result = api.simulate(params, bag.save(tmp_path / 'bag', storage, **how))
        return result.summary['energy_wh'], result.notices

    return run


@STORAGES
@pytest.mark.parametrize('topics', ['clock', ''])
@pytest.mark.parametrize(
    'runs', [((0, 5), (0, 9)), ((0, 9), (0, 2)), ((0, 5), (0, 5)), ((100, 105), (0, 5))], ids=str
)
def test_times_that_fall_back_in_the_file_are_refused(cost, runs, topics, storage):
    with pytest.raises(InputError, match=f'fall back by {runs[0][1]} s.* without --use-sim-time'):
        cost(record(*runs, topics=topics), AS_WRITTEN, storage)


@pytest.mark.parametrize(('how', 'lag'), [(BY_TOPIC, None), (AS_WRITTEN, 0.5), (SORTED, 0.5)])
def test_a_reset_is_seen_topic_by_topic_and_beside_a_second_clock(cost, how, lag):
    with pytest.raises(InputError, match='world reset'):
        cost(record((0, 8), (0, 20), lag=lag), how)


@pytest.mark.parametrize('how', [AS_WRITTEN, SORTED])
def test_every_command_refuses_two_runs(capsys, params, tmp_path, how):
    folder = record((0, 5), (0, 10), topics='state').save(tmp_path / 'bag', **how)
    for words in (
        ('simulate', params, folder),
        ('size', params, folder, '--reserve', 0.2),
        ('fit', folder, '-o', tmp_path / 'out.yaml'),
    ):
        assert 'world reset' in refusal(capsys, *words)


def test_a_reset_between_two_files_is_refused_and_each_can_be_read(params, tmp_path):
    folder = record((0, 5)).save(tmp_path / 'bag', **SORTED)
    second = storage_files(record((0, 20)).save(tmp_path / 'next', **SORTED))[0]
    second = second.rename(folder / second.name)
    with editing_metadata(folder) as about:
        about['relative_file_paths'].append(second.name)
    with pytest.raises(InputError, match='fall back by 5 s'):
        api.simulate(params, folder)
    assert api.simulate(params, second.rename(tmp_path / second.name)).summary[
        'energy_wh'
    ] == approx(WH)


@pytest.mark.parametrize('topics', ['clock odom', 'clock', 'odom'])
@pytest.mark.parametrize(
    'runs',
    [
        ((0, 8), (0, 20)),
        ((0, 20), (0, 4)),
        ((8, 12), (0, 20)),
        ((0.03, 8.03), (0, 20)),
        ((0, 3), (0, 6), (0, 12)),
    ],
    ids=str,
)
def test_runs_that_were_sorted_into_each_other_are_refused(cost, runs, topics):
    with pytest.raises(InputError, match='come doubled'):
        cost(record(*runs, topics=topics), SORTED)


@pytest.mark.parametrize('topics', ['clock odom', 'odom'])
def test_sorted_runs_of_one_length_are_told_by_their_odometry(cost, topics):
    with pytest.raises(InputError, match='come doubled'):
        cost(record((0, 10), (0, 10), topics=topics), SORTED)


def test_sorted_runs_that_lie_far_apart_are_a_leap(cost):
    with pytest.raises(InputError, match='no readings from 5 s to 100 s'):
        cost(record((100, 105), (0, 5), topics='clock'), SORTED)


@pytest.mark.parametrize('how', [AS_WRITTEN, SORTED])
@pytest.mark.parametrize('topics', ['clock', 'clock odom'])
@pytest.mark.parametrize('lag', [0.0, 0.003, 0.5])
def test_two_clock_publishers_are_no_reset(cost, how, topics, lag):
    assert cost(record((0, 20), topics=topics, lag=lag), how)[0] == approx(WH, rel=0.01)


def test_a_second_clock_that_is_far_behind_is_no_reset(cost):
    assert cost(record((0, 20), topics='clock', lag=5), AS_WRITTEN)[0] == approx(WH, rel=0.01)


def test_a_second_clock_that_stops_is_no_reset_if_the_odometry_is_single(cost):
    bag = record((0, 20))
    for time in ticks(0, 8):
        bag.clock(time, time)
    assert cost(bag, SORTED) == (approx(WH), [])


def test_a_bridge_that_runs_twice_is_no_reset(cost):
    (bag := record((0, 20))).messages *= 2
    assert cost(bag, SORTED)[0] == approx(WH)


@pytest.mark.parametrize('topics', ['clock', 'odom'])
def test_a_paused_clock_is_no_reset(cost, topics):
    bag = record((0, 20), topics=topics)
    bag.messages += 300 * [message for message in bag.messages if message[0] in (0, 7)]
    assert cost(bag, SORTED) == (approx(WH), [])


@STORAGES
@pytest.mark.parametrize('topics', ['clock', 'odom'])
@pytest.mark.parametrize('disorder', ['by topic', 'jitter', 'stragglers'])
def test_one_run_stored_out_of_order_is_no_reset(cost, disorder, topics, storage):
    rng = random.Random(1)
    order = {
        'by topic': BY_TOPIC['order'],
        'jitter': lambda message: message[0] + rng.uniform(0, 0.9),
        'stragglers': lambda message: message[0] + (4 if message[0] % 5 == 0 else 0),
    }[disorder]
    bag = record((0, 20), topics=topics)
    assert cost(bag, {'epoch': 0, 'order': order}, storage) == (approx(WH), [])


def test_files_that_each_hold_other_topics_are_read_side_by_side(params, tmp_path):
    folder = save_split(record((0, 20)), tmp_path / 'bag', 'MCAP', 4, BY_TOPIC['order'])
    result = api.simulate(params, folder)
    assert (result.summary['energy_wh'], result.notices) == (approx(WH), [])


@pytest.mark.parametrize('how', [AS_WRITTEN, SORTED])
def test_transforms_that_share_their_stamps_are_no_reset(cost, how):
    bag = record((0, 20), topics='')
    for frame, end in (('base', 20), ('arm', 8)):
        for time in ticks(0, end):
            bag.add(time, '/tf', r.TF, transforms=[r.link(time, 'odom', frame)])
    assert cost(bag, how) == (approx(WH), [])


def test_a_wall_clock_that_is_set_back_a_little_gets_a_notice(tmp_path):
    bag = r.Recorder()
    for time in (*range(200), *range(195, 600)):
        bag.add(time, '/battery', r.STATE, current=-1.0, voltage=24 - time / 600)
    profile = read_log(bag.save(tmp_path / 'bag', order=AS_WRITTEN['order']))
    assert profile.duration_s == 599 and 'by 4 s' in only(profile.notices, 'runs_may_overlap')


def test_a_recorder_whose_own_clock_starts_at_zero_tells_the_runs_apart(cost):
    bag = r.Recorder()
    for i, time in enumerate([*ticks(0, 8), *ticks(0, 20)]):
        bag.clock(i / 10, time)
        bag.add(i / 10, '/cmd_vel', r.TWIST, linear={'x': 1.0})
    with pytest.raises(InputError, match=r'run=1 \(8 s\) or run=2 \(20 s\)'):
        cost(bag, SORTED)
