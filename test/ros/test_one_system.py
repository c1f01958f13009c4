"""One table of systems gives one summary on live nodes, in replay, and in every offline way."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry, Path
from pytest import approx
from std_msgs.msg import Bool, Float64

import sim_power
from sim_power.testing import Probe
from support import recordings as r
from support.drives import table
from support.graph import odometry, pose
from support.missions import constant
from support.packs import SLOPED

# It drives 5 m in 11 s, and then waits, on a dock if the system has a weak one.
METRES, ARRIVAL, END = 5.0, 11, 20
TICKS = np.arange(10 * END) / 10
SPEEDS = np.clip(0.5 * np.minimum(TICKS + 0.05, ARRIVAL - TICKS - 0.05), 0.0, 0.5)
PACK = SLOPED | {'kind': 'battery', 'capacity': 0.03, 'initial_percentage': 0.9}
ROBOT = {
    'drive': {'kind': 'drive_consumer', 'mass': 100.0, 'consumer_idle_power': 2.0},
    'computer': constant(20),
    'path_estimator': {'speed': 0.5},
}
SYSTEMS = {
    'a plain pack': {'battery': PACK},
    'a bank': {
        'bank': {'kind': 'battery_bank', 'batteries': ['front', 'rear']},
        'front': PACK | {'resistance': 2.0},
        'rear': PACK | {'initial_percentage': 0.85, 'resistance': 3.0},
    },
    'a source': {
        'battery': PACK,
        'cell': {'kind': 'power_source', 'power': 60.0, 'start_percentage': 0.8, 'fuel_wh': 0.15},
    },
    'shedding': {'battery': PACK, 'lidar': constant(90) | {'shed_percentage': 0.45}},
    'a weak dock': {'battery': PACK | {'charger_power': 15.0}},
}
KEYS = ('energy_wh', 'charger_wh', 'final_percentage', 'min_percentage', 'consumers_wh')
KEYS += ('sources_wh', 'shed', 'packs')


def figures(summary):
    """Return, in one flat dict, the figures that every way of running has."""
    found = {}
    for key in KEYS:
        figure = summary.get(key, {})
        for name, each in figure.items() if isinstance(figure, dict) else [('', figure)]:
            parts = each if isinstance(each, dict) else {'': each}
            for part in parts.keys() & {'', 'seconds', 'final_percentage'}:
                found[key, name, part] = parts[part]
    return found


def stepped(nodes, docks):
    system = sim_power.PowerSystem(nodes)
    for time, speed in zip(TICKS, SPEEDS, strict=True):
        system.move(linear=(speed, 0, 0))
        system.docked = bool(docks and time >= ARRIVAL)
        system.step(0.1)
    return system.summary()


def replayed(nodes, docks, folder):
    bag = r.Recorder()
    for time, speed in zip(TICKS, SPEEDS, strict=True):
        bag.clock(time, 1 + time)
        bag.add(time + 0.001, '/odom', r.ODOMETRY, **r.odometry(1 + time, speed))
        bag.add(
            time + 0.002, '/power/charger_present', r.BOOL, data=bool(docks and time >= ARRIVAL)
        )
    bag.clock(END, 1 + END)
    return sim_power.simulate(nodes, bag.save(folder / 'bag')).summary


def estimated(graph):
    names = ('energy_wh', 'arrival_percentage')
    outputs = [graph.record(Float64, f'path_estimator/{name}', latched=True) for name in names]
    path = Path(poses=[PoseStamped(pose=pose(x)) for x in (0.0, METRES)])
    graph.send(graph.publisher(Path, 'plan'), path)
    return [output.first().data for output in outputs]


def live(graph, docks):
    states, wheels = graph.battery(), graph.publisher(Odometry, 'odom')
    charger = graph.publisher(Bool, 'power/charger_present')

    def drive(time):
        message = odometry(time)
        message.twist.twist.linear.x = np.interp(time, TICKS, SPEEDS)
        graph.send(wheels, message)

    with Probe(domain_id=int(graph.env['ROS_DOMAIN_ID'])) as probe:
        drive(0.0)
        graph.play(ARRIVAL, 0.1, drive)
        states.now()
        graph.send(charger, Bool(data=docks))
        states.now()
        graph.play(END, 0.1, drive)
        graph.wait_for(lambda: probe.duration_s == approx(END))
        return {key: getattr(probe, key.removeprefix('final_')) for key in KEYS}


@pytest.mark.parametrize('name', SYSTEMS)
def test_every_way_of_running_gives_one_summary(graph, name):
    nodes, docks = SYSTEMS[name] | ROBOT, name == 'a weak dock'
    way = {'x_m': [0, METRES], 'y_m': 0, 'speed_mps': 0.5}
    there = sim_power.simulate(nodes, table(graph.folder / 'there.csv', **way)).summary
    stay = {'wait_s': [0, END - ARRIVAL], 'docked': [0, docks]}
    planned = sim_power.simulate(nodes, table(graph.folder / 'route.csv', **way, **stay)).summary
    assert planned['ended_by'] == 'profile' and planned['duration_s'] == approx(END)

    graph.run(nodes)
    graph.battery()
    assert estimated(graph) == approx([there['energy_wh'], there['final_percentage']], rel=1e-3)
    for summary in (
        stepped(nodes, docks),
        replayed(nodes, docks, graph.folder),
        live(graph, docks),
    ):
        assert figures(summary) == approx(figures(planned), rel=1e-3)
