"""Starting at the charge that a log's voltage shows."""

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power import InputError, Profile
from sim_power.config.robot import load_robot
from sim_power.core.notices import ignore
from sim_power.planning.start_charge import logged_start
from support import recordings as r
from support.drives import ROVER, table
from support.missions import robot_file
from support.notices import codes, only
from support.packs import SLOPED, P

TIME = np.arange(0.0, 800.0)


@pytest.fixture
def start(tmp_path):
    def simulate(log, battery=SLOPED, is_asked=True, **options):
        params = robot_file(tmp_path, battery, drive=ROVER)
        return sim_power.simulate(params, log, start_from_voltage=is_asked, **options)

    return simulate


def log_from(percentage, amps):
    """The sloped pack's own voltage under a current."""
    level = percentage - (np.cumsum(amps) - amps) / 36000
    return Profile(TIME, current_a=-amps, voltage_v=21 + 4.2 * level - 0.05 * amps)


@pytest.mark.parametrize(
    'amps',
    [
        *(np.where(TIME < 20, idle, 9.0) for idle in (0.0, 1.5, -1.5)),
        np.where(TIME < 700, 9.0, 0.5),
    ],
    ids=['open circuit', 'under an idle load', 'on a small charge', 'under load'],
)
@pytest.mark.parametrize('is_asked', [False, True])
def test_the_start_is_the_charge_that_the_log_began_with(start, amps, is_asked):
    result = start(log_from(0.6, amps), is_asked=is_asked)
    assert result.summary['initial_percentage'] == approx(0.6, abs=2e-4)
    assert result.percentage[0] == result.summary['initial_percentage']
    assert result.summary['voltage_rmse_v'] < 1e-3


def test_a_charger_s_voltage_is_passed_over(start):
    log = log_from(0.6, np.zeros(len(TIME)))
    log.docked = TIME < 100
    log.voltage_v[:100] = 25.2
    assert start(log).summary['initial_percentage'] == approx(0.6)


def test_with_no_current_a_robot_that_stands_is_at_rest(start):
    speed = np.where(TIME < 10, 0.0, 1.0)
    result = start(Profile(TIME, velocity_x_mps=speed, voltage_v=23.1 - speed))
    assert result.summary['initial_percentage'] == approx(0.5)


@pytest.mark.parametrize(('amps', 'is_asked'), [(-0.5, False), (0.0, True)])
def test_a_replayed_bag_starts_from_its_battery(start, tmp_path, amps, is_asked):
    bag = r.Recorder()
    for time in np.arange(101) / 10:
        bag.add(time, '/odom', r.ODOMETRY, **r.odometry(100 + time))
        state = {'current': amps, 'voltage': 23.1 + 0.05 * amps}
        bag.add(time, '/battery_state', r.STATE, header=r.header(100 + time), **state)
    result = start(bag.save(tmp_path / 'bag'), is_asked=is_asked)
    assert result.summary['initial_percentage'] == approx(0.5, abs=1e-4)


def test_a_flat_stretch_of_the_curve_is_refused_until_the_start_is_given(start):
    log, lfp = (
        Profile([0, 10], current_a=[-0.01] * 2, voltage_v=[3.29] * 2),
        {'preset': 'a123_26650_lfp'},
    )
    with pytest.raises(InputError, match=r'flat.*initial_percentage'):
        start(log, lfp, is_asked=False)
    assert start(log, lfp | {'initial_percentage': 0.6}, is_asked=False).percentage[0] == 0.6


def test_a_stated_start_wins_and_is_not_given_with_the_flag(start):
    log, stated = log_from(0.6, np.ones(len(TIME))), {'initial_percentage': 0.9}
    result = start(log, SLOPED | stated, is_asked=False)
    assert result.percentage[0] == 0.9 and '60%' in only(result.notices, 'start_voltage_differs')
    with pytest.raises(InputError, match='has no effect'):
        start(log, overrides=stated)


@pytest.mark.parametrize(
    ('battery', 'level'), [(SLOPED, 0.99), (P, 0.6), (SLOPED | {'series': 2}, 0.6)]
)
def test_the_file_s_start_stands_where_the_voltage_shows_no_other(start, battery, level):
    result = start(log_from(level, np.ones(len(TIME))), battery, is_asked=False)
    assert result.percentage[0] == 1.0 and 'initial_percentage' not in result.summary


def test_a_bank_starts_from_the_voltage_too():
    bank = {'kind': 'battery_bank', 'batteries': ['a', 'b'], 'policy': 'parallel'}
    half = SLOPED | {'kind': 'battery', 'capacity': 5.0, 'resistance': 0.1}
    log = log_from(0.6, np.full(len(TIME), 9.0))
    result = sim_power.simulate({'bank': bank, 'a': half, 'b': half}, log)
    assert result.percentage[0] == approx(0.6, abs=1e-3)


def test_size_starts_where_simulate_does():
    log = log_from(0.6, np.full(len(TIME), 3.6))
    found = sim_power.size({'battery': SLOPED}, log, 0.2)
    assert found['capacity_ah'] == approx(0.8 / 0.4, rel=0.005)


@pytest.mark.parametrize('first', [8.34, 0.0], ids=['from the start', 'late'])
@pytest.mark.parametrize('battery', [P, SLOPED], ids=['flat', 'sloped'])
def test_another_pack_s_log_is_run_by_its_power(tmp_path, battery, first):
    log = table(
        tmp_path / 'two_cells.csv',
        time_s=np.arange(11) * 10,
        current_a=[-2, -2, -2, -12, -12, -12, -12, -12, -6, -6, -2],
        voltage_v=[first, first, 8.33, 8.03, 8.02, 8.0, 7.98, 7.97, 8.13, 8.12, 8.23],
    )
    result = sim_power.simulate({'battery': battery}, log, rows='start')
    assert result.summary['energy_wh'] == approx(1.743, rel=0.002)
    assert 'run_by_power' in codes(result.notices)
    if battery is P:
        found = sim_power.size({'battery': P}, log, 0.2, rows='start')
        assert found['energy_wh'] == approx(1.743 / 0.8, rel=0.002)


@pytest.mark.parametrize('preset', ['panasonic_18650pf', 'lg_hg2', 'a123_26650_lfp'])
def test_every_measured_discharge_starts_full(data, preset):
    robot = load_robot({'battery': {'preset': preset}})
    paths = [p for p in (data / preset).glob('*.csv') if '_charge' not in p.name]
    assert paths
    for path in paths:
        time, amps, volts, celsius = np.genfromtxt(
            path, delimiter=',', skip_header=1, max_rows=200
        ).T
        log = Profile(time, current_a=amps, voltage_v=volts, temperature_c=celsius, rows='end')
        assert logged_start(robot, log, log, False, ignore) is None, path.name
        assert logged_start(robot, log, log, True, ignore) > 0.97, path.name


@pytest.mark.parametrize(
    ('log', 'battery', 'words'),
    [
        (Profile([0, 10], current_a=[0, 0]), SLOPED, 'has no voltage to start from'),
        (log_from(0.6, np.zeros(len(TIME))), SLOPED | {'series': 2}, 'check its series'),
        (log_from(0.6, np.zeros(len(TIME))), {'mode': 'energy'}, 'at any charge'),
    ],
)
def test_a_start_that_the_log_cannot_show_is_refused(start, log, battery, words):
    with pytest.raises(InputError, match=words):
        start(log, battery)
