"""Starting and stopping, and what is said when a start fails."""

import signal

import pytest

from support.packs import P
from support.processes import executable


def refusal(graph, name, *args):
    process = graph.spawn(*executable(name), *args)
    assert process.wait() == 2
    (line,) = process.output.splitlines()
    return line


@pytest.mark.parametrize('name', ['battery', 'power_system'])
@pytest.mark.parametrize(
    ('values', 'words'),
    [
        ('capacity: ten', ["capacity: 'ten' is not a number"]),
        ('capasity: 10', ['capasity', 'did you mean capacity']),
        ('initial_percentage: 80', ['initial_percentage', '0.8']),
        ('ocv_percentages: [0, 0.5]', ['ocv_percentages: [0.0, 0.5]']),
    ],
)
def test_a_bad_parameter_is_refused_in_one_line(graph, name, values, words):
    path = graph.folder / 'bad.yaml'
    path.write_text(f'/**/battery:\n  ros__parameters:\n    kind: battery\n    {values}\n')
    line = refusal(graph, name, '--ros-args', '--params-file', path)
    assert all(word in line for word in [f'{path}:4', *words]), line


def test_bad_arguments_are_one_line(graph):
    path = graph.write({'battery': P})
    assert 'same name' in refusal(graph, 'power_system', path, '--ros-args', '-r', '__node:=x')
    assert 'not a number' in refusal(graph, 'battery', '--ros-args', '-p', 'capacity:=ten')
    assert '--ros-args' in refusal(graph, 'battery', path)
    assert '--frobnicate' in refusal(graph, 'battery', '--ros-args', '--frobnicate')


def test_flags_beat_the_file_and_remaps_and_namespaces_apply(graph):
    flags = ['-p', 'battery:capacity:=4', '-r', '__ns:=/a', '-r', 'battery_state:=/battery_status']
    graph.run({'battery': P}, '--ros-args', *flags)
    assert graph.battery('/battery_status')[0].capacity == 4
    assert graph.get('/a/battery', 'kind') == 'battery'


def test_a_node_that_matches_no_block_warns(graph):
    path = graph.write({'pack': P})
    graph.spawn(*executable('battery'), '--ros-args', '--params-file', path)
    assert '/**/battery' in graph.wait_for_log('[node_without_block]')


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM], ids=lambda n: n.name)
@pytest.mark.parametrize('composed', [True, False])
def test_a_signal_exits_with_zero(graph, number, composed):
    process = graph.run({'battery': P, 'power_gate': {}}, composed=composed)
    graph.battery()
    graph.play(4, 0.04)  # too short for the gate to miss its input
    process.popen.send_signal(number)
    assert process.stop(number) == 0
    assert len(process.output.splitlines()) == 1


def test_a_second_battery_in_another_process_is_an_error(graph):
    graph.run({'battery': P}, composed=False)
    graph.run({'spare': {'kind': 'battery'}}, composed=False)
    assert '[ERROR]' in graph.wait_for_log('a second battery is on the bus /power')


def test_two_buses_are_billed_apart(graph):
    spare = {'power_bus': 'spare'}
    graph.run(
        {
            'battery': P,
            'spare_battery': {'kind': 'battery', 'state_topic': 'spare_state', **spare},
            'lamp': {'kind': 'constant_consumer', 'power_load': 48, **spare},
        }
    )
    assert (graph.battery()[0].current, graph.battery('spare_state')[0].current) == (0, -2)
