"""The faults that users switch on to test their robots."""

import statistics

from nav_msgs.msg import Odometry
from pytest import approx
from std_msgs.msg import Bool, String

from sim_power.core.messages import stamp_of
from support.graph import odometry
from support.packs import P

HALF = P | {'initial_percentage': 0.5}


def start_docked(graph):
    dock = {'pose_source': 'odometry', 'dock_poses': [0, 0, 0], 'pose_timeout': 1e3}
    graph.run({'battery': HALF, 'dock_detector': dock})
    states, poses = graph.battery(), graph.publisher(Odometry, 'ground_truth/odom')
    graph.send(poses, odometry(0))
    states.next(lambda state: state.current > 0)
    return states, poses


def sample(graph, states, field):
    """Restart the clock, and read a field once in each of 30 seconds."""
    values = []
    for time in range(1, 31):
        graph.set_time(time)
        values.append(getattr(states.next(lambda s, t=time: stamp_of(s) == t), field))
    graph.set_time(0)
    states.now()
    return values


def test_a_dead_dock(graph):
    states, _ = start_docked(graph)
    assert graph.set('dock_detector', dock_powered=False).successful
    states.next(lambda state: state.current == 0)
    assert 'no power' in graph.record(String, 'dock_detector/status').first().data


def test_bouncing_contacts_repeat_from_their_seed(graph):
    states, poses = start_docked(graph)
    runs = []
    for seed in (1, 1, 2):
        assert graph.set('dock_detector', contact_bounce=0.5, fault_seed=seed).successful
        graph.send(poses, odometry(0))
        runs.append(sample(graph, states, 'current'))
    assert runs[0] == runs[1] != runs[2]
    assert 5 < runs[0].count(0) < 25


def test_a_biased_and_noisy_gauge_repeats_from_its_seed_and_leaves_the_charge_alone(graph):
    graph.run({'battery': HALF})
    states, runs = graph.battery(), []
    for seed in (1, 1, 2):
        assert graph.set('battery', gauge_bias=0.1, gauge_noise=0.02, fault_seed=seed).successful
        runs.append(sample(graph, states, 'percentage'))
    assert runs[0] == runs[1] != runs[2]
    assert (statistics.mean(runs[0]), statistics.stdev(runs[0])) == approx((0.6, 0.02), abs=0.012)
    assert graph.set('battery', gauge_bias=0, gauge_noise=0).successful
    states.next(lambda state: state.percentage == 0.5)


def test_sudden_capacity_loss(graph):
    graph.run({'battery': HALF, 'load': {'kind': 'constant_consumer', 'power_load': 24}})
    states = graph.battery()
    assert graph.set('battery', capacity_loss=0.5).successful
    graph.play(1800, 10)
    state = states.now()
    assert (state.percentage, state.capacity, state.design_capacity) == approx((0.4, 5, 10))


def test_a_battery_that_stops_reporting_still_drains_and_cuts_off(graph):
    graph.run({'battery': HALF, 'load': {'kind': 'constant_consumer', 'power_load': 240}})
    states, powered = graph.battery(), graph.record(Bool, 'power/powered', latched=True)
    assert graph.set('battery', reporting=False).successful
    graph.play(1900, 10)
    powered.first(lambda message: not message.data)
    assert {stamp_of(state) for state in states} == {None}
    assert graph.set('battery', reporting=True).successful
    assert states.now().percentage == 0
