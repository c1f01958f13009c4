"""A CSV file's encoding is told from its head, and the rest is streamed."""

import os
import threading
import time

import pytest

from sim_power.core.errors import InputError
from sim_power.core.files import HEAD_BYTES
from sim_power.logs.formats import read_log

ROWS = HEAD_BYTES // 4
LONG = 'time_s,power_w,ambient_c,note\n' + ''.join(f'{t},5,20,\n' for t in range(ROWS))


def test_windows_1252_after_the_head_does_no_harm_in_a_note(tmp_path):
    (path := tmp_path / 'log.csv').write_text(f'{LONG}{ROWS},7,20,café\n', encoding='cp1252')
    assert read_log(path).power_w.tolist() == [5] * ROWS + [7]


def test_windows_1252_after_the_head_is_not_dropped_from_a_number(tmp_path):
    (path := tmp_path / 'log.csv').write_text(f'{LONG}{ROWS},7½,20,\n', encoding='cp1252')
    with pytest.raises(InputError, match=f'log.csv:{ROWS + 2}: power_w: .*write the number alone'):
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
