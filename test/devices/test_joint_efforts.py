"""Joints whose power the messages do not tell."""

import math
from types import SimpleNamespace as Message

import pytest
from pytest import approx

from sim_power.devices.consumers.motor import MotorConsumer, MotorSettings
from sim_power.devices.metered import MeteredDevice

NO_EFFORT = [[], [math.nan], [0.0]]


def run(messages, seconds=20, has_ended=True, **values):
    """Feed what `messages(tick)` gives at 10 Hz. Return the joules, and the faults' codes."""
    notices = []
    motor = MeteredDevice(MotorConsumer, MotorSettings.from_values(values), 0.0, notices.append)
    for tick in range(round(seconds * 10)):
        for names, speeds, efforts in messages(tick):
            motor.feed(0, Message(name=names, velocity=speeds, effort=efforts), tick / 10)
        motor.consumer.report_faults(has_ended=False)
    motor.consumer.report_faults(has_ended)
    assert all(notice.is_fault for notice in notices)
    return motor.joules(seconds), [notice.code for notice in notices]


@pytest.mark.parametrize('effort', NO_EFFORT, ids=str)
@pytest.mark.parametrize(('seconds', 'has_ended'), [(0.5, True), (3, False)])
def test_a_joint_that_turns_with_no_effort_is_a_fault_unless_a_default_is_stated(
    effort, seconds, has_ended
):
    turning = (lambda tick: [('a', [10.0], effort)]), seconds, has_ended
    assert run(*turning)[1] == ['no_joint_effort']
    assert run(*turning, default_effort=2) == (approx(20 * seconds), [])


@pytest.mark.parametrize('effort', [0.0, math.nan])
def test_one_joint_of_two_is_a_fault_until_it_is_left_out(effort):
    def both(tick):
        return [('ab', [10.0, 10.0], [2.0, effort])]

    assert run(both)[1] == ['no_joint_effort']
    assert run(both, joints=['a']) == (approx(400), [])


@pytest.mark.parametrize('effort', NO_EFFORT, ids=str)
def test_a_still_joint_or_a_late_controller_is_no_fault(effort):
    assert run(lambda tick: [('a', [0.0], effort)]) == (0, [])
    late = run(lambda tick: [('a', [10.0], [2.0] if tick else effort)])
    assert late == (approx(398), [])


def test_a_zero_is_true_once_the_joint_has_had_an_effort():
    coasts = run(lambda tick: [('a', [10.0], [2.0 * (tick < 50)])], default_effort=7)
    assert coasts == (approx(100), [])


def test_one_nan_is_bridged_and_many_are_a_fault():
    assert run(lambda t: [('a', [10.0], [math.nan if t == 9 else 2.0])]) == (approx(400), [])
    assert run(lambda t: [('a', [10.0], [math.nan if t > 99 else 2.0])])[1] == ['no_joint_effort']


@pytest.mark.parametrize(('seconds', 'has_ended'), [(0.5, True), (6, False)])
def test_a_listed_joint_that_never_comes_is_a_fault(seconds, has_ended):
    only_a = (lambda tick: [('a', [1.0], [1.0])]), seconds, has_ended
    assert run(*only_a, joints=['a', 'b'])[1] == ['joint_never_came']


def test_a_slower_publishers_joint_holds_for_its_own_period_and_is_missed_if_it_stops():
    def two(last):
        slow = [('b', [10.0], [2.0])]
        return lambda tick: [('a', [1.0], [1.0]), *slow * (tick % 20 == 0 and tick < last)]

    assert run(two(200)) == (approx(420), [])
    assert run(two(50))[1] == ['joint_went_silent']
