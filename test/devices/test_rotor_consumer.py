"""The rotors' power, with no ROS."""

import math
import random
from types import SimpleNamespace as Message

import pytest
from pytest import approx

from sim_power.core.messages import BadMessage
from sim_power.core.params.declaration import SettingError
from sim_power.devices.consumers.rotor import RotorConsumer, RotorSettings
from sim_power.devices.consumers.rotor_physics import climbing_power
from sim_power.devices.metered import MeteredDevice
from support.notices import only

NAMES = ['a', 'b', 'c', 'd']
K = 0.1 / 500**2  # 0.1 N·m at 500 rad/s
PROPELLERS = {'torque_coefficient': K, 'rotor_velocity_slowdown': 1}
CLIMBER = PROPELLERS | {'odometry_topic': 'odom', 'mass': 2, 'gravity': 10}


class Rig:
    def __init__(self, **values):
        self.time, self.notices = 0.0, []
        settings = RotorSettings.from_values(values)
        self.metered = MeteredDevice(RotorConsumer, settings, 0.0, self.notices.append)

    def feed(self, speeds, efforts=(), names=NAMES):
        self.metered.feed(0, Message(name=names, velocity=speeds, effort=efforts), self.time)
        self.metered.consumer.report_faults(has_ended=False)
        return self.metered.watts(self.time)

    def spin(self, speed, seconds=0.1, efforts=()):
        """Turn four rotors, two of them reversed, and return the last watts."""
        for _ in range(round(seconds * 10)):
            watts = self.feed([speed, speed, -speed, -speed], efforts)
            self.time += 0.1
        return watts

    def move(self, x=0.0, z=0.0, pitch=0.0):
        turn = Message(x=0.0, y=math.sin(pitch / 2), z=0.0, w=math.cos(pitch / 2))
        pose = Message(position=Message(x=0.0, y=0.0, z=0.0), orientation=turn)
        twist = Message(linear=Message(x=x, y=0.0, z=z))
        self.metered.feed(
            1, Message(pose=Message(pose=pose), twist=Message(twist=twist)), self.time
        )


@pytest.mark.parametrize('efforts', [[0.1] * 4, [0.1, 0.1, -0.1, -0.1]])
def test_reversed_rotors_add_to_the_power(efforts):
    assert Rig().spin(500, efforts=efforts) == approx(200)
    rig = Rig(constant_power=15)
    assert rig.spin(500, 10, efforts) == approx(215)
    assert rig.metered.joules(10) == approx(2150)
    assert not rig.notices


@pytest.mark.parametrize('efforts', [[], [0.0] * 4, [math.nan] * 4, [7.0] * 4])
def test_a_torque_coefficient_replaces_the_effort_and_gives_a_cube_law(efforts):
    rig = Rig(**PROPELLERS)
    assert rig.spin(500, 6, efforts) == approx(200)
    assert rig.spin(250, efforts=efforts) == approx(25)
    assert not rig.notices


def test_the_power_coefficient_leaves_the_constant_alone():
    rig = Rig(**PROPELLERS, rotor_power_coefficient=1.5, constant_power=10)
    assert rig.spin(500) == approx(310)


def test_slowed_joints_draw_what_the_true_speed_would():
    assert Rig(torque_coefficient=K, rotor_velocity_slowdown=10).spin(50) == approx(200)
    assert Rig(hover_power=90, hover_speed=500, rotor_velocity_slowdown=10).spin(50) == approx(90)


def test_only_the_constant_is_drawn_before_and_after_the_joint_states():
    rig = Rig(**PROPELLERS, constant_power=10, input_timeout=0.5)
    rig.time = 20.0
    rig.spin(500)
    assert rig.metered.watts(30) == 10
    assert rig.metered.joules(30) == approx(10 * 30 + 200 * 0.5)
    assert Rig(constant_power=10, enabled=False).metered.joules(30) == 0


def test_listed_rotors_are_summed_over_publishers_and_others_left_out():
    rig = Rig(**PROPELLERS, joints=['a', 'b'])
    rig.feed([500.0, 900.0], names=['a', 'gimbal'])
    assert rig.feed([-500.0], names=['b']) == approx(100)


def test_a_misspelt_joint_is_named():
    rig = Rig(**PROPELLERS, joints=['a', 'bee'])
    rig.spin(500, 6)
    assert (rig.notices[0].code, rig.notices[0].subject) == ('joint_never_came', 'joint_states')
    assert 'bee' in rig.notices[0].text


@pytest.mark.parametrize('efforts', [[], [0.0] * 4, [math.nan] * 4])
def test_turning_with_no_torque_is_a_fault(efforts):
    rig = Rig()
    rig.spin(0, 10, efforts)
    assert rig.spin(500, 1, efforts) == 0
    assert not rig.notices
    rig.spin(500, 2, efforts)
    assert rig.notices[0].code == 'no_joint_effort' and 'torque_coefficient' in rig.notices[0].fix


@pytest.mark.parametrize('speeds', [[], [500.0], [math.nan] * 4, [math.inf] * 4, [1e11] * 4])
def test_a_bad_message_is_skipped_and_leaves_no_trace(speeds):
    rig = Rig(hover_power=200)
    rig.spin(500, 4)
    with pytest.raises(BadMessage):
        rig.feed(speeds)
    assert rig.spin(250) == approx(25)


def test_hover_power_and_speed_fix_the_cube_law():
    rig = Rig(hover_power=110, hover_speed=500, constant_power=10)
    assert [rig.spin(speed, 4) for speed in (0, 250, 500, 1000)] == approx([10, 22.5, 110, 810])
    assert rig.feed([500.0, 500.0, 500.0, 0.0]) == approx(85)
    assert not rig.notices


@pytest.mark.parametrize('slowdown', [1, 10])
def test_hover_power_alone_finds_the_hover_past_idling_and_taking_off(slowdown):
    rig = Rig(hover_power=110, constant_power=10)
    flight = [(0, 5), (150, 10), (700, 2), (600, 4)]
    watts = [rig.spin(speed / slowdown, seconds) for speed, seconds in flight]
    assert watts == approx([10, 110, 110, 110])
    assert 'hover_speed: X' in only(rig.notices, 'hover_speed_guessed') and rig.notices[0].is_fault
    assert rig.spin(660 / slowdown, 60) == approx(10 + 100 * 1.1**3)
    assert rig.spin(150 / slowdown, 60) == approx(10 + 100 / 4**3)


def test_joints_far_slower_than_the_hover_speed_need_a_slow_down():
    rig = Rig(hover_power=90, hover_speed=500)
    rig.spin(50, 11)
    assert 'rotor_velocity_slowdown: X' in only(rig.notices, 'size_missing')


def test_the_hover_is_found_through_a_controllers_jitter():
    rig, rng = Rig(hover_power=100), random.Random(1)
    for _ in range(50):
        rig.spin(rng.gauss(600, 3))
    assert rig.spin(300) == approx(100 / 8, rel=0.01)


def test_a_climb_follows_momentum_theory():
    weight, area, density = 20.0, 0.2, 1.225
    hover = weight * math.sqrt(weight / (2 * density * area))
    for rate in (0.0, 0.5, 5.0, 50.0):
        through = climbing_power(hover, weight, rate) / weight  # the air's speed at the disc
        assert 2 * density * area * through * (through - rate) == approx(weight)


def test_a_climb_is_measured_against_the_vertical_and_a_descent_is_not_refunded():
    rig = Rig(**CLIMBER, rotor_power_coefficient=2, constant_power=10)
    rig.move(z=15.0)
    assert rig.spin(500) == approx(2 * (150 + 250) + 10)
    rig.move(x=10 * math.cos(0.3), z=10 * math.sin(0.3), pitch=0.3)
    assert rig.spin(500) == approx(410)
    rig.move(z=-3.0)
    assert rig.spin(500) == approx(410)


def test_being_lifted_with_still_rotors_and_stale_odometry_cost_nothing():
    rig = Rig(**CLIMBER, input_timeout=1)
    rig.move(z=15.0)
    assert rig.spin(1e-3) == approx(0, abs=1e-9)
    assert rig.spin(500, 2) == approx(200)


@pytest.mark.parametrize(
    ('values', 'message'),
    [
        ({'hover_power': 10, 'constant_power': 10}, 'hover_power: .* not above constant_power'),
        ({'odometry_topic': 'odom'}, 'mass: is required with odometry_topic'),
        ({'torque_coefficient': 1.6e7}, 'torque_coefficient: .* is out of range'),
        ({'rotor_velocity_slowdown': 0}, 'rotor_velocity_slowdown: 0 is out of range'),
    ],
)
def test_settings_that_cannot_work_are_refused(values, message):
    with pytest.raises(SettingError, match=message):
        RotorSettings.from_values(values)


@pytest.mark.parametrize(
    'values', [{'torque_coefficient': K, 'hover_power': 100}, {'hover_speed': 500}, {'mass': 2}]
)
def test_a_setting_with_no_effect_gets_a_notice(values):
    (notice,) = RotorSettings.from_values(values).notices()
    assert notice.code == 'figure_not_needed' and next(iter(values)) in notice.text
