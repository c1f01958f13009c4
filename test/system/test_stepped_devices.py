"""Consumers and sources that are sent messages, in a `PowerSystem`."""

import math
from types import SimpleNamespace as Message

import pytest
from pytest import approx

from sim_power import InputError, PowerSystem
from support.motion import fields
from support.packs import P
from support.stepped import data, joint_state, joules, odometry, play, wrench


def start(kind, **values):
    return PowerSystem({'battery': P, 'load': {'kind': kind, **values}})


def watts(system):
    return system.step(0).loads_w['load']


def moving(speed):
    return lambda time: odometry(speed, x=speed * time)


def test_a_running_motor_takes_a_whole_winding_and_then_pays_to_hold_still():
    system = start('motor_consumer')
    system.send('joint_states', joint_state([0.0], [30.0]))
    with pytest.raises(InputError, match='without torque_constant'):
        system.set('load', winding_resistance=0.4)
    assert watts(system) == 0
    system.set('load', torque_constant=3.0, winding_resistance=0.4)
    assert watts(system) == approx(40)


def test_torque_can_come_from_a_wrench():
    system = start('motor_consumer', joints=['wheel'], wrench_topics=['ft'], wrench_axis='y')
    system.send('ft', wrench(torque=(9.0, -2.0, 0.0)))
    system.send('joint_states', joint_state([10.0], [0.0]))
    assert watts(system) == 20


def test_a_lift_through_zero_height_costs_its_potential_energy_over_the_efficiency():
    system = start('mechanical_energy_consumer', mass=10, efficiency=0.5)
    play(system, 22, 0.1, 'ground_truth/odom', lambda time: odometry(z=max(time - 2, 0) / 10 - 1))
    assert joules(system, 'load') == approx(392)


def test_a_drive_takes_a_payload_while_it_runs():
    system = start('drive_consumer', mass=50)
    play(system, 2, 0.1, 'odom', moving(1.0))
    assert watts(system) == approx(14)
    with pytest.raises(InputError, match='at least 0'):
        system.set('load', payload=-1.0)
    system.set('load', payload=25)
    assert watts(system) == approx(21)
    play(system, 4, 0.1, 'odom', moving(1.0))
    assert joules(system, 'load') == approx(1.9 * 14 + 2 * 21, rel=1e-3)


def test_a_drone_is_armed_loaded_and_disarmed():
    ideal = {'induced_factor': 1, 'profile_factor': 0}
    system = start('multirotor_consumer', mass=2, rotor_diameter=0.25, armed_topic='armed', **ideal)
    system.send('armed', data(True))
    play(system, 1, 0.1, 'odom', moving(0.0))
    assert watts(system) == approx(125.1, abs=0.05)
    system.set('load', payload=0.5)
    assert watts(system) == approx(174.8, abs=0.05)
    system.send('armed', data(False))
    play(system, 2, 0.1, 'odom', moving(0.0))
    assert watts(system) == 0


@pytest.mark.parametrize(
    ('wiring', 'topic', 'command'),
    [({}, 'cmd_thrust', 31.0), ({'propeller_speed_topic': 'speed'}, 'speed', 66.19)],
    ids=['thrust', 'propeller speed'],
)
def test_a_thruster_follows_thrust_speed_through_the_water_and_efficiency(wiring, topic, command):
    tethys = {'thrust_coefficient': 0.004422, 'propeller_diameter': 0.2}
    topics = {'odometry_topic': 'odom', 'ocean_current_topic': 'ocean_current'}
    system = start('thruster_consumer', **tethys, **topics, **wiring)
    system.send(topic, data(command))
    assert watts(system) == approx(21.8, abs=0.05)
    play(system, 100, 1)

    system.send('odom', odometry(2.231))
    assert watts(system) == approx(75.4, abs=0.05)
    play(system, 200, 1)
    assert joules(system, 'load') == approx((21.8 + 75.4) * 100, rel=0.001)

    system.send('ocean_current', fields((2.231, 0.0, 0.0)))
    assert watts(system) == approx(21.8, abs=0.05)
    system.set('load', efficiency=0.5)
    assert watts(system) == approx(43.55, abs=0.05)


def test_a_panel_follows_the_robots_attitude_and_the_sun():
    panel = {'kind': 'solar_panel', 'area': 0.5, 'efficiency': 0.2, 'irradiance': 1000.0}
    panels = {name: panel | {'sun_direction_topic': f'{name}_sun'} for name in ('plain', 'stamped')}
    system = PowerSystem({'battery': P | {'initial_percentage': 0.5}, **panels})

    def outputs_at(degrees):
        system.send('odom', odometry(pitch=math.radians(degrees)))
        return list(system.step(0).sources_w.values())

    assert system.step(0).sources_w['plain'] == 100
    for name in panels:
        system.send(f'{name}_sun', fields((0.0, 0.0, 1.0)))
    assert outputs_at(60) == approx([50, 50])
    assert system.step(360).percentage == approx(0.5 + 2 * 5 / 240)
    assert outputs_at(120) == [0, 0]
    low = fields((-math.sqrt(3), 0.0, 1.0))
    system.send('plain_sun', low)
    system.send('stamped_sun', Message(vector=low))
    assert outputs_at(0) == approx([50, 50])
    assert outputs_at(60) == [0, 0]  # away from the sun
    assert system.step(360).percentage == approx(0.5 + 2 * 5 / 240)
