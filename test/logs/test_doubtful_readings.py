"""A log that draws 2.5 Ah gives that figure, or is refused with a fix that does."""

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power import InputError
from support.tables import flags_in

PACK = {'capacity': 10.0, 'constant_coef': 25.2, 'linear_coef': -4.2, 'resistance': 0.05}
ROBOT = {'/**/battery': {'ros__parameters': {'kind': 'battery', **PACK}}}
T = np.arange(1801.0)
AMPS = np.where(T % 120 < 60, 8.0, 2.0) + np.random.default_rng(1).normal(0, 0.02, len(T))
AH = np.r_[0, np.cumsum(AMPS[:-1])] / 3600
VOLTS = 25.2 - 0.42 * AH - 0.05 * AMPS
WATTS, SOC = AMPS * VOLTS, 100 - 10 * AH
LOG = 'Time (s),Voltage (V),Current (A)'
LONG = (T > 600) & (T < 840)


@pytest.fixture
def drawn(tmp_path):
    def amp_hours(head, *columns, is_quiet=False, **options):
        path = tmp_path / 'log.csv'
        np.savetxt(path, np.c_[columns], '%.12g', ',', header=head, comments='')
        result = sim_power.simulate(ROBOT, path, **options)
        assert not (is_quiet and result.notices)
        return 10.0 * (1.0 - result.summary['final_percentage'])

    return amp_hours


def refused(drawn, *table, match=None):
    with pytest.raises(InputError, match=match) as error:
        drawn(*table)
    return flags_in(error.value)


def test_a_current_that_is_positive_while_discharging_needs_no_notice(drawn):
    assert drawn(LOG, T, VOLTS, AMPS, is_quiet=True) == approx(2.5, rel=1e-3)


@pytest.mark.parametrize(('volts', 'amps'), [(0.0, 0.0), (VOLTS, -1.0), (VOLTS, 0.0)])
def test_rows_with_no_reading_are_held_if_few_and_a_gap_if_many(drawn, volts, amps):
    few = T, np.where(T % 10 == 3, volts, VOLTS), np.where(T % 10 == 3, amps, AMPS)
    assert drawn(LOG, *few) == approx(2.5, rel=2e-3)
    many = T, np.where(LONG, volts, VOLTS), np.where(LONG, amps, AMPS)
    refused(drawn, LOG, *many, match='no readings from 600 s to 840 s')
    assert drawn(LOG, *many, gaps='hold') == approx(2.5, rel=0.02)


def test_frozen_readings_are_a_gap_if_the_voltage_then_leaps(drawn):
    rows = np.where((T > 90) & (T < 900), 90, T).astype(int)
    refused(drawn, LOG, T, VOLTS[rows], AMPS[rows], match='no readings from 90 s to 900 s')


@pytest.mark.parametrize('every', [1, 10])
def test_a_true_rest_is_no_dropout_even_if_the_voltage_is_logged_seldom(drawn, every):
    amps = np.where(LONG, 0.0, AMPS)
    charge = np.r_[0, np.cumsum(amps[:-1])] / 3600
    volts = np.where(T % every == 0, 25.2 - 0.42 * charge - 0.05 * amps, np.nan)
    assert drawn(LOG, T, volts, amps, is_quiet=True) == approx(charge[-1], rel=1e-3)


@pytest.mark.parametrize(
    'head',
    [
        'Current 1 (A),Current 2 (A)',
        'Motor Current (A),Computer Current (A)',
        'Battery Current (A),Battery 2 Current (A)',
        'Battery Current (A),Aux Battery Current (A)',
        'Main Battery Current (A),Second Battery Current (A)',
        'Current (A),Backup Current (A)',
        'battery_current_a,aux_battery_a',
    ],
)
def test_two_currents_are_refused_with_the_flag_that_adds_them(drawn, head):
    table = f'Time (s),Voltage (V),{head}', T, VOLTS, 0.6 * AMPS, 0.4 * AMPS
    assert drawn(*table, columns=refused(drawn, *table)[-1]) == approx(2.5, rel=1e-3)
    numbered = {'time_s': 1, 'discharge_current_a': '3+4'}
    assert drawn(*table, columns=numbered) == approx(2.5, rel=1e-3)


def test_a_motors_current_is_not_offered_as_the_load(drawn):
    table = 'Time (s),Voltage (V),Motor Current (A)', T, VOLTS, 2 * AMPS
    assert refused(drawn, *table, match='windings') == [{'current_a': 'HEADING'}]


@pytest.mark.parametrize(('unit', 'seconds'), [('min', 60), ('h', 3600)])
@pytest.mark.parametrize(('head', 'witness'), [('Voltage (V)', VOLTS), ('SOC (%)', SOC)])
def test_a_time_too_short_for_the_fall_is_not_seconds(drawn, unit, seconds, head, witness):
    table = f'Time,{head},Current (A)', T / seconds, witness, -AMPS
    columns = {f'time_{unit}': 'Time'}
    assert columns in refused(drawn, *table)
    assert drawn(*table, columns=columns) == approx(2.5, rel=1e-3)


def test_a_time_too_long_for_the_fall_is_not_seconds(drawn):
    time = np.arange(20_001.0)
    amps = np.where(time % 4000 < 2000, 40.0, 10.0)
    table = 'Time,Voltage (V),Current (A)', time, 25.2 - 3e-6 * time - 0.05 * amps, amps
    refused(drawn, *table, match='time_ms')
    assert drawn(*table, columns={'time_ms': 'Time'}) == approx(25 * 20 / 3600, rel=1e-3)


def test_half_of_what_the_percentage_shows_is_refused_unless_the_pack_is_another(drawn):
    table = f'{LOG},SOC (%)', T, VOLTS, AMPS / 2, SOC
    refused(drawn, *table, match='12.5% of this pack, but its own percentage shows at least 25%')
    refused(drawn, 'Time (s),Current (A),SOC (%)', T, AMPS / 2, SOC, match='12.5% of this pack')
    assert drawn(*table, drive='current') == approx(1.25, rel=1e-3)
    assert drawn(*table, overrides={'capacity': 20.0}) == approx(0.625, rel=1e-3)


@pytest.mark.parametrize('percentage', [100 - 11.5 * AH, 100 - 4 * AH, 0 * T, 20 * VOLTS - 410])
def test_an_aged_or_larger_pack_or_a_poor_gauge_is_no_contradiction(drawn, percentage):
    table = f'{LOG},SOC (%)', T, VOLTS, AMPS, percentage
    assert drawn(*table, is_quiet=True) == approx(2.5, rel=1e-3)


def test_a_gauge_that_falls_two_fifths_further_is_refused(drawn):
    refused(drawn, f'{LOG},SOC (%)', T, VOLTS, AMPS, 100 - 14 * AH, match='at least 35%')


def test_a_current_that_sticks_while_the_voltage_goes_on_is_a_gap(drawn):
    amps = np.where((T > 90) & (T < 900), AMPS[90], AMPS)
    refused(drawn, LOG, T, VOLTS, amps, match='no readings from 90 s to 900 s')


def test_a_subtotal_is_not_added_to_its_parts(drawn):
    left, right = 0.5 * WATTS - 10, np.roll(0.2 * WATTS, 7)
    head = 'time_s,left_w,right_w,wheels_w,computer_w'
    table = head, T, left, right, left + right, WATTS - left - right
    flags = refused(drawn, *table, match='is the sum of')
    assert drawn(*table, columns=flags[0]) == approx(2.5, rel=1e-3)


def test_a_short_time_with_no_unit_and_no_witness_judges_no_reserve(drawn):
    table = 'time,current_a', T / 60, -AMPS
    with pytest.raises(InputError, match='time_min'):
        drawn(*table, reserve=0.2)
    assert drawn(*table, reserve=0.2, columns={'time_min': 'time'}) == approx(2.5, rel=1e-3)


def test_microwatts_are_read(drawn):
    assert drawn('time_s,power_uw', T, WATTS * 1e6, is_quiet=True) == approx(2.5, rel=1e-3)


def test_a_clipped_current_is_refused_and_a_true_limit_is_not(drawn):
    amps = AMPS.clip(max=3.2)
    refused(drawn, LOG, T, VOLTS, amps, match='stops at 3.2')
    volts = 25.2 - 0.42 * np.cumsum(amps) / 3600 - 0.05 * amps
    assert drawn(LOG, T, volts, amps, is_quiet=True) == approx(1.3, rel=1e-3)


@pytest.mark.parametrize('word', ['Cell', 'Avg'])
def test_a_cells_voltage_is_not_taken_for_the_packs(drawn, word):
    table = f'Time (s),{word} Voltage (V),Current (A)', T, VOLTS / 6, AMPS
    refused(drawn, *table, match="a cell's")
    assert drawn(*table, drive='current') == approx(2.5, rel=1e-3)


@pytest.mark.parametrize(
    'head',
    [
        'Electrical Power (W),Mechanical Power (W)',
        'Actual Power (W),Commanded Power (W)',
        'Robot (W),Motors (W)',
        'System Power (W),CPU Power (W)',
        'VDD_IN (W),VDD_SOC (W)',
        'avg_w,peak_w',
        'drive_w,budget_w',
    ],
)
def test_watts_that_overlap_are_not_added(drawn, head):
    table = f'Time (s),{head}', T, WATTS, np.full(len(T), 30.0)
    assert drawn(*table, columns=refused(drawn, *table)[0]) == approx(2.5, rel=1e-3)


def test_watts_with_the_same_noise_are_added_only_if_they_are_two_sides(drawn):
    refused(drawn, 'Time (s),Rover (W),Wheels (W)', T, WATTS, 0.7 * WATTS, match='same watts')
    sides = 'Time (s),Left Motor (W),Right Motor (W)', T, WATTS / 2, WATTS / 2
    assert drawn(*sides, is_quiet=True) == approx(2.5, rel=1e-3)


def test_watts_that_are_given_back_are_not_drawn(drawn):
    refused(drawn, 'time_s,drive_w,regen_w', T, WATTS + 20, 20 + 0 * T, match='make it negative')
    assert drawn('time_s,drive_w,regen_w', T, WATTS + 20, -20 + 0 * T) == approx(2.5, rel=1e-3)


def test_linuxs_battery_is_read_in_millionths(drawn):
    table = 'time_s,voltage_now,current_now', T, VOLTS * 1e6, AMPS * 1e6
    assert drawn(*table, is_quiet=True) == approx(2.5, rel=1e-3)
    with pytest.raises(InputError, match='current_ua'):
        drawn(*table, columns={'current_a': 'current_now'})


def test_a_heading_that_is_a_unit_of_time_is_offered_in_that_unit(drawn):
    table = 'hour,power_w', T / 3600, WATTS
    assert drawn(*table, columns=refused(drawn, *table)[0]) == approx(2.5, rel=1e-3)
