"""A CSV file's encoding is told from all of it."""

import os
import threading
import time

import pytest

from sim_power.core.errors import InputError
from sim_power.logs.formats import read_log
from sim_power.logs.tables import csv_file

ROWS = 10_000
LONG = 'time_s,power_w,ambient_c,note\n' + ''.join(f'{t},5,20,\n' for t in range(ROWS))


def test_windows_1252_late_in_the_file_does_no_harm_in_a_note(tmp_path):
    (path := tmp_path / 'log.csv').write_text(f'{LONG}{ROWS},7,20,café\n', encoding='cp1252')
    assert read_log(path).power_w.tolist() == [5] * ROWS + [7]


def test_windows_1252_late_in_the_file_is_not_dropped_from_a_number(tmp_path):
    (path := tmp_path / 'log.csv').write_text(f'{LONG}{ROWS},7½,20,\n', encoding='cp1252')
    with pytest.raises(InputError, match=f"log.csv:{ROWS + 2}: power_w: '7½' is not a number"):
        read_log(path)


@pytest.mark.parametrize('encoding', ['utf-8-sig', 'utf-16', 'utf-16-be', 'cp1252'])
def test_a_pipe_may_start_with_one_byte(tmp_path, encoding):
    data = 'time_s,power_w,Ambient (°F)\n0,5,50\n9,5,68\n'.encode(encoding)
    os.mkfifo(pipe := tmp_path / 'pipe')

    def write():
        with open(pipe, 'wb', buffering=0) as file:
            file.write(data[:1])
            time.sleep(0.1)
            file.write(data[1:])

    threading.Thread(target=write, daemon=True).start()
    assert read_log(pipe).ambient_c == pytest.approx([10, 20])


def test_a_log_that_breaks_off_inside_a_character_keeps_the_rest(tmp_path):
    text = 'time_s,power_w,Ambient (°F),note\n0,5,50,\n9,5,68,€'
    (path := tmp_path / 'log.csv').write_bytes(text.encode()[:-1])
    assert read_log(path).ambient_c == pytest.approx([10, 20])


def test_a_pipe_is_held_to_the_limit_of_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_file, 'MAX_BYTES', 100)
    os.mkfifo(pipe := tmp_path / 'pipe')
    threading.Thread(target=pipe.write_text, args=[LONG[:200]], daemon=True).start()
    with pytest.raises(InputError, match='larger than the limit'):
        read_log(pipe)
