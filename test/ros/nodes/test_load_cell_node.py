"""The load-cell array, and the dock detector that asks it, as real processes on a driven clock."""

import math
from importlib.util import find_spec

import pytest
from geometry_msgs.msg import PointStamped, Vector3, Wrench, WrenchStamped
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float64MultiArray, String

from support.cells import CORNERS
from support.graph import odometry, stamp
from support.packs import P
from support.processes import executable
from support.stack import require

FRONT_HEAVY = [37.5, 37.5, 12.5, 12.5]
DETECTOR = {'pose_source': 'odometry', 'dock_poses': [0.0, 0.0, 0.0], 'min_contact_force': 80}


def start(graph, **values):
    graph.run({'load_cell_array': CORNERS | values})
    return graph.record(Float64MultiArray, 'load_cell_array/forces')


def pressing(newtons, x=0.0, y=0.0):
    torque = Vector3(x=float(newtons * y), y=float(-newtons * x))
    message = WrenchStamped(wrench=Wrench(force=Vector3(z=float(newtons)), torque=torque))
    message.header.frame_id = 'sensor'
    return message


def reads(forces, expected):
    return forces.next(lambda message: list(message.data) == approx(expected, abs=1e-6))


def test_a_wrench_is_shared_among_the_cells_which_read_zero_once_it_stops(graph):
    forces, centre = start(graph), graph.record(PointStamped, 'load_cell_array/center_of_pressure')
    assert list(forces.first().data) == [0] * 4
    sensor = graph.publisher(WrenchStamped, 'wrench')
    graph.send(sensor, pressing(100, 0.05))
    (names,) = reads(forces, FRONT_HEAVY).layout.dim
    assert (names.label, names.size) == ('lf,rf,lr,rr', 4)
    found = centre.next(lambda message: message.point.x != 0)
    assert (found.point.x, found.point.y, found.header.frame_id) == (approx(0.05), 0, 'sensor')

    graph.send(sensor, pressing(100, 0.09, 0.045))
    reads(forces, [70, 25, 25, -20])
    assert graph.set('load_cell_array', compression_only=True, frame_id='foot').successful
    reads(forces, [90, 5, 5, 0])
    found = centre.next(lambda message: message.header.frame_id == 'foot').point
    assert (found.x, found.y) == approx((0.09, 0.045))

    graph.set_time(0.4)
    assert centre.now().point.x == approx(0.09)
    graph.set_time(0.6)
    reads(forces, [0] * 4)
    assert centre.next().point.x == 0

    assert 'read-only' in graph.set('load_cell_array', wrench_topic='other').reason
    pair = {'load_cell_names': ['a', 'b'], 'load_cell_x': [0.0, 0.2], 'load_cell_y': [0.3, 0.3]}
    graph.change('load_cell_array', **pair)
    assert reads(forces, [0, 0]).layout.dim[0].label == 'a,b'


def test_it_publishes_once_a_period_and_forgets_when_the_clock_jumps_back(graph):
    forces = start(graph, period=0.1, input_timeout=100)
    centre = graph.record(PointStamped, 'load_cell_array/center_of_pressure')
    graph.send(graph.publisher(WrenchStamped, 'wrench'), pressing(100, 0.05))
    for tenth in range(1, 6):
        graph.set_time(tenth / 10)
        assert centre.now().point.x == approx(0.05)
    heard = len(centre)
    graph.play(1.5, 0.005, speed=1)
    centre.now()
    assert 5 <= len({(m.header.stamp.sec, m.header.stamp.nanosec) for m in centre[heard:]}) <= 14
    graph.set_time(0.0)
    reads(forces, [0] * 4)


@pytest.mark.parametrize('composed', [True, False], ids=['composed', 'separate'])
def test_it_charges_only_while_the_cells_carry_enough(graph, composed):
    nodes = {'battery': P | {'initial_percentage': 0.5}, 'dock_detector': DETECTOR}
    graph.run(nodes | {'load_cell_array': CORNERS}, composed=composed)
    states, status = graph.battery(), graph.record(String, 'dock_detector/status')
    place = graph.publisher(Odometry, 'ground_truth/odom')
    sensor = graph.publisher(WrenchStamped, 'wrench')

    def standing(newtons, x=0.0):
        def tick():
            graph.set_time(graph.time + 0.01)
            place.publish(odometry(graph.time, x=x))
            if newtons:
                sensor.publish(pressing(newtons, 0.05))

        return tick

    def is_charging(state):
        return state.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_CHARGING

    status.becomes('60.0 N on the contacts, at least 80.0 needed', standing(60))
    assert not any(map(is_charging, states))
    states.next(is_charging, standing(100))
    status.becomes('0.0 N on the contacts, at least 80.0 needed', standing(None))
    states.next(lambda state: not is_charging(state), standing(None))
    states.next(is_charging, standing(100))
    status.becomes('100.0 cm from the contacts, limit 5.0', standing(100, x=1))


def test_contacts_without_their_package_get_one_clear_error(graph):
    if find_spec('ros_gz_interfaces'):
        pytest.skip('ros_gz_interfaces is installed')
    params = graph.write({'load_cell_array': CORNERS | {'contacts_topic': 'contacts'}})
    process = graph.spawn(*executable('power_system'), params)
    assert process.wait() == 2
    assert 'install ros_gz_interfaces' in process.output


def contacts(time, *points):
    from ros_gz_interfaces.msg import Contact, Contacts, JointWrench

    message = Contacts()
    message.header.stamp = stamp(time)
    for x, y, newtons in points:
        wrench = JointWrench(body_1_wrench=Wrench(force=Vector3(z=newtons)))
        message.contacts.append(Contact(positions=[Vector3(x=x, y=y)], wrenches=[wrench]))
    return message


@pytest.mark.full_stack
def test_contacts_on_a_moving_link_and_zeros_when_it_lifts(graph):
    require('ros_gz_interfaces')
    forces = start(graph, contacts_topic='contacts', link_pose_topic='foot')
    foot = graph.publisher(Odometry, 'foot')
    touching = contacts(0, (2.04, 1.05, 50.0), (1.96, 1.05, -50.0))
    sensor = graph.publisher(type(touching), 'contacts')
    graph.send(sensor, touching)
    assert list(forces.next().data) == [0] * 4
    graph.send(foot, odometry(0, x=2, y=1, yaw=math.pi / 2))
    reads(forces, FRONT_HEAVY)
    graph.send(foot, odometry(0, x=2, y=1.1, yaw=math.pi / 2))
    reads(forces, FRONT_HEAVY[::-1])

    touching.contacts[0].wrenches = []
    graph.send(sensor, touching)
    graph.wait_for_notice('skipped_message', '/contacts', 'force')
    graph.set_time(0.2)
    reads(forces, [0] * 4)


@pytest.mark.full_stack
def test_contacts_that_nothing_publishes_get_a_warning(graph):
    require('ros_gz_interfaces')
    forces = start(graph, contacts_topic='contacts')
    graph.wait_for_notice('no_contacts', '/contacts')
    assert list(forces.next().data) == [0] * 4
