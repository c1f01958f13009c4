"""Banks, sources and shedding in `simulate`, `size`, `check` and a bag's replay."""

import json
import math

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power import InputError, Profile
from sim_power.core.files import shipped_file
from support import reading
from support.missions import constant, robot_file
from support.notices import codes, only
from support.packs import SLOPED, P
from support.recordings import FLOAT, Recorder, odometry

LIDAR = constant(120) | {'shed_percentage': 0.5}
TETHER = {'kind': 'power_source', 'power': 100, 'efficiency': 0.5}
PANEL = {'kind': 'solar_panel', 'area': 0.5}
HALF = P | {'initial_percentage': 0.5}


def steady(watts, seconds, **options):
    return Profile(time_s=[0, seconds], power_w=[watts, watts], **options)


def bank_file(folder, policy='priority', base=P, **others):
    bank = {'kind': 'battery_bank', 'batteries': ['battery', 'spare'], 'policy': policy}
    return robot_file(folder, base, spare={'kind': 'battery', **base}, bank=bank, **others)


def test_a_source_adds_its_power_times_its_efficiency(tmp_path):
    result = sim_power.simulate(robot_file(tmp_path, HALF, tether=TETHER), steady(30, 3600))
    summary = result.summary
    assert summary['final_percentage'] == approx(0.5833, abs=5e-5)
    assert (summary['sources_wh'], summary['energy_wh']) == (approx({'tether': 50}), approx(30))
    assert (summary['consumers_wh'], result.notices) == (approx({'profile': 30}), [])


@pytest.mark.parametrize('heading', ['tether_w', 'Tether_W', 'tether (W)'])
def test_a_column_feeds_the_source_of_its_name(tmp_path, heading):
    path = tmp_path / 'day.csv'
    path.write_text(f'time_s,arm_w,{heading}\n0,24,0\n3600,24,2400\n7200,0,0\n')
    summary = sim_power.simulate(robot_file(tmp_path, HALF, tether=TETHER), path).summary
    assert (summary['min_percentage'], summary['final_percentage']) == approx((0.4, 1))
    assert (summary['consumers_wh'], summary['energy_wh']) == (approx({'arm': 48}), approx(48))
    assert summary['turned_away_wh'] == approx(1200 - 24 - 144)


def test_a_sources_column_with_the_sign_of_a_load_is_refused(tmp_path):
    profile = Profile(time_s=[0, 10], loads_w={'tether': [-50, -50]})
    with pytest.raises(InputError, match=r'tether_w feeds a source.*positive watts'):
        sim_power.simulate(robot_file(tmp_path, HALF, tether=TETHER), profile)


@pytest.mark.parametrize('rows', ['start', 'end'])
@pytest.mark.parametrize('count', [2, 1001])
def test_the_lidar_is_shed_at_1800_and_the_pack_is_empty_at_5400(tmp_path, count, rows):
    profile = Profile(time_s=np.linspace(0, 7777, count), power_w=[120] * count, rows=rows)
    result = sim_power.simulate(robot_file(tmp_path, P, lidar=LIDAR), profile)
    summary = result.summary
    assert (summary['ended_by'], summary['duration_s']) == ('empty', approx(5400, abs=1e-3))
    assert summary['shed']['lidar']['times_s'] == approx([1800], abs=1e-3)
    assert summary['consumers_wh'] == approx({'profile': 180, 'lidar': 60})
    assert summary['loads_at_cutoff_w'] == {'profile': 120, 'lidar': 0}
    assert np.interp(1800, result.trace('time_s'), result.trace('percentage')) == approx(0.5)


def test_a_source_beside_a_measured_current_is_counted_once(tmp_path):
    profile = Profile(time_s=[0, 3600], current_a=[-5, -5])
    summary = sim_power.simulate(robot_file(tmp_path, P, tether=TETHER), profile).summary
    assert summary['consumers_wh'] == approx({'profile': 120})
    assert summary['final_percentage'] == approx(1 - 70 / 240)


def test_repeating_goes_on_until_the_fuel_and_then_the_pack_are_gone(tmp_path):
    params = robot_file(tmp_path, P, generator=TETHER | {'fuel_wh': 200})
    summary = sim_power.simulate(params, steady(50, 600), repeat=True).summary
    assert (summary['ended_by'], summary['fuel_left_wh']) == ('empty', {'generator': 0})
    assert summary['duration_s'] == approx((100 + 240) / 50 * 3600)


def test_a_dock_that_is_too_weak_runs_the_robot_only_in_bursts(tmp_path):
    params = robot_file(tmp_path, P | {'charger_power': 150})
    summary = sim_power.simulate(params, steady(390, 3900, docked=[1, 1])).summary
    assert (summary['first_outage_s'], summary['outage_s']) == approx((3600, 288), abs=0.01)


def test_what_a_floor_makes_up_is_told_and_sizing_leaves_it_out(tmp_path):
    params = robot_file(tmp_path, P | {'floor_percentage': 0.4})
    assert '336 Wh' in only(sim_power.simulate(params, steady(240, 7200)).notices, 'floor_used')
    found = sim_power.size(params, steady(240, 7200), 0.2)
    assert (found['capacity_ah'], codes(found['notices'])) == (25, ['floor_left_out'])


def test_what_a_full_pack_turns_away_is_reported(tmp_path):
    battery = {'preset': 'generic_li_ion', 'series': 7, 'initial_percentage': 0.7}
    result = sim_power.simulate(robot_file(tmp_path, battery), steady(-600, 600))
    assert result.trace('voltage_v').max() == approx(29.4, abs=1e-4)
    assert result.summary['turned_away_wh'] - result.summary['energy_wh'] == approx(100)


def test_a_run_reports_on_the_bank_unless_a_pack_is_named(tmp_path):
    params = bank_file(tmp_path)
    whole, first = (
        sim_power.simulate(params, steady(240, 5400), battery=name).summary
        for name in (None, 'battery')
    )
    assert (whole['final_percentage'], first['final_percentage']) == approx((0.25, 0))
    assert (whole['ended_by'], first['ended_by']) == ('profile', 'profile')
    assert whole['packs']['spare']['final_percentage'] == approx(0.5)
    out = sim_power.simulate(params, steady(240, 5400), overrides={'spare.present': False})
    assert out.summary['duration_s'] == approx(3600, abs=1e-3)


def test_size_scales_every_pack_of_a_bank_or_the_one_that_is_named(tmp_path):
    params = bank_file(tmp_path)
    found = sim_power.size(params, steady(240, 7200), 0.2)
    assert found['parameters'] == {'battery.capacity': 12.5, 'spare.capacity': 12.5}
    kept = sim_power.simulate(params, steady(240, 7200), overrides=found['parameters'])
    assert kept.summary['final_percentage'] == approx(0.2)
    spare = sim_power.size(params, steady(240, 7200), 0.2, battery='spare')
    assert spare['parameters'] == approx({'spare.capacity': 12.5}, rel=1e-3)


def test_size_counts_sources_and_says_what_it_shed(tmp_path):
    params = robot_file(tmp_path, P, lidar=LIDAR, tether=TETHER)
    found = sim_power.size(params, steady(170, 3600), 0.25)
    # Half of it lasts E / 480 h with the lidar on, and a quarter as long again without.
    assert found['energy_wh'] == approx(240, rel=2e-3)
    assert 'lidar shed for 180' in only(found['notices'], 'sized_with_shedding')


def test_check_counts_shedding_fuel_and_every_pack(capsys, tmp_path):
    nodes = {'computer': constant(120), 'lidar': LIDAR, 'generator': TETHER | {'fuel_wh': 120}}
    _, out, err = reading.sim_power(capsys, 'check', bank_file(tmp_path, **nodes), '--json')
    (bank,) = json.loads(out)['batteries'].values()
    assert (bank['energy_wh'], list(bank['packs']), err) == (480, ['battery', 'spare'], '')
    assert bank['standing_time_s'] == approx(3600 + 7200)
    lidar_hours = (240 + 60) / 240
    assert bank['time_with_sources_s'] == approx(3600 * lidar_hours + 7200)


def test_a_replay_feeds_sources_and_sheds_from_a_bag(tmp_path):
    bag = Recorder()
    for second in range(61):
        bag.add(
            second, '/odom', 'nav_msgs/msg/Odometry', **odometry(0, yaw=math.pi * (second >= 20))
        )
        bag.add(second, '/grid', FLOAT, data=40.0 * (second < 30))
    nodes = {
        'panel': PANEL
        | {'sun_direction': [math.sqrt(3), 0, 1], 'panel_normal': [1, 0, 0], 'irradiance': 1000.0},
        'tether': TETHER | {'power_topic': 'grid'},
        'lidar': constant(1200) | {'shed_percentage': 0.49},
    }
    result = sim_power.simulate(bank_file(tmp_path, base=HALF, **nodes), bag.save(tmp_path / 'bag'))
    given = {'panel': 100 * math.sqrt(3) / 2 * 20 / 3600, 'tether': 20 * 30 / 3600}
    assert result.summary['sources_wh'] == approx(given, rel=1e-6)
    net = 1200 - 20 - 100 * math.sqrt(3) / 2
    assert result.summary['shed']['lidar']['times_s'] == approx([4.8 * 3600 / net], abs=1e-3)


def test_the_solar_rover_sheds_its_lidar_each_night_and_wakes_each_morning(capsys, tmp_path):
    files = [shipped_file(f'config/solar_rover{end}') for end in ('.yaml', '_days.csv')]
    result = sim_power.simulate(*files, reserve=0.2)
    clock = (12 + np.array(result.summary['shed']['lidar']['times_s']) / 3600) % 24
    assert len(clock) == 6 and result.summary['reserve_kept'] and not result.notices
    assert ((clock[::2] > 18) | (clock[::2] < 6)).all()
    assert ((clock[1::2] > 6) & (clock[1::2] < 11)).all()
    result.plot(tmp_path / 'rover.svg')
    drawn = (tmp_path / 'rover.svg').read_text()
    assert all(label in drawn for label in ('front', 'rear', 'lidar shed', 'solar'))


@pytest.mark.parametrize(
    ('nodes', 'reason'),
    [
        (
            {'bank': {'batteries': ['battery', 'spair']}},
            "'spair' is no battery.*did you mean spare",
        ),
        ({'other': {'kind': 'battery_bank', 'batteries': ['spare']}}, 'in another bank too'),
        ({'spare': {'load_topics': ['arm']}}, 'is set on its pack spare; move it to the bank'),
        ({'bank': {'batteries': ['spare']}}, 'both on the bus.*battery_bank'),
        (
            {'bank': {'charge_limit_percentage': 0.52}, 'lidar': LIDAR},
            r'restore_percentage \(0.55\) is over the charge_limit_percentage.*never come back on',
        ),
        (
            {'bank': {'charge_limit_percentage': 0.9}, 'fuel': TETHER | {'start_percentage': 0.2}},
            r'stop_percentage \(1\) is over.*never stop',
        ),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(tmp_path, nodes, reason):
    whole = {
        'spare': {'kind': 'battery', **SLOPED},
        'bank': {'kind': 'battery_bank', 'batteries': ['battery', 'spare']},
    }
    merged = {name: whole.get(name, {}) | nodes.get(name, {}) for name in whole | nodes}
    with pytest.raises(InputError, match=rf'robot.yaml:\d+: .*{reason}'):
        sim_power.simulate(robot_file(tmp_path, SLOPED, **merged), steady(1, 1))


def test_a_value_that_the_bank_overrules_is_warned_of(tmp_path):
    params = bank_file(tmp_path, base=HALF)
    result = sim_power.simulate(params, steady(0, 1), overrides={'initial_percentage': 0.8})
    assert result.summary['final_percentage'] == approx(0.8)
    assert any(n.code == 'set_by_the_bank' and '/spare' in n.text for n in result.notices)


GENERATOR = {'kind': 'power_source', 'power': 250, 'start_percentage': 0.3, 'stop_percentage': 0.8}


@pytest.mark.parametrize(
    ('battery', 'nodes', 'lap'),
    [
        (
            HALF | {'charge_limit_percentage': 0.8, 'charge_resume_percentage': 0.3},
            {},
            [(3600, 48, 0), (3600, 0, 1)],
        ),
        (
            P | {'initial_percentage': 0.4, 'max_discharge_current': 5},
            {'heater': constant(80) | {'shed_percentage': 0.45, 'restore_percentage': 0.8}},
            [(1800, 80, 0), (900, 20, 1)],
        ),
        (P | {'capacity': 13}, {'generator': GENERATOR}, [(1200, 40, 0), (300, 700, 0)]),
    ],
    ids=['resume', 'shed', 'generator'],
)
def test_a_lap_that_gains_is_no_proof_where_the_charge_switches_something(
    tmp_path, battery, nodes, lap
):
    def run(rows, **options):
        seconds, watts, docked = zip(*rows, (0, 0, 0), strict=True)
        profile = Profile(np.cumsum([0, *seconds[:-1]]), power_w=watts, docked=docked)
        return sim_power.simulate(params, profile, reserve=0.25, **options).summary

    params = robot_file(tmp_path, battery, **nodes)
    repeated, written_out = run(lap, repeat=True), run(lap * 20)
    assert not repeated['reserve_kept'] and not written_out['reserve_kept']
    cuts_off = written_out['ended_by'] != 'profile' or 'outages' in written_out
    assert (repeated['ended_by'] != 'profile') == cuts_off
    assert repeated['min_percentage'] <= written_out['min_percentage'] + 1e-6


def test_size_stops_where_a_generator_alone_carries_the_load(tmp_path):
    params = robot_file(tmp_path, P, generator=GENERATOR)
    with pytest.raises(InputError, match='the sources alone carry it'):
        sim_power.size(params, steady(100, 3600), 0.2)
    found = sim_power.size(params, steady(300, 3600), 0.2)
    assert codes(found['notices']) == ['size_moves_charging']


@pytest.mark.parametrize('headings', ['power_w,tether_w', 'Drive (W),Tether (W)', 'x_w,tether_kw'])
def test_a_sources_column_gets_no_notice_about_the_load(tmp_path, headings):
    path = tmp_path / 'day.csv'
    given = 0.1 if headings.endswith('kw') else 100
    path.write_text(f'time_s,{headings}\n0,30,{given}\n3600,30,{given}\n')
    result = sim_power.simulate(robot_file(tmp_path, HALF, tether=TETHER), path)
    assert (result.summary['final_percentage'], result.notices) == (approx(0.58333, abs=1e-5), [])


def test_a_pack_that_the_others_trip_is_named(capsys, tmp_path):
    first = SLOPED | {'max_discharge_current': 15}
    spare = {'kind': 'battery', **SLOPED, 'initial_percentage': 0.2}
    bank = {'kind': 'battery_bank', 'batteries': ['battery', 'spare']}
    params = robot_file(tmp_path, first, spare=spare, bank=bank, computer=constant(60))
    checked = json.loads(reading.sim_power(capsys, 'check', params, '--json')[1])['notices']
    for notices in (checked, sim_power.simulate(params, steady(0, 60)).notices):
        line = only(notices, 'pack_tripped')
        assert 'pack battery' in line and 'over_current' in line


@pytest.mark.parametrize('battery', [{'allow_charging': False}, {'charge_resume_percentage': 0.2}])
def test_a_generator_that_cannot_charge_where_it_starts_is_warned_of(tmp_path, battery):
    params = robot_file(tmp_path, P | battery, generator=GENERATOR)
    assert codes(sim_power.simulate(params, steady(0, 1)).notices) == ['source_never_stops']


def test_a_pack_that_trips_only_as_the_run_ends_has_left_nothing_to_the_others(tmp_path):
    spare = {'kind': 'battery', **SLOPED}
    bank = {'kind': 'battery_bank', 'batteries': ['battery', 'spare']}
    params = robot_file(tmp_path, SLOPED | {'max_discharge_current': 5}, spare=spare, bank=bank)
    result = sim_power.simulate(params, Profile(time_s=[0, 60], power_w=[24, 480]))
    assert result.summary['packs']['battery']['cutoff'] == 'over_current'
    assert 'pack_tripped' not in codes(result.notices)


def test_parts_within_a_percent_of_the_whole_keep_their_names_when_one_can_be_shed(tmp_path):
    params = robot_file(tmp_path, P, wheels={'kind': 'cmd_vel_consumer', 'shed_percentage': 0.1})
    profile = steady(100.5, 3600, loads_w={'wheels': [90, 90], 'fan': [10, 10]})
    summary = sim_power.simulate(params, profile).summary
    assert summary['consumers_wh'] == approx({'wheels': 90, 'fan': 10})


def test_what_is_shed_comes_off_its_own_name_where_the_parts_are_not_the_whole(tmp_path):
    params = robot_file(tmp_path, P, lidar=LIDAR | {'power_load': 0.0})
    summary = sim_power.simulate(params, steady(240, 3600, loads_w={'lidar': [200, 200]})).summary
    assert summary['consumers_wh'] == approx({'profile': 40, 'lidar': 100})


def test_a_switch_adds_only_its_corner_to_the_pieces_of_a_long_row(tmp_path):
    result = sim_power.simulate(robot_file(tmp_path, P, lidar=LIDAR), steady(130, 2000))
    times = result.between[:, 1]
    is_corner = abs(times - 1728) < 1
    assert times[~is_corner] == approx(list(range(0, 2001, 10))) and is_corner.any()


def test_a_flat_pack_rests_where_every_load_is_shed(tmp_path):
    params = robot_file(tmp_path, P | {'initial_percentage': 0.0}, lamp=LIDAR, lidar=LIDAR)
    profile = Profile(time_s=[0, 60], loads_w={'lamp': [0.1, 0.1], 'lidar': [0.2, 0.2]})
    assert sim_power.simulate(params, profile).summary['ended_by'] == 'profile'


def test_a_run_ends_as_soon_as_the_pack_cannot_carry_what_a_dry_source_left(tmp_path):
    generator = {'kind': 'power_source', 'power': 360, 'fuel_wh': 2.5}
    params = robot_file(tmp_path, P | {'max_discharge_current': 5}, generator=generator)
    summary = sim_power.simulate(params, steady(400, 600)).summary
    assert (summary['ended_by'], summary['duration_s']) == ('over_current', approx(25))
