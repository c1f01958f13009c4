"""The diagnostics, `top`, `monitor` and `Probe` on a running bank with a source and shedding."""

import json
import sys

import pytest
from pytest import approx
from std_msgs.msg import Float64MultiArray

from sim_power.devices.meter import Reading
from sim_power.ros.conversions import reading_message
from sim_power.testing import Probe
from support.packs import P
from support.watching import ROVER

COMMAND = [sys.executable, '-m', 'sim_power']


def probe_of(graph, robot=None):
    return Probe(robot, domain_id=int(graph.env['ROS_DOMAIN_ID']))


def printed_json(graph, process):
    graph.wait_for(lambda: not process.is_running)
    return json.loads(process.output[process.output.index('{\n') :])


def test_a_bank_is_one_battery_with_its_packs_its_sources_and_what_it_shed(graph):
    graph.run(ROVER)
    states = graph.battery()
    monitor = graph.spawn(*COMMAND, 'monitor', '--duration', 60, '--reserve', 0.4, '--json')
    graph.wait_for_log('watching /battery_state')
    graph.play(60, step=1)
    states.now()
    look = graph.spawn(*COMMAND, 'top', '--json')

    values = graph.books('/bank')
    assert sorted(key for key in values if key.endswith(' (W)')) == ['/computer (W)', '/lidar (W)']
    assert '/cell (Wh)' not in values and 'from floor (Wh)' not in values
    assert values['source /cell (Wh given)'] == approx(0.2)
    assert (values['consumer /lidar state'], values['turned away (Wh)']) == ('shed', approx(0))

    result = printed_json(graph, monitor)
    assert (result['failures'], result['warnings']) == ([], [])
    (figures,) = result['batteries'].values()
    assert figures['consumers_wh'] == approx({'computer': 0.2, 'lidar': 0.24})
    assert figures['sources_wh'] == approx({'cell': 0.2})
    assert figures['shed'] == {'lidar': approx({'seconds': 24, 'energy_wh': 0.16})}
    assert figures['packs']['front'] == {'final_percentage': approx(0.45), 'cutoff': None}
    assert not {'turned_away_wh', 'floor_wh'} & figures.keys()

    (view,) = printed_json(graph, look)['batteries']
    assert (view['consumers_w'], view['shed']) == ({'computer': 12, 'lidar': 0}, ['lidar'])
    assert view['sources'] == {'cell': {'power_w': 12, 'fuel_wh': approx(0.8), 'state': 'on'}}
    assert (view['percentage'], view['current_a']) == approx((0.5, 0))
    assert view['packs']['rear']['topic'] == '/rear/battery_state'

    with pytest.raises(AssertionError, match=r'is a pack .* give /bank'), probe_of(graph, 'front'):
        pass


def test_the_diagnostics_tell_of_a_floor_a_stopped_consumer_and_unserved_loads(graph):
    battery = P | {'capacity': 0.1, 'initial_percentage': 0.4, 'floor_percentage': 0.4}
    graph.run({'battery': battery, 'computer': ROVER['computer']})
    states, loads = graph.battery(), graph.publisher(Float64MultiArray, 'power/loads')
    graph.send(loads, reading_message(Reading('/arm', 0.0, 0.0, 0.0, 1.0, 0.0)))
    states.now()
    graph.play(30, step=1)
    values = graph.books()
    assert (values['consumer /arm state'], values['/arm (W)']) == ('stopped', 0)
    assert values['from floor (Wh)'] == approx(0.1)
    assert graph.set('battery', floor_percentage=0.0, set_percentage=0.0).successful
    graph.play(32, step=1)
    assert graph.books()['loads'] == 'unserved'
