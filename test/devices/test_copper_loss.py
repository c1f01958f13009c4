"""The I²R of a motor_consumer's windings."""

import math
from types import SimpleNamespace as Shape

import pytest
from pytest import approx

from sim_power.core.params.declaration import SettingError
from sim_power.devices.consumers.motor import MotorConsumer, MotorSettings
from sim_power.devices.metered import MeteredDevice

WINDING = {'torque_constant': 3, 'winding_resistance': 0.4}


def motor(**values):
    notices = []
    metered = MeteredDevice(MotorConsumer, MotorSettings.from_values(values), 0.0, notices.append)
    return metered, notices


def joints(velocity, effort):
    return Shape(name=['hip', 'knee'][: len(velocity)], velocity=velocity, effort=effort)


def hold(metered, message, seconds=range(20)):
    for time in seconds:
        metered.feed(0, message, float(time))
        metered.consumer.report_faults(has_ended=False)


def test_holding_still_costs_the_current_squared_times_the_resistance():
    arm, notices = motor(**WINDING)
    hold(arm, joints([0.0], [30.0]))
    assert (arm.watts(19.0), arm.joules(19.0)) == approx((40, 760))
    assert not notices


def test_each_joint_adds_its_own_loss_which_efficiency_does_not_scale():
    arm, _ = motor(**WINDING, efficiency=0.5)
    arm.feed(0, joints([2.0, 0.0], [30.0, -15.0]), 0.0)
    assert arm.watts(0.0) == approx(2 * 30 / 0.5 + 40 + 10)


def test_without_a_winding_holding_is_free_and_no_torque_is_missed():
    arm, notices = motor()
    hold(arm, joints([0.0, 0.0], [30.0, math.nan]))
    assert (arm.joules(19.0), notices) == (0, [])


def test_a_wrench_gives_the_holding_torque():
    arm, notices = motor(**WINDING, joints=['hip'], wrench_topics=['ft'])
    arm.feed(1, Shape(wrench=Shape(torque=Shape(z=-30.0))), 0.0)
    hold(arm, joints([0.0], [0.0]))
    assert (arm.watts(19.0), notices) == (approx(40), [])


@pytest.mark.parametrize(('given', 'missing'), [tuple(WINDING), tuple(WINDING)[::-1]])
def test_one_parameter_without_the_other_is_refused(given, missing):
    with pytest.raises(SettingError, match=f'{given}: is set without {missing}, which'):
        motor(**{given: 1.0})


def test_the_default_effort_heats_the_winding_only_while_the_joint_turns():
    arm, _ = motor(**WINDING, default_effort=30)
    arm.feed(0, joints([0.0], []), 0.0)
    assert arm.watts(0.0) == 0
    arm.feed(0, joints([-2.0], []), 1.0)
    assert arm.watts(1.0) == approx(60 + 40)


@pytest.mark.parametrize(
    ('effort', 'named'),
    [([], 'hip, knee'), ([30.0, math.nan], 'knee')],
)
def test_a_torque_that_is_missing_while_it_holds_is_a_fault(effort, named):
    arm, notices = motor(**WINDING)
    hold(arm, joints([0.0, 0.0], effort))
    assert [(n.code, n.text.startswith(named)) for n in notices] == [('no_holding_torque', True)]


def test_a_joint_that_starts_late_or_is_unloaded_gets_no_warning():
    arm, notices = motor(**WINDING)
    hold(arm, joints([0.0], [math.nan]), range(3))
    hold(arm, joints([0.0], [30.0]), range(3, 5))
    hold(arm, joints([0.0], [0.0]), range(5, 20))
    assert not notices
