"""Routes: how they are driven, what they cost, and the files that people write them in."""

import json
import math

import numpy as np
import pytest
from pytest import approx

import sim_power
from support.drives import DRONE, HOVER, ROVER, rover_file, table
from support.missions import constant, robot_file
from support.notices import only
from support.packs import P
from support.reading import SAVINGS, damaged, refusal
from support.reading import sim_power as command

SQUARE = {'x_m': [0, 100, 100, 0, 0], 'y_m': [0, 0, 100, 100, 0]}
TYPED = (
    'x_m,y_m,z_m,speed_mps,wait_s,payload_kg,docked\n'
    '0,0,0,,,,\n-120.5,0,,1.5,30,20,0\n-120.5,80,4,0.5,120,0,1\n0,0,0,1,,,\n'
)


@pytest.fixture
def run(tmp_path):
    def simulate(consumer=ROVER, battery=None, options=None, **columns):
        params = robot_file(tmp_path, P | (battery or {}), robot=consumer)
        route = table(tmp_path / 'route.csv', **({'speed_mps': 1.0} | columns))
        return sim_power.simulate(params, route, **(options or {}))

    return simulate


def test_the_worked_route_costs_its_rolling_and_its_acceleration(run):
    result = run(x_m=[0, 360], y_m=0)
    # It rolls the last metre on its kinetic energy, and brakes away the rest.
    assert result.summary['energy_wh'] == approx(1.4 + (25 - 9.8) / 0.7 / 3600, rel=1e-3)
    assert (result.summary['duration_s'], result.summary['distance_m']) == approx((362, 360))
    assert result.notices == []


@pytest.mark.parametrize('count', [3, 37, 7201])
def test_waypoints_on_a_straight_line_change_nothing(run, count):
    many = run(x_m=np.linspace(0, 216, count), y_m=np.linspace(0, 288, count)).summary
    two = run(x_m=[0, 360], y_m=0).summary
    assert (many['energy_wh'], many['duration_s']) == approx((two['energy_wh'], 362), rel=1e-4)


@pytest.mark.parametrize('acceleration', [0.1, 0.5, 2.0])
def test_each_corner_costs_a_stop_within_max_acceleration(run, acceleration):
    result = run(ROVER | {'max_acceleration': acceleration}, **SQUARE, speed_mps=2.0)
    assert result.summary['duration_s'] == approx(4 * (50 + 2 / acceleration))


def test_a_short_leg_never_reaches_its_speed(run):
    assert run(x_m=[0, 8], y_m=0, speed_mps=10).summary['duration_s'] == approx(8)


def test_a_change_of_speed_on_a_straight_needs_no_stop(run):
    result = run(x_m=[0, 100, 200], y_m=0, speed_mps=[9, 1, 2])
    assert result.summary['duration_s'] == approx((100 + 1) + (50 + 0.5 + 2))


def test_a_waypoint_that_is_given_twice_is_still_one_corner(run):
    twice = {name: np.repeat(values, 2) for name, values in SQUARE.items()}
    assert run(**twice).summary['duration_s'] == approx(408)


@pytest.mark.parametrize('shape', ['arc', 'staircase'])
def test_a_planners_path_is_taken_at_speed(run, shape):
    steps = np.arange(1000)
    x, y = 0.4 * np.cos(steps / 8), 0.4 * np.sin(steps / 8)
    if shape == 'staircase':
        x, y = 0.05 * steps, 0.05 * (steps // 3)
    summary = run(x_m=x, y_m=y, speed_mps=0.5).summary
    assert summary['duration_s'] == approx(summary['distance_m'] / 0.5 + 1)


@pytest.mark.parametrize(('leg', 'sideways'), [(0.1, 0), (0.4, 0), (0.3, 0.3)])
def test_a_corner_between_short_legs_is_a_stop_too(run, leg, sideways):
    steps = np.arange(41)
    x, y = leg * ((steps + bool(sideways)) // (1 + bool(sideways)) % 2), sideways * (steps // 2 % 2)
    result = run(x_m=x, y_m=y)
    assert result.summary['duration_s'] == approx(40 * 2 * math.sqrt(leg / 0.5))
    assert result.notices == []


def test_noise_in_a_path_s_height_saves_nothing(run):
    x, level = np.arange(2001) * 0.05, run(x_m=[0, 100], y_m=0).summary['energy_wh']
    for seed in range(5):
        z = np.r_[0, np.random.default_rng(seed).normal(0, 0.002, 1999), 0]
        assert 0.999 * level < run(x_m=x, y_m=0, z_m=z).summary['energy_wh'] < 1.05 * level


def test_short_ramps_cost_their_climbs(run):
    steps = np.arange(101)
    result = run(x_m=2 * steps, y_m=0, z_m=0.2 * (steps % 2))
    assert result.summary['energy_wh'] == approx(50 * 490 * (0.2 + 0.04) / 0.7 / 3600, rel=0.06)


def test_the_turns_add_up_to_the_routes_angles(run):
    turning = {'kind': 'cmd_vel_consumer', 'power_load_rate_yaw': 3600.0}
    assert run(turning, **SQUARE).summary['energy_wh'] == approx(3 * math.pi / 2)


def test_a_hill_costs_its_height_and_regeneration_wins_it_back(run):
    ideal = ROVER | {'rolling_resistance': 0.0, 'efficiency': 1.0, 'regeneration_efficiency': 1.0}
    half = {'initial_percentage': 0.5}
    up = run(ideal, half, x_m=[0, 300], y_m=0, z_m=[0, 36]).summary['energy_wh']
    assert up == approx(50 * 9.8 * 36 / 3600, rel=1e-3)
    over = run(ideal, half, x_m=[0, 300, 400], y_m=0, z_m=[0, 36, 0]).summary['energy_wh']
    assert over == approx(0, abs=2e-3 * up)


def test_a_payload_counts_from_its_waypoint_on(run):
    result = run(
        ROVER | {'payload': 25.0}, x_m=[0, 3600, 5400, 6300], y_m=0, payload_kg=[np.nan, 50, 0, 0]
    )
    assert result.summary['energy_wh'] == approx(21 + 28 / 2 + 14 / 4, rel=2e-3)


def test_a_wait_draws_the_idle_load_and_a_dock_charges(tmp_path):
    battery = {'initial_percentage': 0.5, 'charge_current': 2.0, 'charge_voltage': 25.0}
    params = rover_file(tmp_path, battery, computer=constant(12))
    columns = {'x_m': [0, 358, 716], 'y_m': 0, 'speed_mps': 1, 'wait_s': [1080, 1800, 0]}
    route = table(tmp_path / 'r.csv', **columns, docked=[0, 1, 0])
    summary = sim_power.simulate(params, route).summary
    assert summary['consumers_wh']['computer'] == approx(12)
    assert summary['charger_wh'] == approx((48 + 12) / 2, rel=1e-3)


def test_a_multirotor_hovers_through_a_wait_unless_it_is_docked(run):
    here = {'x_m': [0, 0, 0], 'y_m': 0, 'wait_s': 360, 'payload_kg': [0, 0.5, 0]}
    result = run(DRONE, **here, docked=[0, 0, 1])
    assert result.summary['energy_wh'] == approx((HOVER + 174.8) / 10, rel=1e-3)


def test_a_multirotors_climb_follows_momentum_theory(run):
    result = run(DRONE | {'drag_area': 0.0}, x_m=0, y_m=0, z_m=[0, 3000], speed_mps=3)
    hover = HOVER / 19.6
    watts = 19.6 * (1.5 + math.hypot(1.5, hover))
    assert result.summary['energy_wh'] == approx(watts * 1001.5 / 3600, rel=2e-3)


def test_the_place_where_the_reserve_is_crossed_is_found_and_drawn(run, tmp_path):
    low = {'initial_percentage': 0.2 + 14 * 152 / 3600 / 240}
    result = run(battery=low, options={'reserve': 0.2}, **SQUARE)
    metres = 52 - (2 * 25 - 9.8) / 0.7 / 14  # two starts and a stop
    assert result.summary['reserve_reached_at_m'] == approx([100, metres, 0], abs=0.5)
    result.plot(tmp_path / 'route.svg')
    assert 'reserve of 20% crossed' in (tmp_path / 'route.svg').read_text()


def test_a_pack_that_runs_out_tells_how_far_it_got(run, tmp_path):
    result = run(battery={'capacity': 0.1}, x_m=[0, 4000], y_m=0)
    assert result.summary['distance_m'] == approx(2.4 * 3600 / 14, rel=0.01)
    result.plot(tmp_path / 'route.svg')
    assert 'ends here' in (tmp_path / 'route.svg').read_text()


def test_size_takes_a_route_and_its_interval(tmp_path, capsys):
    params = rover_file(tmp_path, {'energy_uncertainty': 0.25})
    route = table(tmp_path / 'r.csv', x_m=[0, 36000], y_m=0, speed_mps=1)
    found = json.loads(command(capsys, 'size', params, route, '--reserve', 0.3, '--json')[1])
    assert (found['energy_wh'], found['high_end']['energy_wh']) == approx((200, 250), rel=1e-3)


@pytest.mark.parametrize('seed', range(20))
def test_any_route_keeps_its_limits_and_reaches_every_waypoint(run, seed):
    rng = np.random.default_rng(seed)
    points = np.cumsum(rng.normal(size=(8, 3)) * 10 ** rng.uniform(-2, 2, (8, 1)), axis=0)
    speeds, waits = rng.uniform(0.2, 5, 8), rng.choice([0, 0, 0.03, 7], 8)
    columns = dict(zip(('x_m', 'y_m', 'z_m'), points.T, strict=True))
    result = run(DRONE, {'capacity': 1000}, **columns, speed_mps=speeds, wait_s=waits)
    timed, length = result.route, np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    time = timed.profile.time_s
    speed = np.diff(timed.distance) / np.diff(time)
    assert timed.distance[-1] == approx(length)
    assert speed.max() <= speeds[1:].max() + 1e-6
    assert np.abs(np.diff(speed)).max() <= 2.0 * 0.101
    assert timed.profile.velocity_z_mps @ timed.profile.spans() == approx(
        points[-1, 2] - points[0, 2]
    )


@pytest.mark.parametrize(
    'retype',
    [
        *SAVINGS.values(),
        lambda text: text.replace(',', ';').replace('.', ',').encode(),
        lambda text: text.replace(',', '\t').upper().encode(),
        lambda text: ('Night patrol, v2\n\n' + text.replace(',', ', ')).encode(),
        lambda text: text.replace('x_m,y_m,z_m', 'X (m),Y [m],Height').encode(),
        lambda text: (
            text.replace('wait_s', 'wait (min)')
            .replace(',30,', ',0.5,')
            .replace(',120,', ',2,')
            .encode()
        ),
    ],
)
def test_a_route_as_people_save_it_costs_the_same(tmp_path, retype):
    params, route = rover_file(tmp_path), tmp_path / 'route.csv'
    route.write_text(TYPED)
    clean = sim_power.simulate(params, route)
    route.write_bytes(retype(TYPED))
    result = sim_power.simulate(params, route)
    assert (result.summary['energy_wh'], result.notices) == (clean.summary['energy_wh'], [])


@pytest.mark.parametrize(
    ('old', 'new', 'words'),
    [
        (',0.5,', ',0,', 'route.csv:4: the leg that ends here has no usable speed'),
        (',0.5,', ',,', 'route.csv:4: the leg that ends here has no usable speed'),
        (',30,', ',-30,', 'route.csv:3: wait_s is negative'),
        (',30,', ',soon,', "route.csv:3: wait_s: 'soon' is not a number"),
        (',20,', ',-20,', 'route.csv:3: payload_kg is negative'),
        (',80,', ',,', 'route.csv:4: a waypoint has no x_m or y_m'),
        (',80,', ',1e11,', 'too far away'),
        (',0.5,', ',1e-9,', 'takes over 30 years'),
        ('speed_mps', 'pace', 'has no speed_mps'),
        ('speed_mps', 'speed (knots)', "the unit 'knots' is unknown"),
        ('z_m', 'x', "it is x_m, as is 'x_m'"),
        ('z_m', 'lift_w', 'neither a log nor a route'),
        ('y_m', 'why', 'a route has x_m, y_m and speed_mps'),
    ],
)
def test_a_slip_in_a_route_is_named(tmp_path, capsys, old, new, words):
    (route := tmp_path / 'route.csv').write_text(TYPED.replace(old, new))
    assert words in refusal(capsys, 'simulate', rover_file(tmp_path), route)


def test_a_dock_with_no_wait_charges_nothing(run):
    result = run(x_m=[0, 9, 20], y_m=0, docked=[1, 1, 1])
    assert 'route.csv:3' in only(result.notices, 'docked_for_no_time')


def test_a_route_is_no_log(tmp_path, capsys):
    (route := tmp_path / 'route.csv').write_text(TYPED)
    params, out = rover_file(tmp_path), tmp_path / 'out.yaml'
    assert 'is a route' in refusal(capsys, 'fit', route, '-o', out)
    assert 'is a route' in refusal(capsys, 'calibrate', params, route, '-o', out)
    assert 'leave --drive out' in refusal(capsys, 'simulate', params, route, '--drive', 'power')


def test_a_damaged_route_is_run_or_refused(tmp_path, capsys):
    params, route = rover_file(tmp_path), tmp_path / 'route.csv'
    codes = set()
    for text in damaged(TYPED, 150, seed=1):
        route.write_text(text)
        codes.add(command(capsys, 'simulate', params, route)[0])
    assert codes == {0, 2}
