"""Programs and scripts that were written against the release keep working. More may be added."""

import pkgutil
import runpy

import pytest
import setuptools

import sim_power
from sim_power.files import shipped_file
from support import interface
from support.interface import released

PYTHON, COMMANDS, PARAMETERS = released('python'), released('commands'), released('parameters')
# Changed on purpose. Ten seconds of a varying load gave a time remaining that was 70% off or more.
NEW_DEFAULTS = {('battery', 'time_remaining_window'): 'nan'}


def assert_takes_the_same_calls(now, before):
    """Arguments keep their names, places and defaults, and new ones are optional."""
    positional = [argument for argument in before if ' POSITIONAL' in argument]
    assert now[: len(positional)] == positional
    assert set(before) <= set(now)
    assert [new for new in now if new not in before and ' = ' not in new] == []


@pytest.mark.parametrize('name', PYTHON)
def test_public_names_keep_their_signatures_and_members(name):
    assert name in sim_power.__all__
    now, before = interface.public_name(name), PYTHON[name]
    if before['call'] is not None:
        assert_takes_the_same_calls(now['call'], before['call'])
    assert set(before.get('builtin_bases', ())) <= set(now.get('builtin_bases', ()))
    assert now.get('abstract') == before.get('abstract')
    for member, arguments in before.get('members', {}).items():
        assert member in now['members']
        if arguments is None:
            assert now['members'][member] is None
        else:
            assert_takes_the_same_calls(now['members'][member], arguments)


def test_a_consumer_keeps_its_settings_and_its_way_to_warn():
    class Lamp(sim_power.Consumer):
        def demand(self):
            return 1.0

    settings, warnings = sim_power.ConsumerSettings(), []
    lamp = Lamp(settings, warnings.append)
    lamp.warn('dim')
    assert (lamp.settings, warnings) == (settings, ['dim'])
    assert (lamp.inputs(), lamp.commands()) == ([], {'~/enable': 'enabled'})


@pytest.mark.parametrize('name', COMMANDS)
def test_commands_keep_their_flags(name):
    now = interface.command(name)
    for flag, before in COMMANDS[name].items():
        assert set(before['choices'] or ()) <= set(now[flag]['choices'] or ())
        assert now[flag] | {'choices': None} == before | {'choices': None}
    assert [flag for flag in now if flag not in COMMANDS[name] and now[flag]['required']] == []


@pytest.mark.parametrize('kind', PARAMETERS)
def test_parameters_keep_their_types_defaults_and_ranges(kind):
    now = interface.parameters(kind)
    for name, before in PARAMETERS[kind].items():
        assert set(before['choices']) <= set(now[name]['choices']), name
        default = NEW_DEFAULTS.get((kind, name), before['default'])
        assert now[name] | {'choices': None} == before | {'choices': None, 'default': default}, name


def test_executables_are_still_installed_and_lead_to_a_function(monkeypatch):
    described = {}
    monkeypatch.setattr(setuptools, 'setup', described.update)
    runpy.run_path(shipped_file('package.xml').with_name('setup.py'))
    scripts = dict(line.split(' = ') for line in described['entry_points']['console_scripts'])
    for name in released('installed')['executables']:
        assert callable(pkgutil.resolve_name(scripts[name]))
    assert set(released('installed')['extras']) <= set(described['extras_require'])


@pytest.mark.parametrize('path', released('installed')['shared_files'])
def test_launch_files_worlds_and_examples_are_still_shipped(path):
    assert shipped_file(path).is_file()
