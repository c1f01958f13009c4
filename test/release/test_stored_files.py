"""Files that the release read or wrote open whole, and give the figures that they gave.

figures.json holds what each command printed, run in the folder that holds them all.
"""

import json

import numpy as np
import pytest
from pytest import approx

from support.interface import RELEASE, released
from support.reading import sim_power

FIGURES = released('figures')
# Its negative watts took this 29.4 V pack to 29.54 V, so the figures hold where that is allowed.
OVERCHARGED = 'simulate robot.yaml result.csv --set computer.enabled=false'


def assert_holds(now, before):
    """Every figure of `before` is in `now`, which may have gained others."""
    if isinstance(before, dict):
        for key, value in before.items():
            assert_holds(now[key], value)
    else:
        assert now == (approx(before, rel=1e-7) if isinstance(before, float | list) else before)


@pytest.mark.parametrize('line', FIGURES)
def test_stored_files_give_the_same_figures(capsys, monkeypatch, line):
    monkeypatch.chdir(RELEASE)
    flags = ['--set', 'charge_voltage=4.3'] if line == OVERCHARGED else []
    code, out, _ = sim_power(capsys, *line.split(), *flags, '--json')
    assert code == 0
    assert_holds(json.loads(out), FIGURES[line])


def test_a_stored_result_as_a_load_stays_under_the_charge_voltage(capsys, monkeypatch):
    monkeypatch.chdir(RELEASE)
    summary = json.loads(sim_power(capsys, *OVERCHARGED.split(), '--json')[1])
    lost = summary['energy_wh'] - FIGURES[OVERCHARGED]['energy_wh']
    assert 0 < summary['turned_away_wh'] == approx(lost)


def test_a_result_is_written_with_the_same_columns_and_values(capsys, tmp_path):
    path = tmp_path / 'result.csv'
    sim_power(capsys, 'simulate', RELEASE / 'robot.yaml', RELEASE / 'shift.csv', '-o', path)
    now, before = (
        np.genfromtxt(file, delimiter=',', names=True) for file in (path, RELEASE / 'result.csv')
    )
    assert now.dtype.names == before.dtype.names
    for name in before.dtype.names:
        assert now[name] == approx(before[name], rel=1e-7)
