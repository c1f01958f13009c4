"""The motion columns that a bag's odometry gives to its battery's rows."""

import math

import numpy as np
import pytest
from pytest import approx

from sim_power import InputError
from sim_power.core.geometry import Pose
from sim_power.logs.bags.battery_states import read_battery_states
from sim_power.logs.bags.motion import COLUMNS, MotionTopics
from support import recordings as r
from support.notices import only


@pytest.fixture
def bag(request):
    return getattr(request, 'param', r.Ros1Recorder)()


@pytest.fixture
def read(bag, tmp_path):
    def run(battery='/battery_state', motion=True):
        for time in range(9):
            bag.add(time, battery, r.STATE, header=r.header(100 + time), current=-2)
        path = bag.save(tmp_path / ('a.bag' if isinstance(bag, r.Ros1Recorder) else 'a'))
        return read_battery_states(
            path, 'start', battery, motion=MotionTopics() if motion else None
        )

    return run


def odometry(stamp, linear, turn=0.0, angles=(0.0, 0.0, 0.0), x=0.0):
    attitude = dict(zip('xyzw', Pose.from_angles((0, 0, 0), *angles).orientation, strict=True))
    twist = {'linear': dict(zip('xyz', linear, strict=True)), 'angular': {'z': turn}}
    pose = {'position': {'x': x}, 'orientation': attitude}
    return {'header': r.header(stamp), 'pose': {'pose': pose}, 'twist': {'twist': twist}}


@pytest.mark.parametrize(
    ('angles', 'linear', 'expected'),
    [
        ((0, -math.asin(0.28), 2), (1, 0, 0), (0.96, 0, 0.28, 0.3, math.asin(0.28))),
        ((0, math.asin(0.6), -1), (4, 0, 3), (5, 0, 0, 0.3, -math.asin(0.6))),
        ((math.asin(0.6), 0, 3), (0, 1, 0), (0, 0.8, 0.6, 0.3, 0)),
    ],
    ids=['a rover uphill', 'a drone nose down in level flight', 'leftwards with the left side up'],
)
def test_up_is_vertical_and_forward_is_the_heading(bag, read, angles, linear, expected):
    for time in range(9):
        bag.add(time, '/odom', r.ODOMETRY, **odometry(100 + time, linear, 0.3, angles))
    log = read()
    assert [getattr(log, name)[4] for name in COLUMNS] == approx(expected, abs=1e-12)
    assert not log.notices


@pytest.mark.parametrize('bag', [r.Ros1Recorder, r.Recorder], indirect=True)
@pytest.mark.parametrize(('clock', 'delay'), [(100, 0.3), (5000, 0), (None, 0)])
def test_rows_get_the_speed_of_their_own_time_or_none(bag, read, clock, delay):
    for time in np.arange(-0.1, 5.2, 0.4):
        stamp = clock + time if clock else 0
        bag.add(time + delay, '/odom', r.ODOMETRY, **odometry(stamp, (time / 10, 0, 0)))
    expected = [0, 0.1, 0.2, 0.3, 0.4, 0.5, math.nan, math.nan, math.nan]
    assert read().velocity_x_mps == approx(expected, nan_ok=True, abs=1e-6)


@pytest.mark.parametrize(
    ('battery', 'topics', 'chosen'),
    [
        ('/battery_state', ['/wheels/odometry'], 0),
        ('/battery_state', ['/ground_truth/odom', '/odom'], 1),
        ('/r2/battery_state', ['/r1/odom', '/r2/odom', '/r20/odom'], 1),
        ('/r2/power/battery', ['/r1/odom', '/r2/base/odom'], 1),
        ('/mavros/battery', ['/mavros/global_position/local', '/mavros/local_position/odom'], 1),
        ('/battery_state', ['/odom', '/odom_filtered'], None),
        ('/battery_state', ['/r1/odom', '/r2/odom'], None),
        ('/r2/battery_state', ['/r1/odom'], None),
    ],
)
def test_the_odometry_is_the_batterys_own_or_is_refused(bag, read, battery, topics, chosen):
    bag.add(0, '/r1/battery_state', r.STATE)
    for speed, topic in enumerate(topics):
        bag.add(0, topic, r.ODOMETRY, **r.odometry(100, speed))
    if chosen is None:
        with pytest.raises(InputError, match=f'clearly goes with {battery}.* odometry_topic'):
            read(battery)
    else:
        assert read(battery).velocity_x_mps[0] == chosen


def test_false_and_missing_speeds_are_passed_over(bag, read):
    for tick in range(41):
        speed, turn = {10: (80, 0), 20: (1, 300), 30: (math.nan, 0)}.get(tick, (1, 0))
        message = odometry(100 + tick / 10, (speed, 0, 0), turn)
        message['pose'] = {}  # an orientation of zeros
        bag.add(tick / 10, '/odom', r.ODOMETRY, **message)
    log = read()
    assert (log.velocity_x_mps[:5].tolist(), log.angular_z_radps[:5].tolist()) == ([1] * 5, [0] * 5)
    assert '/odom' in only(log.notices, 'no_orientation')


def test_a_twist_in_the_worlds_frame_is_read_so(bag, read):
    for time in range(12):
        message = odometry(100 + time, (1, 0, 0), angles=(0, 0, 1.5), x=time)
        bag.add(time, '/odom', r.ODOMETRY, **message)
    log = read()
    assert '/odom' in only(log.notices, 'twist_in_other_frame')
    assert log.velocity_y_mps[:5] == approx([-math.sin(1.5)] * 5)


def test_broken_odometry_is_read_only_when_asked(bag, read):
    bag.messages.append((1, '/odom', r.ODOMETRY, b'short', bag.publisher, bag.store))
    log = read(motion=False)
    assert (log.duration_s, log.velocity_x_mps, log.notices) == (8, None, [])
