"""A user's registered consumer whose own code fails."""

import sys

import pytest

import sim_power
from sim_power.config.kinds import find_kind, installed_kinds
from sim_power.core.errors import InputError
from support import recordings as r
from support.missions import robot_file
from support.packs import P
from support.parameter_files import block, plan_of
from support.reading import refusal

HEATER = """\
from dataclasses import dataclass

from sim_power import Consumer, ConsumerSettings, Input, param


@dataclass(frozen=True)
class HeaterSettings(ConsumerSettings):
    ohms: float = param(2.0, 'Its resistance.')

    def validate(self):
        assert 24 / self.ohms < 100


class Heater(Consumer):
    kind = 'heater'
    settings_type = HeaterSettings

    def demand(self):
        return 24**2 / self.settings.ohms
"""
SWITCHED = """\
    volts = 0.0

    def inputs(self):
        return [Input('std_msgs/msg/Float64', 'amps', self.on_amps)]

    def on_amps(self, message, time):
        self.volts = 24 / message.data

    def demand(self):"""


@pytest.fixture
def register(tmp_path, monkeypatch):
    def install(code):
        (tmp_path / 'my_heater.py').write_text(code)
        (info := tmp_path / 'my_heater-1.dist-info').mkdir()
        (info / 'METADATA').write_text('Name: my_heater\nVersion: 1\n')
        (info / 'entry_points.txt').write_text('[sim_power.consumers]\nheater = my_heater:Heater\n')
        monkeypatch.syspath_prepend(tmp_path)
        installed_kinds.cache_clear()

    yield install
    sys.modules.pop('my_heater', None)
    installed_kinds.cache_clear()


@pytest.mark.parametrize(
    ('old', 'new', 'words'),
    [
        ('from dataclasses', 'from no_such_module', "No module named 'no_such_module'"),
        ('(Consumer):', '(Consumer)', 'SyntaxError'),
        ('class Heater(', 'raise SystemExit(3)\nclass Heater(', 'SystemExit: 3'),
        ('class Heater(', 'class Cooler(', "no attribute 'Heater'"),
        ('(Consumer):', ':', 'is not a Consumer'),
        ('= HeaterSettings', '= HeaterSettings()', 'not a subclass of ConsumerSettings'),
        ('ohms: float', 'ohms: dict', 'ohms: is not a parameter'),
        ('param(2.0', "param('two'", 'ValueError'),
        ('param(2.0', 'param(0.0', 'validate() raised ZeroDivisionError'),
        ('param(2.0', 'param(0.1', 'AssertionError() at my_heater.py:11'),
        ('validate(self):', 'notices(self):\n        self.volts', 'notices() raised'),
        ('validate(self):', '__post_init__(self):\n        self.volts', 'AttributeError'),
    ],
)
def test_a_failing_plugin_is_one_line(register, capsys, tmp_path, old, new, words):
    register(HEATER.replace(old, new))
    (path := tmp_path / 'robot.yaml').write_text(block('/**/cabin', 'kind: heater'))
    line = refusal(capsys, 'check', path)
    assert words in line and 'robot.yaml:3' in line


def test_a_change_for_which_validate_raises_is_refused(register):
    register(HEATER)
    settings = find_kind('heater').settings_type.from_values({})
    with pytest.raises(InputError, match=r'validate\(\) raised ZeroDivisionError'):
        settings.changed({'ohms': 0})
    assert settings.changed({'ohms': 4}).ohms == 4


def test_a_broken_plugin_does_not_harm_a_file_that_does_not_name_it(register):
    register('raise RuntimeError')
    plan = plan_of(block('battery', 'capacity: 4') + block('amcl', 'max_particles: 2000'))
    assert (len(plan.nodes), plan.notices) == (1, [])


def test_a_handler_that_raises_in_replay_is_a_notice_and_the_rest_counts(register, tmp_path):
    register(HEATER.replace('    def demand(self):', SWITCHED).replace('24**2', 'self.volts**2'))
    bag = r.Recorder()
    for time, amps in enumerate([1.0, 0.0, 2.0, 2.0]):
        bag.clock(time, time)
        bag.add(time, '/amps', r.FLOAT, data=amps)
    robot = robot_file(tmp_path, battery=P, cabin={'kind': 'heater'})
    result = sim_power.simulate(robot, bag.save(tmp_path / 'bag'))
    assert result.summary['consumers_wh']['cabin'] * 3600 == pytest.approx(24**2 + 12**2 / 2)
    (notice,) = result.notices
    assert all(name in str(notice) for name in ('/amps', 'ZeroDivisionError', 'my_heater.py'))


def test_a_node_refuses_a_value_for_which_validate_raises_and_runs_on(graph):
    (script := graph.folder / 'heater.py').write_text(f'{HEATER}\nHeater.main()\n')
    graph.spawn(sys.executable, script)
    assert 'ZeroDivisionError' in graph.set('heater', ohms=0.0).reason
    assert graph.get('heater', 'ohms') == 2
    assert graph.set('heater', ohms=4.0).successful
