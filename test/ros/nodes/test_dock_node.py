"""The dock detector as a real process."""

import itertools
import math

import pytest
from geometry_msgs.msg import Pose, TransformStamped
from nav_msgs.msg import Odometry
from pytest import approx
from std_msgs.msg import Bool, String

from support.graph import odometry, pose, stamp
from support.packs import P
from support.stack import require


class Port:
    """Places a charging port by odometry or by TF, and waits for the detector to see it."""

    def __init__(self, graph, source, **values):
        self.graph, self.source = graph, source
        if source == 'tf':
            require('tf2_msgs')
        graph.run({'dock_detector': {'pose_source': source, **values}}, composed=False)
        self.status = graph.record(String, 'dock_detector/status')
        self.present = graph.record(Bool, 'power/charger_present')
        self.present.first()
        if source == 'odometry':
            self.poses = graph.publisher(Odometry, 'ground_truth/odom')
            return
        from tf2_msgs.msg import TFMessage

        self.poses, self._wrap = graph.publisher(TFMessage, '/tf'), TFMessage
        fixed = graph.publisher(TFMessage, '/tf_static', latched=True)
        graph.send(fixed, self.transform('base_link', 'charging_port', z=0.5))

    def transform(self, parent, child, x=0, y=0, z=0, ahead=0):
        message = TransformStamped(child_frame_id=child)
        message.header.stamp, message.header.frame_id = stamp(self.graph.time + ahead), parent
        place = message.transform.translation
        place.x, place.y, place.z = float(x), float(y), float(z)
        return self._wrap(transforms=[message])

    def move(self, x=0, y=0, z=0):
        graph = self.graph
        graph.set_time(graph.time + 0.1)
        if self.source == 'tf':
            graph.send(self.poses, self.transform('map', 'base_link', x, y, z - 0.5))
        else:
            graph.send(self.poses, odometry(graph.time, x=x, y=y, z=z))
        self.present.next()
        self.status.next()
        return self.present.next().data


either_source = pytest.mark.parametrize(
    'source', ['odometry', pytest.param('tf', marks=pytest.mark.full_stack)]
)


def place_dock(graph, **where):
    graph.send(graph.publisher(Pose, '/model/docking_station/pose'), pose(**where))


@either_source
def test_a_stale_pose_is_not_docked_and_a_reset_forgets_the_old_one(graph, source):
    port = Port(graph, source, dock_poses=[0, 0, 0])
    graph.set_time(100)
    assert port.move(0)
    graph.play(107, 0.1)
    port.status.next(lambda status: 'stale' in status.data)
    assert not port.present.next().data
    assert port.move(0)
    graph.set_time(0)
    port.present.becomes(False)
    assert [port.move(1), port.move(0)] == [False, True]


def test_it_names_a_missing_dock_once_then_docks_on_its_pose_and_skips_broken_ones(graph):
    port = Port(graph, 'odometry')
    graph.wait_for_notice('dock_input_missing', '/model/docking_station/pose')
    assert '/model/docking_station/pose' in port.status.next().data
    assert not any(port.present.values)
    place_dock(graph)
    assert port.move(0)
    assert len(graph.notices('dock_input_missing', '/model/docking_station/pose')) == 1
    place_dock(graph, x=math.nan)
    assert port.move(math.inf)
    graph.wait_for_notice('skipped_message', '/ground_truth/odom')
    graph.wait_for_notice('skipped_message', '/model/docking_station/pose')


def test_of_two_robots_from_one_file_only_the_docked_one_charges(graph):
    nodes = {
        'battery': P | {'initial_percentage': 0.5},
        'computer': {'kind': 'constant_consumer', 'power_load': 24},
        'dock_detector': {'pose_source': 'odometry', 'dock_poses': [0, 0, 0], 'pose_timeout': 1e3},
    }
    graph.run(nodes, '--robots', 'r1,r2')
    one, two = graph.battery('r1/battery_state'), graph.battery('r2/battery_state')
    for robot, x in (('r1', 0), ('r2', 5)):
        graph.send(graph.publisher(Odometry, f'{robot}/ground_truth/odom'), odometry(0, x=x))
    one.next(lambda state: state.current > 0)
    graph.play(360, 1)
    assert (one.now().percentage, two.now().percentage) == approx((0.6, 0.49), abs=1e-6)


@pytest.mark.full_stack
def test_a_transform_that_is_stamped_ahead_as_amcls_is_counts_at_once(graph):
    port = Port(graph, 'tf', dock_poses=[0, 0, 0])
    for x, is_docked in [(1, False), (0, True), (1, False)]:
        graph.send(port.poses, port.transform('map', 'odom', x=x, ahead=1))
        graph.send(port.poses, port.transform('odom', 'base_link', z=-0.5))
        graph.play(graph.time + 0.1, 0.1)
        port.present.becomes(is_docked)


def test_two_detectors_in_two_processes_charge_while_either_is_docked(graph):
    detector = {'kind': 'dock_detector', 'pose_source': 'odometry', 'exclusive': True}
    nodes = {
        name: detector | {'dock_poses': [x, 0.0, 0.0], 'pose_timeout': 1e3}
        for name, x in (('front', 0.0), ('rear', 5.0))
    }
    graph.run({'battery': P | {'initial_percentage': 0.5}, **nodes}, composed=False)
    states, present = graph.battery(), graph.record(Bool, 'power/charger_present')
    statuses = [graph.record(String, f'{name}/status') for name in nodes]
    poses = graph.publisher(Odometry, 'ground_truth/odom', listeners=2)
    graph.publisher(String, '/docks/occupancy', listeners=2)
    graph.wait_for(lambda: present.reader.publisher_count() == 2 and all(statuses))

    def tick():
        """Move the clock, and wait until both detectors have had their say."""
        graph.drain()
        heard = [len(each) for each in statuses]
        graph.set_time(round(graph.time + 0.1, 9))
        for each, since in zip(statuses, heard, strict=True):
            each.first(since=since)

    for x, is_docked in ((0, True), (2, False), (5, True), (2, False)):
        graph.send(poses, odometry(graph.time, x=x))
        for _ in range(4):
            tick()
        before = states.now().charge
        for _ in range(10):
            tick()
        assert (states.now().charge - before) * 3600 == approx(10 * is_docked, abs=0.01)
    changes = [value for value, _ in itertools.groupby(present.values)]
    assert changes == [False, True, False, True, False]
