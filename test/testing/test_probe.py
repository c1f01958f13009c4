"""`Probe`: its wiring against real nodes, and the rest on simulated batteries."""

import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import pytest
import rclpy
from pytest import approx

from sim_power import InputError
from sim_power.devices.meter import Reading
from sim_power.devices.switch_rule import ALWAYS, SwitchRule
from sim_power.ros.conversions import reading_message
from sim_power.ros.watch.graph import GraphReader
from sim_power.testing import Probe
from support.watching import ROBOT, ROVER, without_dds


@pytest.fixture
def fake(monkeypatch):
    return without_dds(monkeypatch, for_commands=True)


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
    assert (probe.energy_wh, probe.charger_wh) == approx((probe.consumers_wh['computer'], 0))
    assert probe.min_percentage == approx(0.5 - probe.duration_s / 180)
    assert (probe.dockings, probe.cutoff) == (0, None)
    with pytest.raises(AssertionError, match='under the reserve of 45%'):
        probe.check(reserve=0.45)
    with pytest.raises(InputError, match=r'20% is 0\.2'):
        probe.check(reserve=20)


def test_it_sets_a_node_of_its_own_and_names_the_running_ones_for_an_unknown_one(graph):
    graph.run(ROBOT)
    graph.battery()
    with closing(GraphReader(domain_id=int(graph.env['ROS_DOMAIN_ID']))) as reader:

        def set_on(node, timeout):
            return reader.set_parameters(node, {'power_load': 1.0}, '', timeout, graph.drain)

        assert set_on('/computer', 30) == ''
        graph.wait_for(lambda: '/computer' in set_on('/komputer', 0.1))
        assert 'no such node' in set_on('/komputer', 0.1)


def test_a_clock_that_stands_and_a_reset_each_fail_with_their_cause(fake):
    robot = fake.add(ROBOT)
    with Probe(timeout=5) as probe:
        with pytest.raises(AssertionError, match='no simulated time has passed for 5 s'):
            probe.wait(1)
        robot.system.part.reset(0.0)
    with pytest.raises(AssertionError, match='was reset'):
        probe.check()


def test_it_does_not_choose_between_batteries(fake):
    fake.add(ROBOT, namespace='/r1')
    fake.at(2, lambda: fake.add(ROBOT, namespace='/r2'))
    with pytest.raises(AssertionError, match='/r1/battery, /r2/battery'), Probe() as probe:
        probe.check()


@pytest.mark.parametrize('pack', ['front', '/rear/battery_state'])
def test_a_pack_is_refused_for_its_bank(fake, pack):
    fake.add(ROVER, 'bank')
    with pytest.raises(AssertionError, match=r'is a pack .* give /bank'), Probe(pack):
        pass


def test_a_floor_keeps_no_reserve_and_idle_sources_and_shed_loads_are_no_notice(fake):
    battery = {'initial_percentage': 0.4, 'floor_percentage': 0.4, 'consumer_timeout': 1000.0}
    system = fake.add({'battery': ROBOT['battery'] | battery, 'pc': ROVER['computer']}).system
    source, shed = SwitchRule(True, *ALWAYS), SwitchRule(False, 0.5, 0.6)

    def report(name, watts, rule):
        """A reading from another process, of which the battery knows only what it drew."""
        reading = Reading(name, system.part.bus.time, watts, 0.0, 1.0, 0.0, rule)
        system.send('power/loads', reading_message(reading))

    report('/panel', 0.0, source)
    report('/lidar', 36.0, shed)
    with Probe() as probe:
        system.step(30.0)
        probe.wait_until(lambda: probe.duration_s == 30, within=30)
        assert probe.floor_wh == approx(0.1)
        assert probe.shed == {'lidar': approx({'seconds': 30, 'energy_wh': 0.3})}
        assert (probe.sources_wh, probe.packs) == ({'panel': 0}, {})
        system.set('battery', allow_charging=False)
        report('/panel', -48.0, source)
        system.step(10.0)
    assert probe.turned_away_wh == approx(0.1)
    with pytest.warns(UserWarning) as told, pytest.raises(AssertionError, match='cannot be judged'):
        probe.check(reserve=0.3)
    (warning,) = (str(each.message) for each in told)
    assert '0.1 Wh' in warning and warning.endswith('[floor_used]')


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
