"""A battery and its loads, stepped as a `PowerSystem`."""

import math
import statistics
from types import SimpleNamespace as Message

import pytest
from pytest import approx

from sim_power import InputError, PowerSystem
from sim_power.core.files import shipped_file
from support.missions import constant
from support.packs import SLOPED, P
from support.stepped import data, joint_state, joules, play

HALF = P | {'initial_percentage': 0.5}
STORE = {'total_capacity': 36000, 'capacity_on_start': 30000}
SIMPLE = STORE | {'mode': 'simple_discharge', 'drain_rate': 4}


def start(watts=24, battery=P, **values):
    system = PowerSystem({'battery': battery | values, 'computer': constant(watts)})
    system.part.estimates_time = True
    return system


def battery(system):
    return system.part.bus.battery


def test_too_much_power_is_a_brownout():
    system = start(240, resistance=0.1)
    state = system.step(0)
    assert (state.current_a, state.voltage_v) == approx((-10.455, 22.954), abs=1e-3)
    system.set('computer', power_load=2000)
    state = system.step(0)
    assert (state.current_a, state.voltage_v, state.cutoff) == (0, 24, 'brownout')


def test_the_time_remaining_outlasts_regeneration_and_follows_a_lasting_rise():
    system = start(0, load_topics=['drive'])
    for watts, until, mean in (
        (300, 40, 300),
        (-100, 80, 100),
        (300, 120, 500 / 3),
        (400, 520, 400),
    ):
        system.send('drive', data(watts))
        state = play(system, until, 10)
        assert system.part.time_remaining.seconds == approx(state.percentage * 240 * 3600 / mean)


def test_it_stays_full_on_the_dock_and_discharges_at_once_off_it():
    system = start(initial_percentage=0.99)
    system.send('power/charger_present', data(True))
    play(system, 40, 1)
    seen = {(system.step(10).percentage, battery(system).status) for _ in range(360)}
    assert seen == {(1, 'FULL')}
    system.send('power/charger_present', data(False))
    assert (system.step(0.1).current_a, battery(system).status) == (-1, 'DISCHARGING')


def test_time_scale_empties_the_pack_sooner_at_the_same_current():
    system = start(time_scale=80)
    state = play(system, 449, 1)
    assert (state.percentage, state.current_a) == approx((1 / 450, -1), rel=1e-4)
    play(system, 451, 1)
    assert battery(system).health == 'DEAD'


def test_metered_energy_is_pack_plus_charger_plus_unserved():
    system = start(240, SLOPED, initial_percentage=0.02, smooth_current_tau=2)
    for is_docked, until, step in ((False, 100, 0.5), (True, 500, 2), (False, 600, 0.5)):
        system.docked = is_docked
        play(system, until, step)
    totals = battery(system).energy_totals
    parts = (totals.pack, totals.charger, totals.unserved)
    assert min(map(abs, parts)) > 3600
    assert (sum(parts), joules(system, 'computer')) == approx((240 * 600,) * 2, rel=1e-6)


def test_parameters_act_at_once_and_keep_the_charge():
    system = start()
    play(system, 3600, 60)
    system.set('battery', capacity=5)
    system.set('computer', power_load=48)
    assert play(system, 5400, 60).percentage == approx(0.7, abs=1e-6)
    system.set('battery', ocv_percentages='[0, 0.5, 1]', ocv_voltages=[20, 24, 29])
    system.set('battery', set_percentage=0.25)
    state = system.step(0)
    assert (state.percentage, state.voltage_v) == (0.25, 22)


def test_plain_load_topics_and_the_ambient_topic():
    topics = {'load_topics': ['lamp'], 'ambient_temperature_topic': 'air'}
    system = start(0, compute_temperature=True, **topics)
    system.send('lamp', data(240.0))
    system.send('air', Message(temperature=5.0))
    state = play(system, 1000, 10)
    assert state.percentage == approx(1 - 1000 / 3600, abs=1e-6)
    assert state.temperature_c == approx(5 + 20 / math.e, abs=1e-4)


@pytest.mark.parametrize(('watts', 'percentage'), [(30, 0.55), (390, 0.4)])
def test_the_loads_share_a_docks_supply_with_the_pack(watts, percentage):
    system = start(watts, HALF, charge_current=10, charger_power=150)
    system.docked = True
    assert system.step(360).percentage == approx(percentage)


def test_it_charges_to_its_limit_and_on_to_a_new_one():
    limits = {'charge_current': 10, 'charger_power': 150, 'charge_limit_percentage': 0.8}
    system = start(0, initial_percentage=0.7, **limits)
    system.docked = True
    assert (system.step(3600).percentage, battery(system).status) == (approx(0.8), 'NOT_CHARGING')
    system.set('battery', charge_limit_percentage=0.9)
    assert system.step(3600).percentage == approx(0.9)


def test_the_mowers_health_goes_from_overvoltage_to_good_to_dead():
    system = PowerSystem(shipped_file('config/mower.yaml'), {'initial_voltage': 29})
    for time, volts, health in (
        (59, 28.705, 'OVERVOLTAGE'),
        (61, 28.695, 'GOOD'),
        (1459, 21.705, 'GOOD'),
        (2000, 21.7, 'DEAD'),
    ):
        assert (play(system, time, 1).voltage_v, battery(system).health) == (approx(volts), health)


def test_a_biased_and_noisy_gauge_repeats_from_its_seed_and_leaves_the_charge_alone():
    system, runs = start(0, HALF), []
    for seed in (1, 1, 2):
        system.reset()
        system.set('battery', gauge_bias=0.1, gauge_noise=0.02, fault_seed=seed)
        runs.append([])
        for _ in range(30):
            assert system.step(1).percentage == 0.5
            runs[-1].append(system.part.gauge())
    assert runs[0] == runs[1] != runs[2]
    assert (statistics.mean(runs[0]), statistics.stdev(runs[0])) == approx((0.6, 0.02), abs=0.012)
    system.set('battery', gauge_bias=0, gauge_noise=0)
    assert system.part.gauge() == 0.5


def test_a_sudden_loss_of_capacity_drains_it_faster():
    system = start(24, HALF)
    system.set('battery', capacity_loss=0.5)
    assert play(system, 1800, 10).percentage == approx(0.4)


def check_shows(system, stored, seconds, level):
    assert system.step(0).percentage == approx(stored / 36000, abs=1e-6)
    assert system.part.time_remaining.seconds == approx(seconds, rel=1e-3)
    assert battery(system).level(system.part.gauge()) == level


def test_a_simple_discharge_goes_from_ok_to_low_to_critical():
    system = start(500, SIMPLE)
    check_shows(system, 30000, 7500, 'OK')
    play(system, 6000, 100)
    check_shows(system, 6000, 1500, 'LOW')
    play(system, 7200, 100)
    check_shows(system, 1200, 300, 'CRITICAL')
    play(system, 7600, 100)
    check_shows(system, 0, 0, 'CRITICAL')
    assert battery(system).health == 'DEAD'


def test_drain_rate_charge_and_health_are_set_while_it_runs():
    system = start(0, SIMPLE, drain_rate=0)
    play(system, 100, 10)
    check_shows(system, 30000, math.inf, 'OK')

    system.set('battery', drain_rate=100)
    check_shows(system, 30000, 300, 'OK')
    play(system, 200, 10)
    check_shows(system, 20000, 200, 'OK')
    with pytest.raises(InputError, match='at least 0'):
        system.set('battery', drain_rate=-1.0)

    system.set('battery', set_percentage=0.1)
    check_shows(system, 3600, 36, 'LOW')

    system.set('battery', healthy=False)
    play(system, 210, 10)
    check_shows(system, 2600, 26, 'UNHEALTHY')
    assert battery(system).health == 'UNSPEC_FAILURE'
    system.set('battery', healthy=True)
    check_shows(system, 2600, 26, 'LOW')


def test_four_rotors_drain_an_energy_store():
    rotors = {'kind': 'rotor_consumer', 'constant_power': 10, 'input_timeout': 2}
    store = STORE | {'mode': 'energy', 'time_remaining_window': 1}
    system = PowerSystem({'battery': store, 'rotors': rotors})
    system.part.estimates_time = True
    spinning = joint_state([500.0, 500.0, -500.0, -500.0], [0.1] * 4, 'abcd')
    assert system.step(0).loads_w['rotors'] == 10

    state = play(system, 21, 1, 'joint_states', lambda time: spinning)
    assert (state.loads_w['rotors'], state.current_a) == approx((210, -210 / 12))
    left = 30000 - 10 - 20 * 210
    check_shows(system, left, left / 210, 'OK')

    system.set('battery', set_percentage=0.5)
    system.set('rotors', rotor_power_coefficient=2)
    assert system.step(0).loads_w['rotors'] == approx(410)
    play(system, 51, 1, 'joint_states', lambda time: spinning)
    left = 18000 - 30 * 410
    check_shows(system, left, left / 410, 'LOW')
