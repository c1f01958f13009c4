"""The consumers that need only odometry, as real processes on a driven clock."""

import pytest
from nav_msgs.msg import Odometry
from pytest import approx
from std_msgs.msg import Bool, Float64

from sim_power.cli.main import main
from support.drives import rover_log
from support.graph import odometry
from support.packs import P

DRIVE = {'kind': 'drive_consumer', 'mass': 50}
DRONE = {
    'kind': 'multirotor_consumer',
    'mass': 2,
    'rotor_diameter': 0.25,
    'induced_factor': 1,
    'profile_factor': 0,
    'armed_topic': 'armed',
}


def mover(graph):
    """Return a function of a speed, which gives what publishes it at each tick."""
    publisher = graph.publisher(Odometry, 'odom')

    def at(speed):
        def publish(time):
            message = odometry(time, x=speed * time)
            message.twist.twist.linear.x = speed
            graph.send(publisher, message)

        return publish

    return at


@pytest.mark.parametrize('composed', [True, False], ids=['composed', 'separate'])
def test_a_drive_takes_a_payload_while_it_runs(graph, composed):
    graph.run({'battery': P, 'drive': DRIVE}, composed=composed)
    watts, at = graph.record(Float64, 'drive/power_load'), mover(graph)
    graph.wait_for(lambda: '/drive (Wh)' in graph.books())
    graph.play(2, 0.1, at(1.0))
    watts.becomes(approx(14))
    assert 'at least 0' in graph.set('drive', payload=-1.0).reason
    assert graph.set('drive', payload=25).successful
    watts.becomes(approx(21))
    graph.play(4, 0.1, at(1.0))
    graph.wait_for(lambda: graph.books()['/drive (Wh)'] * 3600 == approx(1.9 * 14 + 2 * 21, 1e-3))


def test_a_drive_survives_a_nan_and_starts_afresh_at_a_world_reset(graph):
    graph.run({'battery': P, 'drive': DRIVE})
    watts, at = graph.record(Float64, 'drive/power_load'), mover(graph)
    graph.play(0.1, 0.1, at(float('nan')))
    graph.wait_for_log('a speed is nan')
    graph.play(10, 0.5, at(1.0))
    watts.becomes(approx(14))
    graph.set_time(0.0)
    watts.becomes(0)
    graph.play(1.1, 0.1, at(2.0))
    watts.becomes(approx(28))
    assert graph.books()['/drive (Wh)'] * 3600 == approx(28, rel=1e-3)


def test_a_drone_is_armed_loaded_and_disarmed(graph):
    graph.run({'battery': P, 'rotors': DRONE})
    watts, at = graph.record(Float64, 'rotors/power_load'), mover(graph)
    armed = graph.publisher(Bool, 'armed')
    graph.send(armed, Bool(data=True))
    graph.play(1, 0.1, at(0.0))
    watts.becomes(approx(125.1, abs=0.05))
    assert graph.set('rotors', payload=0.5).successful
    watts.becomes(approx(174.8, abs=0.05))
    graph.send(armed, Bool(data=False))
    graph.play(2, 0.1, at(0.0))
    watts.becomes(0)


@pytest.mark.parametrize('logs', [1, 2], ids=['no interval', 'an interval'])
def test_the_nodes_run_a_calibrated_file_as_it_is(graph, logs):
    params, out = (
        graph.write({'battery': P | {'energy_uncertainty': 0.5}, 'drive': DRIVE}),
        'o.yaml',
    )
    paths = [rover_log(graph.folder / f'{seed}.csv', seed, rolling=0.06) for seed in range(logs)]
    assert main(['calibrate', *map(str, (params, *paths)), '-o', str(graph.folder / out)]) == 0
    graph.run(graph.folder / out, '--ros-args', '--params-file', graph.folder / out)
    watts, at = graph.record(Float64, 'drive/power_load'), mover(graph)
    graph.play(2, 0.1, at(1.0))
    watts.becomes(approx(42, rel=0.01))
    assert not graph.get('battery', 'energy_uncertainty') > 0.01
