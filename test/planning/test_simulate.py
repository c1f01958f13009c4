"""Running a battery over a profile, through the Python API."""

import math

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power import InputError, Profile
from sim_power.battery.settings import BatterySettings
from sim_power.logs.formats import read_log
from sim_power.planning import simulation
from support.missions import constant, robot_file
from support.notices import codes, only
from support.packs import SLOPED, P

RC = {**P, 'resistance': 0.1, 'rc_resistances': [0.2], 'rc_time_constants': [10.0]}


@pytest.fixture
def run(tmp_path):
    def simulate(battery, nodes=None, repeat=False, reserve=None, drive='auto', **columns):
        params = robot_file(tmp_path, battery, **nodes or {})
        options = {'repeat': repeat, 'reserve': reserve, 'drive': drive}
        return sim_power.simulate(params, Profile(**columns), **options)

    return simulate


def test_an_hour_at_one_amp(run):
    result = run(P, time_s=[100, 3700], power_w=[24, 24])
    assert result.time_s.tolist() == [100, 3700]
    assert result.percentage == approx([1, 0.9])
    assert (result.current_a, result.power_w) == (approx([-1, -1]), approx([24, 24]))
    assert (result.summary['ended_by'], result.summary['duration_s']) == ('profile', 3600)
    assert result.summary['energy_wh'] == approx(24)
    assert not result.notices


@pytest.mark.parametrize('rows', ['start', 'end'])
@pytest.mark.parametrize('count', [2, 7, 5001, 12_000])
def test_the_cut_off_does_not_depend_on_the_rows(run, count, rows):
    result = run(P, time_s=np.linspace(0, 5000, count), power_w=[240] * count, rows=rows)
    assert result.summary['ended_by'] == 'empty'
    assert result.time_s[-1] == approx(3600, abs=1e-3)
    assert result.summary['consumers_wh'] == approx({'profile': 240}, rel=1e-6)


def test_a_row_has_the_voltage_at_its_time_under_its_own_load(run):
    sag = 0.2 * 10 * (1 - math.exp(-1))
    starts = run(RC, time_s=[0, 10, 20], current_a=[-10, 0, 0])
    assert starts.voltage_v == approx([23, 24 - sag, 24 - sag / math.e])
    ends = run(RC, time_s=[0, 10, 20], current_a=[0, -10, 0], rows='end')
    assert ends.voltage_v == approx([24, 23 - sag, 24 - sag / math.e])
    for result in (starts, ends):
        assert result.summary['min_voltage_v'] == approx(23 - sag)
        assert result.summary['max_current_a'] == approx(10)


def test_repeated_times_draw_a_step(run):
    result = run(P, time_s=[0, 1800, 1800, 3600], power_w=[24, 24, 48, 48])
    assert result.percentage == approx([1, 0.95, 0.95, 0.85])


def test_the_last_row_shows_what_tripped_the_pack(run):
    result = run({**SLOPED, 'cutoff_voltage': 22.0}, time_s=[0, 9000], current_a=[-10, -10])
    assert result.summary['ended_by'] == 'cutoff_voltage'
    assert result.summary['duration_s'] == approx(3600 * (25.2 - 0.5 - 22) / 4.2)
    assert (result.summary['min_voltage_v'], result.current_a[-1]) == approx((22, -10))


def test_a_brown_out_ends_the_run_with_nothing_nan(run):
    result = run({**P, 'resistance': 0.1}, time_s=[0, 10, 20], power_w=[240, 2000, 0])
    assert (result.summary['ended_by'], result.time_s.tolist()) == ('brownout', [0, 10])
    assert result.summary['min_voltage_v'] == approx(22.954, abs=1e-3)
    assert np.isfinite(result.power_w).all()


def test_constant_consumers_are_added_to_named_loads(run):
    nodes = {'pc': constant(12), 'lamp': {**constant(5), 'enabled': False}}
    named = run(P, nodes, time_s=[0, 1800, 3600], loads_w={'a': [10, 30, 0], 'b': [4, 4, 4]})
    assert named.summary['consumers_wh'] == approx({'a': 20, 'b': 4, 'pc': 12, 'lamp': 0})
    assert named.percentage[-1] == approx(0.85)


@pytest.mark.parametrize('rows', ['start', 'end'])
def test_a_flat_pack_charges_on_a_dock_which_carries_the_load(run, rows):
    docked = [1, 0, 0] if rows == 'start' else [1, 1, 0]
    pack = {**P, 'initial_percentage': 0.0, 'charge_current': 5.0}
    result = run(pack, time_s=[0, 3600, 7200], power_w=[24] * 3, docked=docked, rows=rows)
    assert result.percentage == approx([0, 0.5, 0.4])
    assert (result.summary['energy_wh'], result.summary['charger_wh']) == approx((48, 144))


def test_a_charge_log_may_start_from_a_flat_pack_at_rest(run):
    result = run({**P, 'initial_percentage': 0.0}, time_s=[0, 60, 3660], current_a=[0, 5, 0])
    assert (result.summary['ended_by'], result.percentage[-1]) == ('profile', approx(0.5))


def test_charge_that_a_full_pack_turns_away_is_reported(run):
    result = run(P, time_s=[0, 3600, 7200], power_w=[-24, 48, 0])
    assert result.percentage == approx([1, 1, 0.8])
    assert (result.summary['turned_away_wh'], result.notices) == (approx(24), [])
    mostly = run(P, time_s=[0, 3600, 7200], power_w=[-48, 24, 0])
    assert '48 Wh' in only(mostly.notices, 'charge_turned_away')


def test_ambient_is_the_start_and_the_sink_of_the_heat(run):
    pack = {**P, 'resistance': 0.1, 'compute_temperature': True}
    result = run(pack, time_s=[0, 1000, 2000], current_a=[-10, 0, 0], ambient_c=[5, -5, -5])
    warm = 5 + 10 * (1 - 1 / math.e)
    assert result.temperature_c == approx([5, warm, -5 + (warm + 5) / math.e])


def test_a_measured_temperature_beats_the_computed_one_and_sets_the_resistance(run):
    pack = {**P, 'compute_temperature': True, 'compute_resistance': True}
    pack['resistance_temperature_coeffs'] = [0.2, -0.004]
    pack |= {'heat_capacity': 1000.0, 'heat_dissipation_rate': 1.0}
    result = run(pack, time_s=[0, 5, 10], current_a=[-10] * 3, temperature_c=[0, math.nan, 20])
    assert result.temperature_c == approx([0, 10, 20])
    assert result.voltage_v == approx([22, 22.4, 22.8])


def test_the_error_against_a_measured_voltage_skips_gaps(run):
    log = {'time_s': [0, 1, 2], 'current_a': [-1] * 3, 'voltage_v': [24.3, math.nan, 23.6]}
    summary = run(P, **log).summary
    assert summary['voltage_rmse_v'] == approx(math.sqrt((0.09 + 0.16) / 2))
    assert (summary['voltage_rows'], summary['voltage_max_error_v']) == (2, approx(0.4))
    assert run(P, **log, drive='power').power_w == approx([24.3, 23.95, 23.6])


@pytest.mark.parametrize(('rows', 'watts'), [('start', [480, 0, 7]), ('end', [7, 480, 0])])
def test_repeating_runs_to_the_cut_off(run, rows, watts):
    result = run(P, time_s=[0, 500, 1000], power_w=watts, rows=rows, repeat=True, reserve=0.5)
    summary = result.summary
    assert (summary['ended_by'], summary['laps']) == ('empty', approx(3.3))
    assert summary['consumers_wh'] == approx({'profile': 240})
    assert (summary['reserve_kept'], summary['reserve_reached_s']) == (False, approx(1400))
    assert result.time_s == approx([0, 500, 1000, 1500, 2000, 2500, 3000, 3300])


def test_repeating_stops_where_the_dock_makes_up_for_the_lap(run):
    lap = {'time_s': [0, 3600, 7200], 'power_w': [48] * 3, 'docked': [1, 0, 0]}
    summary = run(P, **lap, repeat=True, reserve=0.8).summary
    assert (summary['ended_by'], summary['laps'], summary['reserve_kept']) == ('profile', 2, True)


def test_repeating_is_refused_at_the_limit_of_rows(run, monkeypatch):
    monkeypatch.setattr(simulation, 'MAX_REPEATED_ROWS', 1000)
    with pytest.raises(InputError, match='fewer, longer rows'):
        run(P, time_s=[0, 1], power_w=[240, 240], repeat=True)
    longer = run(P, time_s=[0, 10], power_w=[240, 240], repeat=True)
    assert longer.summary['duration_s'] == approx(3600)


@pytest.mark.parametrize(
    ('pack', 'seconds'),
    [
        ({'mode': 'voltage_ramp'}, 1400),
        ({'mode': 'simple_discharge', 'total_capacity': 36000.0, 'drain_rate': 4.0}, 9000),
    ],
)
def test_modes_that_drain_by_themselves_end_with_no_load(run, pack, seconds):
    result = run(pack, time_s=[0, 1e5], power_w=[0, 0])
    assert result.summary['duration_s'] == approx(seconds)
    assert codes(result.notices) == ['load_ignored']


def test_past_the_cut_off_every_row_is_run():
    settings = BatterySettings.from_values({**SLOPED, 'cutoff_voltage': 24.0})
    profile = Profile(time_s=[0, 1800, 4000, 5000], current_a=[-10] * 4)
    result = simulation.run_profile(settings, profile, past_cutoff=True)
    assert result.voltage_v == approx([24.7, 22.6, 21, 21])


def test_a_pulse_test_gives_its_measured_charge(data):
    log = read_log(data / 'panasonic_18650pf/25c_hppc.csv', 'end')
    settings = BatterySettings.from_values({'capacity': 3.0, 'constant_coef': 4.2})
    result = simulation.run_profile(settings, log)
    assert len(result.time_s) == len(log.time_s)
    assert 3 * (1 - result.percentage[-1]) == approx(-log.current_a @ log.spans() / 3600)


@pytest.mark.parametrize(
    ('columns', 'message'),
    [
        ({'time_s': [0, 2, 1], 'power_w': [1] * 3}, 'time runs backwards after 2 s'),
        ({'time_s': [0, 1], 'power_w': [1]}, 'power_w has the wrong length'),
        ({'time_s': [0, 1], 'power_w': [1, math.nan]}, 'power_w is nan in row 2'),
        ({'time_s': [0, 1], 'power_w': ['a', 'b']}, 'not numbers'),
        ({'time_s': [0, 1], 'power_w': [1, 1], 'rows': 'middle'}, "'start' or 'end'"),
        ({'time_s': [0, 1]}, 'has no load'),
    ],
)
def test_a_profile_made_in_python_is_checked(run, columns, message):
    with pytest.raises(InputError, match=message):
        run(P, **columns)


def test_a_rising_load_browns_out_at_the_packs_greatest_power(run):
    pack = P | {'resistance': 0.1, 'smooth_current_tau': 2.0}
    summary = run(pack, time_s=[0, 60], power_w=[2000, 2000]).summary
    assert summary['ended_by'] == 'brownout'
    assert (summary['min_voltage_v'], summary['max_current_a']) == approx((12, 120), rel=1e-3)


def test_a_smoothed_load_trips_at_the_limit_however_long_its_row(run):
    pack = P | {'resistance': 0.1, 'smooth_current_tau': 2.0, 'max_discharge_current': 20.0}
    summary = run(pack, time_s=[0, 60], power_w=[1000, 1000]).summary
    assert (summary['min_voltage_v'], summary['max_current_a']) == approx((22, 20), rel=1e-5)


@pytest.mark.parametrize(
    'hour',
    [
        np.array([0, 1], 'timedelta64[h]'),
        np.array(['2026-01-31T23:30', '2026-02-01T00:30'], 'M8[ms]'),
    ],
)
def test_numpy_times_are_counted_in_seconds(run, hour):
    assert run(P, time_s=hour, power_w=[24, 24]).summary['final_percentage'] == approx(0.9)


def test_rows_applies_to_a_profile_from_python(tmp_path):
    params, hour = robot_file(tmp_path, P), Profile(time_s=[0, 3600], power_w=[0, 24])
    assert sim_power.simulate(params, hour, rows='end').summary['final_percentage'] == approx(0.9)
    with pytest.raises(InputError, match="'start' or 'end'"):
        sim_power.simulate(params, hour, rows='END')


def test_a_reserve_is_broken_even_if_a_dock_then_fills_the_pack_at_once(tmp_path):
    profile = Profile(time_s=[0, 5, 6], power_w=[86400, 0, 0], docked=[0, 1, 1])
    summary = sim_power.simulate(robot_file(tmp_path, P), profile, reserve=0.6).summary
    assert (summary['min_percentage'], summary['reserve_reached_s']) == approx((0.5, 4))
    assert not summary['reserve_kept']
