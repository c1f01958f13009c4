"""Positions are weighed against speeds over a whole run, and their usual flaws are no fault."""

import math
import random
from types import SimpleNamespace as Message

import pytest
from pytest import approx

from sim_power.devices.consumers.drive import DriveConsumer
from sim_power.devices.consumers.motor import MotorConsumer, MotorSettings
from sim_power.devices.consumers.multirotor import MultirotorConsumer
from sim_power.devices.metered import MeteredDevice
from support.motion import Rig

FAULT = ['pose_contradicts_twist']


def drive(seconds=60, slope_from='both', noise=0.0, tilt=0.0, **motion):
    rig = Rig(DriveConsumer, 20, noise, tilt, mass=50, track_width=0.5, slope_from=slope_from)
    joules = rig.move(seconds, **motion)
    rig.metered.consumer.report_faults(has_ended=True)
    return joules, [notice.code for notice in rig.notices]


def noisy(place, sigma):
    rng = random.Random(0)
    return lambda t: tuple(rng.gauss(part, sigma) for part in place(t))


@pytest.mark.parametrize('sigma', [0, 0.005])
@pytest.mark.parametrize(('rise', 'pitch'), [(0.02, 0), (0.005, 0), (-0.01, 0), (0.03, -0.01)])
def test_a_slope_that_the_height_and_pitch_disagree_on_needs_slope_from(rise, pitch, sigma):
    motion = {'x': 1, 'pitch': pitch, 'at': noisy(lambda t: (t, 0, rise * t), sigma)}
    assert drive(**motion)[1] == FAULT
    assert drive(slope_from='height', **motion) == (approx(840 + 42000 * rise, rel=0.02), [])
    assert drive(slope_from='pitch', **motion) == (approx(840 - 42000 * pitch, rel=0.001), [])


@pytest.mark.parametrize('pitch', [0.01, -0.1])
def test_a_pitch_beside_a_height_of_zero_may_be_a_hill_or_an_offset(pitch):
    motion = {'x': 1, 'pitch': pitch, 'at': lambda t: (t, 0, 0)}
    assert drive(**motion)[1] == FAULT
    assert drive(slope_from='height', **motion) == (approx(840, rel=0.006), [])
    assert drive(slope_from='pitch', **motion) == (approx(840 - 42000 * pitch, rel=0.002), [])


@pytest.mark.parametrize(
    ('seconds', 'pitch', 'tilt'),
    [(10, 0.0175, 0), (10, -0.0175, 0), (4, -0.003, 0), (60, -0.003, 0.001), (100, 0.001, 0.001)],
)
def test_a_pitch_beside_a_level_height_is_weighed_by_its_energy_alone(seconds, pitch, tilt):
    assert drive(seconds, tilt=tilt, x=0.5, pitch=pitch, at=lambda t: (t / 2, 0, 0))[1] == FAULT


def test_a_brief_ramp_that_the_height_lacks_is_a_fault():
    ramp = {'pitch': lambda t: -0.05 * (20 < t < 22), 'at': lambda t: (t, 0, 0)}
    assert drive(x=1, **ramp)[1] == FAULT


@pytest.mark.parametrize(('pitch', 'tilt'), [(0.0002, 0), (0, 0.002)])
@pytest.mark.parametrize('drop', [0, 0.05])
def test_a_pitch_that_is_tiny_or_only_noise_is_no_fault(pitch, tilt, drop):
    motion = {'x': 0.5, 'pitch': pitch, 'at': lambda t: (t / 2, 0, max(drop - 4.9 * t * t, 0))}
    assert drive(20, tilt=tilt, **motion) == (approx(140, rel=0.02), [])


def test_a_tilted_robot_that_only_settles_is_no_fault():
    assert drive(x=0.0005, pitch=0.02, at=lambda t: (0.0005 * t, 0, 0)) == (0, [])


@pytest.mark.parametrize('sigma', [0.1, 0.3, 1, 3])
def test_a_noisy_height_is_not_taken_for_several_robots(sigma):
    rng = random.Random(0)
    climb = {'x': 1, 'pitch': -0.005, 'at': lambda t: (t, 0, rng.gauss(0.005 * t, sigma))}
    assert drive(300, **climb) == (approx(5250, rel=0.02), [])


@pytest.mark.parametrize('yaw', [0, 2])
@pytest.mark.parametrize('pitch', [-0.035, -0.005, 0.0175])
def test_a_measured_height_that_stays_level_shows_an_offset_of_the_pitch(pitch, yaw):
    at = noisy(lambda t: (t * math.cos(yaw), t * math.sin(yaw), 0), 0.001)
    assert drive(x=1, pitch=pitch, yaw=yaw, at=at) == (approx(840, rel=0.02), [])


@pytest.mark.parametrize(
    ('seconds', 'speed', 'way'),
    [
        (3, 0, lambda t: t),
        (60, 0, lambda t: 0.05 * t),
        (60, 0, lambda t: t // 6 * 2 + min(t % 6, 2)),
        (60, 0.8, lambda t: t),
        (60, 0.96, lambda t: t),
        (60, 1.25, lambda t: t),
        (60, lambda t: float(t < 50), lambda t: t),
    ],
)
def test_a_twist_that_misses_the_poses_way_is_a_fault(seconds, speed, way):
    assert drive(seconds, x=speed, at=noisy(lambda t: (way(t), 0, 0), 0.001))[1] == FAULT


@pytest.mark.parametrize(
    'at',
    [
        lambda t: (0, 0, 0),
        lambda t: (0.93 * t, 0, 0),
        lambda t: (t + 0.3 * (t // 3), 0.2 * (t // 7), 0.1 * (t // 11)),
        lambda t: (t + 2 * min(max(t - 20, 0), 1.5), 0, 0),
        lambda t: (t // 1, 0, 0),
        lambda t: (t, 0, max(0.3 - 4.9 * t * t, 0)),
        lambda t: (math.sin(t), math.cos(t), 0),
        noisy(lambda t: (t, 0, 0), 0.3),
    ],
    ids=['empty', 'slip', 'jumps', 'eased jump', 'slow pose', 'spawn', 'no heading', 'noise'],
)
def test_the_usual_flaws_of_a_pose_are_no_fault(at):
    assert drive(x=1, at=at) == (approx(840, rel=0.002), [])


@pytest.mark.parametrize('noise', [0, 0.03])
@pytest.mark.parametrize('sigma', [0, 0.002, 0.5])
def test_a_standing_robots_noise_and_drift_are_no_fault(noise, sigma):
    assert not drive(noise=noise, at=noisy(lambda t: (0.01 * t, 0, 0.02 * t), sigma))[1]


def test_a_true_motion_keeps_its_pitch_whatever_slope_from_says():
    rig = Rig(DriveConsumer, mass=50, slope_from='height')
    rig.metered.consumer.take_motion_as_true()
    assert rig.send(x=1, pitch=-math.asin(0.1)) == approx(84)


def test_a_speed_that_hardly_changes_the_energy_is_no_fault():
    rig = Rig(MultirotorConsumer, 20, mass=2, rotor_diameter=0.25, ground_height=0.0)
    rig.move(20, x=0.4, at=lambda t: (0.5 * t, 0, 10))
    assert not rig.notices


def joint(position, speed, rate=20, seconds=20):
    speed_at = speed if callable(speed) else lambda t: speed
    notices = []
    motor = MeteredDevice(MotorConsumer, MotorSettings.from_values({}), 0.0, notices.append)
    for tick in range(seconds * rate):
        time = tick / rate
        state = Message(
            name=['a'], position=[position(time)], velocity=[speed_at(time)], effort=[2]
        )
        motor.feed(0, state, time)
        motor.consumer.report_faults(has_ended=False)
    motor.consumer.report_faults(has_ended=True)
    return motor.joules(seconds), [notice.code for notice in notices]


@pytest.mark.parametrize('span', [math.inf, math.tau])
@pytest.mark.parametrize('rate', [10, 200])
@pytest.mark.parametrize('speed', [0, 0.5, 4.8, 47.75])
def test_a_velocity_that_is_not_the_positions_is_a_fault(speed, rate, span):
    assert joint(lambda t: 5 * t % span, speed, rate)[1] == FAULT


@pytest.mark.parametrize(
    ('position', 'speed'),
    [
        (lambda t: 0, 5),
        (lambda t: math.nan, 5),
        (lambda t: -5 * t, 5),
        (lambda t: 5 * t % math.tau, 5),
        (lambda t: 5 * (t % 13), 5),
        (lambda t: 5 * (t // 0.5) * 0.5, 5),
        (lambda t: 700 * t % math.tau, 700),
        (lambda t: 0.01 * math.sin(40 * t), 0),
    ],
    ids=['empty', 'nan', 'mirrored', 'wraps', 'reset', 'slow', 'aliased', 'dithers'],
)
def test_the_usual_flaws_of_a_joints_position_are_no_fault(position, speed):
    assert joint(position, speed) == (approx(40 * speed), [])


@pytest.mark.parametrize('rate', [20, 100, 500])
@pytest.mark.parametrize('sigma', [0, 2e-5])
def test_the_velocity_noise_of_a_joint_that_holds_still_is_no_work(rate, sigma):
    rng = random.Random(0)
    lift = (
        lambda t: rng.gauss(1 + 0.5 * min(max(t - 5, 0), 2), sigma),
        lambda t: rng.gauss(0.5 * (5 <= t < 7), 0.005),
    )
    assert joint(*lift, rate, seconds=40) == (approx(2, rel=0.02), [])


@pytest.mark.parametrize('hertz', [1, 4, 11])
@pytest.mark.parametrize('swing', [1, 0], ids=['position', 'no position'])
def test_a_joint_that_swings_to_and_fro_pays_for_each_swing(hertz, swing):
    w = math.tau * hertz
    swings = (lambda t: swing * math.sin(w * t) / w, lambda t: math.cos(w * t))
    assert joint(*swings, rate=500, seconds=5) == (approx(20 / math.pi, rel=0.002), [])
