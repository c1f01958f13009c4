"""`sim-power check`."""

import json

import pytest

from sim_power.core.params.writer import yaml_block
from support.notices import only
from support.reading import damaged, refusal, sim_power

PACK = yaml_block('/**/battery', {'capacity': 10.0, 'constant_coef': 24.0, 'charge_current': 5.0})
LOAD = yaml_block('/**/computer', {'kind': 'constant_consumer', 'power_load': 24.0})
GATE = yaml_block('/**/gate', {'kind': 'power_gate', 'consumer': 'computer'})


@pytest.fixture
def path(tmp_path):
    return tmp_path / 'robot.yaml'


@pytest.fixture
def check(capsys, path):
    def run(text, *flags):
        path.write_text(text)
        code, out, _ = sim_power(capsys, 'check', path, '--json', *flags)
        assert code == 0
        return json.loads(out)

    return run


def test_it_describes_the_pack_in_plain_figures(capsys, path):
    path.write_text(PACK + LOAD)
    code, out, err = sim_power(capsys, 'check', path)
    assert (code, err) == (0, '')
    assert '10 Ah, 240 Wh, 24 V full, 24 V empty' in out
    assert '24 W from its consumers; run time 10 h 0 min' in out
    assert '5 A; empty to 100% in 2 h 0 min' in out


def test_a_charge_that_does_not_end_is_said_to_go_on(capsys, path):
    path.write_text(yaml_block('/**/battery', {'charge_current': 5.0, 'time_scale': 0.0}))
    _, out, _ = sim_power(capsys, 'check', path)
    assert '5 A; from empty, it is at 0% and still charging after 11 days' in out


def test_json_has_the_same_figures(check):
    result = check(PACK + LOAD)
    assert result['nodes'] == {'/battery': 'battery', '/computer': 'constant_consumer'}
    pack = result['batteries']['/battery']
    assert pack['standing_time_s'] == pytest.approx(36000)
    assert pack['charge_time_s'] == pytest.approx(7200, rel=0.003)


@pytest.mark.parametrize(
    ('values', 'seconds'),
    [
        ({'mode': 'voltage_ramp'}, 1400),
        ({'mode': 'simple_discharge', 'capacity_on_start': 30000, 'drain_rate': 4}, 7500),
        ({'mode': 'energy'}, 1500),
        ({'time_scale': 0}, None),
    ],
)
def test_it_describes_every_mode(check, values, seconds):
    pack = check(yaml_block('/**/battery', values) + LOAD)['batteries']['/battery']
    assert pack['standing_time_s'] == pytest.approx(seconds)


def test_a_pack_that_takes_no_charge_is_said_to(capsys, path):
    path.write_text(yaml_block('/**/battery', {'allow_charging': False}))
    assert 'charging  none' in sim_power(capsys, 'check', path)[1]


@pytest.mark.parametrize('pattern', ['/r2/battery', '/*/battery', '/a/*/battery', '/a/**/battery'])
def test_a_block_for_some_robots_is_checked_too(capsys, path, pattern):
    path.write_text(PACK + yaml_block(pattern, {'initial_percentage': 80}))
    assert 'initial_percentage: 80 is out of range' in refusal(capsys, 'check', path)


def test_a_gate_finds_its_consumer_in_each_namespace(check):
    assert not check(PACK + LOAD + GATE, '--robots', 'a, b')['warnings']


def test_robots_are_named_with_a_flag(check):
    assert list(check(PACK, '--robots', 'a, b')['nodes']) == ['/a/battery', '/b/battery']


@pytest.mark.parametrize(
    ('text', 'code', 'named'),
    [
        (yaml_block('/r2/battery', {'capacity': 3.0}) + PACK, 'override_hidden', 'capacity'),
        (PACK + LOAD + '    power_bus: pwer\n', 'no_battery_on_bus', '/pwer'),
        (PACK + GATE, 'gate_without_consumer', '/computer'),
        (yaml_block('/battery', {'drain_rate': 3.0}), 'parameter_has_no_effect', 'drain_rate'),
    ],
)
def test_it_refuses_a_fault(capsys, path, text, code, named):
    path.write_text(text)
    line = refusal(capsys, 'check', path)
    assert f'[{code}]' in line and named in line


def test_a_file_with_no_battery_may_be_a_part_of_a_robot(check):
    assert '/power' in only(check(LOAD)['notices'], 'no_battery_in_file')


def test_a_fleets_shared_consumer_needs_no_battery_at_the_root(check):
    nodes = check(LOAD + PACK.replace('/**', '/r1'))['nodes']
    assert set(nodes) == {'/r1/battery', '/r1/computer'}


def test_it_prints_the_corrected_list(capsys, path):
    path.write_text(PACK + '    ocv_percentages: [0, 0.5]\n')
    assert refusal(capsys, 'check', path).endswith('write ocv_percentages: [0.0, 0.5]\n')


def test_a_damaged_file_gets_figures_or_one_line(capsys, path):
    codes = set()
    for text in damaged(PACK + LOAD, 150, seed=4):
        path.write_text(text, encoding='utf-8')
        code, _, err = sim_power(capsys, 'check', path)
        assert code == 0 or err[:-1].isprintable(), text
        codes.add(code)
    assert codes == {0, 2}


def burger(watts, **values):
    load = yaml_block('/**/computer', {'kind': 'constant_consumer', 'power_load': watts})
    return yaml_block('/**/battery', {'preset': 'turtlebot3_burger', **values}) + load


def test_it_says_that_a_burger_at_7_w_cuts_off_before_critical(capsys, path, check):
    result = check(burger(7.0))
    pack = result['batteries']['/battery']
    assert pack['standing_cutoff'] == 'cutoff_voltage'
    rested = 11.0 + 0.09 * 7.0 / 11.0  # the cut-off, and the sag across the pack's 0.09 Ω
    left = 0.05 + 0.05 * (rested - 10.8) / (11.07 - 10.8)
    assert pack['standing_cutoff_percentage'] == pytest.approx(left, abs=1e-4)
    _, out, err = sim_power(capsys, 'check', path)
    assert 'cuts off  at 9.8% under that load: cutoff_voltage' in out
    line = only(result['notices'], 'cutoff_before_level')
    assert '9.8%' in line and 'critical_percentage' in line and 'low_percentage' not in line
    assert result['warnings'][0] in err
    assert check(burger(7.0, critical_percentage=0.1))['warnings'] == []


@pytest.mark.parametrize(
    ('text', 'code', 'named'),
    [
        (burger(40.0), 'cutoff_before_level', 'low_percentage and critical_percentage above 0.3'),
        (burger(7.0, max_discharge_current=0.1), 'cutoff_before_level', '100.0% (over_current)'),
        (
            PACK + '    fitted_percentage_range: [0.5, 1.0]\n' + LOAD,
            'charge_below_fitted_range',
            ' 0%',
        ),
    ],
)
def test_it_warns_of_how_the_constant_load_ends(check, text, code, named):
    notices = check(text)['notices']
    assert len(notices) == 1 and named in only(notices, code)


def test_a_pack_with_no_constant_load_has_no_cutoff(check):
    pack = check(PACK)['batteries']['/battery']
    assert pack['standing_cutoff'] is pack['standing_cutoff_percentage'] is None


def test_a_charge_goes_on_after_each_pause_for_heat(check):
    pack = {'resistance': 0.1, 'charge_current': 10.0, 'constant_coef': 25.2, 'linear_coef': -4.2}
    pack |= {'compute_temperature': True, 'heat_capacity': 100.0, 'heat_dissipation_rate': 0.3}
    cool, hot = (
        check(yaml_block('/**/battery', pack | limit))['batteries']['/battery']
        for limit in ({}, {'max_temperature': 40.0})
    )
    assert hot['charges_to'] == 1 and hot['charge_time_s'] > 1.5 * cool['charge_time_s']
