"""Runs that go well outside what a battery's parameters were fitted to."""

import pytest

from sim_power import InputError, Profile, simulate, size
from sim_power.battery.fitted_range import FittedRange
from sim_power.battery.settings import BatterySettings
from support import recordings as r
from support.missions import constant, robot_file
from support.notices import codes, only
from support.packs import P

FITTED = P | {
    'fitted_percentage_range': [0.5, 0.8],
    'fitted_current_range': [-4.0, 1.0],
    'fitted_temperature_range': [20.0, 30.0],
    'initial_percentage': 0.8,
}


@pytest.fixture
def notices(tmp_path):
    def run(amps=1.0, seconds=60, columns=None, **values):
        profile = Profile([0, seconds / 2, seconds], current_a=[-amps] * 3, **columns or {})
        return simulate(robot_file(tmp_path, FITTED | values), profile).notices

    return run


def test_a_run_just_outside_gets_no_warning(notices):
    assert notices(5.9, 2900, initial_percentage=0.89, ambient_temperature=10.5) == []


@pytest.mark.parametrize(
    ('run', 'reached', 'fitted'),
    [
        ({'seconds': 18000}, 'charge reaches 30%', '50% to 80%'),
        ({'initial_percentage': 0.95}, 'charge reaches 95%', '50% to 80%'),
        ({'amps': 6.1}, 'current reaches -6.1 A', '-4 to 1 A'),
        ({'amps': -6.1}, 'current reaches 6.1 A', '-4 to 1 A'),
        ({'amps': 19, 'parallel': 3}, 'current reaches -19 A', '-12 to 3 A'),
        ({'ambient_temperature': 5.0}, 'temperature reaches 5 °C', '20 to 30 °C'),
        ({'temperature': 45.0}, 'temperature reaches 45 °C', '20 to 30 °C'),
        ({'columns': {'ambient_c': [25, -5, 25]}}, 'temperature reaches -5 °C', '20 to 30 °C'),
        ({'columns': {'temperature_c': [25, 50, 25]}}, 'temperature reaches 50 °C', '20 to 30 °C'),
    ],
)
def test_a_run_well_outside_gets_one_warning(notices, run, reached, fitted):
    (notice,) = notices(**run)
    assert notice.code.endswith('_fitted_range') and 'sim-power fit' in notice.fix
    assert reached in notice.text and fitted in notice.text


def test_a_run_beyond_both_ends_is_warned_of_each(notices):
    found = notices(1.0, 28800, {'ambient_c': [-5, 50, 25]}, initial_percentage=1.0)
    reached = {
        'charge_below_fitted_range': '20%',
        'charge_above_fitted_range': '100%',
        'temperature_below_fitted_range': '-5 °C',
        'temperature_above_fitted_range': '50 °C',
    }
    assert codes(found) == list(reached)
    assert all(figure in only(found, code) for code, figure in reached.items())


def test_a_warning_of_one_end_leaves_that_of_the_other_to_come():
    fitted, others = FittedRange(percentage=(0.36, 0.66)), ((0.0, 0.0), (25.0, 25.0))
    assert codes(fitted.notices((1.0, 1.0), *others)) == ['charge_above_fitted_range']
    assert codes(fitted.notices((0.2, 0.2), *others)) == ['charge_below_fitted_range']


def test_a_warm_pack_in_cold_air_is_judged_by_its_own_temperature(notices):
    assert notices(temperature=25.0, ambient_temperature=-20.0) == []


def test_a_replayed_bag_gets_the_warning_once(tmp_path):
    bag = r.Recorder()
    for time in range(5):
        bag.add(time, '/load', 'std_msgs/msg/Float64', data=240.0)
    params = robot_file(tmp_path, FITTED | {'load_topics': ['load']}, computer=constant(1))
    found = simulate(params, bag.save(tmp_path / 'bag')).notices
    assert codes(found) == ['current_beyond_fitted_range']


def test_size_judges_the_packs_that_it_finds_with_their_own_currents(tmp_path):
    cell = FITTED | {'resistance': 0.01, 'resistance_activation': 2000.0}
    found = size(robot_file(tmp_path, cell), Profile([0, 3600], current_a=[-30, -30]), 0.5)
    assert found['parameters']['fitted_current_range'] == pytest.approx((-40, 10), rel=0.002)
    (notice,) = found['notices']
    assert (notice['code'], notice['subject']) == ('temperature_below_fitted_range', 'cold')
    assert ' 0 °C' in notice['text']


@pytest.mark.parametrize('name', ['percentage', 'current', 'temperature'])
@pytest.mark.parametrize(
    ('ends', 'fix'),
    [([0.5], 'give two'), ([0.1, 0.2, 0.3], 'give two'), ([1.0, 0.0], r'write \[0.0, 1.0\]')],
)
def test_a_range_is_its_lowest_and_highest_value(name, ends, fix):
    with pytest.raises(InputError, match=fix):
        BatterySettings.from_values({f'fitted_{name}_range': ends})
