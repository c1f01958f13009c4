"""Reading .xlsx workbooks."""

import datetime
import random
import re
import sys
import zipfile

import pytest

from sim_power import InputError
from sim_power.logs import libraries
from sim_power.logs.formats import read_log
from sim_power.logs.options import LogOptions
from sim_power.logs.tables import workbook
from support.notices import only
from support.tables import CYCLE, DRAIN, assert_is, cell_rows

openpyxl = pytest.importorskip('openpyxl')
ROWS = cell_rows(CYCLE)
HEAD = ('Test_Time(s)', 'Current(A)', 'Voltage(V)')


def sheet(rows, head=HEAD, time=lambda r: [r.t]):
    return [head, *([*time(r), r.i, r.v] for r in rows)]


@pytest.fixture
def save(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            page = book.create_sheet(name)
            for row in rows:
                page.append(row)
        book.save(tmp_path / 'log.xlsx')
        return tmp_path / 'log.xlsx'

    return write


def rewritten(path, change):
    with zipfile.ZipFile(path) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(path, 'w', zipfile.ZIP_DEFLATED) as new:
        for name, data in parts.items():
            new.writestr(name, change(name, data))
    return path


@pytest.mark.parametrize(
    ('head', 'time'),
    [
        (['Time (s)'], lambda r: [str(r.t)]),
        (['Date_Time'], lambda r: [r.date]),
        (['Date', 'Time'], lambda r: [r.date.date(), r.date.time()]),
        (['Time'], lambda r: [r.date.time()]),
        (['Total Time'], lambda r: [datetime.timedelta(seconds=r.t + 85000)]),
        (['Note', 'time_s'], lambda r: ['a "b"\tc\nd', r.t]),
    ],
)
def test_a_sheets_numbers_dates_and_durations_give_the_same_log(save, head, time):
    rows = [['Cell 7'], [], *sheet(ROWS, [*head, *HEAD[1:]], time), [], [None, None]]
    assert_is(read_log(save(Log=rows)), ROWS)


def test_the_log_is_found_among_other_sheets_and_goes_on_in_the_next(save):
    summary = sheet(ROWS[::50], ('Cycle', *HEAD), lambda r: [1, r.t])
    path = save(Info=[['Channel', 3]], Statistics=summary, A=sheet(ROWS[:150]), B=sheet(ROWS[150:]))
    log = read_log(path)
    assert_is(log, ROWS)
    assert "'A' and then 'B'" in only(log.notices, 'sheet_chosen')


@pytest.mark.parametrize('head', [HEAD, ('time_s', 'current_a', 'voltage_v')])
def test_two_logs_in_one_workbook_need_a_choice(save, head):
    other = cell_rows(DRAIN, every=5)
    path = save(Monday=sheet(ROWS), Tuesday=sheet(other, head))
    with pytest.raises(InputError, match='choose one with sheet='):
        read_log(path)
    assert_is(read_log(path, options=LogOptions(sheet='tuesday')), other)
    with pytest.raises(InputError, match="its sheets are 'Monday', 'Tuesday'"):
        read_log(path, options=LogOptions(sheet='Friday'))


def test_a_fault_is_named_by_its_sheet_and_row(save):
    with pytest.raises(InputError, match=r"\(Log\):3: power_w: '#DIV/0!' is not a number"):
        read_log(save(Log=[['time_s', 'power_w'], [0, 5], [1, '#DIV/0!'], [2, 5]]))
    with pytest.raises(
        InputError,
        match=r"\(Log\):1: .* 'Zeit', 'Strom'.* columns=.'time_s': 'HEADING', 'current_a'",
    ):
        read_log(save(Info=[['x']], Log=[['Zeit', 'Strom'], [0, 5], [1, 5]]))


def test_rows_beyond_a_sheets_stated_size_are_not_dropped(save):
    path = save(Log=sheet(ROWS))
    rewritten(
        path, lambda _, data: re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:B9"', data)
    )
    assert_is(read_log(path), ROWS)


def test_a_workbook_past_a_limit_is_refused_before_it_is_unpacked(save, monkeypatch):
    path = save(Log=sheet(ROWS))
    with zipfile.ZipFile(path, 'a', zipfile.ZIP_DEFLATED) as archive:
        archive.writestr('xl/strings.xml', bytes(workbook.MAX_HELD))
    with pytest.raises(InputError, match='limit of 16 MiB of text'):
        read_log(path)
    monkeypatch.setattr(workbook, 'MAX_UNPACKED', 2**20)
    with pytest.raises(InputError, match='limit of 1 MiB once it is unpacked'):
        read_log(path)
    far = rewritten(
        save(Log=sheet(ROWS[:2])), lambda _, data: data.replace(b'r="3"', b'r="9999999"')
    )
    monkeypatch.setattr(workbook, 'MAX_ROWS', 5000)
    with pytest.raises(InputError, match='limit of 5,000 rows'):
        read_log(far)


def test_a_damaged_workbook_is_refused_or_read_whole(save):
    path, rng, refused = save(Log=sheet(ROWS[10:40])), random.Random(5), 0
    whole = path.read_bytes()
    for _ in range(60):
        at = rng.randrange(len(whole))
        path.write_bytes(whole[:at] + rng.choice([b'', rng.randbytes(2) + whole[at + 2 :]]))
        try:
            assert_is(read_log(path), ROWS[10:40])
        except InputError:
            refused += 1
    assert refused > 30


def test_a_missing_library_gives_the_line_that_installs_it(save, monkeypatch):
    path = save(Log=sheet(ROWS))
    monkeypatch.setitem(sys.modules, 'openpyxl', None)
    monkeypatch.setattr(sys, 'prefix', '/home/me/venv')
    with pytest.raises(InputError, match=r'run \S+ -m pip install --upgrade openpyxl$'):
        read_log(path)
    monkeypatch.setattr(sys, 'prefix', '/usr')
    with pytest.raises(InputError, match=r'run sudo apt install python3-openpyxl$'):
        read_log(path)
    assert libraries.install_line('pyulog').endswith('--user --break-system-packages pyulog')


def test_a_row_may_end_in_empty_cells(save):
    rows = sheet(ROWS)
    for row in rows[2::2]:
        row[-1] = None
    log = read_log(save(Record=[*rows, ['End of test']]))
    assert_is(log, ROWS, volts=False)
    assert log.voltage_v[::2] == pytest.approx([row.v for row in ROWS[::2]])
