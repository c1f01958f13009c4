"""Logs with a voltage and no current, which are read only for a caller that needs no load."""

import math

import pytest
from pytest import approx

from sim_power import InputError
from sim_power.logs.formats import read_log
from support import recordings as r
from support.flights import WRITERS, changed, flight, recorded

VOLTS = [12.4 - row / 50 for row in range(30)]


def csv(folder, head, tail):
    path = folder / 'log.csv'
    path.write_text(head + ''.join(f'\n{60 * t},{volts}{tail}' for t, volts in enumerate(VOLTS)))
    return path


def assert_is_voltage_alone(log):
    assert not log.has_load
    assert (log.duration_s, log.voltage_v) == (approx(60 * 29), approx(VOLTS))


@pytest.mark.parametrize(
    ('more', 'tail'),
    [
        ('', ''),
        *((',Current (A)', f',{amps}') for amps in ('', 'nan', 0)),
        (',current_a,power_w', ',0,0'),
    ],
)
def test_a_table_needs_no_current(tmp_path, more, tail):
    log = read_log(csv(tmp_path, f'Time (s),Voltage (V){more}', tail), needs_load=False)
    assert_is_voltage_alone(log)


def test_a_table_keeps_the_current_that_it_has(tmp_path):
    log = read_log(csv(tmp_path, 'time_s,voltage_v,current_a', ',-2'), needs_load=False)
    assert log.current_a == approx(-2)


def test_a_table_of_voltages_is_refused_where_a_load_is_needed(tmp_path):
    with pytest.raises(InputError, match='the table lacks a load'):
        read_log(csv(tmp_path, 'time_s,voltage_v', ''))


def test_a_table_with_neither_voltage_nor_current_is_refused(tmp_path):
    with pytest.raises(InputError, match='has no measured voltage or current'):
        read_log(csv(tmp_path, 'time_s,temperature_c,current_a', ',0'), needs_load=False)


def test_a_sheet_of_voltages_is_read_unless_another_has_a_current(tmp_path):
    book, path = pytest.importorskip('openpyxl').Workbook(), tmp_path / 'log.xlsx'
    for row in [('time_s', 'voltage_v'), *((60 * t, volts) for t, volts in enumerate(VOLTS))]:
        book.active.append(row)
    book.save(path)
    assert_is_voltage_alone(read_log(path, needs_load=False))
    loaded = book.create_sheet('loaded')
    for row in [('time_s', 'current_a'), (0, -2), (60, -2)]:
        loaded.append(row)
    book.save(path)
    assert read_log(path, needs_load=False).current_a == approx(-2)


@pytest.mark.parametrize('amps', [0.0, math.nan])
def test_a_bag_needs_no_current(tmp_path, amps):
    bag = r.Recorder()
    for row, volts in enumerate(VOLTS):
        bag.add(60 * row, '/battery_state', r.STATE, voltage=volts, current=amps)
    assert_is_voltage_alone(read_log(bag.save(tmp_path / 'bag'), needs_load=False))


@pytest.mark.parametrize(('suffix', 'amps'), [*((suffix, None) for suffix in WRITERS), ('.bin', 0)])
def test_a_flight_log_needs_no_current_but_prefers_a_battery_with_one(tmp_path, suffix, amps):
    pytest.importorskip('pyulog')
    pytest.importorskip('pymavlink')

    def read(*batteries):
        path = tmp_path / f'flight{suffix}'
        path.write_bytes(recorded(WRITERS[suffix](), *batteries))
        return read_log(path, needs_load=False)

    blind = changed(flight(), amps=amps)
    log = read(blind)
    assert (log.current_a, log.duration_s) == (None, approx(20))
    assert log.voltage_v == approx([moment.volts for moment in blind], abs=0.01)
    assert read(blind, list(flight())).current_a[50] == approx(-18)
