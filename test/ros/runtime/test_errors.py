"""A running node cannot refuse: its faults are an ERROR, and fail whoever watches."""

import json
import math
import signal
import sys

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Header, String
from std_srvs.srv import Trigger

from sim_power.system.logbook import TOPIC, LogbookEntry
from sim_power.testing import Probe
from support.graph import WAYS, odometry, stamp
from support.notices import codes, only
from support.packs import P
from support.processes import executable

ARM = {'battery': P, 'arm': {'kind': 'motor_consumer'}}
COMPUTER = {'kind': 'constant_consumer', 'power_load': 24}


def joint_state(time, effort):
    header = Header(stamp=stamp(time))
    return JointState(header=header, name=['wheel'], velocity=[1.0], effort=[float(effort)])


def start(graph, way, nodes):
    """Run nodes, and wait until each has heard the clock, from when it counts a silence."""
    graph.run_as(way, nodes)
    loads = {f'/{name} (W)' for name in nodes if name != 'battery'}
    graph.wait_for(lambda: loads <= graph.books().keys())


def stream(graph, joints, seconds, effort):
    graph.play(graph.time + seconds, 0.1, lambda t: joints.publish(joint_state(t, effort)), 20)
    graph.wait_for_acks(joints)


def diagnosed(graph, level, name='/battery', each=None):
    """Wait until a node's status has a level, and return its message."""
    statuses = graph.record(DiagnosticArray, '/diagnostics')
    found = statuses.next(lambda m: (m.status[0].name, m.status[0].level) == (name, level), each)
    return found.status[0].message


def has_faults(graph, *wanted):
    """Wait until the logbook, which a watcher goes by, has just these faults."""

    def is_so(message):
        entry = LogbookEntry.decode(message.data)
        is_now = entry.snapshot.time_s == approx(graph.time)
        return is_now and {each.notice.code for each in entry.faults} == set(wanted)

    graph.record(String, TOPIC).next(is_so)


def command(graph, *words, each=None):
    """Run a command to its end, and return its exit code and its JSON."""
    process = graph.spawn(sys.executable, '-m', 'sim_power', *words, '--json')
    graph.wait_for(lambda: not process.is_running, each)
    return process.wait(), json.loads(process.output[process.output.index('{') :])


@pytest.mark.parametrize('way', WAYS)
def test_a_stream_that_stopped_is_an_error_that_stays_until_the_world_is_reset(graph, way):
    start(graph, way, ARM)
    joints = graph.publisher(JointState, 'joint_states')
    stream(graph, joints, 2, 10)
    graph.play(30, 1)
    assert '[ERROR]' in graph.wait_for_notice('silent_topic', '/joint_states')
    stream(graph, joints, 2, 10)
    has_faults(graph, 'input_missing', 'messages_too_far_apart')
    assert 'fault: /arm' in diagnosed(graph, DiagnosticStatus.ERROR)
    graph.set_time(0)
    graph.battery().now()
    stream(graph, joints, 2, 10)
    has_faults(graph)
    diagnosed(graph, DiagnosticStatus.OK)


@pytest.mark.parametrize('way', ['composed', 'separate'])
def test_a_reset_of_the_battery_ends_a_fault_that_is_over(graph, way):
    start(graph, way, ARM)
    joints = graph.publisher(JointState, 'joint_states')
    graph.play(30, 1)
    graph.wait_for_notice('silent_topic')
    stream(graph, joints, 2, 10)
    has_faults(graph, 'input_missing')
    graph.call(Trigger, 'battery/reset')
    has_faults(graph, 'silent_topic')  # the consumer has started afresh
    stream(graph, joints, 2, 10)
    has_faults(graph)


def test_watchers_that_start_late_tell_a_fault_of_another_process(graph):
    start(graph, 'separate', ARM)
    graph.play(10, 1)
    graph.wait_for_notice('silent_topic')

    def tick():
        graph.set_time(graph.time + 0.01)

    code, result = command(graph, 'monitor', '--duration', '1', '--reserve', '0.2', each=tick)
    assert (code, result['passed']) == (1, False)
    assert 'publishes JointState' in only(result['notices'], 'silent_topic')
    assert 'nothing has come on /joint_states' in result['failures'][0]
    (battery,) = command(graph, 'top')[1]['batteries']
    assert codes(battery['faults']) == ['silent_topic']


@pytest.mark.parametrize('way', ['composed', 'separate'])
def test_a_robot_that_comes_up_late_and_at_rest_has_cost_nothing(graph, way):
    start(graph, way, ARM | {'drive': {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 1}})
    graph.play(30, 1)
    diagnosed(graph, DiagnosticStatus.ERROR)
    graph.wait_for_notice('silent_topic', '/cmd_vel')
    graph.publisher(Twist, 'cmd_vel')  # it stays silent
    joints = graph.publisher(JointState, 'joint_states')
    stream(graph, joints, 0.5, 0)
    stream(graph, joints, 20, 10)
    has_faults(graph)
    diagnosed(graph, DiagnosticStatus.OK)


def test_a_clock_that_has_not_started_is_an_error_only_until_it_does(graph):
    graph.time = None
    graph.run({'battery': P, 'computer': COMPUTER})
    assert 'no_clock' in diagnosed(graph, DiagnosticStatus.ERROR)
    assert len(graph.notices('no_clock', '[ERROR]', 'use_sim_time')) == 1
    graph.set_time(0)
    has_faults(graph)


def test_a_consumer_that_dies_stays_a_fault_when_it_is_started_again(graph):
    graph.run({'battery': P})
    consumer = graph.run({'computer': COMPUTER})
    graph.wait_for(lambda: graph.books().get('/computer (W)'))
    consumer.stop(signal.SIGKILL)
    graph.play(100, 1)
    assert '/computer fell silent' in diagnosed(graph, DiagnosticStatus.ERROR)
    graph.run({'computer': COMPUTER})
    graph.wait_for(lambda: graph.books().get('/computer (W)'))
    assert 'started again' in diagnosed(graph, DiagnosticStatus.ERROR)


def test_a_wrong_type_a_mute_load_topic_and_a_bus_with_no_battery_are_faults(graph):
    spare = COMPUTER | {'power_bus': 'powr'}
    off = ARM['arm'] | {'enabled': False, 'joint_states_topic': 'unused'}
    graph.run(ARM | {'battery': P | {'load_topics': ['heater']}, 'spare': spare, 'off': off})
    graph.battery()  # it has heard the clock's start
    heater = graph.publisher(Float64, 'heater')
    for topic in ('joint_states', 'unused'):
        graph.node.create_publisher(String, topic, 1)
    graph.play(10, 1)
    has_faults(graph, 'wrong_message_type', 'silent_topic', 'no_battery')
    assert graph.wait_for_notice('silent_topic', '/heater') and '/unused' not in graph.output
    graph.send(heater, Float64(data=math.nan))
    graph.wait_for_notice('messages_skipped', '/heater', '1 of 1')


def test_a_joint_effort_that_is_nan_is_an_error_that_fails_a_probe(graph):
    graph.run_as('minimal', ARM)
    joints = graph.publisher(JointState, 'joint_states')
    graph.battery()
    stream(graph, joints, 10, math.nan)
    assert '[ERROR]' in graph.wait_for_notice('no_joint_effort')
    assert 'default_effort' in diagnosed(graph, DiagnosticStatus.ERROR)
    with Probe(domain_id=int(graph.env['ROS_DOMAIN_ID'])) as probe:
        stream(graph, joints, 1, 10)
        for judge in (probe.check, lambda: probe.energy_wh):
            with pytest.raises(AssertionError, match=r'/arm.*default_effort.*no_joint_effort'):
                judge()


def test_two_robots_on_one_topic_are_an_error(graph):
    graph.run_as('separate', {'battery': P, 'drive': {'kind': 'drive_consumer', 'mass': 50}})
    robots = graph.publisher(Odometry, 'odom')
    graph.battery()

    def drive(time):
        for y, speed, lag in ((0, 1.0, 0.05), (5, 0.0, 0.0)):
            message = odometry(time - lag, x=speed * (time - lag), y=y)
            message.twist.twist.linear.x = speed
            robots.publish(message)

    graph.play(10, 0.1, drive, 20)
    assert 'mixed_odometry' in diagnosed(graph, DiagnosticStatus.ERROR)


def test_a_fault_of_the_parameter_file_outlasts_a_reset(graph):
    path = graph.write({'other': {'capacity': 1.0}})
    graph.spawn(*executable('battery'), '--ros-args', '--params-file', path)
    assert '[ERROR]' in graph.wait_for_notice('node_without_block')
    graph.play(10, 1)
    graph.call(Trigger, 'battery/reset')
    has_faults(graph, 'node_without_block')


@pytest.mark.parametrize('flags', [[], ['--minimal-graph']], ids=['composed', 'minimal'])
def test_with_no_use_sim_time_it_follows_a_clock_that_comes_later(graph, flags):
    graph.time = None
    graph.spawn(*executable('power_system'), graph.write({'battery': P, 'pc': COMPUTER}), *flags)
    states = graph.battery()
    assert states[-1].header.stamp.sec > 1e9
    graph.set_time(1)
    states.now()
    graph.play(6, 0.1, speed=5)
    assert graph.books()['from pack (Wh)'] * 3600 == approx(24 * 5)
    assert 'ERROR' not in graph.output


def test_a_stated_false_stays_false_and_a_consumer_on_another_clock_is_a_fault(graph):
    graph.set_time(1)
    graph.spawn(*executable('constant_consumer'), '--ros-args', '-p', 'power_load:=24.0')
    graph.spawn(*executable('battery'), '--ros-args', '-p', 'use_sim_time:=false')
    states = graph.battery()
    graph.wait_for_notice('clocks_differ', each=lambda: graph.set_time(graph.time + 0.1))
    assert states.next().header.stamp.sec > 1e9
