"""Many robots in one process, and docks that they share."""

import json

import pytest
from nav_msgs.msg import Odometry
from std_msgs.msg import String

from sim_power.core.files import shipped_file
from support.graph import odometry

FLEET = shipped_file('config/fleet.yaml')


def test_fifty_robots_each_have_their_own_frames_overrides_and_parameters(graph):
    graph.timeout = 300
    graph.run(FLEET, '--robots', ','.join(f'r{i}' for i in range(1, 51)))
    states = {robot: graph.battery(f'{robot}/battery_state') for robot in ('r1', 'r2', 'r50')}
    assert [s[0].header.frame_id for s in states.values()] == [f'{r}/base_link' for r in states]
    assert states['r2'][0].capacity == states['r1'][0].capacity / 2
    assert graph.set('r50/computer', power_load=100).successful
    assert states['r50'].next(lambda state: state.current < -4)
    assert states['r1'].next().current > -1


@pytest.mark.parametrize('groups', [['r1,r2'], ['r1', 'r2']], ids=['one process', 'two processes'])
def test_an_exclusive_dock_serves_who_came_first_and_then_the_next(graph, groups):
    for robots in groups:
        graph.run(FLEET, '--robots', robots)
    claims = graph.record(String, '/docks/occupancy')
    first, second = graph.battery('r2/battery_state'), graph.battery('r1/battery_state')
    poses = {r: graph.publisher(Odometry, f'{r}/ground_truth/odom') for r in ('r1', 'r2')}
    graph.wait_for(lambda: claims.reader.publisher_count() == len(groups))
    status = graph.record(String, 'r1/dock_detector/status')

    graph.set_time(0.2)
    graph.send(poses['r2'], odometry(0.2, x=2))
    first.next(lambda state: state.current > 0)
    claims.next()
    graph.set_time(0.4)
    graph.send(poses['r1'], odometry(0.4, x=2))
    status.becomes('on (2, 0), but it is serving /r2')
    assert second.next().current < 0
    waiting = claims.next(lambda message: '"/r1"' in message.data)
    assert json.loads(waiting.data) == {
        'robot': '/r1',
        'dock': '(2, 0)',
        'since': 0.4,
        'detector': '/r1/dock_detector',
        'served': False,
        'feeds': None,
    }

    graph.send(poses['r2'], odometry(0.4, x=1))
    second.next(lambda state: state.current > 0)
    assert first.next().current < 0
