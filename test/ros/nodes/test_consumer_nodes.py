"""The consumers as real processes."""

import math

import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float32, Float64, Float64MultiArray, Header

from sim_power.cli.main import main
from support.drives import rover_log
from support.graph import odometry, stamp
from support.packs import P

DRIVE = {'kind': 'drive_consumer', 'mass': 50}


def start(graph, kind, **values):
    graph.run({'battery': P, 'load': {'kind': kind, **values}})
    graph.battery()
    power = graph.record(Float64, 'load/power_load')
    power.first()
    return power


def joules(graph):
    return graph.books()['/load (Wh)'] * 3600


def joint_state(time, velocity, effort, name=('wheel',)):
    return JointState(header=Header(stamp=stamp(time)), name=name, velocity=velocity, effort=effort)


def mover(graph):
    """Return a function of a speed, which gives what publishes it at each tick."""
    publisher = graph.publisher(Odometry, 'odom')

    def at(speed):
        def publish(time):
            message = odometry(time, x=speed * time)
            message.twist.twist.linear.x = speed
            graph.send(publisher, message)

        return publish

    return at


def test_a_constant_load_obeys_its_topics_and_reports_readings(graph):
    power = start(graph, 'constant_consumer', power_load=10)
    readings = graph.record(Float64MultiArray, 'power/loads')
    graph.play(10, 1)
    graph.send(graph.publisher(Float64, 'load/power_load_cmd'), Float64(data=30.0))
    power.becomes(30)
    assert graph.get('load', 'power_load') == 30
    graph.play(20, 1)
    graph.send(graph.publisher(Bool, 'load/enable'), Bool(data=False))
    power.becomes(0)
    graph.play(30, 1)
    assert joules(graph) == approx(400)
    reading = readings.next()
    assert (reading.layout.dim[0].label, list(reading.data[:3])) == ('/load', [30, 0, 400])


@pytest.mark.parametrize('stamped', [False, True], ids=['Twist', 'TwistStamped'])
def test_cmd_vel_of_either_type_draws_power_until_it_times_out(graph, stamped):
    power = start(graph, 'cmd_vel_consumer', power_load_rate_x=40, consumer_idle_power=2)
    commands = graph.publisher(TwistStamped if stamped else Twist, 'cmd_vel')
    twist = Twist(linear=Vector3(x=0.5))
    graph.play(1, 0.1)
    graph.send(
        commands, TwistStamped(header=Header(stamp=stamp(1)), twist=twist) if stamped else twist
    )
    power.becomes(20)
    graph.play(2, 0.1)
    power.becomes(2)
    assert joules(graph) == approx(20 * 0.1 + 2 * 1.9)


def test_a_publisher_of_the_other_type_can_take_over(graph):
    power = start(graph, 'cmd_vel_consumer', power_load_rate_x=40)
    plain = graph.publisher(Twist, 'cmd_vel')
    graph.send(plain, Twist(linear=Vector3(x=0.5)))
    power.becomes(20)
    graph.node.destroy_publisher(plain)
    stamped = graph.publisher(TwistStamped, 'cmd_vel')
    graph.send(stamped, TwistStamped(twist=Twist(linear=Vector3(x=1.0))))
    power.becomes(40)


def test_a_publisher_of_a_type_that_it_cannot_read_is_named(graph):
    start(graph, 'cmd_vel_consumer')
    wanted = {'/cmd_vel': 'geometry_msgs/msg/Twist or', '/load/enable': 'std_msgs/msg/Bool'}
    for topic in wanted:
        graph.publisher(Float32, topic, listeners=0)
    for topic, types in wanted.items():
        graph.wait_for_notice('wrong_message_type', topic, 'std_msgs/msg/Float32', types)
    assert len(graph.notices('wrong_message_type')) == 2


def test_a_drive_survives_a_nan_and_starts_afresh_at_a_world_reset(graph):
    power, at = start(graph, **DRIVE), mover(graph)
    graph.play(0.1, 0.1, at(math.nan))
    graph.wait_for_notice('skipped_message', '/odom', 'nan')
    graph.play(10, 0.5, at(1.0))
    power.becomes(approx(14))
    graph.set_time(0.0)
    power.becomes(0)
    graph.play(1.1, 0.1, at(2.0))
    power.becomes(approx(28))
    assert joules(graph) == approx(28, rel=1e-3)


def test_a_motor_draws_for_its_work_and_warns_of_bad_inputs(graph):
    power = start(graph, 'motor_consumer', efficiency=0.8)
    joints = graph.publisher(JointState, 'joint_states')
    graph.send(joints, joint_state(0, [10.0], [2.0]))
    power.becomes(25)
    for broken in (JointState(), joint_state(0, [math.nan], [2.0]), joint_state(0, [], [])):
        graph.send(joints, broken)
    graph.wait_for_notice('skipped_message', '/joint_states')
    assert power.next().data == 25
    graph.play(5.2, 0.1, lambda time: joints.publish(joint_state(time, [10.0], [])))
    assert 'wrench_topics' in graph.wait_for_notice('no_joint_effort')
    graph.play(11, 0.1)
    graph.wait_for_notice('silent_topic', '/joint_states')


@pytest.mark.parametrize('logs', [1, 2], ids=['no interval', 'an interval'])
def test_the_nodes_run_a_calibrated_file_as_it_is(graph, logs):
    params = graph.write({'battery': P | {'energy_uncertainty': 0.5}, 'drive': DRIVE})
    out = graph.folder / 'o.yaml'
    paths = [rover_log(graph.folder / f'{seed}.csv', seed, rolling=0.06) for seed in range(logs)]
    assert main(['calibrate', *map(str, (params, *paths)), '-o', str(out)]) == 0
    graph.run(out, '--ros-args', '--params-file', out)
    watts, at = graph.record(Float64, 'drive/power_load'), mover(graph)
    graph.play(2, 0.1, at(1.0))
    watts.becomes(approx(42, rel=0.01))
    assert not graph.get('battery', 'energy_uncertainty') > 0.01
