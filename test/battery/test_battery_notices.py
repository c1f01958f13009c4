"""Battery parameters that are allowed, but probably not meant."""

import pytest
import yaml
from pytest import approx

from sim_power import InputError, Profile, simulate, size
from sim_power.battery.presets import preset_values
from sim_power.battery.settings import BatterySettings, make_battery
from support.missions import robot_file
from support.notices import only

BLOCK = {'preset': 'generic_lead_acid', 'series': 6}
HOUR = Profile([0, 3600], power_w=[120, 120])


def notices(**values):
    return BatterySettings.from_values(values).notices()


def suggested(notice):
    return yaml.safe_load(f'{{{notice.fix.rpartition("write ")[2]}}}')


def test_a_preset_of_another_capacity_is_told_that_it_keeps_its_resistance(tmp_path):
    found = simulate(robot_file(tmp_path, BLOCK | {'capacity': 100.0}), HOUR).notices
    (text,) = map(str, found)
    assert all(part in text for part in (' 7 Ah', 'parallel: 14,', ' resistance: '))


@pytest.mark.parametrize('capacity', [1.0, 100.0, 7000.0])
def test_the_resistances_that_it_suggests_run_as_long_as_the_cell_at_the_same_rate(capacity):
    (notice,) = notices(**BLOCK, capacity=capacity)
    values = BLOCK | {'capacity': capacity} | suggested(notice)
    assert notices(**values) == []
    cell, resized = (make_battery(BatterySettings.from_values(v)) for v in (BLOCK, values))
    assert resized.time_remaining(3 * capacity) == approx(cell.time_remaining(3 * 7), rel=0.01)


def test_a_resistance_that_was_replaced_is_not_asked_for_again():
    (notice,) = notices(**BLOCK, capacity=100.0, resistance=0.001)
    assert suggested(notice) == {'rc_resistances': [0.00084], 'charge_current': 20.0}


def test_the_values_that_it_suggests_make_the_same_pack_as_parallel_does():
    cold = {'preset': 'panasonic_18650pf', 'ambient_temperature': -15.0}
    (notice,) = notices(**cold, capacity=12.0)
    assert notice.code == 'preset_resized' and 'parallel: 4,' in notice.fix
    values = suggested(notice)
    assert {'charge_current', 'fitted_current_range'} < set(values)
    whole, resized = (
        make_battery(BatterySettings.from_values(cold | own))
        for own in ({'parallel': 4}, {'capacity': 12.0} | values)
    )
    assert resized.time_remaining(40) == approx(whole.time_remaining(40), rel=0.01)


def test_it_goes_on_warning_while_the_heat_values_are_one_cells():
    values = {'preset': 'panasonic_18650pf', 'capacity': 12.0}
    cure = suggested(*notices(**values))
    values |= {name: cure[name] for name in ('resistance', 'rc_resistances')}
    (notice,) = notices(**values)
    assert 'heat_capacity' in suggested(notice) and 'parallel' not in notice.fix
    assert notices(**values, **suggested(notice)) == []
    assert notices(**values, compute_temperature=False) == []


def test_parallel_is_not_suggested_for_a_capacity_between_whole_strings():
    assert 'parallel' not in notices(**BLOCK, capacity=17.5)[0].fix


@pytest.mark.parametrize('name', ['diffusion_gains', 'rc_resistances'])
@pytest.mark.parametrize('is_empty', [False, True])
def test_a_presets_own_value_gets_no_warning_when_its_term_is_turned_off(name, is_empty):
    count = 0 if is_empty else len(preset_values('lg_hg2')[name])
    assert notices(preset='lg_hg2', **{name: [0.0] * count}) == []


def test_a_capacity_near_the_presets_and_the_pack_that_size_finds_get_no_warning(tmp_path):
    assert notices(**BLOCK, capacity=9.0) == []
    found = size(robot_file(tmp_path, BLOCK), HOUR, 0.5)
    assert found['capacity_ah'] > 14
    assert found['warnings'] == notices(**BLOCK, **found['parameters']) == []


def test_low_percentage_under_critical_percentage_gets_a_warning():
    (notice,) = notices(low_percentage=0.1, critical_percentage=0.3)
    assert notice.code == 'low_under_critical'
    assert notices(low_percentage=0.3, critical_percentage=0.3) == []


@pytest.mark.parametrize(
    ('name', 'needs'),
    [
        ('butler_volmer_voltage', {'rc_resistances': [0.01], 'rc_time_constants': [1.0]}),
        ('diffusion_activation', {'diffusion_gains': [0.1], 'diffusion_time_constants': [60.0]}),
    ],
)
def test_a_term_with_nothing_to_act_on_gets_a_warning(name, needs):
    assert name in only(notices(**{name: 0.2}), 'parameter_has_no_effect')
    assert notices(**{name: 0.2}, **needs) == []


@pytest.mark.parametrize('name', ['rc_time_constants', 'fitted_current_range'])
def test_one_entry_is_counted_in_the_singular(name):
    with pytest.raises(InputError, match='has 1 entry; give'):
        notices(**{name: [1.0]})
