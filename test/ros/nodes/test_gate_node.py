"""The power gate as a real process."""

import math
import sys

import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from lifecycle_msgs.msg import State
from sensor_msgs.msg import Image, Imu, LaserScan, PointCloud2
from std_msgs.msg import Bool, Float64

from support.packs import P
from support.processes import importing_from

COMMANDS = {
    Twist: (lambda x: Twist(linear=Vector3(x=x)), lambda m: m.linear.x),
    TwistStamped: (
        lambda x: TwistStamped(twist=Twist(linear=Vector3(x=x))),
        lambda m: m.twist.linear.x,
    ),
    Float64: (lambda x: Float64(data=x), lambda m: m.data),
}


@pytest.mark.parametrize('message_type', COMMANDS, ids=lambda t: t.__name__)
def test_it_sends_a_zero_at_cutoff_and_replays_nothing_after_it(graph, message_type):
    make, value = COMMANDS[message_type]
    load = {'kind': 'constant_consumer', 'power_load': 240}
    graph.run({'battery': P | {'initial_percentage': 0.01}, 'load': load, 'power_gate': {}})
    powered = graph.record(Bool, 'power/powered', latched=True)
    commands, passed = (
        graph.publisher(message_type, 'cmd_vel_in'),
        graph.record(message_type, 'cmd_vel'),
    )
    passed.first(each=lambda: commands.publish(make(0.5)))

    graph.play(40, 1)
    passed.first(lambda message: value(message) == 0)
    passed.clear()
    graph.send(commands, make(0.5))
    assert graph.set('battery', set_percentage=0.5).successful
    graph.wait_for(lambda: powered.values == [True, False, True])
    graph.send(commands, make(math.nan))
    graph.send(commands, make(0.25))
    passed.first()
    assert [value(message) for message in passed] == [0.25]


def test_the_gate_stays_closed_and_warns_until_it_hears_a_battery(graph):
    graph.run({'power_gate': {}}, composed=False)
    commands, passed = graph.publisher(Twist, 'cmd_vel_in'), graph.record(Twist, 'cmd_vel')
    graph.send(commands, Twist(linear=Vector3(x=0.5)))
    graph.wait_for_notice('gate_hears_nothing', '/power/powered')
    graph.run({'battery': P}, composed=False)
    passed.first(each=lambda: commands.publish(Twist(linear=Vector3(x=0.25))))
    assert passed[0].linear.x == 0.25


def test_a_command_that_just_beats_the_battery_gets_no_warning(graph):
    graph.time = None
    graph.run({'battery': P, 'power_gate': {}})
    commands, passed = graph.publisher(Twist, 'cmd_vel_in'), graph.record(Twist, 'cmd_vel')
    graph.send(commands, Twist())
    assert graph.set('power_gate', use_sim_time=True).successful  # it has handled the command
    graph.set_time(0)
    passed.first(each=lambda: commands.publish(Twist()))
    assert not graph.notices('gate_hears_nothing')


def test_an_input_that_nobody_feeds_gets_a_warning(graph):
    graph.run({'battery': P, 'power_gate': {}})
    graph.battery()
    graph.play(6, 1)
    graph.wait_for_notice('gate_has_no_input', '/cmd_vel_in', 'Twist or TwistStamped or Float64')


SENSORS = {
    'scan': LaserScan(ranges=[1.0, math.inf, 2.5]),
    'image': Image(height=480, width=640, data=bytes(range(256)) * 3600),
    'cloud': PointCloud2(width=3, data=bytes(range(37))),
    'imu': Imu(linear_acceleration=Vector3(z=9.8)),
}


def gate(topic, consumer='lidar'):
    topics = {'input_topic': f'{topic}_in', 'output_topic': topic}
    return {'kind': 'power_gate', 'consumer': consumer, **topics}


def framed(message, frame_id):
    message.header.frame_id = frame_id
    return message


def switch(graph, topic='lidar/powered'):
    """Return a consumer's latched publisher, which says that it has power."""
    powered = graph.publisher(Bool, topic, latched=True)
    graph.send(powered, Bool(data=True))
    return powered


@pytest.mark.parametrize(
    ('topics', 'flags', 'composed'),
    [(SENSORS, [], True), (SENSORS, ['--minimal-graph'], True), (['scan'], [], False)],
    ids=['composed', 'minimal', 'separate'],
)
def test_a_sensor_goes_dark_with_its_consumer_and_nothing_is_replayed(
    graph, topics, flags, composed
):
    graph.run({f'{topic}_gate': gate(topic) for topic in topics}, *flags, composed=composed)
    powered, sensors = switch(graph), []
    for topic in topics:
        message = framed(SENSORS[topic], 'before')
        publisher = graph.publisher(type(message), f'{topic}_in')
        passed = graph.record(type(message), topic)
        assert passed.first(each=lambda p=publisher, m=message: p.publish(m)) == message
        graph.send(publisher, message)
        sensors.append((publisher, message, passed))

    graph.send(powered, Bool(data=False))
    for publisher, message, _ in sensors:
        graph.send(publisher, framed(message, 'dark'))
    graph.send(powered, Bool(data=True))
    for publisher, message, passed in sensors:
        graph.send(publisher, framed(message, 'after'))
        passed.first(lambda each: each.header.frame_id == 'after')
        assert {each.header.frame_id for each in passed} == {'before', 'after'}
    assert 'cannot' not in graph.output


def test_commands_get_one_zero_when_their_consumer_loses_power(graph):
    topics = {message_type.__name__: message_type for message_type in COMMANDS}
    gates = {f'/r1/{topic}_gate': gate(topic, 'drive') for topic in topics}
    graph.run(gates | {'/r1/Float64_gate': gate('Float64', '/r1/drive')})
    powered, outputs = switch(graph, 'r1/drive/powered'), []
    for topic, message_type in topics.items():
        make, value = COMMANDS[message_type]
        commands = graph.publisher(message_type, f'r1/{topic}_in')
        passed = graph.record(message_type, f'r1/{topic}')
        passed.first(each=lambda p=commands, m=make: p.publish(m(0.5)))
        graph.send(commands, make(0.5))
        outputs.append((commands, passed, make, value))
    for is_on in (False, False, True):
        graph.send(powered, Bool(data=is_on))
    for commands, passed, make, value in outputs:
        graph.send(commands, make(0.25))
        passed.first(lambda message, value=value: value(message) == 0.25)
        assert [value(message) for message in passed if value(message) != 0.5] == [0, 0.25]
    assert 'read-only' in graph.set('r1/Twist_gate', consumer='other').reason


def test_a_best_effort_sensor_passes_after_one_of_another_type_has_left(graph):
    graph.run({'power_gate': gate('scan')})
    switch(graph)
    code = (
        'import rclpy; from sensor_msgs.msg import Imu; rclpy.init(); '
        "node = rclpy.create_node('imu'); node.create_publisher(Imu, 'scan_in', 1)\n"
        'try: rclpy.spin(node)\n'
        'except BaseException: node.destroy_node()'
    )
    imu = graph.spawn(sys.executable, '-c', code)
    graph.wait_for(lambda: graph.node.count_publishers('/scan'))
    lidar = graph.publisher(LaserScan, 'scan_in', listeners=0, reliable=False)
    passed = graph.record(LaserScan, 'scan')
    assert 'publish sensor_msgs/msg/Imu' in graph.wait_for_notice('wrong_message_type', 'LaserScan')
    imu.stop()
    assert passed.first(each=lambda: lidar.publish(SENSORS['scan'])) == SENSORS['scan']


def test_the_queue_holds_a_burst_from_an_imu_but_only_a_few_images(graph):
    graph.run({'camera_gate': gate('image'), 'imu_gate': gate('imu')})
    switch(graph)
    imu, passed = graph.publisher(Imu, 'imu_in'), graph.record(Imu, 'imu')
    passed.first(each=lambda: imu.publish(Imu()))
    burst = [framed(Imu(), str(number)) for number in range(150)]
    for message in burst:
        imu.publish(message)
    passed.first(lambda message: message == burst[-1])
    assert passed[-150:] == burst

    camera, image = graph.publisher(Image, 'image_in'), Image()

    def flood():
        for _ in range(500):
            camera.publish(image)
        graph.send(camera, image)

    graph.wait_for_notice('gate_overflow', '/image_in', '10 messages', each=flood)


def test_a_type_that_is_not_installed_a_silent_input_and_an_unheard_consumer_are_named(graph):
    hidden = graph.folder / 'hidden/lifecycle_msgs'
    hidden.mkdir(parents=True)
    (hidden / '__init__.py').touch()
    graph.env = importing_from(hidden.parent, graph.env)
    graph.run({f'{topic}_gate': gate(topic) for topic in ('state', 'scan', 'image')})
    graph.publisher(State, 'state_in', listeners=0)
    lidar, passed = graph.publisher(LaserScan, 'scan_in'), graph.record(LaserScan, 'scan')
    graph.send(lidar, framed(LaserScan(), 'early'))
    graph.play(6, 1)

    assert 'something publishes messages' in graph.wait_for_notice('gate_has_no_input', '/image_in')
    graph.wait_for_notice('gate_hears_nothing', '/lidar/powered', 'start lidar')
    (warning,) = (line for line in graph.output.splitlines() if '/state_in' in line)
    assert graph.notices('unknown_message_type', 'lifecycle_msgs/msg/State') == [warning]
    switch(graph)
    assert passed.first(each=lambda: lidar.publish(LaserScan())) == LaserScan()


def test_a_consumer_that_nobody_runs_is_named_before_any_message_comes(graph):
    graph.run({'battery': P, 'power_gate': gate('scan', 'lidr')}, '--minimal-graph')
    graph.wait_for_notice('gate_hears_nothing', '/lidr/powered', 'start lidr')
