"""A multirotor's power from its odometry, with no ROS."""

import csv
import math
from types import SimpleNamespace as Message

import numpy as np
import pytest
from pytest import approx

from sim_power.core.params.declaration import SettingError
from sim_power.devices.consumers.multirotor import MultirotorConsumer, MultirotorSettings
from sim_power.devices.consumers.multirotor_physics import induced_share
from support.motion import Rig
from support.notices import codes, only

FRAME = {'mass': 2, 'rotor_count': 4, 'rotor_diameter': 0.25}
IDEAL = FRAME | {'air_density': 1.225, 'induced_factor': 1, 'profile_factor': 0}
ALOFT = (0, 0, 10)
WEIGHT = 19.6
INDUCED = math.sqrt(WEIGHT / (2 * 1.225 * math.pi * 0.25**2))  # m/s in a hover
HOVER = WEIGHT * INDUCED


def drone(base=IDEAL, **values):
    return Rig(MultirotorConsumer, **base | values)


def arm(rig, is_armed):
    rig.metered.feed(1, Message(data=is_armed), rig.time)


def test_2_kg_hovers_on_125_1_w_and_on_174_8_w_with_half_a_kg():
    rig = drone()
    assert rig.send(at=ALOFT) == approx(125.1, abs=0.05)
    rig.set(payload=0.5)
    assert rig.watts == approx(174.8, abs=0.05)


def test_a_climb_follows_momentum_theory():
    assert drone(drag_area=0).send(z=3) == approx(WEIGHT * (1.5 + math.hypot(1.5, INDUCED)))


def test_a_descent_costs_what_a_hover_does():
    assert drone(drag_area=0).send(z=-3) == approx(HOVER)


def test_forward_flight_follows_glauert():
    induced = math.sqrt(math.hypot(8**2 / 2, INDUCED**2) - 8**2 / 2)
    assert drone(drag_area=0).send(y=8) == approx(WEIGHT * induced)


def test_power_dips_at_a_moderate_speed_and_then_rises_with_the_drag():
    hover, cruise, dash = (drone(FRAME).send(x=speed, at=ALOFT) for speed in (0, 10, 25))
    assert cruise < hover < dash


@pytest.mark.parametrize('edgewise', [0, 0.1, 1, 30, 1e9])
@pytest.mark.parametrize('climb', [0, 0.5, 1e9])
def test_the_induced_speed_solves_its_equation(edgewise, climb):
    share = induced_share(edgewise, climb)
    assert share * math.hypot(edgewise, climb + share) == approx(1)


def test_a_tilted_drone_in_level_flight_does_not_climb():
    tilted = drone().send(x=10 * math.cos(0.3), z=10 * math.sin(0.3), pitch=0.3, yaw=2)
    assert tilted == approx(drone().send(x=10))
    assert tilted == approx(drone(twist_frame='parent').send(x=10, pitch=0.3))


def test_a_steady_turn_takes_more_thrust():
    rig = drone(drag_area=0, induced_factor=0, profile_factor=1)
    rig.move(2, x=9.8, turn=1, yaw=lambda t: t)  # 1 g to the side
    assert rig.watts == approx(HOVER * math.sqrt(2) ** 1.5, rel=0.01)


@pytest.mark.parametrize('rate', [30, 50, 1000])
@pytest.mark.parametrize('speed', [0, 8])
def test_noise_is_not_counted_as_acceleration(rate, speed):
    rig, seconds = drone(rate=rate, noise=0.05, tilt_noise=0.01), 3000 / rate
    steady = drone().send(x=speed, at=ALOFT)
    assert rig.move(seconds, x=speed, at=ALOFT) == approx(steady * seconds, rel=0.01)


def test_without_armed_topic_it_draws_from_take_off_to_landing():
    rig = drone(drag_area=0)
    assert rig.move(2, at=(0, 0, 0.15)) == 0
    rig.move(2, z=1, at=lambda t: (0, 0, 0.15 + t))
    rig.move(2, at=(0, 0, 2.15))
    assert rig.watts == approx(HOVER)
    rig.move(2, z=-1, at=lambda t: (0, 0, 2.15 - t))
    rig.move(0.5, at=(0, 0, 0.15))
    assert rig.move(2, at=(0, 0, 0.15)) == 0
    assert not rig.notices


def test_noise_does_not_start_a_standing_drone():
    assert drone(noise=0.05).move(8) == 0


@pytest.mark.parametrize(
    ('height', 'ground', 'watts'), [(0, 0, 0), (0.8, 0, HOVER), (5, 5, 0), (-5, 0, HOVER)]
)
def test_a_drone_that_stays_still_is_judged_by_a_stated_ground(height, ground, watts):
    rig = drone(rate=10, ground_height=ground)
    assert rig.move(30, at=(0, 0, height)) == approx(30 * watts)
    assert not rig.notices


def fly(rig, *legs):
    """Go through (seconds, height at the start, rate of climb), and return each leg's joules."""
    return [
        rig.move(seconds, z=rate, at=lambda t, z=height, rate=rate: (0, 0, z + rate * t))
        for seconds, height, rate in legs
    ]


@pytest.mark.parametrize('pad', [0, 0.5, 0.8, 1.9, -1])
def test_a_drone_that_starts_still_on_a_pad_stands_there_and_lands_there(pad):
    rig = drone(rate=10, drag_area=0)
    legs = (30, pad, 0), (4, pad, 1), (30, pad + 4, 0), (4, pad + 4, -1), (1, pad, 0), (30, pad, 0)
    before, _, aloft, _, _, after = fly(rig, *legs)
    assert (before, aloft, after) == (0, approx(30 * HOVER, rel=0.01), 0)
    assert not rig.notices


@pytest.mark.parametrize('values', [{}, {'ground_height': 0}], ids=str)
@pytest.mark.parametrize('noise', [0, 0.01])
@pytest.mark.parametrize(('top', 'rate'), [(1, 0.1), (2, 0.16), (0.5, 0.1)])
def test_a_slow_take_off_and_landing_are_flight_down_to_the_ground(top, rate, noise, values):
    rig, way = drone(rate=30, noise=noise, **values), top / rate
    legs = (5, 0, 0), (way, 0, rate), (15, top, 0), (way, top, -rate), (1, 0, 0), (20, 0, 0)
    joules = fly(rig, *legs)
    assert (sum(joules), joules[-1]) == (approx((2 * way + 15) * HOVER, rel=0.02), 0)
    assert not rig.notices


def test_a_hover_just_over_the_ground_is_a_fault_until_the_ground_is_stated():
    open_, stated = drone(), drone(ground_height=0)
    for rig in (open_, stated):
        fly(rig, (5, 0, 0), (2, 0, 0.1), (30, 0.2, 0))
    assert codes(open_.notices) == ['flight_unknown']
    assert (stated.joules, stated.notices) == (approx(32 * HOVER, rel=0.01), [])


@pytest.mark.parametrize('bias', [-0.1, 0.1])
def test_a_rate_of_climb_that_the_height_does_not_follow_is_no_flight(bias):
    rig = drone()
    assert rig.move(10, z=bias) == 0
    fly(rig, (2, 0, 1), (2, 2, -1))
    rig.move(2, z=bias)
    assert rig.move(10, z=bias) == 0


def test_a_drone_that_is_spawned_over_its_pad_stands_where_it_falls():
    rig = drone()
    assert fly(rig, (0.02, 1.5, 0), (0.5, 1.5, -2), (1, 0.5, 0), (30, 0.5, 0))[-1] == 0
    assert not rig.notices


def test_a_height_that_drifts_does_not_start_a_standing_drone():
    assert drone(rate=10).move(100, at=lambda t: (0, 0, 0.02 * t)) == 0


@pytest.mark.parametrize(
    ('legs', 'ground', 'hovers'),
    [
        ([(30, 40, 0)], 40, False),
        ([(30, 40, 0)], 0, True),
        ([(30, 1.5, 0), (3, 1.5, -0.5), (1, 0, 0)], 0, False),
        ([(1, 0, 0), (5, 0, 1), (4, 5, -1), (30, 1, 0)], 1, False),
    ],
    ids=['on a roof', 'aloft', 'a low hover', 'a higher landing'],
)
def test_a_flight_that_the_height_does_not_tell_is_a_fault_until_the_ground_is_stated(
    legs, ground, hovers
):
    open_, stated = drone(rate=10), drone(rate=10, ground_height=ground)
    for rig in (open_, stated):
        fly(rig, *legs)
    assert 'ground_height' in only(open_.notices, 'flight_unknown')
    assert (stated.watts, stated.notices) == (approx(HOVER * hovers), [])


def test_a_flight_on_odometry_with_no_height_is_a_fault_once_it_pauses():
    rig = drone(rate=10)
    rig.move(20, x=2, at=lambda t: (2 * t, 0, 0))
    assert not rig.notices
    rig.move(5, at=(40, 0, 0))
    assert codes(rig.notices) == ['flight_unknown']


def test_armed_topic_overrules_the_guess_once_it_has_spoken():
    rig = drone(armed_topic='armed')
    assert rig.send(at=ALOFT) == approx(HOVER)
    arm(rig, False)
    assert rig.move(11, at=ALOFT) == 0
    arm(rig, True)
    assert rig.move(11) == approx(11 * HOVER)
    assert not rig.notices


def test_an_armed_drone_draws_only_while_its_odometry_comes():
    rig = drone(armed_topic='armed')
    arm(rig, True)
    rig.time = 5
    rig.send()
    rig.time = 10
    arm(rig, True)
    assert (rig.watts, rig.joules) == (0, approx(HOVER))


@pytest.mark.parametrize('base', [FRAME, IDEAL, {'mass': 2}], ids=['size', 'factors', 'no size'])
def test_hover_power_is_that_of_the_unloaded_drone(base):
    rig = drone(base, hover_power=300)
    assert rig.send(at=ALOFT) == approx(300)
    rig.set(payload=0.5)
    assert rig.watts == approx(300 * 1.25**1.5)
    assert drone(base, hover_power=300).send(z=3) > 320


def test_hover_power_gets_a_notice_beside_the_factors_or_under_the_ideal():
    def notices(base, watts):
        return MultirotorSettings.from_values(base | {'hover_power': watts}).notices()

    assert notices(FRAME, 300) == []
    assert codes(notices(IDEAL, 300)) == ['factors_beside_hover_power']
    assert '125.1 W' in only(notices(FRAME, 100), 'hover_power_under_ideal')


@pytest.mark.parametrize(
    ('values', 'complaint'),
    [
        ({'rotor_diameter': 0.2}, 'mass: is required'),
        ({'mass': 2}, 'rotor_diameter: is required'),
        (IDEAL | {'induced_factor': 0}, 'flying is free'),
    ],
)
def test_a_drone_that_cannot_be_costed_is_refused(values, complaint):
    with pytest.raises(SettingError, match=complaint):
        MultirotorSettings.from_values(values)


def test_the_defaults_give_the_energy_of_real_flights(data):
    with (data / 'm100/index.csv').open() as index:
        flights = [flight for flight in csv.DictReader(index) if flight['whole'] == '1']
    errors = []
    for flight in flights[::5]:
        path = data / f'm100/flight_{int(flight["flight"]):03}.csv'
        m100 = {'mass': 3.715, 'rotor_diameter': 0.34, 'payload': flight['payload_kg']}
        rig = drone(m100, armed_topic='armed')
        for row in np.genfromtxt(path, delimiter=',', names=True):
            rig.time = row['time_s']
            arm(rig, row['flying'])
            rig.send(*(row[f'velocity_{axis}_mps'] for axis in 'xyz'))
        errors.append(abs(rig.joules / 3600 / float(flight['energy_wh']) - 1))
    assert np.mean(errors) < 0.04 and max(errors) < 0.09
