"""Other people's clocks, stamps and links: the energy is right, or lost messages are an ERROR."""

import itertools
import random
import time
from functools import partial

import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from pytest import approx
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Header

from sim_power.ros.runtime.message_types import message_class
from support import recordings as r
from support.disturbances import Load, World
from support.graph import stamp
from support.missions import constant
from support.packs import P

DRIVE = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 100.0}
FORWARD = Twist(linear=Vector3(x=1.0))


def notices(graph, words='', levels=('WARN', 'ERROR')):
    lines = (line for line in graph.output.splitlines() if words in line)
    return [line for line in lines if any(level in line for level in levels)]


def play_recording(graph, bag, speed):
    types = {topic: message_class(name) for _, topic, name, _ in bag.messages}
    publishers = {topic: graph.publisher(kind, topic) for topic, kind in types.items()}
    began = time.monotonic()
    for moment, topic, _, data in sorted(bag.messages, key=lambda message: message[0]):
        time.sleep(max(moment / speed - (time.monotonic() - began), 0))
        publishers[topic].publish(data)
    assert all(publishers[topic].wait_for_all_acked() for topic in types if topic != '/clock')


@pytest.mark.parametrize(
    ('seed', 'world'),
    [(0, World()), (1, World(resets=True)), (2, World(0.0, resets=True, second_clock=0.5))],
    ids=['one run', 'a reset', 'a reset and a second clock'],
)
def test_the_energy_is_within_two_percent_unless_loss_hides_it(graph, seed, world):
    rng, bag, nodes, expected = random.Random(seed), r.Recorder(), {'battery': P}, {}
    loads = {f'clean{i}': Load.clean(rng) for i in range(2)}
    loads |= {f'any{i}': Load.random(rng) for i in range(8)}
    world.record(bag)
    for name, load in loads.items():
        expected[name] = load.record(bag, world, rng.random(), f'/{name}')
        topic = load.topic(f'/{name}')
        nodes[name] = load.node | {f'{topic.rpartition("/")[2]}_topic': topic}
    graph.time = world.start
    graph.run(nodes)
    graph.battery()
    play_recording(graph, bag, speed=6)
    graph.time = world.end
    books = graph.books()
    for name, load in loads.items():
        errors = partial(notices, graph, f' /{name}/', ['ERROR'])
        is_right = books[f'/{name} (Wh)'] * 3600 == approx(expected[name], rel=0.02)
        if not load.loses:
            assert is_right and not errors(), load
        elif not is_right:
            graph.wait_for(errors, detail=load.__repr__)
    assert not notices(graph, '/clean')
    assert len(graph.notices('second_clock')) == bool(world.second_clock)


@pytest.mark.parametrize('lag', [0.003, 0.5])
def test_a_second_clock_resets_nothing_and_a_real_reset_counts_once(graph, lag):
    graph.time = 10.0
    graph.run({'battery': P, 'load': constant(100)})
    states, second = graph.battery(), graph.publisher(Clock, '/clock')

    def echo(now):
        second.publish(Clock(clock=stamp(max(now - lag, 0))))

    graph.play(20, 0.01, echo, speed=10)
    assert graph.books()['from pack (Wh)'] * 3600 == approx(1000)
    graph.set_time(0)
    graph.play(5, 0.01, echo, speed=10)
    assert graph.books()['from pack (Wh)'] * 3600 == approx(500)
    charges = [state.charge for state in states]
    assert sum(after > before for before, after in itertools.pairwise(charges)) == 1
    (warning,) = notices(graph)
    assert warning.endswith('[second_clock]')


def test_joints_with_wrong_stamps_draw_their_current_and_energy_with_a_warning(graph):
    stamps = {'zero': lambda t: t - 1000, 'frozen': lambda t: 1000, 'behind': lambda t: t - 30}
    nodes = {name: {'kind': 'motor_consumer', 'joint_states_topic': name} for name in stamps}
    graph.time = 1000.0
    graph.run({'battery': P, **nodes})
    states = graph.battery()
    joints = {name: graph.publisher(JointState, name) for name in stamps}

    def turn(now):
        for name, publisher in joints.items():
            state = {'name': ['wheel'], 'velocity': [10.0 * (now < 1015)], 'effort': [10.0]}
            publisher.publish(JointState(header=Header(stamp=stamp(stamps[name](now))), **state))
        graph.wait_for_acks(*joints.values())

    turn(graph.time)
    graph.play(1010, 0.1, turn, speed=10)
    assert states.now().current == approx(-300 / 24)
    graph.play(1016, 0.1, turn, speed=10)
    books = graph.books()
    for name in stamps:
        assert books[f'/{name} (Wh)'] * 3600 == approx(1500, rel=0.01)
        graph.wait_for_notice('wrong_stamps', f'/{name}:', 'use_sim_time')


def drive_late(graph, **battery):
    """Draw 100 W by commands that are stamped 0.15 s late, and return the last second's states."""
    graph.time = 10.0
    graph.run({'battery': P | battery, 'drive': DRIVE})
    states, commands = graph.battery(), graph.publisher(TwistStamped, 'cmd_vel')

    def command(now):
        graph.send(commands, TwistStamped(header=Header(stamp=stamp(now - 0.15)), twist=FORWARD))

    graph.play(12, 0.02, command, speed=4)
    states.now()
    return [state for state in states if state.header.stamp.sec >= 11]


def test_commands_that_are_stamped_late_show_in_the_current_and_the_status(graph):
    for state in drive_late(graph):
        assert state.current == approx(-100 / 24)
        assert state.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_DISCHARGING
    assert not notices(graph)


def test_commands_that_are_stamped_late_sag_the_voltage(graph):
    loaded = (24 + (24**2 - 4 * 100 * 0.2) ** 0.5) / 2
    assert drive_late(graph, resistance=0.2)[-1].voltage == approx(loaded, rel=1e-4)


def test_commands_that_are_stamped_late_trip_the_current_limit(graph):
    assert drive_late(graph, max_discharge_current=4.0)[-1].current == 0
    assert 'over_current' in graph.wait_for_log('cut off')


def test_commands_that_are_lost_stalled_or_slow_are_exact_or_an_error(graph):
    rng = random.Random(0)
    sends = {
        'lossy': lambda tick: rng.random() > 0.05,
        'lossier': lambda tick: rng.random() > 0.2,
        'stalled': lambda tick: not 100 < tick < 600,
        'slow': lambda tick: tick % 10 == 0,
    }
    graph.run({'battery': P, **{name: DRIVE | {'cmd_vel_topic': name} for name in sends}})
    graph.battery()
    commands = {name: graph.publisher(Twist, name) for name in sends}

    def command(now):
        for name, publisher in commands.items():
            if sends[name](round(now * 50)):
                publisher.publish(FORWARD)

    graph.play(15, 0.02, command, speed=5)
    books = graph.books()
    assert [books[f'/{name} (Wh)'] * 3600 for name in ('lossy', 'lossier', 'slow')] == approx(
        [1500] * 3, rel=0.02
    )
    graph.wait_for_notice('messages_too_far_apart', '/stalled:', '10 s')
    assert not notices(graph, '/slow:')


def test_a_clock_whose_publisher_has_gone_is_reported(graph):
    graph.run({'battery': P})
    graph.battery()
    assert not graph.notices('no_clock')
    graph.remove_clock()
    graph.wait_for_notice('no_clock')
