"""`sim-power monitor` on a real graph."""

import csv
import json
import signal
import sys

import pytest
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from sim_power.cli.main import main
from support.graph import odometry
from support.packs import P

MONITOR = [sys.executable, '-m', 'sim_power', 'monitor']
# 1 A from 0.1 Ah, so 10% goes in 36 s. The charger puts it back as fast.
ROBOT = {
    'battery': P | {'capacity': 0.1, 'charge_current': 1.0},
    'computer': {'kind': 'constant_consumer', 'power_load': 24},
}
DRIVE = {'kind': 'drive_consumer', 'mass': 10}


def watch(graph, *flags, batteries=1):
    monitor = graph.spawn(*MONITOR, *flags)
    graph.wait_for(lambda: monitor.output.count('watching /') == batteries)
    return monitor


def hear(graph, *consumers):
    """Wait for the battery to know consumers, which DDS may take seconds to match with it."""
    graph.wait_for(lambda: {f'/{name} (W)' for name in consumers} <= graph.books().keys())


def ended(graph, monitor):
    graph.wait_for(lambda: not monitor.is_running)
    return monitor.wait()


def verdict(graph, monitor):
    code, output = ended(graph, monitor), monitor.output
    result = json.loads(output[output.index('{\n') :])
    assert code == (0 if result['passed'] else 1)
    return result


def reach(graph, states, time):
    graph.set_time(time)
    return states.now()


def test_figures_are_those_of_the_watched_span_with_the_true_charge(graph, tmp_path):
    # The clock leaps, so a computer that is a second late must not count as silent for minutes.
    graph.run(ROBOT | {'battery': ROBOT['battery'] | {'consumer_timeout': 300.0}}, composed=False)
    hear(graph, 'computer')
    states, charger = graph.battery(), graph.publisher(Bool, 'power/charger_present')
    assert graph.set('battery', set_percentage=0.1, gauge_bias=0.2).successful
    graph.send(charger, Bool(data=True))
    reach(graph, states, 180)

    table, plot = tmp_path / 'run.csv', tmp_path / 'run.png'
    flags = ['--duration', 90, '--reserve', 0.5, '--dockings', 1]
    kept = watch(graph, *flags, '--json', '-o', table, '--plot', plot)
    broken = watch(graph, '--duration', 90, '--reserve', 0.55, '--dockings', 2)
    graph.send(charger, Bool(data=False))
    reach(graph, states, 207)
    graph.send(charger, Bool(data=True))
    reach(graph, states, 270)

    result = verdict(graph, kept)
    battery = result['batteries']['/battery_state']
    assert (result['failures'], result['warnings'], battery['dockings']) == ([], [], 1)
    assert battery['min_percentage'] == approx(0.525, abs=1e-3)
    assert battery['final_percentage'] == approx(0.7, abs=1e-3)
    assert battery['consumers_wh'] == approx({'computer': 0.6})
    last = list(csv.DictReader(table.read_text().splitlines()))[-1]
    assert (last['time_s'], last['battery'], last['docked']) == ('90.000', '/battery_state', '1')
    assert plot.read_bytes().startswith(b'\x89PNG')
    assert ended(graph, broken) == 1
    assert 'fell to 52.5% after 27.0 s, under the reserve of 55%' in broken.output
    assert 'had 1 of the 2 dockings asked for; it was on a dock at the start' in broken.output


def test_a_cut_off_between_two_updates_breaks_the_reserve_and_a_signal_reports_it(graph):
    graph.run(ROBOT | {'battery': ROBOT['battery'] | {'update_rate': 0.001}})
    charger = graph.publisher(Bool, 'power/charger_present')
    assert graph.set('battery', consumer_timeout=1000.0).successful
    states, monitor = graph.battery(), watch(graph, '--reserve', 0, '--json')
    graph.play(400, step=2)
    graph.send(charger, Bool(data=True))
    graph.play(402, step=2)
    assert reach(graph, states, 1000).percentage == approx(1, abs=0.01)
    monitor.popen.send_signal(signal.SIGTERM)
    result = verdict(graph, monitor)
    battery = result['batteries']['/battery_state']
    assert (battery['cutoff'], battery['dockings']) == ('empty', 1)
    assert battery['cutoff_at_s'] == approx(360, abs=1)
    assert 'breaks the reserve of 0%' in result['failures'][0]
    assert 'asked for in vain' in result['warnings'][0]


def test_a_watch_that_is_stopped_before_its_duration_fails(graph):
    graph.run(ROBOT)
    states, monitor = graph.battery(), watch(graph, '--duration', 500, '--reserve', 0.1, '--json')
    reach(graph, states, 4)
    monitor.popen.send_signal(signal.SIGTERM)
    assert verdict(graph, monitor)['failures'] == [
        '/battery_state was watched for only 4.0 of the 500 s asked for'
    ]


@pytest.mark.parametrize(
    ('composed', 'cause'),
    [(True, '/odom never came to /drive'), (False, '/drive has drawn nothing')],
)
def test_a_drive_that_hears_no_odometry_is_a_warning(graph, composed, cause):
    graph.run(ROBOT | {'drive': DRIVE}, composed=composed)
    hear(graph, 'computer', 'drive')
    states, monitor = graph.battery(), watch(graph, '--duration', 2, '--json')
    for time in (1, 2):
        reach(graph, states, time)
    (warning,) = verdict(graph, monitor)['warnings']
    assert cause in warning


def test_odometry_that_stops_for_a_while_is_a_warning_but_a_late_start_is_none(graph):
    late, off = DRIVE | {'odometry_topic': 'late'}, DRIVE | {'enabled': False}
    system = graph.run(ROBOT | {'drive': DRIVE, 'late': late, 'off': off})
    first, second = (graph.publisher(Odometry, topic) for topic in ('odom', 'late'))
    states, monitor = graph.battery(), watch(graph, '--duration', 9, '--json')
    graph.send(first, odometry(0))
    reach(graph, states, 1)  # so that it has been read before the clock leaps
    reach(graph, states, 7)
    graph.wait_for(lambda: '[drive]: /odom: nothing has come' in system.output)
    reach(graph, states, 8)
    for publisher in (first, second):
        graph.send(publisher, odometry(8))
    reach(graph, states, 9)
    (warning,) = verdict(graph, monitor)['warnings']
    assert '/odom stopped coming to /drive' in warning


def test_in_a_minimal_graph_each_robot_is_judged_and_only_arrivals_are_dockings(graph):
    detector = {'pose_source': 'odometry', 'dock_poses': [0, 0, 0], 'pose_timeout': 100}
    nodes = ROBOT | {'dock_detector': detector, '/r1/computer': {'power_load': 0}}
    remap = ['--ros-args', '-r', '/r1/battery_state:=/battery_status']
    graph.run(nodes, '--robots', 'r1,r2', '--minimal-graph', *remap)
    states = graph.battery('/battery_status')
    r1, r2 = (graph.publisher(Odometry, f'{name}/ground_truth/odom') for name in ('r1', 'r2'))
    graph.send(r1, odometry(0, x=3))
    graph.publisher(BatteryState, '/other', listeners=0)
    everyone = watch(graph, '--duration', 30, '--dockings', 1, '--json', batteries=2)
    one = watch(graph, '--duration', 30, '--dockings', 1, '--robot', 'r1')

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
    assert any(text.startswith('/other is not judged') for text in result['warnings'])
    assert ended(graph, one) == 0
    assert 'Watched /battery_status for 30 s: 1 docking.' in one.output
    assert 'r2' not in one.output


def test_a_reset_fails_it_and_a_refill_or_a_time_scale_is_a_warning(graph):
    graph.run(ROBOT, '--robots', 'r1,r2')
    states, monitor = graph.battery('r1/battery_state'), watch(graph, '--json', batteries=2)
    reach(graph, states, 10)
    assert graph.set('r2/battery', set_percentage=1.0, time_scale=60.0).successful
    graph.call(Trigger, 'r1/battery/reset')
    reach(graph, states, 12)
    graph.set_time(0.0)
    result = verdict(graph, monitor)
    assert [text.partition(',')[0] for text in result['failures']] == [
        '/r1/battery_state was reset or restarted after 10.0 s',
        '/r2/battery_state was reset or restarted after 12.0 s',
    ]
    refill, scale = result['warnings']
    assert 'set_percentage' in refill and 'time_scale 60' in scale


def test_it_ends_when_a_battery_is_silent_or_its_clock_is_gone(graph):
    graph.run(ROBOT | {'/r3/battery': {'reporting': False}}, '--robots', 'r1,r2,r3')
    monitor = watch(graph, '--duration', 100, '--timeout', 6, '--json', batteries=2)
    assert graph.set('r1/battery', reporting=False).successful
    graph.remove_clock()
    never, silent, no_clock = verdict(graph, monitor)['failures']
    assert never.startswith('/r3/battery_state was never heard')
    assert silent.startswith('/r1/battery_state fell silent')
    assert no_clock.startswith('/r2/battery_state lost its /clock')


def test_with_no_battery_it_fails_and_still_writes_its_files(graph, tmp_path):
    plot = tmp_path / 'none.svg'
    result = verdict(graph, graph.spawn(*MONITOR, '--timeout', 2, '--json', '--plot', plot))
    assert result['batteries'] == {}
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
