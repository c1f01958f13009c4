"""Charging packs whose RC pairs outweigh their series resistance, and cold or worn ones."""

import json
import math

import pytest
import yaml
from pytest import approx

from support.packs import SLOPED, imbalance, pack
from support.reading import sim_power

ONE_PAIR = SLOPED | {'resistance': 0.0, 'rc_resistances': [0.2], 'rc_time_constants': [0.1]}
LAGGING = {
    'no series resistance': ONE_PAIR,
    'a tiny one': ONE_PAIR | {'resistance': 1e-5},
    'a slow pair': ONE_PAIR | {'rc_time_constants': [300.0]},
    'kinetics': ONE_PAIR | {'resistance': 0.002, 'butler_volmer_voltage': 0.5},
}
DIFFUSION = {
    'diffusion_gains': [0.05],
    'diffusion_time_constants': [500],
    'diffusion_activation': 4000,
}


def docked(values, percentage=0.0):
    battery = pack(values, initial_percentage=percentage)
    battery.docked = True
    return battery


@pytest.mark.parametrize('dt', [2, 3600])
def test_a_fast_pair_tapers_as_a_series_resistance_would(dt):
    battery = docked(ONE_PAIR)
    for _ in range(3600 // dt):
        battery.step(dt, 0)
    knee, tau = (1 - 2 / 4.2) * 3600, 0.2 * 36000 / 4.2
    current = 10 * math.exp(-(3600 - knee) / tau)
    assert (battery.voltage, battery.current) == (approx(25.2), approx(current, rel=2e-4))
    assert battery.percentage == approx(1 - 0.2 * current / 4.2, abs=5e-5)
    assert imbalance(battery.energy_totals) < 1e-9


@pytest.mark.parametrize('name', LAGGING)
def test_the_voltage_limit_holds_and_the_charge_is_the_same_for_any_step(name):
    reached = []
    for dt in (0.05, 5, 60):
        battery = docked(LAGGING[name], 0.9)
        for _ in range(round(60 / dt)):
            battery.step(dt, 0)
            assert battery.voltage <= 25.2 + 1e-9
        reached.append((battery.percentage, battery.current))
    assert reached[1:] == [approx(reached[0], rel=1e-3)] * 2
    while battery.status != 'FULL':
        battery.step(10, 0)
        assert battery.voltage <= 25.2 + 1e-9


@pytest.mark.parametrize('name', ['no series resistance', 'kinetics'])
def test_check_and_simulate_agree_on_the_end_of_the_charge(name, capsys, tmp_path):
    params, profile = tmp_path / 'pack.yaml', tmp_path / 'dock.csv'
    values = LAGGING[name] | {'kind': 'battery', 'initial_percentage': 0.0}
    params.write_text(yaml.safe_dump({'/**/battery': {'ros__parameters': values}}))
    told = json.loads(sim_power(capsys, 'check', params, '--json')[1])['batteries']['/battery']
    assert told['charges_to'] == 1
    for share, is_full in ((0.995, False), (1.0, True)):
        profile.write_text(f'time_s,power_w,docked\n0,0,1\n{share * told["charge_time_s"]},0,1\n')
        result = json.loads(sim_power(capsys, 'simulate', params, profile, '--json')[1])
        assert (result['final_percentage'] == 1) == is_full


@pytest.mark.parametrize(
    'values',
    [
        {'preset': 'panasonic_18650pf', 'series': 7, 'parallel': 4, 'ambient_temperature': -15},
        SLOPED | {'resistance': 1.0},
        SLOPED | DIFFUSION | {'ambient_temperature': -20},
    ],
    ids=['cold', 'worn', 'slow diffusion'],
)
def test_the_percentage_never_jumps_by_over_two_points(values):
    battery = docked(values, 0.85)
    battery.step(0, 0)
    while battery.status != 'FULL':
        before = battery.percentage
        battery.step(0.0005 * 3600 * battery.spec.capacity / battery.current, 0)
        assert 0 < battery.percentage - before <= 0.02
    assert battery.percentage == 1


def test_a_curve_with_a_level_top_at_the_chargers_voltage_still_ends_full():
    battery = docked(SLOPED | {'ocv_percentages': [0, 0.95], 'ocv_voltages': [21, 25.2]}, 0.8)
    battery.step(3600, 0)
    assert (battery.status, battery.percentage) == ('FULL', 1)
