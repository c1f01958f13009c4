"""`sim-power demo`, end to end."""

import json
import subprocess
import sys

from pytest import approx


def demo(env, *args):
    command = [sys.executable, '-m', 'sim_power', 'demo', *map(str, args)]
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_one_robot_cycles_and_every_consumer_draws(env, tmp_path):
    plot = tmp_path / 'demo.png'
    result = json.loads(demo(env, '--json', '--plot', plot))
    assert result['dockings'] == 3
    assert 0.15 < result['min_percentage'] < 0.3 < result['final_percentage']
    assert result['consumers_wh'].keys() == {'computer', 'drive', 'body', 'brush'}
    assert result['consumers_wh']['computer'] == approx(12 * result['duration_s'] / 3600)
    assert min(result['consumers_wh'].values()) > 0.01
    assert plot.read_bytes().startswith(b'\x89PNG')


def test_a_fleet_queues_and_its_worn_robot_strands(env, tmp_path):
    screen = demo(env, '--robots', 5, '--plot', tmp_path / 'fleet.svg')
    assert 'Stranded: r2.' in screen
    assert int(screen.partition('Longest queue at a dock: ')[2].partition('.')[0]) >= 1
