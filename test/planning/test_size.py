"""`sim-power size`."""

import json

import pytest
from pytest import approx

import sim_power as api
from sim_power import InputError, Profile
from sim_power.battery.presets import preset_values
from support.missions import constant, robot_file
from support.notices import codes
from support.packs import SLOPED, P
from support.reading import sim_power

SHIFT = Profile(time_s=[0, 28800], power_w=[150, 150])
BURST = Profile(time_s=[0, 60], current_a=[-100, -100])


def test_150_watts_for_8_hours_need_62_and_a_half_amp_hours(capsys, tmp_path):
    (shift := tmp_path / 'shift.csv').write_text('time_s,power_w\n0,100\n28800,100\n')
    words = ('size', robot_file(tmp_path, P, pc=constant(50)), shift, '--reserve', 0.2)
    code, out, err = sim_power(capsys, *words, '--json')
    found = json.loads(out)
    assert (code, err, found['capacity_ah'], found['limited_by']) == (0, '', 62.5, 'energy')
    assert (found['energy_wh'], found['aged']['capacity_ah']) == approx((1500, 78.13))
    out = sim_power(capsys, *words)[1]
    assert 'capacity: 62.5' in out and 'no parameter depends on temperature' in out


@pytest.mark.parametrize(
    ('values', 'limit', 'capacity'),
    [
        ({'max_discharge_current': 20.0}, 'current', 50),
        ({'resistance': 0.1, 'cutoff_voltage': 22.0}, 'voltage sag', 50),
        # Adiabatic: 100² A² × (0.1 Ω / n) × 60 s / (240 J/K × n) = 10 K gives n = 5.
        (
            {
                'resistance': 0.1,
                'compute_temperature': True,
                'heat_capacity': 240.0,
                'heat_dissipation_rate': 0.0,
                'max_temperature': 35.0,
            },
            'heat',
            50,
        ),
        ({'initial_charge': 7.0}, 'energy', 100 / 60 / 0.5),
        ({'mode': 'energy', 'nominal_voltage': 24.0}, 'energy', 100 / 60 / 0.8),
    ],
)
def test_it_names_what_limits_the_pack(tmp_path, values, limit, capacity):
    found = api.size(robot_file(tmp_path, P | values), BURST, 0.2)
    assert (found['limited_by'], found['capacity_ah']) == (limit, approx(capacity, rel=1e-3))


def test_the_pack_that_it_gives_keeps_the_reserve_and_only_just(tmp_path):
    rc = {'rc_resistances': [0.3], 'rc_time_constants': [100.0]}
    params = robot_file(tmp_path, SLOPED | rc)
    changes = api.size(params, SHIFT, 0.3)['parameters']
    summary = api.simulate(params, SHIFT, overrides=changes, reserve=0.3).summary
    assert summary['reserve_kept'] and summary['min_percentage'] < 0.3002


@pytest.mark.parametrize(('charger', 'capacity'), [({'charge_current': 5.0}, 56.25), ({}, 50)])
def test_a_charger_does_not_grow_with_the_pack(tmp_path, charger, capacity):
    day = Profile(time_s=[0, 14400, 18000, 32400], power_w=[150] * 4, docked=[0, 1, 0, 0])
    found = api.size(robot_file(tmp_path, P | charger), day, 0.2)
    assert (found['capacity_ah'], found['charger_grows']) == (capacity, False)


def test_cold_raises_the_resistance_and_so_the_size(tmp_path):
    pack = {'compute_resistance': True, 'resistance_temperature_coeffs': [0.2, -0.004]}
    found = api.size(
        robot_file(tmp_path, P | pack | {'cutoff_voltage': 22.0}), BURST, 0.2, cold=-25
    )
    sizes = (found['capacity_ah'], found['cold']['capacity_ah'])
    assert sizes == approx((50, 150), rel=1e-3)


@pytest.mark.parametrize(
    ('values', 'columns'),
    [
        ({'ambient_temperature': -25.0}, {}),
        ({'temperature': -25.0}, {}),
        ({}, {'ambient_c': [5, -25, 5]}),
        ({}, {'temperature_c': [5, -25, 5]}),
    ],
)
def test_the_cold_case_is_as_cold_as_the_mission(tmp_path, values, columns):
    pack = {'compute_resistance': True, 'resistance_temperature_coeffs': [0.2, -0.004]}
    params = robot_file(tmp_path, P | pack | {'cutoff_voltage': 22.0} | values)
    profile = Profile([0, 30, 60], current_a=[-100] * 3, **columns)
    found = api.size(params, profile, 0.2)
    assert (found['cold_temperature_c'], found['notices']) == (-25, [])
    assert found['cold']['capacity_ah'] == approx(150, rel=1e-3)


def test_cells_are_counted_whole(tmp_path):
    cell = {'constant_coef': 4.0, 'capacity': 3.0, 'series': 6, 'parallel': 2}
    found = api.size(robot_file(tmp_path, cell | {'charge_current': 2.1}), SHIFT, 0.2)
    assert (found['capacity_ah'], found['parallel']) == (62.5, 21)
    assert found['parameters'] == {'parallel': 21, 'charge_current': 0.2}  # still 4.2 A in all


def test_where_no_size_will_do_it_says_why(capsys, tmp_path):
    (shift := tmp_path / 'shift.csv').write_text('time_s,power_w\n0,100\n600,100\n')
    words = ('size', robot_file(tmp_path, P | {'min_temperature': 5.0}), shift, '--reserve', 0.2)
    code, out, _ = sim_power(capsys, *words)
    assert (code, out.count('no size will do, because of cold')) == (0, 2)
    code, out, _ = sim_power(capsys, *words, '--set', 'ambient_temperature=-5', '--json')
    assert (code, json.loads(out)['capacity_ah']) == (1, None)


@pytest.mark.parametrize(
    ('values', 'watts', 'message'),
    [
        ({'initial_percentage': 0.1}, 5, 'raise initial_percentage'),
        ({'mode': 'voltage_ramp'}, 5, 'mode: open_circuit'),
        ({}, -5, 'never draws on the pack'),
    ],
)
def test_a_question_with_no_answer_is_refused(tmp_path, values, watts, message):
    profile = Profile(time_s=[0, 60], power_w=[watts] * 2)
    with pytest.raises(InputError, match=message):
        api.size(robot_file(tmp_path, P | values), profile, 0.2)


def test_a_presets_charger_is_the_docks_too(tmp_path):
    day = Profile(time_s=[0, 14400, 18000, 32400], power_w=[150] * 4, docked=[0, 1, 0, 0])
    amps = float(preset_values('jackal')['charge_current'])
    found = api.size(robot_file(tmp_path, {'preset': 'jackal'}), day, 0.2)
    given = found['parameters']['charge_current'] * found['parallel']
    assert (found['dock_current_a'], given) == approx((amps, amps), rel=1e-4)


def test_it_says_what_the_dock_gives_to_strings_in_parallel(capsys, tmp_path):
    (day := tmp_path / 'day.csv').write_text('time_s,power_w,docked\n0,99,0\n900,99,1\n999,99,1\n')
    words = ('size', robot_file(tmp_path, P | {'parallel': 4}), day, '--reserve', 0.2)
    assert 'The dock gives 40 A' in sim_power(capsys, *words)[1]
    assert 'The dock gives 32 A' in sim_power(capsys, *words, '--set', 'charge_current=8')[1]


def test_size_gives_every_notice_that_simulate_gives_even_if_it_names_the_profile():
    nodes = {'battery': P | {'time_scale': 5.0}}
    log = Profile([0, 3600], current_a=[-4, -4], voltage_v=[12, 12], source='day.csv')
    notices = api.simulate(nodes, log).notices
    assert codes(notices) == ['run_by_power', 'time_scale_left_out']
    assert api.size(nodes, log, 0.2)['warnings'] == list(map(str, notices))


def test_size_starts_where_a_logs_voltage_does():
    log = Profile([0, 10, 20, 620], current_a=[0, 0, -1, -1], voltage_v=[23.1, 23.1, 23.05, 22.98])
    found = api.size({'battery': SLOPED}, log, 0.25)
    assert (found['initial_percentage'], found['capacity_ah']) == approx((0.5, 2 / 3), rel=0.02)
