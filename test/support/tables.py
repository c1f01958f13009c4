"""One made-up test of a cell, and helpers that write it as loggers do."""

import ast
import datetime
import re
from types import SimpleNamespace

import numpy as np
from pytest import approx

from sim_power.logs.formats import read_log
from sim_power.logs.options import LogOptions

START = datetime.datetime(2026, 3, 4, 23, 50)
UNIX = 1_772_668_200
CYCLE = ((300, 0.0), (1800, -2.0), (300, 0.0), (1200, 1.5), (300, 0.0))  # seconds and amperes
DRAIN = ((60, -0.3), (300, -2.0), (120, -0.8), (300, -2.4), (60, -0.3))


def cell_rows(steps, every=20):
    """Return the rows of a 2 Ah, 50 mΩ cell, with everything that a logger may say of each."""
    rows, time, out, into = [], 0, 0.0, 0.0
    for number, (seconds, amps) in enumerate(steps, 1):
        for step_time in range(0, seconds, every):
            share = 0.9 + (into - out) / 2.0
            volts = round(3.3 + 0.8 * share + 0.05 * amps, 4)
            row = SimpleNamespace(
                n=len(rows) + 1,
                t=time,
                step=number,
                step_t=step_time,
                date=START + datetime.timedelta(seconds=time),
                i=amps,
                v=volts,
                out=round(out, 6),
                into=round(into, 6),
                step_ah=round(abs(amps) * step_time / 3600, 6),
                share=round(share, 4),
                state='RCD'[int(np.sign(amps))],
            )
            rows.append(row)
            time += every
            out, into = out + max(-amps, 0) * every / 3600, into + max(amps, 0) * every / 3600
    return rows


def clock(seconds):
    return f'{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}'


def table(head, line, rows):
    return head + '\n' + ''.join(line(row) + '\n' for row in rows)


def read_text(folder, text, name='log.csv', **options):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_log(path, options=LogOptions(**options))


def flags_in(message):
    """Return each `columns` that a notice or a refusal suggests."""
    return [ast.literal_eval(text) for text in re.findall(r'columns=(\{.*?\})', str(message))]


def assert_is(log, rows, volts=True):
    """The profile has the rows' time, current and voltage, and is driven by no other watts."""
    assert log.time_s - log.time_s[0] == approx([row.t - rows[0].t for row in rows], abs=2e-3)
    assert log.current_a == approx([row.i for row in rows], abs=1e-6)
    if volts:
        assert log.voltage_v == approx([row.v for row in rows], abs=1e-3)
    if log.watts() is not None:
        assert log.watts() == approx([-row.i * row.v for row in rows], abs=1e-2)
