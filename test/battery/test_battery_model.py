"""The open-circuit battery against closed forms and Gazebo's recorded one."""

import csv
import math

import pytest
from pytest import approx

from sim_power.battery.cell import Thermal
from sim_power.battery.settings import BatterySettings, battery_spec
from support.packs import SLOPED, P, imbalance, pack


def run_until_cutoff(battery, watts, dt):
    steps = 0
    while not battery.cutoff:
        battery.step(dt, watts)
        steps += 1
    return steps * dt


def test_an_hour_at_one_amp_takes_a_tenth():
    battery = pack()
    battery.step(3600, 24)
    assert battery.percentage == approx(0.9, abs=1e-12)
    assert (battery.current, battery.voltage, battery.status) == (-1, 24, 'DISCHARGING')
    assert math.isnan(battery.temperature)


@pytest.mark.parametrize(('dt', 'share'), [(0.001, 0.02), (0.1, 1), (10, 1)])
def test_it_is_empty_at_the_same_time_for_any_step(dt, share):
    battery = pack(initial_percentage=share)
    assert run_until_cutoff(battery, 240, dt) == approx(3600 * share, abs=dt * 1.001)
    assert (battery.percentage, battery.current, battery.health) == (0, 0, 'DEAD')


def test_current_is_solved_from_power_and_too_much_is_a_brownout():
    battery = pack(resistance=0.1)
    battery.step(1, 240)
    assert (battery.current, battery.voltage) == approx((-10.455, 22.954), abs=1e-3)
    battery.step(1, 2000)
    assert (battery.cutoff, battery.current, battery.voltage) == ('brownout', 0, 24)
    assert battery.energy_totals.unserved == approx(2000)
    battery.step(100, 1)
    assert battery.cutoff == 'brownout'


@pytest.mark.parametrize('dt', [0.1, 10, 1000])
def test_heating_does_not_depend_on_the_step(dt):
    thermal, temperature = Thermal(1000, 1), 25
    battery = pack(resistance=0.1, compute_temperature=True, heat_dissipation_rate=1)
    for _ in range(round(1000 / dt)):
        temperature = thermal.after(dt, temperature, 10, 25)
        battery.step(dt, 230)  # 10 A through 0.1 ohm
    assert (temperature, battery.temperature) == approx((31.32, 31.32), abs=0.005)


def test_a_discharge_matches_gazebos_linear_battery(data):
    battery = pack(
        constant_coef=12.6,
        linear_coef=-3.0,
        capacity=1.8,
        initial_charge=1.7,
        resistance=0.08,
        smooth_current_tau=2.0,
    )
    with open(data / 'gazebo_linear_battery/constant_25w.csv') as file:
        rows = [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]
    time, compared = 0, 0
    for row in rows:
        battery.step(row['time_s'] - time, 25)
        time = row['time_s']
        if time > 30 and row['charge_ah'] > 0:
            assert battery.voltage == approx(row['voltage_v'], abs=0.005)
            assert battery.percentage * 1.8 == approx(row['charge_ah'], abs=0.002)
            compared += 1
    assert compared > 80


def test_a_dock_charges_at_the_set_current():
    battery = pack(initial_percentage=0.5, charge_current=5)
    battery.docked = True
    battery.step(360, 0)
    assert battery.percentage == approx(0.55)
    assert (battery.status, battery.current) == ('CHARGING', 5)


def test_a_full_pack_on_the_dock_stays_exactly_full_under_load():
    battery = pack(initial_percentage=0.99)
    battery.docked = True
    battery.step(40, 24)
    for _ in range(360):
        battery.step(10, 24)
        assert (battery.percentage, battery.status, battery.current) == (1, 'FULL', 0)
    battery.docked = False
    battery.step(0, 24)
    assert (battery.status, battery.current) == ('DISCHARGING', -1)
    assert battery.energy_totals.charger == approx(24 * 3640 + 0.1 * 24 * 3600)


def test_time_scale_speeds_the_charge_but_not_the_current():
    battery = pack(time_scale=80)
    battery.step(0, 24)
    assert (battery.current, battery.time_remaining(24)) == approx((-1, 450))
    assert battery.advance(1000, 24) == approx(450)


def test_time_scale_zero_freezes_the_charge():
    battery = pack(SLOPED, time_scale=0, initial_percentage=0.999)
    battery.step(1000, 100)
    battery.docked = True
    battery.step(1000, 100)
    assert battery.percentage == 0.999


@pytest.mark.parametrize('dt', [1, 50, 500])
def test_the_taper_is_the_closed_form_exponential(dt):
    battery = pack(SLOPED, initial_percentage=0.5)
    battery.docked = True
    knee = (1 - 10 * 0.05 / 4.2 - 0.5) * 3600
    tau = 0.05 * 36000 / 4.2
    for _ in range(2000 // dt):
        battery.step(dt, 0)
    assert battery.voltage == approx(25.2)
    assert battery.current == approx(10 * math.exp(-(2000 - knee) / tau), rel=1e-3)
    battery.step(knee + tau * math.log(20) - 2000 - 1, 0)
    assert battery.status == 'CHARGING'
    battery.step(2, 0)
    assert (battery.status, battery.percentage) == ('FULL', 1)
    assert imbalance(battery.energy_totals) < 1e-9


@pytest.mark.parametrize(('resistance', 'reached'), [(0, 5 / 7), (0.05, 5 / 7 - 0.025 / 4.2)])
def test_a_low_charge_voltage_ends_short_of_full(resistance, reached):
    battery = pack(SLOPED, resistance=resistance, initial_percentage=0.2, charge_voltage=24)
    battery.docked = True
    battery.step(20000, 10)
    assert (battery.status, battery.percentage) == ('NOT_CHARGING', approx(reached))


def test_a_flat_pack_with_resistance_charges_instead_of_jumping_to_full():
    battery = pack(resistance=0.1, initial_percentage=0.5, charge_current=5)
    battery.docked = True
    battery.step(360, 0)
    assert (battery.percentage, battery.current) == approx((0.55, 5))


def test_a_charger_smaller_than_the_termination_current_still_charges():
    battery = pack(SLOPED, initial_percentage=0.5, charge_current=0.1)
    battery.docked = True
    battery.step(3600, 0)
    assert battery.percentage == approx(0.51)


def test_negative_loads_charge_only_when_allowed_and_only_to_full():
    allowed, refused = (pack(initial_percentage=0.5, allow_charging=on) for on in (True, False))
    for battery in (allowed, refused):
        battery.step(3600, -24)
    assert (allowed.percentage, allowed.status) == (approx(0.6), 'CHARGING')
    assert (refused.percentage, refused.energy_totals.unserved) == (0.5, approx(-24 * 3600))
    allowed.step(36000, -24)
    assert (allowed.percentage, allowed.energy_totals.pack) == (1, approx(-120 * 3600))


def test_cutoff_holds_until_charging_reaches_the_recovery_percentage():
    battery = pack(initial_percentage=0.001)
    battery.step(100, 24)
    assert battery.energy_totals.unserved == approx(64 * 24, abs=1e-3)
    battery.docked = True
    battery.step(179, 24)
    assert battery.cutoff == 'empty'
    battery.step(2, 24)
    assert battery.cutoff is None


def test_a_solar_panel_revives_a_pack_whose_loads_are_shed():
    battery = pack(initial_percentage=0)
    battery.step(1799, 100 - 24, supply=-24)
    assert (battery.cutoff, battery.current) == ('empty', 1)
    battery.step(2, 100 - 24, supply=-24)
    assert battery.cutoff is None


def test_resistance_follows_its_polynomial_in_temperature():
    battery = pack(
        compute_resistance=True, resistance_temperature_coeffs=[0.2, -0.01, 0.0001], temperature=10
    )
    battery.step(0, 0, amps=10)
    assert battery.voltage == approx(24 - 10 * 0.11)


def test_stored_energy_does_not_move_with_the_load_and_is_what_comes_out():
    battery = pack(SLOPED, resistance=0)
    battery.step(0, 500)
    assert battery.energy_wh == approx(231)
    battery.advance(1e6, 100)
    assert battery.energy_totals.pack / 3600 == approx(231, rel=1e-9)


def test_time_remaining_foresees_the_cutoff_voltage():
    battery = pack(SLOPED, resistance=0.2, cutoff_voltage=21)
    foreseen = battery.time_remaining(200)
    assert battery.advance(1e6, 200) == approx(foreseen, rel=1e-3)
    assert (battery.cutoff, battery.time_remaining(200)) == ('cutoff_voltage', 0)
    assert pack().time_remaining(0) == math.inf


def test_changing_the_capacity_keeps_the_percentage():
    battery = pack(initial_charge=8)
    settings = BatterySettings.from_values({**P, 'initial_charge': 8}).changed({'capacity': 5})
    battery.configure(battery_spec(settings))
    battery.step(3600, 24)
    assert battery.percentage == approx(0.6)


def test_levels():
    battery = pack()
    assert [battery.level(p) for p in (0.2, 0.19, 0.04)] == ['OK', 'LOW', 'CRITICAL']
    assert pack(healthy=False).level(1) == 'UNHEALTHY'
