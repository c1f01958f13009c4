"""The flags of a log, in every command that reads one."""

import json
import re
import shlex
from pathlib import Path

import pytest
from pytest import approx

import sim_power as api
from support import recordings
from support.flights import WRITERS, flight, recorded
from support.reading import refusal, sim_power
from support.tables import DRAIN, cell_rows, table

CASES = Path(__file__).parents[1] / 'logs/cases'
CELL, ROWS = CASES / 'cell.yaml', cell_rows(DRAIN)
PACK = ['--capacity', '2', '--chemistry', 'li_ion']
FLAGS = [
    '--column',
    'time_min=zeit',
    '--column',
    'discharge_current_ma=2',
    '--column',
    'voltage_v=U=1',
]


@pytest.fixture
def log(tmp_path):
    text = table('Zeit;Strom;U=1', lambda r: f'{r.t / 60};{-r.i * 1e3};{r.v}', ROWS)
    (tmp_path / 'log.csv').write_text('Messung 3\n' + text.replace('.', ','))
    return tmp_path / 'log.csv'


def printed(capsys, *words):
    code, out, _ = sim_power(capsys, *words, '--json')
    assert code == 0
    return json.loads(out)


def test_each_command_and_the_python_api_read_the_named_columns(capsys, log, tmp_path):
    assert printed(capsys, 'simulate', CELL, log, *FLAGS)['final_percentage'] == approx(
        ROWS[-1].share, abs=1e-4
    )
    sized = printed(capsys, 'size', CELL, log, '--reserve', '0.4', *FLAGS)
    assert sized['capacity_ah'] == approx(ROWS[-1].out / 0.5, rel=0.02)
    fitted = printed(capsys, 'fit', log, '-o', tmp_path / 'out.yaml', *FLAGS, *PACK)
    assert fitted['parameters']['resistance'] == approx(0.05, rel=0.02)
    columns = {'time_min': 'Zeit', 'discharge_current_ma': 2}
    assert api.simulate(CELL, log, columns=columns).summary['duration_s'] == approx(ROWS[-1].t)
    assert api.size(CELL, log, 0.4, columns=columns)['capacity_ah'] == sized['capacity_ah']


def test_a_log_of_voltage_and_power_fits_its_cell(capsys, tmp_path):
    fitted = printed(capsys, 'fit', CASES / 'volts-heading.csv', '-o', tmp_path / 'out.yaml', *PACK)
    assert fitted['parameters']['resistance'] == approx(0.05, rel=0.05)


@pytest.mark.parametrize(
    ('flags', 'message'),
    [
        (
            [],
            r":2: .* 'Zeit', 'Strom', 'U=1'; .* --column time_s=HEADING --column current_a=HEADING",
        ),
        (['time_s'], 'has no =; write it as'),
        (['curent_a=Strom'], 'did you mean current_a'),
        (['current_hp=Strom'], 'not the name of a column'),
        (['time_s=Zeit', 'current_a=Stromm'], "has no column 'Stromm'; its headings are 'Zeit'"),
        (['time_s=Zeit', 'current_a=4'], "has no column '4'"),
        (['time_s=1', 'current_a=0'], "has no column '0'"),
        (['time_s=1', 'time_s=2'], 'named twice'),
        (['time_s=1', 'time_ms=2'], 'named twice'),
        (['time_s=1', 'current_a=Zeit'], "'Zeit' is named as both"),
    ],
)
def test_a_flag_that_cannot_be_followed_is_refused_with_the_fix(capsys, log, flags, message):
    words = [word for flag in flags for word in ('--column', flag)]
    assert re.search(message, refusal(capsys, 'simulate', CELL, log, *words))


def test_a_table_with_no_headings_is_shown_numbered(capsys):
    message = refusal(capsys, 'simulate', CELL, CASES / 'ros2-echo-csv.csv')
    assert "4: '3.9600', 5: '24.0', 6: '-1.2'" in message and 'current_a=NUMBER' in message


@pytest.mark.parametrize('heading', ["it's $(id); I (A)", 'I\x1b[2J (A)'])
def test_a_suggested_flag_is_one_word_to_a_shell(capsys, tmp_path, heading):
    (log := tmp_path / 'log.csv').write_text(f'time_s,{heading},voltage_v\n0,-1,4\n60,-1,4\n')
    words = shlex.split(refusal(capsys, 'simulate', CELL, log).partition('as in ')[2])
    assert len(words) == 2
    assert printed(capsys, 'simulate', CELL, log, *words)['max_current_a'] == 1


def test_a_flag_that_means_nothing_for_a_log_gets_a_warning(capsys):
    log = CASES / 'volts-heading.csv'
    notices = printed(
        capsys, 'simulate', CELL, log, '--sheet', 'A', '--instance', '1', '--topic', 'b'
    )['warnings']
    unused = [re.search(r'(--\w+) is not used', warning)[1] for warning in notices]
    assert unused == ['--sheet', '--instance', '--topic']


@pytest.mark.parametrize('flags', [('--drive', 'current'), ('--topic', '/battery_state')])
def test_a_bag_is_run_by_the_current_that_it_measured(capsys, tmp_path, flags):
    bag = recordings.Ros1Recorder()
    for row in ROWS:
        bag.add(row.t, '/battery_state', recordings.STATE, voltage=row.v, current=row.i)
    summary = printed(capsys, 'simulate', CELL, bag.save(tmp_path / 'run.bag'), *flags)
    assert summary['final_percentage'] == approx(ROWS[-1].share, abs=1e-4)


@pytest.mark.parametrize('suffix', WRITERS)
def test_instance_chooses_the_battery_of_a_flight_that_is_run(capsys, tmp_path, suffix):
    pytest.importorskip('pyulog' if suffix == '.ulg' else 'pymavlink')
    packs = [list(flight(amps=amps, volts=4.0)) for amps in (2.0, 4.0)]
    (log := tmp_path / f'flight{suffix}').write_bytes(recorded(WRITERS[suffix](), *packs))
    assert re.search('--instance 0 .* or --instance 1', refusal(capsys, 'simulate', CELL, log))
    assert printed(capsys, 'simulate', CELL, log, '--instance', 1)['max_current_a'] == approx(4.0)
