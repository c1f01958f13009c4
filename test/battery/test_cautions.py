"""Battery parameters that are allowed, but probably not meant."""

import pytest
import yaml
from pytest import approx

from sim_power import Profile, simulate, size
from sim_power.battery.settings import BatterySettings, make_battery
from support.missions import robot_file

BLOCK = {'preset': 'generic_lead_acid', 'series': 6}
HOUR = Profile([0, 3600], power_w=[120, 120])


def cautions(**values):
    return BatterySettings.from_values(values).cautions()


def test_a_preset_of_another_capacity_is_told_that_it_keeps_its_resistance(tmp_path):
    (text,) = simulate(robot_file(tmp_path, BLOCK | {'capacity': 100.0}), HOUR).warnings
    assert 'the resistance is still that of the 7 Ah cell' in text
    assert text.endswith('or remove capacity and write parallel: 14')


@pytest.mark.parametrize('capacity', [1.0, 100.0, 7000.0])
def test_the_resistances_that_it_suggests_run_as_long_as_the_cell_at_the_same_rate(capacity):
    (text,) = cautions(**BLOCK, capacity=capacity)
    lines = text.partition('; write ')[2].partition(', or ')[0].replace(' and ', '\n')
    values = BLOCK | {'capacity': capacity} | yaml.safe_load(lines)
    assert cautions(**values) == []
    cell, resized = (make_battery(BatterySettings.from_values(v)) for v in (BLOCK, values))
    assert resized.time_remaining(3 * capacity) == approx(cell.time_remaining(3 * 7), rel=0.01)


def test_a_resistance_that_was_replaced_is_not_asked_for_again():
    (text,) = cautions(**BLOCK, capacity=100.0, resistance=0.001)
    assert '; write rc_resistances: [0.00084], or' in text


def test_a_capacity_near_the_presets_and_the_pack_that_size_finds_get_no_warning(tmp_path):
    assert cautions(**BLOCK, capacity=9.0) == []
    found = size(robot_file(tmp_path, BLOCK), HOUR, 0.5)
    assert found['capacity_ah'] > 14
    assert found['warnings'] == cautions(**BLOCK, **found['parameters']) == []


def test_low_percentage_under_critical_percentage_gets_a_warning():
    (text,) = cautions(low_percentage=0.1, critical_percentage=0.3)
    assert 'never reports LOW; raise low_percentage' in text
    assert cautions(low_percentage=0.3, critical_percentage=0.3) == []


@pytest.mark.parametrize(
    ('name', 'needs'),
    [
        ('butler_volmer_voltage', {'rc_resistances': [0.01], 'rc_time_constants': [1.0]}),
        ('diffusion_activation', {'diffusion_gains': [0.1], 'diffusion_time_constants': [60.0]}),
    ],
)
def test_a_term_with_nothing_to_act_on_gets_a_warning(name, needs):
    (text,) = cautions(**{name: 0.2})
    assert text.startswith(f'{name} has no effect without')
    assert cautions(**{name: 0.2}, **needs) == []
