"""`sim-power top`: its wiring on a real graph, and the rest on simulated batteries."""

import json
import os
import pty
import select
import signal
import subprocess
import sys

import pytest
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState

from sim_power.cli.main import main
from sim_power.cli.top_display import plain_lines, screen
from sim_power.devices.meter import Reading
from sim_power.ros.conversions import reading_message
from sim_power.ros.watch.view import BatteryView, BatteryViews, PackView
from sim_power.ros.watch.watch import Watch
from support.graph import odometry
from support.notices import codes
from support.packs import P
from support.watching import ROBOT, ROVER, without_dds

TOP = [sys.executable, '-m', 'sim_power', 'top']


@pytest.fixture
def fake(monkeypatch):
    return without_dds(monkeypatch, for_commands=True)


def start_robot(graph, composed=True):
    nodes = {
        'battery': P | {'initial_percentage': 0.1},
        'dock_detector': {'pose_source': 'odometry', 'dock_poses': [0, 0, 0]},
    }
    if composed:
        graph.run(nodes | {'computer': ROBOT['computer']}, '--robots', 'r1')
    else:
        graph.run(nodes, '--ros-args', '-r', '__ns:=/r1', '--', composed=False)
    graph.send(graph.publisher(Odometry, 'r1/ground_truth/odom'), odometry(0, x=0.072))


def test_plain_lines_show_our_batteries_and_anyone_elses(graph):
    top = graph.spawn(*TOP, '--interval', 0.2)
    start_robot(graph)
    other = graph.publisher(BatteryState, '/other', listeners=0, reliable=False)
    state = BatteryState(voltage=12.0, current=-2.0, charge=1.0, percentage=0.5)
    graph.wait_for_log(
        '/r1/battery_state  10.0%  24.00 V  -1.00 A  left 1 h 0 min  discharging, LOW  '
        'dock: 7.2 cm from the contacts, limit 5.0  computer 24.0 W'
    )
    graph.wait_for_log('/other  50.0%  12.00 V  -2.00 A  left 30 min', lambda: other.publish(state))
    assert top.stop() == 0
    assert '\x1b' not in top.output


def test_on_a_terminal_it_draws_a_table_with_the_status_of_a_detector_in_any_process(graph):
    shown, (ours, theirs) = bytearray(), pty.openpty()
    env = graph.env | {'TERM': 'xterm', 'COLUMNS': '100', 'LINES': '30'}

    def read():
        while select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 4096))

    with subprocess.Popen(TOP, env=env, stdin=theirs, stdout=theirs) as top:
        try:
            start_robot(graph, composed=False)
            graph.wait_for(lambda: b'dock: 7.2 cm from the contacts' in shown, each=read)
        finally:
            top.send_signal(signal.SIGINT)
            graph.wait_for(lambda: top.poll() is not None, each=read)
    os.close(ours)
    os.close(theirs)
    assert top.returncode == 0
    assert b'Voltage' in shown


def one_look(capsys):
    return main(['top', '--json']), json.loads(capsys.readouterr().out)


def test_with_no_battery_one_look_exits_with_1(fake, capsys):
    assert one_look(capsys) == (1, {'batteries': [], 'warnings': [], 'notices': []})


def test_one_look_waits_for_the_whole_picture(fake, capsys):
    robot = fake.add(ROBOT | {'battery': P | {'initial_percentage': 0.5}})
    fake.at(2, lambda: robot.system.draw('lamp', 24.0))
    fake.at(4, lambda: fake.states.update({'/other': BatteryState(percentage=64.0)}))
    fake.states['/battery_state'], fake.speed = BatteryState(percentage=0.75, current=-1.0), 0.1
    code, result = one_look(capsys)
    ours, other = result['batteries']
    assert (code, ours['consumers_w']) == (0, {'computer': 24, 'lamp': 24})
    assert (ours['percentage'], ours['current_a'], ours['warning']) == (0.75, -1, '')
    assert (other['percentage'], codes(result['notices'])) == (0.64, ['wrong_percentage_scale'])
    assert other['warning'].startswith('wrong scale')


def line(fake, views):
    fake.watch.rest()
    return '\n'.join(text for view in views.look() for text in plain_lines(view))


def views_of(fake):
    fake.watch = Watch(fake)
    return BatteryViews(fake.watch)


def test_it_shows_unserved_loads_drops_stopped_ones_and_mends_a_wrong_scale(fake):
    battery = P | {'initial_percentage': 0.0, 'allow_charging': False}
    system = fake.add({'battery': battery, 'computer': ROVER['computer']}).system
    views = views_of(fake)
    system.send('power/loads', reading_message(Reading('/arm\x1b[2J', 0.0, 5.0, 0.0, 1.0, 0.0)))
    system.step(0.1)
    assert r'cut off: empty  unserved: arm\x1b[2J 5.0 W, computer 12.0 W' in line(fake, views)
    system.docked = True
    system.step(0.1)
    assert 'cut off: empty  dock: docked  arm' in line(fake, views)
    system.step(20.0)
    assert line(fake, views).endswith('dock: docked  computer 12.0 W')
    fake.states['/other'] = BatteryState(voltage=12.0, percentage=64.0)
    shown = '/other  64.0%  12.00 V  +0.00 A  left -  unknown  warning: wrong scale'
    assert shown in line(fake, views)


def test_a_bank_has_its_packs_under_it(fake):
    system, views = fake.add(ROVER, 'bank').system, views_of(fake)
    system.set('rear', gauge_bias=0.1)
    system.step(60.0)
    assert line(fake, views).splitlines()[1:] == [
        '  pack front  45.0%  24.00 V  +0.00 A',
        '  pack rear  65.0%  24.00 V  +0.00 A',
    ]
    drawn = '\n'.join(row.plain for row in screen(views.look(), 100, 30))
    assert 'loads: computer 12.0 W\n  shed: lidar\n  sources: cell 12.0 W (0.8 Wh of fuel)' in drawn
    system.set('rear', present=False)
    system.step(0.1)
    assert line(fake, views).endswith('absent')


@pytest.mark.parametrize(
    ('told', 'shown', 'is_wrong'),
    [([64, 3, 0.9], 0.009, True), ([64, 0.64], 0.64, False), ([1.02], 1.02, False)],
)
def test_a_gauge_that_counts_to_100_is_not_full_as_it_runs_out(told, shown, is_wrong):
    view = BatteryView('/other')
    for percentage in told:
        view.read_state(BatteryState(percentage=float(percentage)))
    assert (view.percentage, bool(view.warning)) == (approx(shown), is_wrong)


def test_the_screen_fits_80_columns_and_gives_each_battery_a_row_when_it_is_short():
    pack = PackView('/front/battery_state', 0.0, 21.0, 0.0, True, 'over_temperature')
    loads = {f'wheel_motor_{i}': 100.0 for i in range(8)}
    view = BatteryView('/battery_state', level='CRITICAL, cut off: empty', consumers_w=loads)
    view.packs = {'front': pack}
    lines = [line.plain for line in screen([view], 80, 24)]
    assert max(map(len, lines)) <= 80
    assert all(f'{name} 100.0 W' in ''.join(lines) for name in loads)
    assert 'cut off: over_temperature' in ''.join(lines)
    assert len(screen([view] * 10, 80, 24)) == 11
