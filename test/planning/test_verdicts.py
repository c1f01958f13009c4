"""Where a run ends, what it goes on through, and what its verdict then says."""

import json

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power import InputError, PowerSystem, Profile
from support.drives import table
from support.missions import constant, robot_file
from support.notices import codes
from support.packs import SLOPED, P
from support.reading import refusal
from support.reading import sim_power as command
from support.recordings import Recorder, odometry

HOUR = 3600
DRIVE = {'kind': 'drive_consumer', 'mass': 100.0}  # 28 W at 1 m/s
SHED = DRIVE | {'shed_percentage': 0.3}
SUN = {'kind': 'power_source', 'power': 100.0}
STORE = {'mode': 'energy', 'total_capacity': 100.0 * HOUR}
SMALL = P | {'capacity': 100 / 24}
WHEELS = {'kind': 'cmd_vel_consumer', 'consumer_idle_power': 2.0}


def days(count=2, first=0.0):
    """Return the times and the sun's watts of three days, with `count` rows in each."""
    time = np.linspace(0, 72 * HOUR, 3 * count + 1)
    return time, 100.0 * ((time + first * HOUR + 1e-6) % (24 * HOUR) >= 12 * HOUR)


def test_a_route_ends_where_its_drive_is_shed(capsys, tmp_path):
    params = robot_file(tmp_path, P, drive=SHED, computer=constant(1))
    route = table(tmp_path / 'r.csv', x_m=[0, 40_000], y_m=0, speed_mps=1)
    code, out, err = command(capsys, 'simulate', params, route, '--json')
    s = json.loads(out)
    assert (code, err, s['ended_by'], s['stopped_by']) == (1, '', 'shed', 'drive')
    assert (s['distance_m'], s['whole_distance_m']) == approx((168 / 29 * HOUR, 40_000), rel=1e-3)
    assert (s['energy_wh'], s['whole_energy_wh']) == approx((168, 29 * 40_000 / HOUR), rel=1e-3)
    assert not sim_power.simulate(params, route, reserve=0.2).summary['reserve_kept']
    found = sim_power.size(params, route, 0.2)
    assert (found['capacity_ah'], found['limited_by']) == (approx(19.2, abs=0.03), 'shedding')
    followed = sim_power.simulate(params, route, overrides=found['parameters'], reserve=0.2)
    assert followed.summary['reserve_kept'] and followed.summary['distance_m'] == approx(40_000)


@pytest.mark.parametrize('rows', ['start', 'end'])
@pytest.mark.parametrize('count', [2, 41])
@pytest.mark.parametrize(
    'column',
    [lambda ones: {'velocity_x_mps': ones}, lambda ones: {'loads_w': {'drive': 28 * ones}}],
)
def test_a_motion_or_a_profile_ends_where_its_drive_is_shed(column, count, rows):
    profile = Profile(np.linspace(0, 40_000, count), rows=rows, **column(np.ones(count)))
    s = sim_power.simulate({'battery': P, 'drive': SHED}, profile, reserve=0.1).summary
    assert (s['ended_by'], s['reserve_kept']) == ('shed', False)
    assert s['duration_s'] == approx(6 * HOUR, rel=1e-3)


def test_a_bag_ends_where_its_drive_is_shed(tmp_path):
    bag = Recorder()
    for tick in range(301):
        bag.add(tick / 5, '/odom', 'nav_msgs/msg/Odometry', **odometry(tick / 5, speed=1.0))
    nodes = {'battery': P | {'initial_percentage': 0.301}, 'drive': SHED}
    s = sim_power.simulate(nodes, bag.save(tmp_path / 'bag')).summary
    assert (s['stopped_by'], s['duration_s']) == ('drive', approx(0.24 * HOUR / 28, abs=0.5))


def test_a_drive_whose_idle_power_hides_its_work_is_needed_all_the_same():
    nodes = {'battery': P, 'drive': SHED | {'consumer_idle_power': 56.0}}
    s = sim_power.simulate(nodes, Profile([0, 40_000], velocity_x_mps=[1, 1])).summary
    assert (s['ended_by'], s['duration_s']) == ('shed', approx(3 * HOUR, rel=1e-3))


@pytest.mark.parametrize(('docks', 'ending', 'hours'), [(1, 'profile', 5), (0, 'shed', 4)])
def test_a_drive_may_be_shed_while_it_waits_if_it_is_back_in_time(docks, ending, hours):
    nodes = {'battery': P, 'wheels': WHEELS | {'shed_percentage': 0.5}, 'pc': constant(30)}
    loads, docked = {'wheels': [70, 2, 2, 20, 0]}, [0, 0, docks, 0, 0]
    profile = Profile(np.array([0, 1, 3, 4, 5]) * HOUR, loads_w=loads, docked=docked)
    s = sim_power.simulate(nodes, profile).summary
    assert (s['ended_by'], s['duration_s']) == (ending, hours * HOUR)


def test_a_share_that_is_unknown_is_refused_only_if_it_would_be_shed():
    nodes = {'battery': P, 'wheels': WHEELS | {'shed_percentage': 0.5}}
    assert sim_power.simulate(nodes, Profile([0, HOUR], power_w=[100, 100])).notices == []
    longer = Profile([0, 2 * HOUR], power_w=[100, 100])
    for answer in (sim_power.simulate, sim_power.size):
        with pytest.raises(InputError, match=r'a column wheels_w.*never_shed'):
            answer(nodes, longer, reserve=0.1)
    with pytest.raises(InputError, match='a column wheels_w'):
        sim_power.simulate(nodes, Profile([0, 2 * HOUR], loads_w={'drive': [100, 100]}))
    kept_on = sim_power.simulate(nodes, longer, overrides={'wheels.shed_percentage': 0})
    assert kept_on.summary['energy_wh'] == approx(200)


@pytest.mark.parametrize('count', [2, 480])
@pytest.mark.parametrize('battery', [STORE, SMALL], ids=['energy', 'open_circuit'])
def test_a_run_goes_on_through_each_night_and_reports_the_outage(battery, count):
    (time, sun), nodes = days(count), {'battery': battery, 'pc': constant(10), 'sun': SUN}
    result = sim_power.simulate(nodes, Profile(time, loads_w={'sun': sun}), reserve=0.0)
    s = result.summary
    assert (s['ended_by'], s['duration_s'], s['reserve_kept']) == ('profile', 72 * HOUR, False)
    assert (s['outages'], s['outage_s'], s['first_outage_s']) == approx((3, 6.15 * HOUR, 10 * HOUR))
    assert (s['unserved_wh'], s['energy_wh'], result.notices) == (approx(61.5), approx(658.5), [])
    assert len(result.time_s) == len(time)


@pytest.mark.parametrize('first', [0, 12], ids=['night first', 'day first'])
@pytest.mark.parametrize('battery', [STORE, SLOPED | {'capacity': 4.0, 'cutoff_voltage': 21.5}])
def test_outages_are_those_of_a_power_system(battery, first):
    (time, sun), nodes = days(first=first), {'battery': battery, 'pc': constant(10), 'sun': SUN}
    planned = sim_power.simulate(nodes, Profile(time, loads_w={'sun': sun})).summary
    system = PowerSystem(nodes)
    for watts in np.repeat(sun[:-1], 12):
        system.draw('sun', -watts)
        system.step(HOUR)
    stepped = system.summary()
    assert (stepped.keys(), stepped['ended_by']) == (planned.keys(), planned['ended_by'])
    assert (planned['outages'], planned['ended_by'] == 'profile') == (3, not first)
    for key in ('duration_s', 'outages', 'outage_s', 'unserved_wh', 'energy_wh', 'consumers_wh'):
        assert stepped[key] == approx(planned[key], rel=1e-4), key


def test_a_lasting_negative_load_wakes_a_pack_and_braking_does_not():
    (time, sun), nodes = days(), {'battery': STORE}
    in_parts = Profile(time, loads_w={'pc': 10 + 0 * sun, 'mains': -sun})
    assert sim_power.simulate(nodes, in_parts).summary['outage_s'] == approx(6.15 * HOUR)
    braking = Profile([0, 4000, 4060, 5000], power_w=[100, -1000, 100, 100])
    assert sim_power.simulate(nodes, braking).summary['duration_s'] == approx(HOUR)


def test_a_run_ends_at_a_cut_off_from_which_it_never_wakes():
    (time, sun), nodes = days(), {'battery': STORE, 'pc': constant(10), 'sun': SUN}
    s = sim_power.simulate(nodes, Profile(time, loads_w={'sun': sun / 1000})).summary
    assert (s['ended_by'], s['duration_s'], 'outages' in s) == ('empty', approx(10 * HOUR), False)


def test_a_protection_that_retries_wakes_the_pack():
    battery = P | {'max_discharge_current': 5.0, 'protection_retry_delay': 30.0}
    profile = Profile([0, 100, 110, 500], power_w=[24, 240, 24, 24])
    s = sim_power.simulate({'battery': battery}, profile, reserve=0.5).summary
    assert (s['duration_s'], s['outage_s'], s['reserve_kept']) == (500, approx(30, abs=1e-3), False)


@pytest.mark.parametrize(
    ('nodes', 'load', 'hours'),
    [
        ({}, {'power_w': [50] * 4}, 6),
        ({'wheels': WHEELS}, {'loads_w': {'wheels': [50, 2, 2, 2]}}, 6),
        ({'wheels': WHEELS}, {'loads_w': {'wheels': [50] * 4}}, 2),
        ({'wheels': WHEELS}, {'power_w': [50] * 4}, 2),
        ({}, {'loads_w': {'legs': [50] * 4}}, 2),
    ],
    ids=['no mover', 'it has arrived', 'on its way', 'its share is unknown', 'a named load'],
)
def test_a_later_dock_wakes_a_robot_unless_it_had_to_get_there(nodes, load, hours):
    profile = Profile(np.array([0, 1.99, 4, 6]) * HOUR, docked=[0, 0, 1, 1], **load)
    s = sim_power.simulate({'battery': STORE, **nodes}, profile).summary
    assert (s['duration_s'], 'outages' in s) == (approx(hours * HOUR), hours == 6)


def test_a_route_ends_where_the_power_fails_even_under_the_sun(tmp_path):
    nodes = {'battery': STORE, 'drive': DRIVE, 'sun': SUN | {'power': 8.0}}
    route = table(tmp_path / 'r.csv', x_m=[0, 40_000], y_m=0, speed_mps=1)
    s = sim_power.simulate(nodes, route).summary
    assert (s['ended_by'], s['distance_m']) == ('empty', approx(5 * HOUR, rel=1e-3))


def test_an_outage_is_worded_and_drawn(capsys, tmp_path):
    time, sun = days()
    words = (robot_file(tmp_path, STORE, pc=constant(10), sun=SUN), tmp_path / 'days.csv')
    table(words[1], time_s=time, sun_w=sun)
    code, out, _ = command(capsys, 'simulate', *words, '--reserve', 0, '--plot', tmp_path / 'a.svg')
    assert code == 1 and 'off for 6 h 9 min of 72 h 0 min, in 3 outages' in out
    assert 'no power' in (tmp_path / 'a.svg').read_text()


def test_after_a_cut_off_the_interval_is_the_whole_routes_and_its_top_is_no_better(
    capsys, tmp_path
):
    battery = SLOPED | {'resistance': 0.3, 'cutoff_voltage': 22.0, 'energy_uncertainty': 0.2}
    route = table(tmp_path / 'r.csv', x_m=[0, 36_000], y_m=0, speed_mps=1)
    words = ('simulate', robot_file(tmp_path, battery, drive=DRIVE), route, '--reserve', 0.1)
    s = json.loads(command(capsys, *words, '--json')[1])
    assert (s['ended_by'], s['whole_energy_wh']) == ('cutoff_voltage', approx(280, rel=1e-3))
    assert s['energy_interval_wh'] == approx([224, 336], rel=1e-3)
    assert s['min_percentage_at_high_end'] <= s['min_percentage']
    assert s['duration_at_high_end_s'] < s['duration_s'] / 1.2
    out = command(capsys, *words)[1]
    assert all(part in out for part in ('m of 36000 m', 'until then', 'interval: it stops after'))


@pytest.mark.parametrize(('reserve', 'found'), [(0.25, []), (0.35, ['reserve_within_uncertainty'])])
def test_a_reserve_that_is_kept_only_within_the_interval_says_so(reserve, found):
    nodes = {'battery': STORE | {'energy_uncertainty': 0.25}, 'drive': DRIVE}
    result = sim_power.simulate(nodes, Profile([0, 7200], velocity_x_mps=[1, 1]), reserve=reserve)
    assert codes(result.notices) == found


@pytest.mark.parametrize('scale', [0.0, 60.0])
@pytest.mark.parametrize('is_bank', [False, True])
def test_a_mission_runs_in_real_time(scale, is_bank):
    nodes = {'battery': P | {'time_scale': scale}}
    if is_bank:
        bank = {'kind': 'battery_bank', 'batteries': ['battery'], 'policy': 'priority'}
        nodes = {'battery': P, 'bank': bank | {'time_scale': scale}}
    hour = Profile([0, HOUR], power_w=[120, 120])
    result = sim_power.simulate(nodes, hour)
    assert result.summary['final_percentage'] == approx(0.5)
    assert codes(result.notices) == ['time_scale_left_out']
    assert sim_power.size(nodes, hour, 0.2)['capacity_ah'] == 6.25


def test_the_charge_in_a_pack_that_has_tripped_is_no_reserve():
    bank = {'kind': 'battery_bank', 'batteries': ['battery', 'spare'], 'policy': 'priority'}
    weak, spare = P | {'max_discharge_current': 5.0}, P | {'kind': 'battery'}
    nodes, hour = {'battery': weak, 'spare': spare, 'bank': bank}, Profile([0, HOUR], [216, 216])
    s = sim_power.simulate(nodes, hour, reserve=0.2).summary
    assert (s['min_percentage'], s['min_usable_percentage']) == approx((0.55, 0.05))
    assert not s['reserve_kept']


def test_a_floor_has_no_part_in_a_verdict():
    nodes, hour = {'battery': P | {'floor_percentage': 0.6}}, Profile([0, HOUR], power_w=[120, 120])
    judged = sim_power.simulate(nodes, hour, reserve=0.4).summary
    assert (judged['min_percentage'], judged['reserve_kept']) == (approx(0.5), True)
    assert not sim_power.simulate(nodes, hour, reserve=0.55).summary['reserve_kept']
    assert sim_power.simulate(nodes, hour, repeat=True).summary['laps'] == approx(2)


@pytest.mark.parametrize(
    'battery', [{'mode': 'voltage_ramp'}, STORE | {'mode': 'simple_discharge'}]
)
def test_a_mode_that_ignores_the_load_judges_no_reserve(battery):
    for answer in (sim_power.simulate, sim_power.size):
        with pytest.raises(InputError, match='ignores the load'):
            answer({'battery': battery}, Profile([0, 60], power_w=[900, 900]), reserve=0.2)


@pytest.mark.parametrize(('start', 'reserve'), [(1.0, None), (1.0, 0.2), (0.8, 0.2)])
def test_a_load_with_the_wrong_sign_is_refused(start, reserve):
    nodes, hour = {'battery': P | {'initial_percentage': start}}, Profile([0, HOUR], [-230, -230])
    with pytest.raises(InputError, match='check the signs'):
        sim_power.simulate(nodes, hour, reserve=reserve)


@pytest.mark.parametrize('length', [0.8, 400])
def test_only_a_route_that_ends_where_it_began_is_repeated(capsys, tmp_path, length):
    params = robot_file(tmp_path, P | {'capacity': 0.01}, drive=DRIVE | {'track_width': 0.5})
    route = table(tmp_path / 'r.csv', x_m=[0, length], y_m=0, speed_mps=1)
    assert f'ends {length} m from its start' in refusal(
        capsys, 'simulate', params, route, '--repeat'
    )
    table(route, x_m=[0, length, 0], y_m=0, speed_mps=1)
    assert sim_power.simulate(params, route, repeat=True).summary['ended_by'] == 'empty'


@pytest.mark.parametrize(
    'battery', [P, P | {'parallel': 2, 'capacity': 5.0}, STORE | {'total_capacity': 240.0 * HOUR}]
)
def test_size_keeps_the_dock_that_check_reports(capsys, tmp_path, battery):
    params = robot_file(tmp_path, battery)
    day = Profile(np.array([0, 4, 5, 9]) * HOUR, power_w=[150] * 4, docked=[0, 1, 0, 0])
    found = sim_power.size(params, day, 0.2)
    assert found['energy_wh'] == approx((1200 - 240) / 0.8, rel=1e-3)
    docks = []
    for each in (battery, battery | found['parameters']):
        out = command(capsys, 'check', robot_file(tmp_path, each), '--json')[1]
        docks.append(json.loads(out)['batteries']['/battery']['charge_current_a'])
    assert docks[1] == approx(docks[0])
    assert sim_power.simulate(params, day).summary['min_percentage'] == approx(0.2, abs=1e-3)


def test_where_charging_starts_at_a_level_no_larger_pack_does_worse():
    generator = SUN | {'power': 250.0, 'start_percentage': 0.3, 'stop_percentage': 0.8}
    nodes = {'battery': STORE, 'generator': generator}
    day = Profile(np.cumsum([0, *[3000, 300] * 3]), power_w=[*[40, 700] * 3, 0])
    joules = sim_power.size(nodes, day, 0.25)['parameters']['total_capacity']
    for factor in np.linspace(1, 3, 21):
        sized = {'total_capacity': joules * factor}
        assert sim_power.simulate(nodes, day, overrides=sized, reserve=0.25).summary['reserve_kept']
