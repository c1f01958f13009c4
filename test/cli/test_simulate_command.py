"""`sim-power simulate`."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from pytest import approx

from sim_power.core.params.writer import yaml_block
from support.missions import constant, robot_file
from support.packs import P
from support.reading import refusal, sim_power


@pytest.fixture
def files(tmp_path):
    profile = tmp_path / 'hour.csv'
    profile.write_text('time_s,drive_w\n0,12\n1800,60\n3600,0\n')
    return robot_file(tmp_path, P, pc=constant(12)), profile


@pytest.fixture
def summary(capsys, files):
    def run(*flags):
        code, out, _ = sim_power(capsys, 'simulate', *files, '--json', *flags)
        assert code == 0
        return json.loads(out)

    return run


def test_it_sums_the_run_up_in_words_and_in_json(capsys, files, summary):
    code, out, err = sim_power(capsys, 'simulate', *files)
    assert (code, err) == (0, '')
    assert 'lasted the whole 1 h 0 min' in out and '80.0% at the end' in out
    found = summary()
    assert found['consumers_wh'] == approx({'drive': 36, 'pc': 12})
    names = ('duration_s', 'energy_wh', 'final_percentage', 'min_voltage_v')
    assert [found[name] for name in names] == approx([3600, 48, 0.8, 24])
    assert summary('--rows', 'end')['energy_wh'] == approx(42)
    assert summary('--repeat')['duration_s'] == approx(5 * 3600, abs=0.01)


def test_the_table_has_a_row_for_each_row_and_is_itself_a_profile(capsys, files, tmp_path):
    table = tmp_path / 'out.csv'
    assert sim_power(capsys, 'simulate', *files, '-o', table)[0] == 0
    assert table.read_text().splitlines() == [
        'time_s,voltage_v,current_a,power_w,percentage,temperature_c',
        '0,24,-1,24,1,',
        '1800,24,-3,72,0.95,',
        '3600,24,-0.5,12,0.8,',
    ]
    _, out, _ = sim_power(capsys, 'simulate', files[0], table, '--set=pc.enabled=false', '--json')
    assert json.loads(out)['final_percentage'] == approx(0.8)


@pytest.mark.parametrize(('reserve', 'code'), [(0.8, 0), (0.81, 1)])
def test_the_exit_code_tells_whether_the_reserve_is_kept(capsys, files, reserve, code):
    assert sim_power(capsys, 'simulate', *files, '--reserve', reserve)[0] == code


def test_a_cut_off_keeps_no_reserve(capsys, files):
    flags = ('--set', 'max_discharge_current=2', '--reserve', 0.1)
    code, out, _ = sim_power(capsys, 'simulate', *files, *flags)
    assert code == 1 and 'max_discharge_current after 30 min' in out
    assert '72 W, of which 60 W is drive' in out


def test_set_reaches_the_battery_and_named_nodes(summary):
    found = summary('--set', 'capacity=20', '--set', 'pc.power_load=60')
    assert found['final_percentage'] == approx(0.8)


@pytest.mark.parametrize(
    ('flags', 'message'),
    [
        (['--set', 'capasity=1'], 'did you mean capacity?'),
        (['--set', 'capacity'], 'write NAME=VALUE'),
        (['--set', 'power_load=1'], 'write pc.power_load'),
        (['--set', 'gpu.power_load=1'], "no node 'gpu'"),
        (['--reserve', '20'], '20% is 0.2'),
        (['--reserve', 'nan'], 'out of range'),
        (['--battery', 'spare'], 'choose one of /battery'),
        (['--drive', 'current'], 'add current_a'),
        (['--plot', 'run.txt'], 'end the name in .png'),
    ],
)
def test_bad_flags_get_the_fix(capsys, files, flags, message):
    assert message in refusal(capsys, 'simulate', *files, *flags)


def test_one_of_several_batteries_or_robots_is_chosen(capsys, files, summary):
    spare = P | {'kind': 'battery', 'capacity': 5.0, 'power_bus': 'aux', 'state_topic': 'aux_state'}
    text = yaml_block('/**/spare', spare) + yaml_block('/r2/battery', {'initial_percentage': 0.5})
    files[0].write_text(files[0].read_text() + text)
    assert '/battery, /spare with --battery' in refusal(capsys, 'simulate', *files)
    assert summary('--battery', 'battery')['final_percentage'] == approx(0.8)
    assert summary('--battery', 'spare')['final_percentage'] == approx(0.7)
    assert summary('--battery', '/r2/battery')['final_percentage'] == approx(0.3)
    assert summary('--robot', 'r2', '--battery', 'battery')['final_percentage'] == approx(0.3)


def test_a_file_about_one_named_robot_needs_no_flag(files, summary):
    files[0].write_text(files[0].read_text().replace('/**/', '/rover/'))
    assert summary('--set', 'pc.power_load=0')['energy_wh'] == approx(36)


@pytest.mark.parametrize(('name', 'magic'), [('run.png', b'\x89PNG'), ('run.SVG', b'<?xml')])
def test_it_plots_a_log_whatever_its_name(capsys, files, tmp_path, name, magic):
    log = tmp_path / r'$\bad{$.csv'
    log.write_text(
        'time_s,power_w,voltage_v,temperature_c,docked\n0,9,24,20,1\n50,9,,,0\n99,9,23,21,0'
    )
    flags = ('--plot', tmp_path / name, '--reserve', 0.2)
    assert sim_power(capsys, 'simulate', files[0], log, *flags)[0] == 0
    picture = (tmp_path / name).read_bytes()
    assert picture.startswith(magic) and (name == 'run.png' or b'measured' in picture)


def test_old_files_survive_a_failure(capsys, files, tmp_path):
    table = tmp_path / 'out.csv'
    table.write_text('old')
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    refusal(capsys, 'simulate', files[0], tmp_path / 'none.csv', '-o', table, '--force')
    refusal(capsys, 'simulate', *files, '-o', table, '--plot', tmp_path / 'none/run.png', '--force')
    assert 'is an input' in refusal(capsys, 'simulate', *files, '-o', files[1])
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


def test_it_needs_no_ros_and_shows_progress_on_a_terminal(files):
    code = (
        'import sys; sys.modules.update(rclpy=None, rosbags=None, scipy=None, matplotlib=None);'
        'from sim_power.cli import main, progress; progress.QUIET_FOR = -1; sys.exit(main.main())'
    )
    screen, terminal = pty.openpty()
    command = [sys.executable, '-c', code, 'simulate', *files, '--json']
    env, shown = os.environ | {'TERM': 'xterm'}, b''
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=env) as child:
        os.close(terminal)
        with suppress(OSError):  # how a terminal says that it is closed
            while part := os.read(screen, 4096):
                shown += part
        assert json.load(child.stdout)['energy_wh'] == approx(48)
    os.close(screen)
    assert b'Simulating' in shown
