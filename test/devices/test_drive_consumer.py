"""A ground robot's power from its odometry, with no ROS."""

import math

import numpy as np
import pytest
from pytest import approx

from sim_power.core.messages import BadMessage
from sim_power.core.params.declaration import SettingError
from sim_power.devices.consumers.drive import DriveConsumer, DriveSettings
from support.motion import Rig, attitude
from support.notices import codes

ROBOT = {'mass': 50, 'rolling_resistance': 0.02, 'efficiency': 0.7, 'copper_loss': 0}
SKIDDING = {'track_width': 0.5, 'scrub_resistance': 0.5, 'copper_loss': 0.001}
UPHILL = -math.asin(0.1)
KINETIC = 25  # J at 1 m/s
RATES = [30, 50, 1000]


def robot(**values):
    return Rig(DriveConsumer, **ROBOT | values)


def test_50_kg_at_1_mps_draws_14_w_on_the_flat():
    rig = robot()
    assert rig.move(10, x=1, at=lambda t: (t, 0, 0)) == approx(140)
    assert rig.watts == approx(14)
    assert not rig.notices


@pytest.mark.parametrize('yaw', [0, 1, math.pi])
def test_it_draws_84_w_up_a_sine_of_0_1_on_any_heading(yaw):
    assert robot().send(x=1, pitch=UPHILL, yaw=yaw) == approx(84)


def test_reversing_climbs_with_the_nose_down_and_descends_with_it_up():
    assert robot().send(x=-1) == approx(14)
    assert robot().send(x=-1, pitch=-UPHILL) == approx(84)
    assert robot().send(x=-1, pitch=UPHILL) == 0


def test_a_descent_returns_a_share_of_what_rolling_leaves():
    assert robot(regeneration_efficiency=0.5).send(x=1, pitch=-UPHILL) == approx(-0.5 * (49 - 9.8))


def test_crossing_a_slope_costs_what_the_flat_does():
    assert robot().send(x=1, roll=0.3) == approx(14)


def test_a_body_that_leans_on_level_ground_does_not_climb():
    assert robot().send(x=math.cos(0.1), z=-math.sin(0.1), pitch=-0.1) == approx(14)


def test_a_holonomic_robot_pays_for_its_whole_speed_and_for_climbing_sideways():
    assert robot().send(y=1) == approx(14)
    assert robot().send(x=-0.6, y=0.8) == approx(14)
    assert robot().send(y=1, roll=-UPHILL) == approx(84)


@pytest.mark.parametrize('turn', [2, -2])
def test_turning_on_the_spot_rolls_and_scrubs_both_sides(turn):
    assert robot(track_width=0.5).send(turn=turn) == approx(7)
    force = 245 * (0.02 + 0.5)
    assert robot(**SKIDDING).send(turn=turn) == approx(2 * (force * 0.5 / 0.7 + 0.001 * force**2))


def test_turning_on_a_slope_lifts_one_side_and_lowers_the_other():
    lifting = 245 * (0.02 + 0.1) * 0.5
    assert robot(track_width=0.5).send(turn=2, pitch=UPHILL) == approx(lifting / 0.7)


def test_in_a_curve_the_outer_side_pays_for_the_scrub():
    force = 245 * (0.02 + 0.5 * (1 - math.exp(-0.8)))
    assert robot(**SKIDDING).send(x=1, turn=0.4) == approx(force * 1.1 / 0.7 + 0.001 * force**2)


def test_a_robot_that_parks_on_a_slope_draws_nothing():
    rig = robot(**SKIDDING)
    rig.move(2, x=1, pitch=UPHILL)
    rig.move(1, pitch=UPHILL)
    assert rig.move(5, x=-1e-5, turn=1e-5, pitch=UPHILL) == 0


def test_a_new_payload_acts_at_once_and_is_not_an_acceleration():
    rig = robot()
    rig.move(1, x=1)
    rig.set(payload=25)
    assert rig.watts == approx(21)
    assert rig.move(2, x=1) == approx(42)


@pytest.mark.parametrize('rate', [2, *RATES])
@pytest.mark.parametrize('ramp', [0.001, 2], ids=['step', 'ramp'])
def test_speeding_up_costs_the_kinetic_energy_over_the_efficiency(rate, ramp):
    rig = robot(rate=rate, rolling_resistance=0)
    assert rig.move(4, x=lambda t: min(t / ramp, 1)) == approx(KINETIC / 0.7, rel=1e-3)


def test_clean_stop_and_go_is_not_smoothed_away():
    rig = robot(rate=30, rolling_resistance=0)
    joules = rig.move(20, x=lambda t: float(np.interp(t % 2, [0, 0.5, 1, 1.5], [0, 1, 1, 0])))
    assert joules == approx(10 * KINETIC / 0.7, rel=0.01)


@pytest.mark.parametrize('rate', RATES)
@pytest.mark.parametrize(
    ('speed', 'ramp', 'until'), [(0.5, 0.5, 1.5), (0.5, 0.2, 2), (0.2, 0.2, 1)]
)
def test_clean_stop_and_go_rolls_at_its_own_cost_until_it_brakes(rate, speed, ramp, until):
    times, speeds = [0, ramp, until, until + ramp], [0, speed, speed, 0]
    joules = robot(rate=rate).move(3, x=lambda t: float(np.interp(t, times, speeds)))
    assert joules == approx(KINETIC * speed**2 / 0.7 + 14 * speed * (until - ramp / 2), rel=0.015)


def test_braking_returns_its_share_of_the_kinetic_energy():
    rig = robot(rolling_resistance=0, regeneration_efficiency=0.4)
    assert rig.move(3, x=lambda t: max(1 - t, 0)) == approx(-0.4 * KINETIC, rel=1e-3)


@pytest.mark.parametrize('rate', RATES)
@pytest.mark.parametrize(('noise', 'tilt_noise'), [(0.02, 0), (0.05, 0), (0, 0.02), (0.05, 0.02)])
def test_noise_at_a_steady_speed_is_not_counted_as_acceleration(rate, noise, tilt_noise):
    rig, seconds = robot(rate=rate, noise=noise, tilt_noise=tilt_noise), min(6000 / rate, 120)
    # The first message's error is taken for the speed, and 0.05 m/s of that is worth 3.6 J.
    assert rig.move(2, x=1) == approx(28, abs=12)
    assert rig.move(seconds, x=1) == approx(14 * seconds, rel=0.02)


@pytest.mark.parametrize('rate', RATES)
def test_a_noisy_start_from_rest_still_costs_its_kinetic_energy(rate):
    rig = robot(rate=rate, noise=0.05)
    rig.move(2)
    joules = rig.move(8, x=lambda t: float(np.interp(t, [0, 2, 4, 6], [0, 2, 2, 0])))
    assert joules == approx(4 * KINETIC / 0.7 + 6 * 14, rel=0.05)  # 6 m before it brakes


@pytest.mark.parametrize('rate', RATES)
def test_a_noisy_standstill_costs_under_1_percent_of_driving(rate):
    rig, seconds = robot(rate=rate, noise=0.05, tilt_noise=0.02, **SKIDDING), 5000 / rate
    rig.move(1)
    assert rig.move(seconds) / seconds < 0.14


def test_odometry_that_stops_lapses_and_its_next_speed_comes_free():
    rig = robot(consumer_idle_power=2)
    rig.send(x=1)
    rig.time = 11
    assert (rig.watts, rig.joules) == (2, approx(14 + 10 * 2))
    assert rig.move(1, x=5) == approx(70)


def test_a_teleport_costs_nothing_even_if_the_twist_shows_it():
    rig = robot(regeneration_efficiency=0.5)
    rig.move(1, x=1)
    assert rig.move(0.1, x=4000, turn=300, at=(40, 0, 3)) == approx(1.4)
    assert rig.move(6, x=1, at=lambda t: (40 + t, 0, 3)) == approx(84)
    assert not rig.notices


def test_the_false_speed_with_which_gazebo_starts_away_from_the_origin_costs_nothing():
    rig = robot(regeneration_efficiency=0.5)
    assert rig.move(0.06, x=lambda t: 400 / (1 + 100 * t), turn=90, at=(2, 0, 0)) == 0
    assert rig.move(1, at=(2, 0, 0)) == 0


def test_a_high_speed_from_the_start_is_paid_for_but_reaching_it_is_not():
    assert robot().move(10.2, x=10, at=lambda t: (10 * t + 0.3, 0, 0)) == approx(1400, rel=0.003)


def test_a_high_speed_that_lasts_is_paid_for_and_a_crash_returns_nothing():
    rig = robot(rolling_resistance=0, regeneration_efficiency=0.5)
    rig.move(1)
    assert rig.move(2, x=5) == approx(25 * KINETIC / 0.7)
    assert rig.move(2) == approx(0, abs=1e-6)


@pytest.mark.parametrize('speed', [math.nan, math.inf, 1e300])
def test_a_bad_speed_is_skipped_and_leaves_no_trace(speed):
    rig = robot()
    rig.send(x=1)
    with pytest.raises(BadMessage, match='a speed is'):
        rig.send(x=speed)
    assert rig.move(1, x=1) == approx(14)


def test_an_impossible_speed_is_never_believed():
    with pytest.raises(BadMessage, match='beyond any robot'):
        robot().send(x=1e6)


@pytest.mark.parametrize('value', [0.0, math.nan])
def test_a_twist_with_no_pose_is_costed_as_level_with_one_warning(value):
    rig = robot()
    assert rig.move(10, x=1, at=(value,) * 3, orientation=(value,) * 4) == approx(140)
    assert codes(rig.notices) == ['no_orientation']


def test_a_quaternion_counts_at_any_length_and_sign():
    scaled = [-3 * part for part in attitude(pitch=UPHILL)]
    assert robot().send(x=1, orientation=scaled) == approx(84)


@pytest.mark.parametrize(('speed', 'rise'), [(0, 0), (0.72, 0), (0.2, 0.02)])
def test_a_pose_that_does_not_move_or_climb_as_its_twist_says_is_a_fault(speed, rise):
    rig = robot()
    rig.move(10, x=speed, at=lambda t: (0.2 * t, 0, rise * t))
    assert codes(rig.notices) == ['pose_contradicts_twist']


def test_driving_in_circles_gets_no_warning():
    rig = robot()
    rig.move(20, x=1, turn=1, yaw=lambda t: t, at=lambda t: (math.sin(t), -math.cos(t), 0))
    assert (rig.watts, rig.notices) == (approx(14), [])


def test_the_mass_is_required():
    with pytest.raises(SettingError, match='mass: is required'):
        DriveSettings.from_values({})


@pytest.mark.parametrize(
    ('ground', 'rolling', 'scrub', 'copper', 'worst'),
    [
        ('asphalt', 0.13, 0.95, 0.0007, 0.02),
        ('flooring', 0.14, 0.58, 0.0005, 0.08),
        ('sandy_loam', 0.2, 0.32, 0.0021, 0.19),
    ],
)
def test_the_documented_values_fit_a_husky(data, ground, rolling, scrub, copper, worst):
    losses = {'rolling_resistance': rolling, 'scrub_resistance': scrub, 'copper_loss': copper}
    errors = []
    for path in data.glob(f'husky/{ground}_*.csv'):
        log = np.genfromtxt(path, delimiter=',', names=True)
        rig = robot(mass=70, track_width=0.555, efficiency=1, **losses)
        for row in log:
            rig.time = row['time_s']
            rig.send(row['velocity_x_mps'], turn=row['angular_z_radps'], pitch=-row['slope_rad'])
        measured = log['power_w'][:-1] @ np.diff(log['time_s'])
        errors.append(abs(rig.metered.joules(log['time_s'][-1]) / measured - 1))
    assert max(errors) < worst
