"""`ros2 launch` and `ros2 param`, as a user types them."""

import signal

import pytest
from pytest import approx

from support.packs import P
from support.world import ros2

pytestmark = pytest.mark.full_stack


@pytest.mark.parametrize('composed', ['true', 'false'])
def test_the_include_runs_a_file_in_a_namespace_and_is_tuned_by_ros2_param(graph, composed):
    path = graph.write({'battery': P, 'computer': {'kind': 'constant_consumer', 'power_load': 24}})
    arguments = [f'params_file:={path}', 'namespace:=r1', f'composed:={composed}']
    launch = ros2(graph, 'launch', 'sim_power', 'power.launch.py', *arguments)
    states = graph.battery('r1/battery_state')
    states.next(lambda state: state.current == -1)

    def param_set(*words):
        command = ros2(graph, 'param', 'set', '--no-daemon', '--spin-time', '3', *words)
        graph.wait_for(lambda: not command.is_running)
        return command.output

    assert 'successful' in param_set('/r1/computer', 'power_load', '48')
    assert 'above 0' in param_set('/r1/battery', 'capacity', '-1.0')
    graph.play(360, 1)
    assert states.now().percentage == approx(0.98, abs=1e-6)

    launch.popen.send_signal(signal.SIGINT)
    assert launch.wait() == 0
    assert launch.group_is_gone()
    assert 'ERROR' not in launch.output


@pytest.mark.parametrize('composed', ['true', 'false'])
def test_each_of_a_files_notices_is_shown_once(graph, composed):
    path = graph.write(
        {'/r1/battery': {'capacity': 5}, 'battery': P, 'computer': {'power_load': 2}}
    )
    arguments = [f'params_file:={path}', 'namespace:=r1', f'composed:={composed}']
    launch = ros2(graph, 'launch', 'sim_power', 'power.launch.py', *arguments)
    graph.wait_for_log('running /r1/battery')
    assert launch.output.count('[no_kind]') == 1
    assert '/r1/computer' in graph.wait_for_log('[no_kind]')
    assert launch.output.count('[override_hidden]') == 1
    assert 'example robot' not in launch.output


@pytest.mark.parametrize('composed', ['true', 'false'])
def test_a_bad_file_fails_the_launch(graph, composed):
    arguments = [
        f'params_file:={graph.write({"battery": {"capasity": 5}})}',
        f'composed:={composed}',
    ]
    launch = ros2(graph, 'launch', 'sim_power', 'power.launch.py', *arguments)
    assert launch.wait() == 1
    assert launch.output.count('did you mean capacity?') == 1


def test_a_misspelt_argument_does_not_run_the_example_unnoticed(graph):
    ros2(graph, 'launch', 'sim_power', 'power.launch.py', 'param_file:=mine.yaml')
    assert 'params_file:=' in graph.wait_for_log('runs its example robot')
    # Launch can hang on a SIGINT that comes while it spawns a process.
    graph.wait_for_log('running /battery')
