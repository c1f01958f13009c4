"""Exit codes when output cannot be written, and what a terminated command leaves behind."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from sim_power.cli.main import main
from support.missions import constant, robot_file
from support.packs import P

COMMAND = [sys.executable, '-m', 'sim_power']
SDF = """<sdf><model name="m"><plugin name="gz::sim::systems::LinearBatteryPlugin">
<battery_name>b</battery_name><voltage>24</voltage><capacity>10</capacity></plugin></model></sdf>"""
# Each with its exit code when all is well. The time, which has no unit, gets a warning.
RUNS = {
    'simulate robot.yaml hour.csv --reserve 0.9': 1,
    'simulate robot.yaml hour.csv --reserve 0.9 --json': 1,
    'simulate robot.yaml hour.csv --reserve 0.1': 0,
    'size robot.yaml hour.csv --reserve 0.1 --set min_temperature=40 --set temperature=20': 1,
    'simulate robot.yaml none.csv': 2,
    'check robot.yaml': 0,
    'import robot.sdf': 0,
    'presets generic_li_ion': 0,
    '': 2,
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    robot_file(tmp_path, P, pc=constant(12))
    (tmp_path / 'hour.csv').write_text('time,power_w\n0,60\n3600,0\n')
    (tmp_path / 'robot.sdf').write_text(SDF)
    monkeypatch.setenv('PYTHONPATH', os.pathsep.join(map(os.path.abspath, sys.path)))
    monkeypatch.chdir(tmp_path)


@contextmanager
def broken(kind):
    if kind == 'pipe':
        reading, writing = os.pipe()
        os.close(reading)
    with open(writing if kind == 'pipe' else '/dev/full', 'w') as stream:
        yield stream


@pytest.mark.parametrize('kind', ['pipe', 'full', 'closed'])
@pytest.mark.parametrize(('words', 'code'), RUNS.items())
def test_a_verdict_outlives_its_reader_and_a_full_disk_is_an_error(
    capsys, monkeypatch, words, code, kind
):
    with ExitStack() as stack, monkeypatch.context() as patch:
        patch.setattr(
            sys, 'stdout', None if kind == 'closed' else stack.enter_context(broken(kind))
        )
        assert main(words.split()) == (2 if kind == 'full' else code)
        sys.stdout.close()
    assert ('error: ' in capsys.readouterr().err) == (kind == 'full' or 'none.csv' in words)


@pytest.mark.parametrize('kind', ['pipe', 'closed'])
def test_lost_warnings_spoil_neither_the_json_nor_the_verdict(capsys, monkeypatch, kind):
    with broken('pipe') as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, 'stderr', pipe if kind == 'pipe' else None)
        assert main(['simulate', 'robot.yaml', 'hour.csv', '--reserve', '0.9', '--json']) == 1
        assert main(['simulate', 'robot.yaml', 'none.csv']) == 2
        sys.stderr.close()
    assert json.loads(capsys.readouterr().out)['warnings']


@pytest.mark.parametrize(
    ('words', 'kind', 'unbuffered', 'code'),
    [
        ('simulate robot.yaml hour.csv --reserve 0.9', 'pipe', '', 1),
        ('simulate robot.yaml hour.csv --reserve 0.9 --json', 'pipe', '1', 1),
        ('simulate robot.yaml hour.csv --reserve 0.9', 'full', '', 2),
        ('check --help', 'full', '1', 2),
    ],
)
def test_python_adds_no_complaint_as_it_exits(words, kind, unbuffered, code):
    env = os.environ | {'PYTHONUNBUFFERED': unbuffered}
    with broken(kind) as stream:
        done = subprocess.run(
            [*COMMAND, *words.split()], stdout=stream, stderr=subprocess.PIPE, env=env, text=True
        )
    assert done.returncode == code
    assert all(line.startswith(('warning: ', 'error: ')) for line in done.stderr.splitlines())


@contextmanager
def waiting_for_its_profile(tmp_path, *prefix):
    """Yield a `simulate` that has claimed its outputs, and the pipe that it waits on."""
    os.mkfifo('slow.csv')
    (tmp_path / 'out.csv').write_text('old')
    before = set(tmp_path.iterdir())
    words = ['simulate', 'robot.yaml', 'slow.csv', '-o', 'out.csv', '--force']
    if not prefix:
        words += ['--plot', 'out.png']
    streams = {'stdin': subprocess.DEVNULL, 'stdout': subprocess.PIPE, 'stderr': subprocess.PIPE}
    with subprocess.Popen([*prefix, *COMMAND, *words], **streams) as child:
        with open('slow.csv', 'w') as profile:
            assert set(tmp_path.iterdir()) > before
            yield child, profile
        assert child.communicate(timeout=60)[1] == b''
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize('number', [signal.SIGTERM, signal.SIGHUP], ids=lambda n: n.name)
def test_a_terminated_run_keeps_the_old_file_and_leaves_no_scratch(tmp_path, number):
    # The tests themselves may be running under nohup.
    before = signal.signal(number, signal.SIG_DFL)
    try:
        with waiting_for_its_profile(tmp_path) as (child, _):
            child.send_signal(number)
    finally:
        signal.signal(number, before)
    assert child.returncode == -number and (tmp_path / 'out.csv').read_text() == 'old'


def test_a_run_under_nohup_outlives_a_hang_up(tmp_path):
    with waiting_for_its_profile(tmp_path, 'nohup') as (child, profile):
        child.send_signal(signal.SIGHUP)
        profile.write('time_s,power_w\n0,60\n3600,0\n')
    assert child.returncode == 0 and (tmp_path / 'out.csv').read_text().startswith('time_s')
