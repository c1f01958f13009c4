"""`sim-power fit` as a user runs it."""

import dataclasses
import json

import numpy as np
import pytest
from pytest import approx

from sim_power.cli.main import main
from sim_power.core.errors import InputError
from sim_power.fit.cells.fitting import fit_battery
from sim_power.logs.formats import read_log
from sim_power.plots.figures import saved_figure
from support.cell_logs import drive, recorded, save, slow_discharge
from support.notices import codes
from support.recordings import STATE, Recorder, header

# A small cell, so that a short log takes it from full to empty.
DRIVE = drive(capacity=0.5)


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(DRIVE, tmp_path / 'drive.csv')


@pytest.fixture(scope='module')
def parameters(tmp_path_factory):
    """What the plain log gives."""
    return fit_battery([read_log(save(DRIVE, tmp_path_factory.mktemp('plain') / 'a.csv'))]).values


def as_json(capsys, *words):
    capsys.readouterr()
    assert main([*words, '--json']) == 0
    return json.loads(capsys.readouterr().out)


def test_the_file_passes_check_scales_and_gives_the_error_that_was_reported(log, tmp_path, capsys):
    log, slow = save(drive(), log), save(slow_discharge(), 'slow.csv')
    fit = as_json(capsys, 'fit', log, '--ocv', slow, '-o', 'cell.yaml', '--plot', 'fit.png')
    assert (tmp_path / 'fit.png').read_bytes().startswith(b'\x89PNG')
    checked = as_json(capsys, 'check', 'cell.yaml')
    assert checked['warnings'] == []
    assert checked['batteries']['/battery']['capacity_ah'] == fit['capacity_ah']
    one = as_json(capsys, 'simulate', 'cell.yaml', log)
    assert one['voltage_rmse_v'] == approx(fit['voltage_rmse_v'], rel=0.05)
    seven = as_json(capsys, 'simulate', 'cell.yaml', log, '--set=series=7', '--drive=current')
    assert seven['energy_wh'] == approx(7 * one['energy_wh'], rel=0.01)


def test_it_tells_the_error_and_what_is_left_open_in_words_and_in_the_file(log, tmp_path, capsys):
    odd = save(DRIVE, 'a\nkind: b$x.csv')
    assert main(['fit', odd, '-o', 'cell.yaml', '--plot', 'fit.svg']) == 0
    for text in (capsys.readouterr().out, (tmp_path / 'cell.yaml').read_text(encoding='utf-8')):
        assert all(words in text for words in ('mV', 'Not determined', 'Cold and heat'))
    assert main(['check', 'cell.yaml']) == 0


@pytest.mark.parametrize('storage', ['MCAP', 'SQLITE3'])
def test_a_bags_battery_state_gives_the_same_fit_as_a_csv(
    log, tmp_path, capsys, parameters, storage
):
    recorder, rows = Recorder(), DRIVE
    for time, amps, volts in zip(rows.time_s, rows.current_a, rows.voltage_v, strict=True):
        state = {'header': header(time + 100), 'current': amps, 'temperature': np.nan}
        recorder.add(time, '/r1/battery_state', STATE, voltage=volts, **state)
    recorder.add(0, '/r2/battery_state', STATE, voltage=12.0)
    bag = str(recorder.save(tmp_path / 'bag', storage))
    assert main(['fit', bag, '-o', 'bag.yaml']) == 2
    assert '--topic' in capsys.readouterr().err
    ours = as_json(capsys, 'fit', bag, '--topic', '/r1/battery_state', '-o', 'bag.yaml')
    assert 'fit to bag (' in (tmp_path / 'bag.yaml').read_text(encoding='utf-8')
    for name, value in parameters.items():
        assert ours['parameters'][name] == approx(value, rel=2e-3)


def changed(**columns):
    return dataclasses.replace(DRIVE, **{n: edit(getattr(DRIVE, n)) for n, edit in columns.items()})


def test_a_reversed_current_gives_the_same_fit_and_says_so(log, capsys, parameters):
    turned = save(changed(current_a=np.negative), 'turned.csv')
    fit = as_json(capsys, 'fit', turned, '-o', 'cell.yaml')
    assert fit['parameters'] == parameters
    assert 'sign_reversed' in codes(fit['notices'])


def backwards():
    log = changed(time_s=np.copy)
    log.time_s[200] = 3.0
    return log


@pytest.mark.parametrize(
    ('make', 'words'),
    [
        (lambda: changed(current_a=np.zeros_like), 'no discharge'),
        (lambda: recorded(np.full(500, -1.0), initial_percentage=0.2), 'no discharge'),
        (backwards, 'backwards'),
        (lambda: drive(length=6), 'at least 10'),
    ],
)
def test_a_bad_log_is_named_with_its_cause_and_nothing_is_lost(log, tmp_path, capsys, make, words):
    (tmp_path / 'cell.yaml').write_text('mine')
    bad = save(make(), 'bad.csv')
    for logs in ([bad], [log, '--ocv', bad]):
        assert main(['fit', *logs, '-o', 'cell.yaml', '--force']) == 2
        out, err = capsys.readouterr()
        assert (out, err.count('\n'), 'bad.csv' in err, words in err) == ('', 1, True, True)
    assert (tmp_path / 'cell.yaml').read_text() == 'mine'
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    ('flags', 'words'),
    [
        (['-o', 'drive.csv'], 'is an input'),
        (['-o', 'no/such.yaml'], 'cannot be written'),
        (['-o', 'x.yaml', '--plot', 'x.doc'], 'picture format'),
        (['-o', 'x.yaml', '--capacity', '0.25'], 'the logs draw'),
        (['-o', 'x.yaml', '--capacity', '2900'], 'not mAh'),
        (['-o', 'x.yaml', '--capacity', 'nan'], 'out of range'),
    ],
)
def test_bad_flags_are_refused_with_the_fix(log, tmp_path, capsys, flags, words):
    assert main(['fit', log, *flags]) == 2
    assert words in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ['drive.csv']


def test_a_figure_is_not_saved_in_an_unknown_format(tmp_path):
    with pytest.raises(InputError, match='picture format'), saved_figure(tmp_path / 'x.doc'):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_log_whose_reader_found_a_fault_is_refused(log, tmp_path, capsys):
    lines = (tmp_path / 'drive.csv').read_text().splitlines()
    counted = [f'{lines[0]},consumed_mah', *(f'{row},{3 * n}' for n, row in enumerate(lines[1:]))]
    (tmp_path / 'counted.csv').write_text('\n'.join(counted))
    assert main(['fit', 'counted.csv', '-o', 'cell.yaml']) == 2
    assert 'counter_disagrees' in capsys.readouterr().err
    assert not (tmp_path / 'cell.yaml').exists()


@pytest.mark.parametrize('factor', [7.0, 0.88])
def test_a_slow_discharge_of_another_pack_is_refused(log, capsys, factor):
    slow = slow_discharge()
    save(dataclasses.replace(slow, voltage_v=slow.voltage_v * factor), 'other.csv')
    assert main(['fit', log, '--ocv', 'other.csv', '-o', 'cell.yaml']) == 2
    assert 'give logs of one pack' in capsys.readouterr().err
