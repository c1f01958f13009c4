"""Every number in a plan or a route that someone typed counts, or is refused."""

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power import InputError
from support.tables import flags_in

PACK = {'kind': 'battery', 'capacity': 100.0, 'constant_coef': 24.0, 'initial_percentage': 0.5}
SOLAR = {'solar': {'kind': 'solar_panel', 'area': 0.5, 'efficiency': 0.2, 'irradiance': 1000.0}}
HEATER = {'heater': {'kind': 'constant_consumer', 'power_load': 10.0}}
GENERATOR = {'generator': {'kind': 'power_source', 'power': 200.0}}
DRIVE = {'drive': {'kind': 'drive_consumer', 'mass': 50.0}}


@pytest.fixture
def run(tmp_path):
    def simulate(text, nodes=None, **options):
        (path := tmp_path / 'plan.csv').write_text(text.replace(';', '\n') + '\n')
        nodes = {'battery': PACK, **(nodes or {})}
        params = {f'/**/{name}': {'ros__parameters': values} for name, values in nodes.items()}
        return sim_power.simulate(params, path, **options)

    return simulate


@pytest.fixture
def refusal(run):
    def text(*args, **options):
        with pytest.raises(InputError) as error:
            run(*args, **options)
        return str(error.value)

    return text


@pytest.mark.parametrize(
    'text',
    [
        'task,duration_min,power_w;lift,30,300;drive,60,200;idle,120,30',
        'Task,Power (W),Duration (h),Energy (Wh);a,300,0.5,150;b,200,1,200;c,30,2,60',
        'task,duration_min,power_w;lift,30,300;drive,60,200;idle,120,30;Total,210,530',
        'task,duration_min,power_w;lift,30,300;drive,60,200;idle,120,30;Total,210,',
        'task,duration_min,power_w;lift,30,300;drive,60,200;idle,120,30;,210,530',
        'task,duration_min,duration_h,power_w;lift,30,0.5,300;drive,60,1,200;idle,120,2,30',
        'task,duration_min,power_w,% of total;lift,30,300,37;drive,60,200,49;idle,120,30,14',
        'time_min,power_w;0,300;30,200;90,30;210,0;Total mission,410',
        'no,duration,power_w;1,0:30:00,300;2,1:00:00,200;3,2:00:00,30',
        'duration_min,lift_w,drive_w;30,300,0;60,0,200;120,0,30',
        'time_min,duration_min,power_w;0,30,300;30,60,200;90,120,30',
        'time_min,duration_min,power_w;0,30,300;30,60,200;90,120,30;210,,0',
        'time_min,duration_min,power_w;30,30,300;90,60,200;210,120,30',
        'start_min,end_min,power_w;0,30,300;30,90,200;90,210,30',
        'start_h,end_h,duration_h,power_w;8,8.5,0.5,300;8.5,9.5,1,200;9.5,11.5,2,30',
        'start (hh:mm),end (hh:mm),power_w;23:00,23:30,300;23:30,00:30,200;00:30,02:30,30',
        'from,to,duration_min,power_w;dock,A,30,300;A,B,60,200;B,dock,120,30',
        'end_min,power_w;30,300;90,200;210,30',
        'start_min,power_w;0,300;30,200;90,30;210,0',
    ],
)
def test_every_task_runs_for_its_own_time(run, text):
    result = run(text)
    assert (result.summary['energy_wh'], result.summary['duration_s']) == approx((410, 12600))
    assert not result.notices


@pytest.mark.parametrize('more', [('', '', ''), (',Charge (Ah)', ',5', ',4')], ids=str)
def test_a_tasks_current_is_what_it_draws(run, more):
    text = 'Task,Duration (h),Current (A){};lift,0.5,10{};drive,2,2{}'.format(*more)
    assert run(text).summary['final_percentage'] == approx(0.41)


def test_a_nominal_voltage_does_not_say_how_full_the_pack_starts(run):
    pack = {'kind': 'battery', 'capacity': 100.0, 'constant_coef': 25.2, 'linear_coef': -4.2}
    text = 'Task,Duration (h),Voltage (V),Current (A);lift,0.5,24,10;drive,2,24,2'
    result = run(text, {'battery': pack})
    assert (result.summary['final_percentage'], result.warnings) == (approx(0.91), [])


def test_one_task_is_a_plan(run):
    assert run('duration_h,power_w;2,100').summary['energy_wh'] == approx(200)


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        ('task,duration,power_w;a,30,300;b,60,200', 'no unit of time'),
        ('task,duration_min,power_w;a,30,300;b,,200', 'how long it lasts'),
        ('start_h,end_h,power_w;0,1,300;2,3,200', 'after the task above ends'),
        ('start_h,end_h,power_w;0,2,300;1,3,200', 'before the task above ends'),
        ('device,duration_h,power_w;lidar,8,10;arm,2,200', 'may run at once'),
        ('duration_s,power_w;0,10;5,20;9,10', 'time since the start'),
        ('time_h,power_w;' + ';'.join(f'{hour},16.5' for hour in range(24)), 'has no end'),
    ],
)
def test_tasks_whose_times_are_open_are_refused(refusal, text, cause):
    assert cause in refusal(text)


def test_times_that_may_be_ends_or_durations_are_read_as_the_user_says(run, refusal):
    text = 'time_min,power_w;60,300;90,150;180,20'
    energies = [run(text, columns=flag).summary['energy_wh'] for flag in flags_in(refusal(text))]
    assert energies == approx([405, 585])
    assert run(text, rows='start').summary['energy_wh'] == approx(375)
    assert 'has no start' in refusal(text, rows='end')


@pytest.mark.parametrize(
    ('heading', 'value'), [('pv_w', 80), ('PV (kW)', 0.08), ('roof_w', 80), ('solar', 80)]
)
def test_naming_a_source_keeps_the_load(run, refusal, heading, value):
    text = f'time_h,power_w,{heading};0,50,{value};6,50,0;12,0,0'
    summary = run(text, SOLAR, columns=flags_in(refusal(text, SOLAR))[-1]).summary
    assert (summary['energy_wh'], summary['sources_wh']['solar']) == approx((600, 480))


def test_the_fixes_for_a_load_with_no_unit_lead_to_each_reading(run, refusal):
    text = 'time_h,power_w,heater;0,100,50;2,0,0'
    (named,) = flags_in(refusal(text, HEATER))
    flags = flags_in(refusal(text, columns=named))
    energies = [run(text, columns=named | flag).summary['energy_wh'] for flag in flags]
    assert energies == approx([200, 300])


@pytest.mark.parametrize(
    ('heading', 'value', 'nodes'),
    [
        ('ghi', 800, SOLAR),
        ('irradiance', 800, SOLAR),
        ('sun', 1, SOLAR),
        ('generator', 1, GENERATOR),
        ('generator_on', 0, GENERATOR),
        ('heater', 'off', HEATER),
    ],
)
def test_what_a_device_does_is_asked_for_in_watts(refusal, heading, value, nodes):
    message = refusal(f'time_h,power_w,{heading};0,50,{value};6,0,0', nodes)
    assert f'a column {next(iter(nodes))}_w' in message and not flags_in(message)


@pytest.mark.parametrize(
    ('heading', 'value'), [('duty', 0.5), ('lidar_on', 0), ('efficiency', 80), ('trips', 'x4')]
)
def test_an_unread_number_is_refused_until_it_is_left_out(run, refusal, heading, value):
    text = f'time_h,power_w,{heading};0,50,{value};2,0,{value}'
    (flag,) = flags_in(refusal(text))
    assert run(text, columns=flag).summary['energy_wh'] == approx(100)
    assert 'not the name of a column' in refusal(text, columns={'dooty': ''})


def test_remarks_indices_and_empty_columns_get_no_notice(run):
    assert not run('Unnamed: 0,time_h,power_w,who,spare,z;0,0,50,Ann,,0;1,2,0,Bob,,0').notices


def test_a_measured_power_may_have_other_columns(run):
    watts = np.random.default_rng(0).normal(100, 1, 200)
    text = 'time_s,power_w,rssi;' + ';'.join(f'{t},{w},-60' for t, w in enumerate(watts))
    assert run(text).summary['energy_wh'] == approx(watts[:-1].sum() / 3600)


def test_a_route_refuses_a_parameter_but_not_a_pose(run, refusal):
    text = 'x_m,y_m,speed_mps,{};0,0,,0.1;100,0,1,0.1'
    assert 'parameter file' in refusal(text.format('rolling_resistance'), DRIVE)
    assert 'z_m' in refusal(text.format('pitch'), DRIVE)
    for heading in ('yaw', 'leg_distance_m', 'goal_tolerance'):
        assert not run(text.format(heading), DRIVE).notices


@pytest.mark.parametrize(
    ('heading', 'warm', 'cold'), [('ambient_c', 9, -9), ('Ambient (F)', 48, 16)]
)
def test_a_route_has_the_temperature_of_its_last_waypoint(run, heading, warm, cold):
    nodes = {**DRIVE, 'battery': PACK | {'min_temperature': 0.0}}
    text = f'x_m,y_m,speed_mps,{heading};0,0,,{{}};500,0,1,{cold};1000,0,1,'
    for first, metres in ((cold, 0), (warm, 500)):
        summary = run(text.format(first), nodes).summary
        assert summary['ended_by'] == 'under_temperature'
        assert summary['distance_m'] == approx(metres, abs=1)


@pytest.mark.parametrize('heading', ['grade_percent', 'grade', 'cargo_tonnes', 'cargo (stone)'])
def test_no_flag_is_offered_in_a_unit_that_the_heading_lacks(refusal, heading):
    message = refusal(f'time_s,velocity_x_mps,{heading};0,1,1.5;3600,0,0', DRIVE)
    assert 'convert it' in message and heading not in str(flags_in(message))
