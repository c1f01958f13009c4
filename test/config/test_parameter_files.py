"""Reading a parameter file: what it means, what is refused, and its limits."""

import pytest

from sim_power.battery.settings import BatterySettings
from sim_power.config.configuration import MAX_NODES, configure_system, read_system
from sim_power.core.errors import InputError
from sim_power.core.params import reader as blocks
from sim_power.core.params.declaration import LONGEST_LIST
from sim_power.core.params.reader import COMMAND_LINE, Block, parse_assignment, parse_blocks
from support.parameter_files import block, error_of, plan_of
from support.reading import SAVINGS, damaged

ROBOT = """\
# Measured at 25 °C
/**/battery:
  ros__parameters:
    kind: battery
    capacity: 10
    location: "arrière"
    ocv_percentages: [0.0, 1.0]
    ocv_voltages: [21.0, 25.2]
/**/computer:
  ros__parameters: {kind: constant_consumer, power_load: 12}
/r2/battery:
  ros__parameters: {initial_percentage: 0.3}
"""


def settings_of(text, *namespaces):
    return {node.full_name: node.settings for node in plan_of(text, *namespaces).nodes}


def battery(*lines):
    return settings_of(block('/**/battery', *lines))['/battery']


@pytest.mark.parametrize(
    ('line', 'value'),
    [
        ('capacity: 10', 10.0),
        ('capacity: 1e3', 1000.0),
        ('capacity: +.5E+1', 5.0),
        ('capacity: "7.5"', 7.5),
        ('num_cells: 6.0', 6),
        ('healthy: False', False),
        ('healthy: OFF', False),
        ('technology: lipo', 'LIPO'),
        ('serial_number: 00710', '00710'),
        ('location: no', 'no'),
        ('load_topics: []', ()),
        ('load_topics: arm', ('arm',)),
        ('load_topics: [x, "y"]', ('x', 'y')),
        ('load_topics: !!python/tuple\n    - a\n    - b', ('a', 'b')),
        ('resistance_temperature_coeffs: [1, 2]', (1.0, 2.0)),
        ('resistance_temperature_coeffs: "[0, 0.5]"', (0.0, 0.5)),
        ('resistance_temperature_coeffs: 1; 2e-3', (1.0, 0.002)),
    ],
)
def test_a_value_takes_its_parameters_type(line, value):
    read = getattr(battery(line), line.partition(':')[0])
    assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    ('line', 'message'),
    [
        ('capacity: ten', "capacity: 'ten' is not a number; write a number above 0 (in Ah)"),
        ('capasity: 10', 'capasity: no such parameter; did you mean capacity?'),
        ('Capacity: 10', 'did you mean capacity?'),
        (
            'initial_percentage: 80',
            'initial_percentage: 80 is out of range; write a number from 0 to 1: 80% is 0.8',
        ),
        ('capacity: 10,5', 'with a decimal point'),
        ('capacity: .nan', 'out of range'),
        ('capacity: 1e999', 'beyond any physical size'),
        ('capacity: true', 'not a number'),
        ('capacity: [1, 2]', 'not a number'),
        ('capacity:', 'capacity has no value'),
        ('num_cells: 2.5', 'not whole'),
        ('healthy: maybe', 'write true or false'),
        ('state_topic: a b', 'not a topic name'),
        ('kind: batery', 'did you mean battery?'),
        ('use_sim_time: 2', 'write true or false'),
        ('ocv_percentages: [0, 0.5]', 'write ocv_percentages: [0.0, 0.5]'),
        ('ocv_percentages: [1e-1, 1]', 'write ocv_percentages: [1e-1, 1.0]'),
        ('ocv_percentages: [[0.0], [1.0]]', 'one flat list'),
        ('load_topics: [x, y]', 'put every entry in quotes'),
        ('resistance_temperature_coeffs: 0,5; 1,5', 'with a decimal point'),
        ('frame_id: {namespace}/base', 'in quotes'),
        ('frame_id: {namespace}', 'in quotes'),
        ('load_topics: [/{namespace}/arm]', 'in quotes'),
        ('capacity: {{ amp_hours }}', 'expand any template'),
    ],
)
def test_a_bad_value_is_refused_with_its_line_and_the_fix(line, message):
    error = error_of(block('/**/battery', line, 'resistance: 0.1'))
    assert error.startswith('f.yaml:3: ') and message in error


@pytest.mark.parametrize(
    ('text', 'message'),
    [
        ('', 'f.yaml: holds no parameters'),
        ('- a\n', 'f.yaml:1: not a parameter file'),
        ('battery:\n  capacity: 1\n', "f.yaml:2: 'capacity' is not under 'ros__parameters:'"),
        ('battery:\n  ros_parameters:\n    capacity: 1\n', 'f.yaml:2: .* with two _'),
        ('battery:\n  ros__parameters:\n  capacity: 1\n', 'f.yaml:2: .*indent them'),
        ('ros__parameters:\n  capacity: 1\n', 'f.yaml:1: .*no node name'),
        ('battery:\n\tros__parameters: {}\n', 'f.yaml:2: .*indent with spaces'),
        ('battery:\n\xa0\xa0ros__parameters: {}\n', 'f.yaml:2: .*no-break spaces'),
        (block('battery', 'kind:\xa0battery', 'capacity: 1'), 'no-break spaces'),
        ('**/battery:\n  ros__parameters: {}\n', 'f.yaml:1: .*start the name with a slash'),
        ('my-battery:\n  ros__parameters: {}\n', 'f.yaml:1: .*not a node name'),
        (block('battery', 'capacity: 1', 'capacity: 2'), 'f.yaml:4: .*also given at f.yaml:3'),
        (block('/**', 'battery:', '  ros__parameters: {a: 1}'), 'f.yaml:4: .*indent its node'),
        (block('battery', 'location: \x1b[2J'), 'control characters'),
        (block('planner', 'speed: 1'), 'describes no node'),
    ],
)
def test_a_file_of_the_wrong_shape_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        plan_of(text)


@pytest.mark.parametrize('saving', SAVINGS)
def test_it_does_not_matter_how_the_file_was_saved(tmp_path, saving):
    path = tmp_path / 'robot.yaml'
    path.write_bytes(SAVINGS[saving](ROBOT))
    assert read_system(path, ['r2']) == plan_of(ROBOT, 'r2')


def test_one_file_serves_each_namespace_and_a_later_block_overrides_one():
    plan = plan_of(ROBOT, 'r1', '/r2/')
    names = [node.full_name for node in plan.nodes]
    assert names == ['/r1/battery', '/r1/computer', '/r2/battery', '/r2/computer']
    first, second = plan.of_kind('battery')
    assert first.settings == settings_of(ROBOT)['/battery']
    assert second.settings == first.settings.changed({'initial_percentage': 0.3})
    assert [node.full_name for node in plan.consumers_of(second)] == ['/r2/computer']
    assert plan.notices == []


def test_a_later_general_block_wins_and_the_shadowed_override_is_a_fault():
    text = block('/r2/battery', 'kind: battery', 'capacity: 5')
    plan = plan_of(text + block('/**/battery', 'kind: battery', 'capacity: 20'), 'r2')
    assert plan.nodes[0].settings.capacity == 20
    (notice,) = plan.notices
    assert (notice.code, notice.subject) == ('override_hidden', 'f.yaml:4')
    assert 'capacity' in notice.text and 'f.yaml:8' in notice.text


def test_a_second_file_and_the_command_line_override_without_a_notice():
    flag = Block('/**', COMMAND_LINE, dict([parse_assignment('resistance="0.2"', '=', '--set')]))
    second = parse_blocks(block('/**', 'capacity: 3', 'resistance: 1'), 'g.yaml')
    plan = configure_system([*parse_blocks(ROBOT, 'f.yaml'), *second, flag])
    assert (plan.nodes[0].settings.capacity, plan.nodes[0].settings.resistance) == (3, 0.2)
    assert plan.notices == []


def test_a_misspelt_name_on_the_command_line_is_refused():
    flag = Block('/**', COMMAND_LINE, dict([parse_assignment('capasity=2', '=', '--set')]))
    with pytest.raises(InputError, match=r'--set: capasity: .*did you mean capacity'):
        configure_system([*parse_blocks(ROBOT, 'f.yaml'), flag])


def test_names_under_a_bare_wildcard_and_ros_own_names_are_let_be():
    shared = block('/**', 'use_sim_time: True', 'robot_radius: 0.2', 'capacity: 4')
    own = block('/**/battery', 'qos_overrides:', '  /clock: {subscription: {depth: 1}}')
    (node,) = plan_of(shared + own).nodes
    assert (node.settings.capacity, node.ros_parameters) == (4, {'use_sim_time': True})


def test_other_packages_nodes_may_share_the_file():
    plan = plan_of(ROBOT + block('rosapi_params', 'topics_glob: "[*]"'))
    assert len(plan.nodes) == 2
    assert plan.notices == []


def test_an_override_for_a_misspelt_node_gets_a_notice():
    (notice,) = plan_of(ROBOT + block('/r2/computr', 'power_load: 1'), 'r2').notices
    assert (notice.code, notice.subject) == ('no_kind', '/r2/computr') and 'computer' in notice.fix


@pytest.mark.parametrize(
    ('pattern', 'matched'),
    [
        ('battery', ['/battery']),
        ('/**/battery', ['/battery', '/a/battery', '/a/b/battery']),
        ('/*/battery', ['/a/battery']),
        ('/a/**/battery', ['/a/battery', '/a/b/battery']),
        ('/a/*', ['/a/battery', '/a/my_battery']),
        ('/a/**', ['/a/battery', '/a/b/battery', '/a/my_battery']),
        ('/b/battery', []),
    ],
)
def test_wildcards(pattern, matched):
    (only,) = parse_blocks(block(pattern, 'a: 1'), 'f.yaml')
    names = ['/battery', '/a/battery', '/a/b/battery', '/a/my_battery']
    assert list(filter(only.matches, names)) == matched


def test_nested_keys_are_a_namespace():
    text = 'r1:\n  battery:\n    ros__parameters: {capacity: 2}\n'
    assert settings_of(text, 'r1')['/r1/battery'].capacity == 2


@pytest.mark.parametrize(
    ('namespace', 'frame', 'topic'),
    [('', 'base', '/model/load'), ('a/r1', 'a/r1/base', '/model/a/r1/load')],
)
def test_namespace_expands_in_topics_and_frames_alone(namespace, frame, topic):
    lines = ['frame_id: "{namespace}/base"', 'load_topics: ["/model/{namespace}/load"]']
    text = block('/**/battery', *lines, 'location: "{namespace}"')
    (settings,) = settings_of(text, namespace).values()
    assert (settings.frame_id, settings.load_topics) == (frame, (topic,))
    assert settings.location == '{namespace}'


@pytest.mark.parametrize(
    ('namespaces', 'message'), [(['r1', '/r1'], 'named twice'), (['1st'], 'not a namespace')]
)
def test_bad_namespaces_are_refused(namespaces, message):
    assert message in error_of(ROBOT, *namespaces)


def test_each_battery_needs_a_bus_of_its_own():
    spare = ['/**/spare', 'kind: battery']
    assert '/battery and /spare are both on the bus /power' in error_of(ROBOT + block(*spare))
    (notice,) = plan_of(ROBOT + block(*spare, 'power_bus: aux')).notices
    assert notice.code == 'shared_state_topic' and '/battery_state' in notice.text
    plan = plan_of(ROBOT + block(*spare, 'power_bus: aux', 'state_topic: spare_state'))
    assert [len(plan.consumers_of(node)) for node in plan.of_kind('battery')] == [1, 0]
    assert plan.notices == []


def test_a_refused_change_leaves_the_settings_as_they_were():
    settings = BatterySettings.from_values({'capacity': 2})
    with pytest.raises(InputError, match='linear_coef'):
        settings.changed({'capacity': 3, 'linear_coef': -30})
    assert settings.capacity == 2


LAUGHS = ['a0: &a0 [x, x]', *(f'a{i + 1}: &a{i + 1} [*a{i}, *a{i}]' for i in range(60))]
BEYOND_LIMITS = {
    'aliases': block('battery', *LAUGHS),
    'deeper than 20': 'a: ' + '[' * 500_000,
    'larger than the limit of 1 MiB': '#' * (blocks.MAX_BYTES + 1),
    'blocks are more than': block('battery', 'a: 1') * (blocks.MAX_BLOCKS + 1),
    'at most': block('battery', f'ocv_voltages: [{"1, " * LONGEST_LIST} 1]'),
    'not a number': block('battery', f'ocv_voltages: [{"1" * 500_000}x]'),
}


@pytest.mark.parametrize('message', BEYOND_LIMITS)
def test_files_beyond_the_limits_are_refused(tmp_path, message):
    path = tmp_path / 'big.yaml'
    path.write_text(BEYOND_LIMITS[message])
    with pytest.raises(InputError, match=message):
        read_system(path)


def test_too_many_nodes_are_refused():
    assert 'more nodes than' in error_of(ROBOT, *(f'r{i}' for i in range(MAX_NODES)))


def test_a_damaged_file_is_read_or_refused_with_its_name():
    read = 0
    for text in damaged(ROBOT, 3000, seed=1):
        try:
            read += bool(plan_of(text, 'r2').nodes)
        except InputError as error:
            assert str(error).startswith('f.yaml'), text
    assert 100 < read < 2900
