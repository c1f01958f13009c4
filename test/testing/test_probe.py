"""`Probe` against real nodes."""

import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
import rclpy
from pytest import approx
from std_srvs.srv import Trigger

from sim_power import InputError
from sim_power.testing import Probe
from support.packs import P

ROBOT = {
    'battery': P | {'capacity': 0.1},
    'computer': {'kind': 'constant_consumer', 'power_load': 24},
}


def probe_of(graph, robot=None, **options):
    return Probe(robot, domain_id=int(graph.env['ROS_DOMAIN_ID']), **options)


@contextmanager
def ticking(graph, step):
    """Run the clock beside the test, as a simulator does. A step of 0 is a pause."""
    done = threading.Event()

    def tick():
        while not done.wait(0.01):
            graph.set_time(graph.time + step)

    thread = threading.Thread(target=tick)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.mark.filterwarnings('error::UserWarning')
def test_it_sets_parameters_and_waits_in_simulated_time_in_a_minimal_graph(graph):
    graph.run(ROBOT, '--robots', 'r1,r2', '--minimal-graph')
    graph.battery('r2/battery_state')
    with probe_of(graph, 'r2') as probe:
        probe.set('battery', set_percentage=0.48)
        probe.set('battery', set_percentage=0.5)
        assert probe.percentage == 0.5
        probe.set('/r2/computer', power_load=48)
        with pytest.raises(AssertionError, match=r'/r2/battery did not take .*set_percentage'):
            probe.set('battery', set_percentage=50)
        with ticking(graph, 0.2):
            probe.wait_until(lambda: probe.percentage < 0.4, within=100)
            with pytest.raises(AssertionError, match=r'not met within 5 s.*off the dock'):
                probe.wait_until(lambda: probe.docked, within=5)
            probe.wait(2)
        probe.check(reserve=0)
    assert probe.duration_s >= 18 + 5 + 2
    assert probe.consumers_wh == approx({'computer': 48 * probe.duration_s / 3600})
    assert probe.min_percentage == approx(0.5 - probe.duration_s / 180)
    assert (probe.dockings, probe.cutoff) == (0, None)
    with pytest.raises(AssertionError, match='under the reserve of 45%'):
        probe.check(reserve=0.45)
    with pytest.raises(InputError, match=r'20% is 0\.2'):
        probe.check(reserve=20)


def test_a_clock_that_stands_an_unknown_node_and_a_reset_each_fail_with_their_cause(graph):
    graph.run(ROBOT)
    graph.battery()
    with probe_of(graph, timeout=5) as probe:
        with pytest.raises(AssertionError, match='no simulated time has passed for 5 s'):
            probe.wait(1)
        with pytest.raises(AssertionError, match=r'no such node.*/computer'):
            probe.set('komputer', power_load=1.0)
        graph.call(Trigger, 'battery/reset')
    with pytest.raises(AssertionError, match='was reset'):
        probe.check()


def test_it_does_not_choose_between_batteries(graph):
    graph.run(ROBOT, '--robots', 'r1,r2')
    graph.battery('r1/battery_state')
    with pytest.raises(AssertionError, match='/r1/battery, /r2/battery'), probe_of(graph) as probe:
        probe.check()


def test_it_leaves_the_default_context_alone_when_it_finds_no_battery(graph):
    rclpy.init(args=[], domain_id=int(graph.env['ROS_DOMAIN_ID']))
    try:
        with pytest.raises(AssertionError, match='no battery'), probe_of(graph, timeout=2):
            pass
        assert rclpy.ok()
    finally:
        rclpy.shutdown()


def test_importing_it_needs_no_rclpy():
    code = 'import sys; sys.modules["rclpy"] = None; from sim_power.testing import Probe'
    assert subprocess.run([sys.executable, '-c', code]).returncode == 0
