"""A replay docks by the rules of the running detector."""

import json

import pytest

import sim_power
from support import recordings as r
from support.missions import robot_file
from support.notices import codes
from support.packs import P

DOCK = {'kind': 'dock_detector', 'pose_source': 'odometry', 'dock_poses': [0.0, 0.0, 0.0]}
SHARED = DOCK | {'exclusive': True}
TENTHS = [i / 10 for i in range(101)]


@pytest.fixture
def bag():
    bag = r.Recorder()
    for time in TENTHS:
        bag.clock(time, time)
    return bag


def stay(bag, robot, start, end, until=10, elsewhere=5.0):
    for time in (time for time in TENTHS if time <= until):
        x = 0.0 if start <= time < end else elsewhere
        bag.add(time, f'{robot}/ground_truth/odom', r.ODOMETRY, **r.odometry(time, x=x))


def claim(bag, until, leaves):
    for time in (time for time in TENTHS[1::4] if time < until):
        word = {'robot': '/r9', 'dock': '(0, 0)', 'since': 0.1}
        bag.add(time, '/docks/occupancy', 'std_msgs/msg/String', data=json.dumps(word))
    if leaves:
        word = {'robot': '/r9', 'dock': None, 'since': until}
        bag.add(until, '/docks/occupancy', 'std_msgs/msg/String', data=json.dumps(word))


def replay(bag, folder, robot=None, gaps=None, **nodes):
    """Return the seconds on a live dock, and the notices."""
    path = folder / 'bag' if (folder / 'bag').exists() else bag.save(folder / 'bag')
    result = sim_power.simulate(robot_file(folder, P, **nodes), path, robot=robot, gaps=gaps)
    return round(result.profile.spans() @ result.profile.docked, 6), result.notices


@pytest.mark.parametrize(('detector', 'seconds'), [(SHARED, 5), (DOCK, 8)])
def test_an_exclusive_dock_waits_for_the_recorded_claim_to_end(bag, tmp_path, detector, seconds):
    stay(bag, '', 2, 11)
    claim(bag, until=5, leaves=True)
    assert replay(bag, tmp_path, dock_detector=detector) == (seconds, [])


def test_the_claim_of_a_robot_that_falls_silent_lapses(bag, tmp_path):
    stay(bag, '', 2, 11)
    claim(bag, until=4.2, leaves=False)  # its last word is at 4.1 s, and holds for 3 s
    assert replay(bag, tmp_path, dock_detector=SHARED) == (2.8, [])


def test_with_no_claims_the_other_robots_poses_say_who_came_first(bag, tmp_path):
    stay(bag, '/r1', 3, 9)
    stay(bag, '/r2', 1, 5)
    assert replay(bag, tmp_path, 'r1', dock_detector=SHARED) == (4, [])
    assert replay(bag, tmp_path, 'r2', dock_detector=SHARED) == (4, [])
    assert replay(bag, tmp_path, 'r1', dock_detector=DOCK) == (6, [])


def test_a_namespace_that_shares_our_pose_is_no_rival(bag, tmp_path):
    stay(bag, '/r2', 2, 11)
    bag.add(1, '/r1/cmd_vel', r.TWIST)
    detector = SHARED | {'odometry_topic': '/r2/ground_truth/odom'}
    assert replay(bag, tmp_path, 'r2', dock_detector=detector)[0] == 8


def test_an_exclusive_dock_that_the_bag_cannot_speak_for_gets_a_warning(bag, tmp_path):
    stay(bag, '', 2, 11)
    seconds, notices = replay(bag, tmp_path, dock_detector=SHARED)
    assert (seconds, codes(notices)) == (8, ['dock_taken_as_free'])
    assert '/docks/occupancy' in notices[0].fix


def test_a_slow_detector_sees_the_dock_at_its_next_update(bag, tmp_path):
    stay(bag, '', 2.1, 11)
    assert replay(bag, tmp_path, dock_detector=DOCK | {'update_rate': 2.0}) == (7.5, [])


def test_either_of_two_detectors_on_a_bus_charges_it(bag, tmp_path):
    stay(bag, '', 0, 3)
    other = DOCK | {'dock_poses': [9.0, 0.0, 0.0]}
    assert (
        replay(bag, tmp_path, a=DOCK, b=other) == replay(bag, tmp_path, a=other, b=DOCK) == (3, [])
    )


def test_a_pose_that_stops_on_the_dock_is_refused(bag, tmp_path):
    stay(bag, '', 0, 11, until=3)
    with pytest.raises(sim_power.InputError, match=r"/ground_truth/odom is stale.*gaps='off'"):
        replay(bag, tmp_path, dock_detector=DOCK)
    assert replay(bag, tmp_path, gaps='off', dock_detector=DOCK) == (4.1, [])
    assert replay(bag, tmp_path, dock_detector=DOCK | {'pose_timeout': 20.0}) == (10, [])


def test_a_pose_may_stop_shortly_before_the_recorder_does(bag, tmp_path):
    stay(bag, '', 0, 3, until=6)
    assert replay(bag, tmp_path, dock_detector=DOCK) == (3, [])


@pytest.mark.parametrize(
    ('arrival', 'delay'),
    [
        (lambda time: time + 7, 7),
        (lambda time: time + 45, 45),
        (lambda time: 9 if 1 < time < 9 else time, 0),
    ],
    ids=['7 s late', '45 s late', 'a stall and then its backlog'],
)
def test_very_late_messages_neither_lose_a_docking_nor_make_a_surge(tmp_path, arrival, delay):
    bag = r.Recorder()
    for tick in range(601):
        bag.clock(tick / 10, 100 + tick / 10)
    for time in TENTHS:
        pose = r.odometry(100 + time, x=0.0 if 2 <= time < 8 else 5.0)
        bag.add(arrival(time), '/ground_truth/odom', r.ODOMETRY, **pose)
        state = {'name': ['wheel'], 'velocity': [10.0], 'effort': [2.0 if time < 10 else 0.0]}
        bag.add(arrival(time), '/joint_states', r.JOINTS, header=r.header(100 + time), **state)
    params = robot_file(tmp_path, P, dock_detector=DOCK, motor={'kind': 'motor_consumer'})
    profile = sim_power.simulate(params, bag.save(tmp_path / 'bag'), gaps='off').profile
    assert profile.spans() @ profile.docked == pytest.approx(6)
    watts = [0] * 10 * delay + [20] * 100 + [0]
    assert profile.loads_w['motor'][: len(watts)] == pytest.approx(watts, abs=1e-6)
    late = [each.text for each in profile.notices if each.code == 'wrong_stamps']
    assert bool(late) == bool(delay) and all(f'{delay} s' in text for text in late)
