"""The diagnostics, `top`, `monitor` and `Probe` on banks, sources and shed consumers."""

import json
import sys

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from pytest import approx
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float64MultiArray

from sim_power.cli.top_display import screen
from sim_power.devices.meter import Reading
from sim_power.devices.switch_rule import ALWAYS, SwitchRule
from sim_power.ros.battery_view import BatteryView, PackView
from sim_power.ros.conversions import reading_message
from sim_power.testing import Probe
from support.packs import P

COMMAND = [sys.executable, '-m', 'sim_power']
PACK = P | {'kind': 'battery', 'capacity': 0.1, 'initial_percentage': 0.55}
# Until the lidar is shed at 36 s, 1 A comes from the front pack. Then the cell carries the rest.
ROVER = {
    'bank': {'kind': 'battery_bank', 'batteries': ['front', 'rear'], 'policy': 'priority'},
    'front': PACK,
    'rear': PACK,
    'cell': {'kind': 'power_source', 'power': 12, 'fuel_wh': 1},
    'computer': {'kind': 'constant_consumer', 'power_load': 12},
    'lidar': {'kind': 'constant_consumer', 'power_load': 24, 'shed_percentage': 0.5},
}


def probe_of(graph, robot=None):
    return Probe(robot, domain_id=int(graph.env['ROS_DOMAIN_ID']))


def printed_json(graph, process):
    graph.wait_for(lambda: not process.is_running)
    return json.loads(process.output[process.output.index('{\n') :])


def prints(graph, process, text, each=None):
    """Wait until a process prints `text` anew."""
    seen = len(process.output)
    graph.wait_for(lambda: text in process.output[seen:], each, detail=lambda: f'no {text!r}')


def test_a_bank_is_one_battery_with_its_packs_its_sources_and_what_it_shed(graph, tmp_path):
    graph.run(ROVER)
    states = graph.battery()
    top = graph.spawn(*COMMAND, 'top', '--interval', 0.2)
    watch = [*COMMAND, 'monitor', '--duration', 60, '--reserve', 0.4]
    plot = tmp_path / 'run.svg'
    as_json, as_text = graph.spawn(*watch, '--json'), graph.spawn(*watch, '--plot', plot)
    graph.wait_for(lambda: graph.output.count('watching /battery_state') == 2)
    graph.play(60, step=1)
    states.now()
    look = graph.spawn(*COMMAND, 'top', '--json')

    books = graph.books('/bank')
    assert sorted(key for key in books if key.endswith(' (W)')) == ['/computer (W)', '/lidar (W)']
    assert '/cell (Wh)' not in books and 'from floor (Wh)' not in books
    assert books['source /cell (Wh given)'] == approx(0.2)
    assert (books['consumer /lidar state'], books['turned away (Wh)']) == ('shed', approx(0))

    result = printed_json(graph, as_json)
    assert (result['failures'], result['warnings']) == ([], [])
    (figures,) = result['batteries'].values()
    assert figures['consumers_wh'] == approx({'computer': 0.2, 'lidar': 0.24})
    assert figures['sources_wh'] == approx({'cell': 0.2})
    assert figures['shed'] == {'lidar': approx({'seconds': 24, 'energy_wh': 0.16})}
    assert figures['packs']['front'] == {'final_percentage': approx(0.45), 'cutoff': None}
    assert not {'turned_away_wh', 'floor_wh'} & figures.keys()
    graph.wait_for(lambda: not as_text.is_running)
    assert 'Source cell gave 0.200 Wh, and has 0.800 Wh of fuel left.' in as_text.output
    assert 'Shed: lidar for 24 s, which saved 0.160 Wh.\nPack front ends at 45.0%' in as_text.output
    assert all(label in plot.read_text() for label in ('front', 'lidar shed', 'Sources (W)'))

    (view,) = printed_json(graph, look)['batteries']
    assert (view['consumers_w'], view['shed']) == ({'computer': 12, 'lidar': 0}, ['lidar'])
    assert view['sources'] == {'cell': {'power_w': 12, 'fuel_wh': approx(0.8), 'state': 'on'}}
    assert view['packs']['rear']['topic'] == '/rear/battery_state'
    assert graph.set('rear', present=False).successful
    prints(
        graph, top, 'computer 12.0 W  shed: lidar  sources: cell 12.0 W (0.8 Wh of fuel)\n  pack'
    )
    graph.wait_for(lambda: top.output.endswith('absent\n'))
    assert 'battery_state' not in top.output.rpartition('\n/battery_state')[2]

    for name in ('front', '/rear/battery_state'):
        with pytest.raises(AssertionError, match=r'is a pack .* give /bank'), probe_of(graph, name):
            pass


def test_top_shows_unserved_loads_drops_stopped_ones_and_mends_a_wrong_scale(graph):
    battery = P | {'initial_percentage': 0.0, 'allow_charging': False}
    graph.run({'battery': battery, 'computer': ROVER['computer']})
    top = graph.spawn(*COMMAND, 'top', '--interval', 0.1)
    loads = graph.publisher(Float64MultiArray, 'power/loads')
    graph.send(loads, reading_message(Reading('/arm\x1b[2J', 0.0, 5.0, 0.0, 1.0, 0.0)))
    prints(graph, top, r'cut off: empty  unserved: arm\x1b[2J 5.0 W, computer 12.0 W')
    graph.send(graph.publisher(Bool, 'power/charger_present'), Bool(data=True))
    prints(graph, top, 'cut off: empty  dock: docked  arm')
    graph.play(20, step=1)
    prints(graph, top, 'dock: docked  computer 12.0 W\n')
    books = graph.books()
    assert (books['consumer /arm\x1b[2J state'], books['/arm\x1b[2J (W)']) == ('stopped', 0)

    other = graph.publisher(BatteryState, '/other', listeners=0, reliable=False)
    lookalike = {
        'state topic': '/other',
        'bus': '/x',
        'time remaining (s)': '1',
        'pack a topic': '',
    }
    status = DiagnosticStatus(values=[KeyValue(key=k, value=v) for k, v in lookalike.items()])
    diagnostics = graph.publisher(DiagnosticArray, '/diagnostics')

    def drive():
        other.publish(BatteryState(voltage=12.0, percentage=64.0))
        diagnostics.publish(DiagnosticArray(status=[status]))

    prints(
        graph, top, '/other  64.0%  12.00 V  +0.00 A  left -  unknown  warning: wrong scale', drive
    )


def test_a_floor_keeps_no_reserve_and_idle_sources_and_shed_loads_are_no_warning(graph):
    battery = P | {'capacity': 0.1, 'initial_percentage': 0.4, 'floor_percentage': 0.4}
    graph.run({'battery': battery, 'computer': ROVER['computer']})
    states, loads = graph.battery(), graph.publisher(Float64MultiArray, 'power/loads')
    assert graph.set('battery', consumer_timeout=1000.0).successful
    # Readings from another process, of which the battery knows only what they drew.
    devices = {
        '/panel': (0.0, SwitchRule(True, *ALWAYS)),
        '/lidar': (36.0, SwitchRule(False, 0.5, 0.6)),
    }
    for name, (watts, terms) in devices.items():
        graph.send(loads, reading_message(Reading(name, 0.0, watts, 0.0, 1.0, 0.0, terms)))
    with probe_of(graph) as probe:
        graph.play(30, step=1)
        graph.wait_for(lambda: probe.duration_s == 30)
        assert probe.floor_wh == graph.books()['from floor (Wh)'] == approx(0.1)
        assert probe.shed == {'lidar': approx({'seconds': 30, 'energy_wh': 0.3})}
        assert (probe.sources_wh, probe.packs) == ({'panel': 0}, {})

        probe.set('battery', allow_charging=False)
        surplus = Reading('/panel', 30.0, -48.0, 0.0, 1.0, 0.0, devices['/panel'][1])
        graph.send(loads, reading_message(surplus))
        states.now()
        graph.play(40, step=1)
        graph.wait_for(lambda: probe.duration_s == 40)
    assert probe.turned_away_wh == approx(0.1)
    with pytest.warns(UserWarning) as told, pytest.raises(AssertionError, match='cannot be judged'):
        probe.check(reserve=0.3)
    (warning,) = told
    assert '0.1 Wh made up by floor_percentage' in str(warning.message)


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
