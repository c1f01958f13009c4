"""Files that a release read or wrote open whole, and give the figures that they gave.

Each release has a folder. Its figures.json holds what each command printed, run in that folder.
"""

import json
import shutil

import numpy as np
import pytest
import yaml
from pytest import approx

from sim_power.cli.commands.monitor import TABLE
from sim_power.config.configuration import configure_system
from sim_power.config.names import named_namespaces
from sim_power.core.params.reader import read_blocks
from support.interface import RELEASE, RELEASES, released
from support.reading import refusal, sim_power

FIRST = RELEASES / 'b1e662a'
FIGURES = {
    path.parent: released('figures', path.parent) for path in RELEASES.glob('*/figures.json')
}
# Its negative watts took this 29.4 V pack to 29.54 V, so the figures hold where that is allowed.
OVERCHARGED = 'simulate robot.yaml result.csv --set computer.enabled=false'
# Its charger grew with the pack, where the dock now stays as the file has it.
GROWN = 'size robot.yaml shift.csv --reserve 0.2'
# The idle power of a consumer with no column was left out of a profile in parts.
IDLE = {'robot.yaml shift.csv': ['--set', 'wheels.consumer_idle_power=0']}


def assert_holds(now, before):
    """Every figure of `before` is in `now`, which may have gained others."""
    if isinstance(before, dict):
        for key, value in before.items():
            assert_holds(now[key], value)
    else:
        assert now == (approx(before, rel=1e-7) if isinstance(before, float | list) else before)


def short(value):
    return getattr(value, 'name', None)


@pytest.mark.parametrize(
    'path', sorted(RELEASES.glob('*/*.yaml')), ids=lambda p: f'{p.parent.name}/{p.name}'
)
def test_every_value_of_a_stored_parameter_file_is_read(path):
    blocks, unread = read_blocks(path), []
    plans = [configure_system(blocks, [space]) for space in named_namespaces(blocks) or ['']]
    for pattern, body in yaml.safe_load(path.read_text(encoding='utf-8')).items():
        block = next(block for block in blocks if block.pattern == pattern)
        nodes = [node for plan in plans for node in plan.nodes if block.matches(node.full_name)]
        for name, value in body['ros__parameters'].items():
            value = tuple(value) if isinstance(value, list) else value
            read = [
                node.kind.name if name == 'kind' else getattr(node.settings, name, None)
                for node in nodes
            ]
            unread += [] if value in read else [(pattern, name)]
    assert unread == []


@pytest.mark.parametrize(
    ('folder', 'line'), [(f, line) for f in sorted(FIGURES) for line in FIGURES[f]], ids=short
)
def test_stored_files_give_the_same_figures(capsys, monkeypatch, folder, line):
    monkeypatch.chdir(folder)
    flags = ['--set', 'charge_voltage=4.3'] if line == OVERCHARGED else []
    flags += IDLE.get(' '.join(line.split()[1:3]), [])
    code, out, _ = sim_power(capsys, *line.split(), *flags, '--json')
    before = FIGURES[folder][line]
    if line == GROWN:
        held = sim_power(capsys, *line.split(), *flags, '--set', 'charge_current=4', '--json')[1]
        before = json.loads(held)
    assert code == 0
    assert_holds(json.loads(out), before)


def test_a_stored_result_as_a_load_stays_under_the_charge_voltage(capsys, monkeypatch):
    monkeypatch.chdir(FIRST)
    summary = json.loads(sim_power(capsys, *OVERCHARGED.split(), '--json')[1])
    lost = summary['energy_wh'] - FIGURES[FIRST][OVERCHARGED]['energy_wh']
    assert 0 < summary['turned_away_wh'] == approx(lost)


@pytest.mark.parametrize(
    ('folder', 'inputs'),
    [(FIRST, 'robot.yaml shift.csv'), (RELEASE, 'calibrated.yaml route.csv')],
    ids=short,
)
def test_a_stored_result_is_replaced_by_one_with_the_same_columns_and_values(
    capsys, tmp_path, monkeypatch, folder, inputs
):
    monkeypatch.chdir(folder)
    path = shutil.copyfile('result.csv', tmp_path / 'result.csv')
    assert sim_power(capsys, 'simulate', *inputs.split(), *IDLE.get(inputs, []), '-o', path)[0] == 0
    now, before = (np.genfromtxt(file, delimiter=',', names=True) for file in (path, 'result.csv'))
    assert now.dtype.names == before.dtype.names
    for name in before.dtype.names:
        assert now[name] == approx(before[name], rel=1e-7, nan_ok=True)


def test_monitor_still_writes_the_stored_columns():
    assert TABLE.is_from(RELEASE / 'monitor.csv', 'monitor')


def test_a_stored_file_with_no_mark_needs_force_once(capsys, tmp_path):
    words = [
        'init',
        '--like',
        'husky',
        '-o',
        shutil.copyfile(RELEASE / 'init.yaml', tmp_path / 'a'),
    ]
    assert '--force' in refusal(capsys, *words)
    assert [sim_power(capsys, *words, *flags)[0] for flags in (['--force'], [])] == [0, 0]
