"""The consumers as real processes."""

import math

import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3, WrenchStamped
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float32, Float64, Float64MultiArray, Header

from support.graph import odometry, stamp
from support.packs import P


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


@pytest.mark.parametrize(
    ('topic', 'wanted'),
    [('/cmd_vel', 'geometry_msgs/msg/Twist or'), ('/load/enable', 'std_msgs/msg/Bool')],
)
def test_a_publisher_of_a_type_that_it_cannot_read_is_named(graph, topic, wanted):
    start(graph, 'cmd_vel_consumer')
    graph.publisher(Float32, topic, listeners=0)
    line = graph.wait_for_log(f'{topic}: cannot read the std_msgs/msg/Float32')
    assert f'publish {wanted}' in line
    assert graph.output.count('cannot read') == 1


def test_a_motor_draws_for_its_work_and_warns_of_bad_inputs(graph):
    power = start(graph, 'motor_consumer', efficiency=0.8)
    joints = graph.publisher(JointState, 'joint_states')
    graph.send(joints, joint_state(0, [10.0], [2.0]))
    power.becomes(25)
    for broken in (JointState(), joint_state(0, [math.nan], [2.0]), joint_state(0, [], [])):
        graph.send(joints, broken)
    graph.wait_for_log('/joint_states: skipped a message')
    assert power.next().data == 25
    graph.play(5.2, 0.1, lambda time: joints.publish(joint_state(time, [10.0], [0.0])))
    assert 'wrench_topics' in graph.wait_for_log('effort is zero')
    graph.play(11, 0.1)
    graph.wait_for_log('/joint_states: nothing has come')


def test_a_running_motor_takes_a_whole_winding_and_then_pays_to_hold_still(graph):
    power = start(graph, 'motor_consumer')
    graph.send(graph.publisher(JointState, 'joint_states'), joint_state(0, [0.0], [30.0]))
    assert 'without torque_constant' in graph.set('load', winding_resistance=0.4).reason
    assert power.next().data == 0
    assert graph.set('load', torque_constant=3.0, winding_resistance=0.4).successful
    power.becomes(approx(40))


def test_torque_can_come_from_a_wrench(graph):
    power = start(graph, 'motor_consumer', joints=['wheel'], wrench_topics=['ft'], wrench_axis='y')
    wrench = WrenchStamped()
    wrench.wrench.torque = Vector3(x=9.0, y=-2.0)
    graph.send(graph.publisher(WrenchStamped, 'ft'), wrench)
    graph.send(graph.publisher(JointState, 'joint_states'), joint_state(0, [10.0], [0.0]))
    power.becomes(20)


def test_a_lift_through_zero_height_costs_its_potential_energy_over_the_efficiency(graph):
    start(graph, 'mechanical_energy_consumer', mass=10, efficiency=0.5)
    poses = graph.publisher(Odometry, 'ground_truth/odom')
    graph.play(22, 0.1, lambda time: poses.publish(odometry(time, z=max(time - 2, 0) / 10 - 1)))
    graph.send(poses, odometry(22, z=1))
    graph.play(30, 1)
    assert joules(graph) == approx(392)
