"""The shipped cells and packs, against their published figures."""

import dataclasses
import json

import pytest
import yaml
from pytest import approx

from sim_power.battery.presets import FOLDER, preset_names, preset_notes
from sim_power.battery.settings import BatterySettings
from sim_power.cli.main import main
from sim_power.core.errors import InputError
from support.notices import codes
from support.packs import pack

# Wh, volts when full and at the end, hours of running, and hours of charging.
ROBOTS = {
    'turtlebot3_burger': (11.1 * 1.8, 12.6, 11.0, [2.5], 2.5),
    'turtlebot3_waffle': (11.1 * 1.8, 12.6, 11.0, [2], 2.5),
    'turtlebot4': (26, 16.8, 12.0, [2.5, 4], 2.5),
    'jackal': (270, 29.4, 21.0, [2, 8], 4),
    'husky': (24 * 20, 25.4, 23.2, [3, 8], 10),
    'tethys': (14.4 * 400, 16.8, 11.0, [200], None),
}
A123 = 'a123_26650_lfp'
NOMINAL_VOLTS = {
    'generic_li_ion': 3.7,
    'generic_lipo': 3.7,
    'generic_lfp': 3.2,
    'generic_nimh': 1.2,
    'generic_lead_acid': 2.0,
    'panasonic_18650pf': 3.6,
    'a123_26650_lfp': 3.3,
    'lg_hg2': 3.7,
}


def preset(name, **values):
    return pack({'preset': name}, **values)


def hours_to_fill(battery):
    battery.docked, minutes = True, 0
    while battery.status != 'FULL':
        battery.step(60, 0)
        minutes += 1
        assert minutes < 24 * 60
    return minutes / 60


def test_every_preset_is_tested_here():
    assert sorted([*ROBOTS, *NOMINAL_VOLTS]) == preset_names()


@pytest.mark.parametrize('name', ROBOTS)
def test_a_robots_pack_has_its_published_figures(name):
    wh, full, end, run_hours, charge_hours = ROBOTS[name]
    battery = preset(name)
    assert (battery.voltage, battery.energy_wh) == (approx(full), approx(wh, rel=0.05))
    lowest = max(battery.spec.protection.cutoff_voltage, battery.spec.circuit.ocv(0))
    assert lowest == approx(end)
    for hours in run_hours:
        # No load is published. Under the one that the figures imply, the cut-off strands little.
        battery = preset(name)
        assert 0.9 < battery.advance(1e7, wh / hours) / 3600 / hours < 1.05
    if charge_hours:
        assert hours_to_fill(battery) == approx(charge_hours, rel=0.1)


@pytest.mark.parametrize('name', NOMINAL_VOLTS)
def test_a_cell_gives_its_charge_at_its_nominal_voltage_and_charges_again(name):
    battery = preset(name)
    ah = battery.spec.capacity
    battery.advance(1e6, 0, amps=ah / 20)
    assert battery.percentage < 0.05
    mean_volts = battery.energy_totals.pack / 3600 / (ah * (1 - battery.percentage))
    assert mean_volts == approx(NOMINAL_VOLTS[name], rel=0.05)
    assert 1 <= hours_to_fill(battery) <= 6
    assert battery.health == 'GOOD'


def test_lead_acid_gives_less_under_a_heavy_load():
    battery = preset('generic_lead_acid', series=6)
    assert 0.5 < battery.advance(1e5, 0, amps=7) / 3600 < 0.7


@pytest.mark.parametrize('celsius', [0, 25])
def test_time_remaining_foresees_slow_pairs_and_self_heating(celsius):
    battery = preset('panasonic_18650pf', ambient_temperature=celsius)
    battery.step(300, 10)
    assert battery.time_remaining(10) == approx(battery.advance(1e5, 10), rel=0.02)


def test_other_parameters_override_a_preset():
    assert preset('jackal', capacity=12.8, parallel=2).spec.capacity == 25.6
    assert preset('generic_lipo', series=6, constant_coef=4.35).voltage == approx(26.1)
    one_pair = preset('panasonic_18650pf', rc_resistances=[0.02], rc_time_constants=[30])
    assert [pair.resistance(0.5) for pair in one_pair.spec.circuit.pairs] == [0.02]


def test_a_file_with_two_rc_pairs_of_its_own_gets_the_rest_of_the_present_fit():
    own = {'rc_resistances': (0.01, 0.02), 'rc_time_constants': (10.0, 100.0)}
    settings, whole = (BatterySettings.from_values({'preset': A123, **v}) for v in (own, {}))
    of_the_pairs = {'rc_activations': (), 'rc_resistance_factors': (), 'butler_volmer_voltage': 0.0}
    assert repr(settings) == repr(dataclasses.replace(whole, **own, **of_the_pairs))
    assert settings.notices() == []


SHORTER = [
    ('panasonic_18650pf', {'resistance_factors': (1.0,) * 9}),
    ('panasonic_18650pf', {'rc_resistance_factors': (1.0,) * 36}),
    (A123, {'rc_resistances': (0.01, 0.02)}),
    (A123, {'rc_time_constants': (10.0, 100.0)}),
    (A123, {'rc_activations': (3000.0, 4000.0)}),
    (A123, {'resistance_factors': (1.0,) * 5}),
    (A123, {'rc_resistance_factors': (1.0,) * 10}),
    (A123, {'rc_resistances': (0.01, 0.02), 'rc_resistance_factors': (1.0,) * 10}),
    (
        A123,
        {'resistance_percentages': (0.0, 0.2, 0.3, 0.6, 1.0), 'rc_resistance_factors': (1.0,) * 10},
    ),
    ('lg_hg2', {'resistance_factors': (1.0,) * 6}),
]


@pytest.mark.parametrize(('name', 'own'), SHORTER)
def test_a_list_that_is_shorter_than_the_presets_is_used_whole(name, own):
    settings = BatterySettings.from_values({'preset': name, **own})
    assert {key: getattr(settings, key) for key in own} == own
    assert preset(name, **own).advance(1e5, 8.0) == approx(preset(name).advance(1e5, 8.0), rel=0.05)


@pytest.mark.parametrize(('name', 'own'), SHORTER)
def test_the_lines_that_were_condensed_are_told_and_give_the_same_battery(name, own):
    settings = BatterySettings.from_values({'preset': name, **own})
    (notice,) = settings.notices()
    assert notice.code == 'preset_lists_condensed'
    lines = yaml.safe_load('{' + notice.fix.partition(' add ')[2] + '}')
    stated = BatterySettings.from_values({'preset': name, **own, **lines})
    assert (stated.notices(), stated.make_mode().spec().circuit) == (
        [],
        settings.make_mode().spec().circuit,
    )


def test_fewer_pairs_have_the_presets_resistance_in_all():
    fewer = BatterySettings.from_values({'preset': A123, 'rc_time_constants': [10, 100]})
    whole = BatterySettings.from_values({'preset': A123})
    assert sum(fewer.rc_resistances) == approx(sum(whole.rc_resistances), rel=1e-3)


@pytest.mark.parametrize(
    ('own', 'fix'),
    [
        ({'rc_resistances': [0.01] * 5}, 'rc_time_constants: has 0 entries; give 5'),
        ({'rc_time_constants': [1.0] * 5}, 'rc_time_constants: has 5 entries; give 4'),
        ({'resistance_factors': [1.0] * 12}, 'resistance_factors: has 12 entries; give 11'),
        ({'resistance_factors': [1.0]}, 'resistance_factors: has 1 entry; give 11'),
        ({'rc_resistance_factors': [1.0] * 43}, 'rc_resistance_factors: has 43 entries; give 44'),
        ({'ocv_voltages': [3.0, 3.6]}, 'ocv_voltages: has 2 entries; give 45'),
    ],
)
def test_a_list_for_which_the_preset_has_no_figures_is_refused(own, fix):
    with pytest.raises(InputError, match=fix):
        preset(A123, **own)


def test_a_presets_diffusion_can_be_turned_off_alone():
    whole = BatterySettings.from_values({'preset': 'panasonic_18650pf'})
    off = BatterySettings.from_values({'preset': 'panasonic_18650pf', 'diffusion_gains': []})
    assert (off.diffusion_time_constants, off.rc_resistances) == ((), whole.rc_resistances)


def test_a_users_own_pairs_get_none_of_the_presets_kinetics():
    own = {'preset': 'lg_hg2', 'rc_resistances': [0.02], 'rc_time_constants': [30.0]}
    assert BatterySettings.from_values(own).butler_volmer_voltage == 0.0


def test_an_unknown_preset_suggests_the_nearest():
    with pytest.raises(InputError, match=r'did you mean turtlebot4\?'):
        preset('turtlebot_4')


@pytest.mark.parametrize('name', preset_names())
def test_a_preset_names_its_source_and_is_a_parameter_file_with_no_warnings(name, capsys):
    notes = preset_notes(name)
    assert notes['basis'] == ('fitted' if 'doi:' in notes['source'] else 'datasheet')
    assert main(['check', str(FOLDER / f'{name}.yaml'), '--json']) == 0
    assert json.loads(capsys.readouterr().out)['warnings'] == []


def test_the_command_lists_them_and_prints_one(capsys):
    assert main(['presets']) == 0
    assert [
        line.split()[0] for line in capsys.readouterr().out.splitlines()[1:-2]
    ] == preset_names()
    assert main(['presets', '--json']) == 0
    assert json.loads(capsys.readouterr().out)['husky']['energy_wh'] == approx(486)
    assert main(['presets', 'husky']) == 0
    assert capsys.readouterr().out == (FOLDER / 'husky.yaml').read_text(encoding='utf-8')
    assert main(['presets', '../husky']) == 2
    assert 'did you mean husky?' in capsys.readouterr().err


def test_a_whole_packs_line_beside_a_cells_preset_is_a_fault():
    values = {'preset': 'generic_li_ion', 'series': 6, 'constant_coef': 25.2, 'linear_coef': -4.2}
    assert 'preset_of_another_voltage' in codes(BatterySettings.from_values(values).notices())
    cell = BatterySettings.from_values(values | {'constant_coef': 4.2, 'linear_coef': -0.7})
    assert codes(cell.notices()) == ['preset_voltages_replaced']
