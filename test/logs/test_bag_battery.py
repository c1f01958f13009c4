"""BatteryState as drivers really fill it in."""

import math

import pytest
from pytest import approx

from sim_power import InputError
from sim_power.logs.bags.battery_states import read_battery_states
from sim_power.logs.options import LogOptions
from support import recordings as r
from support.notices import codes
from support.reading import refusal

CHARGING, DISCHARGING = 1, 2


@pytest.fixture
def bag():
    return r.Ros1Recorder()


@pytest.fixture
def read(bag, tmp_path):
    def run(topic=None, **options):
        path = tmp_path / 'run.bag'
        return read_battery_states(
            path if path.exists() else bag.save(path), 'start', topic, options=LogOptions(**options)
        )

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
    with pytest.raises(InputError, match='stamps start again'):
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


def states(bag, *phases, start=0, recorded=0, topic='/battery', **fields):
    """Each phase is 20 messages, 30 s apart: current, status, first voltage and last voltage."""
    for number, (amps, status, first, last) in enumerate(phases):
        for row in range(20):
            time = 30 * (20 * number + row)
            state = {'current': amps, 'voltage': first + (last - first) * row / 19}
            state |= {'power_supply_status': status, 'header': r.header(start + time + 1)}
            bag.add(recorded + time, topic, r.STATE, **state, **fields)


def amp_hours(log):
    charge = log.current_a * log.spans() / 3600
    return -charge[charge < 0].sum(), charge[charge > 0].sum()


def test_no_current_while_discharging_is_no_measurement(bag, read):
    states(bag, (0.0, DISCHARGING, 12.0, 11.7), (2.5, CHARGING, 12.1, 12.2))
    with pytest.raises(InputError, match=r'measures no current .*0 A whenever it discharges'):
        read()


@pytest.mark.parametrize('topic', ['/mavros/battery', '/renamed'])
def test_px4s_minus_one_ampere_through_mavros_is_no_measurement(bag, read, topic):
    states(bag, (1.0, DISCHARGING, 16.6, 14.0), topic=topic)
    with pytest.raises(InputError, match='measures no current'):
        read()


@pytest.mark.parametrize(('out', 'into'), [(2, 3), (2, -3), (-2, -3), (-2, 3)])
@pytest.mark.parametrize('swing', [0.0, 0.2])
def test_the_status_holds_the_sign(bag, read, out, into, swing):
    states(
        bag,
        (out, DISCHARGING, 12.0, 12.0 - swing),
        (into, CHARGING, 12.0 + swing, 12.0 + 2 * swing),
    )
    log = read()
    assert amp_hours(log) == approx((1 / 3, 0.475))
    assert codes(log.notices) == ['sign_from_status'] * ((out, into) != (-2, 3))


def test_a_robot_may_drain_on_its_charger_and_mavros_may_charge(bag, read):
    states(bag, (-3, DISCHARGING, 12.0, 11.8), (-1, CHARGING, 11.9, 11.8), topic='/a')
    states(bag, (2, DISCHARGING, 15.0, 16.0), topic='/mavros/battery')
    assert amp_hours(read('a')) == approx((0.5 + 19 / 120, 0))
    assert amp_hours(read('mavros/battery')) == approx((0, 19 / 60))


def test_an_unsigned_current_with_no_status_is_refused_if_it_flows_both_ways(bag, read):
    states(bag, (2, 0, 12.4, 11.4), (2.1, 0, 11.8, 12.6))
    with pytest.raises(InputError, match='power_supply_status'):
        read()


def test_runs_are_joined_if_the_voltage_goes_on_and_else_chosen(bag, read):
    for topic, volts in (('/same', 11.52), ('/swapped', 12.5)):
        states(bag, (-2, DISCHARGING, 12.5, 11.5), topic=topic)
        states(bag, (-2, DISCHARGING, volts, volts - 1), recorded=700, topic=topic)
    assert amp_hours(read('same')) == approx((19 / 30, 0))
    with pytest.raises(InputError, match=r'run=1 \(317 mAh\) or run=2'):
        read('swapped')
    assert read('swapped', run=2).voltage_v[[0, -1]] == approx([12.5, 11.5])


def test_a_clock_that_is_set_costs_nothing_but_a_leap_of_the_recorder_too_is_refused(bag, read):
    for topic, recorded in (('/set', 600), ('/leapt', 4200)):
        states(bag, (-2, DISCHARGING, 12.5, 12.4), topic=topic)
        states(bag, (-2, DISCHARGING, 12.4, 12.3), start=4200, recorded=recorded, topic=topic)
    with pytest.raises(InputError, match="gaps='off'"):
        read('leapt')
    assert amp_hours(read('set')) == amp_hours(read('leapt', gaps='off')) == approx((0.65, 0))


def test_a_current_that_stops_being_measured_is_refused(bag, read):
    states(bag, (-2, DISCHARGING, 12.5, 12.0), (math.nan, DISCHARGING, 12.0, 11.5))
    with pytest.raises(InputError, match='no measured current for the last 570 s'):
        read()
    assert amp_hours(read(gaps='hold')) == approx((0.65, 0))
    assert amp_hours(read(gaps='off')) == approx((1 / 3, 0))
