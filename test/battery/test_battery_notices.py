"""What a battery makes of its preset, and the notices of its parameters."""

import pytest
from pytest import approx

from sim_power import InputError, PowerSystem, Profile, simulate, size
from sim_power.battery.presets import preset_names, preset_values
from sim_power.battery.settings import BatterySettings, make_battery
from support.missions import robot_file
from support.notices import codes, only
from support.packs import P

BLOCK = {'preset': 'generic_lead_acid', 'series': 6}
HOUR = Profile([0, 3600], power_w=[120, 120])


def notices(**values):
    return BatterySettings.from_values(values).notices()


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


def wh_to_cutoff(settings, watts):
    battery = make_battery(settings)
    return watts * battery.advance(1e6, watts) / 3600


@pytest.mark.parametrize('preset', preset_names())
def test_four_times_a_presets_capacity_is_four_in_parallel(preset):
    cell = {'preset': preset, 'ambient_temperature': 0.0}
    one = BatterySettings.from_values(cell)
    whole, watts = one.changed({'parallel': 4}), 2 * make_battery(one).energy_wh
    larger = {'capacity': 4 * one.capacity}
    for settings in (BatterySettings.from_values(cell | larger), one.changed(larger)):
        assert wh_to_cutoff(settings, watts) == approx(wh_to_cutoff(whole, watts))
        assert make_battery(settings).spec.charger == make_battery(whole).spec.charger
        assert settings.notices() == []


def test_what_the_user_has_set_does_not_scale_with_the_capacity():
    system = PowerSystem({'battery': {'preset': 'generic_li_ion'}}, overrides={'capacity': 6})
    system.set('battery', resistance=0.1)
    system.set('battery', capacity=12)
    system.step(0)
    s = system.part.settings
    assert (s.resistance, s.rc_resistances, s.charge_current) == (0.1, (0.025 / 4,), 6.0)


@pytest.mark.parametrize('pack', [P, {'mode': 'energy', 'total_capacity': 1e6}])
def test_a_pack_with_no_temperature_law_gets_a_notice_in_the_cold(pack):
    def at(celsius, values=pack):
        return simulate({'battery': values | {'ambient_temperature': celsius}}, HOUR).notices

    assert '-20 °C' in only(at(-20), 'no_temperature_law')
    assert at(15) == []
    assert 'no_temperature_law' not in codes(at(-20, BLOCK))


def test_low_percentage_under_critical_percentage_gets_a_warning():
    (notice,) = notices(low_percentage=0.1, critical_percentage=0.3)
    assert notice.code == 'low_under_critical'
    assert notices(low_percentage=0.3, critical_percentage=0.3) == []


@pytest.mark.parametrize('name', ['rc_time_constants', 'fitted_current_range'])
def test_one_entry_is_counted_in_the_singular(name):
    with pytest.raises(InputError, match='has 1 entry; give'):
        notices(**{name: [1.0]})
