"""Our launch files inside other people's."""

import pytest

from sim_power.core.errors import InputError
from sim_power.core.files import shipped_file
from support.packs import P
from support.stack import require
from support.world import ros2

pytestmark = pytest.mark.full_stack

LAUNCH_FILES = sorted(shipped_file('launch/power.launch.py').parent.glob('*.launch.py'))
PARENT = """\
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushRosNamespace, SetParameter, SetRemap
from launch_ros.parameter_descriptions import Parameter


def generate_launch_description():
    lamp = [Parameter('power_load', 48.0), Parameter('power_bus', 'power')]
    group = [
        PushRosNamespace(LaunchConfiguration('namespace')),
        SetParameter('robot_name', 'r1'),
        SetParameter('use_sim_time', False),
        SetParameter('capasity', 3.0),
        SetParameter('load_topics', ['arm', 'head']),
        SetRemap('other:__ns', '/x'),
        IncludeLaunchDescription({power!r}),
        Node(package='sim_power', executable='constant_consumer', parameters=lamp),
    ]
    namespace = DeclareLaunchArgument('namespace', default_value='r3')
    return LaunchDescription([namespace, GroupAction(group)])
"""


@pytest.mark.parametrize('composed', ['true', 'false'])
def test_a_parents_namespace_clock_and_parameters_hold(graph, composed):
    parent = graph.folder / 'parent.launch.py'
    parent.write_text(PARENT.format(power=str(shipped_file('launch/power.launch.py'))))
    path = graph.write({'battery': P, '/amcl': {'max_particles': 2000}})
    launch = ros2(graph, 'launch', parent, f'params_file:={path}', f'composed:={composed}')
    graph.battery('/r3/battery_state').first(lambda state: state.current == -2)
    assert graph.get('/r3/battery', 'use_sim_time') is False
    assert graph.get('/r3/battery', 'load_topics') == ['arm', 'head']
    (line,) = [each for each in launch.output.splitlines() if 'capacity' in each]
    assert 'capasity' in line and '[unknown_parameter]' in line
    assert 'amcl' not in launch.output


def include(path, **inherited):
    """Carry out a launch file but for its processes. Return them and the configurations after."""
    require('launch_ros')
    from launch import LaunchContext
    from launch.actions import ExecuteProcess, IncludeLaunchDescription, OpaqueCoroutine

    context = LaunchContext()
    context.launch_configurations.update(inherited)

    def processes(entity):
        if isinstance(entity, ExecuteProcess | OpaqueCoroutine):
            return [entity]
        return [found for child in entity.visit(context) or () for found in processes(child)]

    return processes(IncludeLaunchDescription(str(path))), context.launch_configurations


@pytest.mark.parametrize('path', LAUNCH_FILES, ids=lambda path: path.name)
def test_our_defaults_do_not_reach_later_includes(path):
    given = {'composed': 'false'}
    if path.name == 'gazebo.launch.py':  # the only one with no parameter file of its own
        given['params_file'] = str(shipped_file('config/robot.yaml'))
    processes, after = include(path, **given)
    assert processes and after == given


@pytest.mark.parametrize('given', [{}, {'minimal_graph': 'true'}])
def test_minimal_graph_is_passed_on_when_asked_for(given):
    (process,), _ = include(shipped_file('launch/power.launch.py'), **given)
    words = [getattr(part, 'text', '') for word in process.cmd for part in word]
    assert ('--minimal-graph' in words[: words.index('--ros-args')]) == bool(given)


def test_minimal_graph_is_refused_for_separate_processes():
    with pytest.raises(InputError, match='composed:=true'):
        include(shipped_file('launch/power.launch.py'), minimal_graph='true', composed='false')
