"""A bag whose clock starts again or leaps: each run can be judged, and none is guessed at."""

import pytest
from pytest import approx

import sim_power as api
from sim_power import InputError
from support import recordings as r
from support.missions import constant, robot_file
from support.notices import codes
from support.packs import P
from support.reading import refusal

NODES = {'drive': {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 90.0}, 'pc': constant(10)}
HOUR = 3600


def drive(bag, recorded, start, seconds, keeper, speed=1.0):
    for time in (tick / 5 for tick in range(round(5 * seconds) + 1)):
        if keeper == 'clock':
            bag.clock(recorded + time, start + time)
        elif keeper == 'stamps':
            bag.add(recorded + time, '/odom', r.ODOMETRY, **r.odometry(start + time))
        else:
            bag.add(recorded + time, '/bumper', r.BOOL)
        bag.add(recorded + time, '/cmd_vel', r.TWIST, linear={'x': speed})


@pytest.fixture
def bag():
    return r.Recorder()


@pytest.fixture
def cost(bag, tmp_path):
    def run(**options):
        path = tmp_path / 'bag'
        result = api.simulate(
            {'battery': P, **NODES}, path if path.exists() else bag.save(path), **options
        )
        return (
            result.summary['duration_s'],
            result.summary['energy_wh'] * 3600,
            codes(result.notices),
        )

    return run


@pytest.mark.parametrize('keeper', ['clock', 'stamps'])
def test_a_world_reset_is_refused_and_each_run_can_be_chosen(capsys, bag, cost, tmp_path, keeper):
    drive(bag, 0, 1, 20, keeper)
    drive(bag, 21, 1, 10, keeper, speed=2.0)
    drive(bag, 32, 1, 2, keeper, speed=0.0)
    assert cost(run=1) == (approx(20), approx(2000), [])
    assert cost(run=2) == (approx(10), approx(1900), [])
    assert cost(run=3) == (approx(2), approx(20), [])
    files = robot_file(tmp_path, P, **NODES), tmp_path / 'bag'
    for words in ((), ('--run', 4)):
        error = refusal(capsys, 'size', *files, '--reserve', 0.2, *words)
        assert 'give --run 1 (20 s) or --run 2 (10 s) or --run 3 (2 s)' in error


def test_a_reset_just_before_the_end_does_not_hide_the_run(bag, cost):
    drive(bag, 0, 1, 50, 'clock')
    drive(bag, 51, 1, 0.4, 'clock')
    assert cost() == (approx(50), approx(5000), ['several_runs'])


@pytest.mark.parametrize(
    ('keeper', 'recorded'), [('clock', HOUR), ('clock', 0), ('stamps', HOUR), ('none', HOUR)]
)
def test_a_leap_of_an_hour_in_all_topics_is_refused_until_it_is_explained(
    bag, cost, keeper, recorded
):
    drive(bag, 0, 100, 10, keeper)
    drive(bag, recorded + 10.2, 110.2 + HOUR, 9.8, keeper)
    with pytest.raises(InputError, match=r"from 10 s to 3610.2 s.*gaps='hold'.*gaps='off'"):
        cost()
    assert cost(gaps='off') == (approx(20), approx(2000), [])
    assert cost(gaps='hold') == (approx(HOUR + 20), approx(100 * (HOUR + 20)), [])


@pytest.mark.parametrize('leap', [HOUR, r.EPOCH])
def test_a_clock_that_is_set_while_the_recorder_runs_on_costs_no_time(bag, cost, leap):
    drive(bag, 0, 100, 10, 'stamps')
    drive(bag, 10.2, 110.2 + leap, 9.8, 'stamps')
    assert cost() == (approx(20, rel=1e-4), approx(2000, rel=1e-4), ['bag_clock_leaps'])


def test_a_pause_between_commands_is_no_leap(bag, cost):
    for time in (*range(11), *range(600, 611)):
        twist = {'linear': {'x': float(time % 600 < 10)}}
        bag.add(time, '/cmd_vel', r.TWIST + 'Stamped', header=r.header(100 + time), twist=twist)
    assert cost() == (approx(610), approx(6100 + 1800), [])


def test_a_clock_that_is_lost_while_the_robot_goes_on_is_refused(bag, cost):
    drive(bag, 0, 100, 60, 'clock')
    bag.messages = [m for m in bag.messages if m[1] != '/clock' or not 10 < m[0] < 40]
    with pytest.raises(InputError, match='/clock is missing for 30 s'):
        cost()


def test_commands_alone_that_break_off_in_a_move_may_hide_a_leap(bag, cost):
    for time in (tick / 5 + HOUR * (tick > 50) for tick in range(101)):
        bag.add(time, '/cmd_vel', r.TWIST, linear={'x': 1.0})
    timed = {'drive.command_duration': 0.2}
    with pytest.raises(InputError, match="gaps='off'"):
        cost(overrides=timed)
    assert cost(gaps='off') == (approx(20), approx(2000), [])
    assert cost(gaps='hold', overrides=timed) == (approx(HOUR + 20), approx(38_000), [])


def test_a_topic_that_speaks_in_bursts_keeps_no_time(bag, cost):
    for time in (0, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.5, 1, 2, 3, 300):
        bag.add(time, '/log', r.BOOL)
    bag.add(300, '/cmd_vel', r.TWIST)
    assert cost() == (approx(300), approx(3000), [])


def test_a_panel_needs_its_light_stated_but_a_level_one_needs_no_odometry(bag, tmp_path):
    drive(bag, 0, 100, 10, 'clock')
    nodes = {'battery': P, **NODES, 'solar': {'kind': 'solar_panel', 'area': 1.0}}
    with pytest.raises(InputError, match='irradiance'):
        api.simulate(nodes, path := bag.save(tmp_path / 'bag'))
    summary = api.simulate(nodes, path, overrides={'solar.irradiance': 180.0}).summary
    assert summary['sources_wh'] == approx({'solar': 0.1})


def test_a_gap_in_the_recorded_battery_does_not_hide_the_charge_at_the_start(bag, tmp_path):
    drive(bag, 0, 100, 200, 'clock', speed=0.0)
    for time in (*range(20), *range(180, 200)):
        state = {'header': r.header(100 + time), 'voltage': 15.3, 'current': -0.1}
        bag.add(time, '/battery_state', r.STATE, **state)
    pack = {'kind': 'battery', 'preset': 'generic_lipo', 'series': 4}
    result = api.simulate({'battery': pack, **NODES}, bag.save(tmp_path / 'bag'))
    assert result.percentage[0] == approx(0.5, abs=0.15)
