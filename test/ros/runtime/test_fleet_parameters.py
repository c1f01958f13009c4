"""The parameters of a minimal graph, asked for as `ros2 param` does."""

import yaml
from pytest import approx
from rcl_interfaces.msg import Parameter, ParameterType
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters, SetParameters
from rclpy.parameter import parameter_value_to_python

from sim_power.core.files import shipped_file
from support.processes import executable

FLEET = shipped_file('config/fleet.yaml')
ARGUMENTS = ('--robots', 'r1,r2', '--minimal-graph')


def listed(graph, **fields):
    return graph.call(ListParameters, 'power_fleet/list_parameters', **fields).result.names


def values(graph):
    names = listed(graph)
    answer = graph.call(GetParameters, 'power_fleet/get_parameters', names=names)
    return dict(zip(names, answer.values, strict=True))


def watts(states):
    state = states.next()
    return -state.voltage * state.current


def test_a_parameter_is_listed_described_read_and_set_for_one_robot(graph):
    graph.run(FLEET, *ARGUMENTS)
    first, second = graph.battery('r1/battery_state'), graph.battery('r2/battery_state')
    assert {'use_sim_time', 'r1.battery.capacity', 'r2.drive_gate.kind'} < set(listed(graph))
    under = listed(graph, prefixes=['r2.computer'])
    assert 'r2.computer.power_load' in under
    assert all(name.startswith('r2.computer.') for name in under)

    names = ['r2.computer.power_load', 'r2.computer.kind']
    answer = graph.call(DescribeParameters, 'power_fleet/describe_parameters', names=names)
    load, kind = answer.descriptors
    assert (load.name, load.type) == (names[0], ParameterType.PARAMETER_DOUBLE)
    assert 'In W.' in load.description
    assert (load.read_only, kind.read_only) == (False, True)

    assert graph.get('power_fleet', 'r1.battery.capacity_loss') == 0
    assert graph.get('power_fleet', 'r2.battery.capacity_loss') == 0.5
    assert graph.set('power_fleet', **{'r2.computer.power_load': 40}).successful
    assert graph.get('power_fleet', 'r2.computer.power_load') == 40
    second.next(lambda state: -state.voltage * state.current == approx(41))
    assert watts(first) == approx(13)


def test_a_refusal_gives_its_reason_and_changes_no_robot(graph):
    graph.run(FLEET, *ARGUMENTS)
    refusals = {
        'r2.battery.capacity': (-1.0, '/r2/battery: capacity'),
        'r2.computer.kind': ('battery', 'read-only'),
        'r2.computer.power_lod': (1.0, 'did you mean power_load?'),
        'r2.computr.power_load': (1.0, 'did you mean r2.computer.power_load?'),
        'power_load': (1.0, 'write ROBOT.NODE.NAME'),
        'r2.battery.use_sim_time': (False, 'all share one clock'),
    }
    for name, (value, reason) in refusals.items():
        result = graph.set('power_fleet', **{'r1.computer.power_load': 99.0, name: value})
        assert not result.successful
        assert reason in result.reason
    assert graph.get('power_fleet', 'r1.computer.power_load') == 12
    unknown = graph.call(GetParameters, 'power_fleet/get_parameters', names=['r9.battery.capacity'])
    assert not any(value.type for value in unknown.values)


def test_a_dump_loads_into_the_running_fleet_and_starts_another(graph):
    fleet = graph.run(FLEET, *ARGUMENTS, '--ros-args', '-p', 'r1.computer.power_load:=30')
    assert graph.set('power_fleet', **{'r2.computer.power_load': 40.0}).successful
    before = values(graph)
    parameters = [Parameter(name=name, value=value) for name, value in before.items()]
    loaded = graph.call(SetParameters, 'power_fleet/set_parameters', parameters=parameters)
    assert [result.reason for result in loaded.results if not result.successful] == []
    assert fleet.stop() == 0

    dump = {name: parameter_value_to_python(value) for name, value in before.items()}
    path = graph.folder / 'dump.yaml'
    path.write_text(yaml.safe_dump({'/again': {'ros__parameters': dump}}))
    again = graph.run(FLEET, *ARGUMENTS, '--ros-args', '-r', '__node:=again', '--params-file', path)
    assert [graph.get('again', f'{r}.computer.power_load') for r in ('r1', 'r2')] == [30, 40]
    assert 'ignored' not in again.output


def test_robots_on_different_clocks_are_refused(graph):
    flags = (
        '--ros-args',
        '-p',
        'r1.battery.use_sim_time:=true',
        '-p',
        'r2.battery.use_sim_time:=false',
    )
    fleet = graph.spawn(*executable('power_system'), FLEET, *ARGUMENTS, *flags)
    assert fleet.wait() == 2
    assert 'a minimal graph has one clock' in fleet.output
