"""A log's units and signs are settled by its data and said, or the log is refused with the flag."""

import random
import re

import numpy as np
import pytest
from pytest import approx

from sim_power import InputError
from sim_power.logs.formats import read_log
from sim_power.logs.voltage_signs import both_rises_and_falls, sign_by_voltage
from support.notices import only
from support.reading import damaged
from support.tables import (
    CYCLE,
    DRAIN,
    UNIX,
    assert_is,
    cell_rows,
    clock,
    flags_in,
    read_text,
    table,
)

DRAINING, CYCLING, STEADY = cell_rows(DRAIN), cell_rows(CYCLE), cell_rows([(3000, -1.2)])


@pytest.mark.parametrize(
    ('head', 'line', 'rows', 'code', 'said'),
    [
        (
            'time_s,current_a,U (V)',
            lambda r: f'{r.t},{-r.i},{r.v}',
            STEADY,
            'sign_reversed',
            'positive',
        ),
        (
            'time_s,current_a,U (V)',
            lambda r: f'{r.t},{-r.i},{r.v}',
            CYCLING,
            'sign_reversed',
            'voltage',
        ),
        (
            'time_s,current_a,SoC (%)',
            lambda r: f'{r.t},{-r.i},{r.share}',
            DRAINING,
            'sign_reversed',
            'SoC (%)',
        ),
        (
            'time_s,current_a,used_mah',
            lambda r: f'{r.t},{-r.i},{r.out * 1e3}',
            DRAINING,
            'sign_reversed',
            'used_mah',
        ),
        (
            'time_s,current_a,Mode',
            lambda r: f'{r.t},{-r.i},{r.state}',
            CYCLING,
            'sign_reversed',
            'Mode',
        ),
        (
            'time,I (A),Ah',
            lambda r: f'{r.t / 3600},{r.i},{r.out}',
            DRAINING,
            'unit_assumed',
            'time_h',
        ),
        (
            'time_s,I,mAh',
            lambda r: f'{r.t},{r.i * 1e3},{r.out * 1e3}',
            DRAINING,
            'unit_assumed',
            'current_ma',
        ),
        (
            'time,I (A)',
            lambda r: f'{(UNIX + r.t) * 1000},{r.i}',
            DRAINING,
            'unit_assumed',
            'time_ms',
        ),
        (
            'time,I (A),U (V)',
            lambda r: f'{r.t * 10**6},{r.i},{r.v}',
            DRAINING,
            'unit_assumed',
            'time_us',
        ),
        (
            'time,Date,I (A)',
            lambda r: f'{r.t / 60},{r.date},{r.i}',
            DRAINING,
            'unit_assumed',
            'time_min',
        ),
        (
            'time_s,I (A),U',
            lambda r: f'{r.t},{r.i},{r.v * 1e3}',
            DRAINING,
            'unit_assumed',
            'voltage_mv',
        ),
        (
            'time_s,I,U (V),P (W)',
            lambda r: f'{r.t},{r.i * 1e3},{r.v},{-r.i * r.v}',
            DRAINING,
            'unit_assumed',
            "current_ma, as 'P (W)'",
        ),
        (
            'Time,Date,I (A)',
            lambda r: f'{clock(r.step_t)},{r.date},{r.i}',
            DRAINING,
            'time_column_chosen',
            'Date',
        ),
        (
            'time_s,I (A),Capacity (Ah)',
            lambda r: f'{r.t},{r.i},{r.out * 3}',
            DRAINING,
            'counter_disagrees',
            '1.205 Ah',
        ),
        (
            'time_s,I (A),Charge Capacity (Ah),Discharge Capacity (Ah)',
            lambda r: f'{r.t},{abs(r.i)},{r.into + max(r.i, 0) / 180},{r.out - min(r.i, 0) / 180}',
            CYCLING,
            'sign_inferred',
            'Discharge Capacity',
        ),
    ],
)
def test_what_the_data_settles_is_read_right_and_said(tmp_path, head, line, rows, code, said):
    log = read_text(tmp_path, table(head, line, rows))
    assert_is(log, rows, volts='U' in head)
    assert any(each.code == code and said in str(each) for each in log.notices)


@pytest.mark.parametrize(
    ('head', 'line', 'rows', 'cause'),
    [
        ('time_s,Current (A)', lambda r: f'{r.t},{-r.i}', DRAINING, 'nothing shows the sign'),
        ('time_s,I (A),U (V)', lambda r: f'{r.t},{-r.i},4.0', DRAINING, 'nothing shows the sign'),
        ('time_s,I,U (V)', lambda r: f'{r.t},{r.i * 1e3},{r.v}', DRAINING, 'has no unit'),
        ('time,I (A),U (V)', lambda r: f'{r.t / 3600},{r.i},{r.v}', STEADY, 'has no unit'),
        (
            'time,I (A),U (V)',
            lambda r: f'{r.t * 1000},{r.i},{r.v}',
            cell_rows([(600, -1.2)], every=1),
            'has no unit',
        ),
        ('time_s,I (A),Ah', lambda r: f'{r.t},{r.i * 1e3},{r.out}', DRAINING, 'a unit is wrong'),
        ('time_s,I (A),Curr (A)', lambda r: f'{r.t},{r.i},-9', DRAINING, 'are both current_a'),
        ('Time (s),I (A)', lambda r: f'{r.step_t + 20},{r.i}', DRAINING, 'runs backwards'),
        ('time_s,Strom (mA)', lambda r: f'{r.t},{r.i * 1e3}', DRAINING, "'time_s', 'Strom (mA)'"),
    ],
)
def test_what_it_cannot_settle_is_refused_with_a_flag_that_does(tmp_path, head, line, rows, cause):
    text = table(head, line, rows)
    with pytest.raises(InputError, match=re.escape(cause)) as refusal:
        read_text(tmp_path, text)
    truth = [row.i for row in rows]
    logs = [
        read_text(tmp_path, text, columns={k: v for k, v in flag.items() if v != 'HEADING'})
        for flag in flags_in(refusal.value)
    ]
    assert any(
        log.duration_s == approx(rows[-1].t) and log.current_a == approx(truth) for log in logs
    )


@pytest.mark.parametrize('heading', ['current_a', 'Amps'])
def test_a_current_with_no_sign_and_no_state_is_refused(tmp_path, heading):
    text = table(
        f'time_s,{heading},voltage_v,Art', lambda r: f'{r.t},{abs(r.i)},{r.v},{r.state}', CYCLING
    )
    with pytest.raises(InputError, match=r'may have no sign.*state.*HEADING'):
        read_text(tmp_path, text)
    assert_is(read_text(tmp_path, text, columns={'state': 'Art'}), CYCLING)


def test_a_state_that_names_only_the_charging_rows_does_not_make_all_a_charge(tmp_path):
    words = {'C': 'charging', 'D': 'driving', 'R': 'idle'}
    text = table('time_s,I (A),state', lambda r: f'{r.t},{abs(r.i)},{words[r.state]}', CYCLING)
    with pytest.raises(InputError, match='only some rows charge'):
        read_text(tmp_path, text)


def test_a_flag_that_the_heading_or_the_data_contradicts_is_refused_with_the_right_one(tmp_path):
    text = table('time_s,I (mA),U (V)', lambda r: f'{r.t},{-r.i * 1e3},{r.v}', STEADY)
    with pytest.raises(InputError, match='not in the unit') as refusal:
        read_text(tmp_path, text, columns={'current_a': 'I (mA)'})
    assert_is(read_text(tmp_path, text, columns=flags_in(refusal.value)[0]), STEADY)
    text = table('time_s,I (A),U (V)', lambda r: f'{r.t},{r.i},{r.v}', STEADY)
    with pytest.raises(InputError, match='has the other sign') as refusal:
        read_text(tmp_path, text, columns={'discharge_current_a': 'I (A)'})
    assert_is(read_text(tmp_path, text, columns=flags_in(refusal.value)[0]), STEADY)


def test_a_current_that_only_charges_on_its_headings_word_needs_its_sign_stated(tmp_path):
    text = 'time_s,current_a\n0,2\n600,2\n'
    with pytest.raises(InputError, match='nothing shows the sign') as refusal:
        read_text(tmp_path, text)
    logs = [read_text(tmp_path, text, columns=flag) for flag in flags_in(refusal.value)]
    assert [log.current_a[0] for log in logs] == [-2, 2]


@pytest.mark.parametrize('heading', ['Power (W)', 'P/W', 'Fan (W)', 'TX power [mW]', 'power'])
@pytest.mark.parametrize('watts', [lambda r: 0, lambda r: r.i * r.v, lambda r: 700, lambda r: ''])
def test_stray_watts_never_override_a_measured_current(tmp_path, heading, watts):
    text = table(
        f'time_s,I (A),U (V),{heading}', lambda r: f'{r.t},{r.i},{r.v},{watts(r)}', CYCLING
    )
    log = read_text(tmp_path, text)
    assert log.watts() is None and any(repr(heading) in str(each) for each in log.notices)


def test_watts_that_match_the_current_and_our_own_watts_are_the_load(tmp_path):
    text = table(
        'time_s,I (A),U (V),Power (W)', lambda r: f'{r.t},{r.i},{r.v},{-r.i * r.v}', STEADY
    )
    assert read_text(tmp_path, text).power_w[0] == approx(1.2 * STEADY[0].v)
    text = table('time_s,I (A),U (V),POWER_W', lambda r: f'{r.t},{r.i},{r.v},9', STEADY)
    own = read_text(tmp_path, text)
    assert own.power_w[0] == 9 and "drive='current'" in only(
        own.notices, 'power_and_current_differ'
    )
    for voltage in ('', ',24'):
        head = 'time_s,Current (A),power_w' + (voltage and ',voltage_v')
        log = read_text(tmp_path, f'{head}\n0,2,48{voltage}\n60,2,48{voltage}\n')
        assert (log.power_w[0], log.current_a[0]) == (48, -2)


def test_batteries_that_take_turns_in_one_table_are_not_mixed(tmp_path):
    text = table(
        'TimeUS,Inst,Volt,Curr',
        lambda r: f'{r.t * 10**6 + 5},0,12.5,0.1\n{r.t * 10**6},1,{r.v},{-r.i}',
        DRAINING,
    )
    with pytest.raises(InputError, match=r'several batteries \(0, 1\); choose one with instance'):
        read_text(tmp_path, text)
    assert_is(read_text(tmp_path, text, instance=1), DRAINING)
    with pytest.raises(InputError, match='has no battery 2'):
        read_text(tmp_path, text, instance=2)


def test_choosing_one_of_two_topics_currents_chooses_its_voltage(tmp_path):
    head = '__time,/r1/battery/current,/r1/battery/voltage,/r2/battery/current,/r2/battery/voltage'
    text = table(head, lambda r: f'{r.t},-9,24,{r.i},{r.v}', DRAINING)
    with pytest.raises(InputError, match="'current_a': '/r1/battery/current'"):
        read_text(tmp_path, text)
    assert_is(read_text(tmp_path, text, columns={'current_a': '/r2/battery/current'}), DRAINING)


def test_an_autopilots_unknown_current_is_no_charge(tmp_path):
    head = 'timestamp,voltage_v,current_a,discharged_mah'
    text = table(
        head, lambda r: f'{r.t * 10**6},{r.v},{-1 if r.n == 9 else -r.i},{r.out * 1e3}', STEADY
    )
    log = read_text(tmp_path, text)
    assert_is(log, STEADY)
    assert '1 rows' in only(log.notices, 'rows_without_current')
    with pytest.raises(InputError, match='no current was measured'):
        read_text(tmp_path, table(head, lambda r: f'{r.t * 10**6},{r.v},-1,-1', STEADY))
    with pytest.raises(InputError, match='no current was measured'):
        read_text(tmp_path, table(head, lambda r: f'{r.t * 10**6},{r.v},0,0', STEADY))


def test_hundredths_of_a_volt_are_not_taken_for_millivolts(tmp_path):
    line = lambda r: f'{r.t * 1000},{r.v * 300:.0f},{-r.i * 100:.0f},{r.out * 1e3}'  # noqa: E731
    text = table('TimeMS,Volt,Curr,CurrTot', line, DRAINING)
    with pytest.raises(InputError, match="'voltage_cv': 'Volt'"):
        read_text(tmp_path, text)
    log = read_text(tmp_path, text, columns={'voltage_cv': 'Volt'})
    assert (log.voltage_v[0], log.current_a[0]) == approx((12.0, -0.3), abs=0.02)


def test_a_sensors_glitch_is_not_run_as_a_load_in_silence(tmp_path):
    def with_spike(amps):
        return table(
            'time_s,I (A),U (V)', lambda r: f'{r.t},{amps if r.n == 9 else r.i},{r.v}', STEADY
        )

    with pytest.raises(InputError, match=r':10: I \(A\) is 1.3e\+08 A'):
        read_text(tmp_path, with_spike(-1.3e8))
    notices = read_text(tmp_path, with_spike(-655.35)).notices
    assert re.search('160 s.* 79%', only(notices, 'load_spikes'))


def test_a_long_log_whose_last_row_was_cut_off_is_read_up_to_it(tmp_path):
    text = table('time_s,I (A),U (V)', lambda r: f'{r.t},{r.i},{r.v}', STEADY)
    log = read_text(tmp_path, text + '3000,-1')
    assert_is(log, STEADY)
    assert ':152: ' in only(log.notices, 'log_cut_off')
    with pytest.raises(InputError, match=':152: has 2 cells'):
        read_text(tmp_path, text + '3000,-1\n3020,-1,3.5\n')


def test_no_mix_of_units_signs_and_witnesses_is_misread(tmp_path):
    rng, read = random.Random(3), 0
    for _ in range(150):
        steps = [(rng.choice([200, 400, 600]), -rng.randint(3, 20) / 10) for _ in range(4)]
        if rng.random() < 0.4:
            steps[rng.randrange(4)] = (800, 1.5)
        rows = cell_rows(steps, every=rng.choice([5, 10, 20]))
        time, per_second = rng.choice([('ms', 1e3), ('s', 1), ('us', 1e6)])
        amps, per_amp = rng.choice([('A', 1), ('mA', 1e3)])
        sign = rng.choice([1, -1, 0])
        columns = {
            rng.choice(['time', f'Time ({time})']): [round(r.t * per_second) for r in rows],
            rng.choice(['Current', f'I/{amps}']): [
                (r.i * sign if sign else abs(r.i)) * per_amp for r in rows
            ],
            'Voltage (V)': [round(r.v + rng.gauss(0, 0.002), 3) for r in rows],
        }
        extras = {
            'State': [r.state for r in rows],
            'Capacity (Ah)': [r.step_ah for r in rows],
            'Power (W)': [r.i * r.v for r in rows],
            'Step Time (s)': [r.step_t for r in rows],
        }
        columns.update(rng.sample(sorted(extras.items()), rng.randint(0, 3)))
        order = rng.sample(sorted(columns), len(columns))
        lines = [order, *zip(*(columns[heading] for heading in order), strict=True)]
        try:
            log = read_text(
                tmp_path, '\n'.join(','.join(map(str, line)) for line in lines), rows='start'
            )
        except InputError as error:
            assert flags_in(error)
        else:
            assert log.duration_s == approx(rows[-1].t)
            assert log.current_a == approx([r.i for r in rows])
            read += 1
    assert read > 110


def test_a_damaged_export_is_refused_or_gives_a_sound_profile(tmp_path):
    text = table(
        'Test of 4 March\nRec,Date,TestTime,Amps,Volts,State,mAh,Inst,Temp 1,Power (W),cells',
        lambda r: (
            f'{r.n},{r.date},0d {clock(r.t)},{abs(r.i)},{r.v},{r.state},{r.step_ah},0,21,1,[1, 2]'
        ),
        CYCLING[::25],
    )
    refused = 0
    for number, copy in enumerate(damaged(text, 600, seed=4)):
        columns = {'time_s': 3, 'current_a': 4} if number % 3 == 0 else None
        try:
            log = read_text(tmp_path, copy, columns=columns, rows='start')
        except InputError:
            refused += 1
        else:
            load = log.current_a if log.watts() is None else log.watts()
            assert np.isfinite(load).all() and log.spans().min() >= 0 < log.duration_s
    assert 60 < refused < 540


def test_the_voltage_of_every_whole_flight_shows_one_discharge(data):
    index = np.genfromtxt(data / 'm100/index.csv', delimiter=',', names=True)
    flights = index['flight'][index['whole'] == 1]
    assert len(flights) > 60
    for number in flights:
        log = read_log(data / f'm100/flight_{number:03.0f}.csv')
        assert sign_by_voltage(log.time_s, log.current_a, log.voltage_v) == 1
        assert not both_rises_and_falls(log.time_s, np.abs(log.current_a), log.voltage_v)


def test_the_mean_is_the_load_beside_its_least_and_its_most(tmp_path):
    text = 'time_s,Min Power (W),Avg Power (W),Max Power (W)\n0,1,2,4\n60,1,2,4\n'
    assert read_text(tmp_path, text).watts().tolist() == [2, 2]


def test_a_column_for_each_direction_makes_one_current(tmp_path):
    head = 'time_s,Charge Current (mA),Discharge Current (A),voltage_v'
    text = table(head, lambda r: f'{r.t},{max(r.i, 0) * 1e3},{max(-r.i, 0)},{r.v}', CYCLING)
    assert_is(read_text(tmp_path, text), CYCLING)
    log = read_text(tmp_path, table(head, lambda r: f'{r.t},1500,{-r.i},{r.v}', DRAINING))
    assert_is(log, DRAINING)
    assert 'Charge Current (mA)' in only(log.notices, 'column_left_out')


@pytest.mark.parametrize('load', ['power_w', 'discharge_current_a'])
def test_a_charge_current_that_cannot_be_counted_is_refused(tmp_path, load):
    text = f'time_s,{load},Charge Current (A)\n0,5,0\n60,5,1\n90,5,1\n'
    with pytest.raises(InputError, match='cannot be counted') as refusal:
        read_text(tmp_path, text)
    assert read_text(tmp_path, text, columns=flags_in(refusal.value)[0]).duration_s == 90


def test_microvolts_are_read_and_never_taken_for_volts_in_silence(tmp_path):
    for heading in ('Voltage (µV)', 'busvoltage', 'voltage_v'):
        text = table(f'time_s,current_a,{heading}', lambda r: f'{r.t},{r.i},{r.v * 1e6}', DRAINING)
        columns = None
        if heading == 'voltage_v':
            with pytest.raises(InputError, match='V as read') as refusal:
                read_text(tmp_path, text)
            columns = flags_in(refusal.value)[0]
        assert_is(read_text(tmp_path, text, columns=columns), DRAINING)


def test_the_flag_offered_for_a_table_with_no_headings_works(tmp_path):
    text = ''.join(f'{r.t},{r.v},{r.i}\n' for r in DRAINING)
    known = {'time_s': 1, 'voltage_v': 2}
    with pytest.raises(InputError) as refusal:
        read_text(tmp_path, text, columns=known | {'discharge_current_a': 3})
    assert_is(read_text(tmp_path, text, columns=known | flags_in(refusal.value)[0]), DRAINING)
