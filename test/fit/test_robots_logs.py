"""Fits to what robots record: part of a discharge, several packs, or a voltage alone."""

import functools
import json

import numpy as np
import pytest
from pytest import approx

import sim_power as api
from sim_power.battery.settings import BatterySettings
from sim_power.core.errors import InputError
from sim_power.fit.cells.chemistry import Clues
from sim_power.fit.cells.fitting import fit_battery
from sim_power.logs.formats import read_log
from sim_power.logs.profile import Profile
from sim_power.planning.simulation import run_profile
from support import recordings
from support.cell_logs import drive, save, varied_amps
from support.notices import codes, only
from support.packs import pack
from support.reading import refusal, sim_power


@functools.cache
def logged(preset, series, top, bottom):
    """Return a preset's log between two states of charge, and its capacity."""
    values = {'preset': preset, 'series': series, 'initial_percentage': top}
    settings = BatterySettings.from_values(values)
    amps = varied_amps(1, 2000, 0.35 * settings.capacity)
    result = run_profile(settings, Profile(6.0 * np.arange(2000), current_a=-amps))
    rows = slice((result.percentage > bottom).sum() - 1)
    log = Profile(result.time_s[rows], current_a=-amps[rows], voltage_v=result.voltage_v[rows])
    return log, settings.capacity


@pytest.mark.parametrize(
    ('chemistry', 'cells', 'bottom'),
    [
        ('li_ion', 7, 0.4),
        ('lipo', 4, 0.4),
        ('lfp', 8, 0.0),
        ('lead_acid', 12, 0.4),
        ('nimh', 10, 0),
    ],
)
def test_a_log_from_80_percent_shows_its_chemistry_and_gives_the_whole_curve(
    chemistry, cells, bottom
):
    log, capacity = logged(f'generic_{chemistry}', cells, 0.8, bottom)
    fit = fit_battery([log], clues=Clues(capacity))
    assert (fit.typical.chemistry, fit.typical.cells) == (chemistry, cells)
    assert f' {fit.typical.in_words},' in only(fit.notices, 'chemistry_assumed')
    assert fit.replays[0].initial_percentage == approx(0.8, abs=0.04)
    found, true = pack(fit.values), pack({'preset': f'generic_{chemistry}'}, series=cells)
    assert (found.voltage, found.energy_wh) == approx((true.voltage, true.energy_wh), rel=0.015)
    assert any('no log starts full' in text for text in fit.undetermined)


@pytest.mark.parametrize(
    ('top', 'bottom', 'lack'), [(0.7, 0.0, 'full'), (1.0, 0.4, 'empty'), (0.7, 0.4, 'empty')]
)
def test_part_of_a_discharge_is_refused_without_the_capacity(top, bottom, lack):
    with pytest.raises(InputError, match=f'{lack}; give it in Ah with --capacity'):
        fit_battery([logged('generic_li_ion', 7, top, bottom)[0]])


def test_a_cold_pack_that_cuts_off_does_not_tell_its_capacity():
    with pytest.raises(InputError, match='cold pack cuts off'):
        fit_battery([drive(capacity=0.5, temperature=-10)])


def test_the_middle_third_of_a_real_discharge_needs_its_capacity_and_then_predicts_a_whole_one(
    capsys, data, tmp_path
):
    lines = (data / 'panasonic_18650pf/25c_cycle1.csv').read_text().splitlines()
    (log := tmp_path / 'third.csv').write_text(
        '\n'.join([lines[0], *lines[len(lines) // 3 : 2 * len(lines) // 3]])
    )
    words = ('fit', log, '-o', out := tmp_path / 'cell.yaml')
    assert '--capacity' in refusal(capsys, *words) and not out.exists()
    assert sim_power(capsys, *words, '--capacity', 2.9)[0] == 0
    whole = api.simulate(out, data / 'panasonic_18650pf/25c_cycle2.csv', rows='end').summary
    assert whole['voltage_rmse_v'] < 0.04
    assert whole['final_percentage'] == approx(1 - 2.71 / 2.9, abs=0.02)


def test_a_flight_on_a_high_voltage_lipo_gives_six_nearly_full_cells(data):
    log = read_log(data / 'm100/flight_102.csv')
    with pytest.raises(InputError, match='--cells N'):
        fit_battery([log], clues=Clues(4.5))
    fit = fit_battery([log], clues=Clues(4.5, cells=6))
    assert (fit.typical.cells, fit.notices) == (6, [])
    assert fit.replays[0].initial_percentage > 0.9
    assert pack(fit.values).energy_wh == approx(6 * 3.9 * 4.5, rel=0.03)


def test_voltages_that_suit_two_packs_are_refused_until_the_flags_tell():
    log, capacity = logged('generic_nimh', 10, 0.6, 0.35)
    with pytest.raises(InputError, match='--cells N and --chemistry'):
        fit_battery([log], clues=Clues(capacity))
    told = fit_battery([log], clues=Clues(capacity, chemistry='nimh', cells=10))
    assert (told.replays[0].initial_percentage, told.notices) == (approx(0.6, abs=0.1), [])
    with pytest.raises(InputError, match=r'no usual pack of .*lipo'):
        fit_battery([log], clues=Clues(capacity, chemistry='lipo', cells=6))


def test_a_count_that_suits_the_voltages_far_worse_than_another_is_refused():
    log, capacity = logged('generic_li_ion', 7, 0.8, 0.4)
    assert fit_battery([log], clues=Clues(capacity, cells=7)).notices == []
    with pytest.raises(InputError, match='7 Li-ion cells'):
        fit_battery([log], clues=Clues(capacity, cells=8))


def test_a_pack_that_is_drained_in_minutes_is_not_taken_for_lead_acid():
    log, capacity = logged('generic_lead_acid', 12, 0.8, 0.4)
    fast = Profile(log.time_s / 20, current_a=20 * log.current_a, voltage_v=log.voltage_v)
    with pytest.raises(InputError, match='no usual pack'):
        fit_battery([fast], clues=Clues(capacity, cells=12))


def test_a_charge_that_the_current_sensor_missed_is_refused():
    log, capacity = logged('generic_li_ion', 7, 0.9, 0.1)
    twice = {name: np.tile(getattr(log, name), 2) for name in ('current_a', 'voltage_v')}
    both = Profile(3.0 * np.arange(2 * len(log.time_s)), **twice)
    with pytest.raises(InputError, match='charging current'):
        fit_battery([both], clues=Clues(capacity, 'li_ion', 7))


def test_voltages_that_suit_no_chemistry_need_a_whole_discharge():
    steep = {'capacity': 0.5, 'ocv_percentages': [0, 1], 'ocv_voltages': [15, 30]}
    with pytest.raises(InputError, match='add a whole discharge'):
        fit_battery([drive(length=250, **steep)], clues=Clues(0.5))
    fit = fit_battery([drive(**steep)], clues=Clues(0.5))
    assert codes(fit.notices) == ['chemistry_unknown']
    assert pack(fit.values).energy_wh == approx(0.5 * 22.5, rel=0.02)


def test_a_capacity_ten_times_too_large_is_refused():
    log, capacity = logged('generic_li_ion', 7, 0.8, 0.4)
    with pytest.raises(InputError, match=f'--capacity {10 * capacity:g}'):
        fit_battery([log], clues=Clues(10 * capacity))


def test_resistance_climbs_under_the_lowest_charge_that_was_logged():
    table = {'resistance_percentages': [0.5, 1], 'resistance_factors': [1, 1.5]}
    values = fit_battery([drive(length=900, **table)], clues=Clues(2.0)).values
    factors = values['resistance_factors'][:7]
    assert factors == sorted(factors, reverse=True)


def test_a_voltage_alone_from_part_of_a_run_down_keeps_its_chemistry():
    values = {'preset': 'generic_li_ion', 'series': 6, 'initial_percentage': 0.9}
    load = Profile(60.0 * np.arange(100), current_a=np.full(100, -0.75))
    result = run_profile(BatterySettings.from_values(values), load)
    fit = fit_battery([Profile(result.time_s, voltage_v=result.voltage_v)], clues=Clues(3.0))
    assert (fit.typical.chemistry, fit.typical.cells) == ('li_ion', 6)
    assert fit.replays[0].run.amps == approx(0.75, rel=0.1)


def test_logs_of_several_packs_give_the_middle_one_and_each_ones_resistance():
    factors = [0.6, 1.0, 1.5]
    logs = [
        drive(seed, 800, resistance=0.04 * factor, rc_resistances=[0.03 * factor])
        for seed, factor in enumerate(factors)
    ]
    fit = fit_battery(logs, clues=Clues(2.0, 'li_ion'))
    assert [each.resistance_factor for each in fit.replays] == approx(factors, rel=0.03)
    assert fit.values['resistance'] == approx(0.04, rel=0.05)
    assert max(each.rmse for each in fit.replays) < 0.003
    assert '0.60 to 1.50' in only(fit.notices, 'several_packs')


def test_the_range_is_reported_and_stored_and_a_run_outside_it_is_warned_of(capsys, tmp_path):
    log, out = drive(length=900, temperature=20), tmp_path / 'cell.yaml'
    columns = np.c_[log.time_s, log.current_a, log.voltage_v, log.temperature_c]
    header = 'time_s,current_a,voltage_v,temperature_c'
    np.savetxt(tmp_path / 'log.csv', columns, delimiter=',', header=header, comments='')
    _, words, _ = sim_power(capsys, 'fit', tmp_path / 'log.csv', '--capacity', 2, '-o', out)
    lowest = 1 + log.current_a.sum() / 3600
    assert f'covered  {lowest:.0%} to 100% charge, -7 to 1 A, 20 to 20 °C' in words
    assert api.simulate(out, tmp_path / 'log.csv').notices == []
    outside = Profile([0, 500], current_a=[-12, -12], ambient_c=[-5, -5])
    assert [code for code in codes(api.simulate(out, outside).notices) if 'fitted' in code] == [
        'charge_below_fitted_range',
        'current_beyond_fitted_range',
        'temperature_below_fitted_range',
    ]


def test_progress_is_reported_and_never_falls_within_a_stage():
    seen = []
    fit_battery([drive(capacity=0.2)], progress=lambda *report: seen.append(report))
    shares = [share for what, share in seen if what == 'Fitting']
    assert len(shares) > 3
    assert shares == sorted(shares) and 0 <= shares[0] < shares[-1] <= 1


RUN_DOWN = Profile(60.0 * np.arange(60), voltage_v=12.5 - 0.025 * np.arange(60))


def voltage_csv(path, volts=RUN_DOWN.voltage_v):
    np.savetxt(path, np.c_[RUN_DOWN.time_s, volts], delimiter=',', header='time,Voltage (V)')
    return path


@pytest.mark.parametrize('kind', ['bag', 'csv'])
def test_a_voltage_with_no_current_gives_its_curve_and_says_what_was_assumed(
    capsys, tmp_path, kind
):
    bag = recordings.Recorder()
    for time, volts in zip(RUN_DOWN.time_s, RUN_DOWN.voltage_v, strict=True):
        bag.add(time, '/battery_state', recordings.STATE, voltage=volts, current=0.0)
    log = bag.save(tmp_path / 'bag') if kind == 'bag' else voltage_csv(tmp_path / 'volts.csv')
    flags = ('--capacity', 1.8, '-o', tmp_path / 'out.yaml')
    flags += ('--plot', tmp_path / 'fit.png') if kind == 'csv' else ()
    code, out, err = sim_power(capsys, 'fit', log, *flags, '--json')
    fit = json.loads(out)
    assert (code, fit['chemistry'], fit['cells'], fit['rc_pairs']) == (0, 'lipo', 3, 0)
    assert '1.59 A' in only(fit['notices'], 'steady_load_assumed') and '1.59 A' in err
    low, high = fit['parameters']['fitted_percentage_range']
    ocv = pack(fit['parameters']).spec.circuit.ocv
    assert [ocv(low), ocv((low + high) / 2), ocv(high)] == approx([11.025, 11.76, 12.5], abs=0.05)
    assert sim_power(capsys, 'check', tmp_path / 'out.yaml')[0] == 0


def test_a_run_down_gives_back_the_load_and_the_curve_of_a_known_pack():
    settings = BatterySettings.from_values({'preset': 'turtlebot4'})
    amps = np.full(400, -settings.capacity / 4)
    result = run_profile(settings, Profile(60.0 * np.arange(400), current_a=amps))
    log = Profile(result.time_s, voltage_v=result.voltage_v)
    fit = fit_battery([log], clues=Clues(settings.capacity))
    assert fit.replays[0].run.amps == approx(settings.capacity / 4, rel=0.08)
    assert pack(fit.values).energy_wh == approx(26, rel=0.05)


@pytest.mark.parametrize(
    ('volts', 'words'),
    [
        (np.full(60, 12.0), 'does not fall steadily'),
        (11.2 + np.abs(np.linspace(-1.2, 0.6, 60)), 'does not fall steadily'),
        (np.linspace(12.0, 3.0, 60), 'suits no usual pack'),
    ],
)
def test_a_voltage_that_is_no_run_down_is_refused(capsys, tmp_path, volts, words):
    log = voltage_csv(tmp_path / 'volts.csv', volts)
    assert words in refusal(capsys, 'fit', log, '--capacity', 1.8, '-o', tmp_path / 'out.yaml')


def test_a_log_with_no_current_is_refused_beside_others(capsys, tmp_path):
    other = save(drive(length=50), tmp_path / 'drive.csv')
    logs = (other, voltage_csv(tmp_path / 'volts.csv'))
    words = refusal(capsys, 'fit', *logs, '--capacity', 1.8, '-o', tmp_path / 'out.yaml')
    assert 'volts.csv' in words and 'fit it alone' in words
