"""`sim-power range`."""

import json
import math

import pytest
from pytest import approx

from sim_power import Profile
from sim_power.api import simulate
from sim_power.core.files import shipped_file
from sim_power.core.params.writer import yaml_block
from support.packs import SLOPED, P
from support.reading import refusal, sim_power

JOULES = 24 * 10 * 3600
HOTEL = {'kind': 'constant_consumer', 'power_load': 16.0}
# Drag is 4·v² newtons, so this draws 8·v³ watts, and is best at 1 m/s.
CUBIC = {
    'kind': 'thruster_consumer',
    'power_coefficient': 1.0,
    'max_thrust_cmd': 36.0,
    'xUabsU': -4.0,
}
DISC = {'kind': 'thruster_consumer', 'propeller_diameter': 0.2, 'max_thrust_cmd': 31.0}


@pytest.fixture
def write(tmp_path):
    def write(**nodes):
        nodes = {'battery': P, 'hotel': HOTEL, 'thruster': CUBIC} | nodes
        path = tmp_path / 'vehicle.yaml'
        path.write_text(''.join(yaml_block(f'/**/{name}', v) for name, v in nodes.items() if v))
        return path

    return write


@pytest.fixture
def table(capsys, write):
    def table(*flags, code=0, **nodes):
        exit_code, out, _ = sim_power(capsys, 'range', write(**nodes), '--json', *flags)
        assert exit_code == code
        return json.loads(out)

    return table


def test_at_the_best_speed_propulsion_is_half_the_hotel_load(table):
    found = table()
    assert found['best'] == approx(
        {
            'speed_m_s': 1,
            'ground_speed_m_s': 1,
            'thrust_n': 4,
            'propulsion_w': 8,
            'power_w': 24,
            'endurance_s': JOULES / 24,
            'range_m': JOULES / 24,
        },
        rel=1e-4,
    )
    assert [row['speed_m_s'] for row in found['rows']] == approx([i / 5 for i in range(1, 16)])
    assert (found['top_speed_m_s'], found['warnings']) == (3, [])


@pytest.mark.parametrize('current', [0.5, -0.5])
def test_a_head_current_calls_for_more_speed_and_a_following_one_for_less(table, current):
    best = table('--current', current)['best']
    v = best['speed_m_s']
    # Where the derivative of (v - current) / (16 + 8·v³) is zero.
    assert 24 * v**2 * (v - current) == approx(16 + 8 * v**3, rel=1e-3)
    assert (v - 1) * current > 0
    assert best['range_m'] == approx((v - current) * JOULES / (16 + 8 * v**3))


def test_the_last_row_is_the_top_speed_at_full_thrust(table):
    last = table('--drag', 6.2282, '--hotel', 5, thruster=DISC)['rows'][-1]
    assert (last['speed_m_s'], last['thrust_n']) == approx((2.231, 31), abs=0.0005)
    assert (last['propulsion_w'], last['power_w']) == approx((75.4, 80.4), abs=0.05)


def test_linear_drag_counts(table):
    (row,) = table('--speeds', 2, '--set', 'thruster.xU=-4.5')['rows']
    assert (row['thrust_n'], row['propulsion_w']) == approx((25, 125))


def test_endurance_is_what_simulate_finds_on_a_pack_that_sags(table, write, tmp_path):
    pack = SLOPED | {'cutoff_voltage': 21.5, 'resistance': 0.1}
    for row in table('--speeds', '0.5,3', battery=pack)['rows']:
        profile = tmp_path / 'cruise.csv'
        profile.write_text(f'time_s,power_w\n0,{row["propulsion_w"]}\n100000,0\n')
        summary = simulate(write(battery=pack), profile).summary
        assert summary['ended_by'] == 'cutoff_voltage'
        assert row['endurance_s'] == approx(summary['duration_s'], rel=1e-3)


@pytest.mark.parametrize('pack', [P, {'mode': 'energy', 'total_capacity': float(JOULES)}])
def test_start_and_reserve_count_and_time_scale_does_not(table, pack):
    pack = pack | {'initial_percentage': 0.7, 'time_scale': 80.0}
    assert table('--reserve', 0.2, battery=pack)['best']['range_m'] == approx(JOULES / 48)


def test_a_current_limit_caps_the_best_speed(table):
    found = table(battery=P | {'max_discharge_current': 17 / 24})
    assert found['best']['speed_m_s'] == approx(0.5, abs=1e-4)
    assert found['rows'][-1]['range_m'] == 0


def test_angled_thrusters_share_the_drag_and_the_others_idle(table):
    front = CUBIC | {'thrust_axis': [1.0, 1.0, 0.0]}
    back = front | {'thrust_axis': [-1.0, 1.0, 0.0], 'min_thrust_cmd': -36.0}
    back['reverse_power_coefficient'] = 2.0
    up = DISC | {'thrust_axis': [0.0, 0.0, 1.0], 'consumer_idle_power': 3.0}
    off = CUBIC | {'enabled': False}
    found = table('--speeds', 1, thruster=front, back=back, up=up, off=off)
    assert found['top_speed_m_s'] == approx(math.sqrt(36 * math.sqrt(2) / 4))
    assert found['rows'][0]['propulsion_w'] == approx((1 + 2) * (4 / math.sqrt(2)) ** 1.5 + 3)


@pytest.mark.parametrize(
    ('flags', 'reason'),
    [
        (['--current', 3], 'top speed'),
        (['--set', 'max_discharge_current=0.1'], 'cuts off'),
        (['--hotel', 0], 'hotel load'),
        (['--set', 'hotel.power_load=-5'], 'hotel load'),
    ],
)
def test_where_no_speed_is_best_it_says_why(table, tmp_path, flags, reason):
    found = table(*flags, '--plot', tmp_path / 'range.svg', code=1)
    assert found['best'] is None
    assert reason in found['why_no_best']


def test_a_curve_that_beats_physics_is_refused(capsys, write):
    assert 'propeller_diameter' in refusal(capsys, 'range', write(), '--drag', 0.5)


@pytest.mark.parametrize(
    'nodes', [{'arm': {'kind': 'motor_consumer'}}, {'battery': P | {'load_topics': ['arm']}}]
)
def test_a_load_that_the_speed_does_not_give_is_refused(capsys, write, table, nodes):
    assert 'what arm draws; give --hotel' in refusal(capsys, 'range', write(**nodes))
    assert table('--hotel', 128, **nodes)['best']['speed_m_s'] == approx(2, rel=1e-3)


def test_a_pack_that_overheats_ends_the_range_where_simulate_does(write, table):
    heat = {'compute_temperature': True, 'heat_capacity': 200.0, 'heat_dissipation_rate': 0.02}
    battery = SLOPED | heat | {'max_temperature': 40.0}
    (row,) = table('--speeds', 3, battery=battery)['rows']
    run = simulate({'battery': battery}, Profile([0, 1e5], power_w=[row['power_w']] * 2)).summary
    assert (run['ended_by'], run['duration_s']) == (
        'over_temperature',
        approx(row['endurance_s'], rel=0.01),
    )


@pytest.mark.parametrize(
    ('nodes', 'flags', 'fix'),
    [
        ({'thruster': None}, [], 'kind: thruster_consumer'),
        ({'battery': None}, [], 'kind: battery'),
        ({'thruster': DISC}, [], '--drag'),
        ({'second': CUBIC | {'xUabsU': -5.0}}, [], 'on one'),
        ({'thruster': CUBIC | {'thrust_axis': [0.0, 0.0, 1.0]}}, [], 'thrust_axis'),
        ({'battery': {'mode': 'voltage_ramp'}}, [], 'mode: open_circuit'),
        ({}, ['--reserve', 20], '20% is 0.2'),
        ({}, ['--reserve', 1], 'lower --reserve'),
        ({}, ['--current', 'nan'], '--current'),
        ({}, ['--speeds', '1,4'], 'max_thrust_cmd'),
        ({}, ['--plot', 'range.txt'], '.png'),
    ],
)
def test_bad_input_gets_one_line_with_the_fix(capsys, write, nodes, flags, fix):
    assert fix in refusal(capsys, 'range', write(**nodes), *flags)


def test_the_table_and_the_plot_name_the_best_speed(capsys, write, tmp_path):
    code, out, err = sim_power(capsys, 'range', write(), '--plot', tmp_path / 'range.svg')
    assert (code, err) == (0, '')
    assert '1.00 4.00 24.0 10 h 0 min 36.00' in ' '.join(out.split())
    assert 'Best cruising speed: 1.00 m/s through the water, for 36.00 km' in out
    assert 'best: 36 km at 1 m/s' in (tmp_path / 'range.svg').read_text()


def test_the_example_draws_mbaris_two_amps_at_one_metre_a_second(capsys):
    path = shipped_file('config/underwater.yaml')
    _, out, err = sim_power(capsys, 'range', path, '--speeds', 1, '--json')
    assert err == ''
    assert json.loads(out)['rows'][0]['endurance_s'] == approx(400 / 2 * 3600, rel=0.05)


def test_a_current_in_the_file_points_to_the_flag(capsys, write, table):
    drifting = DISC | {'xUabsU': -4.0, 'default_current': [-0.5, 0, 0], 'odometry_topic': 'odom'}
    assert '--current' in refusal(capsys, 'range', write(thruster=drifting))
    assert table('--current', 0.5, thruster=drifting)['warnings'] == []


def test_a_shed_hotel_load_lengthens_the_range(table):
    hotel = HOTEL | {'shed_percentage': 0.5}
    (row,) = table('--speeds', 1, hotel=hotel, computer=HOTEL)['rows']
    assert row['endurance_s'] == approx(JOULES / 2 / 40 + JOULES / 2 / 24)


@pytest.mark.parametrize(
    'nodes',
    [
        {'hotel': HOTEL | {'shed_percentage': 0.5}},
        {'sun': {'kind': 'power_source', 'power': 16 - 2e-15}},
    ],
    ids=['shed', 'source'],
)
def test_no_speed_is_best_where_the_pack_lasts_for_ever_at_rest(table, nodes):
    found = table(code=1, **nodes)
    assert found['best'] is None and 'no limit' in found['why_no_best']
