"""The underwater world in Gazebo's physics."""

import math
from itertools import pairwise

import pytest
from geometry_msgs.msg import Vector3
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float64, String

from sim_power.core.messages import pose, stamp_of
from support.world import gz_service, start_world

pytestmark = pytest.mark.gazebo

DRAG, EFFICIENCY, DISC = 6.2282, 0.5, math.pi * 0.1**2
CHARGING = BatteryState.POWER_SUPPLY_STATUS_CHARGING


def closed_form_watts(thrust, speed):
    return thrust * (speed + math.sqrt(speed**2 + 2 * thrust / (1000 * DISC))) / 2 / EFFICIENCY


def place(message):
    return pose(message.pose.pose.position, message.pose.pose.orientation)


def speed(message):
    return message.twist.twist.linear.x


class Vehicle:
    """The running world, as its user sees it from ROS."""

    def __init__(self, graph):
        self.graph = graph
        self.world = start_world(graph, 'underwater')
        self.states = graph.battery()
        self.odometry = graph.record(Odometry, 'ground_truth/odom')
        self.load = graph.record(Float64, 'thruster/power_load')
        self.propeller = graph.record(Float64, 'propeller_speed')
        self.status = graph.record(String, 'dock_detector/status')
        self.thrust = graph.publisher(Float64, 'cmd_thrust_in')
        self.rudder = graph.publisher(Float64, 'rudder')
        self.elevator = graph.publisher(Float64, 'elevator')
        self.current = graph.publisher(Vector3, '/ocean_current', listeners=2)

    def run_for(self, seconds):
        """Return the odometry of the next so many simulated seconds."""
        start = stamp_of(self.odometry.next()) or 0
        since = len(self.odometry) - 1
        self.odometry.next(lambda message: stamp_of(message) >= start + seconds)
        return self.odometry[since:]

    def push(self, newtons):
        """Command a thrust until the propeller turns at the speed for it."""
        turning = math.copysign(math.sqrt(abs(newtons) / (1000 * 0.004422 * 0.2**4)), newtons)
        command = Float64(data=float(newtons))
        self.propeller.becomes(approx(turning), each=lambda: self.thrust.publish(command))

    def joules_per_metre(self, seconds):
        """Return what the thruster takes from the pack for each metre over the ground."""
        since = len(self.states)
        first, *_, last = self.run_for(seconds)
        watts = [-state.voltage * state.current - 15 for state in self.states[since:]]
        metres = math.dist(place(first).position, place(last).position)
        return sum(watts) / len(watts) * (stamp_of(last) - stamp_of(first)) / metres

    def move_to(self, request):
        service = '/world/underwater/set_pose'
        gz_service(self.graph, service, 'Pose', f'name: "tethys" {request}')

    def dock_says(self, words):
        self.status.next(lambda message: words in message.data)


def test_it_holds_depth_docks_in_three_dimensions_and_drifts(graph):
    vehicle = Vehicle(graph)
    assert place(vehicle.run_for(10)[-1]).position == approx((0, 0, 0), abs=0.001)
    assert vehicle.load.next().data == 0

    # The dock leans: upright, its pad would be half a metre from the port.
    assert graph.set('battery', set_percentage=0.5).successful
    vehicle.states.next(lambda state: state.power_supply_status == CHARGING)
    vehicle.move_to('position {z: 3}')
    vehicle.dock_says('305.0 cm above the contacts')
    vehicle.states.next(lambda state: state.current < 0)
    vehicle.move_to('position {z: -1}')
    vehicle.dock_says('95.0 cm below the contacts')
    vehicle.move_to('position {z: 0} orientation {z: 1 w: 0}')
    vehicle.dock_says('100.0 cm from the contacts')
    vehicle.move_to('position {z: 0} orientation {w: 1}')
    vehicle.states.next(lambda state: state.power_supply_status == CHARGING)

    graph.send(vehicle.current, Vector3(y=0.5))
    last = vehicle.run_for(10)[-1]
    x, y, z = place(last).position
    assert (x, z) == approx((0, 0), abs=0.1)
    assert y > 3
    linear = last.twist.twist.linear
    assert place(last).rotate((linear.x, linear.y, 0))[1] == approx(0.5, abs=0.06)
    assert vehicle.load.next().data == 0
    vehicle.dock_says('from the contacts')


def test_it_leaves_its_dock_cruises_stems_a_current_circles_and_stops_when_empty(graph):
    vehicle = Vehicle(graph)
    vehicle.dock_says('docked at')
    vehicle.push(31)
    assert vehicle.propeller[-1].data == approx(66.19, abs=0.005)
    cruising = vehicle.run_for(36)[-1]
    assert speed(cruising) == approx(2.231, rel=0.01)
    assert place(cruising).position[1:] == approx((0, 0), abs=0.01)
    assert vehicle.load.next().data == approx(75.4 / EFFICIENCY, rel=0.01)
    still = vehicle.joules_per_metre(3)
    assert still == approx(closed_form_watts(31, 2.231) / 2.231, rel=0.01)

    thrust = DRAG * (2.231 + 0.5) ** 2
    graph.send(vehicle.current, Vector3(x=-0.5))
    vehicle.push(thrust)
    assert speed(vehicle.run_for(5)[-1]) == approx(2.231, rel=0.02)
    against = vehicle.joules_per_metre(3)
    assert against == approx(closed_form_watts(thrust, 2.731) / 2.231, rel=0.02)
    assert against > 1.8 * still

    graph.send(vehicle.current, Vector3())
    graph.send(vehicle.rudder, Float64(data=0.25))
    start = place(vehicle.run_for(12)[-1])
    since = len(vehicle.odometry)
    for heading in (math.pi / 2, math.pi, -math.pi / 2, 0):
        ahead = start.yaw + heading
        vehicle.odometry.next(
            lambda m, ahead=ahead: 0 <= math.remainder(place(m).yaw - ahead, math.tau) < 0.5
        )
    lap = [place(message).position for message in vehicle.odometry[since:]]
    yaws = [place(message).yaw for message in vehicle.odometry[since:]]
    assert all(math.remainder(after - before, math.tau) > 0 for before, after in pairwise(yaws))
    assert min(math.dist(point, start.position) for point in lap[len(lap) // 2 :]) < 1
    width, length, height = (max(axis) - min(axis) for axis in zip(*lap, strict=True))
    assert width == approx(length, rel=0.03)
    assert width > 20
    assert height < 0.1

    graph.send(vehicle.rudder, Float64())
    graph.send(vehicle.elevator, Float64(data=0.1))
    assert place(vehicle.run_for(5)[-1]).position[2] > 0.5

    assert graph.set('battery', set_percentage=0.0).successful
    vehicle.propeller.becomes(0)
    vehicle.load.becomes(0)
    since = len(vehicle.propeller)
    graph.send(vehicle.thrust, Float64(data=31.0))
    first, *_, last = vehicle.run_for(4)
    assert speed(last) < 0.85 * speed(first)
    assert set(vehicle.propeller.values[since:]) == {0}

    assert vehicle.world.stop() == 0
    assert vehicle.world.group_is_gone()
