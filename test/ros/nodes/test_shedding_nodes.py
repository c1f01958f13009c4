"""Load shedding, as real processes on a driven clock."""

import math

import pytest
from pytest import approx
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Float64, Float64MultiArray, MultiArrayDimension, String

import sim_power
from sim_power.devices.readings import RULE_MARK
from support.graph import WAYS
from support.missions import constant
from support.packs import SLOPED, P

LIDAR = constant(120) | {'shed_percentage': 0.5}
GATE = {'kind': 'power_gate', 'consumer': 'lidar', 'input_topic': 'raw', 'output_topic': 'scan'}
ROBOT = {'battery': P, 'lidar': LIDAR, 'computer': constant(120)}


def scan(frame_id):
    message = LaserScan(ranges=[1.0, math.inf])
    message.header.frame_id = frame_id
    return message


def powered(graph, consumer):
    recording = graph.record(Bool, f'{consumer}/powered', latched=True)
    recording.first()
    return recording


@pytest.mark.parametrize('way', WAYS)
def test_a_lidar_is_shed_at_its_level_and_its_scans_stop(graph, way):
    graph.run_as(way, ROBOT | {'gate': GATE})
    states, watts = graph.battery(), graph.record(Float64, 'lidar/power_load')
    lidar, computer = powered(graph, 'lidar'), powered(graph, 'computer')
    raw, scans = graph.publisher(LaserScan, 'raw'), graph.record(LaserScan, 'scan')

    def passes(frame_id):
        scans.first(
            lambda m: m.header.frame_id == frame_id, each=lambda: raw.publish(scan(frame_id))
        )

    states.first(lambda state: state.current == -10)
    assert states.at(1799).current == -10
    passes('before')
    state = states.at(1801)
    assert (state.current, state.percentage) == (-5, approx(0.5 - 1 / 7200))
    lidar.shows(False)
    watts.shows(0)
    states.now()  # a later update, by which the gate has heard too
    graph.send(raw, scan('shed'))
    assert states.at(5399).percentage == approx(1 / 7200, abs=1e-6)
    assert computer.values == [True]
    assert states.at(5401).percentage == approx(0)
    computer.shows(False)

    graph.change('battery', set_percentage=1.0)
    graph.set_time(5402)
    passes('after')
    assert {message.header.frame_id for message in scans} == {'before', 'after'}
    computer.shows(True)
    graph.change('computer', enabled=False)
    graph.wait_for(lambda: computer.values == [True, False, True, False])
    assert lidar.values == [True, False, True]


def test_shed_percentage_can_be_set_changed_and_unset_while_running(graph):
    graph.run_as('separate', {'battery': P | {'initial_percentage': 0.4}, 'lidar': constant(240)})
    states, lidar = graph.battery(), powered(graph, 'lidar')
    graph.change('lidar', shed_percentage=0.5)
    lidar.shows(False)
    assert states.at(360).percentage == approx(0.4)
    graph.change('lidar', shed_percentage=0.3)
    lidar.shows(True)
    assert states.at(1080).percentage == approx(0.3)
    lidar.shows(False)
    assert 'widen the gap' in graph.set('lidar', restore_percentage=0.3).reason
    graph.change('lidar', shed_percentage=math.nan)
    states.next(lambda state: state.current == -10)
    assert states.at(1440).percentage == approx(0.2)
    assert lidar.values == [True, False, True, False, True]
    assert graph.books()['/lidar (Wh)'] == approx(48)


def test_a_consumer_that_has_the_name_of_its_bus_does_not_speak_for_the_battery(graph):
    on_bus = {'power_bus': 'drive'}
    graph.run({'battery': P | on_bus, 'drive': constant(24) | on_bus | {'enabled': False}})
    states, bus = graph.battery(), powered(graph, 'drive')
    states.at(1)
    states.at(2)
    assert bus.reader.publisher_count() == 1
    assert bus.values == [True]


def test_junk_switches_and_junk_terms_are_skipped(graph):
    graph.run_as('separate', {'battery': P, 'lidar': LIDAR})
    states, lidar = graph.battery(), powered(graph, 'lidar')
    switches = graph.publisher(String, 'power/switches', latched=True)
    position = '{"/lidar": {"is_on": %s, "fuel_wh": %s}}'
    wrong_positions = [position % each for each in (('0', 'null'), ('false', 'NaN'), ('[]', '1'))]
    for text in ('', '7', '[' * 100_000, '{"/lidar": 1}', '{"/lidar": {}}', *wrong_positions):
        graph.send(switches, String(data=text))
    graph.wait_for_notice('skipped_message', '/power/switches')

    loads, inf, nan = graph.publisher(Float64MultiArray, 'power/loads'), math.inf, math.nan
    for terms in (
        (0, nan, nan, inf, 1, 0),
        (0, 0.6, 0.5, inf, 1, 0),
        (0, 0.5, 0.5 + 1e-12, inf, 1, 0),
        (0, -inf, 0.5, inf, 1, 0),
        (0, 0.1, 0.2, 0, 1, 0),  # a consumer with a tank
        (nan, -1, -1, inf, 1, 0),
        (1, -1, -1, -5, 1, 0),
        (1, -1, -1, 5e-324, 1, 0),
        (1, -1, -1, inf, 0, 0),
        (1, -1, -1, inf, 1, nan),
    ):
        message = Float64MultiArray(data=[float(n) for n in (0, -60, 0, 1, 0, RULE_MARK, *terms)])
        message.layout.dim = [MultiArrayDimension(label=f'junk {terms}')]
        graph.send(loads, message)
    graph.wait_for_notice('skipped_message', '/power/loads', 'levels')
    assert states.at(1800).percentage == approx(0.75)
    assert not [name for name in graph.books() if 'junk' in name]
    assert lidar.values == [True]
    graph.set_time(3601)
    lidar.shows(False)


@pytest.mark.parametrize('way', ['composed', 'separate'])
def test_a_bank_with_a_source_and_shedding_runs_as_simulate_says(graph, way):
    pack = SLOPED | {'kind': 'battery', 'capacity': 2.0}
    levels = {'start_percentage': 0.3, 'stop_percentage': 0.7}
    nodes = {
        'bank': {'kind': 'battery_bank', 'batteries': ['front', 'rear']},
        'front': pack | {'initial_percentage': 0.8},
        'rear': pack | {'initial_percentage': 0.6, 'capacity': 1.0, 'resistance': 0.12},
        'generator': {'kind': 'power_source', 'power': 200.0, 'fuel_wh': 70.0} | levels,
        'lidar': constant(60) | {'shed_percentage': 0.4, 'restore_percentage': 0.6},
        'computer': constant(40),
    }
    times = range(0, 4501, 150)
    offline = sim_power.simulate(
        graph.write(nodes), sim_power.Profile(time_s=times, power_w=[0.0] * len(times))
    )
    assert offline.summary['ended_by'] == 'profile'
    graph.run_as(way, nodes)
    states = graph.battery()
    states.first(lambda state: state.voltage * state.current == approx(-100))
    graph.record(Float64, 'generator/fuel_wh').first()
    for time, percentage in zip(offline.time_s[1:], offline.percentage[1:], strict=True):
        assert states.at(float(time)).percentage == approx(percentage, abs=1e-4), time
    assert graph.books('/bank')['/lidar (Wh)'] == approx(
        offline.summary['consumers_wh']['lidar'], rel=1e-3
    )
    for event in ('is shed', 'started', 'is back on', 'stopped', 'ran out of fuel'):
        assert event in graph.output
