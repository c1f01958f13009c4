"""The thruster's equations, and the consumer that meters them."""

import math
import random
from types import SimpleNamespace as Message

import pytest
from pytest import approx

from sim_power.config.configuration import read_system
from sim_power.core.errors import InputError
from sim_power.core.files import shipped_file
from sim_power.core.messages import BadMessage
from sim_power.devices.consumers.thruster import ThrusterConsumer, ThrusterSettings
from sim_power.devices.consumers.thruster_physics import (
    hull_drag,
    momentum_power,
    propeller_thrust,
    top_speed,
)
from sim_power.devices.metered import MeteredDevice

TETHYS = {'thrust_coefficient': 0.004422, 'propeller_diameter': 0.2, 'fluid_density': 1000}
AT_SEA = {'odometry_topic': 'odom', 'ocean_current_topic': 'current'}
COMMAND, ODOMETRY, CURRENT = range(3)
AT_REST, UNDER_WAY = approx(21.8, abs=0.05), approx(75.4, abs=0.05)
HALF = math.sqrt(0.5)


def xyz(x=0.0, y=0.0, z=0.0, **more):
    return Message(x=x, y=y, z=z, **more)


def odometry(velocity, orientation=None):
    place = Message(position=xyz(), orientation=orientation or xyz(w=1.0))
    return Message(pose=Message(pose=place), twist=Message(twist=Message(linear=velocity)))


def no_fault(notice):
    assert not notice.is_fault


def thruster(command, **values):
    settings = ThrusterSettings.from_values(TETHYS | values)
    metered = MeteredDevice(ThrusterConsumer, settings, 0.0, no_fault)
    metered.feed(COMMAND, Message(data=command), 0.0)
    return metered


def test_thrust_power_and_top_speed_match_the_worked_figures():
    assert propeller_thrust(66.19, 1000, 0.004422, 0.2) == approx(31, abs=0.005)
    assert momentum_power(31, 0, 1000, 0.2) == AT_REST
    assert momentum_power(31, 2.231, 1000, 0.2) == UNDER_WAY
    assert top_speed(31, 6.2282, 0) == approx(2.231, abs=0.0005)


def test_the_power_is_the_energy_that_the_slipstream_gains():
    rng = random.Random(23)
    for _ in range(200):
        speed, gain, diameter = rng.uniform(0, 5), rng.uniform(0.01, 5), rng.uniform(0.05, 1)
        flow = 1025 * math.pi * diameter**2 / 4 * (speed + gain / 2)
        gained = flow / 2 * ((speed + gain) ** 2 - speed**2)
        assert momentum_power(flow * gain, speed, 1025, diameter) == approx(gained)
        assert momentum_power(-flow * gain, -speed, 1025, diameter) == approx(gained)


def test_braking_costs_as_at_rest_and_coasting_nothing():
    assert momentum_power(-31, 2, 1000, 0.2) == momentum_power(31, -2, 1000, 0.2) == AT_REST
    assert momentum_power(0, 2, 1000, 0.2) == 0


@pytest.mark.parametrize('drag', [(6, 0), (0, 4), (6, 4)])
def test_at_top_speed_drag_equals_thrust(drag):
    assert hull_drag(top_speed(31, *drag), *drag) == approx(31)


def test_a_command_is_held_as_gazebo_holds_it():
    metered = thruster(31, efficiency=0.5)
    metered.feed(COMMAND, Message(data=0), 1000.0)
    assert metered.joules(2000) / 2000 == AT_REST


def test_commands_are_clamped_and_the_deadband_is_free():
    assert thruster(900, max_thrust_cmd=31).watts(0) == AT_REST
    assert thruster(-900, min_thrust_cmd=-31).watts(0) == AT_REST
    assert thruster(-31, deadband=31).watts(0) == AT_REST
    assert thruster(30, deadband=31, consumer_idle_power=2).watts(0) == 2


def test_a_left_handed_propeller_pushes_ahead_while_turning_backwards():
    values = {'propeller_speed_topic': 'speed', 'thrust_coefficient': -0.004422}
    metered = thruster(-66.19, **values, **AT_SEA)
    metered.feed(ODOMETRY, odometry(xyz(2.231)), 0.0)
    assert metered.watts(0) == UNDER_WAY


@pytest.mark.parametrize(
    ('orientation', 'current', 'watts'),
    [
        (xyz(w=1.0), xyz(x=-1.231), UNDER_WAY),
        (xyz(w=1.0), xyz(x=1.0, y=3.0), AT_REST),
        (xyz(z=HALF, w=HALF), xyz(y=-1.231), UNDER_WAY),
        (xyz(y=HALF, w=HALF), xyz(z=1.231), UNDER_WAY),
    ],
    ids=['against it', 'carried by it', 'heading north', 'diving'],
)
def test_the_current_is_in_the_world_and_the_speed_in_the_body(orientation, current, watts):
    metered = thruster(31, **AT_SEA)
    metered.feed(ODOMETRY, odometry(xyz(1.0), orientation), 0.0)
    metered.feed(CURRENT, current, 0.0)
    assert metered.watts(0) == watts


def test_the_default_current_lasts_until_one_is_published():
    metered = thruster(31, default_current=[-2.231, 0, 0], **AT_SEA)
    metered.feed(ODOMETRY, odometry(xyz()), 0.0)
    assert metered.watts(0) == UNDER_WAY
    metered.feed(CURRENT, xyz(), 1.0)
    assert metered.watts(1) == AT_REST


def test_only_the_speed_along_the_axis_counts():
    metered = thruster(31, thrust_axis=[0, 0, -2], **AT_SEA)
    metered.feed(ODOMETRY, odometry(xyz(x=5.0, z=-2.231)), 0.0)
    assert metered.watts(0) == UNDER_WAY


def test_the_t200_at_full_throttle_is_near_the_makers_390_watts():
    plan = read_system(shipped_file('config/t200.yaml'))
    assert not plan.notices
    (node,) = plan.of_kind('thruster_consumer')
    metered = MeteredDevice(ThrusterConsumer, node.settings, 0.0, no_fault)
    for newtons, watts in ((25, 0.997 * 125), (-25, 1.449 * 125)):
        metered.feed(COMMAND, Message(data=newtons), 0.0)
        assert metered.watts(0) == approx(watts)
        metered.feed(COMMAND, Message(data=newtons * 10), 0.0)
        assert metered.watts(0) == approx(390, rel=0.06)


def test_one_coefficient_serves_both_directions():
    assert thruster(-4, power_coefficient=2).watts(0) == 16


@pytest.mark.parametrize(
    ('index', 'message'),
    [
        (COMMAND, Message(data=math.nan)),
        (ODOMETRY, odometry(xyz(math.inf))),
        (ODOMETRY, odometry(xyz(1.0), xyz(w=0.0))),
        (CURRENT, xyz(math.nan)),
    ],
)
def test_a_bad_message_changes_nothing(index, message):
    metered = thruster(31, **AT_SEA)
    with pytest.raises(BadMessage):
        metered.feed(index, message, 1.0)
    metered.configure(metered.consumer.settings, 2.0)
    assert metered.watts(2) == AT_REST


@pytest.mark.parametrize(
    'values',
    [
        {'thrust_axis': [0, 0, 0]},
        {'thrust_axis': [1, 0]},
        {'default_current': [1]},
        {'thrust_coefficient': 0},
        {'reverse_power_coefficient': 1},
        {'min_thrust_cmd': 40},
        {'xUabsU': 6.2},
        {'odometry_topic': '', 'ocean_current_topic': 'current', **TETHYS},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(values):
    with pytest.raises(InputError, match=f'^{next(iter(values))}: '):
        ThrusterSettings.from_values(values)


@pytest.mark.parametrize(
    ('values', 'code', 'named'),
    [
        ({'power_coefficient': 1, 'efficiency': 0.5}, 'figure_not_needed', 'efficiency'),
    ],
)
def test_what_is_probably_not_meant_gets_a_notice(values, code, named):
    (notice,) = ThrusterSettings.from_values(values).notices()
    assert notice.code == code and named in str(notice)
