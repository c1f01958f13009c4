"""The path estimator, as real processes on a driven clock."""

import math

import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from pytest import approx
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, Float64

from support.drives import ROVER
from support.graph import pose
from support.missions import constant
from support.packs import SLOPED
from support.processes import executable

NODES = {
    'battery': SLOPED | {'capacity': 0.2, 'initial_percentage': 0.6},
    'drive': ROVER | {'scrub_resistance': 0.3},
    'computer': constant(10),
    'path_estimator': {'speed': 0.5, 'reserve': 0.3},
}


def path(x, y):
    points = zip(*np.broadcast_arrays(x, y), strict=True)
    return Path(poses=[PoseStamped(pose=pose(*point)) for point in points])


class Estimator:
    def __init__(self, graph, space=''):
        self.graph, self.plans = graph, graph.publisher(Path, f'{space}/plan')
        outputs = ((Float64, 'energy_wh'), (Float64, 'arrival_percentage'), (Bool, 'reachable'))
        self.heard = [graph.record(t, f'{space}/path_estimator/{n}', True) for t, n in outputs]

    def ask(self, message, each=None):
        count = len(self.heard[0].values)
        self.graph.send(self.plans, message)
        return [recording.first(since=count, each=each).data for recording in self.heard]


@pytest.mark.parametrize('composed', [True, False], ids=['composed', 'separate'])
def test_it_follows_the_charge_and_the_other_nodes_parameters(graph, composed):
    graph.run(NODES, composed=composed)
    graph.battery()
    estimator, straight = Estimator(graph), path([0, 90], 0)

    def becomes(wanted):
        graph.wait_for(lambda: wanted(*estimator.ask(straight)))

    becomes(lambda wh, left, ok: wh == approx(0.35 + 0.503, rel=0.005) and ok)
    assert graph.set('drive', payload=50.0).successful
    assert graph.set('computer', power_load=20.0).successful
    becomes(
        lambda wh, left, ok: wh == approx(0.7 + 1.006, rel=0.005) and 0.2 < left < 0.3 and not ok
    )
    assert not composed or 'WARN' not in graph.output
    assert graph.set('battery', set_percentage=0.1).successful
    becomes(lambda wh, left, ok: wh > 1.7 and left == 0 and not ok)


def test_started_late_it_counts_what_was_set_before_and_forgets_it_when_that_node_restarts(graph):
    graph.run(NODES, composed=False, without=['drive', 'path_estimator'])
    drive = graph.run(NODES, composed=False, without=NODES.keys() - {'drive'})
    assert graph.set('drive', payload=50.0).successful
    assert graph.set('computer', power_load=20.0).successful
    graph.run(NODES, composed=False, without=NODES.keys() - {'path_estimator'})
    estimator, straight = Estimator(graph), path([0, 90], 0)
    graph.wait_for(lambda: estimator.ask(straight)[0] == approx(0.7 + 1.006, rel=0.005))
    drive.stop()
    graph.run(NODES, composed=False, without=NODES.keys() - {'drive'})
    graph.wait_for(lambda: estimator.ask(straight)[0] == approx(0.35 + 1.006, rel=0.005))
    assert not graph.notices('skipped_message')


def test_a_long_path_does_not_stall_the_battery(graph):
    graph.run(NODES | {'battery': SLOPED})
    states, estimator = graph.battery(), Estimator(graph)
    along = np.arange(10_000) * 0.05
    message, heard = path(along, np.sin(along)), []

    def tick():
        graph.set_time(graph.time + 0.1)
        heard.append(states.now())

    energy = estimator.ask(message, each=tick)[0]
    assert energy > 500 * (14 + 10 / 0.5) / 3600
    assert len(heard) >= 10  # updates of the battery that went by while it worked


def test_it_survives_bad_paths_and_counts_loads_that_it_can_only_hear(graph):
    graph.run(NODES | {'battery': SLOPED | {'load_topics': ['heater']}}, '--robots', 'r1')
    graph.battery('/r1/battery_state')
    estimator = Estimator(graph, '/r1')
    graph.send(estimator.plans, Path())
    graph.wait_for_notice('skipped_message', '0 poses')
    refused = estimator.ask(path([0, math.nan], 0))
    assert refused == approx([math.nan, math.nan, False], nan_ok=True)
    graph.wait_for_notice('path_refused', 'not finite')
    assert estimator.ask(path([3], 4)) == [0.0, 1.0, True]
    graph.send(graph.publisher(Float64, '/r1/heater', listeners=2), Float64(data=36.0))
    graph.play(0.5, 0.1)
    assert estimator.ask(path([0, 49.5], 0))[0] == approx(1 + 1 / 3.6 + 0.1925, rel=0.005)
    graph.wait_for_notice('load_not_in_motion', '/r1/heater')


def test_in_a_minimal_graph_it_follows_its_own_robot(graph):
    graph.run(NODES, '--robots', 'r1,r2', '--minimal-graph')
    graph.battery('/r2/battery_state')
    assert graph.set('power_fleet', **{'r2.computer.power_load': 0.0}).successful
    assert Estimator(graph, '/r2').ask(path([0, 360], 0))[0] == approx(1.4, rel=0.002)


def test_alone_it_asks_for_the_robots_file(graph):
    process = graph.spawn(*executable('path_estimator'))
    graph.wait_for(lambda: not process.is_running)
    assert 'give it the file that has the battery and the consumers' in process.output


def test_it_follows_a_change_that_neither_the_graph_nor_an_event_shows(graph):
    """That is all that it sees of a node which starts again between two of its looks."""
    graph.run(NODES, composed=False, without=['drive'])
    drive = rclpy.create_node('drive', context=graph.node.context, start_parameter_services=False)
    graph.executor.add_node(drive)
    values = {}

    def answer(request, response):
        parameters = (Parameter(name, value=values.get(name)) for name in request.names)
        response.values = [each.get_parameter_value() for each in parameters]
        return response

    drive.create_service(GetParameters, '~/get_parameters', answer)
    estimator, straight = Estimator(graph), path([0, 90], 0)

    def serve():
        graph.executor.spin_once(timeout_sec=0.0)

    for payload, wh in ((50.0, 0.7), (0.0, 0.35)):
        values['payload'] = payload
        graph.wait_for(
            lambda wh=wh: estimator.ask(straight, serve)[0] == approx(wh + 0.503, rel=0.005)
        )
