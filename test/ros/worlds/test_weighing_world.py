"""The weighing dock in Gazebo's physics."""

from statistics import median

import pytest
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from pytest import approx
from std_msgs.msg import Float64MultiArray, String

from sim_power.core.files import shipped_file
from sim_power.core.messages import stamp_of
from support.stack import missing
from support.world import gz_service, has_full_stack, start_world

pytestmark = pytest.mark.gazebo

WEIGHT = 12 * 9.8
ON_WHEELS = WEIGHT - 10 * 9.8 * 0.08 / 0.2  # the body's 10 kg is 0.08 m of the 0.2 m to the caster
BEHIND_AXLE = 10 * 0.08 / 12  # the centre of mass
PLATE_X = 1.85  # its x axis is the world's -x
JACK = (
    "<sdf version='1.9'><model name='jack'><static>true</static><pose>1.85 0 0.04 0 0 0</pose>"
    "<link name='top'><collision name='top'><geometry><box><size>0.7 0.6 0.02</size></box>"
    '</geometry></collision></link></model></sdf>'
)


def start(graph):
    return start_world(graph, 'weighing', pilot='weighing_pilot.yaml')


def is_charging(state):
    return state.current > 0


def carries(newtons):
    return lambda message: sum(message.data) == approx(newtons, rel=0.02, abs=0.01)


def park(graph, states):
    """Freeze the charge once it docks, so that the pilot stays, and return the robot's x."""
    odometry = graph.record(Odometry, 'ground_truth/odom')
    states.first(is_charging)
    assert graph.set('battery', time_scale=0.0).successful
    docked = stamp_of(states.next())
    return odometry.next(lambda message: stamp_of(message) > docked + 3).pose.pose.position.x


def check_the_drive_on(forces, centre, x):
    # The wheels come on over the front cells. By the time that the caster follows, 0.2 m later,
    # the rear cells have taken up to a quarter of their load.
    rear = [sum(message.data[2:]) / ON_WHEELS for message in forces if carries(ON_WHEELS)(message)]
    assert rear[0] < 0.1 < median(rear[-len(rear) // 4 :]) < 0.25

    parked, ahead = forces.next().data, PLATE_X - (x - BEHIND_AXLE)
    assert sum(parked) == approx(WEIGHT, rel=0.02)
    front = WEIGHT * (0.5 + ahead / 0.6)
    assert list(parked) == approx([front / 2] * 2 + [(WEIGHT - front) / 2] * 2, rel=0.02)
    point = centre.next().point
    assert (point.x, point.y, point.z) == approx((ahead, 0, -0.04), abs=0.002)


def test_the_cells_weigh_the_robot_and_it_charges_only_while_it_stands_on_them(graph):
    forces = graph.record(Float64MultiArray, 'load_cell_array/forces')
    centre = graph.record(PointStamped, 'load_cell_array/center_of_pressure')
    status = graph.record(String, 'dock_detector/status')
    world = start(graph)
    states = graph.battery()
    x = park(graph, states)
    check_the_drive_on(forces, centre, x)

    # On a jack the port is still at the contacts, but the plate is empty.
    place = f'name: "robot", position: {{x: {x}, z: 0.16}}'
    gz_service(graph, '/world/weighing/control', 'WorldControl', 'pause: true')
    gz_service(graph, '/world/weighing/set_pose/blocking', 'Pose', place)
    gz_service(graph, '/world/weighing/create', 'EntityFactory', f'sdf: "{JACK}"')
    gz_service(graph, '/world/weighing/control', 'WorldControl', 'pause: false')
    lifted = stamp_of(states.next(lambda state: not is_charging(state)))
    states.next(lambda state: stamp_of(state) > lifted + 2)
    assert not any(is_charging(state) for state in states if (stamp_of(state) or 0) > lifted)
    assert status.next().data == '0.0 N on the contacts, at least 100.0 needed'
    gz_service(graph, '/world/weighing/remove', 'Entity', 'name: "jack", type: MODEL')
    states.next(is_charging)

    assert graph.set('battery', time_scale=1.0, set_percentage=0.6).successful
    forces.next(carries(0))
    assert not is_charging(states.next())

    before = stamp_of(states[-1])
    gz_service(graph, '/world/weighing/control', 'WorldControl', 'reset: {all: true}')
    states.next(lambda state: (stamp_of(state) or 0) < before)
    states.next(is_charging)
    forces.next(carries(WEIGHT))

    assert world.stop() == 0
    assert world.group_is_gone()


@pytest.mark.full_stack
def test_the_contacts_weigh_it_as_the_wrench_does(graph):
    if not has_full_stack():
        missing("ros_gz_bridge, which carries Gazebo's contacts,", 'full_stack')
    graph.time = None
    graph.run(shipped_file('config/weighing_contacts.yaml'))
    forces = graph.record(Float64MultiArray, 'contact_cells/forces')
    centre = graph.record(PointStamped, 'contact_cells/center_of_pressure')
    by_wrench = graph.record(Float64MultiArray, 'load_cell_array/forces')
    start(graph)
    x = park(graph, graph.battery())
    check_the_drive_on(forces, centre, x)
    assert list(forces.next().data) == approx(list(by_wrench.next().data), rel=1e-3)

    assert graph.set('battery', set_percentage=0.6).successful
    forces.next(lambda message: list(message.data) == [0] * 4)
    gz_service(graph, '/world/weighing/control', 'WorldControl', 'reset: {all: true}')
    graph.wait_for_notice('contacts_after_reset')
