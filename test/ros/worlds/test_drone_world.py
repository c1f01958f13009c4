"""The quadrotor in Gazebo's physics."""

import math
from statistics import fmean

import pytest
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from sim_power.core.messages import stamp_of
from support.world import gz_service, start_world

pytestmark = pytest.mark.gazebo

# From worlds/drone.sdf and config/drone.yaml.
WEIGHT, MOTOR_CONSTANT, MOMENT_CONSTANT = 1.5 * 9.8, 1e-5, 0.016
EFFICIENCY, AVIONICS, CAPACITY = 0.8, 10, 12000
HOVER_SPEED = math.sqrt(WEIGHT / 4 / MOTOR_CONSTANT)
HOVER_SHAFT = MOMENT_CONSTANT * WEIGHT * HOVER_SPEED


class Flight:
    def __init__(self, graph):
        self.graph = graph
        self.states = graph.battery()
        self.odometry = graph.record(Odometry, 'ground_truth/odom')
        self.stick = graph.node.create_publisher(Twist, 'cmd_vel_in', 1)

    def climb(self, rate, above=0.5):
        """Fly at a climb rate, and return once it has settled."""
        command = Twist(linear=Vector3(z=float(rate)))
        reached = self.odometry.next(
            lambda m: abs(m.twist.twist.linear.z - rate) < 0.02 and height(m) > above,
            each=lambda: self.stick.publish(command),
        )
        self.after(reached, 1)

    def after(self, message, seconds):
        return self.odometry.next(lambda m: stamp_of(m) >= stamp_of(message) + seconds)

    def watts(self, seconds=2):
        """Return the mean power by the fall of the pack's charge, having topped it up."""
        assert self.graph.set('battery', set_percentage=1.0).successful
        start = self.after(self.odometry.next(), 0.5)
        first = self.states.next(lambda state: stamp_of(state) > stamp_of(start))
        last = self.states.next(lambda state: stamp_of(state) >= stamp_of(first) + seconds)
        return CAPACITY * (first.percentage - last.percentage) / (stamp_of(last) - stamp_of(first))


def height(message):
    return message.pose.pose.position.z


def test_the_drone_hovers_climbs_falls_when_empty_and_flies_again(graph):
    world = start_world(graph, 'drone')
    flight = Flight(graph)
    states, odometry = flight.states, flight.odometry
    assert flight.watts(1) == approx(AVIONICS, rel=0.01)

    flight.climb(1)
    flight.climb(0)
    hover = flight.watts()
    assert hover == approx(HOVER_SHAFT / EFFICIENCY + AVIONICS, rel=0.01)
    joints = graph.record(JointState, 'joint_states')
    assert 10 * fmean(map(abs, joints.first().velocity)) == approx(HOVER_SPEED, rel=0.01)

    flight.climb(3)
    climb, half_work = flight.watts(), WEIGHT * 3 / 2
    shaft = half_work + math.hypot(half_work, HOVER_SHAFT)
    assert climb == approx(shaft / EFFICIENCY + AVIONICS, rel=0.01)
    assert climb > 1.1 * hover

    flight.climb(0)
    assert graph.set('rotors', hover_speed=606.1, hover_power=150.0).successful
    calibrated = flight.watts()
    assert calibrated == approx(150, rel=0.01)
    print(f'hover {hover:.2f} W, climb {climb:.2f} W, calibrated {calibrated:.2f} W')

    assert graph.set('battery', set_percentage=0.01).successful
    states.next(lambda state: state.percentage == 0)
    odometry.next(lambda message: height(message) < 0.3)
    joints.next(lambda message: max(map(abs, message.velocity)) < 0.01)
    assert graph.record(String, 'battery/level').first().data == 'CRITICAL'

    before = stamp_of(states[-1])
    gz_service(graph, '/world/drone/control', 'WorldControl', 'reset: {all: true}')
    assert states.next(lambda state: (stamp_of(state) or 0) < before).percentage > 0.99
    flight.climb(1)
    assert states.next().current < -150 / 14.8

    assert world.stop() == 0
    assert world.group_is_gone()


def test_the_example_pilot_flies_a_spiral_and_ctrl_c_ends_it_cleanly(graph):
    world = start_world(graph, 'drone', pilot='drone_pilot.yaml')
    odometry = graph.record(Odometry, 'ground_truth/odom')
    start = odometry.first(lambda message: height(message) > 0.5)
    end = odometry.first(lambda message: (stamp_of(message) or 0) >= stamp_of(start) + 5)
    climb = (height(end) - height(start)) / (stamp_of(end) - stamp_of(start))
    assert climb == approx(0.07, abs=0.03)
    linear = end.twist.twist.linear
    assert math.hypot(linear.x, linear.y) == approx(0.8, abs=0.1)

    assert world.stop() == 0
    assert world.group_is_gone()
    assert 'has died' not in world.output
