"""Starting at the charge that a log's resting voltage shows."""

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power import InputError, Profile
from support import recordings as r
from support.drives import ROVER
from support.missions import robot_file
from support.notices import codes, only
from support.packs import SLOPED

TIME = np.arange(0.0, 800.0)


@pytest.fixture
def start(tmp_path):
    def simulate(log, battery=SLOPED, **options):
        params = robot_file(tmp_path, battery, drive=ROVER)
        return sim_power.simulate(params, log, start_from_voltage=True, **options)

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
    ids=['open circuit', 'under an idle load', 'on a small charge', 'a rest only at the end'],
)
def test_the_start_is_the_charge_that_the_log_began_with(start, amps):
    result = start(log_from(0.6, amps))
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


@pytest.mark.parametrize('amps', [-0.5, 0.0])
def test_a_replayed_bag_starts_from_its_battery(start, tmp_path, amps):
    bag = r.Recorder()
    for time in np.arange(101) / 10:
        bag.add(time, '/odom', r.ODOMETRY, **r.odometry(100 + time))
        state = {'current': amps, 'voltage': 23.1 + 0.05 * amps}
        bag.add(time, '/battery_state', r.STATE, header=r.header(100 + time), **state)
    result = start(bag.save(tmp_path / 'bag'))
    assert result.summary['initial_percentage'] == approx(0.5, abs=1e-4)
    assert ('start_taken_at_rest' in codes(result.notices)) == (not amps)


def test_a_flat_stretch_of_the_curve_gets_a_warning(start):
    log = Profile([0, 10], current_a=[0, 0], voltage_v=[3.29, 3.29])
    assert '45% to 75%' in only(
        start(log, {'preset': 'a123_26650_lfp'}).notices, 'start_charge_vague'
    )


@pytest.mark.parametrize(
    ('log', 'battery', 'words'),
    [
        (Profile([0, 10], current_a=[0, 0]), SLOPED, 'has no voltage to start from'),
        (log_from(0.6, np.full(len(TIME), 9.0)), SLOPED, 'has no voltage at rest'),
        (log_from(0.6, np.zeros(len(TIME))), SLOPED | {'series': 2}, 'check its series'),
        (log_from(0.6, np.zeros(len(TIME))), {'mode': 'energy'}, 'at any charge'),
    ],
)
def test_a_start_that_the_log_cannot_show_is_refused(start, log, battery, words):
    with pytest.raises(InputError, match=words):
        start(log, battery)
