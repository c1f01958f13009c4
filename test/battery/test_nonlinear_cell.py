"""Butler-Volmer kinetics and diffusion, against closed forms and a general ODE solver."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from sim_power.battery.settings import BatterySettings, battery_spec
from support.packs import SLOPED, pack

KINETIC = {'rc_resistances': [0.5], 'rc_time_constants': [0.7], 'butler_volmer_voltage': 0.25}
DIFFUSION = {'diffusion_gains': [0.02, 0.05], 'diffusion_time_constants': [20.0, 600.0]}
LINEAR_CELL = {
    'capacity': 3.0,
    'ocv_percentages': [0.0, 0.02, 0.05, 0.1, 0.3, 0.5, 0.8, 0.98, 1.0],
    'ocv_voltages': [2.5, 3.0, 3.2, 3.3, 3.53, 3.65, 3.95, 4.14, 4.2],
    'resistance': 0.02,
    'rc_resistances': [0.01, 0.02],
    'rc_time_constants': [0.7, 100.0],
    'resistance_percentages': [0.0, 0.15, 0.4],
    'resistance_factors': [2.0, 1.2, 1.0],
    'rc_resistance_factors': [12.0, 2.0, 1.0, 3.0, 1.5, 1.0],
    'resistance_activation': 2000.0,
    'rc_activations': [7000.0, 3000.0],
    'compute_temperature': True,
    'heat_capacity': 60.0,
    'heat_dissipation_rate': 0.1,
}
CELL = LINEAR_CELL | DIFFUSION | {'butler_volmer_voltage': 0.25, 'diffusion_activation': 4000.0}
LFP = CELL | {
    'ocv_percentages': [0.0, 0.01, 0.04, 0.1, 0.3, 0.6, 0.7, 0.97, 0.99, 0.997, 1.0],
    'ocv_voltages': [2.0, 2.7, 3.05, 3.2, 3.28, 3.28, 3.32, 3.34, 3.37, 3.45, 3.6],
}


def run(battery, seconds, dt, watts=0.0, amps=0.0):
    steps = max(round(seconds / dt), 1)
    for _ in range(steps):
        battery.step(seconds / steps, watts, amps)


def held_back(seconds, rate):
    """What DIFFUSION holds back after a steady current of `rate` capacities an hour."""
    return rate * (0.02 * -math.expm1(-seconds / 20) + 0.05 * -math.expm1(-seconds / 600))


@pytest.mark.parametrize('dt', [0.01, 2])
@pytest.mark.parametrize('amps', [0.001, 8, -8])
def test_the_fastest_pair_rises_towards_the_asinh_of_its_linear_drop(amps, dt):
    pairs = {'rc_resistances': [0.1, 0.5], 'rc_time_constants': [30, 0.7]}
    battery = pack(**KINETIC | pairs, initial_percentage=0.5)
    run(battery, 2, dt, amps=amps)
    fast = 0.25 * math.asinh(amps * 0.5 / 0.25) * -math.expm1(-2 / 0.7)
    slow = 0.1 * amps * -math.expm1(-2 / 30)
    assert battery.voltage == approx(24 - fast - slow, abs=1e-9)


def test_a_load_that_jumps_far_beyond_the_linear_pairs_greatest_power_is_carried():
    cold = KINETIC | {'constant_coef': 3.6, 'resistance': 0.02, 'rc_resistances': [5.0]}
    battery = pack(**cold, cutoff_voltage=1.85, initial_percentage=0.5)
    watts = 10 * (3.6 - 10 * 0.02 - 0.25 * math.asinh(10 * 5 / 0.25))
    for load in (0.01, watts, -watts, watts, 0.0, watts):
        battery.step(30, load)
        assert battery.cutoff is None
    assert battery.current == approx(-10)


@pytest.mark.parametrize(('share', 'cutoff'), [(0.99, None), (1.01, 'brownout')])
def test_a_brownout_comes_at_the_greatest_power_that_the_kinetics_allow(share, cutoff):
    amps = np.linspace(0, 30, 3001)
    most = max(amps * (3.6 - 0.05 * amps - 0.25 * np.arcsinh(amps * 0.5 / 0.25)))
    battery = pack(**KINETIC, constant_coef=3.6, resistance=0.05)
    battery.step(100, share * most)
    assert battery.cutoff == cutoff


@pytest.mark.parametrize('dt', [0.5, 600])
@pytest.mark.parametrize('celsius', [25, -10])
def test_diffusion_holds_charge_back_from_the_voltage_and_returns_it_at_rest(celsius, dt):
    battery = pack(SLOPED | DIFFUSION, diffusion_activation=3000, temperature=celsius)
    law = math.exp(3000 * (1 / (273.15 + celsius) - 1 / 298.15))
    run(battery, 360, dt, amps=10)
    assert battery.percentage == approx(0.9)
    assert battery.energy_wh == approx(pack(SLOPED, initial_percentage=0.9).energy_wh)
    assert battery.voltage == approx(21 + 4.2 * (0.9 - law * held_back(360, 1)) - 0.5, abs=1e-9)
    run(battery, 300, dt)
    left = law * (held_back(660, 1) - held_back(300, 1))
    assert battery.voltage == approx(21 + 4.2 * (0.9 - left), abs=1e-9)


def test_resistances_are_read_at_the_surface():
    battery = pack(
        **DIFFUSION, resistance=0.1, resistance_percentages=[0, 1], resistance_factors=[3, 1]
    )
    battery.step(360, 0, amps=10)
    assert battery.voltage == approx(24 - (3 - 2 * (0.9 - held_back(360, 1))))


def test_the_tables_hold_level_beyond_their_ends_and_empty_goes_by_the_charge():
    battery = pack(SLOPED | DIFFUSION, initial_percentage=0.1)
    battery.step(350, 0, amps=10)
    assert (battery.voltage, battery.cutoff) == (approx(20.5), None)
    assert (battery.advance(100, 0, amps=10), battery.cutoff) == (approx(10), 'empty')
    battery.set_percentage(0.9)
    battery.step(350, 0, amps=-10)
    assert (battery.voltage, battery.status) == (approx(25.7), 'CHARGING')


def test_diffusion_follows_the_clock_and_not_time_scale():
    battery = pack(SLOPED | DIFFUSION, time_scale=10)
    battery.step(36, 0, amps=10)
    assert battery.voltage == approx(21 + 4.2 * (0.9 - held_back(36, 1)) - 0.5)


def test_seven_by_three_behaves_as_one_cell_under_a_twenty_first_of_the_load():
    cell, many = pack(CELL), pack(CELL, series=7, parallel=3)
    cell.step(300, 15)
    many.step(300, 21 * 15)
    assert (many.voltage, many.current) == approx((7 * cell.voltage, 3 * cell.current))


def solved(values, percentage, celsius, legs):
    """Return the voltage after each leg of seconds and watts, from the documented equations."""
    factors = np.reshape(values['resistance_factors'] + values['rc_resistance_factors'], (3, 3))

    def rates(_, state, watts):
        charge, kelvin, fast, slow, *held = state
        surface, cold = charge - sum(held), 1 / kelvin - 1 / 298.15
        ocv, rested = np.interp(
            [surface, charge], values['ocv_percentages'], values['ocv_voltages']
        )
        r0, r1, r2 = (
            ohms * np.interp(surface, values['resistance_percentages'], row) * math.exp(law * cold)
            for ohms, row, law in zip((0.02, 0.01, 0.02), factors, (2000, 7000, 3000), strict=True)
        )
        emf = ocv - fast - slow
        amps = 2 * watts / (emf + math.sqrt(emf**2 - 4 * r0 * watts))
        rates.volts, flux = emf - amps * r0, math.exp(4000 * cold) * amps / 3
        return [
            -amps / 3 / 3600,
            (amps * (rested - rates.volts) - 0.1 * (kelvin - 273.15 - celsius)) / 60,
            (0.25 * math.asinh(amps * r1 / 0.25) - fast) / 0.7,
            (amps * r2 - slow) / 100,
            (0.02 * flux - held[0]) / 20,
            (0.05 * flux - held[1]) / 600,
        ]

    state, volts = [percentage, celsius + 273.15, 0, 0, 0, 0], []
    for seconds, watts in legs:
        state = solve_ivp(rates, (0, seconds), state, args=(watts,), rtol=1e-7, atol=1e-9).y[:, -1]
        rates(0, state, watts)
        volts.append(rates.volts)
    return volts


@pytest.mark.parametrize(
    ('values', 'percentage', 'celsius'),
    [(CELL, 0.15, 25), (CELL, 0.5, -20), (LFP, 0.999, 0), (LFP, 0.2, 0)],
)
def test_pulses_of_power_follow_the_equations_within_a_millivolt_for_any_step(
    values, percentage, celsius
):
    legs = [(1, 1), (1, 9), (1, 0), (3, 8), (1, -8), (1, 9), (20, 5), (5, -5), (5, 0), (60, 3)]
    expected = solved(values, percentage, celsius, legs)
    for dt in (0.05, 1, 60):
        battery = pack(values, initial_percentage=percentage, ambient_temperature=celsius)
        for (seconds, watts), volts in zip(legs, expected, strict=True):
            run(battery, seconds, dt, watts)
            assert battery.voltage == approx(volts, abs=1e-3)


@pytest.mark.parametrize('values', [CELL, LFP])
def test_a_cold_cell_cuts_off_when_foreseen_for_any_step(values):
    whole, pieces = (pack(values, ambient_temperature=-20, cutoff_voltage=2.3) for _ in range(2))
    foreseen, seconds = whole.time_remaining(6), 0
    while not pieces.cutoff:
        seconds += pieces.advance(2, 6)
    assert whole.advance(1e6, 6) == approx(seconds, rel=5e-4)
    assert foreseen == approx(seconds, rel=0.01)


@pytest.mark.parametrize('resistance', [0.0, 0.02])
@pytest.mark.parametrize('pairs', [[0.0, 0.0], [0.01, 0.02]])
def test_charging_into_the_steep_end_of_a_flat_curve_does_not_chatter(pairs, resistance):
    battery = pack(LFP, initial_percentage=0.85, resistance=resistance, rc_resistances=pairs)
    battery.docked, currents = True, []
    while battery.status != 'FULL':
        battery.step(2, 0)
        currents.append(battery.current)
        assert battery.voltage <= 3.6 + 1e-9
    assert currents == sorted(currents, reverse=True)


def test_a_copied_state_holds_the_diffusion():
    battery, fresh = pack(CELL), pack(CELL)
    battery.step(100, 15)
    fresh.restore(battery.state.copy())
    for each in (battery, fresh):
        each.step(50, 5)
    assert fresh.state == battery.state


def test_setting_the_percentage_leaves_the_cell_rested():
    battery = pack(CELL)
    battery.step(100, 15)
    battery.set_percentage(0.5)
    battery.step(0, 0)
    assert battery.voltage == approx(3.65)


def test_a_running_pack_keeps_its_pairs_as_the_terms_are_switched():
    one_mode = CELL | {'diffusion_gains': [0.1], 'diffusion_time_constants': [50]}
    battery = pack(LINEAR_CELL)
    for values in (CELL, one_mode, LINEAR_CELL):
        battery.step(60, 10)
        pairs = battery.state.polarization[:2]
        battery.configure(battery_spec(BatterySettings.from_values(values)))
        battery.step(0, 0)
        assert battery.voltage == approx(battery.spec.circuit.ocv(battery.percentage) - sum(pairs))


def test_a_change_of_another_parameter_keeps_what_diffusion_holds_back():
    battery = pack(CELL)
    battery.step(60, 10)
    volts = battery.voltage
    battery.configure(battery_spec(BatterySettings.from_values(CELL | {'cutoff_voltage': 2.0})))
    battery.step(0, 10)
    assert battery.voltage == approx(volts)
