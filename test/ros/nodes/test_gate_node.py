"""The power gate as a real process."""

import math

import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from std_msgs.msg import Bool, Float64

from support.packs import P

COMMANDS = {
    Twist: (lambda x: Twist(linear=Vector3(x=x)), lambda m: m.linear.x),
    TwistStamped: (
        lambda x: TwistStamped(twist=Twist(linear=Vector3(x=x))),
        lambda m: m.twist.linear.x,
    ),
    Float64: (lambda x: Float64(data=x), lambda m: m.data),
}


@pytest.mark.parametrize('message_type', COMMANDS, ids=lambda t: t.__name__)
def test_it_sends_a_zero_at_cutoff_and_replays_nothing_after_it(graph, message_type):
    make, value = COMMANDS[message_type]
    load = {'kind': 'constant_consumer', 'power_load': 240}
    graph.run({'battery': P | {'initial_percentage': 0.01}, 'load': load, 'power_gate': {}})
    powered = graph.record(Bool, 'power/powered', latched=True)
    commands, passed = (
        graph.publisher(message_type, 'cmd_vel_in'),
        graph.record(message_type, 'cmd_vel'),
    )
    passed.first(each=lambda: commands.publish(make(0.5)))

    graph.play(40, 1)
    passed.first(lambda message: value(message) == 0)
    passed.clear()
    graph.send(commands, make(0.5))
    assert graph.set('battery', set_percentage=0.5).successful
    graph.wait_for(lambda: powered.values == [True, False, True])
    graph.send(commands, make(math.nan))
    graph.send(commands, make(0.25))
    passed.first()
    assert [value(message) for message in passed] == [0.25]


def test_the_gate_stays_closed_and_warns_until_it_hears_a_battery(graph):
    graph.run({'power_gate': {}}, composed=False)
    commands, passed = graph.publisher(Twist, 'cmd_vel_in'), graph.record(Twist, 'cmd_vel')
    graph.send(commands, Twist(linear=Vector3(x=0.5)))
    graph.wait_for_log('no battery has spoken on /power/powered')
    graph.run({'battery': P}, composed=False)
    passed.first(each=lambda: commands.publish(Twist(linear=Vector3(x=0.25))))
    assert passed[0].linear.x == 0.25


def test_a_command_that_just_beats_the_battery_gets_no_warning(graph):
    graph.time = None
    graph.run({'battery': P, 'power_gate': {}})
    commands, passed = graph.publisher(Twist, 'cmd_vel_in'), graph.record(Twist, 'cmd_vel')
    graph.send(commands, Twist())
    assert graph.set('power_gate', use_sim_time=True).successful  # it has handled the command
    graph.set_time(0)
    passed.first(each=lambda: commands.publish(Twist()))
    assert 'no battery' not in graph.output


def test_an_input_that_nobody_feeds_gets_a_warning(graph):
    graph.run({'battery': P, 'power_gate': {}})
    graph.battery()
    graph.play(6, 1)
    assert 'Twist or TwistStamped or Float64' in graph.wait_for_log(
        'nothing has come on /cmd_vel_in'
    )
