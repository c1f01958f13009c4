"""The manual's example of a user's own consumer, as written and with a newcomer's slips."""

import math
import re
import sys

import pytest
from sensor_msgs.msg import Temperature

from sim_power.core.files import shipped_file
from support.packs import P

TYPE = "'sensor_msgs/msg/Temperature'"
COLD = Temperature(temperature=-2.0)


def start_heater(graph, old, new, *flags):
    manual = (shipped_file('package.xml').parent / 'docs/writing_a_consumer.md').read_text()
    code = re.search(r'```python\n(.*?)```', manual, re.S)[1]
    assert old in code
    script = graph.folder / 'heater.py'
    script.write_text('import sensor_msgs.msg\n' + code.replace(old, new))
    return graph.spawn(sys.executable, script, '--ros-args', '-p', 'use_sim_time:=true', *flags)


@pytest.mark.parametrize(
    'spelling', [TYPE, "'sensor_msgs/Temperature'", 'sensor_msgs.msg.Temperature']
)
def test_the_manuals_own_consumer_runs(graph, spelling):
    graph.run({'battery': P})
    start_heater(graph, TYPE, spelling)
    states, cabin = graph.battery(), graph.publisher(Temperature, 'cabin_temperature')
    graph.send(cabin, Temperature(temperature=-2.0))
    states.next(lambda state: state.current == -1)
    assert graph.set('heater', watts_per_kelvin=4).successful
    states.next(lambda state: state.current == -2)
    graph.send(cabin, Temperature(temperature=math.nan))
    graph.wait_for_notice('skipped_message', '/cabin_temperature')


@pytest.mark.parametrize(
    ('old', 'new', 'words'),
    [
        ("kind = 'heater'", '', "add kind = 'heater'"),
        ('@dataclass(frozen=True)', '', 'HeaterSettings is not a dataclass'),
        ('settings_type = HeaterSettings', '', "declare it in your consumer's settings_type"),
        ('return self.settings', 'self.settings', 'Heater.demand() gives None'),
        ('self.on_temperature)]', 'self.on_temperature)][0]', 'Heater.inputs() gives no list'),
        ('def on_temperature', 'async def on_temperature', 'Heater has an async handler'),
        ('def demand', 'def demnad', 'Heater: calling it raised TypeError'),
        ('msg/Temperature', 'msg/Temprature', 'did you mean Temperature?'),
    ],
)
def test_a_slip_in_the_class_is_one_line(graph, old, new, words):
    heater = start_heater(graph, old, new)
    assert heater.wait() == 2
    (line,) = heater.output.splitlines()
    assert words in line


def test_a_consumer_whose_inputs_method_lacks_its_s_is_warned(graph):
    start_heater(graph, 'def inputs', 'def input')
    graph.wait_for_notice('inputs_misspelt', 'Heater', 'inputs')


def test_a_value_that_demand_fails_on_is_refused_and_a_reset_is_survived(graph):
    graph.run({'battery': P})
    heater = start_heater(
        graph, 'self.settings.watts_per_kelvin *', '4 / self.settings.watts_per_kelvin *'
    )
    states, cabin = graph.battery(), graph.publisher(Temperature, 'cabin_temperature')
    refusal = graph.set('heater', watts_per_kelvin=0)
    assert not refusal.successful and 'demand() raised ZeroDivisionError' in refusal.reason
    assert graph.get('heater', 'watts_per_kelvin') == 2
    graph.play(10, 1)
    states.now()
    graph.set_time(0)
    states.now()
    states.next(lambda state: state.current == -1, lambda: cabin.publish(COLD))
    assert heater.is_running


def test_a_handler_that_raises_is_reported_and_the_next_message_counts(graph):
    graph.run({'battery': P})
    start_heater(graph, "finite(message.temperature, 'the temperature')", '4 / message.temperature')
    states, cabin = graph.battery(), graph.publisher(Temperature, 'cabin_temperature')
    graph.send(cabin, Temperature(temperature=0.0))
    line = graph.wait_for_notice('device_failed', 'on_temperature() raised ZeroDivisionError')
    assert 'heater.py' in line and '[ERROR]' in line
    graph.send(cabin, COLD)
    states.next(lambda state: state.current == -1)
