"""Every enabled load is counted once, or there is no answer."""

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power import InputError, Profile
from support.drives import DRONE, ROVER
from support.missions import constant
from support.notices import codes
from support.packs import P

ROUTE = 'x_m,y_m,speed_mps\n0,0,\n3600,0,1\n'
BATTERY = 'ros__parameters: {kind: battery, capacity: 10, constant_coef: 24}'
COMPUTER = 'ros__parameters: {kind: constant_consumer, power_load: 12}'
ROBOT = {'computer': constant(12), 'drive': ROVER | {'consumer_idle_power': 3.0}}
PANEL = {'kind': 'solar_panel', 'area': 0.1}
TETHER = {'kind': 'power_source', 'power': 20.0}


def hour(**columns):
    row = ','.join(map(str, columns.values()))
    return f'time_s,{",".join(columns)}\n0,{row}\n3600,{row}\n'


@pytest.fixture
def run(tmp_path):
    def simulate(table, nodes=ROBOT, **options):
        (tmp_path / 'load.csv').write_text(table)
        return sim_power.simulate({'battery': P} | nodes, tmp_path / 'load.csv', **options)

    return simulate


@pytest.mark.parametrize(
    ('columns', 'wh'),
    [
        ({'lift_w': 20}, {'lift': 20, 'computer': 12, 'drive': 3}),
        ({'Computer_w': 20, 'drive_w': 1}, {'computer': 20, 'drive': 1}),
        ({'power_w': 20}, {'profile': 20, 'computer': 12}),
        ({'power_w': 0}, {'profile': 3, 'computer': 12}),
        ({'computer_w': 5, 'velocity_x_mps': 1}, {'computer': 5, 'drive': 14}),
        ({'drive_w': 5, 'velocity_x_mps': 1}, {'computer': 12, 'drive': 5}),
    ],
)
def test_a_plan_has_each_consumer_once_as_its_column_or_its_own_power(run, columns, wh):
    result = run(hour(**columns))
    assert (result.summary['consumers_wh'], result.notices) == (approx(wh), [])


@pytest.mark.parametrize(
    'columns',
    [
        {'current_a': -1},
        {'current_a': -1, 'voltage_v': 24},
        {'current_a': -1, 'voltage_v': 24, 'fan_w': 2},
        {'current_a': -1, 'voltage_v': 24, 'fan_w': 2, 'lift_w': 22},
        {'power_w': 24, 'voltage_v': 24},
        {'power_w': 24, 'velocity_x_mps': 1},
    ],
)
def test_a_current_or_a_measured_power_is_the_whole_load(run, columns):
    assert run(hour(**columns)).summary['final_percentage'] == approx(0.9)


def test_a_measured_log_holds_what_its_sources_gave(run):
    summary = run(hour(current_a=-1, voltage_v=24), {'tether': TETHER}).summary
    assert summary['final_percentage'] == approx(0.9)


def test_a_current_that_may_hold_a_source_is_refused():
    log = Profile([0, 1800, 3600], current_a=[-3, 1, 1])
    with pytest.raises(InputError, match=r'tether.enabled'):
        sim_power.simulate({'battery': P, 'tether': TETHER}, log)


def test_a_current_that_may_not_hold_a_column_is_refused(run):
    with pytest.raises(InputError, match="drive='current'"):
        run(hour(current_a=-1, fan_w=20))
    assert run(hour(current_a=-1, fan_w=20), drive='current').summary['energy_wh'] == approx(24)


def test_a_lone_power_with_a_sensor_s_noise_is_refused_until_it_is_told_what_it_holds(run):
    watts = 30 + np.random.default_rng(1).normal(size=361).round(2)
    log = 'time_s,power_w\n' + ''.join(f'{10 * row},{w}\n' for row, w in enumerate(watts))
    with pytest.raises(InputError, match=r'computer.enabled.*rest_w'):
        run(log)
    whole = run(log, overrides={'computer.enabled': False})
    part = run(log, columns={'rest_w': 'power_w'})
    assert [each.summary['energy_wh'] for each in (whole, part)] == approx([30, 45], rel=0.01)


def test_a_column_that_may_hold_the_motion_s_cost_is_refused_until_it_is_told(run):
    plan = hour(lift_w=20, velocity_x_mps=1)
    with pytest.raises(InputError, match=r"'drive_w': 'lift_w'.*drive='motion'"):
        run(plan)
    assert run(plan, drive='motion').summary['energy_wh'] == approx(20 + 14 + 12)
    assert run(plan, columns={'drive_w': 'lift_w'}).summary['energy_wh'] == approx(20 + 12)


@pytest.mark.parametrize(
    'nodes',
    [
        {'arm': {'kind': 'motor_consumer'}},
        {'arm': {'kind': 'thruster_consumer', 'propeller_diameter': 0.1, 'odometry_topic': 'odom'}},
        {'battery': P | {'load_topics': ['arm']}},
    ],
)
@pytest.mark.parametrize('others', [ROBOT, {}])
def test_a_load_that_a_route_does_not_give_is_refused(run, nodes, others):
    with pytest.raises(InputError, match=r'arm.*stand a constant_consumer in'):
        run(ROUTE, others | nodes)


def test_a_load_that_is_stood_in_for_is_counted(run):
    arm = {'kind': 'motor_consumer'}
    result = run(ROUTE, ROBOT | {'arm': arm | {'enabled': False}, 'mean': constant(30)})
    assert (result.summary['energy_wh'], result.notices) == (approx(56, rel=0.002), [])
    result = run(hour(arm_w=30, velocity_x_mps=1), ROBOT | {'arm': arm})
    assert (result.summary['energy_wh'], result.notices) == (approx(56), [])


@pytest.mark.parametrize(
    ('source', 'columns', 'words'),
    [
        (PANEL, {}, 'irradiance: X'),
        (PANEL | {'irradiance': 200.0}, {'pv_w': 50}, "'solar_w': 'pv_w'"),
        (PANEL | {'irradiance': 200.0, 'sun_direction_topic': 'sun'}, {}, 'sun_direction'),
        ({'kind': 'solar_panel', 'irradiance': 200.0}, {}, 'area: X'),
        ({'kind': 'power_source', 'power_topic': 'fuel_cell'}, {}, 'power: X'),
        (constant(1), {'pv_w': 50}, 'add a power_source named pv'),
    ],
)
def test_a_source_whose_power_is_not_known_is_refused(run, source, columns, words):
    with pytest.raises(InputError, match=words):
        run(hour(lift_w=60, **columns), {'solar': source})


def test_a_panel_gives_its_stated_light_or_its_column(run):
    result = run(hour(lift_w=60), {'solar': PANEL | {'irradiance': 200.0}})
    assert result.summary['sources_wh'] == approx({'solar': 4})
    assert codes(result.notices) == ['source_held_steady']
    sizeless = {'solar': {'kind': 'solar_panel'}}
    result = run(hour(lift_w=60, pv_w=50), sizeless, columns={'solar_w': 'pv_w'})
    assert (result.summary['sources_wh'], result.notices) == (approx({'solar': 50}), [])


@pytest.mark.parametrize(
    ('table', 'name'),
    [
        (hour(velocity_x_mps=1, payload_kg=5), 'drive.payload'),
        ('x_m,y_m,speed_mps,payload_kg\n0,0,,1\n9,0,1,1\n', 'drive.payload'),
        (hour(lift_w=1, ambient_c=5), 'ambient_temperature'),
        (hour(lift_w=1, temperature_c=5), 'temperature'),
        (hour(lift_w=1, tether_w=5), 'tether.power'),
        (hour(computer_w=1), 'computer.power_load'),
        (hour(current_a=-1), 'computer.power_load'),
        (hour(power_w=1), 'drive.mass'),
    ],
)
def test_an_override_that_the_profile_overrides_is_refused(run, table, name):
    with pytest.raises(InputError, match=f'{name} has no effect'):
        run(table, ROBOT | {'tether': TETHER}, overrides={name: 10.0})


@pytest.mark.parametrize(
    ('table', 'mover', 'words'),
    [
        (
            'x_m,y_m,z_m,speed_mps,wait_s\n0,0,0,,0\n0,0,9,1,0\n0,0,0,1,300\n',
            DRONE,
            'hover or stand',
        ),
        (hour(velocity_z_mps=0), DRONE, 'add flying'),
        (hour(velocity_x_mps=5), DRONE, 'no velocity_z_mps'),
        (hour(velocity_x_mps=1, payload_kg=5), {'kind': 'cmd_vel_consumer'}, 'payload_not_counted'),
    ],
)
def test_motion_that_leaves_its_cost_open_is_refused(run, table, mover, words):
    with pytest.raises(InputError, match=words):
        run(table, {'mover': mover})


def test_a_consumer_outside_the_batterys_namespace_is_refused(tmp_path):
    params = tmp_path / 'robot.yaml'
    params.write_text(f'/r1/battery:\n  {BATTERY}\ncomputer:\n  {COMPUTER}\n')
    with pytest.raises(InputError, match='no_battery_on_bus'):
        sim_power.simulate(params, Profile([0, 60], power_w=[24, 24]))


def test_set_percentage_points_to_initial_percentage(run):
    with pytest.raises(InputError, match='write initial_percentage'):
        run(hour(power_w=24), overrides={'set_percentage': 0.5})
