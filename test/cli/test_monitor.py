"""`sim-power monitor`: its wiring on a real graph, and its output on simulated batteries."""

import csv
import json
import signal
import sys
from contextlib import closing

import pytest
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from sim_power.cli.main import main
from sim_power.ros.watch.graph import GraphReader
from sim_power.ros.watch.watch import Watch
from support.graph import odometry
from support.notices import only
from support.watching import ROBOT, ROVER, without_dds

MONITOR = [sys.executable, '-m', 'sim_power', 'monitor']
DRIVE = {'kind': 'drive_consumer', 'mass': 10}


@pytest.fixture
def fake(monkeypatch):
    return without_dds(monkeypatch, for_commands=True)


@pytest.fixture
def reader(graph):
    with closing(GraphReader(domain_id=int(graph.env['ROS_DOMAIN_ID']))) as reader:
        yield reader


def watch(graph, *flags, batteries=1):
    monitor = graph.spawn(*MONITOR, *flags)
    graph.wait_for(lambda: monitor.output.count('watching /') == batteries)
    return monitor


def hear(graph, *consumers):
    """Wait for the battery to know consumers, which DDS may take seconds to match with it."""
    graph.wait_for(lambda: {f'/{name} (W)' for name in consumers} <= graph.books().keys())


def verdict(graph, monitor):
    graph.wait_for(lambda: not monitor.is_running)
    code, output = monitor.wait(), monitor.output
    result = json.loads(output[output.index('{\n') :])
    assert code == (0 if result['passed'] else 1)
    return result


def reach(graph, states, time):
    graph.set_time(time)
    return states.now()


def test_a_signal_reports_the_figures_of_the_watched_span_with_the_true_charge(graph, tmp_path):
    # The clock leaps, so a computer that is a second late must not count as silent for minutes.
    battery = ROBOT['battery'] | {'consumer_timeout': 300.0}
    graph.run(ROBOT | {'battery': battery}, composed=False)
    hear(graph, 'computer')
    states, charger = graph.battery(), graph.publisher(Bool, 'power/charger_present')
    assert graph.set('battery', set_percentage=0.1, gauge_bias=0.2).successful
    graph.send(charger, Bool(data=True))
    reach(graph, states, 180)

    table, plot = tmp_path / 'run.csv', tmp_path / 'run.png'
    monitor = watch(graph, '--reserve', 0.5, '--dockings', 1, '--json', '-o', table, '--plot', plot)
    graph.send(charger, Bool(data=False))
    reach(graph, states, 207)
    graph.send(charger, Bool(data=True))
    reach(graph, states, 270)
    monitor.popen.send_signal(signal.SIGTERM)

    result = verdict(graph, monitor)
    battery = result['batteries']['/battery_state']
    assert (result['failures'], battery['dockings']) == ([], 1)
    assert result['notices'] == []
    assert battery['min_percentage'] == approx(0.525, abs=1e-3)
    assert battery['final_percentage'] == approx(0.7, abs=1e-3)
    assert battery['consumers_wh'] == approx({'computer': 0.6})
    assert (battery['energy_wh'], battery['charger_wh']) == approx((0.6, 0.84), rel=0.01)
    last = list(csv.DictReader(table.read_text().splitlines()))[-1]
    assert (last['time_s'], last['battery'], last['docked']) == ('90.000', '/battery_state', '1')
    assert plot.read_bytes().startswith(b'\x89PNG')


def test_in_a_minimal_graph_each_robot_is_judged_and_only_arrivals_are_dockings(graph, reader):
    detector = {'pose_source': 'odometry', 'dock_poses': [0, 0, 0], 'pose_timeout': 100}
    nodes = ROBOT | {'dock_detector': detector, '/r1/computer': {'power_load': 0}}
    remap = ['--ros-args', '-r', '/r1/battery_state:=/battery_status']
    graph.run(nodes, '--robots', 'r1,r2', '--minimal-graph', *remap)
    states = graph.battery('/battery_status')
    r1, r2 = (graph.publisher(Odometry, f'{name}/ground_truth/odom') for name in ('r1', 'r2'))
    graph.send(r1, odometry(0, x=3))
    graph.publisher(BatteryState, '/other', listeners=0)
    everyone = watch(graph, '--duration', 30, '--dockings', 1, '--json', batteries=2)
    one = Watch(reader, 'r1', duration=30)
    graph.wait_for(lambda: one.spans, one.poll)

    # r1 arrives full, and its contacts open for long. r2 turns out to have been on a dock.
    reach(graph, states, 10)
    for robot in (r1, r2):
        graph.send(robot, odometry(10))
    assert graph.set('power_fleet', **{'r2.dock_detector.exclusive': False}).successful
    for time, bounce in ((12, 1.0), (14, 1.0), (20, 0.0), (22, 0.0)):
        assert reach(graph, states, time).current == 0
        assert graph.set('power_fleet', **{'r1.dock_detector.contact_bounce': bounce}).successful
    graph.set_time(30)

    result = verdict(graph, everyone)
    dockings = {topic: figures['dockings'] for topic, figures in result['batteries'].items()}
    assert dockings == {'/battery_status': 1, '/r2/battery_state': 0}
    assert result['failures'] == ['/r2/battery_state had 0 of the 1 dockings asked for']
    assert '/other' in only(result['notices'], 'battery_not_judged')
    graph.wait_for(lambda: one.spans['/battery_status'].is_over, one.poll)
    alone, _ = one.verdict(None, dockings=1)
    assert (alone['passed'], list(alone['batteries'])) == (True, ['/battery_status'])


def test_the_graph_tells_of_a_mute_battery_a_slow_one_resets_and_the_clock(graph, reader):
    own = {'/r2/battery': {'update_rate': 0.001}, '/r3/battery': {'reporting': False}}
    graph.run(ROBOT | own, '--robots', 'r1,r2,r3')
    states, watching = graph.battery('r1/battery_state'), Watch(reader)
    graph.wait_for(lambda: len(watching.spans) == 2, watching.poll)
    reset, slow = (watching.spans[f'/{robot}/battery_state'] for robot in ('r1', 'r2'))
    graph.wait_for(lambda: watching.failures(), watching.poll)
    assert [text.split(';')[0] for text in watching.failures()] == [
        '/r3/battery_state was never heard'
    ]

    # The slow one is heard while the clock runs, though no update of its own is due.
    def tick():
        graph.set_time(graph.time + 0.01)
        watching.poll()

    tick()
    number = slow.last.number
    graph.wait_for(lambda: slow.last.number > number + 1, tick)
    reach(graph, states, 100)
    graph.call(Trigger, 'r1/battery/reset')
    graph.wait_for(lambda: reset.fault, watching.poll)
    assert reset.fault.startswith('was reset or restarted after 100.0 s') and not slow.fault
    graph.set_time(0.0)
    graph.wait_for(lambda: 'was reset' in slow.fault, watching.poll)
    assert slow.last.identity.sim_time and reader.publishers('/clock')
    graph.remove_clock()
    graph.wait_for(lambda: not reader.publishers('/clock'))
    assert [reader.take_dock_status(name) for name in ('', 'no topic', '\ud800')] == [None] * 3


def test_it_prints_a_banks_figures_and_draws_them(fake, capsys, tmp_path):
    fake.add(ROVER, 'bank')
    fake.speed, plot = 50, tmp_path / 'run.svg'
    assert main(['monitor', '--duration', '60', '--reserve', '0.4', '--plot', str(plot)]) == 0
    printed = capsys.readouterr().out
    assert 'Watched /battery_state for 1 min 0 s: 0 dockings.' in printed
    assert 'Source cell gave 0.200 Wh, and has 0.797 Wh of fuel left.' in printed
    assert 'Shed: lidar for 25 s, which saved 0.167 Wh.\nPack front ends at 45.0%' in printed
    assert all(label in plot.read_text() for label in ('front', 'lidar shed', 'Sources (W)'))


def test_it_prints_why_it_failed_and_draws_a_fleet(fake, capsys, tmp_path):
    for robot in ('r10', 'r2'):
        fake.add(ROBOT, namespace=f'/{robot}')
    fake.speed, plot = 50, tmp_path / 'run.svg'
    assert main(['monitor', '--duration', '36', '--reserve', '0.95', '--plot', str(plot)]) == 1
    failed = [line for line in capsys.readouterr().out.splitlines() if line.startswith('FAILED')]
    assert [line.split()[1] for line in failed] == ['/r2/battery_state', '/r10/battery_state']
    assert '2 batteries: FAILED' in plot.read_text()


def test_with_no_battery_it_fails_and_still_writes_its_files(fake, capsys, tmp_path):
    plot = tmp_path / 'none.svg'
    assert main(['monitor', '--timeout', '2', '--json', '--plot', str(plot)]) == 1
    result = json.loads(capsys.readouterr().out)
    assert (result['passed'], result['batteries']) == (False, {})
    assert result['failures'][0].startswith('no battery was heard')
    assert 'No battery: FAILED' in plot.read_text()


@pytest.mark.parametrize(
    ('flags', 'error'),
    [
        ('--reserve 20', 'so 20% is 0.2'),
        ('--reserve nan', 'give 0 to 1'),
        ('--duration 0', 'above 0'),
        ('--dockings -1', '0 or more'),
        ('--robot r-1', 'not a namespace'),
        ('-o missing/run.csv', 'cannot be written'),
        ('--plot missing/run.png', 'cannot be written'),
        ('--plot run.csv', 'picture format'),
        ('-o run.svg --plot run.svg', 'the other output'),
    ],
)
def test_bad_flags_are_refused_before_it_watches(flags, error, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(['monitor', *flags.split()]) == 2
    assert error in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
