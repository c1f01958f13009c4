"""BatteryState as drivers really fill it in."""

import math

import pytest
from pytest import approx

from sim_power import InputError
from sim_power.logs.bags.battery_states import read_battery_states
from support import recordings as r
from support.notices import only
from support.reading import refusal


@pytest.fixture
def bag():
    return r.Ros1Recorder()


@pytest.fixture
def read(bag, tmp_path):
    def run(topic=None):
        path = tmp_path / 'run.bag'
        return read_battery_states(path if path.exists() else bag.save(path), 'start', topic)

    return run


@pytest.mark.parametrize(
    ('amps', 'seen'), [(0.0, '0 A throughout'), (math.nan, 'unknown'), (0.01, '0.01 A throughout')]
)
def test_a_robot_that_measures_no_current_is_told_so(capsys, tmp_path, amps, seen):
    bag = r.Recorder()
    for time in range(30):
        bag.add(60 * time, '/battery_state', r.STATE, voltage=12.4 - time / 20, current=amps)
    path = bag.save(tmp_path / 'bag')
    with pytest.raises(InputError, match=rf'this robot measures no current \(it is {seen}\)'):
        read_battery_states(path, 'start', None)
    words = refusal(capsys, 'fit', path, '-o', tmp_path / 'out.yaml')
    assert 'this robot measures no current' in words and 'give --capacity' in words


def test_what_mavros_was_not_sent_is_no_measurement_but_another_drivers_trickle_is(bag, read):
    states = [(-12, 16.5), (0.01, 16.25), (-12, 65.535), (-12, 0), (-12, 16)]
    for time, (amps, volts) in enumerate(states):
        bag.add(time, '/uav1/mavros/battery', r.STATE, current=amps, voltage=volts)
        bag.add(time, '/renamed', r.STATE, current=amps, voltage=volts, location='id0')
        bag.add(time, '/other', r.STATE, current=amps, voltage=16.0)
    for log in map(read, ('/uav1/mavros/battery', 'renamed')):
        assert (log.current_a.tolist(), log.temperature_c) == ([-12] * 4, None)
        assert log.voltage_v == approx([16.5, math.nan, math.nan, 16], nan_ok=True)
        assert '1 messages' in only(log.notices, 'rows_without_current')
    assert read('other').current_a[1] == approx(0.01)


def test_packs_that_share_a_topic_are_never_blended(bag, read):
    for time in range(4):
        bag.add(time, '/mavros/battery', r.STATE, current=-20, voltage=22, location='id0')
        bag.add(time, '/mavros/battery', r.STATE, current=-1, voltage=11, location='id1')
    for topic in (None, '/mavros/battery:id2'):
        with pytest.raises(
            InputError, match='one of /mavros/battery:id0, /mavros/battery:id1 with'
        ):
            read(topic)
    assert read('mavros/battery:id1').voltage_v.tolist() == [11] * 4


def test_a_pack_that_gets_its_location_late_is_one_pack(bag, read):
    for time in range(8):
        bag.add(time, '/mavros/battery', r.STATE, current=-20, location='id0' if time > 3 else '')
    assert read().duration_s == 7


def test_states_that_overtake_each_other_are_sorted_but_a_reset_is_refused(bag, read):
    for time, (stamp, again) in enumerate([(10, 10), (11.5, 15), (11, 11), (13, 12)]):
        bag.add(time, '/a', r.STATE, header=r.header(stamp), current=-stamp)
        bag.add(time, '/b', r.STATE, header=r.header(again), current=-1)
    log = read('a')
    assert (log.time_s.tolist(), log.current_a.tolist()) == ([0, 1, 1.5, 3], [-10, -11, -11.5, -13])
    with pytest.raises(InputError, match='backwards by 4 s in its stamps'):
        read('b')


@pytest.mark.parametrize(('recorder', 'name'), [(r.Ros1Recorder, 'a.bag'), (r.Recorder, 'a')])
def test_progress_grows_to_the_whole(tmp_path, recorder, name):
    bag, told = recorder(), []
    for time in range(20):
        bag.add(time, '/battery_state', r.STATE, current=-1)
    read_battery_states(bag.save(tmp_path / name), 'start', None, lambda *words: told.append(words))
    labels, shares = zip(*told, strict=True)
    assert set(labels) == {'Reading'} and list(shares) == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1) and len(set(shares)) > 20
