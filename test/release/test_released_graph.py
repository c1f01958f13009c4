"""Running nodes and launch files offer what the released docs show.

Topics that only our own nodes use are left out.
"""

import runpy

import pytest

from sim_power.core.files import shipped_file
from support.interface import RELEASE, endpoints, key_paths, released, watch_a_system
from support.stack import require

GRAPH, LAUNCH = released('graph'), released('launch_arguments')


def test_nodes_keep_their_topics_services_and_parameters(graph):
    from geometry_msgs.msg import Twist
    from rcl_interfaces.srv import ListParameters

    graph.run(RELEASE / 'every_node.yaml')
    graph.publisher(Twist, 'cmd_vel_in')  # the gate takes its type from the graph

    def missing():
        if not set(GRAPH) <= set(graph.node.get_node_names()):
            return ['the nodes themselves']
        return [line for name in GRAPH for line in set(GRAPH[name]) - endpoints(graph.node, name)]

    graph.wait_for(lambda: not missing(), detail=missing)
    for name, parameters in released('parameters').items():
        listed = graph.call(ListParameters, f'{name}/list_parameters').result.names
        assert {'kind', 'use_sim_time', *parameters} <= set(listed)


def test_monitor_and_top_keep_their_json_keys(graph):
    printed = watch_a_system(graph)
    for name, keys in released('live_json_keys').items():
        assert set(keys) - key_paths(printed[name]) == set(), name


@pytest.mark.full_stack
@pytest.mark.parametrize('name', LAUNCH)
def test_launch_files_keep_their_arguments(name):
    require('launch_ros')
    path = shipped_file(f'launch/{name}')
    description = runpy.run_path(path)['generate_launch_description']()
    defaults = {
        argument.name: ''.join(part.perform(None) for part in argument.default_value)
        for argument in description.get_launch_arguments()
    }
    share = f'{path.parents[1]}/'
    assert {key: defaults[key].removeprefix(share) for key in LAUNCH[name]} == LAUNCH[name]
