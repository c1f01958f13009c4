"""Tables, RC pairs, temperature laws and scaling, against closed forms and NREL's thevenin."""

import math

import numpy as np
import pytest
from pytest import approx

from sim_power.core.errors import InputError
from support.packs import P, pack

CELL = {
    'capacity': 3.0,
    'ocv_percentages': [0.0, 0.1, 0.5, 1.0],
    'ocv_voltages': [3.0, 3.4, 3.7, 4.2],
    'resistance': 0.03,
    'rc_resistances': [0.01, 0.02],
    'rc_time_constants': [5.0, 120.0],
    'resistance_percentages': [0.1, 0.4, 1.0],
    'resistance_factors': [2.0, 1.0, 1.1],
    'rc_resistance_factors': [3.0, 1.0, 1.0, 1.5, 1.0, 0.8],
    'resistance_activation': 2000.0,
    'rc_activations': [6000.0, 3000.0],
    'compute_temperature': True,
    'heat_capacity': 50.0,
    'heat_dissipation_rate': 0.1,
    'cutoff_voltage': 2.6,
    'max_discharge_current': 20.0,
}


@pytest.mark.parametrize(('percentage', 'volts'), [(1, 4.2), (0.75, 3.95), (0.05, 3.2), (0, 3.0)])
def test_the_table_is_interpolated(percentage, volts):
    assert pack(CELL, initial_percentage=percentage).voltage == approx(volts)


def test_stored_energy_is_the_area_under_the_table():
    assert pack(CELL).energy_wh == approx(3 * (0.1 * 3.2 + 0.4 * 3.55 + 0.5 * 3.95))


@pytest.mark.parametrize('dt', [0.01, 1, 30])
def test_pairs_charge_and_relax_exponentially_for_any_step(dt):
    battery = pack(resistance=0.05, rc_resistances=[0.02, 0.1], rc_time_constants=[10, 100])
    fast, slow = 0.02 * 5 * -math.expm1(-3), 0.1 * 5 * -math.expm1(-0.3)
    for _ in range(round(30 / dt)):
        battery.step(dt, 0, amps=5)
    assert battery.voltage == approx(24 - 0.25 - fast - slow, abs=1e-9)
    for _ in range(round(30 / dt)):
        battery.step(dt, 0)
    assert battery.voltage == approx(24 - fast * math.exp(-3) - slow * math.exp(-0.3), abs=1e-9)


@pytest.mark.parametrize(('percentage', 'factor'), [(0.05, 2.0), (0.25, 1.5), (0.7, 1.05)])
@pytest.mark.parametrize('celsius', [-10, 25, 45])
def test_resistance_follows_its_factors_and_arrhenius(percentage, factor, celsius):
    battery = pack(CELL, initial_percentage=percentage, temperature=celsius)
    rested = battery.voltage
    battery.step(0, 0, amps=1)
    law = math.exp(2000 * (1 / (273.15 + celsius) - 1 / 298.15))
    assert rested - battery.voltage == approx(0.03 * factor * law)


def test_a_pack_with_no_temperature_of_its_own_follows_the_ambient():
    battery = pack(resistance=0.1, resistance_activation=3000)
    battery.ambient = 0
    battery.step(1, 0, amps=1)
    assert 24 - battery.voltage == approx(0.1 * math.exp(3000 * (1 / 273.15 - 1 / 298.15)))
    assert math.isnan(battery.temperature)


def test_energy_that_leaves_the_store_and_misses_the_load_is_heat():
    battery = pack(CELL, heat_dissipation_rate=0, heat_capacity=100)
    before = battery.energy_wh
    battery.step(1500, 15)
    lost = (before - battery.energy_wh) * 3600 - 15 * 1500
    assert (battery.temperature - 25) * 100 == approx(lost, rel=1e-4)


def test_seven_by_three_behaves_as_one_cell_under_a_twenty_first_of_the_load():
    cell, many = pack(CELL), pack(CELL, series=7, parallel=3)
    assert many.energy_wh == approx(21 * cell.energy_wh)
    for seconds, watts, docked in [(600, 20, False), (60, -8, False), (500, 1, True)]:
        cell.docked = many.docked = docked
        cell.step(seconds, watts)
        many.step(seconds, 21 * watts)
        assert (many.voltage, many.current) == approx((7 * cell.voltage, 3 * cell.current))
        assert (many.percentage, many.temperature) == approx((cell.percentage, cell.temperature))
    cell.docked = many.docked = False
    assert many.advance(1e5, 21 * 20) == approx(cell.advance(1e5, 20))
    assert many.cutoff == cell.cutoff == 'cutoff_voltage'


@pytest.mark.parametrize(
    ('values', 'words'),
    [
        ({'ocv_voltages': [4.2, 3.7, 3.4, 3.0]}, 'from empty to full'),
        ({'ocv_percentages': [0, 0.5, 0.5, 1]}, 'must rise'),
        ({'rc_time_constants': [5]}, 'give 2'),
        ({'rc_resistance_factors': [1, 1, 1]}, 'give 6'),
        ({'series': 7, 'cutoff_voltage': 21}, 'per cell'),
    ],
)
def test_tables_that_do_not_fit_together_are_refused_with_the_fix(values, words):
    with pytest.raises(InputError, match=words):
        pack(CELL, **values)


def test_a_frozen_pack_that_takes_a_trickle_is_not_declared_full():
    battery = pack(
        {**P, 'linear_coef': -4.0},
        resistance=0.05,
        resistance_activation=20000,
        temperature=-20,
        initial_percentage=0.3,
    )
    battery.docked = True
    battery.step(600, 0)
    assert (battery.status, battery.percentage) == ('CHARGING', approx(0.3, abs=0.001))


def thevenin_cell(thevenin):
    def ohms(base, factors, activation):
        def at(soc, kelvin):
            law = np.exp(activation * (1 / kelvin - 1 / 298.15))
            return base * np.interp(soc, CELL['resistance_percentages'], factors) * law

        return at

    fast, slow = ohms(0.01, [3.0, 1.0, 1.0], 6000), ohms(0.02, [1.5, 1.0, 0.8], 3000)
    return thevenin.Simulation(
        {
            'num_RC_pairs': 2,
            'soc0': 1.0,
            'capacity': 3.0,
            'ce': 1.0,
            'gamma': 0.0,
            'mass': 1.0,
            'isothermal': False,
            'Cp': 50.0,
            'T_inf': 278.15,
            'h_therm': 0.1,
            'A_therm': 1.0,
            'ocv': lambda soc: np.interp(soc, CELL['ocv_percentages'], CELL['ocv_voltages']),
            'M_hyst': lambda soc: 0.0,
            'R0': ohms(0.03, CELL['resistance_factors'], 2000),
            'R1': fast,
            'C1': lambda soc, kelvin: 5.0 / fast(soc, kelvin),
            'R2': slow,
            'C2': lambda soc, kelvin: 120.0 / slow(soc, kelvin),
        }
    )


@pytest.mark.parametrize('dt', [1.0, 20.0])
@pytest.mark.parametrize('mode', ['current_A', 'power_W'])
def test_voltage_agrees_with_nrel_thevenin_within_a_millivolt(mode, dt):
    thevenin = pytest.importorskip('thevenin', reason='thevenin, a test dependency, is missing')
    scale = 1.0 if mode == 'current_A' else 3.3
    steps = [(300, 3), (20, 8), (200, 0), (100, -3), (900, 5), (60, 0), (1300, 3.5)]
    experiment = thevenin.Experiment(rtol=1e-8, atol=1e-9)
    for seconds, load in steps:
        experiment.add_step(mode, load * scale, (float(seconds), round(seconds / dt) + 1))
    solution = thevenin_cell(thevenin).run(experiment)
    battery = pack(CELL, ambient_temperature=5, charge_voltage=4.5)  # theirs has no limit
    for i, (_, load) in enumerate(steps):
        theirs = solution.get_steps(i).vars
        ours = []
        for span in np.diff(theirs['time_s'], prepend=0.0):
            battery.step(float(span), *((0, load) if mode == 'current_A' else (load * scale, 0)))
            ours.append(battery.voltage)
        assert ours == approx(theirs['voltage_V'], abs=1e-3)
        assert battery.temperature + 273.15 == approx(theirs['temperature_K'][-1], abs=0.05)
    assert battery.percentage == approx(theirs['soc'][-1], abs=1e-4)
    assert 0 < battery.percentage < 0.15


def test_a_drop_lowers_what_the_chargers_voltage_reaches():
    low, usual = (
        pack(linear_coef=-4.0, initial_percentage=0.1, charge_voltage_drop=0.5, **values)
        for values in ({'charge_voltage': 23.5}, {})
    )
    for battery in (low, usual):
        battery.docked = True
        battery.step(4000, 0)
    assert (low.status, low.voltage) == ('NOT_CHARGING', approx(23))
    assert (usual.status, usual.charger_voltage) == ('FULL', 24.5)
