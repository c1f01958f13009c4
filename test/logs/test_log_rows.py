"""What a log's rows stand for: their gaps, their clocks, whose they are, and when they hold."""

import datetime

import pytest
from pytest import approx

from sim_power import InputError
from support.notices import codes
from support.tables import DRAIN, START, assert_is, cell_rows, read_text, table

DRAINING, STEADY = cell_rows(DRAIN, every=5), cell_rows([(600, -1.0)], every=1)
HEAD = 'Time (s),Current (A),Voltage (V)'


def test_a_step_that_a_tester_thins_out_is_no_gap(tmp_path):
    rows = cell_rows([(60, 0.0), (1800, -1.0), (60, 0.0)], every=1)
    kept = [row for row in rows if row.step != 2 or not 20 < row.step_t < 1799]
    assert read_text(tmp_path, table(HEAD, lambda r: f'{r.t},{r.i},{r.v}', kept)).notices == []


@pytest.mark.parametrize(('shift', 'rows'), [(0, 'start'), (60, 'end')])
def test_a_counter_shows_whether_a_rows_current_starts_or_ends_at_its_time(tmp_path, shift, rows):
    steps = cell_rows([(60, -0.5), (180, -2.0), (60, -1.0), (300, -4.0)], every=60)
    text = table(
        f'{HEAD},Discharge Capacity (Ah)',
        lambda r: f'{r.t + shift},{r.i},{r.v},{r.out - r.i * shift / 3600}',
        steps,
    )
    log = read_text(tmp_path, text)
    counted = steps[-1].out + (4.0 - 0.5) * shift / 3600
    assert -log.current_a @ log.spans() / 3600 == approx(counted, rel=1e-4)
    assert (log.rows, 'rows_read_as_ends' in codes(log.notices)) == (rows, rows == 'end')


@pytest.mark.parametrize(
    'written', [lambda r: r.date.ctime(), lambda r: f'="0.{datetime.timedelta(seconds=r.t)}"']
)
def test_times_from_ctime_and_times_kept_as_text_are_read(tmp_path, written):
    text = table('Time,Current (A),Voltage (V)', lambda r: f'{written(r)},{r.i},{r.v}', DRAINING)
    assert_is(read_text(tmp_path, text), DRAINING)


@pytest.mark.parametrize(
    ('heading', 'form', 'cause'),
    [
        ('Time (mm:ss:ms)', '%M:%S:00', 'has minutes first'),
        ('Time', '%H%M%S', 'as hhmmss'),
        ('timestamp', '%Y%m%d%H%M%S', 'as hhmmss'),
    ],
)
def test_a_clock_that_only_looks_like_another_is_refused(tmp_path, heading, form, cause):
    rows = [row for row in STEADY if row.date.day == START.day]
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path, table(f'{heading},current_a', lambda r: f'{r.date:{form}},-1', rows))


@pytest.mark.parametrize('columns', [None, {'step_time_s': 1}])
def test_rows_with_the_newest_first_are_not_taken_for_steps(tmp_path, columns):
    text = table(HEAD, lambda r: f'{r.t},{r.i},{r.v}', DRAINING[::-1])
    with pytest.raises(InputError, match=r'sort the rows by time, or split .* restarts$'):
        read_text(tmp_path, text, columns=columns)


def test_batteries_with_names_are_numbered_as_they_appear(tmp_path):
    def both(r):
        return f'{r.t},-0.1,4.15,left\n{r.t + 0.5},{r.i},{r.v},right'

    text = table(f'{HEAD},Side', both, DRAINING)
    with pytest.raises(InputError, match=r'goes back and forth.*instance'):
        read_text(tmp_path, text)
    with pytest.raises(InputError, match="0 is 'left', 1 is 'right'"):
        read_text(tmp_path, text.replace('Side', 'location'))
    log = read_text(tmp_path, text, columns={'instance': 'Side'}, instance=1)
    assert_is(log, DRAINING)
    assert log.notices == []
