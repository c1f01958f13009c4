"""Programs and scripts that follow the released docs keep working. More may be added.

Only what those docs show is pinned. A change on purpose edits the pin, and puts its upgrade step
in CHANGELOG.rst.
"""

import inspect
import json
import os
import pkgutil
import runpy
import shutil
import subprocess
import sys

import pytest
import setuptools
from pytest import approx

import sim_power
from sim_power.battery.presets import preset_names
from sim_power.core.files import shipped_file
from support import interface, reading
from support.interface import COMMAND, RELEASE, key_paths, released
from support.missions import robot_file
from support.packs import P

COMMANDS, PARAMETERS = released('commands'), released('parameters')
INSTALLED, JSON_KEYS = released('installed'), released('json_keys')
OPTIONS = 'overrides rows robot battery progress columns sheet instance topic drive'
COLUMNS = 'power_w current_a voltage_v temperature_c ambient_c docked loads_w rows'
MOTION = 'velocity_x_mps velocity_y_mps velocity_z_mps angular_z_radps slope_rad payload_kg flying'
# The arguments that are required, those that may follow them in order, and those given by name.
CALLS = {
    'simulate': ('params profile', '', f'{OPTIONS} repeat reserve start_from_voltage'),
    'size': ('params profile reserve', '', f'{OPTIONS} cold'),
    'Profile': ('time_s', '', f'{COLUMNS} {MOTION}'),
    'Result.write_csv': ('self path', '', ''),
    'Result.plot': ('self path', '', ''),
    'Input': ('types topic handler', 'required', ''),
    'finite': ('value name', '', ''),
    'param': (
        'default description',
        '',
        'unit minimum above maximum choices read_only topic fitted',
    ),
    'Consumer.main': ('', '', ''),
    'Source.main': ('', '', ''),
    'SourceSettings.tank': ('self', '', ''),
    **{f'Consumer.{n}': ('self', '', '') for n in ('inputs', 'demand', 'hold', 'idle', 'commands')},
    **{f'Source.{n}': ('self', '', '') for n in ('inputs', 'supply', 'hold', 'commands')},
}
PROBE_CALLS = {
    'Probe': ('', 'robot', 'timeout domain_id'),
    'Probe.set': ('self node', '', ''),
    'Probe.wait': ('self seconds', '', ''),
    'Probe.wait_until': ('self condition within', '', ''),
    'Probe.check': ('self', '', 'reserve dockings'),
}
# Figures whose default gave wrong results, and which must now be stated where they count.
NO_DEFAULT = {
    ('load_cell_array', 'link_pose'),
    ('mechanical_energy_consumer', 'mass'),
    ('motor_consumer', 'default_effort'),
    ('multirotor_consumer', 'ground_height'),
    ('path_estimator', 'speed'),
    ('solar_panel', 'area'),
    ('rotor_consumer', 'rotor_velocity_slowdown'),
    ('thruster_consumer', 'propeller_diameter'),
    ('cmd_vel_consumer', 'command_duration'),
    *((kind, 'input_timeout') for kind in PARAMETERS if kind.endswith('_consumer')),
}
OWN_PACKAGE = """\
from dataclasses import dataclass

from sim_power import BadMessage, Consumer, ConsumerSettings, Input, Source, SourceSettings, param


@dataclass(frozen=True)
class HeaterSettings(ConsumerSettings):
    watts: float = param(2.0, 'Its load.', unit='W', minimum=0)


class Heater(Consumer):
    kind = 'heater'
    settings_type = HeaterSettings
    looks_back = False

    def inputs(self):
        return [Input('sensor_msgs/msg/Temperature', 'cabin', self.on_temperature, required=False)]

    def on_temperature(self, message, time):
        raise BadMessage('too hot')

    def commands(self):
        return super().commands() | {'~/watts': 'watts'}

    def demand(self):
        self.warn('the heater is on')
        return self.settings.watts + self.settings.consumer_idle_power


class Turbine(Source):
    kind = 'turbine'
    settings_type = SourceSettings

    def supply(self):
        return 1.0
"""


def assert_takes(module, name, required, optional, by_name):
    signature = inspect.signature(pkgutil.resolve_name(f'{module}:{name}'))
    signature.bind(*required.split())
    in_order = [*required.split(), *optional.split()]
    bound = signature.bind(*in_order, **{word: word for word in by_name.split()})
    assert bound.arguments == {word: word for word in (*in_order, *by_name.split())}


@pytest.mark.parametrize('name', CALLS)
def test_public_names_take_the_documented_calls(name):
    assert name.partition('.')[0] in sim_power.__all__
    assert_takes('sim_power', name, *CALLS[name])


@pytest.mark.rclpy
def test_a_probe_takes_the_documented_calls_and_has_its_figures():
    from sim_power.testing import Probe

    for name, call in PROBE_CALLS.items():
        assert_takes('sim_power.testing', name, *call)
    figures = {'percentage', 'docked', 'min_percentage', 'dockings', 'consumers_wh', 'cutoff'}
    figures |= {'duration_s', 'sources_wh', 'turned_away_wh', 'packs', 'shed', 'floor_wh'}
    assert figures | {'__enter__', '__exit__'} <= set(dir(Probe))


def test_a_result_has_its_columns_its_summary_and_its_warnings(tmp_path):
    hour = sim_power.Profile(time_s=[0, 3600], power_w=[24, 0])
    result = sim_power.simulate(robot_file(tmp_path, P), hour)
    for column in ('time_s', 'voltage_v', 'current_a', 'power_w', 'percentage', 'temperature_c'):
        assert getattr(result, column).shape == (2,)
    assert (result.summary['final_percentage'], result.warnings) == (approx(0.9), [])
    with pytest.raises(sim_power.InputError):
        sim_power.simulate(tmp_path / 'none.yaml', hour)


def test_another_packages_consumer_and_source_are_found_by_their_entry_points(tmp_path):
    (tmp_path / 'mine.py').write_text(OWN_PACKAGE)
    (about := tmp_path / 'mine-1.dist-info').mkdir()
    (about / 'METADATA').write_text('Name: mine\nVersion: 1\n')
    (about / 'entry_points.txt').write_text(
        '[sim_power.consumers]\nheater = mine:Heater\n[sim_power.sources]\nturbine = mine:Turbine\n'
    )
    path = robot_file(tmp_path, P, a={'kind': 'heater', 'watts': 5.0}, b={'kind': 'turbine'})
    env = os.environ | {'PYTHONPATH': os.pathsep.join([str(tmp_path), *sys.path])}
    done = subprocess.run([*COMMAND, 'check', path, '--json'], env=env, capture_output=True)
    checked = json.loads(done.stdout)
    assert checked['nodes'] == {'/battery': 'battery', '/a': 'heater', '/b': 'turbine'}
    assert checked['batteries']['/battery']['standing_load_w'] == 5.0
    assert b'the heater is on' in done.stderr


@pytest.mark.parametrize('name', COMMANDS)
def test_commands_keep_their_flags(name):
    now = interface.command(name)
    for flag, before in COMMANDS[name].items():
        assert now[flag]['takes_a_value'] == before['takes_a_value'], flag
        assert set(before['choices']) <= set(now[flag]['choices'] or before['choices']), flag
    required = {flag for flag in now if now[flag]['required']} - {'--output'}  # which is -o
    assert required <= {flag for flag, before in COMMANDS[name].items() if before['required']}


@pytest.mark.parametrize('line', JSON_KEYS)
def test_json_keeps_its_keys(capsys, tmp_path, monkeypatch, line):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True))
    interface.write_logs(tmp_path)
    words = line.split()
    if words[:2] == ['simulate', 'watched.yaml']:  # its battery has no voltage
        assert "add 'constant_coef: X'" in reading.refusal(capsys, *words)
        words += ['--set', 'pack.constant_coef=24']
        # A log holds every consumer, so the lidar's share is unknown. A plan has it added.
        assert 'never_shed' in reading.refusal(capsys, *words)
        (tmp_path / words[2]).write_text('time_s,arm_w\n0,5\n60,-70\n120,0\n')
    if words[0] == 'fit':  # its log is part of a discharge
        assert '--capacity' in reading.refusal(capsys, *words)
        words += ['--capacity', '2', '--chemistry', 'li_ion']
    _, out, err = reading.sim_power(capsys, *words, '--json')
    assert out, err
    assert set(JSON_KEYS[line]) - key_paths(json.loads(out)) == set()


@pytest.mark.parametrize('kind', PARAMETERS)
def test_parameters_keep_their_types_and_defaults_and_take_what_they_took(kind):
    now = interface.parameters(kind)
    for name, before in PARAMETERS[kind].items():
        unset = '()' if before['type'].endswith('[]') else 'nan'
        default = unset if (kind, name) in NO_DEFAULT else before['default']
        assert (now[name]['type'], now[name]['default']) == (before['type'], default), name
        assert now[name]['read_only'] <= before['read_only'], name
        assert set(before['choices']) <= set(now[name]['choices']), name
        (*lows, high), (*old_lows, old_high) = (map(float, p['range']) for p in (now[name], before))
        assert high >= old_high and all(map(float.__le__, lows, old_lows)), name


def test_executables_extras_and_presets_are_still_there(monkeypatch):
    described = {}
    monkeypatch.setattr(setuptools, 'setup', described.update)
    runpy.run_path(shipped_file('package.xml').with_name('setup.py'))
    scripts = dict(line.split(' = ') for line in described['entry_points']['console_scripts'])
    for name in INSTALLED['executables']:
        assert callable(pkgutil.resolve_name(scripts[name]))
    assert set(INSTALLED['extras']) <= set(described['extras_require'])
    assert set(INSTALLED['presets']) <= set(preset_names())


@pytest.mark.parametrize('path', INSTALLED['shared_files'])
def test_launch_files_worlds_and_examples_are_still_shipped(path):
    assert shipped_file(path).is_file()
