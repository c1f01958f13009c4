"""The consumers' arithmetic and their meter, on plain objects shaped like messages."""

import math
import random
from types import SimpleNamespace as Shape

import pytest
from pytest import approx

from sim_power.config.kinds import KINDS
from sim_power.core.messages import BadMessage
from sim_power.devices.metered import MeteredDevice


def consumer(kind, **values):
    kind, notices = KINDS[kind], []
    settings = kind.settings_type.from_values(values)
    metered = MeteredDevice(kind.consumer, settings, 0.0, notices.append)
    metered.notices = notices
    return metered


def change(metered, time, **values):
    metered.configure(metered.consumer.settings.changed(values), time)


def xyz(x=0.0, y=0.0, z=0.0):
    return Shape(x=x, y=y, z=z)


def twist(x=0.0, yaw=0.0, z=0.0):
    return Shape(linear=xyz(x, z=z), angular=xyz(z=yaw))


def joints(velocity, effort, name=('wheel',)):
    return Shape(name=name, velocity=velocity, effort=effort)


def body(height=0.0, **speeds):
    return Shape(
        pose=Shape(pose=Shape(position=xyz(z=height), orientation=Shape(x=0, y=0, z=0, w=1))),
        twist=Shape(twist=twist(**speeds)),
    )


def test_a_command_draws_for_its_duration_and_idle_is_a_floor():
    drive = consumer(
        'cmd_vel_consumer', power_load_rate_x=40, power_load_rate_yaw=4, consumer_idle_power=2
    )
    drive.feed(0, twist(-0.5, -1.0), 1.0)
    assert (drive.watts(1.05), drive.watts(1.2)) == (24, 2)
    assert drive.joules(3.0) == approx(24 * 0.1 + 2 * 2.9)
    drive.feed(0, twist(0.01), 3.0)
    assert drive.watts(3.0) == 2


def test_a_duration_of_zero_holds_the_command_and_a_new_rate_acts_at_once():
    drive = consumer('cmd_vel_consumer', power_load_rate_x=40, command_duration=0)
    drive.feed(0, twist(0.5), 0.0)
    change(drive, 100.0, power_load_rate_x=80)
    assert drive.joules(200.0) == approx(20 * 100 + 40 * 100)


def test_a_disabled_consumer_draws_nothing_and_a_source_has_no_floor():
    load = consumer('constant_consumer', power_load=-5, consumer_idle_power=2)
    change(load, 10.0, enabled=False)
    assert (load.watts(20.0), load.joules(20.0)) == (0, -50)


def test_energy_does_not_depend_on_when_the_meter_is_read():
    rng = random.Random(1)
    drive, joules, time = consumer('cmd_vel_consumer', power_load_rate_x=1), 0.0, 0.0
    for _ in range(500):
        drive.joules(time + rng.uniform(0, 1))  # a reading made before this command is delivered
        speed, gap = rng.uniform(0, 2), rng.uniform(0, 0.2)
        drive.feed(0, twist(speed), time)
        joules, time = joules + speed * gap, time + gap
    drive.feed(0, twist(0.0), time)
    assert drive.joules(time) == approx(joules)


def test_motors_add_up_whatever_their_direction():
    motor = consumer('motor_consumer', efficiency=0.8)
    motor.feed(0, joints([10.0, -10.0], [2.0, 2.0], ['left', 'right']), 0.0)
    assert motor.watts(0.5) == approx(50)
    assert motor.watts(1.5) == 0  # the input has timed out


@pytest.mark.parametrize('effort', [[], [math.nan]])
def test_an_absent_effort_is_the_default_effort(effort):
    motor = consumer('motor_consumer', default_effort=1.5)
    motor.feed(0, joints([10.0], effort), 0.0)
    assert motor.watts(0.0) == 15


def test_joints_from_two_publishers_are_both_counted_and_others_are_ignored():
    motor = consumer('motor_consumer', joints=['a', 'b'], input_timeout=1)
    for time, name in enumerate('abc'):
        motor.feed(0, joints([1.0], [10.0], [name]), time / 10)
    assert motor.watts(0.3) == 20
    motor.feed(0, joints([1.0], [10.0], ['a']), 2.0)
    assert motor.watts(2.0) == 10


@pytest.mark.parametrize(
    'message',
    [
        joints([], [], []),
        joints([], []),
        joints([math.nan], [1]),
        joints([1], [1, 2]),
        joints([1], [math.inf]),
    ],
)
def test_a_broken_joint_state_is_refused_and_changes_nothing(message):
    motor = consumer('motor_consumer')
    motor.feed(0, joints([10.0], [2.0]), 0.0)
    with pytest.raises(BadMessage):
        motor.feed(0, message, 0.5)
    assert motor.joules(1.0) == approx(20)


@pytest.mark.parametrize('floor', [0.0, -5.0, -1.0])
def test_lifting_costs_the_same_at_any_height(floor):
    lift = consumer('mechanical_energy_consumer', mass=10, efficiency=0.5)
    for i in range(240):
        lift.feed(0, body(floor + min(max(i - 20, 0), 200) / 100), i / 10)
    assert lift.joules(100.0) == approx(392)


def test_settling_at_the_start_is_free_and_a_new_mass_is_no_climb():
    robot = consumer('mechanical_energy_consumer', mass=10)
    for i, height in enumerate([5.0, 4.0, 3.0, 3.0]):
        robot.feed(0, body(height), 7 + i / 2)
    change(robot, 8.6, mass=20)
    robot.feed(0, body(3.0), 9.0)
    assert robot.joules(10.0) == 0


@pytest.mark.parametrize(('regeneration', 'joules'), [(0, 2 * 24 / 0.8), (0.5, 24 / 0.8 - 12)])
def test_braking_costs_or_regenerates(regeneration, joules):
    values = {'mass': 10, 'inertia': [1, 1, 2], 'efficiency': 0.8, 'ignore_first_duration': 0}
    robot = consumer('mechanical_energy_consumer', regeneration_efficiency=regeneration, **values)
    for time, speed in enumerate([0.0, 1.0, 2.0, 1.0, 0.0]):
        robot.feed(0, body(x=speed, yaw=speed), float(time))
    assert robot.joules(10.0) == approx(joules)


def test_friction_draws_in_proportion_to_kinetic_energy():
    robot = consumer('mechanical_energy_consumer', mass=10, friction=0.5, ignore_first_duration=0)
    for time in range(11):
        robot.feed(0, body(x=2.0), float(time))
    assert (robot.watts(10.0), robot.joules(10.0)) == approx((10, 100))


def test_gazebos_spike_in_the_turn_rate_is_not_billed_but_a_lasting_spin_is():
    robot = consumer(
        'mechanical_energy_consumer', mass=1, inertia=[1, 1, 1], ignore_first_duration=0
    )
    for i, rate in enumerate([1.0, 1.0, -627.0, 1.0, 1.0]):
        robot.feed(0, body(yaw=rate), i / 25)
    assert robot.joules(1.0) == 0
    for i in range(10):
        robot.feed(0, body(yaw=41.0), 1 + i / 25)
    assert robot.joules(2.0) == approx((41**2 - 1) / 2)


@pytest.mark.parametrize(
    ('dip', 'codes'),
    [(lambda i: i % 54 == 0, ['odometry_zigzags']), (lambda i: i // 54, [])],
    ids=['stray messages', 'real steps'],
)
def test_a_lone_swing_is_a_fault_only_where_the_trend_goes_on_as_if_it_had_not_been(dip, codes):
    robot = consumer('mechanical_energy_consumer', mass=10, ignore_first_duration=0)
    for i in range(1000):
        robot.feed(0, body(i / 100 - 0.02 * dip(i)), i / 10)
    assert [notice.code for notice in robot.notices] == codes
