"""`sim-power top` on a real graph."""

import json
import os
import pty
import select
import signal
import subprocess
import sys

from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState

from support.graph import odometry
from support.packs import P

TOP = [sys.executable, '-m', 'sim_power', 'top']


def start_robot(graph):
    nodes = {
        'battery': P | {'initial_percentage': 0.1},
        'computer': {'kind': 'constant_consumer', 'power_load': 24},
        'dock_detector': {'pose_source': 'odometry', 'dock_poses': [0, 0, 0]},
    }
    graph.run(nodes, '--robots', 'r1')
    graph.send(graph.publisher(Odometry, 'r1/ground_truth/odom'), odometry(0, x=0.072))


def test_plain_lines_show_our_batteries_and_anyone_elses(graph):
    start_robot(graph)
    other = graph.publisher(BatteryState, '/other', listeners=0, reliable=False)
    state = BatteryState(voltage=12.0, current=-2.0, charge=1.0, percentage=0.5)
    top = graph.spawn(*TOP, '--interval', 0.2)
    graph.wait_for_log(
        '/r1/battery_state  10.0%  24.00 V  -1.00 A  left 1 h 0 min  discharging, LOW  '
        'dock: 7.2 cm from the contacts, limit 5.0  computer 24.0 W'
    )
    graph.wait_for_log('/other  50.0%  12.00 V  -2.00 A  left 30 min', lambda: other.publish(state))
    assert top.stop() == 0
    assert '\x1b' not in top.output


def test_on_a_terminal_it_draws_a_table(graph):
    start_robot(graph)
    screen, (ours, theirs) = bytearray(), pty.openpty()
    env = graph.env | {'TERM': 'xterm', 'COLUMNS': '100', 'LINES': '30'}

    def read():
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 4096))

    with subprocess.Popen(TOP, env=env, stdin=theirs, stdout=theirs) as top:
        try:
            graph.wait_for(lambda: b'loads: computer 24.0 W' in screen, each=read)
        finally:
            top.send_signal(signal.SIGINT)
            graph.wait_for(lambda: top.poll() is not None, each=read)
    os.close(ours)
    os.close(theirs)
    assert top.returncode == 0
    assert b'Voltage' in screen


def test_with_no_battery_one_look_exits_with_1(graph):
    top = graph.spawn(*TOP, '--json')
    assert top.wait() == 1
    assert json.loads(top.output) == {'batteries': []}


def test_one_look_waits_for_the_whole_picture(graph):
    start_robot(graph)
    top = graph.spawn(*TOP, '--json')
    graph.wait_for(lambda: not top.is_running)
    (battery,) = json.loads(top.output)['batteries']
    assert (battery['current_a'], battery['consumers_w']) == (-1, {'computer': 24})
