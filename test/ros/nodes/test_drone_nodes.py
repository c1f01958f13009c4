"""A drone's battery modes and rotors, as real processes on a driven clock."""

import math

import pytest
from pytest import approx
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Float64, Header, String

from support.graph import stamp

STORE = {'total_capacity': 36000, 'capacity_on_start': 30000}
SIMPLE = STORE | {'mode': 'simple_discharge', 'drain_rate': 4}


class Gauge:
    def __init__(self, graph):
        self.states = graph.battery()
        self.left = graph.record(Float64, 'battery/time_remaining')
        self.level = graph.record(String, 'battery/level')

    def shows(self, joules, seconds, level):
        """Wait for these readings, and return the state."""
        state = self.states.next(lambda state: state.percentage == approx(joules / 36000, abs=1e-6))
        self.left.becomes(approx(seconds, rel=1e-3))
        self.level.becomes(level)
        return state


def test_a_simple_discharge_goes_from_ok_to_low_to_critical(graph):
    graph.run({'battery': SIMPLE, 'computer': {'kind': 'constant_consumer', 'power_load': 500}})
    gauge = Gauge(graph)
    assert gauge.shows(30000, 7500, 'OK').percentage == approx(0.8333, abs=5e-5)
    graph.play(6000, 100)
    gauge.shows(6000, 1500, 'LOW')
    graph.play(7200, 100)
    gauge.shows(1200, 300, 'CRITICAL')
    graph.play(7600, 100)
    assert (
        gauge.shows(0, 0, 'CRITICAL').power_supply_health == BatteryState.POWER_SUPPLY_HEALTH_DEAD
    )


def test_drain_rate_charge_and_health_are_set_while_it_runs(graph):
    graph.run({'battery': SIMPLE | {'drain_rate': 0}})
    gauge = Gauge(graph)
    graph.play(100, 10)
    gauge.states.now()
    gauge.shows(30000, math.inf, 'OK')

    assert graph.set('battery', drain_rate=100).successful
    gauge.shows(30000, 300, 'OK')
    graph.play(200, 10)
    gauge.shows(20000, 200, 'OK')
    assert 'at least 0' in graph.set('battery', drain_rate=-1.0).reason

    assert graph.set('battery', set_percentage=0.1).successful
    gauge.shows(3600, 36, 'LOW')

    assert graph.set('battery', healthy=False).successful
    graph.play(210, 10)
    failed = gauge.shows(2600, 26, 'UNHEALTHY')
    assert failed.power_supply_health == BatteryState.POWER_SUPPLY_HEALTH_UNSPEC_FAILURE
    assert graph.set('battery', healthy=True).successful
    gauge.shows(2600, 26, 'LOW')


@pytest.mark.parametrize('composed', [True, False], ids=['composed', 'separate'])
def test_four_rotors_drain_an_energy_store(graph, composed):
    rotors = {'kind': 'rotor_consumer', 'constant_power': 10, 'input_timeout': 2}
    battery = STORE | {'mode': 'energy', 'time_remaining_window': 1}
    graph.run({'battery': battery, 'rotors': rotors}, composed=composed)
    gauge, watts = Gauge(graph), graph.record(Float64, 'rotors/power_load')
    joints = graph.publisher(JointState, 'joint_states')
    graph.wait_for(lambda: graph.books().get('/rotors (W)') == 10)

    def spin(time):
        message = JointState(header=Header(stamp=stamp(time)), name=list('abcd'))
        message.velocity, message.effort = [500.0, 500.0, -500.0, -500.0], [0.1] * 4
        graph.send(joints, message)

    graph.play(21, 1, spin)
    watts.becomes(approx(210))
    left = 30000 - 10 - 20 * 210
    assert gauge.shows(left, left / 210, 'OK').current == approx(-210 / 12)

    assert graph.set('battery', set_percentage=0.5).successful
    assert graph.set('rotors', rotor_power_coefficient=2).successful
    watts.becomes(approx(410))
    graph.play(51, 1, spin)
    left = 18000 - 30 * 410
    gauge.shows(left, left / 410, 'LOW')
