"""A `PowerSystem` refuses to give figures that lack a load, and goes on once that is mended."""

import math
import pickle

import pytest
from pytest import approx

from sim_power import InputError, PowerSystem
from support.notices import codes
from support.packs import P
from support.stepped import data, joint_state, joules, odometry, play, pose

ARM = {'battery': P, 'arm': {'kind': 'motor_consumer'}}
DRIVE = {'kind': 'drive_consumer', 'mass': 50}


def at_10_watts(time=0.0):
    return joint_state([1.0], [10.0])


@pytest.mark.parametrize(
    ('mend', 'watts'),
    [
        (lambda system: play(system, 60, 0.5, 'joint_states', at_10_watts), 10 * 59.5 / 60),
        (lambda system: (system.draw('arm', 10), system.step(60)), 10),
        (lambda system: (system.set('arm', enabled=False), system.step(60)), 0),
    ],
    ids=['send', 'draw', 'disable'],
)
def test_a_step_past_a_stream_that_never_came_is_refused_before_it_advances(mend, watts):
    system = PowerSystem(ARM)
    with pytest.raises(InputError, match=r"nothing has come on /joint_states.*draw\('arm'"):
        system.step(60)
    assert system.step(0).time_s == 0
    mend(system)
    assert joules(system, 'arm') == approx(60 * watts)
    assert system.notices == []


def test_a_short_run_with_an_unfed_load_has_notices_but_no_summary():
    system = PowerSystem(ARM)
    system.step(3)
    assert codes(system.notices) == ['silent_topic']
    with pytest.raises(InputError, match='silent_topic'):
        pickle.loads(pickle.dumps(system)).summary()


def test_messages_that_do_not_concern_a_consumer_do_not_feed_it():
    system = PowerSystem(ARM | {'arm': ARM['arm'] | {'joints': ['elbow']}})
    with pytest.raises(InputError, match='arm'):
        play(system, 60, 0.5, 'joint_states', at_10_watts)


def test_a_stream_that_stops_under_load_is_refused_until_it_is_told_to_hold():
    system = PowerSystem(ARM)
    system.send('joint_states', at_10_watts())
    play(system, 10, 0.1, 'joint_states', at_10_watts)
    with pytest.raises(InputError, match=r'/joint_states has been silent for 90 s.*input_timeout'):
        system.step(90)
    system.set('arm', input_timeout=100)
    system.step(90)
    assert joules(system, 'arm') == approx(1000)


def test_a_run_that_ends_in_a_lapse_has_no_summary():
    system = PowerSystem(ARM)
    play(system, 6, 0.1, 'joint_states', at_10_watts)
    system.step(4)
    with pytest.raises(InputError, match='silent for 4 s'):
        system.summary()


@pytest.mark.parametrize('period', [2, 8])
def test_a_slow_stream_is_no_fault(period):
    system = PowerSystem(ARM)
    system.send('joint_states', at_10_watts())
    play(system, 80, period, 'joint_states', at_10_watts)
    assert joules(system, 'arm') == approx(800) and system.notices == []


def test_a_robot_that_is_never_moved_or_commanded_is_at_rest():
    nodes = {
        'battery': P,
        'drive': DRIVE | {'consumer_idle_power': 2},
        'steering': {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 10},
        'dock_detector': {'pose_source': 'odometry', 'dock_poses': [5, 0, 0]},
    }
    system = PowerSystem(nodes)
    play(system, 100, 1)
    assert joules(system, 'drive') == approx(200) and system.notices == []


def test_odometry_that_is_sent_must_go_on_unless_the_robot_has_stopped():
    system = PowerSystem({'battery': P, 'drive': DRIVE})
    play(system, 2, 0.1, 'odom', lambda time: odometry(speed=1.0, x=time))
    with pytest.raises(InputError, match='/odom has been silent'):
        system.step(600)
    play(system, 3, 0.1, 'odom', lambda time: odometry(x=2.0))
    assert system.step(600).time_s == approx(603)


def test_a_consumer_that_is_enabled_later_has_the_same_time_to_be_fed():
    system = PowerSystem(ARM | {'arm': ARM['arm'] | {'enabled': False}})
    system.step(100)
    system.send('arm/enable', data(True))
    system.step(1)
    with pytest.raises(InputError, match='silent_topic'):
        system.step(5)


def test_a_robot_that_moves_needs_the_pose_of_its_dock():
    system = PowerSystem({'battery': P, 'dock_detector': {'pose_source': 'odometry'}})
    system.move(position=(0, 0, 0))
    with pytest.raises(InputError, match='no dock pose'):
        system.step(600)
    system.send('/model/docking_station/pose', pose())
    assert system.step(1)[:1] == (1,) and system.docked and system.notices == []


def test_a_boat_that_moves_needs_its_thrust():
    thruster = {'kind': 'thruster_consumer', 'thrust_topic': 'thrust', 'power_coefficient': 1}
    system = PowerSystem({'battery': P, 'thruster': thruster})
    system.step(60)
    system.move(linear=(1, 0, 0))
    with pytest.raises(InputError, match='nothing has come on /thrust'):
        system.step(60)
    system.send('thrust', data(4.0))
    assert system.step(60).loads_w['thruster'] == approx(8)


def test_a_joint_that_turns_with_no_effort_is_refused_until_that_is_stated():
    system = PowerSystem(ARM)

    def turning(time):
        return joint_state([2.0], [math.nan])

    with pytest.raises(InputError, match=r'default_effort.*no_joint_effort'):
        play(system, 60, 0.1, 'joint_states', turning)
    system.set('arm', default_effort=5)
    assert play(system, 60, 0.1, 'joint_states', turning).loads_w == {'arm': 10}
    assert system.notices == []


def test_a_fault_is_still_there_once_it_has_been_looked_at():
    system = PowerSystem(ARM)
    play(system, 0.5, 0.1, 'joint_states', lambda time: joint_state([20.0], [math.nan]))
    for _ in range(2):
        with pytest.raises(InputError, match='no_joint_effort'):
            system.summary()
        assert codes(system.notices) == ['no_joint_effort']


def test_a_load_topic_must_speak():
    system = PowerSystem({'battery': P | {'load_topics': ['heater']}})
    with pytest.raises(InputError, match=r"send\('/heater'"):
        system.step(10)
    system.send('heater', data(36.0))
    system.step(100)
    assert system.summary()['energy_wh'] == approx(1)
