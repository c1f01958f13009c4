"""No joule is lost when processes, clocks and messages misbehave."""

import math
import random
import signal

import pytest
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray, Header

from sim_power.ros.runtime.subscription import DEPTH
from support.graph import odometry, stamp
from support.packs import P
from support.processes import executable

LOAD = {'load': {'kind': 'constant_consumer', 'power_load': 24}}
MOTOR = {'load': {'kind': 'motor_consumer'}}


def joint_state(time, watts):
    header = Header(stamp=stamp(time))
    return JointState(header=header, name=['wheel'], velocity=[1.0], effort=[float(watts)])


def pack_joules(graph):
    return graph.books()['from pack (Wh)'] * 3600


def hears(graph, watts):
    graph.wait_for(lambda: graph.books().get('/load (W)') == watts)


def play_waves(graph, seconds, speed, each=lambda: None):
    """Draw 100 + 50 sin(2 pi t) watts for whole seconds, and return the closed form's joules."""
    joints = graph.publisher(JointState, 'joint_states')
    graph.send(joints, joint_state(0, 100))
    hears(graph, 100)

    def tick(time):
        joints.publish(joint_state(time, (100 + 50 * math.sin(math.tau * time)) * (time < seconds)))
        each()

    graph.play(seconds + 1, 0.02, tick, speed)
    assert joints.wait_for_all_acked()
    return 100 * seconds


@pytest.mark.parametrize('composed', [True, False], ids=['composed', 'separate'])
@pytest.mark.parametrize(('speed', 'seconds'), [(1, 3), (20, 60)])
def test_energy_is_the_closed_form_at_any_speed(graph, speed, seconds, composed):
    graph.run({'battery': P, **MOTOR}, composed=composed)
    expected = play_waves(graph, seconds, speed)
    graph.battery().now()
    assert pack_joules(graph) == approx(expected, rel=1e-3)


def test_energy_is_the_closed_form_with_a_fifth_of_the_readings_dropped(graph):
    graph.run({'battery': P})
    graph.run(MOTOR, '--ros-args', '-r', 'power/loads:=lossy')
    readings = graph.record(Float64MultiArray, 'lossy')
    onward, rng, dropped = graph.publisher(Float64MultiArray, 'power/loads'), random.Random(0), []

    def forward():
        while readings:
            reading = readings.pop(0)
            (dropped.append if rng.random() < 0.2 else onward.publish)(reading)

    graph.after_drain = forward
    expected = play_waves(graph, 60, 20, graph.drain)
    graph.battery().now()
    hears(graph, 0)
    assert pack_joules(graph) == approx(expected, rel=1e-3)
    assert len(dropped) > 10


def test_unstamped_commands_at_100x_are_within_one_percent(graph):
    drive = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 40, 'command_duration': 0.25}
    graph.run({'battery': P, 'load': drive})
    graph.battery()
    commands = graph.publisher(Twist, 'cmd_vel')

    def tick(time):
        # Half a second of commands at 10 Hz in every second, the last of which runs its duration.
        if round(time * 20) % 20 in (0, 2, 4, 6, 8) and time < 301:
            commands.publish(Twist(linear=Vector3(x=0.5)))

    graph.play(0.95, 0.05)
    graph.play(302, 0.05, tick, speed=100)
    assert pack_joules(graph) == approx(300 * 20 * (0.4 + 0.25), rel=0.01)


def test_a_queue_that_overflows_is_reported(graph):
    graph.run(MOTOR)
    joints, power = (
        graph.publisher(JointState, 'joint_states'),
        graph.record(Float64, 'load/power_load'),
    )
    graph.send(joints, joint_state(0, 1))
    power.becomes(1)
    message = joint_state(0, 2)

    def flood():
        for _ in range(DEPTH - 1):
            joints.publish(message)
        graph.send(joints, message)  # a publisher that is full of unacknowledged messages raises

    graph.wait_for_notice('queue_overflow', '/joint_states', each=flood)


def test_a_consumer_that_starts_late_is_killed_and_restarts(graph):
    graph.run({'battery': P})
    graph.battery()
    graph.play(100, 1)
    consumer = graph.run(LOAD)
    hears(graph, 24)
    graph.play(200, 1)
    assert pack_joules(graph) == approx(24 * 100)
    consumer.stop(signal.SIGKILL)
    graph.play(300, 1)
    graph.wait_for_notice('device_silent', '/load', 'consumer_timeout')
    graph.run(LOAD)
    hears(graph, 24)
    graph.play(400, 1)
    assert pack_joules(graph) == approx(24 * (100 + 5 + 100))


def test_two_consumers_of_one_name_are_both_billed_with_a_warning(graph):
    graph.run({'battery': P, **LOAD})
    hears(graph, 24)
    # The twin starts on other watts, which show when the battery has discovered it.
    graph.run({'load': LOAD['load'] | {'power_load': 1}})
    hears(graph, 25)
    graph.send(graph.publisher(Float64, 'load/power_load_cmd', listeners=2), Float64(data=24.0))
    hears(graph, 48)
    graph.play(100, 1, speed=100)
    graph.wait_for_notice('name_shared', '/load')
    hears(graph, 48)
    assert pack_joules(graph) == approx(48 * 100)


def test_a_battery_that_starts_last_counts_from_its_own_start(graph):
    graph.run(LOAD)
    graph.record(Float64, 'load/power_load').first()
    graph.play(100, 1)
    graph.run({'battery': P})
    hears(graph, 24)
    graph.play(200, 1)
    assert pack_joules(graph) == approx(24 * 100)


def test_charging_stops_when_the_dock_detector_dies(graph):
    graph.run({'battery': P | {'initial_percentage': 0.5}})
    dock = {'pose_source': 'odometry', 'dock_poses': [0, 0, 0], 'pose_timeout': 1e3}
    detector = graph.run({'dock_detector': dock})
    states = graph.battery()
    graph.send(graph.publisher(Odometry, 'ground_truth/odom'), odometry(0))
    states.next(lambda state: state.current > 0)
    for until in (10, 20, 35):
        graph.play(until, 1)
        states.now()
    states.now()
    detector.stop(signal.SIGKILL)
    graph.play(400, 1)
    assert (states.now().percentage, states[-1].current) == approx((0.51, 0), abs=1e-6)
    graph.wait_for_notice('charger_silent', '/power/charger_present')


@pytest.mark.parametrize('composed', [True, False], ids=['composed', 'separate'])
def test_a_pause_draws_nothing_and_a_jump_ahead_draws_it_all(graph, composed):
    graph.run({'battery': P, **LOAD}, composed=composed)
    states = graph.battery()
    hears(graph, 24)
    graph.play(360, 1)
    assert [states.now().percentage for _ in range(3)] == approx([0.99] * 3, abs=1e-6)
    graph.set_time(18000)
    assert (states.now().percentage, states[-1].current) == approx((0.5, -1), abs=1e-6)
    assert 'WARN' not in graph.output and 'ERROR' not in graph.output


def test_a_reset_in_the_middle_of_a_batch_bills_only_the_new_run(graph):
    process = graph.run({'battery': P, **MOTOR})
    joints = graph.publisher(JointState, 'joint_states')
    graph.battery()
    graph.play(100, 1)
    graph.books()
    process.popen.send_signal(signal.SIGSTOP)
    graph.play(101, 0.1, lambda time: joints.publish(joint_state(time, 1000)))
    graph.set_time(0)
    joints.publish(joint_state(101.1, 1000))  # a straggler from the old run
    graph.play(2, 0.1, lambda time: joints.publish(joint_state(time, 10 * (time < 1.05))))
    process.popen.send_signal(signal.SIGCONT)
    graph.battery().now()
    graph.play(110, 1)
    assert pack_joules(graph) == approx(10 * 1.0)


def test_a_best_effort_publisher_is_heard(graph):
    graph.run({'battery': P, **MOTOR})
    graph.battery()
    joints = graph.publisher(JointState, 'joint_states', reliable=False)
    graph.record(Float64, 'load/power_load').becomes(10, lambda: joints.publish(joint_state(0, 10)))
    graph.play(10, 0.1, lambda time: joints.publish(joint_state(time, 10)), speed=20)
    assert pack_joules(graph) == approx(100)


def test_stamps_from_another_clock_fall_back_to_arrival_with_a_warning(graph):
    graph.run({'battery': P, **MOTOR})
    graph.battery()
    graph.send(graph.publisher(JointState, 'joint_states'), joint_state(1.8e9, 10))
    graph.wait_for_notice('wrong_stamps', '/joint_states', 'another clock')
    graph.play(0.5, 0.1)
    assert pack_joules(graph) == approx(5)


def test_parameters_set_together_under_load_are_never_seen_apart(graph):
    graph.run({'battery': P, **LOAD})
    states = graph.battery()
    for i in range(40):
        graph.set_time(graph.time + 0.1)
        volts = 24 * (1 + i % 2)
        assert graph.set('battery', constant_coef=volts, capacity=240 / volts).successful
    states.now()
    assert {(state.voltage, state.capacity) for state in states} == {(24, 10), (48, 5)}
    assert states[-1].percentage == approx(1 - 24 * 4 / 864000, abs=1e-7)


def test_a_shutdown_that_is_stuck_with_pythons_lock_held_still_ends(graph):
    *python, code = executable('battery')
    stuck = 'import atexit, ctypes; atexit.register(ctypes.PyDLL(None).sleep, 600)'
    process = graph.spawn(*python, f'{stuck}; {code}', '--ros-args', '-p', 'capacity:=1.0')
    graph.wait_for_log(': running ')
    assert process.stop() == -signal.SIGALRM
